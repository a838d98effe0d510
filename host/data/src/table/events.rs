//! A table of events: when something was the matter with a recording.

use std::path::Path;

use surmise_sdk::{Error, Result};

use super::header::{self, SEPARATORS};
use super::roles::{is_named, roles};
use super::split::Text;
use super::whole::Written;
use crate::cells::{self, Numbers};
use crate::flags::{Columns, DataFlags};
use crate::time::{Clock, Days, Origin};

const MAX_EVENTS: usize = 1_000_000;

pub struct Event {
    pub place: String,
    pub trace: Option<String>,
    pub start: Origin,
    pub end: Origin,
    pub label: String,
}

pub(crate) fn events(
    text: &str,
    written: Written,
    path: &Path,
    columns: &Columns,
) -> Result<Vec<Event>> {
    let separators = if written == Written::FromSheet { b"," } else { SEPARATORS };
    let (file, text) = (path.display().to_string(), Text { arrived: text, is_whole: true });
    let mut flags = DataFlags::default();
    flags.purpose.columns = Columns { names: None, time: None, ..columns.clone() };
    let needed =
        "a table of events has the columns `start`, `end` and `label`, and may have `trace`";
    let header = header::find(text, separators, &file, &flags).ok().flatten();
    let header = header
        .ok_or_else(|| Error::invalid("there is no header").in_file(&file).with_help(needed))?;
    let named = |usual: &[&str]| {
        usual.iter().find_map(|usual| header.names.iter().position(|name| is_named(name, usual)))
    };
    let required = |usual: &[&str]| {
        let error = Error::invalid(format!("there is no column `{}`", usual[0]));
        named(usual)
            .ok_or_else(|| error.in_file(format!("{file}:{}", header.line)).with_help(needed))
    };
    let (start, end) =
        (required(&["start", "start_time", "from"])?, required(&["end", "end_time", "to"])?);
    let label = required(&["label", "class"])?;
    // Here, `id` more likely numbers the events.
    let trace =
        roles(&flags)[0].find(&header.names).filter(|&it| !is_named(&header.names[it], "id"));
    let trace = trace.or_else(|| named(&["recording", "file"]));

    let (mut rows, mut splitter) = (Vec::new(), header.splitter.clone());
    loop {
        let here = |error: Error, line| error.in_file(format!("{file}:{line}"));
        let line = match splitter.next(text) {
            Ok(Some(line)) if line.is_blank() || line.trimmed().eq(&header.names) => continue,
            Ok(Some(line)) => line,
            Ok(None) => break,
            Err(error) => return Err(here(error, splitter.position.line())),
        };
        if line.trimmed().skip(header.names.len()).any(|cell| !cell.is_empty()) {
            return Err(here(
                Error::invalid("this row has more cells than the header"),
                line.number,
            ));
        } else if rows.len() == MAX_EVENTS {
            return Err(here(Error::invalid("there are over a million events"), line.number));
        }
        let cell = |column| line.cell(column).trim().to_string();
        rows.push((line.number, [start, end, label].map(cell), trace.map(cell)));
    }
    let times = rows.iter().flat_map(|(_, [start, end, _], _)| [start.clone(), end.clone()]);
    let (mut clock, mut numbers) =
        (Clock::new(times, false, &flags), Numbers::new(columns.decimal_comma));
    clock.has_seen_all();
    let event = |(line, [start, end, label], trace): (u64, [String; 3], Option<String>)| {
        let (place, mut days) = (format!("{file}:{line}"), Days::default());
        let mut time = |cell: &str| {
            clock.read(cell, line, &mut numbers, &mut days).map_err(|it| it.in_file(&place))
        };
        let (start, end) = (time(&start)?, time(&end)?);
        let refuse = |cause: &str| Error::invalid(cause).in_file(&place);
        if end.since(&start).is_some_and(|length| length < 0.0) {
            return Err(refuse("this event ends before it starts"));
        }
        let label = cells::label(&label).ok_or_else(|| refuse("this event has no label"))?;
        Ok(Event { place, trace: trace.filter(|name| !name.is_empty()), start, end, label })
    };
    let events = rows.into_iter().map(event).collect::<Result<_>>()?;
    numbers.refuse_ambiguity(&file).map(|()| events)
}
