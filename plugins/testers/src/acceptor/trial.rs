//! Putting tests to the system until one fails.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashSet;
use surmise_sdk::{Result, Teacher, Verdict, Word};

use super::chart::Chart;
use crate::suite::first_failure;

/// After this many repeats in a row, a random source has run out of new words.
const REPEATS: usize = 2000;

/// The testing of one hypothesis. Once a test has failed, no more are made.
pub(super) struct Trial<'a> {
    chart: &'a Chart<'a>,
    teacher: &'a mut dyn Teacher,
    /// Hashes of the words tested, for the trials that count only new ones.
    seen: FxHashSet<u64>,
    counterexample: Option<Word>,
}

impl<'a> Trial<'a> {
    /// Starts with the user's examples.
    pub(super) fn new(chart: &'a Chart<'a>, teacher: &'a mut dyn Teacher) -> Result<Self> {
        let mut trial = Self { chart, teacher, seen: FxHashSet::default(), counterexample: None };
        let examples = &chart.alphabet.examples;
        trial.run(examples.accept.iter().chain(&examples.reject).cloned())?;
        Ok(trial)
    }

    pub(super) fn has_failed(&self) -> bool {
        self.counterexample.is_some()
    }

    /// How many distinct words [`run_new`](Self::run_new) has tested.
    pub(super) fn new_words(&self) -> usize {
        self.seen.len()
    }

    pub(super) fn run(&mut self, tests: impl Iterator<Item = Word>) -> Result<()> {
        if !self.has_failed() {
            let expected = |word: &Word| vec![self.chart.accepts(word).into()];
            self.counterexample = first_failure(tests, expected, self.teacher)?;
        }
        Ok(())
    }

    /// Tests up to `limit` words that it has not yet tested, and says whether that was all of them.
    pub(super) fn run_new(
        &mut self,
        limit: usize,
        mut tests: impl Iterator<Item = Word>,
    ) -> Result<bool> {
        let mut seen = std::mem::take(&mut self.seen);
        let mut is_new = |word: &Word| {
            let mut hasher = DefaultHasher::new();
            word.hash(&mut hasher);
            seen.insert(hasher.finish())
        };
        self.run(
            std::iter::from_fn(|| tests.by_ref().take(REPEATS).find(&mut is_new)).take(limit),
        )?;
        self.seen = seen;
        Ok(!self.has_failed() && tests.next().is_none())
    }

    pub(super) fn verdict(self, statement: String) -> Verdict {
        let warning = match (self.chart.states().len(), self.chart.live.len()) {
            (_, 0) => Some(
                "NO WORD WAS EVER ACCEPTED, so the model rejects everything and is very likely wrong. \
                 List some words that the system accepts under `accept` in `[examples]`",
            ),
            (1, _) => Some(
                "NO WORD WAS EVER REJECTED, so the model accepts everything and is very likely wrong. \
                 List some words that the system rejects under `reject` in `[examples]`",
            ),
            _ => None,
        };
        let warnings = warning.map(String::from).into_iter().collect();
        self.counterexample.map_or(Verdict::Passed { statement, warnings }, Verdict::Counterexample)
    }
}
