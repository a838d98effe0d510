//! Emptiness and equivalence, by breadth-first search for a shortest witness.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Sfa;
use super::order::sort_by_least_letter;
use super::product::{Pair, joint_edges};
use crate::{Algebra, Pick, StateId};

impl<P> Sfa<P> {
    /// A shortest accepted word, or `None` if the language is empty. `pick` chooses each letter.
    pub fn shortest_accepted<A: Algebra<Predicate = P>>(
        &self,
        algebra: &A,
        pick: impl FnMut() -> Pick,
    ) -> Option<Vec<A::Letter>> {
        self.shortest_difference(&Self::constant(algebra, false), algebra, pick)
    }

    /// A shortest word that just one of the two accepts, or `None` if they are equivalent.
    ///
    /// Of the shortest paths it takes the one with the least letters, however edges are listed.
    /// `pick` then chooses each letter from those that follow the path in both automata.
    pub fn shortest_difference<A: Algebra<Predicate = P>>(
        &self,
        other: &Self,
        algebra: &A,
        pick: impl FnMut() -> Pick,
    ) -> Option<Vec<A::Letter>> {
        let accepts = |sfa: &Self, state: StateId| sfa.states[state.index()].accepting;
        self.shortest_to(other, algebra, |a, b| accepts(self, a) != accepts(other, b), pick)
    }

    /// A shortest word that takes the two to states that `differ`.
    pub(super) fn shortest_to<A: Algebra<Predicate = P>>(
        &self,
        other: &Self,
        algebra: &A,
        differ: impl Fn(StateId, StateId) -> bool,
        mut pick: impl FnMut() -> Pick,
    ) -> Option<Vec<A::Letter>> {
        // Each pair reached, with the position of the pair before it and the letters in between.
        let mut reached: IndexMap<Pair, Option<(usize, P)>, FxBuildHasher> = IndexMap::default();
        reached.insert((self.initial, other.initial), None);
        let mut at = 0;
        loop {
            let (&(ours, theirs), _) = reached.get_index(at)?;
            if differ(ours, theirs) {
                break;
            }
            let (ours, theirs) = (&self.states[ours.index()], &other.states[theirs.index()]);
            let mut edges = joint_edges(algebra, ours, theirs, |pair| !reached.contains_key(&pair));
            sort_by_least_letter(algebra, &mut edges, |(guard, _)| guard);
            for (guard, pair) in edges {
                reached.entry(pair).or_insert(Some((at, guard)));
            }
            at += 1;
        }
        let mut guards = Vec::new();
        while let Some((before, guard)) = &reached[at] {
            guards.push(guard);
            at = *before;
        }
        guards.into_iter().rev().map(|guard| algebra.witness(guard, pick())).collect()
    }
}
