//! A log as its files have it, and what users can say about them.
//!
//! Invariant: all sessions of a log have one shape, and each text or letter is stored once.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use surmise_sdk::{Error, Result};
use unicode_normalization::UnicodeNormalization;

// How to read a log: keys under `[log]`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct LogFlags {
    /// The kind of file. Default: by its first lines.
    pub format: Option<LogFormat>,
    /// The column that says which session a row belongs to. Default: `trace`, `session`, `case`,
    /// `connection` or `run`, each also with `_id`, or else `id`.
    pub trace_column: Option<String>,
    /// The column of inputs. Default: `input`, `request`, `command`, `action`, `event` or `activity`.
    pub input_column: Option<String>,
    /// The column of outputs. Default: `output`, `response`, `reply`, `answer`, `result` or `status`.
    pub output_column: Option<String>,
    /// In a table with no outputs, the column of each session's label or verdict. Default: `label`, `class`
    /// or `accepted`.
    pub label_column: Option<String>,
    /// In a table with no inputs, the column of raw text that `rules` find both in. Default: `message`.
    pub message_column: Option<String>,
    /// The column that puts a session's rows in order. Default: `time`, `timestamp`, `t`, `datetime`, `step`
    /// or `seq`; without one, the file's order.
    pub time_column: Option<String>,
    /// How times are written: a `strftime` pattern, `number`, or `excel`. Default: as the column shows.
    pub time_format: Option<String>,
    /// Columns to leave out, though they have one of the usual names.
    #[serde(default)]
    pub ignore: Vec<String>,
    /// The names of the columns of a table that has no header.
    #[schemars(length(min = 1))]
    pub columns: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    /// A line of JSON for each session, with its `word` and `answer`, or for each event.
    Jsonl,
    /// A row for each event, separated by commas, tabs, semicolons or bars.
    Table,
    /// Such a table in an Excel workbook.
    Xlsx,
    /// A line for each word: its label, its length and its letters.
    Abbadingo,
    /// Lines of raw text, for `rules` to read.
    Text,
}

/// A position in [`RawLog::values`].
pub type ValueId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub input: ValueId,
    /// In a log of steps.
    pub output: Option<ValueId>,
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    pub name: Option<String>,
    /// A position in [`RawLog::files`].
    pub file: usize,
    pub line: u32,
    pub events: Vec<Event>,
    /// In a log of words.
    pub label: Option<ValueId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Each event has an input and an output.
    Steps,
    /// Each event is a raw text, in the place of its input.
    Messages,
    /// Each session has a label or a verdict.
    Words,
}

#[derive(Default)]
pub struct RawLog {
    pub files: Vec<String>,
    pub sessions: Vec<Session>,
    pub values: Vec<Value>,
    /// `None` while there is no session.
    pub shape: Option<Shape>,
    /// Whether its words are written as strings of characters.
    pub has_strings: bool,
    /// What a journal's header says of the alphabet.
    pub alphabet: Value,
    pub warnings: Vec<String>,
    by_text: FxHashMap<Box<str>, ValueId>,
    by_json: FxHashMap<Box<str>, ValueId>,
}

impl RawLog {
    pub fn text(&mut self, text: &str) -> ValueId {
        if let Some(&known) = self.by_text.get(text) {
            return known;
        }
        self.by_text.insert(text.into(), self.values.len() as ValueId);
        self.values.push(text.into());
        self.values.len() as ValueId - 1
    }

    /// Parses each spelling of a value once.
    pub(crate) fn json(&mut self, json: &str) -> Result<ValueId> {
        if let Some(&known) = self.by_json.get(json) {
            return Ok(known);
        }
        let id = match serde_json::from_str(json).map_err(Error::invalid)? {
            Value::String(text) => self.text(&text),
            other => {
                self.values.push(other);
                self.values.len() as ValueId - 1
            }
        };
        self.by_json.insert(json.into(), id);
        Ok(id)
    }

    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id as usize]
    }

    pub fn place(&self, session: &Session, line: u32) -> String {
        format!("{}:{line}", self.files[session.file])
    }

    /// The file that is being read.
    pub(crate) fn file(&self) -> &str {
        self.files.last().map_or("", String::as_str)
    }

    pub(crate) fn here(&self, line: u32) -> String {
        format!("{}:{line}", self.file())
    }

    pub(crate) fn warn(&mut self, warning: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {warning}", self.file()));
    }

    /// Adds a session of the file that is being read.
    pub(crate) fn add(&mut self, shape: Shape, session: Session) -> Result<()> {
        if *self.shape.get_or_insert(shape) != shape {
            let describe = |shape| match shape {
                Shape::Steps => "an output for each input",
                Shape::Messages => "raw messages",
                Shape::Words => "one answer for a whole word",
            };
            let first = &self.sessions[0];
            let (earlier, place) = (self.shape.map_or("", describe), self.place(first, first.line));
            let message = format!("this trace has {}, but {place} has {earlier}", describe(shape));
            return Err(Error::invalid(message).in_file(self.here(session.line)));
        }
        self.sessions.push(Session { file: self.files.len() - 1, ..session });
        Ok(())
    }

    /// Makes verdicts of the labels of the sessions from `first` on, if they all read as such.
    pub(crate) fn read_verdicts(&mut self, first: usize) -> Result<()> {
        let verdict = |value: &Value| match value.as_str()?.to_lowercase().as_str() {
            "1" | "true" | "accept" | "accepted" => Some(true),
            "0" | "false" | "reject" | "rejected" => Some(false),
            _ => None,
        };
        let verdicts = self.sessions[first..].iter().map(|it| verdict(self.value(it.label?)));
        if let Some(verdicts) = verdicts.collect::<Option<Vec<bool>>>() {
            let ids = [self.json("false")?, self.json("true")?];
            for (session, verdict) in self.sessions[first..].iter_mut().zip(verdicts) {
                session.label = Some(ids[usize::from(verdict)]);
            }
        }
        Ok(())
    }
}

/// A warning if two of these different names are most likely one, spelt in two ways.
pub fn lookalikes<'a>(nouns: &str, mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut folded = FxHashMap::default();
    names.find_map(|name| {
        let bare =
            name.trim_end_matches('.').nfkc().filter(|it| !it.is_whitespace() && !it.is_control());
        let other = folded.insert(String::from_iter(bare.flat_map(char::to_lowercase)), name)?;
        Some(format!("the {nouns} {other:?} and {name:?} look alike, but count as two"))
    })
}
