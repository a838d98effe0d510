//! Words as people type them.

use serde_json::Value;
use surmise_sdk::{Algebra, Error, Result, Word};

use super::symbols::Symbols;

/// A word, and the answer that is expected if its line gives one.
pub(crate) struct Line {
    pub word: Word,
    pub answer: Option<Value>,
}

/// Reads a line of `{"word", "answer"}`, or a bare word. One that starts as JSON does must be JSON, or a
/// slip in it would pass for another word.
pub(crate) fn parse_line(line: &str, symbols: &Symbols) -> Result<Line> {
    let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    let bare = |word| Line { word, answer: None };
    if !line.trim_start().starts_with(['"', '[', '{']) {
        return parse_word(line, symbols).map(bare);
    }
    match serde_json::from_str(line) {
        Ok(Value::Object(mut record)) => {
            let word =
                record.get("word").ok_or_else(|| Error::invalid("the line has no `word`"))?;
            let word = symbols.word_from_json(word)?;
            Ok(Line { word, answer: record.remove("answer").filter(|it| !it.is_null()) })
        }
        Ok(json) => symbols.word_from_json(&json).map(bare),
        Err(cause) => {
            let as_names = parse_word(line, symbols).ok().filter(|_| symbols.algebra().is_none());
            as_names.map(bare).ok_or_else(|| {
                Error::invalid(format!("the line is not JSON from column {} on", cause.column()))
                    .with_help(r#"write one word a line, as in ["a", "b"], or "ab" for characters"#)
            })
        }
    }
}

/// Reads a word in JSON, or as people type one.
pub(crate) fn parse_word(text: &str, symbols: &Symbols) -> Result<Word> {
    let json = serde_json::from_str::<Value>(text).ok();
    let pieces = |separator: fn(char) -> bool| {
        text.split(separator).map(str::trim).filter(|piece| !piece.is_empty())
    };
    let word = match symbols.algebra() {
        Some(algebra) if algebra.words_are_strings() => {
            json.filter(Value::is_string).unwrap_or_else(|| text.into())
        }
        _ if json.as_ref().is_some_and(Value::is_array) => json.unwrap_or_default(),
        Some(_) => pieces(|letter| letter == ',' || letter == ' ')
            .map(|piece| serde_json::from_str(piece).unwrap_or_else(|_| Value::from(piece)))
            .collect(),
        None => split_inputs(text, symbols).into(),
    };
    symbols.word_from_json(&word)
}

/// Takes the longest input's name that fits each time, since a name may itself hold spaces or commas.
fn split_inputs<'a>(text: &'a str, symbols: &Symbols) -> Vec<&'a str> {
    let separator = |letter: char| letter == ',' || letter.is_whitespace();
    let mut names = Vec::new();
    let mut rest = text.trim_start_matches(separator);
    while !rest.is_empty() {
        let fits = |name: &&String| {
            !name.is_empty()
                && rest
                    .strip_prefix(name.as_str())
                    .is_some_and(|after| after.chars().next().is_none_or(separator))
        };
        let known = symbols.inputs().iter().filter(fits).map(String::len).max();
        let (name, after) =
            rest.split_at(known.or_else(|| rest.find(separator)).unwrap_or(rest.len()));
        names.push(name);
        rest = after.trim_start_matches(separator);
    }
    names
}
