//! The letters worth trying in an alphabet that may be too big to list.

use rustc_hash::FxHashSet;
use serde_json::Value;
use surmise_sdk::automata::guards::runs;
use surmise_sdk::{Algebra, DynAlgebra, Examples, Guard, Letter, Pick, Result, Task};

use super::unicode;

/// An alphabet of up to this many letters is tried in full.
const SMALL: usize = 256;
/// How many arbitrary letters stand for an alphabet about which nothing is known.
const ARBITRARY: u64 = 48;
/// How many of a guard's ranges have their ends tried.
const RANGES: usize = 1024;

/// An algebra with its notable letters.
pub(super) struct Alphabet {
    pub algebra: DynAlgebra,
    pub examples: Examples,
    /// Letters that systems often single out, in an order that never changes, so that tests made
    /// from them repeat and are answered from the cache.
    pub notable: Vec<Letter>,
    /// Whether `notable` is the whole alphabet.
    pub is_listed: bool,
}

impl Alphabet {
    pub(super) fn new(task: &Task) -> Result<Self> {
        let (algebra, examples) = (task.algebra()?.clone(), task.examples.clone());
        let listed = algebra.letters(SMALL);
        let is_listed = listed.is_some();
        let notable = listed.unwrap_or_else(|| notable(&algebra, &examples));
        Ok(Self { algebra, examples, notable, is_listed })
    }

    /// The letter for a character, if letters are characters and this is one of them.
    pub(super) fn letter(&self, character: char) -> Option<Letter> {
        let json = self.algebra.words_are_strings().then(|| character.to_string().into())?;
        self.algebra.letter_from_json(&json).ok()
    }

    pub(super) fn character(&self, letter: Letter) -> Option<char> {
        let json =
            self.algebra.words_are_strings().then(|| self.algebra.letter_to_json(&letter))?;
        json.as_str()?.chars().next()
    }

    /// The first and last letter of each of the guard's ranges. Without an order, two members.
    pub(super) fn ends(&self, guard: &Guard) -> Vec<Letter> {
        let greatest = self.algebra.witness(guard, Pick::Greatest);
        runs(&self.algebra, guard).take(RANGES).flatten().chain(greatest).collect()
    }
}

fn notable(algebra: &DynAlgebra, examples: &Examples) -> Vec<Letter> {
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
    let arbitrary = if letters.len() < ARBITRARY as usize { ARBITRARY } else { 0 };
    let picks = [Pick::Least, Pick::Greatest].into_iter().chain((1..=arbitrary).map(scattered));
    letters.extend(picks.filter_map(|pick| algebra.witness(&algebra.top(), pick)));
    letters.extend(examples.accept.iter().chain(&examples.reject).flatten());
    distinct(letters)
}

/// Small numbers, round numbers, and the limits of machine integers.
fn notable_numbers() -> impl Iterator<Item = i64> {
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
pub(super) fn scattered(number: u64) -> Pick {
    Pick::Random(number.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// The first occurrence of each item, in order.
pub(super) fn distinct<T: Clone + Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
