//! A tree in training, which knows each question's answer on every training trace.

use surmise_sdk::stl::{Formula, Tree};

use crate::group::{Member, weight};
use crate::primitive::Probe;

#[derive(Clone)]
pub(super) enum Node {
    Leaf(usize),
    Split(Box<Split>),
}

#[derive(Clone)]
pub(super) struct Split {
    pub question: Question,
    /// The subtrees for traces that fail the question, and for those that satisfy it.
    pub children: [Node; 2],
    /// What it was last refitted to, so that the same problem is not solved twice.
    pub fitted: Vec<Member>,
    /// What it last proved itself on, likewise.
    pub proved: Vec<Member>,
}

#[derive(Clone)]
pub(super) struct Question {
    pub probe: Probe,
    pub formula: Formula,
    /// Its robustness on every training trace, in standard deviations. It holds where positive.
    pub robustness: Vec<f64>,
}

impl Question {
    pub(super) fn side(&self, trace: usize) -> usize {
        usize::from(self.robustness[trace] > 0.0)
    }

    /// The weight of the members that it does not send to the side which their class names.
    pub(super) fn denies(&self, wishes: &[Member]) -> f64 {
        weight(wishes.iter().filter(|wish| self.side(wish.trace) != wish.class))
    }

    pub(super) fn divide(&self, traces: &[usize]) -> [Vec<usize>; 2] {
        [0, 1]
            .map(|side| traces.iter().copied().filter(|&trace| self.side(trace) == side).collect())
    }
}

impl Node {
    pub(super) fn split(question: Question, children: [Node; 2]) -> Self {
        Self::Split(Box::new(Split { question, children, fitted: Vec::new(), proved: Vec::new() }))
    }

    pub(super) fn predict(&self, trace: usize) -> usize {
        match self {
            Self::Leaf(class) => *class,
            Self::Split(split) => split.children[split.question.side(trace)].predict(trace),
        }
    }

    pub(super) fn probes(&self) -> Vec<Probe> {
        let Self::Split(split) = self else { return Vec::new() };
        [split.question.probe]
            .into_iter()
            .chain(split.children.iter().flat_map(Self::probes))
            .collect()
    }

    pub(super) fn to_tree(&self) -> Tree {
        match self {
            Self::Leaf(class) => Tree::Leaf(*class),
            Self::Split(split) => {
                let [fails, holds] = split.children.each_ref().map(Self::to_tree);
                Tree::split(split.question.formula.clone(), holds, fails)
            }
        }
    }
}
