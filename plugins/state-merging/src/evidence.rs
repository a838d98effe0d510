//! What an observation says for or against two nodes being one state, in nats.
//!
//! All of it comes from one model of the log, so merging and the comparison of whole machines agree. A
//! transition's output costs more the rarer it is for its input. Each state has its own taste in inputs, drawn
//! from a Dirichlet distribution. An output is garbled at a rate that depends on its input.

use rustc_hash::FxHashSet;
use surmise_sdk::{Letter, Output};

use crate::sample::{Sample, Tally};
use crate::tuning::{TUNING, Temperament};

/// The outvoted answers of one fold.
#[derive(Default)]
pub(crate) struct Conflicts {
    found: f32,
    expected: f32,
}

pub(crate) struct Evidence {
    /// For each step, what it costs to state its output.
    rarity: Vec<f32>,
    /// For each input, the share of its outputs that are garbled.
    noise: Vec<f32>,
    /// For each input, what it costs to state one that is.
    garbling: Vec<f32>,
    /// For each input.
    tastes: Vec<Rising>,
    all_tastes: Rising,
    pub temperament: Temperament,
}

impl Evidence {
    /// Each input's `noise` is taken to be at least `least_noise`.
    pub(crate) fn new(sample: &Sample, least_noise: f32, temperament: Temperament) -> Self {
        let (mut of_step, mut of_input) = (vec![0.0; sample.steps.len()], vec![0.0; sample.inputs]);
        let mut weights = vec![1.0; sample.inputs];
        for node in &sample.nodes[1..] {
            of_step[node.tally.step as usize] += 1.0;
            of_input[node.input.index()] += 1.0;
            weights[node.input.index()] += node.tally.weight as f32;
        }
        let rarity = |(&(input, output), count): (&(Letter, Output), f32)| match output {
            Output::UNKNOWN => 0.0,
            _ => ((of_input[input.index()] + 1.0f32) / count.max(1.0)).ln(),
        };
        let outputs = FxHashSet::from_iter(sample.steps.iter().map(|step| step.1)).len() as f32;
        let noise = noise(sample, least_noise);
        let total: f32 = weights.iter().sum();
        let concentration = temperament.concentration * (sample.inputs as f32).sqrt();
        Self {
            rarity: sample.steps.iter().zip(of_step).map(rarity).collect(),
            garbling: noise.iter().map(|rate| ((outputs - 2.0).max(1.0) / rate).ln()).collect(),
            noise,
            tastes: weights.iter().map(|it| Rising::new(concentration * it / total)).collect(),
            all_tastes: Rising::new(concentration),
            temperament,
        }
    }

    #[inline]
    pub(crate) fn rarity(&self, step: u32) -> f32 {
        self.rarity[step as usize]
    }

    #[inline]
    pub(crate) fn varies(&self, input: Letter) -> bool {
        self.noise[input.index()] >= TUNING.varying
    }

    /// What is lost by joining two tallies, if their outputs differ. `None` if noise cannot explain that, or
    /// cannot explain it together with the fold's earlier conflicts.
    #[inline(always)]
    pub(crate) fn conflict(
        &self,
        input: Letter,
        [ours, theirs]: [Tally; 2],
        so_far: &mut Conflicts,
    ) -> Option<f32> {
        let (noise, agree) = (self.noise[input.index()], ours.step == theirs.step);
        if noise == 0.0 {
            return agree.then_some(0.0);
        }
        let loser = if ours.lead < theirs.lead { ours } else { theirs };
        let (lead, is_telling) = (loser.lead as f32, !self.varies(input));
        if is_telling {
            // Of two single answers, either may be the garbled one.
            so_far.expected +=
                noise * (loser.count + u32::from(ours.count + theirs.count == 2)) as f32;
            so_far.found += if agree { 0.0 } else { lead };
        }
        if agree {
            return Some(0.0);
        }
        let is_noise = !is_excessive(lead, noise * loser.count as f32)
            && !is_excessive(so_far.found, so_far.expected);
        let loss = if is_telling {
            lead * self.garbling[input.index()] - self.rarity(loser.step)
        } else {
            0.0
        };
        is_noise.then_some(loss.max(0.0))
    }

    /// How many more were outvoted than noise explains, if they are far more.
    pub(crate) fn unrest(&self, input: Letter, tally: Tally) -> f32 {
        let (found, expected) =
            (tally.dissent() as f32, self.noise[input.index()] * tally.count as f32);
        if is_excessive(found, expected) { found - expected } else { 0.0 }
    }

