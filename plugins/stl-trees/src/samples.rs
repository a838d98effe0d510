//! The training traces, laid out for the search.
//!
//! Samples are time-major, so that a maximum over time vectorises across traces, and are held as
//! `f32` in standard deviations, so that margins compare across signals. Scaling keeps their order.
//! Traces of very different lengths stand in different batches, so that none is padded to the longest.

use std::borrow::Cow;
use std::cmp::Reverse;

use rayon::prelude::*;
use surmise_sdk::stl::{Formula, Term, Trace};
use surmise_sdk::{Error, Result, TrainingSet};

use crate::peaks::{Peaks, Sheet};
use crate::primitive::{Event, Level, Probe};
use crate::relations::relations;
use crate::view::{Shape, View, widths};

/// Values in all batches, padding included: 2 GB of `f32`.
const MAX_CELLS: usize = 500_000_000;
/// A batch may be half padding, and this many samples more.
const FREE_PADDING: usize = 1 << 18;
/// Up to this many signals, every difference is worth a try. Past it, one signal must explain half of the other.
const FEW_SIGNALS: usize = 3;

pub(crate) struct Samples {
    /// The length of the longest trace.
    pub(crate) length: usize,
    pub(crate) signals: usize,
    /// The signals, then the differences.
    bases: Vec<Base>,
    /// Each batch's traces, of which the first is the longest.
    batches: Vec<Vec<usize>>,
    places: Vec<Place>,
}

struct Base {
    term: Term,
    scale: Scale,
    /// For each batch, a row for each time, with NaN past a trace's end.
    rows: Vec<Vec<f32>>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    batch: usize,
    column: usize,
    samples: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Scale {
    centre: f64,
    pub(crate) spread: f64,
}

impl Scale {
    fn of(traces: &[Cow<[f64]>]) -> Self {
        // A median, because a mean dragged away by one wild reading would cost `f32` its precision.
        let mut middles: Vec<f64> = traces.iter().map(|trace| trace[trace.len() / 2]).collect();
        let centre = *middles.select_nth_unstable_by(traces.len() / 2, f64::total_cmp).1;
        // In units of the farthest sample, so that squares neither overflow nor vanish.
        let offsets = || traces.iter().flat_map(|trace| trace.iter()).map(|value| value - centre);
        let unit = offsets().map(f64::abs).fold(0.0, f64::max);
        let add = |(count, sum, squares), x: f64| (count + 1.0, sum + x, squares + x * x);
        let (count, sum, squares) =
            offsets().map(|offset| offset / unit).fold((0.0, 0.0, 0.0), add);
        let spread = unit * f64::sqrt(squares / count - (sum / count).powi(2));
        Self { centre, spread: if spread.is_normal() { spread } else { 1.0 } }
    }

    pub(crate) fn apply(self, value: f64) -> f32 {
        let scaled = (value - self.centre) / self.spread;
        if value.is_finite() { scaled.clamp(-1e30, 1e30) as f32 } else { value as f32 }
    }

    pub(crate) fn undo(self, scaled: f32) -> f64 {
        f64::from(scaled) * self.spread + self.centre
    }
}

impl Samples {
    pub(crate) fn of(set: &TrainingSet, level: Level) -> Result<Self> {
        let signals = set.signature().signals.len();
        let related = (level == Level::Shapes)
            .then(|| relations(set, if signals <= FEW_SIGNALS { 0.0 } else { 0.5 }));
        let differences = related.into_iter().flatten().map(|it| it.difference);
        Self::new(set.traces(), signals, differences.collect())
    }

    pub(crate) fn new(traces: &[Trace], signals: usize, differences: Vec<Term>) -> Result<Self> {
        let (batches, mut places) = (batches(traces), vec![Place::default(); traces.len()]);
        for (batch, members) in batches.iter().enumerate() {
            for (column, &trace) in members.iter().enumerate() {
                places[trace] = Place { batch, column, samples: traces[trace].samples() };
            }
        }
        let length = places[batches[0][0]].samples;
        let size = |batch: &Vec<usize>| batch.len() * places[batch[0]].samples;
        let Some(room) = (MAX_CELLS / batches.iter().map(size).sum::<usize>()).checked_sub(signals)
        else {
            let message = format!(
                "{} traces of {signals} signals and up to {length} samples exceed the limit of {MAX_CELLS} values",
                traces.len()
            );
            return Err(Error::invalid(message)
                .with_help("set a longer `step` under [data], or cut the longest traces"));
        };
        let lay_out = |term: Term| {
            let values = Vec::from_iter(traces.iter().map(|trace| match term {
                Term::Signal(signal) => Cow::Borrowed(trace.signal(signal)),
                _ => term.values(trace).into(),
            }));
            let scale = Scale::of(&values);
            let mut rows = Vec::from_iter(batches.iter().map(|it| vec![f32::NAN; size(it)]));
            for (values, &Place { batch, column, .. }) in values.iter().zip(&places) {
                let rows = rows[batch].chunks_exact_mut(batches[batch].len());
                rows.zip(values.iter()).for_each(|(row, &value)| row[column] = scale.apply(value));
            }
            Base { term, scale, rows }
        };
        let terms = (0..signals).map(Term::Signal).chain(differences.into_iter().take(room));
        let bases = Vec::from_iter(terms).into_par_iter().map(lay_out).collect();
        Ok(Self { length, signals, bases, batches, places })
    }

    /// Whether the traces' lengths are so far apart that the longest says little of the others.
    pub(crate) fn is_ragged(&self) -> bool {
        self.batches.len() > 1
    }

