//! Symbolic finite automata: acceptors whose transitions are guarded by an algebra's predicates.
//!
//! Every algorithm but [`Sfa::determinised`] and [`Sfa::completed`] takes an automaton that passes
//! [`Sfa::check`], and returns one that does.

mod determinise;
mod labeller;
mod minimise;
mod order;
mod product;
mod search;
#[cfg(test)]
mod tests;
mod translation;

use indexmap::IndexMap;

pub use self::labeller::Labeller;
pub(crate) use self::order::sort_by_least_letter;
pub use self::translation::{Bridge, Translation};
use crate::{Algebra, StateId};

/// A guarded transition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge<P> {
    /// The letters that take it.
    pub guard: P,
    /// The state entered.
    pub to: StateId,
}

/// A state and the transitions that leave it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State<P> {
    /// Whether a word may end here.
    pub accepting: bool,
    /// The transitions that leave it.
    pub edges: Vec<Edge<P>>,
}

/// A symbolic finite automaton with guards of type `P`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sfa<P> {
    /// The state that every word starts from.
    pub initial: StateId,
    /// The states, indexed by [`StateId`].
    pub states: Vec<State<P>>,
}

impl<P: Clone> State<P> {
    /// A state with one edge for each target of `edges`, leaving out those that hold no letter.
    pub fn merged<A: Algebra<Predicate = P>>(
        algebra: &A,
        accepting: bool,
        edges: impl IntoIterator<Item = Edge<P>>,
    ) -> Self {
        let mut guards: IndexMap<StateId, P, rustc_hash::FxBuildHasher> = IndexMap::default();
        for Edge { guard, to } in edges {
            guards
                .entry(to)
                .and_modify(|known| *known = algebra.or(known, &guard))
                .or_insert(guard);
        }
        let edges = guards.into_iter().filter(|(_, guard)| !algebra.is_empty(guard));
        Self { accepting, edges: edges.map(|(to, guard)| Edge { guard, to }).collect() }
    }
}

impl<P> Sfa<P> {
    /// The one-state automaton that accepts every word, or none.
    pub fn constant<A: Algebra<Predicate = P>>(algebra: &A, accepting: bool) -> Self {
        let edges = vec![Edge { guard: algebra.top(), to: StateId(0) }];
        Self { initial: StateId(0), states: vec![State { accepting, edges }] }
    }

    /// The state that a deterministic automaton enters on `letter`, if a guard holds it.
    pub fn step<A: Algebra<Predicate = P>>(
        &self,
        algebra: &A,
        state: StateId,
        letter: &A::Letter,
    ) -> Option<StateId> {
        let edges = &self.states[state.index()].edges;
        edges.iter().find(|edge| algebra.contains(&edge.guard, letter)).map(|edge| edge.to)
    }

    /// Whether a deterministic automaton accepts `word`.
    pub fn accepts<A: Algebra<Predicate = P>>(&self, algebra: &A, word: &[A::Letter]) -> bool {
        let end =
            word.iter().try_fold(self.initial, |state, letter| self.step(algebra, state, letter));
        end.is_some_and(|state| self.states[state.index()].accepting)
    }

    /// Checks that every state named exists, and that each state's guards partition the alphabet.
    pub fn check<A: Algebra<Predicate = P>>(&self, algebra: &A) -> Result<(), String> {
        let targets = self.states.iter().flat_map(|state| &state.edges).map(|edge| edge.to);
        targets.fold(self.initial, StateId::max).check_among(self.states.len())?;
        for (number, state) in self.states.iter().enumerate() {
            check_partition(algebra, state.edges.iter().map(|edge| &edge.guard))
                .map_err(|fault| format!("state {number} has {fault}"))?;
        }
        Ok(())
    }
}

/// Checks that each letter is in just one of a state's guards. An error is to follow "has".
pub(crate) fn check_partition<'a, A: Algebra>(
    algebra: &A,
    guards: impl Iterator<Item = &'a A::Predicate>,
) -> Result<(), String> {
    let mut covered = algebra.bottom();
    for guard in guards {
        let shared = algebra.and(&covered, guard);
        if !algebra.is_empty(&shared) {
            return Err(format!("two transitions on {}", algebra.describe(&shared)));
        }
        covered = algebra.or(&covered, guard);
    }
    let missing = algebra.not(&covered);
    if !algebra.is_empty(&missing) {
        return Err(format!("no transition on {}", algebra.describe(&missing)));
    }
    Ok(())
}
