//! A table that is all there, whose rows may be in any order.

use std::path::Path;

use surmise_sdk::{Error, Result};

use super::decode::{Decoded, Decoder};
use super::duplicates::{Merged, SEVERAL_TRACES, repeated_time};
use super::header::{self, SEPARATORS};
use super::layout::Layout;
use super::row_labels::LabelNumbers;
use super::split::{Line, Text};
use super::text_columns::{Unread, left_out};
use crate::cells::{self, quote};
use crate::flags::{Columns, DataFlags, Duplicates};
use crate::recording::{Recording, Recordings, no_traces};
use crate::time::{Clock, Origin};

/// How many gaps the empty rows of a file may stand for.
const MAX_GAP_VALUES: u64 = 50_000_000;

/// Who wrote a table's text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Written {
    Elsewhere,
    /// With commas, and without the empty cells at a row's end.
    FromSheet,
}

impl Written {
    pub(super) fn separators(self) -> &'static [u8] {
        if self == Self::FromSheet { b"," } else { SEPARATORS }
    }
}

/// Notes in `found` what it had to work out of the times.
pub(crate) fn read(
    text: &str,
    written: Written,
    path: &Path,
    flags: &DataFlags,
    found: &mut Columns,
) -> Result<Recordings> {
    let (file, text) = (path.display().to_string(), Text { arrived: text, is_whole: true });
    let header =
        header::find(text, written.separators(), &file, flags)?.ok_or_else(|| no_traces(&file))?;
    let layout = Layout::new(&header, &file, flags)?;
    let only_trace = path.file_name().unwrap_or_default().to_string_lossy();
    let mut decoder = Decoder::new(&header, layout, text, &file, &only_trace, flags);
    decoder.is_ragged = written == Written::FromSheet;
    decoder.unread =
        decoder.layout.takes_all.then(|| vec![Unread::default(); decoder.layout.signals.len()]);

    let label_numbers = flags.purpose.labels_rows.then(LabelNumbers::default);
    let mut table =
        Table { decoder, label_numbers, traces: Vec::new(), readings: Vec::new(), gap_values: 0 };
    let mut splitter = header.splitter;
    while let Some(line) = splitter.next_in(text, &file)? {
        table.add(&line)?;
    }
    let Decoder { layout, clock, .. } = &table.decoder;
    if layout.is_time_inferred {
        found.time = layout.date.or(layout.time).map(|time| layout.names[time].clone());
    }
    if let Some(format) = clock.as_ref().and_then(Clock::guessed_format) {
        found.time_format = Some(format.into());
    }
    table.finish(flags)
}

struct Table {
    decoder: Decoder,
    /// If each row has a label of its own.
    label_numbers: Option<LabelNumbers>,
    traces: Vec<Gathered>,
    /// The latest row's.
    readings: Vec<f64>,
    gap_values: u64,
}

/// One trace's rows, in the file's order.
struct Gathered {
    label: Option<Label>,
    row_labels: Vec<u32>,
    first_line: u64,
    /// Empty in a table without times, as `times` is. A file is too small for more than 32 bits.
    lines: Vec<u32>,
    times: Vec<f64>,
    earliest: (f64, Origin),
    readings: Vec<Vec<f64>>,
}

struct Label {
    name: String,
    /// As its latest cell wrote it.
    cell: String,
    line: u64,
}

