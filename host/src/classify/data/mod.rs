//! Data files as people have them, read into evenly sampled traces.
//!
//! Each format's reader returns [`Recording`]s, which may have gaps and uneven times. Only
//! [`resample`] turns those into traces.

mod cells;
mod folder;
mod header;
mod mat;
mod resample;
mod table;
#[cfg(test)]
mod tests;
mod ucr;

use std::path::Path;

use surmise_sdk::files::read_text;
use surmise_sdk::stl::{Signature, Trace};
use surmise_sdk::{Error, Result};

pub(super) use self::cells::label;
use super::settings::{DataFlags, DataFormat};
use crate::terminal::count;

/// The most signals in a data set.
pub(super) const MAX_SIGNALS: usize = 10_000;

pub(super) struct Dataset {
    pub signature: Signature,
    pub examples: Vec<Example>,
    /// What had to be assumed or filled in.
    pub warnings: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Example {
    pub name: String,
    pub label: Option<String>,
    /// Where it starts, for errors.
    pub place: String,
    pub trace: Trace,
}

impl Example {
    pub(super) fn required_label(&self) -> Result<&str> {
        self.label.as_deref().ok_or_else(|| {
            let help = "give it a `label` column, name its column with `label_column`, or put its file in a subfolder named after the label";
            Error::invalid(format!("trace `{}` has no label", self.name)).in_file(&self.place).with_help(help)
        })
    }
}

/// What a file holds.
#[derive(Default)]
struct Recordings {
    signals: Vec<String>,
    traces: Vec<Recording>,
    warnings: Vec<String>,
}

/// One trace as it was saved.
struct Recording {
    name: String,
    label: Option<String>,
    place: String,
    /// Finite and strictly rising, and no fewer than any signal's readings. Without them, readings
    /// are one step apart.
    times: Option<Vec<f64>>,
    /// Each signal's readings, with NaN for a gap.
    readings: Vec<Vec<f64>>,
}

/// Reads a data file or folder.
pub(super) fn read(path: &Path, flags: &DataFlags) -> Result<Dataset> {
    if flags.step.is_some_and(|step| !(step.is_normal() && step > 0.0)) {
        return Err(Error::invalid("the step must be a positive number"));
    }
    if let Some(twice) = flags.signals.as_deref().and_then(repeated) {
        return Err(Error::invalid(format!("`signals` names `{twice}` twice")));
    }
    let recordings =
        if path.is_dir() { folder::read(path, flags) } else { read_file(path, flags) }?;
    if recordings.traces.is_empty() {
        return Err(no_traces(path));
    }
    let mut dataset = resample::resample(recordings, flags)?;
    dataset
        .warnings
        .iter_mut()
        .for_each(|warning| *warning = format!("{}: {warning}", path.display()));
    Ok(dataset)
}

/// A name that stands twice in a list.
pub(super) fn repeated(names: &[String]) -> Option<&String> {
    let mut seen = std::collections::HashSet::new();
    names.iter().find(|name| !seen.insert(*name))
}

fn no_traces(path: &Path) -> Error {
    Error::invalid("there are no traces here: it is empty, or has only a header")
        .in_file(path.display())
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn read_file(path: &Path, flags: &DataFlags) -> Result<Recordings> {
    let format = match (flags.format, extension(path).as_str()) {
        (Some(DataFormat::Mat), _) | (None, "mat") => return mat::read(path, flags),
        (
            None,
            other @ ("arff" | "xlsx" | "xls" | "ods" | "parquet" | "json" | "npy" | "npz" | "gz"
            | "zip"),
        ) => {
            let error =
                Error::invalid(format!("`.{other}` files cannot be read")).in_file(path.display());
            return Err(error.with_help(
                "save the data as CSV with the columns trace, time, the signals and label",
            ));
        }
        (None, "ts") => Some(DataFormat::Ts),
        (None, "csv") => Some(DataFormat::Table),
        (format, _) => format,
    };
    let text = read_text(path)?;
    match format {
        Some(DataFormat::Ts) => ucr::read_ts(&text, path, flags),
        Some(DataFormat::Ucr) => ucr::read_rows(&text, path, flags),
        None if ucr::titles(&text).is_some() => ucr::read_rows(&text, path, flags),
        _ => table::read(&text, path, flags),
    }
}

/// The recordings of a format that does not name its signals.
fn with_unnamed_signals(
    traces: Vec<Recording>,
    path: &Path,
    flags: &DataFlags,
) -> Result<Recordings> {
    let found = traces.first().ok_or_else(|| no_traces(path))?.readings.len();
    let signals = match &flags.signals {
        _ if found > MAX_SIGNALS => return Err(too_many_signals(path)),
        Some(names) => names.clone(),
        None => (0..found).map(|signal| format!("x{signal}")).collect(),
    };
    match traces.iter().find(|trace| trace.readings.len() != signals.len()) {
        Some(odd) => {
            let (found, expected) = (count(odd.readings.len(), "signal"), signals.len());
            Err(Error::invalid(format!("trace `{}` has {found}, not {expected}", odd.name))
                .in_file(&odd.place))
        }
        None => Ok(Recordings { signals, traces, warnings: Vec::new() }),
    }
}

fn too_many_signals(path: &Path) -> Error {
    Error::invalid(format!("the data has more than {}", count(MAX_SIGNALS, "signal")))
        .in_file(path.display())
}
