//! Finds a table's separator, its header and its rows of units, in as much text as has arrived.

use surmise_sdk::{Error, Result};
use surmise_text::count;

use super::roles::{column, possible_time, roles};
use super::split::{Position, SPACES, Splitter, Text};
use crate::cells;
use crate::dataset::MAX_SIGNALS;
use crate::flags::DataFlags;
use crate::recording::{MAX_TITLE_ROWS, no_traces, too_many_signals};
use crate::time::shape;

pub(super) const SEPARATORS: &[u8] = b",\t;|";
/// Campbell's loggers write two.
const MAX_UNIT_ROWS: usize = 3;
/// How many rows of data show what the columns hold.
const SAMPLE_ROWS: usize = 4;
const TOP_ROWS: usize = MAX_TITLE_ROWS + 1 + MAX_UNIT_ROWS + SAMPLE_ROWS;

/// A row that outlives its text, with its cells trimmed.
#[derive(Clone)]
pub(super) struct KeptRow {
    pub cells: Vec<String>,
    pub line: u64,
    pub end: Position,
}

impl KeptRow {
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn has_value(&self) -> bool {
        self.cells.iter().any(|cell| is_value(cell))
    }
}

pub(super) struct Header {
    pub names: Vec<String>,
    pub line: u64,
    pub units: Vec<KeptRow>,
    /// The line of a title that could be a damaged row of data, since no header comes between.
    pub doubtful_title: Option<u64>,
    /// The first rows of data.
    pub sample: Vec<KeptRow>,
    /// Stands before the first row of data.
    pub splitter: Splitter,
    /// More text could not change the choice.
    pub is_final: bool,
}

pub(super) fn is_value(cell: &str) -> bool {
    cells::loose_number(cell).is_some() || shape(cell).is_some()
}

/// The first rows of a table, as one separator cuts them.
pub(super) struct Top {
    separator: u8,
    /// Without empty lines.
    pub rows: Vec<KeptRow>,
    /// Why there are no more.
    pub error: Option<Error>,
}

impl Top {
    pub(super) fn new(text: Text, separator: u8, file: &str) -> Result<Self> {
        let mut top = Self { separator, rows: Vec::new(), error: None };
        let mut splitter = Splitter::new(separator);
        while top.rows.len() < TOP_ROWS {
            let (cells, line): (Vec<String>, _) = match splitter.next(text) {
                Ok(Some(row)) if row.len() > 2 * MAX_SIGNALS && separator == SPACES => break,
                Ok(Some(row)) if row.len() > 2 * MAX_SIGNALS => return Err(too_many_signals(file)),
                Ok(Some(row)) if row.len() == 1 && row.is_blank() => continue,
                Ok(Some(row)) => (row.trimmed().map(String::from).collect(), row.number),
                Ok(None) => break,
                Err(error) => {
                    top.error = Some(error.in_file(format!("{file}:{}", splitter.position.line())));
                    break;
                }
            };
            // The row above stands in for the header, so that a stream need not wait for a stray quote.
            splitter.width = if cells.len() > 1 { cells.len() } else { usize::MAX };
            top.rows.push(KeptRow { cells, line, end: splitter.position });
        }
        Ok(top)
    }

    pub(super) fn candidates(&self) -> impl Iterator<Item = (usize, &KeptRow)> {
        self.rows.iter().enumerate().take(MAX_TITLE_ROWS + 1)
    }

    /// How much a row looks like the header: by the roles that it names, then by its width.
    fn score(&self, index: usize, flags: &DataFlags) -> Option<(usize, usize, bool)> {
        let row = &self.rows[index];
        let [trace, time, label] = roles(flags).map(|role| role.find(&row.cells));
        let below = || self.rows[index + 1..].iter().take(MAX_UNIT_ROWS + 1);
        let time = time.or_else(|| {
            possible_time(&row.cells)
                .filter(|&time| below().any(|row| is_value(row.cell(time))) && !row.has_value())
        });
        let named = [trace, time, label].iter().flatten().count();
        let width = row.cells.iter().filter(|name| !name.is_empty()).count();
        let numeric = |name: &String| {
            name.split([',', ';', '\t', '|']).any(|part| part.parse::<f64>().is_ok())
        };
        (named > 0 || (width > 0 && !row.cells.iter().any(numeric)))
            .then(|| (named, width, !row.has_value()))
    }

