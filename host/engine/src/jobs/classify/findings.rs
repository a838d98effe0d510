//! How good a model is, in figures and in words.

use surmise_sdk::{Error, ErrorKind, Result};
use surmise_text::count;

use crate::outcome::classified::{Confusion, Fold, Mistake, Status};
use crate::outcome::traces::Traces;

/// The headline names the recall of this many labels: all of them, or the worst.
const MOST_NAMED: usize = 6;

pub(super) struct Findings {
    pub status: Status,
    pub statement: String,
    pub warnings: Vec<String>,
    pub error: Option<f64>,
    pub training_error: f64,
    pub false_alarms: Option<f64>,
    pub folds: Vec<Fold>,
    pub confusion: Confusion,
    pub misclassified: Vec<Mistake>,
    pub traces: Traces,
    pub interruption: Option<Error>,
}

/// An interrupt ends the work, and leaves the model.
pub(super) fn unless_stopped<T>(work: Result<T>) -> Result<(Option<T>, Option<Error>)> {
    match work {
        Err(error) if error.kind() == ErrorKind::Stopped => Ok((None, Some(error))),
        work => Ok((Some(work?), None)),
    }
}

/// As in `3 of 120 traces (2.5%)`.
pub(super) fn tally(part: usize, whole: usize, unit: &str) -> String {
    format!("{part} of {} ({:.1}%)", count(whole, unit), 100.0 * part as f64 / whole.max(1) as f64)
}

/// What a low error may hide: each label's recall, and the error of a mere guess.
pub(super) fn recall_and_baseline(confusion: &Confusion) -> String {
    let mut found = Vec::from_iter(confusion.found().filter(|&(.., size)| size > 0));
    found.sort_by(|a, b| (a.1 * b.2).cmp(&(b.1 * a.2)));
    let named = found.iter().take(MOST_NAMED).map(|&(label, found, size)| {
        // Rounded down, so that 100% means all.
        format!("`{label}` {found} of {size} ({}%)", 100 * found / size)
    });
    let (label, error) = confusion.baseline();
    format!(
        "{}: {}. Always answering `{label}` would misclassify {:.1}%.",
        if found.len() > MOST_NAMED { "Lowest recall" } else { "Recall" },
        Vec::from_iter(named).join(", "),
        100.0 * error
    )
}
