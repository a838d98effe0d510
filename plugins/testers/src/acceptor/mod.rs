//! The testers for acceptors.

use surmise_sdk::{Context, Error, Result, Task, Tester};

use crate::Witness;

pub(crate) fn exact(
    _witness: Witness,
    _task: &Task,
    _context: &Context,
) -> Result<Box<dyn Tester>> {
    Err(unsupported())
}

pub(crate) fn wp(
    _extra_states: usize,
    _task: &Task,
    _context: &Context,
) -> Result<Box<dyn Tester>> {
    Err(unsupported())
}

pub(crate) fn random_wp(
    _tests: usize,
    _task: &Task,
    _context: &Context,
) -> Result<Box<dyn Tester>> {
    Err(unsupported())
}

pub(crate) fn explore(_effort: f64, _task: &Task, _context: &Context) -> Result<Box<dyn Tester>> {
    Err(unsupported())
}

fn unsupported() -> Error {
    Error::invalid("it works on Mealy systems, but the oracle is an acceptor").at("kind")
}
