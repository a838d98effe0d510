//! The format of the Abbadingo and STAMINA competitions. A header has the numbers of words and letters. Each
//! later line has a label, a length, and that many letters.

use surmise_sdk::{Error, Result};
use surmise_text::count;

use crate::cells::quote;
use crate::events::{Event, RawLog, Session, Shape};
use crate::source::lines;

/// The labels of words whose answer is kept secret.
const UNLABELLED: [&str; 2] = ["-1", "?"];

/// The number of words that a header announces.
pub(super) fn header(line: &str) -> Option<usize> {
    match Vec::from_iter(line.split_whitespace().take(3).map(|it| it.parse().ok()))[..] {
        [words, Some(_)] => words,
        _ => None,
    }
}

pub(super) fn read(text: &str, log: &mut RawLog) -> Result<()> {
    let (mut lines, first) = (lines(text), log.sessions.len());
    let (number, line) = lines.next().unwrap_or_default();
    let announced = header(line).ok_or_else(|| {
        Error::invalid("an Abbadingo file starts with its numbers of words and letters")
            .in_file(log.here(number))
    })?;
    let mut unlabelled = 0;
    for (number, line) in lines {
        let mut cells = line.split_whitespace();
        let (label, length) = (cells.next().unwrap_or_default(), cells.next().unwrap_or_default());
        let events = Vec::from_iter(cells.map(|it| Event {
            input: log.text(it),
            output: None,
            line: number,
        }));
        if length.parse() != Ok(events.len()) {
            let (length, letters) = (quote(length), count(events.len(), "letter"));
            return Err(Error::invalid(format!(
                "the word's length is given as {length}, but it has {letters}"
            ))
            .in_file(log.here(number))
            .with_help("a line has a label, a length, and then the letters"));
        } else if UNLABELLED.contains(&label) {
            unlabelled += 1;
            continue;
        }
        let label = Some(log.text(label));
        log.add(Shape::Words, Session { line: number, events, label, ..Session::default() })?;
    }
    let found = log.sessions.len() - first + unlabelled;
    if found != announced {
        log.warn(format!(
            "the header announces {}, but there are {found}",
            count(announced, "word")
        ));
    }
    if unlabelled > 0 {
        log.warn(format!(
            "left out {} labelled `-1` or `?`, which means no label",
            count(unlabelled, "word")
        ));
    }
    log.read_verdicts(first)
}
