//! What a comparison found, and the limits of its search.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

/// The search for more differences ends once it has met this many pairs of states.
pub(super) const MAX_PAIRS: usize = 2_000_000;
/// It also ends once it has this many differences.
pub(super) const MAX_DIFFERENCES: usize = 10_000;
/// The most words that are listed for one group.
const MAX_LISTED: usize = 100;

/// The most of a group that are put to the systems, unless all are to be listed.
const MAX_CONFIRMED: usize = 10;

/// What `diff` found. This is also its JSON form.
#[derive(Default, Serialize)]
pub struct Comparison {
    /// Whether the models agree, names included, on every word of the letters that they share and both know.
    pub equivalent: bool,
    pub renamed: BTreeMap<String, String>,
    /// Shortest first.
    pub differences: Vec<Difference>,
    pub only_in_a: Vec<String>,
    pub only_in_b: Vec<String>,
    /// For a partial model, a shortest word that could not be compared because it has no answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown_in_a: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown_in_b: Option<Value>,
    /// False if a limit ended the search, so that there may be more differences.
    pub complete: bool,
    /// Longer words were not compared, since a model claims nothing about them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub word_length: Option<usize>,
    /// After the systems have been asked: how many differences and renamings they did not show as claimed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unconfirmed: Option<usize>,
    /// A word that ends in each renamed output.
    #[serde(skip)]
    pub(super) renamed_at: BTreeMap<String, Value>,
    /// Each acceptor's table.
    #[serde(skip)]
    pub algebras: [Option<Value>; 2],
    /// What the alphabets are made of: `inputs` or `letters`.
    #[serde(skip)]
    pub symbols: &'static str,
}

#[derive(Serialize)]
pub struct Difference {
    pub word: Value,
    pub a: Value,
    pub b: Value,
    /// How many words of its group are as short; for acceptors, how many ways to the parting. At `u32::MAX`,
    /// there may be more.
    pub count: u32,
    /// Some of those, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Value>,
    /// For acceptors, where in the word the two part. The empty word has no such place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parting: Option<Parting>,
}

impl Comparison {
    /// Leaves each group only its first word.
    pub fn forget_lists(&mut self) {
        self.differences.iter_mut().for_each(|difference| difference.words.clear());
    }
}

/// How many of each group's shortest words are found.
#[derive(Clone, Copy)]
pub enum Listing {
    First,
    /// Enough that one wrong word of a model does not hide a group from the systems.
    ToConfirm,
    All,
}

impl Listing {
    pub(super) fn limit(self) -> usize {
        match self {
            Self::First => 1,
            Self::ToConfirm => MAX_CONFIRMED,
            Self::All => MAX_LISTED,
        }
    }
}

impl Difference {
    /// One that is not known to be of a group.
    pub(super) fn alone(word: Value, a: Value, b: Value) -> Self {
        let words = vec![word.clone()];
        Self { word, a, b, count: 1, words, parting: None }
    }

    pub(super) fn length(&self) -> usize {
        match &self.word {
            Value::String(text) => text.chars().count(),
            letters => letters.as_array().map_or(0, Vec::len),
        }
    }
}

#[derive(Serialize)]
pub struct Parting {
    pub after: Value,
    pub on: String,
}
