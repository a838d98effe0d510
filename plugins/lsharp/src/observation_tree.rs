//! The observation tree: every word that the learner has asked, with its outputs.
//!
//! Invariant: nodes are only ever added, each after its parent, so a pass in order of id meets parents
//! first. A node's children form a sibling list; above three, they are also indexed by a dense row.

use surmise_sdk::{Error, Letter, Output, Query, Result, Teacher, Word};

const SPARSE_CHILDREN: usize = 3;
const DENSE: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NodeId(u32);

impl NodeId {
    /// The root is no node's child or sibling, so it also stands for "none" in those links.
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    fn unless_root(self) -> Option<Self> {
        (self != Self::ROOT).then_some(self)
    }
}

/// Inputs, each with its output.
pub(crate) type Trace = Vec<(Letter, Output)>;

/// An observed transition.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub input: Letter,
    pub output: Output,
    pub to: NodeId,
}

struct Node {
    parent: NodeId,
    input: Letter,
    output: Output,
    sibling: NodeId,
    /// The first child, or `DENSE` and the number of a row.
    children: u32,
}

pub(crate) struct ObservationTree {
    inputs: usize,
    nodes: Vec<Node>,
    rows: Vec<(NodeId, Output)>,
}

impl ObservationTree {
    pub(crate) fn new(inputs: usize) -> Self {
        let (parent, sibling) = (NodeId::ROOT, NodeId::ROOT);
        let root = Node { parent, input: Letter(0), output: Output(0), sibling, children: 0 };
        Self { inputs, nodes: vec![root], rows: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(crate) fn child(&self, node: NodeId, input: Letter) -> Option<Edge> {
        let children = self.nodes[node.index()].children;
        if children & DENSE == 0 {
            return self.siblings(NodeId(children)).find(|edge| edge.input == input);
        }
        let (to, output) = self.rows[(children ^ DENSE) as usize * self.inputs + input.index()];
        Some(Edge { input, output, to: to.unless_root()? })
    }

    #[inline]
    pub(crate) fn children(&self, node: NodeId) -> Children<'_> {
        let children = self.nodes[node.index()].children;
        if children & DENSE == 0 {
            return self.siblings(NodeId(children));
        }
        let row = &self.rows[(children ^ DENSE) as usize * self.inputs..][..self.inputs];
        Children { tree: self, sibling: NodeId::ROOT, row, input: 0 }
    }

    pub(crate) fn is_leaf(&self, node: NodeId) -> bool {
        self.nodes[node.index()].children == 0
    }

    pub(crate) fn is_dense(&self, node: NodeId) -> bool {
        self.nodes[node.index()].children & DENSE != 0
    }

    /// Every edge with the node that it leaves, parents first.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (NodeId, Edge)> {
        (1..self.nodes.len() as u32)
            .map(|id| (self.nodes[id as usize].parent, self.edge_to(NodeId(id))))
    }

    /// The edges that `word` follows from `node`, for as far as it has been observed.
    pub(crate) fn walk(&self, node: NodeId, word: &[Letter]) -> impl Iterator<Item = Edge> {
        word.iter()
            .scan(node, |node, &input| self.child(*node, input).inspect(|edge| *node = edge.to))
    }

    /// The outputs of `word` from `node`, for as far as it has been observed.
    pub(crate) fn trace(&self, node: NodeId, word: &[Letter]) -> Trace {
        self.walk(node, word).map(|edge| (edge.input, edge.output)).collect()
    }

    /// The trace of `word` from `node`, and of a few inputs that were observed after it.
    pub(crate) fn run_through(&self, node: NodeId, word: &[Letter]) -> Trace {
        let first_child = |node| self.children(node).next();
        let onward =
            std::iter::successors(first_child(self.end(node, word)), |edge| first_child(edge.to));
        self.walk(node, word).chain(onward.take(8)).map(|edge| (edge.input, edge.output)).collect()
    }

    /// The last node that `word` reaches from `node`.
    pub(crate) fn end(&self, node: NodeId, word: &[Letter]) -> NodeId {
        self.walk(node, word).last().map_or(node, |edge| edge.to)
    }

