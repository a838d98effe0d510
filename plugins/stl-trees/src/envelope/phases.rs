//! Bounds that vary with the time since a run's start.

use surmise_sdk::stl::Window;

use super::band::{Band, deviation, overshoot};
use super::tuning::TUNING;

/// One term in several runs.
pub(super) struct Runs<'a> {
    runs: Vec<&'a [f64]>,
    /// At each time that enough runs reach: the range of their values, and their standard deviation.
    bands: Vec<Band>,
    scatter: Vec<f64>,
}

impl<'a> Runs<'a> {
    /// `None` if they are too few.
    pub(super) fn new(runs: &'a [Vec<f64>]) -> Option<Self> {
        let mut lengths = Vec::from_iter(runs.iter().map(Vec::len));
        lengths.sort_unstable();
        let &length = lengths.iter().nth_back(TUNING.fewest_runs.max(runs.len() / 4) - 1)?;
        let mut columns = vec![Vec::new(); length];
        for run in runs {
            columns.iter_mut().zip(run).for_each(|(column, &value)| column.push(value));
        }
        let unbiased =
            |it: &Vec<f64>| deviation(it) * (it.len() as f64 / (it.len() - 1) as f64).sqrt();
        (length > 1).then(|| Self {
            runs: runs.iter().map(Vec::as_slice).collect(),
            bands: columns.iter().map(|it| Band::of(it)).collect(),
            scatter: columns.iter().map(unbiased).collect(),
        })
    }

    /// Whether the runs are much more alike at one time than overall.
    pub(super) fn follow_the_clock(&self) -> bool {
        let early = self.runs.iter().flat_map(|run| run.iter().take(self.bands.len()).copied());
        let overall = deviation(&Vec::from_iter(early));
        let shares = self.scatter.iter().map(|own| (own / overall).powi(2));
        shares.sum::<f64>() / self.scatter.len() as f64 <= TUNING.unexplained
    }

    /// Up to `most` windows with their bounds, and those bounds' mean width. Each window starts where the last
    /// one ends, so that no time falls between two, and the last has no end. `margins` multiplies them all.
    pub(super) fn phases(&self, most: usize, margins: f64) -> (Vec<(Window, Band)>, f64) {
        let length = self.bands.len();
        let starts = self.starts(most);
        let ends = starts[1..].iter().copied().chain([usize::MAX]);
        let windows = starts.iter().zip(ends).map(|(&start, end)| Window { start, end });
        let phases = Vec::from_iter(windows.map(|window| (window, self.band(window, margins))));
        let area =
            |(it, band): &(Window, Band)| (it.end.min(length) - it.start) as f64 * band.width();
        let width = phases.iter().map(area).sum::<f64>() / length as f64;
        (phases, width)
    }

    /// Cuts wherever the range has moved by a tolerance: the least that makes no more than `most` phases.
    fn starts(&self, most: usize) -> Vec<usize> {
        let cut = |tolerance: f64| {
            let (mut starts, mut edges) = (vec![0], [Band::of(&[]); 2]);
            for (time, band) in self.bands.iter().enumerate() {
                let own = [band.low, band.high].map(|edge| Band::of(&[edge]));
                edges = [0, 1].map(|side| Band::around([edges[side], own[side]].into_iter()));
                if edges.iter().any(|edge| edge.width() > tolerance) {
                    starts.push(time);
                    edges = own;
                }
            }
            starts
        };
        let mut widths = Vec::from_iter(self.bands.iter().map(|band| band.width()));
        // Steps that are finer than the noise tighten nothing.
        let noise = *widths.select_nth_unstable_by(self.bands.len() / 2, f64::total_cmp).1;
        let whole = Band::around(self.bands.iter().copied()).width();
        let finest = noise.max(whole / 1000.0);
        let tolerances = (0..200).map(|step| finest * 1.05f64.powi(step));
        tolerances.map(cut).find(|starts| starts.len() <= most).unwrap_or(vec![0])
    }

    fn band(&self, Window { start, end }: Window, margins: f64) -> Band {
        let length = self.bands.len();
        let jitter = (TUNING.jitter * length as f64).ceil() as usize;
        let (first, after) = (start.saturating_sub(jitter), end.saturating_add(jitter + 1));
        let reaching = self.runs.iter().filter(|run| first < run.len());
        let own = Vec::from_iter(reaching.map(|run| Band::of(&run[first..after.min(run.len())])));
        let parts = own.chunks(own.len().div_ceil(TUNING.parts));
        let held_back =
            overshoot(&Vec::from_iter(parts.map(|it| Band::around(it.iter().copied()))));
        let scatter = &self.scatter[first..after.min(length)];
        let least = TUNING.least_scatter * scatter.iter().sum::<f64>() / scatter.len() as f64;
        let margin = |side: usize| {
            let extremes = Vec::from_iter(own.iter().map(|it| [it.low, it.high][side]));
            let deviations = TUNING.extremes + TUNING.few_runs / own.len() as f64;
            margins * (deviations * deviation(&extremes).max(least) + held_back[side])
        };
        Band::around(own.iter().copied()).widened(margin(0), margin(1))
    }
}
