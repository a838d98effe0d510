//! What the text of one cell means.

use std::fmt::Display;

use surmise_sdk::{Error, Result};
use unicode_normalization::UnicodeNormalization;

/// The ways in which programs write a missing reading.
const GAPS: [&str; 8] = ["", "?", "nan", "na", "n/a", "#n/a", "null", "none"];

/// A label in Unicode's composed form, with a whole number in its plain form: `1.0000000e+00` is `1`.
pub fn label(cell: &str) -> Option<String> {
    let cell = cell.trim();
    match cell.parse::<f64>() {
        Ok(number) if cell.contains(['.', '+']) && number.fract() == 0.0 && number.abs() < 1e15 => {
            Some((number + 0.0).to_string())
        }
        _ => (!cell.is_empty()).then(|| cell.nfc().collect()),
    }
}

/// A finite number, a truth value as 1 or 0, or NaN for a gap.
pub(crate) fn reading(cell: &str) -> Option<f64> {
    match fast_float2::parse::<f64, _>(cell) {
        Ok(number) => Some(number).filter(|number| !number.is_infinite()),
        Err(_) if GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(cell)) => Some(f64::NAN),
        Err(_) if cell.eq_ignore_ascii_case("true") => Some(1.0),
        Err(_) if cell.eq_ignore_ascii_case("false") => Some(0.0),
        Err(_) => None,
    }
}

/// Why a cell is no reading.
pub(crate) fn fault(cell: &str) -> String {
    let finite = if cell.parse::<f64>().is_ok() { "finite " } else { "" };
    format!("{} is not a {finite}number", quote(cell))
}

/// A reading other than a gap, with any comma taken for a point.
pub(crate) fn loose_number(cell: &str) -> Option<f64> {
    reading(&cell.replace(',', ".")).filter(|number| !number.is_nan())
}

/// The start of a cell, for a message.
pub(crate) fn quote(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("`{}…`", &cell[..end]),
        None => format!("`{cell}`"),
    }
}

/// A name that stands twice in a list.
pub fn repeated(names: &[String]) -> Option<&String> {
    let mut seen = std::collections::HashSet::new();
    names.iter().find(|name| !seen.insert(*name))
}

/// Reads a table's numbers, which may have decimal commas if the whole table agrees on that.
#[derive(Clone, Default)]
pub(crate) struct Numbers {
    point_seen: bool,
    /// The first number with a comma, and its line.
    comma: Option<(String, u64)>,
    /// Whether some comma cannot be a thousands separator.
    surely_decimal: bool,
    with_point: String,
}

impl Numbers {
    pub(crate) fn new(decimal_comma: bool) -> Self {
        Self { surely_decimal: decimal_comma, ..Self::default() }
    }

    #[inline]
    pub(crate) fn read(&mut self, cell: &str, line: u64) -> Option<f64> {
        match fast_float2::parse::<f64, _>(cell) {
            Ok(number) if number.is_finite() => {
                self.point_seen = self.point_seen || cell.bytes().any(|byte| byte == b'.');
                Some(number)
            }
            _ => self.read_unusual(cell.trim(), line),
        }
    }

    /// For a number that was read elsewhere.
    #[inline]
    pub(crate) fn note_point(&mut self, has_point: bool) {
        self.point_seen |= has_point;
    }

    fn read_unusual(&mut self, cell: &str, line: u64) -> Option<f64> {
        let Some((whole, fraction)) = cell.split_once(',') else {
            return reading(cell).inspect(|_| self.note_point(cell.contains('.')));
        };
        self.with_point.clear();
        self.with_point.extend([whole, ".", fraction]);
        let number = reading(&self.with_point)?;
        let whole = whole.trim_start_matches('-');
        self.surely_decimal |= fraction.len() != 3 || whole.len() > 3 || whole.starts_with('0');
        self.comma.get_or_insert_with(|| (cell.into(), line));
        Some(number)
    }

    /// Whether some number could be read in two ways.
    #[inline]
    pub(crate) fn is_ambiguous(&self) -> bool {
        self.comma.is_some() && (self.point_seen || !self.surely_decimal)
    }

    pub(crate) fn refuse_ambiguity(&self, file: impl Display) -> Result<()> {
        let Some((cell, line)) = self.comma.as_ref().filter(|_| self.is_ambiguous()) else {
            return Ok(());
        };
        let help = match self.point_seen {
            true => "write all numbers with a decimal point and no thousands separator",
            false => {
                "if it marks decimals, set `decimal_comma` or `--decimal-comma`; else write numbers with no thousands separator"
            }
        };
        Err(Error::invalid(format!(
            "the comma in {} could mark decimals or thousands",
            quote(cell)
        ))
        .in_file(format!("{file}:{line}"))
        .with_help(help))
    }
}
