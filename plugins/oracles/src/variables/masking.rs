//! Notices a variable whose few values are hidden in outputs. A token has a new value each time, but
//! behind one name `open` and `paid` would make two states look alike.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Variable;

/// A variable with more different values than this is a token.
const FEW_VALUES: usize = 16;

/// All workers share it.
#[derive(Default)]
pub(super) struct Masking(Mutex<BTreeMap<Variable, Sightings>>);

#[derive(Default)]
struct Sightings {
    hashes: FxHashSet<u64>,
    count: usize,
}

impl Masking {
    pub(super) fn note(&self, variable: Variable, value: &[u8]) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let own = all.entry(variable).or_default();
        own.count += 1;
        own.hashes.extend((own.hashes.len() <= FEW_VALUES).then(|| FxBuildHasher.hash_one(value)));
    }

    /// Each variable that has had a few values again and again, with their number.
    pub(super) fn suspects(&self) -> Vec<(Variable, usize)> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let recurs = |it: &Sightings| {
            (2..=FEW_VALUES).contains(&it.hashes.len()) && it.count > 4 * it.hashes.len()
        };
        all.iter()
            .filter(|(_, it)| recurs(it))
            .map(|(&variable, it)| (variable, it.hashes.len()))
            .collect()
    }
}
