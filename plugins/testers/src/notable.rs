//! The letters that systems often single out, in any algebra.

use rustc_hash::FxHashSet;
use serde_json::Value;
use surmise_sdk::{Algebra, DynAlgebra, Letter, Pick};

use crate::unicode;

/// An alphabet of up to this many letters is tried in full.
pub(crate) const SMALL: usize = 256;
/// How many arbitrary letters stand for an alphabet about which nothing is known.
const ARBITRARY: u64 = 48;
/// How many of the letters that an algebra names are tried.
const NAMED: usize = 1000;

pub(crate) fn notable(algebra: &DynAlgebra) -> Vec<Letter> {
    let candidates: Vec<Value> = if algebra.words_are_strings() {
        ('\0'..='\x7f')
            .chain(unicode::notable())
            .map(|character| character.to_string().into())
            .collect()
    } else {
        notable_numbers().map(Value::from).collect()
    };
    let mut letters: Vec<Letter> =
        candidates.iter().filter_map(|json| algebra.letter_from_json(json).ok()).collect();
    letters.extend(algebra.notable_letters().into_iter().take(NAMED));
    let arbitrary = if letters.len() < ARBITRARY as usize { ARBITRARY } else { 0 };
    let picks = [Pick::Least, Pick::Greatest].into_iter().chain((1..=arbitrary).map(scattered));
    letters.extend(picks.filter_map(|pick| algebra.witness(&algebra.top(), pick)));
    distinct(letters)
}

/// Small numbers, round numbers, and the limits of machine integers.
pub(crate) fn notable_numbers() -> impl Iterator<Item = i64> {
    let round = (1..=18).map(|exponent| 10_i64.pow(exponent));
    let limits = [5, 6, 7, 8, 10, 15, 16, 31, 32, 53]
        .into_iter()
        .flat_map(|bits| [(1 << bits) - 1, 1 << bits]);
    (0..=16)
        .chain((20..100).step_by(10))
        .chain(round)
        .chain(limits)
        .flat_map(|number| [number, -number])
}

/// The same arbitrary pick for the same number, in every round.
pub(crate) fn scattered(number: u64) -> Pick {
    Pick::Random(number.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// The first occurrence of each item, in order.
pub(crate) fn distinct<T: Clone + Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
