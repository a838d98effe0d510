//! Boolean operations on languages.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Edge, Sfa, State};
use crate::{Algebra, StateId};

impl<P: Clone> Sfa<P> {
    /// The automaton that accepts what this one rejects.
    pub fn complement(&self) -> Self {
        let mut complement = self.clone();
        for state in &mut complement.states {
            state.accepting = !state.accepting;
        }
        complement
    }

    /// Runs both automata side by side, and accepts where `accept` holds of their two verdicts.
    pub fn product<A: Algebra<Predicate = P>>(
        &self,
        other: &Self,
        algebra: &A,
        accept: impl Fn(bool, bool) -> bool,
    ) -> Self {
        let mut pairs = IndexSet::<_, FxBuildHasher>::from_iter([(self.initial, other.initial)]);
        let mut states = Vec::new();
        while let Some(&(ours, theirs)) = pairs.get_index(states.len()) {
            let (ours, theirs) = (&self.states[ours.index()], &other.states[theirs.index()]);
            let edges = joint_edges(algebra, ours, theirs, |_| true)
                .into_iter()
                .map(|(guard, pair)| Edge { guard, to: StateId::new(pairs.insert_full(pair).0) });
            states.push(State {
                accepting: accept(ours.accepting, theirs.accepting),
                edges: edges.collect(),
            });
        }
        Self { initial: StateId(0), states }
    }
}

pub(super) type Pair = (StateId, StateId);

/// The letters that take two states to each `wanted` pair of targets, where there are any.
pub(super) fn joint_edges<A: Algebra>(
    algebra: &A,
    ours: &State<A::Predicate>,
    theirs: &State<A::Predicate>,
    wanted: impl Fn(Pair) -> bool,
) -> Vec<(A::Predicate, Pair)> {
    let mut joint = Vec::new();
    for a in &ours.edges {
        // Between automata that are nearly alike, an edge mostly lies within one whose pair is
        // no longer wanted, and one test then saves trying all the others.
        let holds_all =
            |b: &Edge<_>| algebra.is_empty(&algebra.and(&a.guard, &algebra.not(&b.guard)));
        let mut unwanted = theirs.edges.iter().filter(|b| !wanted((a.to, b.to)));
        if theirs.edges.len() > 2 && unwanted.next().is_some_and(holds_all) {
            continue;
        }
        for b in theirs.edges.iter().filter(|b| wanted((a.to, b.to))) {
            let guard = algebra.and(&a.guard, &b.guard);
            if !algebra.is_empty(&guard) {
                joint.push((guard, (a.to, b.to)));
            }
        }
    }
    joint
}
