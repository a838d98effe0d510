//! The testers for Mealy machines.

mod chart;
mod exact;
mod explore;
mod generators;
mod hints;
mod terrain;
mod tuning;
mod walk;
mod wp;

use surmise_sdk::{Error, Hypothesis, Mealy, Result, Teacher, Verdict, Word};

pub(crate) use self::exact::Exact;
pub(crate) use self::explore::{Explore, STATELESS};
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
    tests: impl Iterator<Item = Word>,
    teacher: &mut dyn Teacher,
) -> Result<Option<Word>> {
    crate::suite::first_failure(tests, |word| machine.run(word), teacher)
}

fn verdict(failure: Option<Word>, statement: String) -> Verdict {
    failure.map_or(Verdict::Passed { statement, warnings: Vec::new() }, Verdict::Counterexample)
}
