//! Traces as they were saved, and what the readers of all formats say about them.

use std::fmt::Display;
use std::path::Path;

use surmise_sdk::{Error, Result};
use surmise_text::count;

use crate::dataset::MAX_SIGNALS;
use crate::flags::DataFlags;
use crate::time::Origin;

/// How many rows may stand above a header, or above the first trace.
pub(crate) const MAX_TITLE_ROWS: usize = 50;

/// What a file holds.
#[derive(Default)]
pub struct Recordings {
    pub signals: Vec<String>,
    pub traces: Vec<Recording>,
    pub warnings: Vec<String>,
    /// `Some(1.0)` for dates, or what the header says of the unit of times.
    pub seconds_per_unit: Option<f64>,
}

/// Stretches of rows, in order: the row after each, and its label unless its cells are empty.
pub type RowLabels = Vec<(usize, Option<String>)>;

/// One trace as it was saved.
pub struct Recording {
    pub name: String,
    pub label: Option<String>,
    /// Empty unless they were asked for, and differ.
    pub row_labels: RowLabels,
    pub place: String,
    /// Finite, strictly rising from 0, and no fewer than any signal's readings. Without them,
    /// readings are one step apart.
    pub times: Option<Vec<f64>>,
    /// What time 0 is in the file.
    pub origin: Origin,
    /// Each signal's readings, with NaN for a gap.
    pub readings: Vec<Vec<f64>>,
}

impl Recordings {
    pub(crate) fn refuse_emptiness(&self, path: &Path) -> Result<()> {
        for Recording { name, place, readings, .. } in &self.traces {
            if let Some(signal) = readings.iter().position(|readings| are_all_gaps(readings)) {
                return Err(no_reading(name, &self.signals[signal]).in_file(place));
            }
        }
        if self.traces.is_empty() { Err(no_traces(path.display())) } else { Ok(()) }
    }
}

pub(crate) fn are_all_gaps(readings: &[f64]) -> bool {
    readings.iter().all(|reading| reading.is_nan())
}

pub(crate) fn no_traces(file: impl Display) -> Error {
    Error::invalid("there are no traces here: it is empty, or has only a header").in_file(file)
}

/// The recordings of a format that does not name its signals.
pub(crate) fn with_unnamed_signals(
    traces: Vec<Recording>,
    path: &Path,
    flags: &DataFlags,
) -> Result<Recordings> {
    let found = traces.first().ok_or_else(|| no_traces(path.display()))?.readings.len();
    let signals = match &flags.signals {
        _ if found > MAX_SIGNALS => return Err(too_many_signals(path.display())),
        Some(names) => names.clone(),
        None => (0..found).map(|signal| format!("x{signal}")).collect(),
    };
    match traces.iter().find(|trace| trace.readings.len() != signals.len()) {
        Some(odd) => {
            let (found, expected) = (count(odd.readings.len(), "signal"), signals.len());
            Err(Error::invalid(format!("trace `{}` has {found}, not {expected}", odd.name))
                .in_file(&odd.place))
        }
        None => {
            let given = [("ignore", flags.ignore.is_some()), ("columns", flags.columns.is_some())];
            let idle = given.into_iter().filter(|&(_, is_given)| is_given);
            let warnings = idle
                .map(|(key, _)| format!("`{key}` was not used, since this is not a table"))
                .collect();
            Ok(Recordings { signals, traces, warnings, seconds_per_unit: None })
        }
    }
}

pub(crate) fn too_many_signals(file: impl Display) -> Error {
    Error::invalid(format!("the data has more than {}", count(MAX_SIGNALS, "signal"))).in_file(file)
}

pub(crate) fn no_reading(trace: &str, signal: &str) -> Error {
    Error::invalid(format!("trace `{trace}` has no reading of `{signal}`"))
}
