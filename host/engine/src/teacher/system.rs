//! The system as the votes see it. It binds queries to workers so that runs can go on, keeps the limit on
//! queries, and gives new outputs their handles.
//!
//! Invariant: which queries are run, and what they cost, does not depend on how threads are scheduled.

use std::sync::Arc;

use surmise_sdk::{Error, Letter, Query, Result, Word};

use super::counts::Counts;
use super::growth::Growth;
use super::runner::{Order, Place, Run, Runner};
use crate::control::Control;
use crate::machine::{Answers, Symbols};

/// Why a word is put to the system.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    /// Its answer is not known.
    Miss,
    /// Its answer is in doubt, so only a run of its own will do.
    Doubt,
}

pub(super) struct System {
    pub runner: Box<dyn Runner>,
    /// One for each worker.
    pub places: Vec<Place>,
    pub symbols: Symbols,
    pub counts: Arc<Counts>,
    pub control: Arc<Control>,
    pub query_limit: Option<u64>,
    pub growth: Growth,
}

impl System {
    pub(super) fn workers(&self) -> usize {
        self.places.len()
    }

    /// Runs the queries, or as many of the first as the limit allows. It runs none only if there are
    /// [leftovers](Self::leftover) to take first.
    pub(super) fn run(&mut self, batch: &[Query<'_>], reason: Reason) -> Result<Vec<Run>> {
        self.control.check()?;
        if batch.len() > self.workers() {
            self.forget_places();
        }
        let mut orders = assign(batch, reason, &self.places);
        if let Some(limit) = self.query_limit {
            let mut spent = self.counts.total().queries;
            orders.retain(|order| {
                spent += u64::from(order.head_start().is_none());
                spent <= limit
            });
            if orders.is_empty() {
                return Err(Error::stopped(format!("the limit of {limit} queries was reached")));
            }
        }
        tracing::trace!(size = orders.len(), "batch");
        let mut runs = self.runner.run(&orders, &self.symbols, &|_, _| Ok(()))?;
        runs.iter_mut().zip(orders).for_each(|(run, order)| run.worker = order.worker);
        for (query, run) in batch.iter().zip(&mut runs) {
            self.finish(query.word, run);
        }
        Ok(runs)
    }

    /// One of the journal's runs that no query has asked for.
    pub(super) fn leftover(&mut self) -> Result<Option<(Word, Run)>> {
        self.control.check()?;
        let mut leftover = self.runner.leftover(&self.symbols)?;
        if let Some((word, run)) = &mut leftover {
            self.symbols.admit(word)?;
            self.finish(word, run);
        }
        Ok(leftover)
    }

    pub(super) fn forget_places(&mut self) {
        self.places.iter_mut().for_each(|place| place.word.clear());
    }

    /// Interns the run's new outputs, and notes where its worker stands.
    fn finish(&mut self, word: &[Letter], run: &mut Run) {
        for novelty in std::mem::take(&mut run.novelties) {
            let known = self.symbols.outputs().len();
            let output = self.symbols.intern(&novelty.name);
            run.outputs[novelty.position] = output;
            if output.index() == known {
                let source = match self.symbols.answers {
                    Answers::EachStep => format!(
                        "the reply to {:?}",
                        self.symbols.inputs()[self.symbols.input_of(word[novelty.position])]
                    ),
                    Answers::WholeWord => "the label".into(),
                };
                self.growth.note_output(output, source, novelty);
            }
        }
        let word = self.symbols.answers.about(word, run.outputs.len());
        if let (Some(worker), Answers::EachStep) = (run.worker, self.symbols.answers) {
            let place = &mut self.places[worker];
            (if run.lost.is_some() { &[] } else { word }).clone_into(&mut place.word);
            place.outputs.clone_from(&run.outputs);
            place.replayed = run.replayed;
        }
        tracing::trace!(
            word = %self.symbols.word_to_json(word),
            answer = %self.symbols.answer_to_json(&run.outputs),
            symbols = word.len() - run.kept,
            reset = run.kept == 0,
            replayed = run.replayed,
            "query"
        );
    }
}

/// A batch that fits the workers is bound to them, so that each run can keep its place.
fn assign<'a>(batch: &[Query<'a>], reason: Reason, places: &'a [Place]) -> Vec<Order<'a>> {
    let mut orders =
        Vec::from_iter(batch.iter().map(|&query| Order { query, worker: None, continues: None }));
    if batch.len() > places.len() {
        return orders;
    }
    let mut free: Vec<usize> = (0..places.len()).rev().collect();
    for order in orders.iter_mut().filter(|_| reason == Reason::Miss) {
        let (word, so_far) = (order.query.word, |slot: &usize| &places[free[*slot]].word);
        let leads_there = |slot: &usize| {
            (1..word.len()).contains(&so_far(slot).len()) && word.starts_with(so_far(slot))
        };
        if let Some(slot) =
            (0..free.len()).filter(leads_there).max_by_key(|slot| so_far(slot).len())
        {
            let worker = free.remove(slot);
            (order.worker, order.continues) = (Some(worker), Some(&places[worker]));
        }
    }
    for order in orders.iter_mut().filter(|order| order.worker.is_none()) {
        order.worker = free.pop();
    }
    orders
}

#[cfg(test)]
mod tests {
    use surmise_sdk::ErrorKind;

    use super::*;
    use crate::teacher::fixtures::{Scripted, honest, system, word};

    fn kept(system: &mut System, words: &[&[u32]], reason: Reason) -> Result<Vec<usize>> {
        let words = Vec::from_iter(words.iter().map(|letters| word(letters)));
        let runs =
            system.run(&Vec::from_iter(words.iter().map(|word| Query::new(word))), reason)?;
        Ok(runs.iter().map(|run| run.kept).collect())
    }

    #[test]
    fn a_word_goes_on_from_the_longest_run_that_starts_it_unless_it_is_in_doubt() {
        let system = &mut system(Scripted::new(honest), 3);
        kept(system, &[&[0], &[0, 1], &[1]], Reason::Miss).unwrap();
        assert_eq!(
            kept(system, &[&[0, 1, 1], &[0, 1, 0], &[0, 0]], Reason::Miss).unwrap(),
            [2, 1, 0]
        );
        assert_eq!(kept(system, &[&[0, 0, 1]], Reason::Doubt).unwrap(), [0]);
        kept(system, &[&[1][..]; 4], Reason::Miss).unwrap();
        assert_eq!(kept(system, &[&[0, 0, 1, 1]], Reason::Miss).unwrap(), [0]);
    }

    #[test]
    fn the_limit_cuts_a_batch_short_and_spares_a_run_that_goes_on() {
        let system = &mut system(Scripted::new(honest), 3);
        system.query_limit = Some(2);
        assert_eq!(kept(system, &[&[0], &[1], &[0, 0]], Reason::Miss).unwrap().len(), 2);
        system.query_limit = Some(0);
        assert_eq!(kept(system, &[&[1, 1], &[0]], Reason::Miss).unwrap(), [1]);
        assert_eq!(kept(system, &[&[0]], Reason::Miss).unwrap_err().kind(), ErrorKind::Stopped);
    }
}
