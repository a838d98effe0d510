//! Decision trees whose nodes are formulas (Bombara, Vasile, Penedo, Yasuoka and Belta, HSCC 2016).

use crate::semantics::Memo;
use crate::{Formula, Trace};

/// A decision tree over traces. Classes are numbered from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    /// Predicts this class.
    Leaf(usize),
    /// Asks one question.
    Split {
        /// The question.
        formula: Formula,
        /// Decides the traces that satisfy it.
        holds: Box<Tree>,
        /// Decides the others.
        fails: Box<Tree>,
    },
}

impl Tree {
    /// The most splits on any path of a tree that can be saved.
    pub const MAX_DEPTH: usize = 40;

    /// A tree that asks `formula` first.
    pub fn split(formula: Formula, holds: Tree, fails: Tree) -> Self {
        Self::Split { formula, holds: Box::new(holds), fails: Box::new(fails) }
    }

    /// The class of a trace.
    pub fn predict(&self, trace: &Trace) -> usize {
        self.descend(trace, &Memo::default(), drop)
    }

    /// The class of a trace. `answered` gets each answer on the way.
    fn descend(&self, trace: &Trace, memo: &Memo, mut answered: impl FnMut(bool)) -> usize {
        let mut node = self;
        loop {
            match node {
                Self::Leaf(class) => return *class,
                Self::Split { formula, holds, fails } => {
                    let answer = formula.holds_with(trace, memo);
                    answered(answer);
                    node = if answer { holds } else { fails };
                }
            }
        }
    }

    /// The robustness of the path that a trace takes: how far its signals can move before any
    /// answer on the way changes. Never negative.
    pub fn robustness(&self, trace: &Trace) -> f64 {
        match self {
            Self::Leaf(_) => f64::INFINITY,
            Self::Split { formula, holds, fails } => {
                let taken = if formula.holds(trace) { holds } else { fails };
                formula.robustness(trace).abs().min(taken.robustness(trace))
            }
        }
    }

    /// How many splits the tree has.
    pub fn primitives(&self) -> usize {
        match self {
            Self::Leaf(_) => 0,
            Self::Split { holds, fails, .. } => 1 + holds.primitives() + fails.primitives(),
        }
    }

    /// A formula that holds on exactly the traces that the tree puts in `class`: the disjunction
    /// of the paths to its leaves, with shared questions asked once and needless ones dropped.
    pub fn formula(&self, class: usize) -> Formula {
        match self {
            Self::Leaf(leaf) => Formula::Constant(*leaf == class),
            Self::Split { formula, holds, fails } => {
                match (holds.formula(class), fails.formula(class)) {
                    (holds, fails) if holds == fails => holds,
                    (Formula::Constant(true), fails) => formula.clone().or(fails),
                    (holds, Formula::Constant(true)) => formula.negated().or(holds),
                    (holds, fails) => formula.clone().and(holds).or(formula.negated().and(fails)),
                }
            }
        }
    }
}

/// The class that most trees predict, and the votes for each of the `classes`. A tie goes to the
/// lowest class.
pub fn vote(trees: &[Tree], trace: &Trace, classes: usize) -> (usize, Vec<usize>) {
    let mut votes = vec![0; classes];
    let memo = Memo::default();
    trees.iter().for_each(|tree| votes[tree.descend(trace, &memo, drop)] += 1);
    ((0..classes).rev().max_by_key(|&class| votes[class]).unwrap_or(0), votes)
}

/// For each tree: its class for the trace, and the answers that lead there from its root.
pub fn routes(trees: &[Tree], trace: &Trace) -> Vec<(usize, Vec<bool>)> {
    let memo = Memo::default();
    let route = |tree: &Tree| {
        let mut answers = Vec::new();
        (tree.descend(trace, &memo, |answer| answers.push(answer)), answers)
    };
    trees.iter().map(route).collect()
}
