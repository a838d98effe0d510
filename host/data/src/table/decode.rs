//! Turns a row's cells into its trace, time and readings. Files and streams both read through this.
//!
//! A row is taken for data until its time fails to read. Only then is it compared with the header.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use surmise_sdk::{Error, Result};

use super::header::Header;
use super::layout::Layout;
use super::roles::{DATETIME_NAMES, is_named};
use super::split::{Line, Splitter, Text};
use super::text_columns::Unread;
use crate::cells::{self, Numbers, quote};
use crate::flags::DataFlags;
use crate::time::{Clock, Days, Origin, seconds_in, split_unit};

pub(super) struct Decoder {
    pub layout: Layout,
    /// The file's name in messages.
    pub file: String,
    pub clock: Option<Clock>,
    pub numbers: Numbers,
    /// For each signal, if columns of text are to be found rather than refused.
    pub unread: Option<Vec<Unread>>,
    /// Whether a row may end before its last empty cells, as in a spreadsheet.
    pub is_ragged: bool,
    /// The header and its units, which files that were joined repeat.
    headings: Vec<Vec<String>>,
    /// The seconds in the unit that the header gives for times.
    unit: Option<f64>,
    traces: IndexMap<String, Start, FxBuildHasher>,
    /// Names the only trace of a table without a trace column.
    only_trace: String,
    /// The previous row's trace, which is most often this row's too.
    current: usize,
    /// The lines of the empty rows since the last row of data.
    gaps: Range<u64>,
    date_and_time: String,
}

struct Start {
    origin: Origin,
    days: Days,
}

pub(super) struct Decoded {
    pub trace: usize,
    /// Since the first of the trace's rows to be decoded; 0 in a table without times.
    pub time: f64,
    /// The row's time, should it turn out to be its trace's earliest.
    pub as_origin: Origin,
}

impl Decoder {
    /// Settles what it can from all of `text`.
    pub(super) fn new(
        header: &Header,
        layout: Layout,
        text: Text,
        file: &str,
        only_trace: &str,
        flags: &DataFlags,
    ) -> Self {
        let units = header.units.iter().map(|row| row.cells.clone());
        let clock = layout.time.map(|time| {
            let mut splitter = header.splitter.clone();
            let cells = std::iter::from_fn(|| {
                let line = splitter.next(text).ok()??;
                Some(time_cell(&line, time, layout.date, &mut String::new()).trim().to_string())
            });
            let name = &layout.names[time];
            let is_dated = DATETIME_NAMES[..3].iter().any(|usual| is_named(name, usual))
                && flags.step.is_none();
            let mut clock =
                Clock::new(cells.filter(|cell| !cell.is_empty() && cell != name), is_dated, flags);
            if text.is_whole {
                clock.has_seen_all();
            }
            clock
        });
        let unit = layout.time.and_then(|time| {
            let below = header.units.iter().find_map(|row| seconds_in(row.cell(time)));
            below.or(split_unit(&layout.names[time]).map(|(_, seconds)| seconds))
        });
        Self {
            headings: std::iter::once(header.names.clone()).chain(units).collect(),
            numbers: Numbers::new(flags.decimal_comma()),
            file: file.into(),
            only_trace: only_trace.into(),
            unread: None,
            is_ragged: false,
            traces: IndexMap::default(),
            current: 0,
            gaps: 0..0,
            date_and_time: String::new(),
            layout,
            clock,
            unit,
        }
    }

    pub(super) fn place(&self, line: u64) -> String {
        format!("{}:{line}", self.file)
    }

    pub(super) fn trace(&self, index: usize) -> (&str, Origin) {
        let (name, start) = self.traces.get_index(index).expect("a trace that a row has named");
        (name, start.origin)
    }

    pub(super) fn seconds_per_unit(&self) -> Option<f64> {
        if self.clock.as_ref()?.counts_seconds() { Some(1.0) } else { self.unit }
    }

    /// What has been guessed of the times so far.
    pub(super) fn guesses(&self) -> Vec<String> {
        let clock = self.clock.as_ref().zip(self.layout.time);
        clock
            .into_iter()
            .flat_map(|(clock, time)| clock.guesses(&self.layout.names[time]))
            .collect()
    }

    /// Up to `most` lines of the empty rows before `line`, which are gaps in trace 0 if it is data.
    #[inline]
    pub(super) fn take_gaps_before(&mut self, line: &Line, most: u64) -> Range<u64> {
        if self.gaps.is_empty() || line.is_blank() {
            return 0..0;
        } else if self.is_heading(line) {
            self.gaps = 0..0;
        }
        let taken = self.gaps.start..self.gaps.end.min(self.gaps.start.saturating_add(most));
        self.gaps.start = taken.end;
        if self.traces.is_empty() && !taken.is_empty() {
            let start = Start { origin: Origin::default(), days: Days::default() };
            self.traces.insert(self.only_trace.clone(), start);
        }
        taken
    }

    /// Appends the row's readings, unless it is not data. After an error, some may have been appended.
    #[inline]
    pub(super) fn decode(
        &mut self,
        line: &Line,
        readings: &mut Vec<f64>,
    ) -> Result<Option<Decoded>> {
        if self.clock.is_none() && self.skips(line) {
            return Ok(None);
        }
        let decoded = match self.locate(line) {
            Ok(decoded) => decoded,
            Err(_) if self.skips(line) => return Ok(None),
            Err(error) => return Err(error.in_file(self.place(line.number))),
        };
        for signal in 0..self.layout.signals.len() {
            let cell = line.cell(self.layout.signals[signal]);
            readings.push(match self.numbers.read(cell, line.number) {
                Some(reading) => reading,
                None => self.unreadable(signal, cell.trim(), line.number)?,
            });
        }
        Ok(Some(decoded))
    }

