//! `stl-tree`: grows one tree greedily, then refits and prunes it.
//!
//! Growth is the algorithm of Bombara, Vasile, Penedo, Yasuoka and Belta (HSCC 2016). A greedy split
//! is chosen before its subtrees exist, so refitting then solves each node again for just the
//! traces whose fate it decides (Carreira-Perpiñán and Tavallali, NeurIPS 2018).

use std::cell::Cell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::stl::{Formula, Tree};
use surmise_sdk::{Context, Result, TrainingSet};

use crate::impurity::Impurity;
use crate::primitive::{Level, level_between};
use crate::samples::Samples;
use crate::search::{Candidate, Group, Search};

/// Refitting settles in two or three rounds; this only ends a cycle among equally good trees.
const MAX_ROUNDS: usize = 6;

/// Learns one decision tree, which reads as one formula a class.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TreeOptions {
    /// What a node may ask. `first`: whether a signal passes a threshold in a window. `second`:
    /// also whether it stays past it for a while.
    pub(crate) primitives: Level,
    /// The measure that a split should lower most.
    pub(crate) impurity: Impurity,
    /// Weighs each trace by its robustness while growing, which favours splits far from the data.
    /// It is slower, and searches fewer windows within the same budget.
    pub(crate) robustness_weighted: bool,
    /// The most questions on any path. The default is 6 for two classes, and one more for each
    /// further class.
    #[schemars(range(min = 1, max = Tree::MAX_DEPTH))]
    pub(crate) max_depth: Option<usize>,
    /// A node is not split once this share of its traces has one class.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub(crate) purity: f64,
    /// A node with fewer traces is not split.
    #[schemars(range(min = 2))]
    pub(crate) min_node_size: usize,
    /// Solves each node again once its subtrees are known.
    pub(crate) refit: bool,
    /// Drops each node that saves no more than this many training errors. The default is the
    /// largest of 1.5, 1/80 of the second largest class and 0.6 × √errors; less if a class is small.
    #[schemars(range(min = 0.0))]
    pub(crate) prune: Option<f64>,
    /// The work that a node's search may do. It is exact if signals × samples × (samples + 1) ×
    /// (traces + 64) is within this, and often well beyond; otherwise it goes from coarse to fine.
    /// Second-level primitives multiply the work by the samples, and robustness weights by 16.
    #[schemars(range(min = 1))]
    pub(crate) budget: usize,
}

impl Default for TreeOptions {
    fn default() -> Self {
        Self {
            primitives: Level::First,
            impurity: Impurity::Gini,
            robustness_weighted: false,
            max_depth: None,
            purity: 1.0,
            min_node_size: 2,
            refit: true,
            prune: None,
            budget: 2_000_000,
        }
    }
}

#[derive(Clone)]
enum Node {
    Leaf(usize),
    Split(Box<Split>),
}

#[derive(Clone)]
struct Split {
    question: Question,
    /// The subtrees for traces that fail the question, and for those that satisfy it.
    children: [Node; 2],
    /// What it was last refitted to, so that the same problem is not solved twice.
    fitted: Vec<(usize, usize)>,
}

#[derive(Clone)]
struct Question {
    formula: Formula,
    /// Its robustness on every training trace, in standard deviations. It holds where positive.
    robustness: Vec<f64>,
}

impl Question {
    fn side(&self, trace: usize) -> usize {
        usize::from(self.robustness[trace] > 0.0)
    }

    fn divide(&self, traces: &[usize]) -> [Vec<usize>; 2] {
        [0, 1]
            .map(|side| traces.iter().copied().filter(|&trace| self.side(trace) == side).collect())
    }
}

impl Node {
    fn predict(&self, trace: usize) -> usize {
        match self {
            Self::Leaf(class) => *class,
            Self::Split(split) => split.children[split.question.side(trace)].predict(trace),
        }
    }

    fn splits(&self) -> usize {
        match self {
            Self::Leaf(_) => 0,
            Self::Split(split) => 1 + split.children.iter().map(Self::splits).sum::<usize>(),
        }
    }

