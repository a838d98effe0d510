//! A table read as it arrives. Nothing here waits for input that it does not need.

use std::io::Read;

use surmise_sdk::{Error, Result};
use surmise_text::count;

use super::decode::{Decoded, Decoder};
use super::duplicates::{SEVERAL_TRACES, repeated_time};
use super::header::{self, Header, SEPARATORS};
use super::inflow::Inflow;
use super::layout::Layout;
use super::order::Order;
use super::rows::{Head, Rows};
use super::split::Splitter;
use super::text_columns::{Unread, left_out};
use crate::cells;
use crate::flags::{DataFlags, DataFormat};
use crate::recording::no_traces;
use crate::time::Origin;

const FILE: &str = "<stdin>";
const ONLY_TRACE: &str = "-";
const MAX_TRACES: usize = 100_000;
/// The longest row, and the most text before the first row of data ends.
const MAX_ROW_BYTES: usize = 1 << 20;
/// About how many gaps are returned at once, when a row of data ends a run of empty ones.
const GAP_VALUES: usize = 1 << 16;

/// A table that is read in constant memory, but for a little for each trace.
pub struct Stream<R: Read> {
    inflow: Inflow<R>,
    splitter: Splitter,
    decoder: Decoder,
    order: Order,
    signals: Vec<String>,
    warnings: Vec<String>,
    /// The guesses at times that have been reported.
    reported: Vec<String>,
    /// How the stream ended. It is due once the rows before have been returned.
    end: Option<Result<()>>,
}

impl<R: Read> Stream<R> {
    /// Blocks until the header and the first row of data have come.
    pub fn open(source: R, flags: &DataFlags) -> Result<Self> {
        flags.check()?;
        if flags.format.is_some_and(|format| format != DataFormat::Table) {
            return Err(Error::invalid("only a table can be read from standard input")
                .with_help("name the file instead of `-`"));
        }
        let mut inflow = Inflow::new(source);
        let header = wait_for_header(&mut inflow, flags)?;
        let mut layout = Layout::new(&header, FILE, flags)?;
        if header.sample.is_empty() && !header.is_final {
            return Err(no_traces(FILE));
        } else if layout.takes_all {
            leave_out_text(&header, &mut layout);
        }
        Ok(Self {
            signals: layout.signal_names(),
            warnings: std::mem::take(&mut layout.warnings),
            decoder: Decoder::new(&header, layout, inflow.text(), FILE, ONLY_TRACE, flags),
            order: Order::new(flags.duplicates()),
            splitter: header.splitter,
            reported: Vec::new(),
            end: None,
            inflow,
        })
    }

    pub fn signals(&self) -> &[String] {
        &self.signals
    }

    /// `Some(1.0)` for dates, or what the header says of the unit of times.
    pub fn seconds_per_unit(&self) -> Option<f64> {
        self.decoder.seconds_per_unit()
    }

    /// The name and origin of a trace that a row has named. Traces are numbered as they first appear.
    pub fn trace(&self, index: usize) -> (&str, Origin) {
        self.decoder.trace(index)
    }