    /// A header whose names are the row at `index`, and whose data starts after that.
    fn header_at(&self, index: usize, flags: &DataFlags) -> Header {
        let KeptRow { cells: names, line, end } = self.rows[index].clone();
        let below = Vec::from_iter(self.rows[index + 1..].iter().filter(|row| row.width() > 0));
        let [trace, time, _] = roles(flags).map(|role| role.find(&names));
        let data = below.iter().take(MAX_UNIT_ROWS + 1).find(|row| row.has_value());
        let is_units = |row: &KeptRow| {
            let Some(data) = data.filter(|data| data.line > row.line) else { return false };
            let is_unit = |(column, cell): (usize, &String)| {
                cells::reading(cell).is_none() && is_value(data.cell(column))
            };
            match (time, trace) {
                (Some(time), _) => !row.cell(time).starts_with(|c: char| c.is_ascii_digit()),
                (None, Some(trace)) if row.cell(trace) == data.cell(trace) => false,
                (None, _) => row.cells.iter().enumerate().any(is_unit),
            }
        };
        let units =
            Vec::from_iter(below.iter().take_while(|row| is_units(row)).map(|&row| row.clone()));
        let sample = below[units.len()..].iter().filter(|row| row.cells != names);
        Header {
            splitter: self.splitter(units.last().map_or(end, |row| row.end), names.len()),
            sample: sample.take(SAMPLE_ROWS).map(|&row| row.clone()).collect(),
            doubtful_title: None,
            is_final: self.rows.len() == TOP_ROWS || self.error.is_some(),
            names,
            line,
            units,
        }
    }

    /// A header of the user's `names`, whose data starts at the first row that suits them.
    fn header_named(&self, names: &[String]) -> Option<Header> {
        let is_data = |row: &KeptRow| {
            (row.cells.len() == names.len() || row.width() == names.len())
                && row.cells.iter().any(|cell| cells::loose_number(cell).is_some())
        };
        // A first row of the wrong width must be refused, rather than pass for a title.
        let is_numeric = |row: &KeptRow| {
            row.width() > 1 && row.cells[..row.width()].iter().all(|cell| is_value(cell))
        };
        let (index, _) = self.candidates().find(|(_, row)| is_data(row))?;
        let index = self.rows[..index].iter().position(is_numeric).unwrap_or(index);
        let start = self.rows[..index].last().map(|title| title.end).unwrap_or_default();
        Some(Header {
            names: names.into(),
            line: self.rows[index].line,
            units: Vec::new(),
            doubtful_title: self.rows[..index]
                .iter()
                .rfind(|row| row.has_value())
                .map(|row| row.line),
            sample: self.rows[index..].iter().take(SAMPLE_ROWS).cloned().collect(),
            splitter: self.splitter(start, names.len()),
            is_final: true,
        })
    }

    pub(super) fn splitter(&self, start: Position, width: usize) -> Splitter {
        let mut splitter = Splitter::new(self.separator);
        (splitter.position, splitter.width) = (start, width);
        splitter
    }
}

