//! Weighted random walks over a hypothesis.
//!
//! Most inputs of a protocol are errors that lead nowhere new, and a uniform walk soon falls into a
//! closed connection. These walks favour inputs that do something unusual, and states from which much
//! can still be reached.

use fixedbitset::FixedBitSet;
use petgraph::graph::{DiGraph, NodeIndex};
use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::{Letter, Mealy, Rng, StateId, Word};

use super::chart::Chart;

/// The mean length of a walk that nothing cuts short.
const MEAN_STEPS: u32 = 12;
/// An input's weight falls with this power of the number of inputs that do the same.
const ALIKE_POWER: f64 = -1.2;
/// The weight of a sink as a start, where any other state weighs its reach.
const SINK_START: f64 = 0.3;
/// What entering a sink multiplies an input's weight by.
const SINK_ENTRY: f64 = 0.1;
/// The share of walks that ignore all weights, because the hypothesis may be wrong about dead ends.
const HEEDLESS: f64 = 0.15;
/// The share of moves that replay the tail of a hint.
const HINT_MOVES: f64 = 0.04;

/// Words that are known to lead somewhere interesting.
#[derive(Default)]
pub(super) struct Hints {
    pub examples: Vec<Word>,
    /// Oldest first.
    pub counterexamples: Vec<Word>,
}

impl Hints {
    /// The end of an example or of a counterexample, recent ones favoured.
    fn tail(&self, rng: &mut Rng) -> Option<&[Letter]> {
        let word = if !self.examples.is_empty()
            && (self.counterexamples.is_empty() || rng.random_ratio(1, 4))
        {
            self.examples.choose(rng)?
        } else {
            let age = rng.random::<f64>().powi(2) * self.counterexamples.len() as f64;
            self.counterexamples.iter().nth_back(age as usize)?
        };
        word.get(rng.random_range(0..word.len().max(1) as u32) as usize..)
    }
}

/// Draws an index in proportion to its weight.
fn lottery(weights: impl Iterator<Item = f64>) -> WeightedIndex<f64> {
    WeightedIndex::new(weights).expect("there are weights, and all are positive")
}

pub(super) struct Walker<'a> {
    chart: &'a Chart,
    /// How many states each state can reach, itself included.
    reach: Vec<usize>,
    starts: WeightedIndex<f64>,
    /// Made when a walk first needs them, since most hypotheses fail within a few walks.
    inputs: Vec<Option<WeightedIndex<f64>>>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(chart: &'a Chart) -> Self {
        let reach = reach(&chart.machine);
        let weight = |&reach: &usize| if reach == 1 { SINK_START } else { reach as f64 };
        let starts = lottery(reach.iter().map(weight));
        Self { chart, inputs: reach.iter().map(|_| None).collect(), reach, starts }
    }

    pub(super) fn reach(&self) -> &[usize] {
        &self.reach
    }

    /// A test that starts at a random state, or part of the way through an example.
    pub(super) fn walk(&mut self, hints: &Hints, rng: &mut Rng) -> Word {
        let start = match hints.examples.choose(rng) {
            Some(example) if rng.random_ratio(1, 4) => {
                let length = rng.random_range(0..=2 * example.len() as u32) as usize;
                &example[..length.min(example.len())]
            }
            _ => self.chart.access(StateId::new(self.starts.sample(rng))),
        };
        self.walk_on(start.to_vec(), hints, rng)
    }

    /// Extends `word` by a walk, and then by a word that would expose a wrong state.
    pub(super) fn walk_on(&mut self, mut word: Word, hints: &Hints, rng: &mut Rng) -> Word {
        let mut state = self.chart.state_after(&word);
        let mut reach = self.reach[state.index()];
        let heedless = rng.random_bool(HEEDLESS);
        loop {
            let before = word.len();
            match rng.random_bool(HINT_MOVES).then(|| hints.tail(rng)).flatten() {
                Some(tail) => word.extend(tail),
                None if heedless => word.push(self.chart.random_input(rng)),
                None => word.push(self.input(state, rng)),
            }
            let steps = self.chart.machine.walk(state, &word[before..]);
            state = steps.last().map_or(state, |step| step.to);
            let left = self.reach[state.index()];
            let (sunk, cornered) = (left == 1 && reach > 1, left * 4 < reach);
            if cornered {
                reach = left;
            }
            let dead_end = sunk || (cornered && rng.random());
            if (dead_end && !heedless) || rng.random_ratio(1, MEAN_STEPS) {
                break;
            }
        }
        let tail = rng.random_ratio(1, 4).then(|| hints.tail(rng)).flatten();
        word.extend(tail.unwrap_or_else(|| self.chart.witness(state, rng)));
        word
    }

    fn input(&mut self, state: StateId, rng: &mut Rng) -> Letter {
        let inputs = self.inputs[state.index()].get_or_insert_with(|| {
            let row = self.chart.machine.row(state);
            let mut alike = FxHashMap::<&Transition, f64>::default();
            row.iter().for_each(|step| *alike.entry(step).or_default() += 1.0);
            let here = self.reach[state.index()] as f64;
            lottery(row.iter().map(|step| {
                let outlook = match self.reach[step.to.index()] {
                    1 if here > 1.0 => SINK_ENTRY,
                    reach => reach as f64 / here,
                };
                outlook * alike[step].powf(ALIKE_POWER)
            }))
        });
        Letter::new(inputs.sample(rng))
    }
}

fn reach(machine: &Mealy) -> Vec<usize> {
    let count = machine.state_count();
    let mut graph = DiGraph::<(), ()>::with_capacity(count, 0);
    for _ in 0..count {
        graph.add_node(());
    }
    let mut latest_source = vec![None; count];
    for from in machine.states() {
        for step in machine.row(from) {
            if latest_source[step.to.index()].replace(from) != Some(from) {
                graph.add_edge(NodeIndex::new(from.index()), NodeIndex::new(step.to.index()), ());
            }
        }
    }
    // Components come successors first, so the sets that one needs are ready.
    let mut component_of = vec![0; count];
    let mut sets: Vec<FixedBitSet> = Vec::new();
    let mut reach = vec![0; count];
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let mut set = FixedBitSet::with_capacity(count);
        set.extend(component.iter().map(|node| node.index()));
        for next in component.iter().flat_map(|&node| graph.neighbors(node)) {
            if !set.contains(next.index()) {
                set.union_with(&sets[component_of[next.index()]]);
            }
        }
        let size = set.count_ones(..);
        for node in component {
            (component_of[node.index()], reach[node.index()]) = (sets.len(), size);
        }
        sets.push(set);
    }
    reach
}