    /// What has been guessed since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        for guess in self.decoder.guesses() {
            if !self.reported.contains(&guess) {
                self.reported.push(guess.clone());
                self.warnings.push(guess);
            }
        }
        std::mem::take(&mut self.warnings)
    }

    /// Replaces `rows` by all whole rows that have arrived, and blocks only while there is none.
    /// Returns false, and no rows, at the end. An error comes only after the good rows before it.
    pub fn read(&mut self, rows: &mut Rows) -> Result<bool> {
        rows.heads.clear();
        rows.readings.clear();
        rows.signals = self.signals.len();
        while rows.heads.is_empty() {
            if let Some(end) = &self.end {
                return end.clone().map(|()| false);
            }
            let has_more = self.decode_arrived(rows).and_then(|()| match rows.heads.is_empty() {
                true => self.wait(),
                false => Ok(true),
            });
            if !matches!(has_more, Ok(true)) {
                rows.drop_loose_readings();
                self.order.release_all(rows);
                self.end = Some(has_more.map(drop));
            }
        }
        Ok(true)
    }

    /// Returns false if nothing more will come.
    fn wait(&mut self) -> Result<bool> {
        if self.inflow.text().is_whole {
            return Ok(false);
        }
        self.inflow.discard(std::mem::take(&mut self.splitter.position.byte));
        let waited = match self.inflow.text().arrived.len() > MAX_ROW_BYTES {
            true => Err(Error::invalid("this row is longer than 1 MiB")
                .with_help("look for a quote that is not closed")),
            false => self.inflow.wait(MAX_ROW_BYTES),
        };
        waited
            .map(|()| true)
            .map_err(|error| error.in_file(self.decoder.place(self.splitter.position.line())))
    }

    fn decode_arrived(&mut self, rows: &mut Rows) -> Result<()> {
        let Self { splitter, decoder, order, .. } = self;
        let text = self.inflow.text();
        let most_gaps = (GAP_VALUES / rows.signals.max(1)) as u64;
        loop {
            let start = splitter.position;
            let line = match splitter.next(text) {
                Ok(Some(line)) => line,
                Ok(None) => return Ok(()),
                Err(error) => return Err(error.in_file(decoder.place(start.line()))),
            };
            let gaps = decoder.take_gaps_before(&line, most_gaps);
            if !gaps.is_empty() {
                rows.heads.extend(gaps.map(|line| Head { trace: 0, line, time: None }));
                rows.readings.resize(rows.heads.len() * rows.signals, f64::NAN);
                splitter.position = start;
                if rows.readings.len().max(rows.heads.len()) >= GAP_VALUES {
                    return Ok(());
                }
                continue;
            }
            let Some(Decoded { trace, time, .. }) = decoder.decode(&line, &mut rows.readings)?
            else {
                continue;
            };
            let line = line.number;
            if decoder.numbers.is_ambiguous() {
                decoder.look_ahead_at_numbers(splitter.clone(), text);
                decoder.numbers.refuse_ambiguity(FILE)?;
            }
            if trace >= MAX_TRACES {
                let error = Error::invalid(format!(
                    "the stream has more than {}",
                    count(MAX_TRACES, "trace")
                ));
                return Err(error.in_file(decoder.place(line)).with_help(
                    "if that column does not name traces, leave it out with `--ignore`",
                ));
            }
            let head = Head { trace, line, time: decoder.clock.as_ref().map(|_| time) };
            order.admit(head, rows).map_err(|latest| out_of_order(decoder, head, latest))?;
        }
    }
}

fn wait_for_header<R: Read>(inflow: &mut Inflow<R>, flags: &DataFlags) -> Result<Header> {
    let is_after_names = flags.purpose.select.is_some() || flags.signals.is_some();
    loop {
        let here = |inflow: &Inflow<R>| {
            format!("{FILE}:{}", inflow.text().arrived.matches('\n').count() + 1)
        };
        if inflow.text().arrived.len() > MAX_ROW_BYTES {
            return Err(Error::invalid("the first 1 MiB holds no header and row of data")
                .in_file(here(inflow)));
        }
        inflow.wait(MAX_ROW_BYTES).map_err(|error| error.in_file(here(inflow)))?;
        let text = inflow.text();
        let has_wanted =
            |header: &Header| is_after_names.then(|| Layout::new(header, FILE, flags).is_ok());
        match header::find(text, SEPARATORS, FILE, flags)? {
            Some(header) if text.is_whole || header.is_certain(flags, || has_wanted(&header)) => {
                return Ok(header);
            }
            _ => {}
        }
    }
}

/// Only the first row can say which columns are text, since the signals must be known before it is returned.
fn leave_out_text(header: &Header, layout: &mut Layout) {
    let Some(first) = header.sample.first() else { return };
    let is_text = |column: &usize| {
        let (cell, mut unread) = (first.cell(*column), Unread::default());
        unread.add(cell, first.line, || Error::invalid(cells::fault(cell)));
        cells::reading(cell).is_none() && unread.is_text(0)
    };
    let (text, numeric): (Vec<usize>, Vec<usize>) =
        layout.signals.iter().partition(|column| is_text(column));
    if !numeric.is_empty() {
        layout.warnings.extend(text.iter().map(|&column| left_out(&layout.names[column])));
        layout.signals = numeric;
    }
}

#[cold]
fn out_of_order(decoder: &Decoder, row: Head, latest: Head) -> Error {
    let (name, has_trace_column) = (decoder.trace(row.trace).0, decoder.layout.trace.is_some());
    let error = if row.time == latest.time {
        repeated_time(name, latest.line, has_trace_column)
    } else {
        let help = "a stream's rows must be in order of time, though a file's need not be";
        Error::invalid(format!("this time is before that of line {}", latest.line)).with_help(
            if has_trace_column { help.into() } else { format!("{help}; {SEVERAL_TRACES}") },
        )
    };
    error.in_file(decoder.place(row.line))
}