    fn to_tree(&self) -> Tree {
        match self {
            Self::Leaf(class) => Tree::Leaf(*class),
            Self::Split(split) => {
                let [fails, holds] = split.children.each_ref().map(Self::to_tree);
                Tree::split(split.question.formula.clone(), holds, fails)
            }
        }
    }
}

pub(crate) fn train(
    options: &TreeOptions,
    set: &TrainingSet,
    context: &Context,
) -> Result<Vec<Tree>> {
    let samples = Samples::new(set.traces(), set.signature().signals.len())?;
    let search =
        Search { samples: &samples, level: options.primitives, budget: options.budget, context };
    let trainer = Trainer { options, set, search, settled: Cell::new(0) };
    let all: Vec<usize> = (0..set.traces().len()).collect();
    let mut sizes = crate::class_sizes(set, &all);
    sizes.sort_unstable();
    // A question must earn its place against the second largest class, however small that is.
    let runner_up = sizes.iter().nth_back(1).map_or(0.0, |&size| size as f64);
    // Nor may large classes price a rare one out. A handful of traces is as likely a mistyped label.
    let rarest = sizes.iter().find(|&&size| size >= 5).map_or(0.0, |&size| size as f64);
    let least_price = options
        .prune
        .unwrap_or(f64::min(1.5, runner_up / 3.0).max(f64::min(runner_up / 80.0, rarest / 3.0)));
    let depth = options.max_depth.unwrap_or(sizes.len() + 4).min(Tree::MAX_DEPTH);

    let mut root = trainer.grow(&all, &mut vec![f32::INFINITY; all.len()], depth, least_price)?;
    for _ in 0..MAX_ROUNDS {
        let before = root.to_tree();
        if options.refit {
            trainer.refit(&mut root, &all)?;
        }
        // Among thousands of windows some fit a few wrong labels by chance, the more so the more there are.
        let price = options
            .prune
            .unwrap_or(least_price.max(0.6 * (trainer.errors(&root, &all) as f64).sqrt()));
        root = trainer.prune(root, &all, price)?;
        if root.to_tree() == before {
            break;
        }
    }
    Ok(vec![root.to_tree()])
}

struct Trainer<'a> {
    options: &'a TreeOptions,
    set: &'a TrainingSet,
    search: Search<'a>,
    /// How many traces growth has put in leaves.
    settled: Cell<usize>,
}

