//! Chooses the cuts of an ordered alphabet by how briefly a rough machine over its classes describes the log.

use surmise_sdk::{Query, Result};

use crate::classes::{Classes, Measure};
use crate::sample::{Answers, Log};
use crate::strategy::Strategy;
use crate::tuning::TUNING;

pub(crate) struct Cutter<'a> {
    pub strategy: Strategy<'a>,
    pub answers: Answers,
}

impl Cutter<'_> {
    /// The words are over the letters `0..letters`, numbered in the alphabet's order.
    pub(crate) fn classes<'a>(
        &self,
        traces: &'a [Query<'a>],
        letters: usize,
    ) -> Result<Classes<'a>> {
        let events: usize = traces.iter().map(|trace| trace.word.len()).sum();
        let some =
            Vec::from_iter(traces.iter().copied().step_by(events / TUNING.events_to_cut + 1));
        let mut classes = Classes::new(traces, letters);
        classes.cuts = self.search(Classes::new(&some, letters))?;
        self.fit(&mut classes)?;
        if self.strategy.noise.is_none_or(|noise| noise == 0.0) {
            classes.refine(Measure::Entropy, self.strategy.context)?;
        }
        Ok(classes)
    }

    /// Adds or drops the cut that helps most, until none does.
    fn search(&self, mut classes: Classes<'_>) -> Result<Vec<usize>> {
        classes.refine(Measure::Surprise, self.strategy.context)?;
        let mut best = (self.fit(&mut classes)?, classes.cuts.clone());
        for _ in 0..TUNING.cutting_rounds {
            let start = best.1.clone();
            classes.cuts.clone_from(&start);
            let without = (0..start.len()).map(|at| [&start[..at], &start[at + 1..]].concat());
            let with = classes.promising_cuts().into_iter().map(|cut| {
                let at = start.partition_point(|&other| other < cut);
                [&start[..at], &[cut], &start[at..]].concat()
            });
            for cuts in without.chain(with) {
                classes.cuts = cuts;
                let cost = self.fit(&mut classes)?;
                if cost < best.0 {
                    best = (cost, classes.cuts.clone());
                }
            }
            if best.1 == start {
                break;
            }
        }
        Ok(best.1)
    }

    /// Fits the cuts and a rough machine to one another, and returns the cost of both and of their errors.
    fn fit(&self, classes: &mut Classes<'_>) -> Result<f64> {
        let mut best = (f64::INFINITY, classes.cuts.clone());
        for _ in 0..TUNING.fittings {
            self.strategy.context.check_cancelled()?;
            let words = classes.words();
            let traces = Log::with_words(classes.traces, &words);
            let log =
                Log { traces: &traces, letters: classes.cuts.len() + 1, answers: self.answers };
            let Some(machine) = self.strategy.sketch(log)? else { break };
            let before = classes.cuts.clone();
            classes.fit(&machine);
            let cost = classes.cost(&machine);
            if cost < best.0 {
                best = (cost, classes.cuts.clone());
            }
            if cost > best.0 || classes.cuts == before {
                break;
            }
        }
        classes.cuts = best.1;
        Ok(best.0)
    }
}
