//! Cuts an ordered alphabet into runs of letters that behave alike.
//!
//! Two words over a big alphabet hardly ever share a letter, so merging would find no evidence. But words that
//! fall into the same runs, letter for letter, must have the same label. Cuts go where they make that truest.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};
use surmise_sdk::{Context, Letter, Output, Query, Result, StateId, Word};

use crate::evidence::Rising;
use crate::machine::Machine;
use crate::tuning::TUNING;

/// How mixed the labels are within each group of words that look alike.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Measure {
    /// By a Dirichlet prior, under which a needless cut costs something.
    Surprise,
    /// It is 0 just if no group is mixed.
    Entropy,
}

/// Words over the letters `0..n`, numbered in the alphabet's order.
pub(crate) struct Classes<'a> {
    pub traces: &'a [Query<'a>],
    /// The first letter of each class but the first, in order.
    pub cuts: Vec<usize>,
    /// For each letter, the traces that have it, each with a number that stands for its positions there.
    occurrences: Vec<Vec<(usize, u64)>>,
    whole: Rising,
    part: Rising,
}

/// Words grouped by a hash of their classes, in which a letter's class can be changed at little cost.
struct Groups<'a> {
    classes: &'a Classes<'a>,
    measure: Measure,
    hashes: Vec<u64>,
    /// The size of each group under `None`, and of each of its labels.
    counts: FxHashMap<(u64, Option<Output>), u32>,
    cost: f64,
}

fn scrambled(number: usize, salt: u8) -> u64 {
    // Zeros hash to 0, which as a factor would hide a word's first letter.
    let hash = FxBuildHasher.hash_one((number + 1, salt));
    (hash ^ hash >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) ^ hash >> 32
}

impl Groups<'_> {
    fn count(&mut self, trace: usize, change: i32) {
        for label in [None, Some(self.classes.traces[trace].expected[0])] {
            let key = (self.hashes[trace], label);
            let before = self.counts.get(&key).copied().unwrap_or(0);
            let after = before.wrapping_add_signed(change);
            match after {
                0 => self.counts.remove(&key),
                _ => self.counts.insert(key, after),
            };
            let term = |count: u32| match (self.measure, label) {
                (Measure::Entropy, _) => f64::from(count) * f64::from(count.max(1)).ln(),
                (Measure::Surprise, None) => self.classes.whole.at(count),
                (Measure::Surprise, Some(_)) => self.classes.part.at(count),
            };
            self.cost += (term(after) - term(before)) * if label.is_none() { 1.0 } else { -1.0 };
        }
    }

    fn reclass(&mut self, letter: usize, from: u64, to: u64) {
        for &(trace, positions) in &self.classes.occurrences[letter] {
            self.count(trace, -1);
            self.hashes[trace] =
                self.hashes[trace].wrapping_add(positions.wrapping_mul(to.wrapping_sub(from)));
            self.count(trace, 1);
        }
    }

    /// The best cut within a class, and what it saves. Of a stretch of equal ones it is the middle.
    fn best_cut(&mut self, class: Range<usize>) -> Option<(f64, usize)> {
        let (own, new, before) = (scrambled(class.start, 1), scrambled(0, 2), self.cost);
        let mut best: Option<(f64, Range<usize>)> = None;
        for cut in class.start + 1..class.end {
            self.reclass(cut - 1, own, new);
            let saving = before - self.cost;
            match &mut best {
                Some((most, stretch)) if saving < *most + 1e-6 => {
                    stretch.end += usize::from(stretch.end == cut && saving > *most - 1e-6);
                }
                _ => best = Some((saving, cut..cut + 1)),
            }
        }
        (class.start..class.end - 1).for_each(|letter| self.reclass(letter, new, own));
        best.map(|(saving, stretch)| (saving, stretch.start.midpoint(stretch.end)))
    }
}

