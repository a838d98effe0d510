//! A column of dates, whose cells together settle the order of day, month and year.
//!
//! While two orders are possible, only one date is accepted. Times within it are the same in both.

use jiff::civil::Date;
use surmise_sdk::{Error, Result};

use super::spelling::{self, DATES, Parts};
use crate::cells::quote;

#[derive(Clone)]
pub(super) struct Dates {
    /// The patterns that have read every cell so far.
    patterns: Vec<String>,
    /// The latest date and its text, which the next cell most often starts with.
    latest: Option<(String, Date)>,
    /// The first date as it was written and read, if it was ambiguous. Later ones count from it.
    assumed: Option<(String, Date)>,
}

impl Dates {
    pub(super) fn with_pattern(pattern: &str) -> Self {
        Self { patterns: vec![pattern.into()], latest: None, assumed: None }
    }

    /// Looks through the cells until only one spelling is left.
    pub(super) fn settled_by(cells: impl Iterator<Item = String>) -> Self {
        let mut dates =
            Self { patterns: DATES.map(String::from).into(), latest: None, assumed: None };
        for cell in cells {
            if dates.latest_in(&cell).is_none() {
                dates.latest =
                    dates.narrow(&cell).map(|(text, readings)| (text.into(), readings[0]));
            }
            if dates.patterns.len() == 1 {
                break;
            }
        }
        Self { latest: None, ..dates }
    }

    /// The column's pattern, if its order was the reader's to choose.
    pub(super) fn chosen_order(&self) -> Option<&str> {
        let [pattern] = &self.patterns[..] else { return None };
        (pattern.contains("%m") && !pattern.starts_with("%Y")).then_some(pattern)
    }

    /// The first date, if it could be read in two ways.
    pub(super) fn doubtful(&self) -> Option<&str> {
        self.assumed.as_ref().map(|(text, _)| text.as_str())
    }

    pub(super) fn help(&self) -> String {
        let choices = Vec::from_iter(self.patterns.iter().map(|pattern| format!("`{pattern}`")));
        format!("set `time_format` or `--time-format` to {}", choices.join(" or "))
    }

    /// `None` if the cell is no date like the others.
    pub(super) fn read(&mut self, cell: &str) -> Result<Option<Parts>> {
        if let Some((date, rest)) = self.latest_in(cell) {
            return Ok(spelling::after_date(date, rest));
        }
        let Some((text, readings)) = self.narrow(cell) else { return Ok(None) };
        let mut date = readings[0];
        let is_ambiguous = readings.iter().any(|&other| other != date);
        if is_ambiguous && self.latest.is_none() {
            self.assumed = Some((text.into(), date));
        } else if is_ambiguous {
            return Err(self.ambiguous(text));
        } else if let Some((first, assumed)) = self.assumed.clone() {
            let Some((_, readings)) = self.narrow(&first) else { return Ok(None) };
            if readings.iter().any(|&other| other != readings[0]) {
                return Err(self.ambiguous(&first));
            }
            date = date.saturating_add(assumed.duration_since(readings[0]));
        }
        self.latest = Some((text.into(), date));
        Ok(spelling::after_date(date, &cell[text.len()..]))
    }

    fn ambiguous(&self, text: &str) -> Error {
        Error::invalid(format!("the order of day and month in {} is ambiguous", quote(text)))
            .with_help(self.help())
    }

    fn latest_in<'a>(&self, cell: &'a str) -> Option<(Date, &'a str)> {
        let (text, date) = self.latest.as_ref()?;
        let rest = cell.strip_prefix(text.as_str())?;
        (!rest.starts_with(|c: char| c.is_ascii_digit())).then_some((*date, rest))
    }

    /// Keeps the patterns that read the cell, if any does. Returns the date's text and their readings.
    fn narrow<'a>(&mut self, cell: &'a str) -> Option<(&'a str, Vec<Date>)> {
        let read = |pattern: &String| spelling::date_at_start(pattern, cell);
        let (_, length) = self.patterns.iter().find_map(read)?;
        self.patterns.retain(|pattern| read(pattern).is_some());
        Some((
            &cell[..length],
            self.patterns.iter().filter_map(read).map(|(date, _)| date).collect(),
        ))
    }
}
