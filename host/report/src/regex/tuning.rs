//! How hard the search tries. Work is counted, never timed, so a model always gives the same pattern.

use std::cell::Cell;

pub(super) struct Tuning {
    /// The reversed automaton can be exponentially larger, and then says nothing useful.
    pub reversed_states: usize,
    /// A saturated automaton has an edge for nearly every pair of its states.
    pub universal_states: usize,
    /// Each pruning ends in another local minimum. More than this seldom finds a better one.
    pub prunings: usize,
    pub pruning_steps: usize,
    /// The orders of elimination that every automaton is tried in, to rank them.
    pub first_orders: usize,
    /// Those that the best automaton then gets.
    pub more_orders: usize,
    /// For each of the two rounds, shared among its automata.
    pub elimination_steps: usize,
    /// How many states a new order weighs anew. A few keep most of a good order.
    pub reweighed_states: usize,
    pub polishing_steps: usize,
    /// Folding and polishing shrink an expression, so a draft may be this many times the limit.
    pub draft_slack: usize,
    /// The most parts in a block whose repeats are looked for. It keeps a long literal linear.
    pub block_parts: usize,
    /// What it costs to build a node of an expression.
    pub node_steps: usize,
    /// Choices that are remembered, since most orders of elimination build the same ones.
    pub remembered_choices: usize,
    /// For the last comparison of the pattern with the model.
    pub checking_steps: usize,
}

/// A step is about one visit to an edge or a part. All stages together take up to about ten seconds.
pub(super) const TUNING: Tuning = Tuning {
    reversed_states: 2_000,
    universal_states: 600,
    prunings: 24,
    pruning_steps: 100_000_000,
    first_orders: 4,
    more_orders: 100,
    elimination_steps: 20_000_000,
    reweighed_states: 3,
    polishing_steps: 50_000_000,
    draft_slack: 4,
    block_parts: 32,
    node_steps: 20,
    remembered_choices: 100_000,
    checking_steps: 100_000_000,
};

/// The steps that a stage has left.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(super) fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    pub(super) fn spend(&self, steps: usize) {
        self.0.set(self.0.get().saturating_sub(steps));
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
