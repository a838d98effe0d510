//! Shortest separating words for all pairs of states, in a splitting tree (Smetsers, Moerman and
//! Jansen, "Minimal separating sequences for all pairs of states", 2016).
//!
//! Invariant: the states below a node are a range of `order`, and the node's word gives different
//! outputs from states below different children. No word is shorter than its parent's.

use std::ops::Range;

use super::Mealy;
use crate::{Letter, StateId, Word};

/// Words that tell the states of one machine apart.
pub struct Separators {
    nodes: Vec<Node>,
    order: Vec<StateId>,
    place: Vec<usize>,
    leaf: Vec<usize>,
}

struct Node {
    parent: usize,
    states: Range<usize>,
    children: Range<usize>,
    /// Empty at a leaf.
    word: Word,
}

/// A way to split a leaf: an input, then the word of another node, unless the outputs differ at once.
struct Split {
    input: Letter,
    then: Option<usize>,
    /// The leaf's states, sorted by the part that each falls in.
    parts: Vec<(usize, StateId)>,
}

impl Separators {
    /// Finds a shortest separating word for each pair of states that has one.
    pub fn new(machine: &Mealy) -> Self {
        let count = machine.state_count();
        let root = Node { parent: 0, states: 0..count, children: 0..0, word: Word::new() };
        let (order, place) = (machine.states().collect(), (0..count).collect());
        let mut tree = Self { nodes: vec![root], order, place, leaf: vec![0; count] };
        let mut leaves = vec![0];
        for length in 1.. {
            let size = tree.nodes.len();
            let mut unsplit = Vec::new();
            while let Some(leaf) = leaves.pop() {
                if tree.nodes[leaf].states.len() == 1 {
                    continue;
                }
                let splits = machine.inputs().filter_map(|a| tree.split(machine, leaf, a, length));
                match splits.min_by_key(Split::pairs_left) {
                    Some(split) => leaves.extend(tree.apply(leaf, split)),
                    None => unsplit.push(leaf),
                }
            }
            if tree.nodes.len() == size {
                break;
            }
            leaves = unsplit;
        }
        tree
    }

    /// A shortest word that gives different outputs from the two states; empty if there is none.
    pub fn between(&self, a: StateId, b: StateId) -> &[Letter] {
        &self.nodes[self.common_ancestor(a, b)].word
    }

    /// Words that together tell `state` from every other. They are harmonised: those of any two
    /// states share the word [`between`](Self::between) them.
    pub fn identifiers(&self, state: StateId) -> impl Iterator<Item = &[Letter]> {
        let parent = |&node: &usize| (node != 0).then(|| self.nodes[node].parent);
        let path = std::iter::successors(Some(self.leaf[state.index()]), parent);
        path.skip(1).map(|node| &self.nodes[node].word[..])
    }

    fn common_ancestor(&self, a: StateId, b: StateId) -> usize {
        let mut node = self.leaf[a.index()];
        while !self.nodes[node].states.contains(&self.place[b.index()]) {
            node = self.nodes[node].parent;
        }
        node
    }

    /// How a word of this length that starts with `input` splits `leaf`, if any does.
    fn split(&self, machine: &Mealy, leaf: usize, input: Letter, length: usize) -> Option<Split> {
        let states = &self.order[self.nodes[leaf].states.clone()];
        let steps = states.iter().map(|&state| machine.step(state, input));
        let (then, mut parts): (_, Vec<_>) = if length == 1 {
            let first = machine.step(states[0], input).output;
            steps.clone().find(|step| step.output != first)?;
            (None, steps.map(|step| step.output.index()).zip(states.iter().copied()).collect())
        } else {
            let places = steps.map(|step| self.place[step.to.index()]);
            let (low, high) = (places.clone().min()?, places.clone().max()?);
            let then = self.common_ancestor(self.order[low], self.order[high]);
            if self.nodes[then].word.len() != length - 1 {
                return None;
            }
            let children = &self.nodes[self.nodes[then].children.clone()];
            let child = |place| children.partition_point(|child| child.states.end <= place);
            (Some(then), places.map(child).zip(states.iter().copied()).collect())
        };
        parts.sort_unstable();
        Some(Split { input, then, parts })
    }

    /// Splits a leaf, and returns its children.
    fn apply(&mut self, leaf: usize, split: Split) -> Range<usize> {
        let first_child = self.nodes.len();
        let mut end = self.nodes[leaf].states.start;
        for part in split.parts.chunk_by(|a, b| a.0 == b.0) {
            for &(_, state) in part {
                self.order[end] = state;
                self.place[state.index()] = end;
                self.leaf[state.index()] = self.nodes.len();
                end += 1;
            }
            let states = end - part.len()..end;
            self.nodes.push(Node { parent: leaf, states, children: 0..0, word: Word::new() });
        }
        let rest = split.then.map_or(&[][..], |then| &self.nodes[then].word);
        self.nodes[leaf].word = [&[split.input], rest].concat();
        self.nodes[leaf].children = first_child..self.nodes.len();
        first_child..self.nodes.len()
    }
}

impl Split {
    /// Even splits keep the tree shallow, and so each state's identifiers few.
    fn pairs_left(&self) -> usize {
        self.parts.chunk_by(|a, b| a.0 == b.0).map(|part| part.len().pow(2)).sum()
    }
}