impl Trainer<'_> {
    /// `paths` holds each trace's robustness for the path so far, kept as a running minimum.
    fn grow(&self, traces: &[usize], paths: &mut [f32], depth: usize, price: f64) -> Result<Node> {
        let (class, count) = self.majority(traces);
        let settled = count as f64 >= self.options.purity * traces.len() as f64
            || (traces.len() - count) as f64 <= price;
        let leaf = || {
            self.settled.set(self.settled.get() + traces.len());
            // Refitting takes about as long again.
            self.search
                .context
                .progress(self.settled.get() as u64, Some(2 * self.set.traces().len() as u64));
            Ok(Node::Leaf(class))
        };
        if settled || depth == 0 || traces.len() < self.options.min_node_size {
            return leaf();
        }
        let members = traces.iter().map(|&trace| (self.set.classes()[trace], trace)).collect();
        let group = Group::new(members, self.options.robustness_weighted.then_some(paths));
        let Some(best) = self.search.best(&group, self.options.impurity, f64::INFINITY)? else {
            return leaf();
        };
        let question = self.question(best, traces);
        for &trace in traces {
            paths[trace] = paths[trace].min(question.robustness[trace].abs() as f32);
        }
        let [fails, holds] = question.divide(traces);
        let children = [
            self.grow(&fails, paths, depth - 1, price)?,
            self.grow(&holds, paths, depth - 1, price)?,
        ];
        Ok(Node::Split(Box::new(Split { question, children, fitted: Vec::new() })))
    }

    /// Solves each node again, from the root down. The training error never rises.
    fn refit(&self, node: &mut Node, traces: &[usize]) -> Result<()> {
        let Node::Split(split) = node else { return Ok(()) };
        // Only a trace that just one subtree gets right cares which way it goes.
        let wish = |&trace: &usize| {
            let [fails, holds] = split
                .children
                .each_ref()
                .map(|child| child.predict(trace) == self.set.classes()[trace]);
            (fails != holds).then_some((usize::from(holds), trace))
        };
        let wishes: Vec<_> = traces.iter().filter_map(wish).collect();
        let denied = |question: &Question| {
            wishes.iter().filter(|&&(side, trace)| question.side(trace) != side).count()
        };
        if wishes != split.fitted {
            let group = Group::new(wishes.clone(), None);
            if let Some(best) = self.search.best(
                &group,
                Impurity::Misclassification,
                denied(&split.question) as f64,
            )? {
                split.question = self.question(best, &group.traces);
                let swap = 2 * denied(&split.question) > wishes.len();
                if swap {
                    split.children.swap(0, 1);
                }
                split.fitted =
                    wishes.iter().map(|&(side, trace)| (side ^ usize::from(swap), trace)).collect();
            } else {
                split.fitted = wishes;
            }
        }
        let sides = split.question.divide(traces);
        split
            .children
            .iter_mut()
            .zip(sides)
            .try_for_each(|(child, traces)| self.refit(child, &traces))
    }

    /// Replaces each node by a leaf or by one of its subtrees, unless it saves more than `price`
    /// errors for each split that it adds.
    fn prune(&self, node: Node, traces: &[usize], price: f64) -> Result<Node> {
        let mut best = Node::Leaf(self.majority(traces).0);
        let Node::Split(mut split) = node else { return Ok(best) };
        let ([fails, holds], [failing, holding]) = (split.children, split.question.divide(traces));
        split.children = [self.prune(fails, &failing, price)?, self.prune(holds, &holding, price)?];
        let cost = |node: &Node, price: f64| {
            self.errors(node, traces) as f64 + price * node.splits() as f64
        };
        let (mut raised, kept) = (split.children.clone(), Node::Split(split));
        for child in &mut raised {
            // A subtree was fitted to its own side only. One that comes close deserves to see both.
            if self.options.refit
                && cost(child, price) > cost(&kept, price)
                && cost(child, 4.0 * price) < cost(&kept, 4.0 * price)
            {
                self.refit(child, traces)?;
            }
        }
        for node in raised.into_iter().chain([kept]) {
            if cost(&node, price) < cost(&best, price) {
                best = node;
            }
        }
        Ok(best)
    }

    /// The candidate as a formula that divides `traces` as its cut does. The search saw rounded
    /// samples, so the threshold is placed among the true ones.
    fn question(&self, Candidate { cut, event, window }: Candidate, traces: &[usize]) -> Question {
        let scale = self.search.samples.scales[event.signal].of_peaks(event);
        let at_zero = event.primitive(window, 0.0);
        let peaks: Vec<f64> =
            self.set.traces().iter().map(|trace| at_zero.robustness(trace)).collect();
        let side = |holds| {
            traces
                .iter()
                .map(|&trace| peaks[trace])
                .filter(move |&peak| (scale.apply(peak) > cut.below) == holds)
        };
        let (below, above) = (
            side(false).fold(f64::NEG_INFINITY, f64::max),
            side(true).fold(f64::INFINITY, f64::min),
        );
        let level = level_between(below, above, scale.spread);
        let robustness = peaks.iter().map(|peak| (peak - level) / scale.spread).collect();
        Question { formula: event.primitive(window, level), robustness }
    }

    fn majority(&self, traces: &[usize]) -> (usize, usize) {
        crate::majority(self.set, traces)
    }

    fn errors(&self, node: &Node, traces: &[usize]) -> usize {
        traces.iter().filter(|&&trace| node.predict(trace) != self.set.classes()[trace]).count()
    }
}