impl<'a> Classes<'a> {
    /// With all letters in one class.
    pub(crate) fn new(traces: &'a [Query<'a>], letters: usize) -> Self {
        let mut occurrences = vec![Vec::<(usize, u64)>::new(); letters];
        for (trace, query) in traces.iter().enumerate() {
            for (position, letter) in query.word.iter().enumerate() {
                match occurrences[letter.index()].last_mut().filter(|last| last.0 == trace) {
                    Some(last) => last.1 = last.1.wrapping_add(scrambled(position, 0)),
                    None => occurrences[letter.index()].push((trace, scrambled(position, 0))),
                }
            }
        }
        let (whole, part) = (Rising::new(2.0 * TUNING.purity), Rising::new(TUNING.purity));
        Self { traces, cuts: Vec::new(), occurrences, whole, part }
    }

    /// The letters of each class.
    pub(crate) fn ranges(&self) -> Vec<Range<usize>> {
        let bounds = [&[0], &self.cuts[..], &[self.occurrences.len()]].concat();
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    fn class_of(&self, letter: Letter) -> Letter {
        Letter::new(self.cuts.partition_point(|&cut| cut <= letter.index()))
    }

    /// Each word, with classes for letters.
    pub(crate) fn words(&self) -> Vec<Word> {
        self.traces
            .iter()
            .map(|trace| trace.word.iter().map(|&it| self.class_of(it)).collect())
            .collect()
    }

    /// What it costs to describe the cuts, in nats.
    pub(crate) fn size(&self) -> f64 {
        self.cuts.len() as f64 * self.cost_of_cut()
    }

    fn cost_of_cut(&self) -> f64 {
        (self.occurrences.len() as f64).ln()
    }

    /// `ranges` are the classes.
    fn groups(&self, ranges: &[Range<usize>], measure: Measure) -> Groups<'_> {
        let mut hashes = vec![0u64; self.traces.len()];
        for class in ranges {
            for &(trace, positions) in self.occurrences[class.clone()].iter().flatten() {
                hashes[trace] =
                    hashes[trace].wrapping_add(positions.wrapping_mul(scrambled(class.start, 1)));
            }
        }
        let mut groups =
            Groups { classes: self, measure, hashes, counts: FxHashMap::default(), cost: 0.0 };
        (0..self.traces.len()).for_each(|trace| groups.count(trace, 1));
        groups
    }

    /// Whether the classes put no words with different labels together, but for those that are the same.
    pub(crate) fn tell_labels_apart(&self) -> bool {
        let singles = Vec::from_iter((0..self.occurrences.len()).map(|letter| letter..letter + 1));
        let entropy = |ranges: &[Range<usize>]| self.groups(ranges, Measure::Entropy).cost;
        entropy(&self.ranges()) < entropy(&singles) + 1e-3
    }

    /// Adds the best cut for as long as one is worth it.
    pub(crate) fn refine(&mut self, measure: Measure, context: &Context) -> Result<()> {
        let worth = if measure == Measure::Surprise { self.cost_of_cut() } else { 1e-3 };
        for _ in self.cuts.len()..TUNING.most_cuts {
            context.check_cancelled()?;
            let ranges = self.ranges();
            let mut groups = self.groups(&ranges, measure);
            let best = ranges.into_iter().filter_map(|class| groups.best_cut(class));
            let Some((_, cut)) = best.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > worth)
            else {
                break;
            };
            self.cuts.insert(self.cuts.partition_point(|&other| other < cut), cut);
        }
        Ok(())
    }

    /// Moves each cut to where a machine over the classes gets most labels right. Long words have a say in
    /// that, though no two of them look alike.
    pub(crate) fn fit(&mut self, machine: &Machine) {
        let reach = self.occurrences.len() / TUNING.spaced_cuts + 2;
        for at in 0..self.cuts.len() {
            let (ranges, own) = (self.ranges(), self.cuts[at]);
            let first = (ranges[at].start + 1).max(own.saturating_sub(reach));
            let last = (ranges[at + 1].end - 1).min(own + reach);
            let (mut errors, mut best) = (0, (0, own - first, first));
            for cut in first + 1..=last {
                for (place, sign) in [(cut - 1, -1), (cut, 1)] {
                    self.cuts[at] = place;
                    let wrong =
                        self.occurrences[cut - 1].iter().filter(|it| self.is_wrong(it.0, machine));
                    errors += sign * wrong.count() as isize;
                }
                best = best.min((errors, cut.abs_diff(own), cut));
            }
            self.cuts[at] = best.2;
        }
    }

    /// The best cut of each class, and some that are evenly spaced, since long words show none.
    pub(crate) fn promising_cuts(&self) -> Vec<usize> {
        let (ranges, letters) = (self.ranges(), self.occurrences.len());
        let mut groups = self.groups(&ranges, Measure::Surprise);
        let mut cuts =
            Vec::from_iter((1..TUNING.spaced_cuts).map(|at| at * letters / TUNING.spaced_cuts));
        cuts.extend(ranges.into_iter().filter_map(|class| Some(groups.best_cut(class)?.1)));
        cuts.retain(|cut| *cut > 0 && !self.cuts.contains(cut));
        cuts.sort_unstable();
        cuts.dedup();
        cuts
    }

    /// What it costs to describe the cuts, a machine over the classes, and the words that it gets wrong.
    pub(crate) fn cost(&self, machine: &Machine) -> f64 {
        let all = self.traces.len();
        let wrong = (0..all).filter(|&trace| self.is_wrong(trace, machine)).count();
        let term = |count: usize| count as f64 * (count.max(1) as f64).ln();
        let (states, classes) = (machine.states().count() as f64, (self.cuts.len() + 1) as f64);
        self.size() + states * (1.0 + classes * (states + 1.0).ln()) + term(all)
            - term(wrong)
            - term(all - wrong)
    }

    fn is_wrong(&self, trace: usize, machine: &Machine) -> bool {
        let Query { word, expected } = self.traces[trace];
        let end =
            word.iter().try_fold(StateId(0), |state, &it| machine.target(state, self.class_of(it)));
        end.is_none_or(|state| machine.label(state) != expected[0])
    }
}