    /// How many samples of these traces are worth a search. Where just one goes on, that is all there is to see.
    pub(crate) fn length_of(&self, traces: &[usize]) -> usize {
        let mut lengths = Vec::from_iter(traces.iter().map(|&trace| self.places[trace].samples));
        match lengths.len().checked_sub(2).filter(|_| self.is_ragged()) {
            Some(second) => self.length.min(*lengths.select_nth_unstable(second).1 + 1),
            None => self.length,
        }
    }

    /// All views but the signals' own levels.
    pub(crate) fn shapes(&self, length: usize) -> Vec<View> {
        let of_base = |base| {
            let unmoving =
                [Shape::Level, Shape::Size].into_iter().filter(move |_| base >= self.signals);
            let moving = widths(length).filter(move |_| length > 1).flat_map(|width| {
                [Shape::Mean, Shape::Change, Shape::Spread, Shape::Bend].map(|shape| shape(width))
            });
            let shapes = unmoving.chain(moving.filter(|&shape| shape != Shape::Mean(1)));
            shapes.map(move |shape| View { shape, base })
        };
        (0..self.bases.len()).flat_map(of_base).collect()
    }

    /// The scale of an event's peaks.
    pub(crate) fn scale(&self, Event { view, falling, .. }: Event) -> Scale {
        let Scale { centre, spread } = self.bases[view.base].scale;
        let sign = if falling { -1.0 } else { 1.0 };
        Scale { centre: if view.shape.keeps_level() { sign * centre } else { 0.0 }, spread }
    }

    /// The primitive whose robustness is a trace's peak less `level`.
    pub(crate) fn primitive(&self, probe: Probe, level: f64) -> Formula {
        let View { shape, base } = probe.event.view;
        probe.primitive(shape.of(self.bases[base].term.clone()), level)
    }

    /// One view of some of the traces.
    pub(crate) fn sheets(&self, View { shape, base }: View, traces: &[usize]) -> Vec<Sheet> {
        let Base { scale, rows, .. } = &self.bases[base];
        let sheet = |(batch, (all, members)): (usize, (&Vec<f32>, &Vec<usize>))| {
            let places = traces.iter().map(|&trace| self.places[trace]).enumerate();
            let own = places.filter(|(_, place)| place.batch == batch);
            let (positions, columns): (Vec<_>, Vec<_>) =
                own.map(|(at, it)| (at, it.column)).unzip();
            let mut rows = Vec::with_capacity(all.len() / members.len() * columns.len());
            for row in all.chunks_exact(members.len()).filter(|_| !columns.is_empty()) {
                rows.extend(columns.iter().map(|&column| row[column]));
            }
            (!rows.is_empty()).then(|| Sheet {
                positions,
                rows: shape.apply(rows, columns.len(), scale.apply(0.0)),
            })
        };
        rows.iter().zip(&self.batches).enumerate().filter_map(sheet).collect()
    }

    /// The peaks of one event on some of the traces.
    pub(crate) fn peaks(&self, event: Event, traces: &[usize]) -> Peaks {
        Peaks::new(self.sheets(event.view, traces), event.falling, event.hold)
    }
}

fn batches(traces: &[Trace]) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..traces.len());
    order.sort_by_key(|&trace| Reverse(traces[trace].samples()));
    let (mut batches, mut samples) = (Vec::<Vec<usize>>::new(), 0);
    for trace in order {
        samples += traces[trace].samples();
        let padded = |batch: &Vec<usize>| (batch.len() + 1) * traces[batch[0]].samples();
        match batches.last_mut() {
            Some(batch) if padded(batch) <= 2 * samples + FREE_PADDING => batch.push(trace),
            _ => {
                samples = traces[trace].samples();
                batches.push(vec![trace]);
            }
        }
    }
    batches
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use surmise_sdk::Rng;
    use surmise_sdk::stl::{Operator, Window};

    use super::*;
    use crate::shares::Shares;

    #[test]
    fn every_view_has_the_peaks_and_percentiles_that_its_formula_means() {
        let mut rng = Rng::seed_from_u64(0);
        let lengths = [4000].into_iter().chain((0..90).map(|trace| 1 + trace % 45));
        let mut trace = |samples: usize| {
            let values = Vec::from_iter((0..2 * samples).map(|_| rng.random_range(3.0..9.0)));
            Trace::new(2, values).unwrap()
        };
        let traces = Vec::from_iter(lengths.map(&mut trace));
        let difference =
            Term::Combine(Term::Signal(0).into(), Operator::Subtract, Term::Signal(1).into());
        let samples = Samples::new(&traces, 2, vec![difference]).unwrap();
        assert!(samples.is_ragged());
        let chosen = Vec::from_iter((0..traces.len()).step_by(2).rev());
        for view in samples.shapes(50) {
            let start = rng.random_range(0..20);
            let window = Window { start, end: start + rng.random_range(0..20) };
            let event = Event { hold: rng.random_range(0..3), view, falling: rng.random() };
            let mut peaks = vec![0.0; chosen.len()];
            samples.peaks(event, &chosen).over(window, &mut peaks);
            let shares = Shares::new(&samples.sheets(view, &chosen));
            let [both, alone] =
                [&[30, 75][..], &[75]].map(|it| shares.over(window, it).pop().unwrap());
            assert_eq!(both, alone);
            let peak = Probe { event, window, percent: None };
            for (probe, found) in [(peak, peaks), (Probe::share(view, window, 75), alone)] {
                for (&trace, found) in chosen.iter().zip(found) {
                    let meant = samples.primitive(probe, 0.0).robustness(&traces[trace]);
                    let found = samples.scale(probe.event).undo(found);
                    assert!(
                        found == meant || (found - meant).abs() < 1e-4,
                        "{probe:?}: {found}, not {meant}"
                    );
                }
            }
        }
    }
}
