//! `stl-forest`: extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) over random windows.
//!
//! All trees draw on one pool of random primitives.

use std::sync::atomic::{AtomicU64, Ordering};

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::stl::Tree;
use surmise_sdk::{Context, Result, Rng, TrainingSet};

use crate::impurity::Impurity;
use crate::pool::{Feature, generators, pool};
use crate::primitive::{Level, level_between};
use crate::samples::Samples;
use crate::threshold::finite_range;

/// However cheap a class is to miss, each tree sees this many of its traces.
const FEWEST_OF_A_CLASS: usize = 5;

/// Learns many randomised trees, which vote. It errs less than one tree on small or subtle data,
/// but does not read as one formula.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ForestOptions {
    /// How many trees vote.
    #[schemars(range(min = 1, max = 10_000))]
    pub(crate) trees: usize,
    /// How many random primitives each node picks among. Default: 80 with `shapes`, and otherwise 30.
    #[schemars(range(min = 1, max = 100_000))]
    pub(crate) candidates: Option<usize>,
    /// What a node may ask. `first`: whether a signal passes a threshold in a window. `second`:
    /// also whether it stays past it for a while. `shapes`: also the same of moving means, changes and
    /// spreads and of differences of related signals, and for what share of the window.
    pub(crate) primitives: Level,
    /// The measure that a split should lower most.
    pub(crate) impurity: Impurity,
    /// The most questions on any path.
    #[schemars(range(min = 1, max = Tree::MAX_DEPTH))]
    pub(crate) max_depth: usize,
    /// A node with fewer traces is not split.
    #[schemars(range(min = 2))]
    pub(crate) min_node_size: usize,
}

impl Default for ForestOptions {
    fn default() -> Self {
        Self {
            trees: 300,
            candidates: None,
            primitives: Level::Shapes,
            impurity: Impurity::Gini,
            max_depth: 24,
            min_node_size: 2,
        }
    }
}

pub(crate) fn train(
    options: &ForestOptions,
    set: &TrainingSet,
    context: &Context,
) -> Result<Vec<Tree>> {
    let (samples, mut rng) = (Samples::of(set, options.primitives)?, context.rng());
    let pool = pool(&samples, set, options.primitives, &mut rng, context)?;
    let (grower, started) = (Grower { options, set, samples: &samples, pool }, AtomicU64::new(0));
    let tree = |mut rng| {
        context.progress(started.fetch_add(1, Ordering::Relaxed), Some(options.trees as u64));
        context.check_cancelled()?;
        Ok(grower.grow(&drawn_by_cost(set, &mut rng), options.max_depth, &mut rng))
    };
    generators(options.trees, &mut rng).map(tree).collect()
}

/// A share of each class in proportion to its cost, so that a plain majority of the trees weighs the costs
/// (Zadrozny, Langford and Abe, ICDM 2003).
fn drawn_by_cost(set: &TrainingSet, rng: &mut Rng) -> Vec<usize> {
    let dearest = set.costs().iter().copied().fold(0.0, f64::max);
    let mut classes = vec![Vec::new(); set.labels().len()];
    set.classes().iter().enumerate().for_each(|(trace, &class)| classes[class].push(trace));
    for (class, cost) in classes.iter_mut().zip(set.costs()).filter(|it| *it.1 < dearest) {
        let size = (class.len() as f64 * cost / dearest).ceil() as usize;
        *class = class.sample(rng, size.max(FEWEST_OF_A_CLASS)).copied().collect();
    }
    classes.concat()
}

struct Grower<'a> {
    options: &'a ForestOptions,
    set: &'a TrainingSet,
    samples: &'a Samples,
    pool: Vec<Feature>,
}

impl Grower<'_> {
    fn grow(&self, traces: &[usize], depth: usize, rng: &mut Rng) -> Tree {
        let sizes = crate::class_sizes(self.set, traces).into_iter().enumerate();
        // A tie goes to the lowest class.
        let (class, count) = sizes.rev().max_by_key(|&(_, size)| size).unwrap_or_default();
        if count == traces.len() || depth == 0 || traces.len() < self.options.min_node_size {
            return Tree::Leaf(class);
        }
        let Some((feature, threshold)) = self.choose(traces, rng) else { return Tree::Leaf(class) };
        let (holds, fails): (Vec<_>, Vec<_>) =
            traces.iter().partition(|&&trace| feature.peaks[trace] > threshold);
        let below =
            fails.iter().map(|&trace| feature.peaks[trace]).fold(f32::NEG_INFINITY, f32::max);
        let above = holds.iter().map(|&trace| feature.peaks[trace]).fold(f32::INFINITY, f32::min);
        let scale = self.samples.scale(feature.probe.event);
        let level = level_between(scale.undo(below), scale.undo(above), scale.spread);
        let formula = self.samples.primitive(feature.probe, level);
        Tree::split(formula, self.grow(&holds, depth - 1, rng), self.grow(&fails, depth - 1, rng))
    }

    /// The best of some random features, each with one random threshold.
    fn choose(&self, traces: &[usize], rng: &mut Rng) -> Option<(&Feature, f32)> {
        let classes: Vec<usize> = traces.iter().map(|&trace| self.set.classes()[trace]).collect();
        let mut peaks = vec![0.0; traces.len()];
        let mut counts = vec![[0u32; 2]; self.set.labels().len()];
        let try_one = |_| {
            let feature = &self.pool[rng.random_range(0..self.pool.len())];
            peaks.iter_mut().zip(traces).for_each(|(peak, &trace)| *peak = feature.peaks[trace]);
            let (low, high) = finite_range(&peaks);
            let threshold = if low < high {
                low + (high - low) * rng.random::<f32>()
            } else {
                f32::NEG_INFINITY
            };
            counts.fill([0; 2]);
            peaks
                .iter()
                .zip(&classes)
                .for_each(|(&peak, &class)| counts[class][usize::from(peak > threshold)] += 1);
            let side = |side: usize| counts.iter().map(move |count| f64::from(count[side]));
            let divides = side(0).any(|count| count > 0.0) && side(1).any(|count| count > 0.0);
            divides.then(|| {
                (
                    self.options.impurity.of(side(0)) + self.options.impurity.of(side(1)),
                    feature,
                    threshold,
                )
            })
        };
        let wanted = self
            .options
            .candidates
            .unwrap_or(if self.options.primitives == Level::Shapes { 80 } else { 30 });
        // Constant signals divide nothing, so their draws do not count.
        let candidates = (0..10 * wanted).filter_map(try_one).take(wanted);
        candidates
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, feature, threshold)| (feature, threshold))
    }
}
