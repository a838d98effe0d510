//! Completion, and the subset construction over each subset's own minterms.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Edge, Sfa, State};
use crate::{Algebra, StateId};

impl<P: Clone> Sfa<P> {
    /// The same language, with the letters that a state has no edge for leading to a new sink.
    pub fn completed<A: Algebra<Predicate = P>>(&self, algebra: &A) -> Self {
        let sink = StateId::new(self.states.len());
        let mut states = self.states.clone();
        let mut needs_sink = false;
        for state in &mut states {
            let covered = state
                .edges
                .iter()
                .fold(algebra.bottom(), |all, edge| algebra.or(&all, &edge.guard));
            let guard = algebra.not(&covered);
            if !algebra.is_empty(&guard) {
                state.edges.push(Edge { guard, to: sink });
                needs_sink = true;
            }
        }
        if needs_sink {
            states.push(State {
                accepting: false,
                edges: vec![Edge { guard: algebra.top(), to: sink }],
            });
        }
        Self { initial: self.initial, states }
    }

    /// A complete, deterministic automaton for the same language, or `None` if the construction
    /// passes `limit` states. Guards of `self` may overlap and leave gaps.
    pub fn determinised<A: Algebra<Predicate = P>>(
        &self,
        algebra: &A,
        limit: usize,
    ) -> Option<Self> {
        let mut subsets = IndexSet::<_, FxBuildHasher>::from_iter([vec![self.initial]]);
        let mut states = Vec::new();
        while let Some(subset) = subsets.get_index(states.len()) {
            let members = || subset.iter().map(|state| &self.states[state.index()]);
            let accepting = members().any(|state| state.accepting);
            let leaving = State::merged(
                algebra,
                accepting,
                members().flat_map(|state| state.edges.iter().cloned()),
            );
            let mut edges = Vec::new();
            for (guard, mut targets) in minterms(algebra, &leaving.edges, limit)? {
                targets.sort_unstable();
                edges.push(Edge { guard, to: StateId::new(subsets.insert_full(targets).0) });
            }
            if subsets.len() > limit {
                return None;
            }
            states.push(State { accepting, edges });
        }
        Some(Self { initial: StateId(0), states })
    }
}

/// Cuts the alphabet into at most `limit` parts whose letters take the same edges, with their targets.
fn minterms<A: Algebra>(
    algebra: &A,
    edges: &[Edge<A::Predicate>],
    limit: usize,
) -> Option<Vec<(A::Predicate, Vec<StateId>)>> {
    let mut parts = vec![(algebra.top(), Vec::new())];
    for edge in edges {
        let outside_edge = algebra.not(&edge.guard);
        for index in 0..parts.len() {
            let (part, targets) = &parts[index];
            let inside = algebra.and(part, &edge.guard);
            if algebra.is_empty(&inside) {
                continue;
            }
            let outside = algebra.and(part, &outside_edge);
            if !algebra.is_empty(&outside) {
                parts.push((outside, targets.clone()));
            }
            parts[index].0 = inside;
            parts[index].1.push(edge.to);
        }
        if parts.len() > limit {
            return None;
        }
    }
    Some(parts)
}
