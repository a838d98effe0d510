//! Effective Boolean algebras: sets of letters that can be combined, and searched for a member.

use std::fmt::Debug;
use std::hash::Hash;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::guards::{self, GuardLearner};

/// Which member of a predicate [`Algebra::witness`] returns. Without an order, any member will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pick {
    /// The least member.
    Least,
    /// The greatest member.
    Greatest,
    /// A member chosen by this random number: the same number gives the same member.
    Random(u64),
}

/// A Boolean algebra of predicates over an alphabet that may be too big to list.
///
/// An algebra is shared and re-entered by nested learning, so it holds no lock across a call outward.
pub trait Algebra: Send + Sync + 'static {
    /// A member of the alphabet.
    type Letter: Clone + Eq + Hash + Debug + Send + Sync + 'static;
    /// A set of letters.
    type Predicate: Clone + Send + Sync + 'static;

    /// The predicate that holds every letter.
    fn top(&self) -> Self::Predicate;
    /// The letters in both predicates.
    fn and(&self, a: &Self::Predicate, b: &Self::Predicate) -> Self::Predicate;
    /// The letters in either predicate.
    fn or(&self, a: &Self::Predicate, b: &Self::Predicate) -> Self::Predicate;
    /// The letters outside the predicate.
    fn not(&self, predicate: &Self::Predicate) -> Self::Predicate;
    /// Whether the predicate holds the letter.
    fn contains(&self, predicate: &Self::Predicate, letter: &Self::Letter) -> bool;
    /// The predicate that holds this letter alone.
    fn singleton(&self, letter: &Self::Letter) -> Self::Predicate;
    /// A member of the predicate, or `None` if it is empty.
    fn witness(&self, predicate: &Self::Predicate, pick: Pick) -> Option<Self::Letter>;

    /// The letter as oracles, journals and users see it.
    fn letter_to_json(&self, letter: &Self::Letter) -> Value;
    /// Reads a letter, or says why the value is not one.
    fn letter_from_json(&self, json: &Value) -> Result<Self::Letter, String>;
    /// The predicate as a model file stores it.
    fn predicate_to_json(&self, predicate: &Self::Predicate) -> Value;
    /// Reads a predicate, or says why the value is not one.
    fn predicate_from_json(&self, json: &Value) -> Result<Self::Predicate, String>;
    /// The predicate as people write it, such as `[0-9]` or `req & !ack`.
    fn describe(&self, predicate: &Self::Predicate) -> String;

    /// The same, of an argument with the first of these names, such as `20 <= amount <= 500`. An algebra of
    /// several arguments is given a name for each.
    fn describe_as(&self, predicate: &Self::Predicate, names: &[&str]) -> String {
        format!("{}: {}", names.join(", "), self.describe(predicate))
    }

    /// The predicate that holds no letter.
    fn bottom(&self) -> Self::Predicate {
        self.not(&self.top())
    }

    /// Whether the predicate holds no letter.
    fn is_empty(&self, predicate: &Self::Predicate) -> bool {
        self.witness(predicate, Pick::Least).is_none()
    }

    /// Whether letters are characters, so that a word's JSON form is a string and not a list.
    fn words_are_strings(&self) -> bool {
        false
    }

    /// In an ordered algebra, a letter about halfway between `low` and `high` and equal to neither.
    /// `None` if they are neighbours, or if there is no order.
    fn between(&self, _low: &Self::Letter, _high: &Self::Letter) -> Option<Self::Letter> {
        None
    }

    /// The letters from `low` to `high`, both included; empty if `low` is the greater.
    /// `None` if there is no order.
    fn range(&self, _low: &Self::Letter, _high: &Self::Letter) -> Option<Self::Predicate> {
        None
    }

    /// The whole alphabet, if it has at most `limit` letters.
    fn letters(&self, _limit: usize) -> Option<Vec<Self::Letter>> {
        None
    }

    /// The letters that systems are likeliest to single out, such as well-known ports or the full hours
    /// of a week, likeliest first and the same on every call. Where the alphabet is too big to try in
    /// full, testers try the first 1,000 of them from every state.
    fn notable_letters(&self) -> Vec<Self::Letter> {
        Vec::new()
    }

    /// Λ*'s partition function: widens disjoint groups of letters, not all of them empty, into one
    /// predicate each, so that every letter is in just one. An error says why the algebra has none.
    ///
    /// The default cuts an ordered alphabet halfway between the letters given. Without an order it
    /// gives every other letter to the largest group, which suits only finite or cofinite guards.
    fn partition(&self, groups: &[Vec<Self::Letter>]) -> Result<Vec<Self::Predicate>, String> {
        Ok(guards::partition(self, groups))
    }

    /// A new learner for one guard. The default is [`guards::derived_learner`].
    fn guard_learner(&self) -> Box<dyn GuardLearner<Self>>
    where
        Self: Sized,
    {
        guards::derived_learner(self)
    }

    /// A word's JSON form: a string of characters, or else a list of letters. Leave it as it is:
    /// oracles and files always get this form.
    fn word_to_json(&self, word: &[Self::Letter]) -> Value {
        let letters: Vec<Value> = word.iter().map(|letter| self.letter_to_json(letter)).collect();
        if self.words_are_strings() {
            letters.iter().filter_map(Value::as_str).collect::<String>().into()
        } else {
            letters.into()
        }
    }

    /// Reads that form, or says why the value is not a word. Leave it as it is too.
    fn word_from_json(&self, json: &Value) -> Result<Vec<Self::Letter>, String> {
        match json {
            Value::String(text) if self.words_are_strings() => text
                .chars()
                .map(|letter| self.letter_from_json(&letter.to_string().into()))
                .collect(),
            Value::Array(letters) => {
                letters.iter().map(|letter| self.letter_from_json(letter)).collect()
            }
            _ if self.words_are_strings() => Err(format!("a word is a string, not {json}")),
            _ => Err(format!("a word is a list of letters, not {json}")),
        }
    }
}
