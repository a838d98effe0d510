//! What each column of a table is for.

use surmise_sdk::{Error, Result};
use surmise_text::suggest;

use super::header::Header;
use super::roles::{column, is_bookkeeping, is_named, possible_time, roles};
use crate::cells::{loose_number, repeated};
use crate::dataset::MAX_SIGNALS;
use crate::flags::DataFlags;
use crate::time::{Shape, is_likely_day, shape};

/// The positions of a table's columns.
pub(super) struct Layout {
    pub names: Vec<String>,
    pub trace: Option<usize>,
    pub time: Option<usize>,
    /// The dates, if `time` has only times of day.
    pub date: Option<usize>,
    pub label: Option<usize>,
    pub signals: Vec<usize>,
    /// Nobody asked for the signals by name, so one that turns out to be text can be left out.
    pub takes_all: bool,
    /// The column of times has none of the usual names, and nobody named it.
    pub is_time_inferred: bool,
    pub warnings: Vec<String>,
}

impl Layout {
    pub(super) fn new(header: &Header, file: &str, flags: &DataFlags) -> Result<Self> {
        let here = |error: Error| error.in_file(format!("{file}:{}", header.line));
        let mut layout = Self::with_roles(header, flags).map_err(here)?;
        match &flags.purpose.select {
            Some(select) => {
                let chosen = |layout: &Self| select(&layout.signal_names());
                let chosen = match chosen(&layout) {
                    // `time_ms` may be a latency that a formula is about.
                    Err(error) if layout.is_time_inferred && flags.signals.is_none() => {
                        layout.signals.extend(layout.time.take());
                        layout.is_time_inferred = false;
                        chosen(&layout).map_err(|_| error)?
                    }
                    chosen => chosen?,
                };
                layout.signals = chosen.into_iter().map(|chosen| layout.signals[chosen]).collect();
            }
            None if flags.signals.is_none() => layout.leave_out_bookkeeping(flags),
            None => {}
        }
        let signals = layout.signals.len();
        if signals > MAX_SIGNALS || (signals == 0 && flags.purpose.select.is_none()) {
            return Err(here(Error::invalid(format!(
                "the table has {signals} columns of signals; it needs 1 to {MAX_SIGNALS}"
            ))));
        }
        layout.warn_of_guesses(header);
        Ok(layout)
    }

    pub(super) fn signal_names(&self) -> Vec<String> {
        self.signals.iter().map(|&column| self.names[column].clone()).collect()
    }

    /// With every column that could be a signal.
    fn with_roles(header: &Header, flags: &DataFlags) -> Result<Self> {
        let (names, mut warnings) = without_ignored(&header.names, flags);
        let named: Vec<String> = names.iter().filter(|name| !name.is_empty()).cloned().collect();
        if let Some(twice) = repeated(&named) {
            return Err(Error::invalid(format!("two columns are named `{twice}`")));
        }
        let missing = |name: &str, purpose: &str| match column(&header.names, name) {
            Some(ignored) if names[ignored].is_empty() && !name.is_empty() => Error::invalid(
                format!("the column `{name}` is needed for {purpose}, but `ignore` names it"),
            ),
            _ => Error::invalid(format!("there is no column `{name}` for {purpose}"))
                .with_help(suggest(name, named.iter().map(String::as_str))),
        };
        let listed = flags.signals.as_deref();
        // Another letter case will do, unless that is another column's name: `T` is not `t`.
        let signal = |name: &String| {
            let is_taken = |other: &String| {
                is_bookkeeping(other, flags) || listed.is_some_and(|listed| listed.contains(other))
            };
            column(&names, name)
                .filter(|&found| names[found] == *name || !is_taken(&names[found]))
                .ok_or_else(|| missing(name, "that signal"))
        };
        let chosen: Option<Vec<usize>> =
            listed.map(|listed| listed.iter().map(signal).collect()).transpose()?;
        let is_chosen =
            |column: &usize| chosen.as_ref().is_some_and(|chosen| chosen.contains(column));
        let [trace, time, label] = roles(flags).map(|role| match (role.given, role.find(&names)) {
            (Some(name), None) => Err(missing(name, &format!("`{}`", role.option))),
            (given, found) => Ok(found.filter(|found| given.is_some() || !is_chosen(found))),
        });
        let (trace, named_time, label) = (trace?, time?, label?);
        let is_free = |column: &usize| {
            !names[*column].is_empty()
                && ![trace, named_time, label].contains(&Some(*column))
                && !is_chosen(column)
        };
        let inferred = possible_time(&names).filter(|time| {
            named_time.is_none() && !flags.purpose.columns.may_count_rows && is_free(time)
        });
        let free = Vec::from_iter((0..names.len()).filter(is_free));
        let (date, time) = match named_time.or(inferred) {
            Some(time) => match paired(header, time, &free) {
                Some((date, time)) => (Some(date), Some(time)),
                None => (
                    None,
                    Some(time)
                        .filter(|_| inferred.is_none() || holds_times(header, time, trace, flags)),
                ),
            },
            None => (None, None),
        };
        if let Some((date, time)) =
            date.zip(time).filter(|&(date, _)| !is_named(&names[date], "date"))
        {
            warnings
                .push(format!("`{}` was read as the date of each `{}`", names[date], names[time]));
        }
        let others = free.into_iter().filter(|&column| ![time, date].contains(&Some(column)));
        Ok(Self {
            signals: chosen.unwrap_or_else(|| others.collect()),
            takes_all: listed.is_none() && flags.purpose.select.is_none(),
            is_time_inferred: named_time.is_none() && time.is_some(),
            label: label.filter(|_| !flags.purpose.ignores_labels),
            names: header.names.clone(),
            trace,
            time,
            date,
            warnings,
        })
    }

