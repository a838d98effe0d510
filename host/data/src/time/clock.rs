//! Reads a column of times, in the one notation that its first cells settle.

use jiff::civil::{Date, date};
use jiff::tz::Offset;
use surmise_sdk::{Error, Result};

use super::dates::Dates;
use super::excel;
use super::moment::Moment;
use super::origin::{Origin, Scale};
use super::spelling::{self, Parts, Shape};
use crate::cells::{self, Numbers, quote};
use crate::flags::{DataFlags, EXCEL, NUMBER};

const UNIX_EPOCH: Date = date(1970, 1, 1);
const DAY: i64 = 86_400;
/// How many numbers are enough to tell Excel's days from seconds.
const EXCEL_EVIDENCE: usize = 1000;
/// How many are watched for that, if fewer had arrived.
const EXCEL_WATCH: usize = 8;

enum Notation {
    Number,
    ExcelDays,
    /// ISO 8601, or else one of the other spellings that start with a year.
    Iso(Dates),
    Dates(Dates),
    /// `is_short` if the first has two fields, which a stopwatch would mean otherwise.
    TimeOfDay {
        is_short: bool,
    },
    Pattern(String),
}

pub(crate) struct Clock {
    notation: Notation,
    /// Nobody named the notation.
    is_guessed: bool,
    step: Option<f64>,
    /// The numbers so far, while too few have come to rule out Excel's days.
    watched: Option<Vec<f64>>,
    /// The numbers were kept, though Excel's days would look the same.
    could_be_days: bool,
    /// Whether there has been a time with no offset, and one with an offset other than 0.
    seen_local: bool,
    seen_offset: bool,
    has_wrapped: bool,
}

/// How far a trace's times of day have come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Days {
    passed: i64,
    latest_second: i64,
}

impl Clock {
    /// `cells` are the column's, as far as they have arrived. `is_dated` if its name says so.
    pub(crate) fn new(
        cells: impl Iterator<Item = String>,
        is_dated: bool,
        flags: &DataFlags,
    ) -> Self {
        let mut cells = cells.peekable();
        let first = cells.peek().cloned().unwrap_or_default();
        let named = |notation| Self {
            notation,
            is_guessed: false,
            step: flags.step,
            watched: None,
            could_be_days: false,
            seen_local: false,
            seen_offset: false,
            has_wrapped: false,
        };
        let number = cells::loose_number(&first);
        let is_likely_day = number.is_some_and(excel::is_likely_day);
        let is_split_day = excel::with_time_of_day(&first).is_some();
        // New data need not be written as a model's training data was.
        let suits = |format: &&str| match *format {
            EXCEL => is_likely_day || is_split_day,
            _ => {
                let mut clock = named(Notation::named(format));
                clock.read(&first, 0, &mut Numbers::default(), &mut Days::default()).is_ok()
            }
        };
        let trained = flags.purpose.columns.time_format.as_deref().filter(suits);
        if let Some(format) = flags.time_format.as_deref().or(trained) {
            return named(Notation::named(format));
        }
        let (mut watched, mut could_be_days) = (None, false);
        let notation = match spelling::shape(&first) {
            _ if is_likely_day => {
                let numbers = cells.filter_map(|cell| cells::loose_number(&cell));
                let numbers: Vec<f64> = numbers.take(EXCEL_EVIDENCE).collect();
                if is_dated || excel::are_days(&numbers, flags.step) {
                    Notation::ExcelDays
                } else {
                    could_be_days = flags.step.is_none() && excel::could_be_days(&numbers);
                    watched = (numbers.len() < EXCEL_WATCH).then(Vec::new);
                    Notation::Number
                }
            }
            _ if is_split_day => Notation::ExcelDays,
            _ if number.is_some() => Notation::Number,
            None => Notation::Number,
            Some(Shape::TimeOfDay) => {
                Notation::TimeOfDay { is_short: first.len() <= "23:59".len() }
            }
            Some(_) if spelling::iso(&first).is_some() => {
                Notation::Iso(Dates::with_pattern("%Y-%m-%d"))
            }
            Some(_) => Notation::Dates(Dates::settled_by(cells)),
        };
        Self { is_guessed: true, watched, could_be_days, ..named(notation) }
    }

    /// Says that no cell is still to come.
    pub(crate) fn has_seen_all(&mut self) {
        self.watched = None;
    }

    pub(crate) fn counts_seconds(&self) -> bool {
        !matches!(self.notation, Notation::Number)
    }

    /// The `time_format` that would spare a reader of similar data this one's guess.
    pub(crate) fn guessed_format(&self) -> Option<&str> {
        match &self.notation {
            _ if !self.is_guessed => None,
            Notation::ExcelDays => Some(EXCEL),
            Notation::Dates(dates) => dates.chosen_order(),
            _ => None,
        }
    }

