//! The testers for Mealy machines.

mod chart;
mod exact;
mod explore;
mod pump;
mod walk;
mod wp;

use surmise_sdk::{Error, Hypothesis, Mealy, Query, Result, Teacher, Verdict, Word};

pub(crate) use self::exact::Exact;
pub(crate) use self::explore::Explore;
pub(crate) use self::wp::{RandomWp, Wp};

fn machine(hypothesis: &Hypothesis) -> Result<&Mealy> {
    match hypothesis {
        Hypothesis::Mealy(machine) => Ok(machine),
        Hypothesis::Sfa(_) => Err(Error::failed("expected a Mealy machine, found an acceptor")),
    }
}

/// Runs tests until the system departs from `machine`, and returns that word.
fn first_failure(
    machine: &Mealy,
    mut tests: impl Iterator<Item = Word>,
    teacher: &mut dyn Teacher,
) -> Result<Option<Word>> {
    // Batches start small because most hypotheses fail early, and grow so that workers seldom wait.
    let workers = teacher.workers().max(1);
    let mut size = 8 * workers;
    loop {
        let words: Vec<_> = tests.by_ref().take(size).collect();
        if words.is_empty() {
            return Ok(None);
        }
        let outputs: Vec<_> = words.iter().map(|word| machine.run(word)).collect();
        let batch: Vec<_> =
            words.iter().zip(&outputs).map(|(word, expected)| Query { word, expected }).collect();
        if let Some(word) = teacher.test(&batch)? {
            return Ok(Some(word));
        }
        size = (size * 2).min(128 * workers);
    }
}

fn verdict(failure: Option<Word>, statement: String) -> Verdict {
    failure.map_or(Verdict::Passed { statement, warnings: Vec::new() }, Verdict::Counterexample)
}
