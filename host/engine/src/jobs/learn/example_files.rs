//! `[examples] file` and `tokens_file`.

use std::path::Path;

use indexmap::IndexSet;
use serde_json::Value;
use surmise_sdk::files::read_text;
use surmise_sdk::{Algebra, Error, Result, Word};

use super::dictionary;
use crate::machine::{Symbols, parse_word};
use surmise_text::count;

/// The most words or tokens in a file. Each word is asked, and each token is tried in many places.
const MAX_ENTRIES: usize = 100_000;
/// Far more than a tester can use, and far less than the teacher refuses.
const MAX_LINE_BYTES: usize = 1 << 16;

/// A file's lines that are not blank, or the items of its one JSON list, with their numbers.
struct Lines<'a> {
    path: &'a Path,
    is_list: bool,
    lines: Vec<(usize, String)>,
}

impl<'a> Lines<'a> {
    fn read(path: &'a Path, symbols: &Symbols) -> Result<Self> {
        if !path.exists() {
            return Err(Error::invalid(format!("there is no file {}", path.display()))
                .with_help("paths are relative to the pipeline file"));
        }
        let text = read_text(path)?.replace("\r\n", "\n");
        let list = list_as_lines(&text, path, symbols);
        let mut file = Self { path, is_list: list.is_some(), lines: Vec::new() };
        let text = list.unwrap_or(text);
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            // Files that were joined keep a byte order mark each.
            let line = line.trim_start_matches('\u{feff}');
            if line.trim().is_empty() {
                continue;
            } else if line.len() > MAX_LINE_BYTES {
                return Err(file.blame(number, Error::invalid("the line is longer than 64 KiB")));
            } else if file.lines.len() == MAX_ENTRIES {
                let excess = format!("the file has more than {}", count(MAX_ENTRIES, "line"));
                return Err(file.blame(number, Error::invalid(excess)));
            }
            file.lines.push((number, line.into()));
        }
        file.warn_of_text_in_json(symbols);
        Ok(file)
    }

    /// Any text is a word of characters, so a slip in a JSON file would pass for one.
    fn warn_of_text_in_json(&self, symbols: &Symbols) {
        if is_named_json(self.path)
            && has_text_words(symbols)
            && let Some((number, _)) =
                self.iter().find(|(_, line)| serde_json::from_str::<String>(line).is_err())
        {
            let path = self.path.display();
            tracing::warn!("{path}:{number} is no JSON string, so such lines are read as text");
        }
    }

    fn blame(&self, number: usize, error: Error) -> Error {
        let separator = if self.is_list { ", item " } else { ":" };
        error.in_file(format!("{}{separator}{number}", self.path.display()))
    }

    fn iter(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.lines.iter().map(|(number, line)| (*number, line.as_str()))
    }

    /// Leaves out repeats, and refuses a file that gives nothing.
    fn distinct(&self, words: impl IntoIterator<Item = Word>, noun: &str) -> Result<Vec<Word>> {
        let words: IndexSet<Word> = words.into_iter().collect();
        if words.is_empty() {
            let message = format!("the file holds no {noun} that can be used");
            return Err(Error::invalid(message).in_file(self.path.display()));
        }
        Ok(words.into_iter().collect())
    }
}

fn is_named_json(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["json", "jsonl", "ndjson"].iter().any(|name| extension.eq_ignore_ascii_case(name))
}

fn has_text_words(symbols: &Symbols) -> bool {
    symbols.algebra().is_some_and(|algebra| algebra.words_are_strings())
}

/// A file that is one JSON list of words, with a word on each line. A list on a single line may be a
/// word itself, so then the file's name decides.
fn list_as_lines(text: &str, path: &Path, symbols: &Symbols) -> Option<String> {
    let items: Vec<Value> = serde_json::from_str(text).ok()?;
    let is_word = if has_text_words(symbols) { Value::is_string } else { Value::is_array };
    let is_meant = text.trim().contains(['\n', '\r'])
        || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    (is_meant && items.iter().all(is_word))
        .then(|| items.iter().map(|item| format!("{item}\n")).collect())
}

