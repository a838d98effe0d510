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
    pub(super) fn new(runs: Vec<&'a [f64]>) -> Option<Self> {
        let mut lengths = Vec::from_iter(runs.iter().map(|run| run.len()));
        lengths.sort_unstable();
        let &length = lengths.iter().nth_back(TUNING.fewest_runs.max(runs.len() / 4) - 1)?;
        let mut columns = vec![Vec::new(); length];
        for &run in &runs {
            columns.iter_mut().zip(run).for_each(|(column, &value)| column.push(value));
        }
        let unbiased =
            |it: &Vec<f64>| deviation(it) * (it.len() as f64 / (it.len() - 1) as f64).sqrt();
        (length > 1).then(|| Self {
            runs,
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

    fn jitter(&self) -> usize {
        (TUNING.jitter * self.bands.len() as f64).ceil() as usize
    }

    /// The cuts that make the bounds narrowest, by dynamic programming over cells of the time. Widths count by
    /// their logarithms, so that a quiet plateau is not lumped with the ramp beside it.
    fn starts(&self, most: usize) -> Vec<usize> {
        let (length, jitter) = (self.bands.len(), self.jitter());
        let size = length.div_ceil(TUNING.cells);
        let cell = |start: usize| {
            let reach = start.saturating_sub(jitter)..(start + size + jitter + 1).min(length);
            Band::around(self.bands[reach].iter().copied())
        };
        let cells = Vec::from_iter((0..length).step_by(size).map(cell));
        let finest = Band::around(cells.iter().copied()).width() / 1000.0;
        let price = TUNING.phase_gain * cells.len() as f64;
        // For each count of cells: the least cost of covering them with the phases so far, and their starts.
        let mut best = vec![(f64::INFINITY, Vec::new()); cells.len() + 1];
        best[0].0 = 0.0;
        for _ in 0..most {
            let earlier = best.clone();
            for (first, (cost, starts)) in
                earlier.iter().enumerate().filter(|it| it.1.0.is_finite())
            {
                let mut band = Band::of(&[]);
                for (count, &cell) in (1..).zip(&cells[first..]) {
                    band = Band::around([band, cell].into_iter());
                    let own = cost + price + count as f64 * (band.width() / finest).ln_1p();
                    if own < best[first + count].0 {
                        best[first + count] = (own, [&starts[..], &[first * size]].concat());
                    }
                }
            }
            if best == earlier {
                break;
            }
        }
        best.pop().map(|it| it.1).filter(|starts| !starts.is_empty()).unwrap_or(vec![0])
    }

    fn band(&self, Window { start, end }: Window, margins: f64) -> Band {
        let (length, jitter) = (self.bands.len(), self.jitter());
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
