//! Hopcroft's partition refinement without minterms, after D'Antoni and Veanes,
//! "Minimization of Symbolic Automata" (POPL 2014).

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::order::sort_by_least_letter;
use super::{Edge, Sfa, State};
use crate::{Algebra, Pick, StateId};

impl<P: Clone> Sfa<P> {
    /// The smallest automaton for the same language, in canonical form: one edge a target, edges in
    /// the order of their least letters, and states numbered breadth first.
    pub fn minimised<A: Algebra<Predicate = P>>(&self, algebra: &A) -> Self {
        let accepting = (0..self.states.len()).filter(|&state| self.states[state].accepting);
        self.minimised_within(algebra, [accepting.collect()].into_iter()).0
    }

    /// The same, keeping apart each of the disjoint `groups` of states. With it comes an old state for each new.
    pub(super) fn minimised_within<A: Algebra<Predicate = P>>(
        &self,
        algebra: &A,
        groups: impl Iterator<Item = Vec<usize>>,
    ) -> (Self, Vec<usize>) {
        let blocks = self.equivalent_states(algebra, groups);
        let mut order = IndexSet::<_, FxBuildHasher>::from_iter([blocks.of[self.initial.index()]]);
        let mut states = Vec::new();
        while let Some(&block) = order.get_index(states.len()) {
            let member = &self.states[blocks.members[block][0]];
            let to_block = |edge: &Edge<P>| Edge {
                guard: edge.guard.clone(),
                to: StateId::new(blocks.of[edge.to.index()]),
            };
            let mut state =
                State::merged(algebra, member.accepting, member.edges.iter().map(to_block));
            sort_by_least_letter(algebra, &mut state.edges, |edge| &edge.guard);
            for edge in &mut state.edges {
                edge.to = StateId::new(order.insert_full(edge.to.index()).0);
            }
            states.push(state);
        }
        let members = order.into_iter().map(|block| blocks.members[block][0]).collect();
        (Self { initial: StateId(0), states }, members)
    }

    fn equivalent_states<A: Algebra<Predicate = P>>(
        &self,
        algebra: &A,
        groups: impl Iterator<Item = Vec<usize>>,
    ) -> Blocks {
        let mut entering = vec![Vec::new(); self.states.len()];
        for (source, state) in self.states.iter().enumerate() {
            for edge in state.edges.iter().filter(|edge| !algebra.is_empty(&edge.guard)) {
                entering[edge.to.index()].push((source, &edge.guard));
            }
        }
        let mut blocks = Blocks::new(self.states.len());
        groups.for_each(|group| blocks.split_off(&group));
        while let Some(splitter) = blocks.next_splitter() {
            // For each block, the letters that take each of its states into the splitter.
            let mut sources: BTreeMap<usize, BTreeMap<usize, P>> = BTreeMap::new();
            for &(source, guard) in
                blocks.members[splitter].iter().flat_map(|&target| &entering[target])
            {
                if blocks.members[blocks.of[source]].len() > 1 {
                    let guards = sources.entry(blocks.of[source]).or_default();
                    guards
                        .entry(source)
                        .and_modify(|known| *known = algebra.or(known, guard))
                        .or_insert_with(|| guard.clone());
                }
            }
            for group in sources
                .into_values()
                .flat_map(|guards| group_by_guard(algebra, guards.into_iter().collect()))
            {
                blocks.split_off(&group);
            }
        }
        blocks
    }
}

/// Groups states whose guards hold the same letters.
fn group_by_guard<A: Algebra>(algebra: &A, states: Vec<(usize, A::Predicate)>) -> Vec<Vec<usize>> {
    let only_in = |a, b| algebra.witness(&algebra.and(a, &algebra.not(b)), Pick::Least);
    let mut groups = Vec::new();
    let mut unsettled = vec![states.iter().collect::<Vec<_>>()];
    while let Some(group) = unsettled.pop() {
        let (_, first) = group[0];
        match group[1..]
            .iter()
            .find_map(|(_, guard)| only_in(first, guard).or_else(|| only_in(guard, first)))
        {
            None => groups.push(group.iter().map(|(state, _)| *state).collect()),
            Some(letter) => {
                let (inside, outside): (Vec<_>, Vec<_>) =
                    group.into_iter().partition(|(_, guard)| algebra.contains(guard, &letter));
                assert!(
                    !inside.is_empty() && !outside.is_empty(),
                    "the algebra's witness {letter:?} is not in its predicate"
                );
                unsettled.extend([inside, outside]);
            }
        }
    }
    groups
}

/// A partition of the states. `members[of[state]][position[state]]` is always `state`.
struct Blocks {
    members: Vec<Vec<usize>>,
    of: Vec<usize>,
    position: Vec<usize>,
    splitters: IndexSet<usize, FxBuildHasher>,
}

impl Blocks {
    fn new(states: usize) -> Self {
        let all: Vec<usize> = (0..states).collect();
        Self {
            members: vec![all.clone()],
            of: vec![0; states],
            position: all,
            splitters: IndexSet::default(),
        }
    }

    fn next_splitter(&mut self) -> Option<usize> {
        self.splitters.pop()
    }

    /// Makes `group`, which lies within one block, a block of its own.
    fn split_off(&mut self, group: &[usize]) {
        let Some(old) = group.first().map(|&state| self.of[state]) else { return };
        if group.len() == self.members[old].len() {
            return;
        }
        let new = self.members.len();
        for (position, &state) in group.iter().enumerate() {
            let gap = self.position[state];
            self.members[old].swap_remove(gap);
            if let Some(&moved) = self.members[old].get(gap) {
                self.position[moved] = gap;
            }
            self.of[state] = new;
            self.position[state] = position;
        }
        self.members.push(group.to_vec());
        // Splitting by a block and by one half of it also splits by the other half.
        let take_new = self.splitters.contains(&old) || group.len() <= self.members[old].len();
        self.splitters.insert(if take_new { new } else { old });
    }
}