    /// What it says that two nodes have both taken `input`, so many times.
    #[inline]
    pub(crate) fn shared_taste(&self, input: Letter, ours: u32, theirs: u32) -> f32 {
        self.tastes[input.index()].joined(ours, theirs)
    }

    /// What two nodes that were left so many times must have in common, to be more alike than chance.
    #[inline]
    pub(crate) fn expected_taste(&self, ours: u32, theirs: u32) -> f32 {
        self.all_tastes.joined(ours, theirs)
    }

    /// What it costs to state a state's outputs, and which inputs the traces chose there.
    pub(crate) fn costs_of_row(&self, row: impl Iterator<Item = (Letter, Tally)>) -> [f64; 2] {
        let (mut outputs, mut choices, mut weight) = (0.0, 0.0, 0);
        for (input, tally) in row {
            outputs += f64::from(self.rarity(tally.step));
            if tally.dissent() > 0 {
                outputs += f64::from(tally.dissent() as f32 * self.garbling[input.index()]);
            }
            choices -= self.tastes[input.index()].at(tally.weight);
            weight += tally.weight;
        }
        [outputs, f64::from(self.temperament.taste) * (choices + self.all_tastes.at(weight))]
    }
}

/// Whether so many garbled outputs are far more than the number expected, by a Poisson deviance.
#[inline]
fn is_excessive(found: f32, expected: f32) -> bool {
    found > expected.max(1.0)
        && found * (found / expected).ln() - found + expected > TUNING.deviance
}

/// An input has the rate of the rest, unless its own is far higher: then its output varies.
fn noise(sample: &Sample, least: f32) -> Vec<f32> {
    let rate = |is_included: &dyn Fn(usize) -> bool| {
        let included = sample.repeats.iter().enumerate().filter(|it| is_included(it.0));
        let (differing, all) =
            included.fold((0, 0), |sum, (_, it)| (sum.0 + it.differing, sum.1 + it.all));
        // Too low a rate makes a state of each error, so this is about one standard deviation up.
        let likely = differing as f32 + (differing as f32).sqrt() + differing.min(1) as f32;
        (likely / all.max(1) as f32).min(0.5)
    };
    let overall = rate(&|_| true);
    let varies = |input: usize| {
        let own = sample.repeats[input];
        own.differing >= TUNING.fewest_varying
            && is_excessive(own.differing as f32, overall * own.all as f32)
    };
    let usual = rate(&|input| !varies(input)).max(least);
    let own = |input| if varies(input) { rate(&|other| other == input).max(usual) } else { usual };
    (0..sample.inputs).map(own).collect()
}

/// The logarithm of `base × (base + 1) × …`, by the number of factors.
pub(crate) struct Rising {
    base: f64,
    table: [f64; Self::TABULATED],
    /// What Stirling's formula lacks.
    offset: f64,
}

impl Rising {
    const TABULATED: usize = 128;

    pub(crate) fn new(base: f32) -> Self {
        let (base, mut table) = (f64::from(base), [0.0; Self::TABULATED]);
        for factors in 1..Self::TABULATED {
            table[factors] = table[factors - 1] + (base + (factors - 1) as f64).ln();
        }
        let last = Self::TABULATED - 1;
        Self { base, offset: table[last] - stirling(base + last as f64), table }
    }

    #[inline]
    pub(crate) fn at(&self, factors: u32) -> f64 {
        match self.table.get(factors as usize) {
            Some(&known) => known,
            None => stirling(self.base + f64::from(factors)) + self.offset,
        }
    }

    #[inline]
    fn joined(&self, a: u32, b: u32) -> f32 {
        match (a.min(b), a.max(b)) {
            (0, _) => 0.0,
            (1, more) if more + 1 >= Self::TABULATED as u32 => {
                (self.base as f32 + more as f32).ln() - self.table[1] as f32
            }
            _ => (self.at(a + b) - self.at(a) - self.at(b)) as f32,
        }
    }
}

/// The logarithm of the gamma function, but for a constant.
fn stirling(x: f64) -> f64 {
    (x - 0.5) * x.ln() - x + 1.0 / (12.0 * x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rising_factorial_is_the_product_of_its_factors() {
        for base in [0.01f32, 1.0, 7.5] {
            let rising = Rising::new(base);
            let product =
                |n: u32| (0..n).map(|k| (f64::from(base) + f64::from(k)).ln()).sum::<f64>();
            for (a, b) in [(0, 5), (1, 1), (1, 900), (3, 126), (200, 4000)] {
                assert!((rising.at(b) - product(b)).abs() < 1e-6);
                let joined = product(a + b) - product(a) - product(b);
                assert!((f64::from(rising.joined(a, b)) - joined).abs() < 1e-3);
            }
        }
    }
}
