//! Every answer so far, in a prefix tree.
//!
//! An answer never changes, and each node knows the nearest answered node at or below it whose
//! answer is the common one, and the nearest with a rare one.

pub(super) use surmise_sdk::automata::tree::NodeId;
use surmise_sdk::automata::tree::PrefixTree;
use surmise_sdk::{Letter, Output, Query, Result, Teacher, Word};

/// What is known of a node, beside its place in the tree.
struct Node {
    parent: NodeId,
    depth: u32,
    answer: Option<Output>,
    nearest: [Option<NodeId>; 2],
}

impl Node {
    fn new(parent: NodeId, depth: u32) -> Self {
        Self { parent, depth, answer: None, nearest: [None; 2] }
    }
}

pub(super) struct Observations {
    tree: PrefixTree,
    nodes: Vec<Node>,
    answers: Vec<(NodeId, Output)>,
    /// A longer word is never asked, and stays without an answer.
    word_length: Option<usize>,
    /// The answer that an arbitrary word gets. A suffix that gets another says much about a state.
    pub(super) common: Output,
    /// Whether two rare answers can differ.
    has_labels: bool,
}

impl Observations {
    pub(super) const ROOT: NodeId = NodeId::ROOT;

    pub(super) fn new(word_length: Option<usize>, has_labels: bool) -> Self {
        Self {
            nodes: vec![Node::new(Self::ROOT, 0)],
            tree: PrefixTree::default(),
            answers: Vec::new(),
            word_length,
            common: Output::REJECT,
            has_labels,
        }
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub(super) fn nodes_from(&self, index: usize) -> impl Iterator<Item = NodeId> {
        (index..self.nodes.len()).map(NodeId::new)
    }

    pub(super) fn parent(&self, node: NodeId) -> NodeId {
        self.node(node).parent
    }

    pub(super) fn letter(&self, node: NodeId) -> Letter {
        self.tree.input(node)
    }

    pub(super) fn depth(&self, node: NodeId) -> u32 {
        self.node(node).depth
    }

    pub(super) fn has_room(&self, node: NodeId, letters: usize) -> bool {
        self.word_length.is_none_or(|limit| self.depth(node) as usize + letters <= limit)
    }

    pub(super) fn answers(&self) -> &[(NodeId, Output)] {
        &self.answers
    }

    /// The node that `letters` lead to from `from`, made if need be.
    pub(super) fn reach(&mut self, from: NodeId, letters: &[Letter]) -> NodeId {
        letters.iter().fold(from, |parent, &letter| {
            self.child(parent, letter).unwrap_or_else(|| {
                self.nodes.push(Node::new(parent, self.depth(parent) + 1));
                self.tree.add(parent, letter, Output::UNKNOWN)
            })
        })
    }

    pub(super) fn child(&self, node: NodeId, letter: Letter) -> Option<NodeId> {
        Some(self.tree.child(node, letter)?.to)
    }

    /// Newest first, so that no choice depends on the handles that an algebra gives its letters.
    pub(super) fn children(&self, node: NodeId) -> impl Iterator<Item = (Letter, NodeId)> {
        let mut edges = self.tree.children(node);
        let only = (edges.len() == 1).then(|| edges.next()).flatten();
        let mut several: Vec<_> = edges.collect();
        several.sort_unstable_by_key(|edge| std::cmp::Reverse(edge.to));
        only.into_iter().chain(several).map(|edge| (edge.input, edge.to))
    }

    /// The letters from `ancestor` down to `node`.
    pub(super) fn path(&self, ancestor: NodeId, node: NodeId) -> Word {
        let upwards = std::iter::successors(Some(node), |&node| Some(self.node(node).parent));
        let mut word: Word = upwards
            .take_while(|&node| node != ancestor)
            .map(|node| self.tree.input(node))
            .collect();
        word.reverse();
        word
    }

    pub(super) fn word(&self, prefix: NodeId, suffix: &[Letter]) -> Word {
        [&self.path(Self::ROOT, prefix), suffix].concat()
    }

    /// The answer, if it has been asked for.
    pub(super) fn recall(&self, prefix: NodeId, suffix: &[Letter]) -> Option<Output> {
        self.node(suffix.iter().try_fold(prefix, |node, &letter| self.child(node, letter))?).answer
    }

    pub(super) fn ask(
        &mut self,
        prefix: NodeId,
        suffix: &[Letter],
        teacher: &mut dyn Teacher,
    ) -> Result<Output> {
        let node = self.reach(prefix, suffix);
        self.ask_all(&[node], teacher)?;
        Ok(self.node(node).answer.unwrap_or(if self.has_labels {
            self.common
        } else {
            Output::REJECT
        }))
    }

    /// Asks for the words that have no answer yet, in one batch.
    pub(super) fn ask_all(&mut self, nodes: &[NodeId], teacher: &mut dyn Teacher) -> Result<()> {
        let (new, words): (Vec<_>, Vec<_>) = nodes
            .iter()
            .filter(|&&node| self.node(node).answer.is_none() && self.has_room(node, 0))
            .map(|&node| (node, self.path(Self::ROOT, node)))
            .unzip();
        if !new.is_empty() {
            let answers =
                teacher.ask(&Vec::from_iter(words.iter().map(|word| Query::new(word))))?;
            new.into_iter()
                .zip(answers.concat())
                .for_each(|(node, answer)| self.record(node, answer));
        }
        Ok(())
    }

    fn record(&mut self, node: NodeId, answer: Output) {
        self.nodes[node.index()].answer = Some(answer);
        self.answers.push((node, answer));
        let (mut above, side) = (node, usize::from(answer != self.common));
        while self.node(above).nearest[side]
            .is_none_or(|known| self.node(known).depth > self.node(node).depth)
        {
            self.nodes[above.index()].nearest[side] = Some(node);
            above = self.node(above).parent;
        }
    }

    pub(super) fn has_rare_below(&self, node: NodeId) -> bool {
        self.node(node).nearest[1].is_some()
    }

    /// A shortest suffix that is known to get a rare answer after `node`.
    pub(super) fn shortest_rare(&self, node: NodeId) -> Option<Word> {
        self.node(node).nearest[1].map(|below| self.path(node, below))
    }

    /// A suffix known to get different answers after the two nodes. It walks the subtree of `small`.
    pub(super) fn apart(&self, small: NodeId, other: NodeId) -> Option<Word> {
        let mut pending = vec![(small, other)];
        while let Some((ours, theirs)) = pending.pop() {
            let [[our_common, our_rare], [their_common, their_rare]] =
                [ours, theirs].map(|it| self.node(it).nearest.map(|it| it.is_some()));
            if self.node(ours).answer.zip(self.node(theirs).answer).is_some_and(|(a, b)| a != b) {
                return Some(self.path(small, ours));
            } else if our_common && their_rare
                || our_rare && (their_common || their_rare && self.has_labels)
            {
                pending.extend(
                    self.children(ours)
                        .filter_map(|(letter, child)| Some((child, self.child(theirs, letter)?))),
                );
            }
        }
        None
    }

    /// The nodes at or below `from` whose answers differ from those of an automaton in `state`, shallowest first.
    pub(super) fn conflicts<S: Copy>(
        &self,
        from: NodeId,
        state: S,
        mut step: impl FnMut(S, Letter) -> S,
        label: impl Fn(S) -> Output,
    ) -> Vec<NodeId> {
        let (mut conflicts, mut pending) = (Vec::new(), vec![(from, state)]);
        while let Some((node, state)) = pending.pop() {
            conflicts.extend(
                self.node(node).answer.filter(|&answer| answer != label(state)).map(|_| node),
            );
            pending.extend(self.children(node).map(|(letter, child)| (child, step(state, letter))));
        }
        conflicts.sort_by_key(|&node| self.node(node).depth);
        conflicts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{A, Thirds, words};

    #[test]
    fn what_it_says_of_suffixes_agrees_with_brute_force() {
        let (mut tree, teacher) = (Observations::new(None, false), &mut Thirds::default());
        // Longest first and with gaps, so that nearer answers keep turning up.
        for word in words(6).iter().rev().step_by(3) {
            tree.ask(Observations::ROOT, word, teacher).unwrap();
        }
        let suffixes = words(6);
        for a in tree.nodes_from(0) {
            let gets = |suffix: &&Word| tree.recall(a, suffix) == Some(Output::ACCEPT);
            let ours = tree.shortest_rare(a);
            assert_eq!(
                ours.iter().find(gets).map(Vec::len),
                suffixes.iter().find(gets).map(Vec::len)
            );
            for b in tree.nodes_from(0).take(20) {
                let differs = |suffix: &Word| {
                    tree.recall(a, suffix).zip(tree.recall(b, suffix)).is_some_and(|(a, b)| a != b)
                };
                let expected = suffixes.iter().any(differs).then_some(true);
                assert_eq!(tree.apart(a, b).as_ref().map(differs), expected);
            }
        }
    }

    #[test]
    fn no_word_is_asked_twice_or_past_the_limit() {
        let (mut tree, teacher) = (Observations::new(Some(3), false), &mut Thirds::default());
        for length in [3, 3, 6] {
            tree.ask(Observations::ROOT, &vec![A; length], teacher).unwrap();
        }
        let recalled = [3, 6].map(|length| tree.recall(Observations::ROOT, &vec![A; length]));
        assert_eq!((teacher.asked, recalled), (1, [Some(Output::ACCEPT), None]));
    }
}