impl Table {
    #[inline]
    fn add(&mut self, line: &Line) -> Result<()> {
        let gaps = self.decoder.take_gaps_before(line, u64::MAX);
        if !gaps.is_empty() {
            self.add_gaps(gaps.start, gaps.end - gaps.start)?;
        }
        self.readings.clear();
        let Some(Decoded { trace, time, as_origin }) =
            self.decoder.decode(line, &mut self.readings)?
        else {
            return Ok(());
        };
        if trace == self.traces.len() {
            self.traces.push(Gathered::new(line.number, as_origin, self.readings.len()));
        }
        let rows = &mut self.traces[trace];
        if self.decoder.layout.time.is_some() {
            rows.lines.push(line.number as u32);
            rows.times.push(time);
            if time < rows.earliest.0 {
                rows.earliest = (time, as_origin);
            }
        }
        rows.readings.iter_mut().zip(&self.readings).for_each(|(all, &reading)| all.push(reading));
        match self.decoder.layout.label.map(|column| line.cell(column)) {
            Some(cell) if let Some(numbers) = &mut self.label_numbers => {
                // Empty rows may have come between.
                rows.row_labels.resize(rows.readings[0].len() - 1, 0);
                rows.row_labels.push(numbers.of(cell));
                Ok(())
            }
            Some(cell) if rows.label.as_ref().is_none_or(|label| label.cell != cell) => {
                self.add_label(trace, cell, line.number)
            }
            _ => Ok(()),
        }
    }

    fn add_gaps(&mut self, first_line: u64, rows: u64) -> Result<()> {
        let signals = self.decoder.layout.signals.len();
        self.gap_values += rows * signals as u64;
        if self.gap_values > MAX_GAP_VALUES {
            let error = Error::invalid("the empty rows stand for over 50 million gaps");
            return Err(error.in_file(self.decoder.place(first_line)));
        } else if self.traces.is_empty() {
            self.traces.push(Gathered::new(first_line, Origin::default(), signals));
        }
        for readings in &mut self.traces[0].readings {
            readings.resize(readings.len() + rows as usize, f64::NAN);
        }
        Ok(())
    }

    fn add_label(&mut self, trace: usize, cell: &str, line: u64) -> Result<()> {
        let Some(name) = cells::label(cell) else { return Ok(()) };
        let known = self.traces[trace].label.get_or_insert_with(|| Label {
            name: name.clone(),
            cell: String::new(),
            line,
        });
        if known.name == name {
            cell.clone_into(&mut known.cell);
            return Ok(());
        }
        let error = Error::invalid(format!(
            "trace `{}` has two labels: {} here, and {} on line {}",
            self.decoder.trace(trace).0,
            quote(&name),
            quote(&known.name),
            known.line
        ))
        .in_file(self.decoder.place(line));
        let long = "to learn from labels that change along a recording, set `window` under [data]";
        let has_traces = self.decoder.layout.trace.is_some();
        Err(error.with_help(if has_traces {
            long.into()
        } else {
            format!("{SEVERAL_TRACES}; {long}")
        }))
    }

    fn finish(mut self, flags: &DataFlags) -> Result<Recordings> {
        let mut warnings = std::mem::take(&mut self.decoder.layout.warnings);
        warnings.extend(self.decoder.guesses());
        warnings.extend(self.leave_out_text()?);
        self.decoder.numbers.refuse_ambiguity(&self.decoder.file)?;
        self.refuse_row_numbers_as_traces(flags)?;
        let Self { decoder, traces, label_numbers, .. } = self;
        let Layout { trace, time, .. } = decoder.layout;
        let is_ordered =
            |rows: &Gathered| rows.times.is_sorted() || rows.times.iter().rev().is_sorted();
        if trace.is_none() && !traces.iter().all(is_ordered) {
            warnings.push("time goes backwards, but all rows were read as one trace; `trace_column` tells traces apart".into());
        }
        let recording = |(index, mut rows): (usize, Gathered)| {
            let name = decoder.trace(index).0;
            rows.sort_by_time(flags.duplicates()).map_err(|[first, second]| {
                repeated_time(name, first, trace.is_some()).in_file(decoder.place(second))
            })?;
            let (label, row_labels) = match &label_numbers {
                Some(numbers) => numbers.resolve(&rows.row_labels),
                None => (rows.label.map(|label| label.name), Vec::new()),
            };
            Ok(Recording {
                name: name.into(),
                label,
                row_labels,
                place: decoder.place(rows.first_line),
                times: time.map(|_| rows.times),
                origin: rows.earliest.1,
                readings: rows.readings,
            })
        };
        Ok(Recordings {
            signals: decoder.layout.signal_names(),
            traces: traces.into_iter().enumerate().map(recording).collect::<Result<_>>()?,
            warnings,
            seconds_per_unit: decoder.seconds_per_unit(),
        })
    }