    /// Such columns would give the label away if they were signals.
    fn leave_out_bookkeeping(&mut self, flags: &DataFlags) {
        let names = &self.names;
        let left_out = self.signals.extract_if(.., |column| is_bookkeeping(&names[*column], flags));
        self.warnings.extend(left_out.map(|column| {
            format!(
                "the column `{}` was not read as a signal; if it is one, list it under `signals`",
                names[column]
            )
        }));
    }

    fn warn_of_guesses(&mut self, header: &Header) {
        let untimed = self.time.is_none().then(|| {
            "there is no time column, so rows count as one step apart; `time_column` names one"
                .into()
        });
        let untraced = (self.trace.is_none() && self.time.is_none()).then(|| {
            "nor is there a trace column, so a file is one trace; `trace_column` names one".into()
        });
        let units =
            header.units.iter().map(|row| format!("line {} was read as a row of units", row.line));
        let title = header
            .doubtful_title
            .map(|line| format!("line {line} does not fit `columns`, and was read as a title"));
        self.warnings.splice(..0, untimed.into_iter().chain(untraced).chain(units).chain(title));
    }
}

/// The names, with those to ignore made empty, and a warning for each that is not there.
fn without_ignored(names: &[String], flags: &DataFlags) -> (Vec<String>, Vec<String>) {
    let (mut kept, mut warnings) = (names.to_vec(), Vec::new());
    let is_asked_for = |name: &&String| {
        let given = [&flags.trace_column, &flags.time_column].into_iter().flatten();
        given.chain(flags.signals.iter().flatten()).any(|other| other == *name)
    };
    let trained = flags.purpose.columns.ignore.iter().filter(|name| !is_asked_for(name));
    for name in flags.ignore.iter().flatten().chain(trained) {
        match column(names, name) {
            Some(found) => {
                kept.iter_mut().filter(|other| **other == names[found]).for_each(String::clear)
            }
            None if flags.purpose.columns.ignore.contains(name) => {}
            None => warnings.push(format!(
                "there is no column `{name}` to ignore; {}",
                suggest(name, names.iter().map(String::as_str))
            )),
        }
    }
    (kept, warnings)
}

/// The columns of dates and of times of day, if `time` is one of such a pair.
fn paired(header: &Header, time: usize, free: &[usize]) -> Option<(usize, usize)> {
    let first = header.sample.first()?;
    let is_date = |column: &usize| is_named(&header.names[*column], "date");
    let with_shape = |wanted| {
        free.iter().copied().find(|&column| {
            loose_number(first.cell(column)).is_none() && shape(first.cell(column)) == Some(wanted)
        })
    };
    match shape(first.cell(time))? {
        Shape::TimeOfDay => {
            // The column's name vouches for a spelling that only `time_format` can read.
            let is_dated = |column: &usize| {
                let cell = first.cell(*column);
                match (shape(cell), loose_number(cell)) {
                    (Some(shape), _) => shape == Shape::Date,
                    (None, Some(number)) => is_likely_day(number),
                    (None, None) => cell.contains(|c: char| c.is_ascii_digit()),
                }
            };
            let named = free.iter().copied().filter(is_date).find(is_dated);
            Some((named.or_else(|| with_shape(Shape::Date))?, time))
        }
        Shape::Date if loose_number(first.cell(time)).is_none() => {
            Some((time, with_shape(Shape::TimeOfDay)?))
        }
        _ => None,
    }
}

/// Whether the first rows bear out that a column with a doubtful name holds their times.
fn holds_times(header: &Header, time: usize, trace: Option<usize>, flags: &DataFlags) -> bool {
    let Some(first) = header.sample.first().map(|row| row.cell(time)) else { return false };
    let mut neighbours = header
        .sample
        .array_windows()
        .filter(|[a, b]| trace.is_none_or(|trace| a.cell(trace) == b.cell(trace)))
        .map(|[a, b]| (a.cell(time), b.cell(time)));
    match (loose_number(first), shape(first)) {
        _ if flags.time_format.is_some() => true,
        (Some(_), _) if is_named(&header.names[time], "date") => false,
        (Some(_), _) => neighbours.all(|(a, b)| loose_number(a) <= loose_number(b)),
        // The day on which a trace was recorded is not the time of its rows.
        (None, Some(Shape::Date)) => {
            flags.duplicates().is_some() || neighbours.all(|(a, b)| a != b)
        }
        (None, shape) => shape.is_some(),
    }
}
