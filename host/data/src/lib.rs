//! Data files as people have them, read into evenly sampled traces.
//!
//! Each format's reader returns recordings, which may have gaps and uneven times. `resample`
//! turns those into traces for classifiers, and a `Sampler` turns rows into samples for a monitor.

mod cells;
mod dataset;
mod events;
mod file;
mod flags;
mod folder;
mod gaps;
pub mod log;
mod mat;
mod pace;
mod recording;
mod resample;
mod sampler;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod ts;
mod ucr;
mod xlsx;

use std::path::Path;

use surmise_sdk::Result;

pub use self::cells::{label, repeated};
pub use self::dataset::{Dataset, Example, MAX_SIGNALS, Span};
pub use self::file::read_incidents;
pub use self::flags::{Columns, DataFlags, DataFormat, Duplicates, Interpolation, Purpose, Select};
pub use self::gaps::{Gap, Gaps};
pub use self::pace::Pace;
pub use self::recording::{Recording, Recordings, RowLabels};
pub use self::resample::{Affected, even_samples};
pub use self::sampler::{Filled, Refusal, Sampler};
pub use self::table::{Incident, IncidentsOf, Row, Rows, Stream};
pub use self::time::Origin;
pub use self::time::shown::own_time;

/// Reads a data file or folder into evenly sampled traces. Warnings start with the path.
pub fn read(path: &Path, flags: &DataFlags) -> Result<Dataset> {
    Ok(read_for_training(path, flags)?.0)
}

/// Like [`read`], with what a model must remember in order to read other data in the same way.
pub fn read_for_training(path: &Path, flags: &DataFlags) -> Result<(Dataset, Columns)> {
    let (recordings, columns) = read_as_saved(path, flags)?;
    let mut dataset = resample::resample(recordings, flags)?;
    dataset
        .warnings
        .iter_mut()
        .for_each(|warning| *warning = format!("{}: {warning}", path.display()));
    Ok((dataset, columns))
}

/// Reads a data file or folder as it was saved. There is a trace, and each has a reading of each signal.
pub fn recordings(path: &Path, flags: &DataFlags) -> Result<Recordings> {
    Ok(read_as_saved(path, flags)?.0)
}

fn read_as_saved(path: &Path, flags: &DataFlags) -> Result<(Recordings, Columns)> {
    flags.check()?;
    let mut columns = Columns::named_by(flags);
    let read = if path.is_dir() { folder::read } else { file::read };
    let recordings = read(path, flags, &mut columns)?;
    recordings.refuse_emptiness(path)?;
    Ok((recordings, columns))
}
