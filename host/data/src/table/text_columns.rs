//! Tells a column of text from a column of numbers with bad cells in it.

use surmise_sdk::Error;

use crate::time::shape;

/// A column is text if it has this many words for each number, as notes that are sometimes `5` do.
const WORDS_FOR_A_NUMBER: usize = 10;

/// A column's cells that are not readings.
#[derive(Clone, Default)]
pub(super) struct Unread {
    words: usize,
    /// Such as `12 bar` or `1,234.5`.
    damaged_numbers: usize,
    has_dates: bool,
    /// The error if this is no column of text, and its line.
    pub first: Option<(u64, Error)>,
}

impl Unread {
    pub(super) fn add(&mut self, cell: &str, line: u64, error: impl FnOnce() -> Error) {
        if self.first.is_none() {
            self.has_dates = shape(cell).is_some();
            self.first = Some((line, error()));
        }
        let is_numeric =
            cell.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(char::is_numeric)
                || cell.parse::<f64>().is_ok();
        *if is_numeric && !self.has_dates { &mut self.damaged_numbers } else { &mut self.words } +=
            1;
    }

    pub(super) fn is_text(&self, numbers: usize) -> bool {
        self.words > numbers * WORDS_FOR_A_NUMBER + self.damaged_numbers
    }
}

pub(super) fn left_out(column: &str) -> String {
    format!("the column `{column}` holds text, and was left out")
}
