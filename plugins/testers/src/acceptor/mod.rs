//! The testers for acceptors and labellers, over any algebra.

mod chart;
mod exact;
mod explore;
mod repertoire;
mod suffixes;
mod trial;
mod walk;
mod wp;

use surmise_sdk::{Automaton, Context, Guard, Labeller, Result, Task, Tester};

use self::repertoire::Repertoire;
use crate::Witness;
use crate::scheduler::Allowance;

pub(crate) fn exact(witness: Witness, task: &Task, context: &Context) -> Result<Box<dyn Tester>> {
    let algebra = task.algebra()?.clone();
    Ok(Box::new(exact::Exact { algebra, witness, rng: context.rng(), model: None }))
}

pub(crate) fn wp(extra_states: usize, task: &Task, _: &Context) -> Result<Box<dyn Tester>> {
    Ok(Box::new(wp::Wp { repertoire: Repertoire::new(task)?, extra_states }))
}

pub(crate) fn random_wp(tests: usize, task: &Task, context: &Context) -> Result<Box<dyn Tester>> {
    Ok(Box::new(wp::RandomWp { repertoire: Repertoire::new(task)?, tests, rng: context.rng() }))
}

pub(crate) fn explore(
    allowance: Allowance,
    task: &Task,
    context: &Context,
) -> Result<Box<dyn Tester>> {
    Ok(Box::new(explore::Explore::new(Repertoire::new(task)?, allowance, context.rng())))
}

/// An acceptor is tested as the labeller of its two verdicts.
fn labeller(hypothesis: Automaton) -> Result<Labeller<Guard>> {
    match hypothesis {
        Automaton::Acceptor(sfa) => Ok(sfa.into()),
        Automaton::Labeller(labeller) => Ok(labeller),
        other => Err(other.unexpected()),
    }
}