    /// Returns a warning for each column of text, or the first bad cell in any other.
    fn leave_out_text(&mut self) -> Result<Vec<String>> {
        let unread = self.decoder.unread.take().unwrap_or_default();
        let numbers = |signal: usize| {
            let readings = self.traces.iter().flat_map(|rows| &rows.readings[signal]);
            readings.filter(|reading| !reading.is_nan()).count()
        };
        let (text, bad): (Vec<_>, Vec<_>) = (0..unread.len())
            .filter(|&signal| unread[signal].first.is_some())
            .partition(|&signal| unread[signal].is_text(numbers(signal)));
        let refused = if text.len() == unread.len() { &text } else { &bad };
        let faults = refused.iter().filter_map(|&signal| unread[signal].first.as_ref());
        if let Some((_, error)) = faults.min_by_key(|(line, _)| line) {
            return Err(error.clone());
        }
        let Layout { names, signals, .. } = &mut self.decoder.layout;
        let warnings = text.iter().map(|&signal| left_out(&names[signals[signal]])).collect();
        for &signal in text.iter().rev() {
            signals.remove(signal);
            self.traces.iter_mut().for_each(|rows| drop(rows.readings.remove(signal)));
        }
        Ok(warnings)
    }

    fn refuse_row_numbers_as_traces(&self, flags: &DataFlags) -> Result<()> {
        let is_lone =
            |rows: &&Gathered| rows.readings.first().map_or(rows.times.len(), Vec::len) == 1;
        let Layout { trace, names, .. } = &self.decoder.layout;
        if let Some(column) = trace.map(|column| &names[column])
            && flags.trace_column.is_none()
            && !column.to_lowercase().starts_with("trace")
            && self.traces.iter().filter(is_lone).count() > 1.max(self.traces.len() / 2)
        {
            let message = format!(
                "most rows have an `{column}` of their own, so that column may not name traces"
            );
            let help = "name it under `ignore` or `--ignore`, or name the column that does with `trace_column` or `--trace-column`";
            return Err(Error::invalid(message).in_file(&self.decoder.file).with_help(help));
        }
        Ok(())
    }
}

impl Gathered {
    fn new(first_line: u64, origin: Origin, signals: usize) -> Self {
        Self {
            label: None,
            row_labels: Vec::new(),
            first_line,
            lines: Vec::new(),
            times: Vec::new(),
            earliest: (0.0, origin),
            readings: vec![Vec::new(); signals],
        }
    }

    /// Without a `rule`, fails with the lines of two rows that have the same time.
    fn sort_by_time(&mut self, rule: Option<Duplicates>) -> Result<(), [u64; 2]> {
        if self.times.is_sorted_by(|a, b| a < b) {
            return Ok(());
        }
        // Adding 0 makes −0 sort as 0.
        let times = Vec::from_iter(self.times.iter().map(|time| time - self.earliest.0 + 0.0));
        let mut order: Vec<usize> = (0..times.len()).collect();
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let groups = || order.chunk_by(|&a, &b| times[a] == times[b]);
        let rule = match (rule, groups().find(|rows| rows.len() > 1)) {
            (None, Some(rows)) => return Err([rows[0], rows[1]].map(|row| self.lines[row].into())),
            (rule, _) => rule.unwrap_or(Duplicates::First),
        };
        for readings in &mut self.readings {
            let merge = |rows: &[usize]| {
                let first = Merged::new(readings[rows[0]]);
                rows[1..].iter().fold(first, |merged, &row| merged.and(readings[row], rule)).value
            };
            *readings = groups().map(merge).collect();
        }
        if !self.row_labels.is_empty() {
            let kept =
                |rows: &[usize]| rows[if rule == Duplicates::First { 0 } else { rows.len() - 1 }];
            self.row_labels = groups().map(|rows| self.row_labels[kept(rows)]).collect();
        }
        self.times = groups().map(|rows| times[rows[0]]).collect();
        Ok(())
    }
}