/// The likeliest header so far. `None` if there is none yet, but more text may bring one.
pub(super) fn find(
    text: Text,
    separators: &[u8],
    file: &str,
    flags: &DataFlags,
) -> Result<Option<Header>> {
    let mut tops = vec![Top::new(text, separators[0], file)?];
    let seen = match &tops[0] {
        Top { error: None, rows, .. } if rows.len() == TOP_ROWS => {
            &text.arrived[..rows[TOP_ROWS - 1].end.byte]
        }
        _ => text.arrived,
    };
    for &separator in
        separators[1..].iter().filter(|&&separator| seen.contains(char::from(separator)))
    {
        tops.push(Top::new(text, separator, file)?);
    }
    let spaced = || Top::new(text, SPACES, file);
    let named = |names: &[String]| -> Result<Option<Header>> {
        // Commas come last, since they may be decimal ones.
        let found = tops.iter().rev().filter_map(|top| top.header_named(names));
        Ok(found.chain(spaced()?.header_named(names)).min_by_key(|header| header.line))
    };

    let found = match &flags.columns {
        Some(names) => named(names)?,
        None => {
            let mut found = best(&tops, flags, |_, _| true);
            if found.as_ref().is_none_or(|header| header.names.len() == 1) {
                let is_above_data = |top: &Top, index: usize| {
                    let width = top.rows[index].width();
                    let next = top.rows.get(index + 1);
                    width > 1 && next.is_some_and(|row| row.width() == width && row.has_value())
                };
                let is_one_column = |header: &Header| {
                    header.sample.last().is_some_and(|row| cells::reading(row.cell(0)).is_some())
                };
                if !found.as_ref().is_some_and(is_one_column) {
                    found = best(&[spaced()?], flags, is_above_data).or(found);
                }
            }
            let has_own = |trained: &[String]| {
                found.as_ref().is_some_and(|header| {
                    trained.iter().any(|name| column(&header.names, name).is_some())
                })
            };
            match &flags.purpose.columns.names {
                Some(trained) if !has_own(trained) => named(trained)?.or(found),
                _ => found,
            }
        }
    };
    let Top { rows, error, .. } = tops.swap_remove(0);
    match (found, error, &flags.columns) {
        (Some(header), ..) => Ok(Some(header)),
        (None, Some(error), _) => Err(error),
        _ if !text.is_whole && rows.len() <= MAX_TITLE_ROWS => Ok(None),
        _ if rows.is_empty() => Err(no_traces(file)),
        (None, None, Some(names)) => Err(Error::invalid(format!(
            "`columns` has {}, but no row starts a table of that width",
            count(names.len(), "name")
        ))
        .in_file(format!("{file}:{}", rows[0].line))),
        (None, None, None) => Err(Error::invalid("the table has no header row")
            .in_file(format!("{file}:1"))
            .with_help("name its columns with `columns` or `--columns`; if each row is a label and a whole trace, set `format` to `ucr`")),
    }
}

/// The first of the rows with the highest score.
fn best(tops: &[Top], flags: &DataFlags, admits: impl Fn(&Top, usize) -> bool) -> Option<Header> {
    let rows = tops.iter().flat_map(|top| top.candidates().map(move |(index, _)| (top, index)));
    let scored = rows
        .filter(|&(top, index)| admits(top, index))
        .filter_map(|(top, index)| Some((top.score(index, flags)?, top, index)));
    let (_, top, index) = scored.min_by_key(|&(score, ..)| std::cmp::Reverse(score))?;
    Some(top.header_at(index, flags))
}

impl Header {
    /// Whether the rows that have arrived rule out that this is a title, with the header still to come.
    /// `has_wanted` says whether the names are those that the caller is after, if it is after any.
    pub(super) fn is_certain(
        &self,
        flags: &DataFlags,
        has_wanted: impl Fn() -> Option<bool>,
    ) -> bool {
        let Some(first) = self.sample.first() else { return self.is_final };
        let is_reading = |cell: &str| cells::reading(cell).is_some() || is_value(cell);
        let [trace, time, label] = roles(flags).map(|role| role.find(&self.names));
        let is_timed =
            time.or(possible_time(&self.names)).is_some_and(|time| is_value(first.cell(time)))
                && !self.names.iter().any(|name| is_value(name));
        // A row of words may be units, which only the next one can show.
        let has_data = self.sample.iter().any(KeptRow::has_value)
            || first.cells.iter().all(|cell| is_reading(cell));
        // Titles such as `Rate,10` start with a word.
        let is_plausible = (trace.or(label).is_some() || is_reading(first.cell(0)))
            && first.width() <= self.names.len();
        let is_clear = self.names.len() > 1
            && first.cells.len() == self.names.len()
            && first.cells.iter().all(|cell| is_value(cell));
        self.is_final
            || is_timed
            || is_clear
            || (is_plausible && self.sample.len() == SAMPLE_ROWS)
            || (has_data && has_wanted().unwrap_or(is_plausible))
    }
}
