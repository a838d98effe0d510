//! The miner role.

use crate::{Automaton, Query, Result};

/// Learns from a log, and asks nothing. The host counts how often each transition was seen, makes those that
/// were not unknown, and computes every error figure.
pub trait Miner: Send {
    /// Each trace is a word with its whole answer as `expected`. There is at least one, and they may contradict
    /// one another. It may be called again with other traces.
    ///
    /// Returns an [`Automaton::Mealy`] for a Mealy task, and an [`Automaton::Labeller`] for any other: an
    /// acceptor's labels are its verdicts. An output or a label may be [`UNKNOWN`](crate::Output::UNKNOWN).
    fn mine(&mut self, traces: &[Query<'_>]) -> Result<Automaton>;
}