/// One word a line, in JSON or as people type one. Those past `word_length` are left out.
/// Spaces around a word may be meant or left by an editor, so the system is asked both ways.
pub(super) fn words(
    path: &Path,
    symbols: &Symbols,
    word_length: Option<usize>,
) -> Result<Vec<Word>> {
    let file = Lines::read(path, symbols)?;
    let read =
        |(number, line)| parse_word(line, symbols).map_err(|error| file.blame(number, error));
    let mut words: Vec<Word> =
        file.iter().map(|(number, line)| read((number, line.trim()))).collect::<Result<_>>()?;
    words.extend(file.iter().filter(|(_, line)| line.trim() != *line).flat_map(read));
    let (fitting, long): (Vec<Word>, Vec<Word>) =
        words.into_iter().partition(|word| word_length.is_none_or(|limit| word.len() <= limit));
    if !long.is_empty() {
        let (words, path) = (count(long.len(), "word"), path.display());
        tracing::warn!("left out {words} of {path}, as longer than `limits.word_length`");
    }
    file.distinct(fitting, "word")
}

/// One token a line, or a fuzzer's dictionary.
pub(super) fn tokens(path: &Path, symbols: &Symbols) -> Result<Vec<Word>> {
    let file = Lines::read(path, symbols)?;
    let lines = file.iter().map(|(number, line)| (number, line.trim()));
    let entries = lines.clone().filter(|(_, line)| !line.starts_with('#'));
    let quoted = entries.clone().filter(|(_, line)| dictionary::is_entry(line)).count();
    let tokens = if 2 * quoted > entries.clone().count() {
        dictionary_tokens(&file, entries, symbols)?
    } else {
        // `#` and `#include` are tokens, and `# keywords` is a comment.
        let listed = lines.filter(|(_, line)| !line.starts_with("# "));
        let read = |(number, line): (usize, &str)| {
            let token = if dictionary::is_entry(line) {
                dictionary::value(line).and_then(|bytes| spell(&bytes, symbols))
            } else {
                parse_word(line, symbols)
            };
            token.map_err(|error| file.blame(number, error))
        };
        listed.map(read).collect::<Result<_>>()?
    };
    let tokens = file.distinct(tokens.into_iter().filter(|token| !token.is_empty()), "token")?;
    for token in &tokens {
        tracing::trace!(word = %symbols.word_to_json(token), "token");
    }
    Ok(tokens)
}

/// A dictionary was written for another tool, so entries outside the alphabet are no fault of its.
fn dictionary_tokens<'a>(
    file: &Lines<'_>,
    entries: impl Iterator<Item = (usize, &'a str)>,
    symbols: &Symbols,
) -> Result<Vec<Word>> {
    let (mut tokens, mut misfits) = (Vec::new(), Vec::new());
    for (number, line) in entries {
        let bytes = dictionary::value(line).map_err(|error| file.blame(number, error))?;
        match spell(&bytes, symbols) {
            Ok(token) => tokens.push(token),
            Err(error) => misfits.push((number, error)),
        }
    }
    if let Some((number, error)) = misfits.first() {
        let (entries, path) = (count(misfits.len(), "entry"), file.path.display());
        tracing::warn!(
            "left out {entries} of {path}, as outside the alphabet; on line {number}, {}",
            error.message()
        );
    }
    Ok(tokens)
}

/// The word that an entry's bytes stand for: their text, or each byte as a letter, or names of inputs.
fn spell(bytes: &[u8], symbols: &Symbols) -> Result<Word> {
    let text: String = match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => bytes.iter().copied().map(char::from).collect(),
    };
    match symbols.algebra() {
        Some(algebra) if algebra.words_are_strings() => symbols.word_from_json(&text.into()),
        Some(_) => symbols.word_from_json(&bytes.into()).or_else(|_| parse_word(&text, symbols)),
        None => parse_word(&text, symbols),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fixtures::{ALPHABETS, mangled, seeded};

    const FILES: [&str; 5] = [
        "GO ON GO\r\n\n SET(5) \n[\"GO\"]\n",
        "[\n[\"GO\"],\n[1, 2]\n]",
        "[\"let\",\n \"a\\n\"]",
        "# keywords\nkw=\"GO\"\nb@1 = \"\\x00\\xff\\\"\"\n\"12\"\n",
        "\u{feff}#if\n1 2\n\"GO\"\n",
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_mangled_file_gives_some_words_or_is_refused_by_name(text in mangled(&FILES, "\n\r \"\\[],#=x0fé"), alphabet in 0..4usize) {
            let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
            std::fs::write(&path, text).unwrap();
            for read in ALPHABETS.with(|all| [words(&path, &all[alphabet], Some(3)), tokens(&path, &all[alphabet])]) {
                match read {
                    Ok(words) => prop_assert!(!words.is_empty()),
                    Err(error) => prop_assert!(error.place().is_some_and(|it| it.starts_with(path.to_str().unwrap())), "{}", error),
                }
            }
        }
    }
}