    /// Lets the rows that have arrived settle whether commas are decimal ones.
    pub(super) fn look_ahead_at_numbers(&mut self, mut splitter: Splitter, text: Text) {
        let numeric_time = self
            .layout
            .time
            .filter(|_| self.clock.as_ref().is_some_and(|clock| !clock.counts_seconds()));
        while self.numbers.is_ambiguous()
            && let Ok(Some(line)) = splitter.next(text)
        {
            for &column in self.layout.signals.iter().chain(&numeric_time) {
                self.numbers.read(line.cell(column), line.number);
            }
        }
    }

    fn is_heading(&self, line: &Line) -> bool {
        self.headings.iter().any(|heading| {
            let filled = |cell: &&str| !cell.is_empty();
            let cells = line.trimmed().map(|cell| cell.trim_start_matches('\u{feff}'));
            cells.filter(filled).eq(heading.iter().map(String::as_str).filter(filled))
        })
    }

    /// Whether the row is blank or a heading. Where rows stand for time, an empty one may be a gap.
    fn skips(&mut self, line: &Line) -> bool {
        if !line.is_blank() {
            return self.is_heading(line);
        }
        let Layout { time, trace, names, .. } = &self.layout;
        let has_cells = line.len() > 1 || (names.len() == 1 && !self.traces.is_empty());
        if time.is_none() && trace.is_none() && has_cells {
            self.gaps = match self.gaps.is_empty() {
                true => line.number..line.number + 1,
                false => self.gaps.start..self.gaps.end + 1,
            };
        }
        true
    }

    #[inline]
    fn locate(&mut self, line: &Line) -> Result<Decoded> {
        if line.len() != self.layout.names.len() {
            self.check_width(line)?;
        }
        let name = self.layout.trace.map(|column| line.cell(column).trim());
        let known = match (name, self.traces.get_index(self.current)) {
            (None, first) => first.map(|_| 0),
            (Some(name), Some((current, _))) if current == name => Some(self.current),
            (Some(""), _) => {
                return Err(
                    self.in_column(self.layout.trace, Error::invalid("the row names no trace"))
                );
            }
            (Some(name), _) => self.traces.get_index_of(name),
        };
        let mut first_days = Days::default();
        let mut own = Origin::default();
        if let (Some(clock), Some(time)) = (&mut self.clock, self.layout.time) {
            let cell = time_cell(line, time, self.layout.date, &mut self.date_and_time);
            let days = known.map_or(&mut first_days, |trace| &mut self.traces[trace].days);
            own = match clock.read(cell, line.number, &mut self.numbers, days) {
                Ok(own) => own,
                Err(error) => return Err(self.in_column(Some(time), error)),
            };
        }
        self.current = known.unwrap_or_else(|| {
            let name = name.unwrap_or(&self.only_trace).into();
            self.traces.insert_full(name, Start { origin: own, days: first_days }).0
        });
        let time = own.moment.since(self.traces[self.current].origin.moment);
        if !time.is_finite() {
            let error = Error::invalid("this time is too far from the trace's first");
            return Err(self.in_column(self.layout.time, error));
        }
        Ok(Decoded { trace: self.current, time, as_origin: own })
    }

    fn check_width(&self, line: &Line) -> Result<()> {
        let names = &self.layout.names;
        let is_long = !line.trimmed().skip(names.len()).all(str::is_empty);
        let is_short = !self.is_ragged && !names.iter().skip(line.len()).all(String::is_empty);
        if is_long || is_short {
            let cells = surmise_text::count(line.len(), "cell");
            return Err(Error::invalid(format!(
                "this row has {cells}, but the header has {}",
                names.len()
            )));
        }
        Ok(())
    }

    #[cold]
    fn in_column(&self, column: Option<usize>, error: Error) -> Error {
        match column {
            Some(column) => {
                error.context(format!("in column {}", quote(&self.layout.names[column])))
            }
            None => error,
        }
    }

    /// A gap, while the column may yet turn out to be text.
    fn unreadable(&mut self, signal: usize, cell: &str, line: u64) -> Result<f64> {
        let (name, file) = (&self.layout.names[self.layout.signals[signal]], &self.file);
        let error = || {
            Error::invalid(format!("in column `{name}`: {}", cells::fault(cell)))
                .in_file(format!("{file}:{line}"))
                .with_help("leave a missing reading empty; if this column is not a signal, name it under `ignore` or `--ignore`")
        };
        self.unread.as_mut().ok_or_else(error)?[signal].add(cell, line, error);
        Ok(f64::NAN)
    }
}

/// The text of a row's time, which is put together in `joined` if its date has a column of its own.
#[inline]
fn time_cell<'a>(
    line: &Line<'a>,
    time: usize,
    date: Option<usize>,
    joined: &'a mut String,
) -> &'a str {
    let Some(date) = date.filter(|_| !line.cell(time).trim().is_empty()) else {
        return line.cell(time);
    };
    joined.clear();
    joined.extend([line.cell(date).trim(), " ", line.cell(time).trim()]);
    joined
}
