//! Excel workbooks. A sheet is written out as CSV, a line for each row, and read as any table is.

use std::fmt::Write;
use std::io::Cursor;
use std::path::Path;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use surmise_sdk::host::catch;
use surmise_sdk::{Error, Result};
use surmise_text::count;

use crate::flags::{Columns, DataFlags};
use crate::recording::{Recordings, no_traces};
use crate::source::{self, MAX_BYTES, too_large_unpacked, unreadable};
use crate::table::{self, Written};

/// The rows and columns of a sheet.
const SHEET_SIZE: (u32, u32) = (1 << 20, 1 << 14);

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(crate) struct Sheet {
    pub name: String,
    pub csv: String,
    numbers: usize,
}

/// The sheet that has most of something, and how many sheets have cells.
pub(crate) fn choose_sheet(path: &Path, size: fn(&Sheet) -> usize) -> Result<(Sheet, usize)> {
    let bytes = source::bytes(path)?;
    let archive = zip::ZipArchive::new(Cursor::new(&bytes[..])).ok();
    if archive
        .and_then(|archive| archive.decompressed_size())
        .is_some_and(|size| size > MAX_BYTES.into())
    {
        return Err(unreadable(path, too_large_unpacked()));
    }
    let (sheet, sheets) =
        catch("the workbook reader", || fullest_sheet(&bytes, size).map_err(Error::invalid))
            .map_err(|cause| {
                Error::invalid(format!(
                    "this is not an Excel workbook, or it is damaged ({})",
                    cause.message()
                ))
                .in_file(path.display())
                .with_help("save it as .xlsx with no password, or as CSV")
            })?;
    Ok((sheet.ok_or_else(|| no_traces(path.display()))?, sheets))
}

pub(crate) fn read(path: &Path, flags: &DataFlags, found: &mut Columns) -> Result<Recordings> {
    let (Sheet { name, csv, .. }, sheets) = choose_sheet(path, |sheet| sheet.numbers)?;
    let recordings = table::read(&csv, Written::FromSheet, path, flags, found);
    if sheets == 1 {
        return recordings;
    }
    let mut recordings = recordings.map_err(|error| match error.place() {
        Some(place) if place.starts_with(&path.display().to_string()) => {
            error.context(format!("in sheet `{name}`"))
        }
        _ => error,
    })?;
    let choice = format!(
        "of {}, only `{name}` was read, which has the most numbers",
        count(sheets, "sheet")
    );
    recordings.warnings.insert(0, choice);
    Ok(recordings)
}

/// The first visible sheet of the greatest `size`, and how many sheets have cells.
fn fullest_sheet(
    bytes: &[u8],
    size: fn(&Sheet) -> usize,
) -> Result<(Option<Sheet>, usize), XlsxError> {
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let (mut fullest, mut sheets) = (None::<Sheet>, 0);
    for listed in workbook.sheets_metadata().to_vec() {
        if listed.typ != SheetType::WorkSheet || listed.visible != SheetVisible::Visible {
            continue;
        }
        let sheet = written_out(&mut workbook, listed.name)?;
        sheets += usize::from(!sheet.csv.is_empty());
        if !sheet.csv.is_empty()
            && fullest.as_ref().is_none_or(|fullest| size(&sheet) > size(fullest))
        {
            fullest = Some(sheet);
        }
    }
    Ok((fullest, sheets))
}

/// Goes cell by cell, since one cell in a far corner would make a dense range huge.
fn written_out(workbook: &mut Workbook, name: String) -> Result<Sheet, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(&name)?;
    let (mut csv, mut numbers, mut latest) = (String::new(), 0, None);
    while let Some(cell) = cells.next_cell()? {
        let (value, (row, column)) = (cell.get_value(), cell.get_position());
        if *value == DataRef::Empty {
            continue;
        } else if Some((row, column)) <= latest || row >= SHEET_SIZE.0 || column >= SHEET_SIZE.1 {
            return Err(XlsxError::Unexpected("a cell is out of place"));
        } else if csv.len() as u64 > MAX_BYTES {
            return Err(XlsxError::Unexpected("a sheet has more than 1 GiB of text"));
        }
        let (mut at_row, mut at_column) = latest.unwrap_or((0, 0));
        while at_row < row {
            // A comma makes it a row of empty cells, rather than a blank line.
            csv += if csv.is_empty() || csv.ends_with('\n') { ",\n" } else { "\n" };
            (at_row, at_column) = (at_row + 1, 0);
        }
        csv.extend((at_column..column).map(|_| ','));
        write_cell(&mut csv, value).map_err(|_| XlsxError::Unexpected("a cell cannot be shown"))?;
        numbers += usize::from(matches!(value, DataRef::Int(_) | DataRef::Float(_)));
        latest = Some((row, column));
    }
    Ok(Sheet { name, csv, numbers })
}

fn write_cell(csv: &mut String, value: &DataRef) -> std::fmt::Result {
    let text = match value {
        DataRef::Int(number) => return write!(csv, "{number}"),
        DataRef::Float(number) => return write!(csv, "{number}"),
        DataRef::Bool(truth) => return write!(csv, "{truth}"),
        DataRef::DateTime(time) => return write_time(csv, time),
        DataRef::Error(error) => return write!(csv, "{error}"),
        DataRef::Empty => "",
        DataRef::SharedString(text) => text,
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text,
    };
    write!(csv, "\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n'], " "))
}

fn write_time(csv: &mut String, time: &ExcelDateTime) -> std::fmt::Result {
    let days = time.as_f64();
    if time.is_duration() || days < 0.0 {
        return write!(csv, "{}", (days * 86_400_000.0).round() / 1e3);
    }
    let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
    let date = (days >= 1.0).then(|| format!("{year:04}-{month:02}-{day:02}"));
    let clock = (days < 1.0 || days.fract() != 0.0)
        .then(|| format!("{hour:02}:{minute:02}:{second:02}.{millisecond:03}"));
    write!(csv, "{}", Vec::from_iter(date.into_iter().chain(clock)).join(" "))
}
