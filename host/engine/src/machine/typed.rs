//! Words as people type them.

use serde_json::{Map, Value, json};
use surmise_sdk::{Algebra, Error, Result, Word};

use super::symbols::Symbols;

/// A word, and the answer that is expected if its line gives one.
pub(crate) struct Line {
    pub word: Word,
    pub answer: Option<Value>,
    /// If the line has no `answer`, a key that may have been meant for it.
    pub stray: Option<String>,
}

/// Reads a line of `{"word", "answer"}`, or a bare word. One that starts as JSON does must be JSON, or a
/// slip in it would pass for another word.
pub(crate) fn parse_line(line: &str, symbols: &Symbols) -> Result<Line> {
    let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    let bare = |word| Line { word, answer: None, stray: None };
    if !line.trim_start().starts_with(['"', '[', '{']) {
        return parse_word(line, symbols).map(bare);
    }
    match serde_json::from_str(line) {
        Ok(Value::Object(mut record)) => {
            let word =
                record.get("word").ok_or_else(|| Error::invalid("the line has no `word`"))?;
            let word = symbols.word_from_json(word)?;
            // `find` and `audit` have their own names for it.
            let answer =
                ["answer", "outputs", "label"].into_iter().find_map(|key| record.remove(key));
            let stray = record.keys().find(|key| *key != "word" && answer.is_none()).cloned();
            Ok(Line { word, answer: answer.filter(|it| !it.is_null()), stray })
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

/// The letters of a line in JSON, whether the alphabet has them or not.
pub(crate) fn loose_letters(line: &str, symbols: &Symbols) -> Option<Vec<Value>> {
    let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    let word = match serde_json::from_str(line) {
        Ok(Value::Object(mut record)) => record.remove("word")?,
        Err(_) if line.trim_start().starts_with(['"', '[', '{']) => return None,
        _ => typed_word(line, symbols).ok()?,
    };
    match word {
        Value::Array(letters) => Some(letters),
        Value::String(text) if symbols.algebra()?.words_are_strings() => {
            Some(text.chars().map(|letter| letter.to_string().into()).collect())
        }
        _ => None,
    }
}

/// Reads a word in JSON, or as people type one.
pub(crate) fn parse_word(text: &str, symbols: &Symbols) -> Result<Word> {
    symbols.word_from_json(&typed_word(text, symbols)?)
}

fn typed_word(text: &str, symbols: &Symbols) -> Result<Value> {
    let json = serde_json::from_str::<Value>(text).ok();
    let pieces = |separator: fn(char) -> bool| {
        text.split(separator).map(str::trim).filter(|piece| !piece.is_empty())
    };
    Ok(match symbols.algebra() {
        Some(algebra) if algebra.words_are_strings() => {
            json.filter(Value::is_string).unwrap_or_else(|| text.into())
        }
        _ if json.as_ref().is_some_and(Value::is_array) => json.unwrap_or_default(),
        Some(_) => pieces(|letter| letter == ',' || letter == ' ')
            .map(|piece| serde_json::from_str(piece).unwrap_or_else(|_| Value::from(piece)))
            .collect(),
        None => split_inputs(text, symbols)?.into(),
    })
}

/// Takes the longest input's name that fits each time, since a name may itself hold spaces or commas.
fn split_inputs(text: &str, symbols: &Symbols) -> Result<Vec<Value>> {
    let separator = |letter: char| letter == ',' || letter.is_whitespace();
    let ends_name = |letter| separator(letter) || letter == '(' && symbols.arguments.is_some();
    let mut letters = Vec::new();
    let mut rest = text.trim_start_matches(separator);
    while !rest.is_empty() {
        let fits = |name: &&String| {
            let after = rest.strip_prefix(name.as_str()).filter(|_| !name.is_empty());
            after.is_some_and(|after| after.chars().next().is_none_or(ends_name))
        };
        let known = symbols.inputs().iter().filter(fits).map(String::len).max();
        let name;
        (name, rest) = rest.split_at(known.or_else(|| rest.find(ends_name)).unwrap_or(rest.len()));
        letters.push(match rest.strip_prefix('(') {
            Some(inside) => {
                let names = symbols.argument_names(symbols.named_input(name)?.index());
                let arguments;
                (arguments, rest) = split_arguments(inside, &names).map_err(|cause| {
                    Error::invalid(format!("the arguments of {name:?} {cause}"))
                })?;
                json!({ "input": name, "arguments": arguments })
            }
            None => name.into(),
        });
        rest = rest.trim_start_matches(separator);
    }
    Ok(letters)
}

/// Reads `amount=137, to=bob)`, or `137)` for an only argument, and returns what follows. A value that is no
/// JSON is a string.
fn split_arguments<'a>(
    mut rest: &'a str,
    names: &[&str],
) -> Result<(Map<String, Value>, &'a str), String> {
    const UNCLOSED: &str = "have no closing `)`";
    let mut arguments = Map::new();
    loop {
        rest = rest.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace());
        if let Some(after) = rest.strip_prefix(')') {
            return Ok((arguments, after));
        }
        let name = match rest
            .find(['=', ',', ')', '"', '[', '{'])
            .map(|at| rest.split_at(at))
            .ok_or(UNCLOSED)?
        {
            (name, after) if after.starts_with('=') => {
                rest = after[1..].trim_start();
                name.trim().into()
            }
            _ => match names {
                [only] => String::from(*only),
                [] => return Err("must be left out: it has no argument".into()),
                _ => return Err(format!("need their names, as in `{}=…`", names.join("=…, "))),
            },
        };
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let (value, length) = match values.next() {
            Some(Ok(value)) if rest.starts_with(['"', '[', '{']) => (value, values.byte_offset()),
            _ => {
                let bare = &rest[..rest.find([',', ')']).ok_or(UNCLOSED)?];
                (serde_json::from_str(bare).unwrap_or_else(|_| bare.trim().into()), bare.len())
            }
        };
        if arguments.insert(name.clone(), value).is_some() {
            return Err(format!("give `{name}` twice"));
        }
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fixtures::{ALPHABETS, mangled, seeded};

    const LINES: [&str; 6] = [
        r#"PAY(n=137, to="a,b") SET(5), GO ON GO"#,
        "GO ON,GO SET( n = 1 )PAY(to=bob,n=0)",
        r#"["GO", {"input": "SET", "arguments": {"n": 9}}]"#,
        r#"{"word": ["GO"], "answer": ["x"]}"#,
        r#"{"word": "a\u0041", "label": "x"}"#,
        "1, 20 999",
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_mangled_line_is_refused_or_gives_a_word_that_reads_back(line in mangled(&LINES, "()[]{}\"\\=,: n09-.eé\u{a0}\u{feff}")) {
            ALPHABETS.with(|alphabets| alphabets.iter().try_for_each(|symbols| {
                let loose = loose_letters(&line, symbols);
                if let Ok(Line { word, .. }) = parse_line(&line, symbols) {
                    prop_assert!(loose.is_none_or(|letters| letters.len() == word.len()));
                    prop_assert_eq!(parse_word(&symbols.word_to_json(&word).to_string(), symbols).unwrap(), word);
                }
                Ok(())
            }))?;
        }
    }
}
