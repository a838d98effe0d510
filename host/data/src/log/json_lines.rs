//! Lines of `{"word", "answer"}`, as a journal or `surmise sample` has them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use surmise_sdk::{Error, Result};
use surmise_text::count;

use super::json_events::{self, not_json};
use crate::events::{Event, LogFlags, RawLog, Session, Shape, ValueId};
use crate::source::lines;

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(borrow)]
    word: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_null")]
    answer: Option<&'a RawValue>,
    #[serde(borrow)]
    trace: Option<&'a RawValue>,
    /// In a journal, how many steps are those of an earlier line, whose run this one went on with.
    #[serde(default)]
    kept: usize,
}

fn even_null<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(json).map(Some)
}

pub(super) fn read(text: &str, flags: &LogFlags, log: &mut RawLog) -> Result<()> {
    let mut lines = lines(text).peekable();
    let (number, first) = lines.peek().copied().unwrap_or_default();
    let mut first: Value =
        serde_json::from_str(first).map_err(|it| not_json(&it).in_file(log.here(number)))?;
    let is_journal = first["format"] == "surmise-journal";
    if is_journal {
        log.alphabet = first["alphabet"].take();
        lines.next();
    } else if first.get("word").is_none() {
        return json_events::read(text, flags, log);
    }
    let (mut runs, mut unanswered) = (FxHashMap::default(), 0);
    while let Some((number, line)) = lines.next() {
        let record = match serde_json::from_str::<Record<'_>>(line) {
            Err(cause) if is_journal && cause.is_eof() && lines.peek().is_none() => {
                log.warn(format!(
                    "line {number} was left out, since the run that wrote it was cut off"
                ));
                break;
            }
            Ok(record) if line.starts_with('{') => record,
            Ok(_) => {
                return Err(Error::invalid("the line is no JSON object").in_file(log.here(number)));
            }
            Err(cause) => return Err(not_json(&cause).in_file(log.here(number))),
        };
        let Some((shape, session)) =
            session(&record, number, log).map_err(|it| it.in_file(log.here(number)))?
        else {
            unanswered += 1;
            continue;
        };
        if is_journal && shape == Shape::Steps {
            // One run must not vote twice.
            let earlier =
                session.events.get(..record.kept).and_then(|kept| runs.remove(&fingerprint(kept)));
            runs.insert(fingerprint(&session.events), earlier.unwrap_or(log.sessions.len()));
            if let Some(earlier) = earlier {
                log.sessions[earlier].events.extend(&session.events[record.kept..]);
                continue;
            }
        }
        log.add(shape, session)?;
    }
    if unanswered > 0 {
        log.warn(format!("left out {} whose answer is `null`", count(unanswered, "word")));
    }
    Ok(())
}

fn fingerprint(events: &[Event]) -> (usize, u64) {
    let steps = Vec::from_iter(events.iter().map(|event| (event.input, event.output)));
    (steps.len(), FxBuildHasher.hash_one(steps))
}

/// `None` if it has no answer. A trace ends before its first output that is `null`.
fn session(record: &Record<'_>, line: u32, log: &mut RawLog) -> Result<Option<(Shape, Session)>> {
    let missing = |key| Error::invalid(format!("the line has no `{key}`"));
    let word = record.word.ok_or_else(|| missing("word"))?.get();
    let answer = record.answer.ok_or_else(|| missing("answer"))?.get();
    let inputs = match serde_json::from_str::<String>(word) {
        Ok(text) => {
            log.has_strings = true;
            text.chars().map(|letter| log.text(letter.encode_utf8(&mut [0; 4]))).collect()
        }
        Err(_) => list(word, log)?.ok_or_else(|| Error::invalid("a word is a list or a string"))?,
    };
    let name = record
        .trace
        .map(|name| serde_json::from_str(name.get()).unwrap_or_else(|_| name.get().to_string()));
    let mut session = Session { name, line, ..Session::default() };
    let Some(outputs) = list(answer, log)? else {
        let label = log.json(answer)?;
        session.events.extend(inputs.into_iter().map(|input| Event { input, output: None, line }));
        session.label = Some(label);
        return Ok((!log.value(label).is_null()).then_some((Shape::Words, session)));
    };
    if outputs.len() != inputs.len() {
        let (inputs, outputs) = (count(inputs.len(), "input"), count(outputs.len(), "output"));
        return Err(Error::invalid(format!("the word has {inputs}, but the answer has {outputs}")));
    }
    let steps = inputs.into_iter().zip(outputs).take_while(|step| !log.value(step.1).is_null());
    session.events.extend(steps.map(|(input, output)| Event { input, output: Some(output), line }));
    Ok(Some((Shape::Steps, session)))
}

/// `None` if it is no list.
fn list(json: &str, log: &mut RawLog) -> Result<Option<Vec<ValueId>>> {
    let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) else { return Ok(None) };
    items.into_iter().map(|item| log.json(item.get())).collect::<Result<_>>().map(Some)
}
