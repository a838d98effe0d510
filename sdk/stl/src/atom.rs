//! What a formula over the steps of a machine is made of: `input("NAME")`, `output(/regex/)` and
//! `amount > 500`.

use std::ops::Range;

use serde_json::Value;

use crate::Relation;

/// A condition on one step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Atom {
    /// What it looks at.
    pub side: Side,
    /// What it asks of that.
    pub test: Test,
    /// Where the test first stands in the formula's text.
    pub span: Range<usize>,
}

/// A part of a step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs)]
pub enum Side {
    Input,
    Output,
    /// The input's argument of this name.
    Argument(String),
}

/// What is asked of an input's or an output's name, or of an argument's value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Test {
    /// It is this one.
    Is(String),
    /// This regular expression matches somewhere in it. It has not been compiled.
    Matches(String),
    /// The value stands in this relation to a letter, which is in its JSON form.
    Compares(Relation, Value),
    /// A guard, in its JSON form, holds the value.
    In(Value),
}

/// The length of the regular expression that `text` starts with. It ends at a `/` before a `)`.
pub(crate) fn regex_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    text.char_indices().find_map(|(at, letter)| {
        let is_end = letter == '/' && !is_escaped && text[at + 1..].trim_start().starts_with(')');
        is_escaped = letter == '\\' && !is_escaped;
        is_end.then_some(at)
    })
}

/// The JSON value that `text` starts with, after any blanks, and where it ends.
pub(crate) fn value(text: &str) -> Option<(Value, usize)> {
    // A number or a word would not be taken to end at a bracket or an operator.
    let start = text.len() - text.trim_start().len();
    let is_bare = |letter: char| letter.is_alphanumeric() || "-+.".contains(letter);
    let end = text[start..].find(|letter| !is_bare(letter)).filter(|&length| length > 0);
    let part = end.map_or(text, |length| &text[..start + length]);
    let mut values = serde_json::Deserializer::from_str(part).into_iter();
    Some((values.next()?.ok()?, values.byte_offset()))
}

/// The relation that holds with its two sides exchanged.
pub(crate) fn mirrored(relation: Relation) -> Relation {
    match relation {
        Relation::Less => Relation::Greater,
        Relation::LessOrEqual => Relation::GreaterOrEqual,
        Relation::Greater => Relation::Less,
        Relation::GreaterOrEqual => Relation::LessOrEqual,
        symmetric => symmetric,
    }
}
