//! `stl-forest`: extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) over random windows.
//!
//! The peaks of a pool of random events and windows are computed once, and all trees draw on them.

use std::sync::atomic::{AtomicU64, Ordering};

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::stl::{Tree, Window};
use surmise_sdk::{Context, Result, Rng, TrainingSet};

use crate::impurity::Impurity;
use crate::primitive::{Event, Level, doubling_holds, level_between};
use crate::samples::Samples;
use crate::threshold::finite_range;

/// The pool has this many windows, unless their peaks would take more than `POOL_VALUES`.
const POOL_WINDOWS: usize = 16_000;
const POOL_VALUES: usize = 32_000_000;

/// Learns many randomised trees, which vote. It errs less than one tree on small or subtle data,
/// but does not read as one formula.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ForestOptions {
    /// How many trees vote.
    #[schemars(range(min = 1, max = 10_000))]
    pub(crate) trees: usize,
    /// How many random primitives each node picks among.
    #[schemars(range(min = 1, max = 100_000))]
    pub(crate) candidates: usize,
    /// What a node may ask. `first`: whether a signal passes a threshold in a window. `second`:
    /// also whether it stays past it for a while.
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
            candidates: 30,
            primitives: Level::Second,
            impurity: Impurity::Gini,
            max_depth: 24,
            min_node_size: 2,
        }
    }
}

/// A primitive without its threshold, and every trace's peak for it.
struct Feature {
    event: Event,
    window: Window,
    peaks: Vec<f32>,
}

pub(crate) fn train(
    options: &ForestOptions,
    set: &TrainingSet,
    context: &Context,
) -> Result<Vec<Tree>> {
    let samples = Samples::new(set.traces(), set.signature().signals.len())?;
    let all: Vec<usize> = (0..set.traces().len()).collect();
    let holds = if options.primitives == Level::Second {
        doubling_holds(samples.length.div_ceil(4))
    } else {
        vec![0]
    };
    let events = Event::all(samples.scales.len(), &holds);
    // First-level primitives get as many windows as all the held ones together.
    let share = |event: Event| if event.hold == 0 { (holds.len() - 1).max(1) } else { 1 };
    let windows =
        POOL_WINDOWS.min(POOL_VALUES / all.len()).div_ceil(events.iter().copied().map(share).sum());

    // Each job has a generator of its own, so that the thread count changes nothing.
    let mut rng = context.rng();
    let mut generators =
        |count| (0..count).map(|_| Rng::from_rng(&mut rng)).collect::<Vec<_>>().into_par_iter();
    let features = |(mut rng, event): (Rng, Event)| {
        context.check_cancelled()?;
        let table = samples.peaks(event, &all);
        let feature = |_| {
            let (window, mut peaks) =
                (random_window(samples.length, &mut rng), vec![0.0; all.len()]);
            table.over(window, &mut peaks);
            Feature { event, window, peaks }
        };
        Ok((0..windows * share(event)).map(feature).collect())
    };
    let pool: Vec<Vec<Feature>> =
        generators(events.len()).zip(events).map(features).collect::<Result<_>>()?;
    let grower =
        Grower { options, set, samples: &samples, pool: pool.into_iter().flatten().collect() };
    let started = AtomicU64::new(0);
    let tree = |mut rng| {
        context.progress(started.fetch_add(1, Ordering::Relaxed), Some(options.trees as u64));
        context.check_cancelled().map(|()| grower.grow(&all, options.max_depth, &mut rng))
    };
    generators(options.trees).map(tree).collect()
}

/// Half of the widths are uniform. The others are uniform in scale, so that brief events get their turn.
fn random_window(length: usize, rng: &mut Rng) -> Window {
    let width = if rng.random() {
        ((length as f64 + 1.0).powf(rng.random()) as usize).clamp(1, length)
    } else {
        rng.random_range(1..=length)
    };
    let start = rng.random_range(0..=length - width);
    Window { start, end: start + width - 1 }
}

struct Grower<'a> {
    options: &'a ForestOptions,
    set: &'a TrainingSet,
    samples: &'a Samples,
    pool: Vec<Feature>,
}

impl Grower<'_> {
    fn grow(&self, traces: &[usize], depth: usize, rng: &mut Rng) -> Tree {
        let (class, count) = crate::majority(self.set, traces);
        if count == traces.len() || depth == 0 || traces.len() < self.options.min_node_size {
            return Tree::Leaf(class);
        }
        let Some((feature, threshold)) = self.choose(traces, rng) else { return Tree::Leaf(class) };
        let (holds, fails): (Vec<_>, Vec<_>) =
            traces.iter().partition(|&&trace| feature.peaks[trace] > threshold);
        let below =
            fails.iter().map(|&trace| feature.peaks[trace]).fold(f32::NEG_INFINITY, f32::max);
        let above = holds.iter().map(|&trace| feature.peaks[trace]).fold(f32::INFINITY, f32::min);
        let scale = self.samples.scales[feature.event.signal].of_peaks(feature.event);
        let level = level_between(scale.undo(below), scale.undo(above), scale.spread);
        let formula = feature.event.primitive(feature.window, level);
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
        // Constant signals divide nothing, so their draws do not count.
        let candidates =
            (0..10 * self.options.candidates).filter_map(try_one).take(self.options.candidates);
        candidates
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, feature, threshold)| (feature, threshold))
    }
}
