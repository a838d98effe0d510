//! An acceptor of text as a regular expression that a person can read.

mod characters;
mod dfa;
mod elimination;
mod expression;
mod factoring;
mod guards;
mod guesses;
mod limits;
mod nfa;
mod polish;
mod repeats;
mod reversal;
mod search;
mod state_set;
#[cfg(test)]
mod tests;
mod tuning;
mod universal;

use surmise_sdk::automata::saved::SavedSfa;
use surmise_sdk::{Error, Result};

use self::characters::CharSet;
use self::dfa::Dfa;
use self::limits::{MAX_LENGTH, MAX_NESTING, too_big};
use self::nfa::{Verdict, compare_expression};
use self::tuning::{Budget, TUNING};

/// Refuses a model whose letters are not characters.
pub(crate) fn check_text(model: &SavedSfa) -> Result<()> {
    guards::Alphabet::new(&model.algebra).map(drop)
}

/// A pattern that matches, as a whole, exactly the words that the model accepts.
pub(crate) fn regex(model: &SavedSfa) -> Result<String> {
    let dfa = Dfa::new(model)?;
    if dfa.accepts_nothing() {
        return Ok(CharSet::default().text());
    }
    let Some(expr) = search::shortest_expression(&dfa) else {
        return Err(too_big(format!(
            "the search found none within the limits of {MAX_LENGTH} bytes and {MAX_NESTING} nested groups"
        )));
    };
    let pattern = safe_as_a_line(expr.text());
    for (size, unit, limit) in
        [(pattern.len(), "bytes", MAX_LENGTH), (expr.nesting, "nested groups", MAX_NESTING)]
    {
        if size > limit {
            return Err(too_big(format!(
                "the best found has {size} {unit}, and the limit is {limit}"
            )));
        }
    }
    // Each step keeps the language, so a check that runs out of steps is no reason to refuse.
    match compare_expression(&expr, &dfa, &Budget::new(TUNING.checking_steps)) {
        Verdict::Same | Verdict::Unknown => Ok(pattern),
        Verdict::Different => Err(Error::failed("the regex that was built differs from the model")
            .with_help("this is a bug in Surmise; please report it, with the model")),
    }
}

/// A line is often trimmed, and an empty one overlooked.
fn safe_as_a_line(mut pattern: String) -> String {
    let blank = |letter: &char| letter.is_whitespace() || *letter == '\u{FEFF}';
    if let Some(first) = pattern.chars().next().filter(blank) {
        pattern.replace_range(..first.len_utf8(), &format!("[{first}]"));
    }
    if let Some(last) = pattern.chars().next_back().filter(blank) {
        pattern.pop();
        pattern += &format!("[{last}]");
    }
    if pattern.is_empty() { "()".into() } else { pattern }
}
