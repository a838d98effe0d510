//! The states that a frontier node may stand for, and how likely each is.

use surmise_sdk::{Output, StateId};

use crate::basis::{Compared, Slot};
use crate::learner::LSharp;
use crate::observation_tree::{Edge, NodeId};

/// How far back to look for states that vote, and how many of them may.
const RECENT_STATES: usize = 128;
const VOTERS: usize = 12;

#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub state: StateId,
    /// Its likelihood, relative to the other candidates'.
    pub weight: f32,
}

impl LSharp {
    /// The candidates for a slot, in order of state, and what they were drawn from. It is isolated
    /// from the whole basis if there are none.
    pub(crate) fn candidates(&self, slot: Slot, edge: Edge) -> (Vec<Candidate>, Compared) {
        let before = self.basis.progress(slot).compared;
        let record = self.trust.record(edge.output);
        let mut compared =
            Compared { usual: record.map_or(0, |record| record.usual_count()), ..before };
        let former = self.basis.target(slot);
        let mut found = self.not_apart(edge.to, former.into_iter());
        if let Some(record) = record.filter(|record| record.is_trusted() && !self.is_strict()) {
            let skip = if found.is_empty() { 0 } else { before.usual };
            let usual = record.usual(skip).map(|target| target.seen_from(slot.from));
            found.extend(self.not_apart(edge.to, usual));
            if !found.is_empty() {
                return (self.weigh(slot, edge.output, found), compared);
            }
        }
        let unseen = (before.states as usize..self.basis.len()).map(StateId::new);
        found.extend(self.not_apart(edge.to, unseen));
        compared.states = self.basis.len() as u32;
        (self.weigh(slot, edge.output, found), compared)
    }

    pub(crate) fn not_apart(
        &self,
        node: NodeId,
        states: impl Iterator<Item = StateId>,
    ) -> Vec<StateId> {
        if self.tree.is_leaf(node) {
            return states.collect();
        }
        states.filter(|&state| !self.tree.apart(node, self.basis.node(state))).collect()
    }

    fn weigh(&self, slot: Slot, output: Output, mut states: Vec<StateId>) -> Vec<Candidate> {
        states.sort_unstable();
        states.dedup();
        let weight = tune!("W_ALL", 0.05) / states.len() as f32;
        let mut candidates: Vec<_> =
            states.iter().map(|&state| Candidate { state, weight }).collect();
        if states.len() <= 2 {
            return candidates;
        }
        let mut favour = |state, weight| {
            let found = states.binary_search(&state);
            found.map(|at| candidates[at].weight += weight).is_ok()
        };
        if self.basis.target(slot).is_some_and(|former| favour(former, tune!("W_FORMER", 5))) {
            return candidates;
        }
        favour(slot.from, tune!("W_SELF", 0.1));
        for (target, share) in
            self.trust.record(output).into_iter().flat_map(|record| record.shares())
        {
            favour(target.seen_from(slot.from), tune!("W_OUT", 0.3) * share);
        }
        let votes = self.votes(slot, output);
        let total: f32 = votes.iter().map(|(_, weight)| weight).sum();
        for (state, weight) in votes {
            favour(state, weight / total);
        }
        candidates
    }

    /// Recent states that give the same output on this input vote for where it took them, each with
    /// a weight that grows with the likeness of its row.
    fn votes(&self, slot: Slot, output: Output) -> Vec<(StateId, f32)> {
        let ours = self.basis.row(slot.from);
        let vote = |voter| {
            let step = self.basis.step(voter, slot.input);
            (step.output == output).then(|| {
                let pairs = ours.iter().zip(self.basis.row(voter));
                let unlike =
                    pairs.filter(|(a, b)| a.output != b.output && a.output != Output::UNKNOWN);
                let to = if step.to == voter { slot.from } else { step.to };
                (to, (1.0 + unlike.count() as f32).powi(-2))
            })
        };
        self.basis.states().rev().take(RECENT_STATES).filter_map(vote).take(VOTERS).collect()
    }
}
