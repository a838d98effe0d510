//! L#'s rules: separate a transition's target from all states but one, or promote it to a state.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use surmise_sdk::automata::tree::NodeId;
use surmise_sdk::{Letter, Result, StateId, Teacher, Word};

use super::{SymbolicLSharp, TUNING};

impl SymbolicLSharp {
    /// Gives each leaf in doubt the one state that it is not apart from.
    pub(super) fn identify_frontier(&mut self, teacher: &mut dyn Teacher) -> Result<()> {
        while let Some((place, leaf)) = self.frontier.pop_front() {
            self.context.check_cancelled()?;
            let letter = self.inputs.letter(place.input, self.router(place).leaf(leaf).letter);
            let node = self.observations.ask(self.access(place.state), &[letter], teacher)?;
            let target = match self.find_state(node, teacher)? {
                Some(state) => state,
                None => self.promote(node, teacher)?,
            };
            if self.router(place).leaf(leaf).target != target {
                self.router_mut(place).leaf_mut(leaf).target = target;
            }
            if teacher.wants_guess() {
                teacher.offer_guess(self.hypothesis());
            }
        }
        Ok(())
    }

    /// Asks until the node is apart from all states, or from all but this one.
    pub(super) fn find_state(
        &mut self,
        node: NodeId,
        teacher: &mut dyn Teacher,
    ) -> Result<Option<StateId>> {
        let mut candidates = Vec::from_iter((0..self.states.len()).map(StateId::new));
        loop {
            candidates
                .retain(|&state| self.observations.witness(node, self.access(state)).is_none());
            if candidates.len() < 2 {
                return Ok(candidates.pop());
            }
            self.separate(
                node,
                candidates.iter().map(|&state| self.access(state)).collect(),
                teacher,
            )?;
        }
    }

    /// One run, which goes on for as long as the candidates that it still matches can be told apart.
    fn separate(
        &mut self,
        mut node: NodeId,
        mut candidates: Vec<NodeId>,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        while let Some(word) = self.best_witness(&candidates) {
            let end = self.observations.ask(node, &word, teacher)?;
            let outputs =
                |from| Vec::from_iter(self.observations.walk(from, &word).map(|it| it.output));
            let matching =
                candidates.iter().filter(|&&candidate| outputs(candidate) == outputs(node));
            (candidates, node) =
                (matching.filter_map(|&it| self.observations.reach(it, &word)).collect(), end);
        }
        Ok(())
    }

    /// The word that is sure to rule out the most of these nodes, if any two are apart.
    fn best_witness(&self, nodes: &[NodeId]) -> Option<Word> {
        let pairs =
            nodes.windows(2).rev().filter_map(|pair| self.observations.witness(pair[1], pair[0]));
        let merit = |word: &Word| (self.ruled_out(nodes, word), Reverse(word.len()));
        pairs.take(TUNING.witnesses_weighed).max_by_key(merit)
    }

    /// The pairs of nodes that the word is known to tell apart.
    fn ruled_out(&self, nodes: &[NodeId], word: &[Letter]) -> usize {
        let mut groups = FxHashMap::<_, usize>::default();
        for &node in nodes.iter().filter(|&&node| self.observations.reach(node, word).is_some()) {
            *groups
                .entry(Vec::from_iter(self.observations.walk(node, word).map(|it| it.output)))
                .or_default() += 1;
        }
        groups.values().sum::<usize>().pow(2)
            - groups.values().map(|size| size.pow(2)).sum::<usize>()
    }

    /// Makes a state of a node that is apart from every state, and doubts each leaf that may lead to it.
    fn promote(&mut self, node: NodeId, teacher: &mut dyn Teacher) -> Result<StateId> {
        let mut evidence = Vec::new();
        for access in self.states.iter().map(|state| state.access) {
            let witness = self.observations.witness(node, access).unwrap_or_default();
            evidence.extend(
                [access, node]
                    .map(|start| [self.observations.word(start), witness.clone()].concat()),
            );
        }
        teacher.confirm(&Vec::from_iter(evidence.iter().map(Vec::as_slice)))?;
        let places = self.places();
        let state = self.add_state(node)?;
        for place in places {
            for leaf in self.router(place).leaf_ids() {
                let own = self.node(place, self.router(place).leaf(leaf).letter);
                if own.is_some_and(|own| {
                    own != node && self.observations.witness(own, node).is_none()
                }) {
                    self.frontier.push_back((place, leaf));
                }
            }
        }
        Ok(state)
    }
}
