//! Putting tests to the system until one fails.

use surmise_sdk::{Result, Teacher, Verdict, Word};

use super::chart::Chart;
use crate::suite::first_failure;

/// The testing of one hypothesis. Once a test has failed, no more are made.
pub(super) struct Trial<'a> {
    chart: &'a Chart<'a>,
    teacher: &'a mut dyn Teacher,
    counterexample: Option<Word>,
    /// The tests that were left out for being longer than `word_length`.
    pub too_long: usize,
}

impl<'a> Trial<'a> {
    /// Starts with the user's examples.
    pub(super) fn new(chart: &'a Chart<'a>, teacher: &'a mut dyn Teacher) -> Result<Self> {
        let mut trial = Self { chart, teacher, counterexample: None, too_long: 0 };
        let examples = &chart.repertoire.examples;
        trial.run(examples.accept.iter().chain(&examples.reject).cloned())?;
        Ok(trial)
    }

    pub(super) fn has_failed(&self) -> bool {
        self.counterexample.is_some()
    }

    pub(super) fn run(&mut self, tests: impl Iterator<Item = Word>) -> Result<()> {
        if !self.has_failed() {
            let tests = tests.filter(|word| {
                let fits = self.chart.repertoire.allows(word);
                self.too_long += usize::from(!fits);
                fits
            });
            let expected = |word: &Word| vec![self.chart.label_of(word)];
            self.counterexample = first_failure(tests, expected, self.teacher)?;
        }
        Ok(())
    }

    pub(super) fn verdict(self, statement: String) -> Verdict {
        let warnings = one_verdict_warning(self.chart).into_iter().collect();
        self.counterexample.map_or(Verdict::Passed { statement, warnings }, Verdict::Counterexample)
    }
}

/// A warning if all words have had the same verdict.
pub(super) fn one_verdict_warning(chart: &Chart<'_>) -> Option<String> {
    let warning = match (chart.states().len(), chart.live.len()) {
        (1, _) if chart.repertoire.has_labels => Some(
            "EVERY WORD HAS HAD THE SAME LABEL, so the model is very likely wrong. \
             List a word of each label under `words` in `[examples]`",
        ),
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
    warning.map(String::from)
}