    /// What has been guessed so far.
    pub(crate) fn guesses(&self, column: &str) -> impl Iterator<Item = String> {
        let notation = match &self.notation {
            _ if !self.is_guessed => None,
            Notation::ExcelDays => Some(format!(
                "`{column}` was read as Excel's day numbers, so times are in seconds; `time_format = \"{NUMBER}\"` keeps the numbers"
            )),
            Notation::Number if self.could_be_days => Some(format!(
"`{column}` was read as plain numbers; if they are Excel's day numbers, set `time_format` to `{EXCEL}`"
)),
Notation::TimeOfDay { is_short: true } => Some(format!(
"`{column}` was read as hours and minutes; for minutes and seconds, set `time_format` to `%M:%S`"
)),
Notation::Dates(dates) => dates.doubtful().map(|date| {
                format!("the order of day and month in {} is ambiguous, which does not matter within that day; {}", quote(date), dates.help())
            }),
            _ => None,
        };
        let midnight = self.has_wrapped.then(|| {
            format!(
                "`{column}` has no dates, so a fall of over 12 hours was read as passing midnight"
            )
        });
        notation.into_iter().chain(midnight)
    }

    #[inline]
    pub(crate) fn read(
        &mut self,
        cell: &str,
        line: u64,
        numbers: &mut Numbers,
        days: &mut Days,
    ) -> Result<Origin> {
        if let (Notation::Number, None) = (&self.notation, &self.watched)
            && let Some(moment) = Moment::decimal(cell)
        {
            numbers.note_point(moment.has_decimals());
            return Ok(Origin { moment, scale: Scale::Number });
        }
        self.read_any(cell.trim(), line, numbers, days)
    }

    fn read_any(
        &mut self,
        cell: &str,
        line: u64,
        numbers: &mut Numbers,
        days: &mut Days,
    ) -> Result<Origin> {
        let mut number = || numbers.read(cell, line).filter(|number| number.is_finite());
        let parts = match &mut self.notation {
            Notation::Number => {
                let number = number().ok_or_else(|| not_a_time(cell))?;
                self.watch(number)?;
                let exact = match cell.contains(',') {
                    true => Moment::decimal(&cell.replace(',', ".")),
                    false => Moment::decimal(cell),
                };
                return Ok(Origin {
                    moment: exact.unwrap_or(Moment::Float(number)),
                    scale: Scale::Number,
                });
            }
            Notation::ExcelDays if cell.contains(':') => excel::with_time_of_day(cell),
            Notation::ExcelDays => {
                let moment = number().and_then(|days| excel::moment(days, cell));
                return Ok(Origin {
                    moment: moment.ok_or_else(|| not_a_time(cell))?,
                    scale: Scale::Date(None),
                });
            }
            Notation::Iso(dates) => match spelling::iso(cell) {
                None => dates.read(cell)?,
                parts => parts,
            },
            Notation::Dates(dates) => dates.read(cell)?,
            Notation::TimeOfDay { .. } => spelling::time_of_day(cell),
            Notation::Pattern(pattern) => {
                Some(spelling::by_pattern(pattern, cell).map_err(|cause| {
                    Error::invalid(format!("{} does not match `time_format`: {cause}", quote(cell)))
                })?)
            }
        };
        self.locate(parts.ok_or_else(|| not_a_time(cell))?, days)
    }

    fn locate(&mut self, Parts { date, time, offset }: Parts, days: &mut Days) -> Result<Origin> {
        self.seen_local |= offset.is_none();
        self.seen_offset |= offset.is_some_and(|offset| offset != Offset::UTC);
        if self.seen_local && self.seen_offset {
            return Err(Error::invalid("some times have an offset from UTC, and some have none")
                .with_help("give all of them one"));
        }
        let time = time.unwrap_or_default();
        let second = i64::from(time.hour()) * 3600
            + i64::from(time.minute()) * 60
            + i64::from(time.second());
        let (midnight, scale) = match (date, &self.notation) {
            (None, _) => {
                if days.latest_second - second > DAY / 2 {
                    (days.passed, self.has_wrapped) = (days.passed + 1, true);
                }
                days.latest_second = second;
                (days.passed * DAY, Scale::TimeOfDay(offset))
            }
            (Some(date), Notation::Dates(dates)) if dates.doubtful().is_some() => {
                (date.duration_since(UNIX_EPOCH).as_secs(), Scale::UnknownDate)
            }
            (Some(date), _) => (date.duration_since(UNIX_EPOCH).as_secs(), Scale::Date(offset)),
        };
        let whole = midnight + second - i64::from(offset.map_or(0, Offset::seconds));
        Ok(Origin { moment: Moment::seconds(whole, time.subsec_nanosecond()), scale })
    }

    /// Refuses numbers that turn out to be days, since earlier rows were returned as they stood.
    fn watch(&mut self, number: f64) -> Result<()> {
        let Some(numbers) = &mut self.watched else { return Ok(()) };
        numbers.push(number);
        if excel::are_days(numbers, self.step) {
            return Err(Error::invalid(
                "these times could be plain numbers or Excel's day numbers",
            )
            .with_help(format!("set `--time-format` to `{NUMBER}` or `{EXCEL}`")));
        }
        self.watched.take_if(|numbers| numbers.len() == EXCEL_WATCH);
        Ok(())
    }
}

impl Notation {
    fn named(format: &str) -> Self {
        match format {
            NUMBER => Self::Number,
            EXCEL => Self::ExcelDays,
            pattern if spelling::has_time_of_day(pattern) => Self::Pattern(pattern.into()),
            pattern => Self::Dates(Dates::with_pattern(pattern)),
        }
    }
}

fn not_a_time(cell: &str) -> Error {
    Error::invalid(format!("{} is not a time", quote(cell))).with_help(
        "write all times in one way, such as 12.5 or 2024-03-01 12:00:00.5, or give their pattern in `time_format` or `--time-format`",
    )
}
