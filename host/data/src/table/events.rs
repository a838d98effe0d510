//! A table with a row for each event, whose sessions may be interleaved.

use std::sync::Arc;

use surmise_sdk::{Error, Result};
use surmise_text::suggest;

use super::decode::Decoder;
use super::header::{Header, Top};
use super::layout::Layout;
use super::roles::{DATETIME_NAMES, TIME_NAMES, column, usual_column};
use super::split::{Line, SPACES, Text};
use super::whole::Written;
use crate::cells::{self, quote};
use crate::events::{Event, LogFlags, RawLog, Session, Shape, lookalikes};
use crate::flags::DataFlags;

const TRACE_NAMES: [&str; 11] = [
    "trace",
    "trace_id",
    "session",
    "session_id",
    "case",
    "case_id",
    "connection",
    "connection_id",
    "run",
    "run_id",
    "id",
];
const INPUT_NAMES: [&str; 6] = ["input", "request", "command", "action", "event", "activity"];
const OUTPUT_NAMES: [&str; 6] = ["output", "response", "reply", "answer", "result", "status"];
const LABEL_NAMES: [&str; 3] = ["label", "class", "accepted"];
const STEP_NAMES: [&str; 2] = ["step", "seq"];
const FEW_TRACES: usize = 1000;

/// The positions of a table's columns.
struct Roles {
    trace: Option<usize>,
    input: Option<usize>,
    output: Option<usize>,
    label: Option<usize>,
    message: Option<usize>,
    time: Option<usize>,
}

impl Roles {
    fn find(names: &[String], flags: &LogFlags) -> Self {
        let mut free = names.to_vec();
        let given = Self::options(flags).into_iter().filter_map(|(_, name)| name.as_ref());
        for taken in flags.ignore.iter().chain(given).filter_map(|name| column(names, name)) {
            free[taken].clear();
        }
        let times = [&TIME_NAMES[..], &DATETIME_NAMES, &STEP_NAMES].concat();
        let usual =
            [&TRACE_NAMES[..], &INPUT_NAMES, &OUTPUT_NAMES, &LABEL_NAMES, &["message"], &times];
        let [trace, input, output, label, message, time] =
            std::array::from_fn(|role| match Self::options(flags)[role].1 {
                Some(name) => column(names, name),
                None => usual_column(&free, usual[role]),
            });
        // A column that is asked for comes before one that only has a usual name.
        let input =
            input.filter(|_| flags.message_column.is_none() || flags.input_column.is_some());
        let output =
            output.filter(|_| flags.label_column.is_none() || flags.output_column.is_some());
        Self { trace, input, output, label, message, time }
    }

