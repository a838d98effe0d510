//! Every run so far, in a prefix tree.
//!
//! Invariant: each node but the root has the output of its last letter, and that never changes.

use std::collections::VecDeque;

use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::automata::tree::{Edge, NodeId, PrefixTree};
use surmise_sdk::{Error, Letter, Output, Result, StateId, Teacher, Word};

#[derive(Default)]
pub(super) struct Observations {
    tree: PrefixTree,
    /// That of node `n` is at `n - 1`.
    parents: Vec<NodeId>,
}

impl Observations {
    pub(super) fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    pub(super) fn output(&self, node: NodeId) -> Output {
        self.tree.output(node)
    }

    pub(super) fn child(&self, node: NodeId, letter: Letter) -> Option<NodeId> {
        Some(self.tree.child(node, letter)?.to)
    }

    /// Oldest first, so that no choice depends on the handles that an algebra gives its letters.
    pub(super) fn children(&self, node: NodeId) -> Vec<Edge> {
        let mut edges = Vec::from_iter(self.tree.children(node));
        edges.sort_unstable_by_key(|edge| edge.to);
        edges
    }

    /// The steps of `word` from `node`, as far as they have been seen.
    pub(super) fn walk(&self, node: NodeId, word: &[Letter]) -> impl Iterator<Item = Edge> {
        self.tree.walk(node, word)
    }

    /// The node that `word` leads to from `node`, if it has been asked.
    pub(super) fn reach(&self, node: NodeId, word: &[Letter]) -> Option<NodeId> {
        word.iter().try_fold(node, |node, &letter| self.child(node, letter))
    }

    pub(super) fn word(&self, node: NodeId) -> Word {
        self.path(NodeId::ROOT, node)
    }

    fn path(&self, ancestor: NodeId, mut node: NodeId) -> Word {
        let mut word = Word::new();
        while node != ancestor {
            word.push(self.tree.input(node));
            node = self.parents[node.index() - 1];
        }
        word.reverse();
        word
    }

    /// The node that `word` leads to from `node`. If the last question ended at `node`, this needs no reset.
    pub(super) fn ask(
        &mut self,
        node: NodeId,
        word: &[Letter],
        teacher: &mut dyn Teacher,
    ) -> Result<NodeId> {
        if let Some(end) = self.reach(node, word) {
            return Ok(end);
        }
        let whole = [&self.word(node), word].concat();
        let outputs = teacher.outputs(&whole)?;
        if outputs.len() != whole.len() {
            return Err(Error::failed("the teacher did not answer the whole word"));
        }
        self.tree
            .make_room(word.len())
            .map_err(|_| Error::stopped("there is no memory for more answers"))?;
        let steps = word.iter().zip(&outputs[whole.len() - word.len()..]);
        Ok(steps.fold(node, |parent, (&letter, &output)| {
            self.child(parent, letter).unwrap_or_else(|| {
                self.parents.push(parent);
                self.tree.add(parent, letter, output)
            })
        }))
    }

    /// A shortest word that is known to end differently after the two nodes. It walks the subtree of `small`.
    pub(super) fn witness(&self, small: NodeId, other: NodeId) -> Option<Word> {
        let mut queue = VecDeque::from([(small, other)]);
        while let Some((ours, theirs)) = queue.pop_front().filter(|_| small != other) {
            for edge in self.children(ours) {
                match self.tree.child(theirs, edge.input) {
                    Some(twin) if twin.output != edge.output => {
                        return Some(self.path(small, edge.to));
                    }
                    Some(twin) => queue.push_back((edge.to, twin.to)),
                    None => {}
                }
            }
        }
        None
    }

    /// The nodes at which a run first departs from a machine that starts in state 0, shallowest first.
    pub(super) fn conflicts(&self, step: impl Fn(StateId, Letter) -> Transition) -> Vec<NodeId> {
        let mut conflicts = Vec::new();
        self.tree.descend(NodeId::ROOT, (StateId(0), 0u32), |(state, depth), edge| {
            let Transition { to, output } = step(state, edge.input);
            conflicts.extend((output != edge.output).then_some((depth, edge.to)));
            (output == edge.output).then_some((to, depth + 1))
        });
        conflicts.sort_unstable();
        conflicts.into_iter().map(|(_, node)| node).collect()
    }
}
