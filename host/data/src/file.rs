//! Chooses the reader of a file, by its name or else by its first lines.

use std::path::Path;

use surmise_sdk::{Error, Result};

use crate::flags::{Columns, DataFlags, DataFormat};
use crate::recording::Recordings;
use crate::table::{self, Incident, IncidentsOf, Written};
use crate::{mat, source, ts, ucr, xlsx};

const UNREADABLE: [&str; 10] =
    ["arff", "xls", "xlsb", "ods", "parquet", "json", "npy", "npz", "zip", "tar"];

/// Notes in `found` what it had to work out of a table's times.
pub(crate) fn read(path: &Path, flags: &DataFlags, found: &mut Columns) -> Result<Recordings> {
    let format = match (flags.format, source::extension(path).as_str()) {
        (Some(format), _) => Some(format),
        (None, "mat") => Some(DataFormat::Mat),
        (None, "xlsx" | "xlsm") => Some(DataFormat::Xlsx),
        (None, "ts") => Some(DataFormat::Ts),
        (None, "csv") => Some(DataFormat::Table),
        (None, other) if UNREADABLE.contains(&other) => {
            return Err(Error::invalid(format!("`.{other}` files cannot be read"))
                .in_file(path.display())
                .with_help(
                    "save the data as CSV with the columns trace, time, the signals and label",
                ));
        }
        (None, _) => None,
    };
    let text = match format {
        Some(DataFormat::Mat) => return mat::read(path, flags),
        Some(DataFormat::Xlsx) => return xlsx::read(path, flags, found),
        _ => source::text(path)?,
    };
    let has_names = flags.columns.is_some() || flags.purpose.columns.names.is_some();
    match format {
        Some(DataFormat::Ts) => ts::read(&text, path, flags),
        Some(DataFormat::Ucr) => ucr::read(&text, path, flags),
        None if ts::has_header(&text) => ts::read(&text, path, flags),
        None if !has_names && ucr::titles(&text).is_some() => ucr::read(&text, path, flags),
        _ => table::read(&text, Written::Elsewhere, path, flags, found),
    }
}

pub fn read_incidents(path: &Path, data: &IncidentsOf) -> Result<Vec<Incident>> {
    match source::extension(path).as_str() {
        "xlsx" | "xlsm" => table::incidents(
            &xlsx::choose_sheet(path, |it| it.csv.len())?.0.csv,
            Written::FromSheet,
            path,
            data,
        ),
        _ => table::incidents(&source::text(path)?, Written::Elsewhere, path, data),
    }
}