    fn options(flags: &LogFlags) -> [(&'static str, &Option<String>); 6] {
        [
            ("trace_column", &flags.trace_column),
            ("input_column", &flags.input_column),
            ("output_column", &flags.output_column),
            ("label_column", &flags.label_column),
            ("message_column", &flags.message_column),
            ("time_column", &flags.time_column),
        ]
    }

    fn count(&self) -> usize {
        [self.trace, self.input, self.output, self.label, self.message, self.time]
            .iter()
            .flatten()
            .count()
    }

    /// What the rows are, and the column of their first text.
    fn shape(&self, names: &[String], flags: &LogFlags) -> Result<(Shape, usize)> {
        let known = || names.iter().map(String::as_str).filter(|name| !name.is_empty());
        for (option, name) in Self::options(flags) {
            if let Some(name) = name.as_ref().filter(|name| column(names, name).is_none()) {
                let message = format!("there is no column `{name}` for `{option}`");
                return Err(Error::invalid(message).with_help(suggest(name, known())));
            }
        }
        let listed = Vec::from_iter(known().take(12).map(quote)).join(", ");
        match *self {
            Self { input: Some(input), output: Some(_), .. } => Ok((Shape::Steps, input)),
            Self { input: Some(input), label: Some(_), .. } => Ok((Shape::Words, input)),
            Self { message: Some(message), .. } => Ok((Shape::Messages, message)),
            Self { input: Some(_), .. } => {
                Err(Error::invalid(format!("no column of outputs or labels is among {listed}"))
                    .with_help("name one with `output_column` or `label_column`"))
            }
            _ => Err(Error::invalid(format!("no column of inputs is among {listed}")).with_help(
                "name it with `input_column`; name all with `columns` if there is no header; for lines of raw text, set `trace_pattern` and `rules`",
            )),
        }
    }
}

/// The first of the rows that name the most roles, or else the user's `columns`.
fn find_header(text: Text, written: Written, file: &str, flags: &LogFlags) -> Result<Header> {
    let spaces = (written == Written::Elsewhere).then_some(&SPACES);
    let tops = written.separators().iter().chain(spaces).map(|&it| Top::new(text, it, file));
    let tops = tops.collect::<Result<Vec<_>>>()?;
    let rows = tops.iter().flat_map(|top| top.candidates().map(move |(at, row)| (top, at, row)));
    let best = match &flags.columns {
        Some(names) if written == Written::Elsewhere => {
            rows.filter(|(.., row)| row.cells.len() == names.len()).min_by_key(|(.., row)| row.line)
        }
        Some(_) => rows.into_iter().next(),
        None => {
            rows.min_by_key(|(.., row)| std::cmp::Reverse(Roles::find(&row.cells, flags).count()))
        }
    };
    let Some((top, at, row)) = best else {
        let message = match flags.columns {
            Some(_) => "no row has as many cells as `columns` has names",
            None => "the table has no header row",
        };
        return Err(tops[0].error.clone().unwrap_or_else(|| Error::invalid(message).in_file(file)));
    };
    let names = flags.columns.clone().unwrap_or_else(|| row.cells.clone());
    let mut below = top.rows[at + usize::from(flags.columns.is_none())..].iter().peekable();
    let time = Roles::find(&names, flags).time.filter(|_| flags.columns.is_none());
    let is_unit = |cell: &str| !cell.is_empty() && !cell.contains(|it: char| it.is_ascii_digit());
    let units = below.next_if(|row| time.is_some_and(|time| is_unit(row.cell(time)))).cloned();
    let title = top.rows[..at].last().filter(|_| flags.columns.is_some());
    let start = match flags.columns {
        Some(_) => title.map(|title| title.end).unwrap_or_default(),
        None => units.as_ref().unwrap_or(row).end,
    };
    Ok(Header {
        splitter: top.splitter(start, names.len()),
        sample: below
            .filter(|row| row.cells.iter().any(|it| !it.is_empty()))
            .take(4)
            .cloned()
            .collect(),
        units: units.into_iter().collect(),
        line: row.line,
        doubtful_title: title.map(|title| title.line),
        is_final: true,
        names,
    })
}

pub(crate) fn read_events(
    text: &str,
    written: Written,
    flags: &LogFlags,
    log: &mut RawLog,
) -> Result<()> {
    let (file, text) = (log.file().to_string(), Text { arrived: text, is_whole: true });
    let header = find_header(text, written, &file, flags)?;
    let (names, roles) = (&header.names, Roles::find(&header.names, flags));
    let (shape, input) =
        roles.shape(names, flags).map_err(|it| it.in_file(format!("{file}:{}", header.line)))?;
    let name = |column: Option<usize>| column.map(|column| names[column].clone());
    let mut reading = DataFlags {
        trace_column: name(roles.trace),
        time_column: name(roles.time),
        time_format: flags.time_format.clone(),
        ignore: Some(flags.ignore.clone()),
        decimal_comma: true,
        ..DataFlags::default()
    };
    reading.purpose.select = Some(Arc::new(|_| Ok(Vec::new())));
    reading.check()?;
    let layout = Layout { trace: roles.trace, ..Layout::new(&header, &file, &reading)? };
    let layout = if roles.time.is_some() { layout } else { Layout { time: None, ..layout } };
    let mut decoder = Decoder::new(&header, layout, text, &file, "", &reading);
    decoder.is_ragged = written == Written::FromSheet;

    let is_free = |&step: &usize| {
        roles.time.is_some_and(|time| time != step) && column(&flags.ignore, &names[step]).is_none()
    };
    let step = usual_column(names, &STEP_NAMES).filter(is_free);
    let mut table = Table { shape, input, step, roles, sessions: Vec::new(), unanswered: None };
    let mut splitter = header.splitter.clone();
    while let Some(line) = splitter.next_in(text, &file)? {
        if let Some(row) = decoder.decode(&line, &mut Vec::new())? {
            table
                .add(&line, row.trace, row.time, log)
                .map_err(|it| it.in_file(decoder.place(line.number)))?;
        }
    }
    header
        .units
        .iter()
        .for_each(|row| log.warn(format!("line {} was read as a row of units", row.line)));
    if let Some(line) = header.doubtful_title {
        log.warn(format!("the lines up to {line} do not fit `columns`, and were read as a title"));
    }
    if let Some(time) = name(table.roles.time).filter(|_| table.put_in_order()) {
        log.warn(format!(
            "rows were put in the order of `{time}`; `ignore` that column to keep the file's order"
        ));
    }
    if let Some(line) = table.unanswered {
        log.warn(format!(
            "an event with no output was read as having the empty one, first on line {line}"
        ));
    }
    let is_lone = |(session, _): &(Session, _)| session.events.len() == 1;
    match name(table.roles.trace) {
        None if log.files.len() == 1 => {
            log.warn("there is no trace column, so a file is one trace; `trace_column` names one");
        }
        Some(name)
            if shape != Shape::Words
                && table.sessions.len() > 1
                && table.sessions.iter().all(is_lone) =>
        {
            log.warn(format!(
                "each row has a `{name}` of its own, so that column may not name traces"
            ));
        }
        _ => {}
    }
    // Tokens that name sessions are often told apart by letter case alone.
    let traces = (0..table.sessions.len())
        .map(|at| decoder.trace(at).0)
        .filter(|_| table.sessions.len() <= FEW_TRACES);
    lookalikes("traces", traces).into_iter().for_each(|warning| log.warn(warning));
    let first = log.sessions.len();
    for (at, (session, _)) in table.sessions.into_iter().enumerate() {
        let name = table.roles.trace.map(|_| decoder.trace(at).0.to_string());
        if shape == Shape::Words && session.label.is_none() {
            return Err(
                Error::invalid("no row of this trace has a label").in_file(log.here(session.line))
            );
        }
        log.add(shape, Session { name, ..session })?;
    }
    log.read_verdicts(first)
}

struct Table {
    shape: Shape,
    input: usize,
    roles: Roles,
    /// A column that orders the rows of one time.
    step: Option<usize>,
    /// With the time and the step of each event.
    sessions: Vec<(Session, Vec<[f64; 2]>)>,
    /// The first line whose output is empty or missing.
    unanswered: Option<u32>,
}

impl Table {
    fn add(&mut self, row: &Line, trace: usize, time: f64, log: &mut RawLog) -> Result<()> {
        let line = row.number as u32;
        if trace == self.sessions.len() {
            self.sessions.push((Session { line, ..Session::default() }, Vec::new()));
        }
        let (session, times) = &mut self.sessions[trace];
        let label = self.roles.label.filter(|_| self.shape == Shape::Words);
        if let Some(label) = label.and_then(|column| cells::label(row.cell(column))) {
            let id = log.text(&label);
            if let Some(other) = session.label.replace(id).filter(|&other| other != id) {
                let other = quote(log.value(other).as_str().unwrap_or_default());
                return Err(Error::invalid(format!(
                    "this trace has two labels: {other}, and here {}",
                    quote(&label)
                )));
            }
        }
        match row.cell(self.input).trim() {
            "" if self.shape == Shape::Steps => Err(Error::invalid("the row has no input")),
            "" => Ok(()),
            input => {
                let output = self.roles.output.filter(|_| self.shape == Shape::Steps);
                if output.is_some_and(|column| row.cell(column).trim().is_empty()) {
                    self.unanswered.get_or_insert(line);
                }
                let output = output.map(|column| log.text(row.cell(column).trim()));
                session.events.push(Event { input: log.text(input), output, line });
                let step =
                    self.step.and_then(|column| cells::loose_number(row.cell(column).trim()));
                // Adding 0 makes −0 sort as 0.
                times.push([time + 0.0, step.unwrap_or(0.0) + 0.0]);
                Ok(())
            }
        }
    }

    /// Returns whether any row moved. Rows with one time keep their order, or in a file that runs backwards the reverse.
    fn put_in_order(&mut self) -> bool {
        if self.sessions.iter().all(|(_, times)| times.is_sorted()) {
            return false;
        }
        let is_backwards = self.sessions.iter().all(|(_, times)| times.iter().rev().is_sorted());
        for (session, times) in &mut self.sessions {
            let mut timed = Vec::from_iter(times.iter().zip(session.events.drain(..)));
            match is_backwards {
                true => timed.reverse(),
                false => {
                    timed.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]).then(a.0[1].total_cmp(&b.0[1])))
                }
            }
            session.events.extend(timed.into_iter().map(|(_, event)| event));
        }
        true
    }
}