    /// A node and its ancestors, but for the root.
    pub(crate) fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(node.unless_root(), |node| {
            self.nodes[node.index()].parent.unless_root()
        })
    }

    pub(crate) fn word_to(&self, node: NodeId) -> Word {
        let mut word: Word =
            self.ancestry(node).map(|node| self.nodes[node.index()].input).collect();
        word.reverse();
        word
    }

    /// Puts a query to the teacher, records the answer, and returns the node where the run stopped.
    pub(crate) fn ask(&mut self, query: Query<'_>, teacher: &mut dyn Teacher) -> Result<NodeId> {
        let outputs = teacher.ask(&[query])?.pop().unwrap_or_default();
        self.record(NodeId::ROOT, query.word, &outputs)
    }

    /// Adds a run from `node`, and returns the node where its outputs end.
    pub(crate) fn record(
        &mut self,
        mut node: NodeId,
        word: &[Letter],
        outputs: &[Output],
    ) -> Result<NodeId> {
        if outputs.is_empty() && !word.is_empty() {
            return Err(Error::failed("the teacher gave no outputs for a word"));
        }
        for (&input, &output) in word.iter().zip(outputs) {
            node = match self.child(node, input) {
                Some(edge) if edge.output == output => edge.to,
                Some(_) => return Err(Error::failed("the teacher gave two answers for one word")),
                None => self.add(node, input, output)?,
            };
        }
        Ok(node)
    }

    fn add(&mut self, parent: NodeId, input: Letter, output: Output) -> Result<NodeId> {
        if self.nodes.len() == DENSE as usize {
            return Err(Error::stopped("the observation tree is full"));
        }
        let id = NodeId(self.nodes.len() as u32);
        let children = self.nodes[parent.index()].children;
        let sibling = if children & DENSE == 0 { NodeId(children) } else { NodeId::ROOT };
        self.nodes.push(Node { parent, input, output, sibling, children: 0 });
        if children & DENSE != 0 {
            self.rows[(children ^ DENSE) as usize * self.inputs + input.index()] = (id, output);
        } else if self.siblings(id).count() <= SPARSE_CHILDREN {
            self.nodes[parent.index()].children = id.0;
        } else {
            let mut row = vec![(NodeId::ROOT, Output(0)); self.inputs];
            self.siblings(id).for_each(|edge| row[edge.input.index()] = (edge.to, edge.output));
            self.nodes[parent.index()].children = DENSE | (self.rows.len() / self.inputs) as u32;
            self.rows.extend(row);
        }
        Ok(id)
    }

    #[inline]
    fn siblings(&self, first: NodeId) -> Children<'_> {
        Children { tree: self, sibling: first, row: &[], input: 0 }
    }

    #[inline]
    fn edge_to(&self, to: NodeId) -> Edge {
        let node = &self.nodes[to.index()];
        Edge { input: node.input, output: node.output, to }
    }
}

/// The edges that leave a node, from its sibling list or its row.
pub(crate) struct Children<'a> {
    tree: &'a ObservationTree,
    sibling: NodeId,
    row: &'a [(NodeId, Output)],
    input: usize,
}

impl Iterator for Children<'_> {
    type Item = Edge;

    #[inline]
    fn next(&mut self) -> Option<Edge> {
        if let Some(node) = self.sibling.unless_root() {
            self.sibling = self.tree.nodes[node.index()].sibling;
            return Some(self.tree.edge_to(node));
        }
        loop {
            let &(to, output) = self.row.get(self.input)?;
            self.input += 1;
            if to != NodeId::ROOT {
                return Some(Edge { input: Letter::new(self.input - 1), output, to });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};
    use surmise_sdk::Rng;

    use super::*;

    #[test]
    fn holds_exactly_the_prefixes_of_what_was_recorded() {
        let mut rng = Rng::seed_from_u64(1);
        let output = |word: &[Letter]| Output(word.iter().map(|letter| letter.0).sum());
        let mut tree = ObservationTree::new(7);
        let mut prefixes = BTreeSet::new();
        for _ in 0..300 {
            let word: Word = (0..4).map(|_| Letter(rng.random_range(0..7))).collect();
            let outputs: Vec<_> = (1..=4).map(|length| output(&word[..length])).collect();
            let end = tree.record(NodeId::ROOT, &word, &outputs).unwrap();
            assert_eq!((tree.word_to(end), tree.end(NodeId::ROOT, &word)), (word.clone(), end));
            prefixes.extend((1..=4).map(|length| word[..length].to_vec()));
        }
        let mut found = BTreeSet::new();
        let mut open = vec![NodeId::ROOT];
        while let Some(node) = open.pop() {
            for edge in tree.children(node) {
                let word = tree.word_to(edge.to);
                assert!(node < edge.to && edge.output == output(&word) && found.insert(word));
                open.push(edge.to);
            }
        }
        assert_eq!(found, prefixes);
    }
}
