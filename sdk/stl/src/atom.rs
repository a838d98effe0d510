//! What a formula over the steps of a machine is made of: `input("NAME")` and `output(/regex/)`.

use std::ops::Range;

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

/// A half of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs)]
pub enum Side {
    Input,
    Output,
}

/// What is asked of an input's or an output's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Test {
    /// It is this one.
    Is(String),
    /// This regular expression matches somewhere in it. It has not been compiled.
    Matches(String),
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
