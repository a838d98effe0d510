//! A log as a prefix tree. The end of a trace is a step like any other, on an input of its own, and its
//! output is the word's label. So one algorithm serves every kind of machine.
//!
//! Invariant: nodes are numbered depth first, so a subtree is a range. Node 0 is the root.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use surmise_sdk::automata::tree::{NodeId, PrefixTree};
use surmise_sdk::{Error, Letter, Output, Query, Result, Word};

use crate::tuning::TUNING;

/// Stands for no node, step or state.
pub(crate) const NONE: u32 = u32::MAX;

/// Traces over the letters `0..letters`.
#[derive(Clone, Copy)]
pub(crate) struct Log<'a> {
    pub traces: &'a [Query<'a>],
    pub letters: usize,
    pub answers: Answers,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Answers {
    EachStep,
    /// Words with the `background` label go anywhere, so their letters say nothing of a state.
    WholeWord {
        background: Output,
    },
}

impl Log<'_> {
    /// The same answers to other words.
    pub(crate) fn with_words<'a>(traces: &[Query<'a>], words: &'a [Word]) -> Vec<Query<'a>> {
        traces
            .iter()
            .zip(words)
            .map(|(trace, word)| Query { word, expected: trace.expected })
            .collect()
    }

    /// The input that ends a trace.
    pub(crate) fn end(&self) -> Letter {
        Letter::new(self.letters)
    }

    /// A trace's inputs and outputs, with its end. A step that has no answer has an unknown output.
    pub(crate) fn steps(&self, trace: &Query<'_>) -> impl Iterator<Item = (Letter, Output)> {
        let (outputs, label) = match self.answers {
            Answers::EachStep => (trace.expected, Output::UNKNOWN),
            Answers::WholeWord { .. } => (&[][..], trace.expected[0]),
        };
        let outputs = outputs.iter().copied().chain(std::iter::repeat(Output::UNKNOWN));
        trace.word.iter().copied().zip(outputs).chain([(self.end(), label)])
    }
}

/// What some traces did on one input in one place.
#[derive(Clone, Copy)]
pub(crate) struct Tally {
    /// The input and the output that leads, as a position in [`Sample::steps`].
    pub step: u32,
    pub count: u32,
    /// By how many votes that output leads.
    pub lead: u32,
    /// Those of the traces whose choice of inputs is evidence.
    pub weight: u32,
}

impl Tally {
    pub(crate) const EMPTY: Self = Self { step: NONE, count: 0, lead: 0, weight: 0 };

    /// The vote is Boyer and Moore's, so an output that has a majority wins in whatever order they come.
    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        let (step, lead) = match self.step == other.step {
            true => (self.step, self.lead + other.lead),
            false if self.lead > other.lead => (self.step, self.lead - other.lead),
            false => (other.step, other.lead - self.lead),
        };
        Self { step, lead, count: self.count + other.count, weight: self.weight + other.weight }
    }

    /// About how many were outvoted.
    pub(crate) fn dissent(self) -> u32 {
        (self.count - self.lead) / 2
    }
}

/// A node with the step into it.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub input: Letter,
    pub tally: Tally,
    pub first_child: u32,
    pub next_sibling: u32,
    /// The weight of its children.
    pub onward: u32,
}

pub(crate) struct Sample {
    pub nodes: Vec<Node>,
    /// For each node, where its subtree ends.
    pub ends: Vec<u32>,
    pub steps: Vec<(Letter, Output)>,
    /// With the end.
    pub inputs: usize,
    /// For each input, how many answers repeat an earlier trace's question, and how many of those differ.
    pub repeats: Vec<Repeats>,
    /// How much less each step further on says about a node. A whole word says it all at its end.
    pub fading: f32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Repeats {
    pub all: u32,
    pub differing: u32,
}

impl Sample {
    pub(crate) fn new(log: Log<'_>, counts_repeats: bool) -> Result<Self> {
        let (mut tree, mut tallies) = (PrefixTree::default(), vec![Tally::EMPTY]);
        let (mut numbers, mut steps) = (FxHashMap::default(), Vec::new());
        let mut seen = FxHashSet::default();
        for trace in log.traces {
            tree.make_room(trace.word.len() + 1)
                .map_err(|_| Error::failed("there is no memory for the log's prefix tree"))?;
            let is_background = matches!(log.answers, Answers::WholeWord { background } if trace.expected == [background]);
            let weight = u32::from(!is_background && (counts_repeats || seen.insert(trace.word)));
            let mut node = NodeId::ROOT;
            for (input, output) in log.steps(trace) {
                let step = *numbers.entry((input, output)).or_insert_with(|| {
                    steps.push((input, output));
                    steps.len() as u32 - 1
                });
                node = match tree.child(node, input) {
                    Some(edge) => edge.to,
                    None => tree.add(node, input, output),
                };
                tallies.resize(tree.size(), Tally::EMPTY);
                let own = Tally { step, count: 1, lead: 1, weight };
                tallies[node.index()] = tallies[node.index()].and(own);
            }
        }
        let inputs = log.letters + 1;
        let mut repeats = vec![Repeats::default(); inputs];
        for tally in &tallies[1..] {
            let (input, output) = steps[tally.step as usize];
            if output != Output::UNKNOWN {
                repeats[input.index()].all += tally.count - 1;
                repeats[input.index()].differing += tally.dissent();
            }
        }
        let (nodes, ends) = depth_first(&tree, &tallies);
        let fading = if log.answers == Answers::EachStep { TUNING.fading } else { 1.0 };
        Ok(Self { nodes, ends, steps, inputs, repeats, fading })
    }

    pub(crate) fn end(&self) -> Letter {
        Letter::new(self.inputs - 1)
    }
}

/// The commonest child comes first, since a search among siblings most often wants it.
fn depth_first(tree: &PrefixTree, tallies: &[Tally]) -> (Vec<Node>, Vec<u32>) {
    let (mut nodes, mut parents) = (Vec::with_capacity(tree.size()), Vec::new());
    let mut open = vec![(NodeId::ROOT, NONE)];
    while let Some((node, parent)) = open.pop() {
        let (own, siblings) = (nodes.len() as u32, open.len());
        open.extend(tree.children(node).map(|edge| (edge.to, own)));
        open[siblings..].sort_by_key(|&(child, _)| (tallies[child.index()].count, Reverse(child)));
        let (input, tally) = (tree.input(node), tallies[node.index()]);
        nodes.push(Node { input, tally, first_child: NONE, next_sibling: NONE, onward: 0 });
        parents.push(parent);
    }
    let mut ends = Vec::from_iter(1..=nodes.len() as u32);
    for child in (1..nodes.len()).rev() {
        let parent = parents[child] as usize;
        nodes[child].next_sibling = std::mem::replace(&mut nodes[parent].first_child, child as u32);
        nodes[parent].onward += nodes[child].tally.weight;
        ends[parent] = ends[parent].max(ends[child]);
    }
    (nodes, ends)
}
