//! `stl-envelope`: bounds that healthy data keeps to.

mod band;
mod phases;
mod tuning;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::stl::{Formula, Relation, Statistic, Term, Trace, Tree, Window, shortest_decimal};
use surmise_sdk::{Context, Error, Result, TrainingSet};

use self::band::Band;
use self::phases::Runs;
use self::tuning::TUNING;
use crate::relations::relations;

/// Learns bounds from healthy data alone: on each signal, its moving mean and spread, and on differences of
/// related signals. It labels each sample `normal` or `anomaly`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EnvelopeOptions {
    /// Multiplies every margin. More gives fewer false alarms, and misses more.
    #[schemars(range(min = 0.0, max = 1000.0))]
    margin: f64,
    /// The most stretches of time that a signal's bounds may have, if the recordings are runs that it follows
    /// alike. With 1, no bound depends on the time.
    #[schemars(range(min = 1, max = 1000))]
    phases: usize,
}

impl Default for EnvelopeOptions {
    fn default() -> Self {
        Self { margin: 1.0, phases: 12 }
    }
}

pub(crate) fn train(
    options: &EnvelopeOptions,
    set: &TrainingSet,
    context: &Context,
) -> Result<Vec<Tree>> {
    if set.labels().len() != 2 || set.classes().iter().any(|&class| class != 0) {
        return Err(Error::invalid("it learns from healthy traces alone"));
    }
    let mut lengths = Vec::from_iter(set.traces().iter().map(Trace::samples));
    lengths.sort_unstable();
    let mut before_the_middle = lengths.iter().sum::<usize>().div_ceil(2);
    let holds_the_middle = |&length: &usize| {
        before_the_middle = before_the_middle.saturating_sub(length);
        before_the_middle == 0
    };
    let length = lengths.into_iter().find(holds_the_middle).unwrap_or(1);
    let learner = Learner { options, traces: set.traces(), recordings: set.recordings(), length };
    let of_signal = |signal| context.check_cancelled().map(|()| learner.signal(signal));
    let signals = (0..set.signature().signals.len()).into_par_iter();
    let mut clauses = signals.map(of_signal).collect::<Result<Vec<_>>>()?.concat();
    let related = relations(set, TUNING.relation).into_iter();
    clauses.extend(related.filter_map(|it| learner.relation(it.difference)));
    let formula = if clauses.len() == 1 { clauses.remove(0) } else { Formula::And(clauses) };
    Ok(vec![Tree::split(formula, Tree::Leaf(0), Tree::Leaf(1))])
}

struct Learner<'a> {
    options: &'a EnvelopeOptions,
    traces: &'a [Trace],
    recordings: &'a [usize],
    /// That of the trace which the usual sample is in.
    length: usize,
}

/// A term, with its values in each trace.
struct Series {
    term: Term,
    /// The samples that a statistic needs before it means anything, which are left out.
    warm_up: usize,
    runs: Vec<Vec<f64>>,
}

