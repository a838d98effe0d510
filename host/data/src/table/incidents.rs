//! The table of `events`: incidents, or times when something was the matter with a recording.

use std::path::Path;

use surmise_sdk::{Error, Result};

use super::header::{self, KeptRow};
use super::roles::{is_named, roles, usual_column};
use super::split::Text;
use super::whole::Written;
use crate::cells::{self, Numbers, quote};
use crate::flags::{Columns, DataFlags};
use crate::time::{Clock, Days, Origin, Shape, seconds_in, shape, split_unit};

const MAX_EVENTS: usize = 1_000_000;

const DAY: f64 = 86_400.0;
const YEAR_FIRST: &str = "write the events' dates with the year first, as in 2024-03-01 08:00";

/// The data that events are about.
pub struct IncidentsOf<'a> {
    pub columns: &'a Columns,
    pub seconds_per_unit: Option<f64>,
    pub is_trace: &'a dyn Fn(&str) -> bool,
}

pub struct Incident {
    pub place: String,
    pub trace: Option<String>,
    pub label: String,
    start: Origin,
    end: Origin,
    /// Its start as it was written.
    cell: String,
    /// Its end is a date with no time of day.
    lasts_the_day: bool,
}

impl Incident {
    /// Whether its times mean the same in every recording.
    pub fn is_dated(&self) -> bool {
        self.start.date(0.0).is_some() && !self.start.is_time_of_day()
    }

    /// Its start and end, in steps since a recording's first row.
    pub fn steps_since(&self, first: &Origin, step: f64) -> Result<[f64; 2]> {
        let (Some(start), Some(end)) = (self.start.since(first), self.end.since(first)) else {
            let (cell, own) = (quote(&self.cell), first.describe(0.0));
            let error = match self.start.is_ambiguous() {
                true => {
                    Error::invalid(format!("the order of day and month in {cell} is ambiguous"))
                        .with_help(YEAR_FIRST)
                }
                false if first.is_ambiguous() => {
                    Error::invalid("the order of day and month in the data is ambiguous")
                        .with_help("set `time_format`")
                }
                false => Error::invalid(format!(
                    "{cell} cannot be compared with the data's times, such as `{own}`"
                ))
                .with_help(
                    "write both in the same way, with an offset from UTC in both or in neither",
                ),
            };
            return Err(error.in_file(&self.place));
        };
        let after_midnight = if self.start.is_time_of_day() && end < 0.0 { DAY } else { 0.0 };
        let rest_of_day = if self.lasts_the_day { DAY - (0.02 * step).min(DAY / 2.0) } else { 0.0 };
        Ok([start, end + rest_of_day].map(|time| (time + after_midnight) / step))
    }
}

pub(crate) fn incidents(
    text: &str,
    written: Written,
    path: &Path,
    data: &IncidentsOf,
) -> Result<Vec<Incident>> {
    let columns = data.columns;
    let (file, text) = (path.display().to_string(), Text { arrived: text, is_whole: true });
    let mut flags = DataFlags::default();
    flags.purpose.columns = Columns { names: None, time: None, ..columns.clone() };
    let needed =
        "a table of events has the columns `start`, `end` and `label`, and may have `trace`";
    let header = header::find(text, written.separators(), &file, &flags).ok().flatten();
    let header = header
        .ok_or_else(|| Error::invalid("there is no header").in_file(&file).with_help(needed))?;
    let named = |usual: &[&str]| usual_column(&header.names, usual);
    let required = |usual: &[&str]| {
        let error = Error::invalid(format!("there is no column `{}`", usual[0]));
        named(usual)
            .ok_or_else(|| error.in_file(format!("{file}:{}", header.line)).with_help(needed))
    };
    let (start, end) =
        (required(&["start", "start_time", "from"])?, required(&["end", "end_time", "to"])?);
    let label = required(&["label", "class"])?;
    let (mut rows, mut splitter) = (Vec::new(), header.splitter.clone());
    while let Some(line) = splitter.next_in(text, &file)? {
        let refuse = |cause| Err(Error::invalid(cause).in_file(format!("{file}:{}", line.number)));
        if line.is_blank() || line.trimmed().eq(&header.names) {
            continue;
        } else if line.trimmed().skip(header.names.len()).any(|cell| !cell.is_empty()) {
            return refuse("this row has more cells than the header");
        } else if rows.len() == MAX_EVENTS {
            return refuse("there are over a million events");
        }
        // Not padded, or short rows under a wide header would fill the memory.
        let cells = line.trimmed().take(header.names.len()).map(String::from).collect();
        rows.push(KeptRow { cells, line: line.number, end: splitter.position });
    }
    // Unless the user has named it, `id` more likely numbers the events.
    let is_numbering =
        |&column: &usize| is_named(&header.names[column], "id") && columns.trace.is_none();
    let names_a_trace = |row: &KeptRow| {
        row.cells.iter().enumerate().position(|(column, cell)| {
            let is_name = !cell.is_empty() && cell.parse::<f64>().is_err();
            ![start, end, label].contains(&column) && is_name && (data.is_trace)(cell)
        })
    };
    let trace = roles(&flags)[0].find(&header.names).filter(|it| !is_numbering(it));
    let trace = trace
        .or_else(|| named(&["recording", "file"]))
        .or_else(|| rows.iter().filter_map(names_a_trace).min());
    let factor = |column: usize| {
        let below = header.units.iter().find_map(|row| seconds_in(row.cell(column)));
        Some(below.or(split_unit(&header.names[column]).map(|it| it.1))? / data.seconds_per_unit?)
    };
    let factors = [factor(start).or(factor(end)), factor(end).or(factor(start))];
    let times = rows.iter().flat_map(|row| [start, end].map(|column| row.cell(column).to_string()));
    let (mut clock, mut numbers) =
        (Clock::new(times, false, &flags), Numbers::new(columns.decimal_comma));
    clock.has_seen_all();
    let event = |row: KeptRow| {
        let line = row.line;
        let (place, mut days) = (format!("{file}:{line}"), Days::default());
        let (cell, last) = (row.cell(start).to_string(), row.cell(end));
        let mut time = |cell: &str, factor: Option<f64>| {
            let time = clock.read(cell, line, &mut numbers, &mut days).map_err(|it| {
                let help =
                    if shape(cell).is_some() { YEAR_FIRST } else { "write times as the data does" };
                it.in_file(&place).with_help(help)
            })?;
            let is_number = !clock.counts_seconds();
            Ok::<_, Error>(
                factor
                    .filter(|&it| is_number && it != 1.0)
                    .map_or(time, |it| Origin::of_number(it * time.number())),
            )
        };
        let (start, end) = (time(&cell, factors[0])?, time(last, factors[1])?);
        let lasts_the_day = clock.counts_seconds() && shape(last) == Some(Shape::Date);
        let refuse = |cause: &str| Error::invalid(cause).in_file(&place);
        if end
            .since(&start)
            .is_some_and(|length| if lasts_the_day { length <= -DAY } else { length < 0.0 })
        {
            return Err(refuse("this event ends before it starts"));
        }
        let label =
            cells::label(row.cell(label)).ok_or_else(|| refuse("this event has no label"))?;
        let trace =
            trace.map(|column| row.cell(column).to_string()).filter(|name| !name.is_empty());
        Ok(Incident { place, trace, label, start, end, cell, lasts_the_day })
    };
    let events = rows.into_iter().map(event).collect::<Result<_>>()?;
    numbers.refuse_ambiguity(&file).map(|()| events)
}
