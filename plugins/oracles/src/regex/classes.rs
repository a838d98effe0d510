//! Groups the characters that no part of a pattern tells apart.

use rustc_hash::FxHashMap;

use super::nfa::CharSet;

/// A partition of all characters into classes, each a union of runs.
pub(super) struct Classes {
    /// The first character of each run, ascending from U+0000. A run ends where the next begins.
    starts: Vec<char>,
    class_of_run: Vec<usize>,
    pub(super) count: usize,
}

impl Classes {
    pub(super) fn new(sets: &[CharSet]) -> Self {
        let edges =
            sets.iter().flatten().flat_map(|&(low, high)| [Some(low), (high..=char::MAX).nth(1)]);
        let mut starts: Vec<char> = edges.flatten().chain(['\0']).collect();
        starts.sort_unstable();
        starts.dedup();
        let mut classes = Self { class_of_run: vec![0; starts.len()], starts, count: 1 };
        for set in sets {
            let mut inside = FxHashMap::default();
            for run in classes.runs_in(set).collect::<Vec<_>>() {
                let fresh = classes.count + inside.len();
                classes.class_of_run[run] =
                    *inside.entry(classes.class_of_run[run]).or_insert(fresh);
            }
            classes.count += inside.len();
        }
        // A class that lay wholly inside a set has left its old number unused.
        let mut numbers = FxHashMap::default();
        for class in &mut classes.class_of_run {
            let fresh = numbers.len();
            *class = *numbers.entry(*class).or_insert(fresh);
        }
        Self { count: numbers.len(), ..classes }
    }

    fn run_of(&self, letter: char) -> usize {
        self.starts.partition_point(|&start| start <= letter) - 1
    }

    fn runs_in(&self, set: &CharSet) -> impl Iterator<Item = usize> {
        set.iter().flat_map(|&(low, high)| self.run_of(low)..=self.run_of(high))
    }

    pub(super) fn of(&self, letter: char) -> usize {
        self.class_of_run[self.run_of(letter)]
    }

    /// The classes that make up one of the sets.
    pub(super) fn within(&self, set: &CharSet) -> Vec<usize> {
        let mut classes: Vec<usize> = self.runs_in(set).map(|run| self.class_of_run[run]).collect();
        classes.sort_unstable();
        classes.dedup();
        classes
    }

    /// Each run's first character, last character and class.
    pub(super) fn runs(&self) -> impl Iterator<Item = (char, char, usize)> {
        let ends =
            self.starts[1..].iter().filter_map(|&next| ('\0'..next).next_back()).chain([char::MAX]);
        self.starts
            .iter()
            .zip(ends)
            .zip(&self.class_of_run)
            .map(|((&low, high), &class)| (low, high, class))
    }
}