impl Learner<'_> {
    fn signal(&self, signal: usize) -> Vec<Formula> {
        let level = self.series(Term::Signal(signal), 0);
        let steps = || level.runs.iter().flat_map(|run| run.array_windows().map(|[a, b]| b - a));
        // A coarse sensor may flick to a reading next to those that it has shown.
        let resolution = steps().map(f64::abs).filter(|&step| step > 0.0).reduce(f64::min);
        let (mut clauses, mut width) = self.bounds(&level, resolution.unwrap_or(0.0));
        let Some(resolution) = resolution else { return clauses };
        // A counter is bound to leave any range, on one side.
        if let Some(is_rising) = self.direction(&level) {
            let Band { low, high } = self.steady(&level.runs.concat(), resolution);
            let clause = level.clause(
                Window::UNBOUNDED,
                is_rising.then_some(low),
                (!is_rising).then_some(high),
            );
            (clauses, width) = (Vec::from_iter(clause), 0.0);
        }
        let (mut spreads, mut notices_sticking) = (Vec::new(), false);
        for (index, back) in self.widths().map(|width| width - 1).enumerate() {
            let moving = |statistic| {
                self.series(Term::Moving(statistic, level.term.clone().into(), back), back)
            };
            let (means, own) = self.bounds(&moving(Statistic::Mean), 0.0);
            let is_cheap = index == 0 && means.len() == 1;
            if own < width * if is_cheap { 1.0 } else { TUNING.tighter } {
                clauses.extend(means);
                width = own;
            }
            if !notices_sticking {
                let spread = moving(Statistic::Spread);
                let values = spread.runs.concat();
                let (least, Band { low, high }) =
                    (Band::of(&values).low, self.steady(&values, resolution));
                let stuck = TUNING.stuck * least / self.options.margin.max(TUNING.stuck * 1.1);
                let low = low.max(shortest_decimal(0.9 * stuck, 1.1 * stuck));
                notices_sticking = low > 0.0;
                let (low, high) = (notices_sticking.then_some(low), (index == 0).then_some(high));
                spreads.extend(spread.clause(Window::UNBOUNDED, low, high));
            }
        }
        [clauses, spreads].concat()
    }

    /// Whether it rises, if it moves only one way, and no trace repeats the values of another.
    fn direction(&self, level: &Series) -> Option<bool> {
        let steps = || level.runs.iter().flat_map(|run| run.array_windows().map(|[a, b]| b - a));
        let [rises, falls] =
            [1.0, -1.0].map(|sign| steps().filter(|step| sign * step > 0.0).count());
        let mut ranges = Vec::from_iter(level.runs.iter().map(|run| Band::of(run)));
        ranges.sort_by(|a, b| a.low.total_cmp(&b.low));
        let goes_on = ranges.array_windows().all(|[a, b]| a.high <= b.low);
        (rises.min(falls) == 0 && rises + falls > TUNING.width && goes_on).then_some(rises > 0)
    }

    /// Signals that follow the clock look related, and have their own bounds already.
    fn relation(&self, difference: Term) -> Option<Formula> {
        let series = match self.widths().next() {
            Some(width) => {
                self.series(Term::Moving(Statistic::Mean, difference.into(), width - 1), width - 1)
            }
            None => self.series(difference, 0),
        };
        let (mut clauses, _) = self.bounds(&series, 0.0);
        clauses.pop().filter(|_| clauses.is_empty())
    }

    fn widths(&self) -> impl Iterator<Item = usize> {
        let first = Some(TUNING.width.min(self.length / 8)).filter(|&width| width >= 3);
        std::iter::successors(first, |width| {
            Some((width - 1) * TUNING.wider + 1)
                .filter(|wider| wider * TUNING.widths_in_data <= self.length)
        })
    }

    fn series(&self, term: Term, warm_up: usize) -> Series {
        let run = |trace: &Trace| term.values(trace).split_off(warm_up.min(trace.samples()));
        Series { runs: self.traces.iter().map(run).collect(), term, warm_up }
    }

    /// The clauses that bound a series, and the mean width that they allow.
    fn bounds(&self, series: &Series, least_margin: f64) -> (Vec<Formula>, f64) {
        // Only a recording's first stretch starts when its clock does.
        let is_first = |&at: &usize| at == 0 || self.recordings[at - 1] != self.recordings[at];
        let runs = Runs::new(
            (0..series.runs.len()).filter(is_first).map(|at| &series.runs[at][..]).collect(),
        )
        .filter(|it| self.options.phases > 1 && it.follow_the_clock());
        let (phases, width) = match runs {
            Some(runs) => runs.phases(self.options.phases, self.options.margin),
            None => {
                let band = self.steady(&series.runs.concat(), least_margin);
                (vec![(Window::UNBOUNDED, band)], band.width())
            }
        };
        let clause =
            |(window, band): (Window, Band)| series.clause(window, Some(band.low), Some(band.high));
        (phases.into_iter().filter_map(clause).collect(), width)
    }

    fn steady(&self, values: &[f64], least_margin: f64) -> Band {
        let margin = self.options.margin * Band::steady_margin(values).max(least_margin);
        Band::of(values).widened(margin, margin)
    }
}

impl Series {
    /// `window` counts from the end of the warm-up.
    fn clause(&self, window: Window, low: Option<f64>, high: Option<f64>) -> Option<Formula> {
        let bounds = [(Relation::GreaterOrEqual, low), (Relation::LessOrEqual, high)].into_iter();
        let mut bounds = Vec::from_iter(bounds.filter_map(|(relation, bound)| {
            Some(Formula::Compare(
                self.term.clone(),
                relation,
                Term::Number(bound.filter(|it| it.is_finite())?),
            ))
        }));
        let inner = if bounds.len() > 1 { Formula::And(bounds) } else { bounds.pop()? };
        let [start, end] = [window.start, window.end].map(|time| time.saturating_add(self.warm_up));
        Some(Formula::Always(Window { start, end }, inner.into()))
    }
}
