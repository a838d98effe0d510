//! The teacher: the only way to the system, and the only place that caches, counts, journals, retries
//! and stops. Each layer wraps the next: the limit on length (`horizon`), votes over the `cache` (`vote`), places
//! and the limit on queries (`system`), the `journal`, and the `pool` of workers.

mod cache;
mod counts;
mod cycle;
mod diagnosis;
#[cfg(test)]
mod fixtures;
mod growth;
mod horizon;
mod journal;
mod mishaps;
mod noise;
mod pool;
mod runner;
mod script;
mod shorten;
mod system;
#[cfg(test)]
mod tests;
mod vote;
mod worker;

use std::sync::Arc;

use surmise_sdk::{Error, Letter, Oracle, Output, Query, Result, Word};

pub use self::counts::Cost;
pub(crate) use self::counts::{Counts, Phase};
use self::growth::Growth;
use self::horizon::Horizon;
pub(crate) use self::journal::Journal;
use self::journal::Journalled;
pub use self::journal::{Existing, JournalFile};
use self::noise::Reliance;
use self::pool::Pool;
use self::runner::{Place, Runner};
use self::system::System;
use self::vote::Voter;
use crate::control::Control;
use crate::machine::{Labelled, MAX_WORD_LENGTH, Symbols};

/// A batch of tests runs in rounds of up to this many for each worker. Rounds start small after a
/// counterexample, when another is likely and the rest of the round would be wasted.
const MAX_TESTS_PER_WORKER: usize = 32;

#[derive(Clone, Copy, Default)]
pub(crate) struct Budget {
    pub workers: usize,
    pub queries: Option<u64>,
    pub states: Option<u64>,
    pub word_length: Option<usize>,
}

pub(crate) struct Teacher {
    voter: Voter,
    horizon: Horizon,
    /// The tests of the latest hypothesis that the limit on length cut short or left out.
    clipped_tests: u64,
    state_limit: Option<u64>,
    tests_per_worker: usize,
    /// The error that ended the latest call. It is repeated until taken, so a plugin cannot swallow it.
    halt: Option<Error>,
}

impl Teacher {
    pub(crate) fn new(
        oracle: Arc<dyn Oracle>,
        symbols: Symbols,
        journal: Option<Journal>,
        budget: Budget,
        counts: Arc<Counts>,
        control: &Arc<Control>,
    ) -> Self {
        let description = oracle.describe();
        let pool = Pool::new(oracle, budget.workers, &counts, control);
        let runner: Box<dyn Runner> = match journal {
            Some(journal) => Box::new(Journalled { journal, counts: counts.clone(), next: pool }),
            None => Box::new(pool),
        };
        let horizon = Horizon::new(budget.word_length, symbols.answers);
        let system = System {
            runner,
            places: (0..budget.workers).map(|_| Place::default()).collect(),
            symbols,
            counts,
            control: control.clone(),
            query_limit: budget.queries,
            growth: Growth::new(description.white_box, budget.word_length.is_some()),
        };
        Self {
            voter: Voter::new(system, description.deterministic),
            horizon,
            clipped_tests: 0,
            state_limit: budget.states,
            tests_per_worker: 1,
            halt: None,
        }
    }

    /// Brings into the cache whatever an earlier run's journal still holds.
    pub(crate) fn exhaust_journal(&mut self) -> Result<()> {
        self.serve(&[], |teacher| {
            teacher.voter.take_leftovers()?;
            teacher.voter.report_revision()
        })
    }

    pub(crate) fn symbols(&self) -> &Symbols {
        &self.voter.system.symbols
    }

    pub(crate) fn symbols_mut(&mut self) -> &mut Symbols {
        &mut self.voter.system.symbols
    }

    pub(crate) fn counts(&self) -> &Arc<Counts> {
        &self.voter.system.counts
    }

    /// The size of the cache, in words and their prefixes.
    pub(crate) fn cached(&self) -> usize {
        self.voter.cache.len()
    }

    /// A shortest word on which a checked hypothesis contradicts what the system has already said,
    /// within the limit on length. A journal from before the limit holds longer ones.
    pub(crate) fn contradiction(&self, hypothesis: &Labelled) -> Option<Word> {
        self.voter.cache.contradiction(hypothesis).filter(|word| !self.horizon.hides(word))
    }

    /// A word through each transition of the machine that no cached answer has taken.
    pub(crate) fn untaken_transitions(&self, machine: &surmise_sdk::Mealy) -> Vec<Word> {
        let taken = self.voter.cache.transitions_taken(machine);
        let access = machine.access_words();
        let slots =
            machine.states().flat_map(|state| machine.inputs().map(move |input| (state, input)));
        slots
            .filter(|slot| !taken.contains(slot))
            .filter_map(|(state, input)| {
                Some([access[state.index()].as_ref()?, &[input][..]].concat())
            })
            .collect()
    }

    /// Takes note of the hypothesis that is about to be tested.
    pub(crate) fn follow(&mut self, hypothesis: &Labelled) {
        self.horizon.follow(hypothesis);
        self.clipped_tests = 0;
    }

    /// How many of its tests were too long to be run whole.
    pub(crate) fn clipped_tests(&self) -> u64 {
        self.clipped_tests
    }

    /// Why the teacher refused to go on, if it did. After `Revised` it answers again.
    pub(crate) fn take_halt(&mut self) -> Option<Error> {
        self.halt.take()
    }

