//! The options of `stl-tree`, and its tuned constants.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::stl::Tree;

use crate::impurity::Impurity;
use crate::primitive::Level;

/// Learns one decision tree, which reads as one formula a class.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TreeOptions {
    /// What a node may ask. `first`: whether a signal passes a threshold in a window. `second`:
    /// also whether it stays past it for a while. `shapes`: as `first`, or where that is clearly better the
    /// same of a moving mean, change or spread or of a difference of related signals, or for what share of the window.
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
    /// Without it, a node that saves few more must also save some on traces that were held out.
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
            primitives: Level::Shapes,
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

pub(super) struct Tuning {
    /// Refitting settles in two or three rounds; this only ends a cycle among equally good trees.
    pub rounds: usize,
    /// A shape is clearly better if it gains this many times what a plain primitive does, or leaves only this
    /// share of the impurity...
    pub gain: f64,
    pub remainder: f64,
    /// ...and in any case this much less of it: a stray trace is worth up to 2, and among so many primitives a
    /// few strays are placed by chance.
    pub least_lead: f64,
    /// A shape is harder to read, so it counts as this many further nodes.
    pub surcharge: f64,
    /// With fewer traces than this, plain nodes may fit by chance. Then a tree with shapes that is no larger wins too,
    /// if it makes this many fewer errors on held-out traces, and at most this share of them.
    pub modest: usize,
    pub fewer_errors: f64,
    pub share_of_errors: f64,
    /// With fewer than this, even one plain node may, so a shape that is merely as good is tried at the root.
    pub tiny: usize,
    /// Every shape is scouted on this many traces. Of the best few, those that show this share of the gain that
    /// is needed are searched in full.
    pub scouted_traces: usize,
    pub finalists: usize,
    pub promise: f64,
    /// A node that saves this many times the price of a node is not there by chance. Any other is tried in this
    /// many folds.
    pub beyond_doubt: f64,
    pub folds: usize,
    /// Nor is one that sets right this share of the errors it could, unless they are under `noise` of its traces.
    /// In small data that is how a real question looks, and folds would have too little to find it again.
    pub thorough: f64,
    pub noise: f64,
}

pub(super) const TUNING: Tuning = Tuning {
    rounds: 6,
    gain: 1.3,
    remainder: 0.5,
    least_lead: 6.0,
    surcharge: 1.5,
    modest: 300,
    fewer_errors: 3.0,
    share_of_errors: 0.6,
    tiny: 50,
    scouted_traces: 96,
    finalists: 3,
    promise: 0.8,
    beyond_doubt: 4.0,
    folds: 4,
    thorough: 0.75,
    noise: 0.05,
};