    /// Warns if a learner's checked hypothesis looks like the start of an endless one.
    pub(crate) fn watch_growth(&mut self, hypothesis: &Labelled) {
        if let Some(machine) = hypothesis.listed() {
            let system = &mut self.voter.system;
            system.growth.note_hypothesis(machine, &system.symbols);
        }
    }

    /// Stops the run if a model of this size is past the limit.
    pub(crate) fn check_states(&mut self, states: u64) -> Result<()> {
        self.voter.system.growth.note_states(states);
        match self.state_limit {
            Some(limit) if states > limit => {
                Err(Error::stopped(format!("the limit of {limit} states was reached")))
            }
            _ => Ok(()),
        }
    }

    /// The shortest prefix of `word` on which the system really differs from the hypothesis.
    pub(crate) fn refute(
        &mut self,
        hypothesis: &Labelled,
        word: &[Letter],
    ) -> Result<Option<Word>> {
        self.admit(word)?;
        surmise_sdk::Teacher::test(self, &[Query { word, expected: &hypothesis.answer(word) }])
    }

    /// Refuses a word that is not over the alphabet.
    pub(crate) fn admit(&mut self, word: &[Letter]) -> Result<()> {
        if word.len() > MAX_WORD_LENGTH {
            return Err(Error::failed(format!(
                "it used a word of more than {MAX_WORD_LENGTH} letters"
            )));
        }
        self.voter.system.symbols.admit(word)
    }

    /// The frame of every call from a plugin. An error in the plugin's own arguments is not a halt.
    fn serve<T>(
        &mut self,
        batch: &[Query<'_>],
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if let Some(halt) = &self.halt {
            return Err(halt.clone());
        }
        for query in batch {
            self.admit(query.word)?;
            if query.expected.len() > self.symbols().answers.length(query.word) {
                return Err(Error::failed("it expected more outputs than its word has"));
            }
        }
        let states = self.voter.system.control.progress().0;
        let result = self
            .voter
            .system
            .control
            .check()
            .and_then(|()| self.check_states(states))
            .and_then(|()| body(self))
            .and_then(|value| self.voter.reassure().map(|()| value));
        result.inspect_err(|error| self.halt = Some(error.clone()))
    }

    /// What the limit on length leaves of a batch.
    fn visible<'a>(&mut self, batch: &[Query<'a>]) -> Vec<Query<'a>> {
        self.clipped_tests += batch.iter().filter(|it| self.horizon.hides(it.word)).count() as u64;
        batch.iter().filter_map(|query| self.horizon.visible(query)).collect()
    }

    /// How many queries go to the system at once. A lone worker takes them singly, so that each
    /// profits from those before it.
    fn stride(&self, wanted: usize) -> usize {
        if self.voter.system.workers() == 1 { 1 } else { wanted.max(1) }
    }
}

impl surmise_sdk::Teacher for Teacher {
    fn ask(&mut self, batch: &[Query<'_>]) -> Result<Vec<Vec<Output>>> {
        self.serve(batch, |teacher| {
            let visible = teacher.visible(batch);
            let mut answers = Vec::with_capacity(batch.len());
            for part in visible.chunks(teacher.stride(batch.len())) {
                answers.extend(teacher.voter.ask(part, Reliance::Answer)?);
            }
            answers.iter().for_each(|answer| teacher.voter.system.growth.note_answer(answer));
            let (mut answers, lasting) =
                (answers.into_iter(), teacher.counts().phase() == Phase::Learning);
            let whole = |query| {
                let known = teacher.horizon.visible(query).and_then(|_| answers.next());
                let mut answer = known.unwrap_or_default();
                teacher.horizon.complete(query, &mut answer, lasting);
                answer
            };
            Ok(batch.iter().map(whole).collect())
        })
    }

    fn test(&mut self, batch: &[Query<'_>]) -> Result<Option<Word>> {
        self.serve(batch, |teacher| {
            let visible = teacher.visible(batch);
            let mut rest = &visible[..];
            while !rest.is_empty() {
                let size =
                    teacher.stride(teacher.tests_per_worker * teacher.voter.system.workers());
                // A remainder smaller than the round would leave workers idle in a round of its own.
                let round;
                (round, rest) =
                    rest.split_at(if rest.len() < 2 * size { rest.len() } else { size });
                if let Some(word) = teacher.voter.test(round)? {
                    teacher.tests_per_worker = 1;
                    return Ok(Some(word));
                }
                teacher.tests_per_worker = (teacher.tests_per_worker * 2).min(MAX_TESTS_PER_WORKER);
            }
            Ok(None)
        })
    }

    fn recall(&mut self, word: &[Letter]) -> Result<Vec<Output>> {
        self.halt.clone().map_or_else(|| Ok(self.voter.recall(word)), Err)
    }

    fn confirm(&mut self, words: &[&[Letter]]) -> Result<()> {
        let batch: Vec<Query<'_>> = words.iter().map(|word| Query::new(word)).collect();
        self.serve(&batch, |teacher| {
            if teacher.needs_confirmation() {
                for part in teacher.visible(&batch).chunks(teacher.stride(batch.len())) {
                    teacher.voter.ask(part, Reliance::Evidence)?;
                }
            }
            Ok(())
        })
    }

    fn needs_confirmation(&self) -> bool {
        !self.voter.noise.deterministic
    }

    fn workers(&self) -> usize {
        self.voter.system.workers()
    }
}
