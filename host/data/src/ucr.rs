//! The text format of the UCR archive, which has a line for each trace: a label, then one signal's
//! samples. Traces are named by their position, from 0.

use std::collections::HashSet;
use std::path::Path;

use surmise_sdk::{Error, Result};

use crate::cells;
use crate::cells::Numbers;
use crate::flags::DataFlags;
use crate::recording::{MAX_TITLE_ROWS, Recording, Recordings, with_unnamed_signals};
use crate::time::Origin;

/// The lines that are neither blank nor comments, with their numbers.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let blank = |line: &str| line.chars().all(|c| c.is_whitespace() || c == ',' || c == ';');
    (1..)
        .zip(text.split(ending))
        .filter(move |(_, line)| !blank(line) && !line.trim_start().starts_with(['#', '%']))
}

fn separator(line: &str) -> Option<char> {
    ['\t', ';', ','].into_iter().find(|&separator| line.trim().contains(separator))
}

fn cells(line: &str) -> Vec<&str> {
    let unquoted = |cell| str::trim(cell).trim_matches('"');
    match separator(line) {
        Some(separator) => line.split(separator).map(unquoted).collect(),
        None => line.split_whitespace().map(unquoted).collect(),
    }
}

/// How many title rows stand above the first trace, unless the text is a table with a header.
pub(crate) fn titles(text: &str) -> Option<usize> {
    let is_trace = |line: &str| {
        let samples = &cells(line)[1..];
        let numbers =
            samples.iter().filter(|cell| cells::reading(&cell.replace(',', ".")).is_some());
        samples.iter().any(|cell| !cell.is_empty()) && 2 * numbers.count() > samples.len()
    };
    let top = || lines(text).map(|(_, line)| line).take(MAX_TITLE_ROWS + 1);
    let (titles, first) = top().enumerate().find(|(_, line)| is_trace(line))?;
    // A header has the rows' separator, and about as many cells.
    let is_header = |line: &str| {
        separator(line) == separator(first)
            && cells(line).iter().filter(|cell| !cell.is_empty()).count() + 1 >= cells(first).len()
    };
    (!top().take(titles).any(is_header)).then_some(titles)
}

pub(crate) fn readings<'a>(
    cells: impl Iterator<Item = &'a str>,
    mut read: impl FnMut(&str) -> Option<f64>,
    place: &str,
) -> Result<Vec<f64>> {
    let reading = |(sample, cell): (usize, &str)| {
        read(cell.trim()).ok_or_else(|| {
            Error::invalid(format!("at sample {sample}: {}", cells::fault(cell.trim())))
                .in_file(place)
        })
    };
    (1..).zip(cells).map(reading).collect()
}

pub(crate) fn read(text: &str, path: &Path, flags: &DataFlags) -> Result<Recordings> {
    let (mut traces, mut numbers) = (Vec::new(), Numbers::new(flags.decimal_comma()));
    for (number, line) in lines(text).skip(titles(text).unwrap_or(0)) {
        let (cells, place) = (cells(line), format!("{}:{number}", path.display()));
        if ["label", "class", "target"].iter().any(|header| header.eq_ignore_ascii_case(cells[0])) {
            continue;
        }
        let read = |cell: &str| numbers.read(cell, number as u64);
        let mut values = readings(cells[1..].iter().copied(), read, &place)?;
        // The archive pads shorter traces with NaN, which is no gap.
        values
            .truncate(values.iter().rposition(|value| !value.is_nan()).map_or(1, |last| last + 1));
        traces.push(Recording {
            row_labels: Vec::new(),
            name: traces.len().to_string(),
            label: cells::label(cells[0]),
            place,
            times: None,
            origin: Origin::default(),
            readings: vec![values],
        });
    }
    numbers.refuse_ambiguity(path.display())?;
    // A table without a header looks the same, but starts each row with a time or a sample.
    let labels: HashSet<_> = traces.iter().filter_map(|trace| trace.label.as_deref()).collect();
    let is_fraction = |label: &&str| label.parse::<f64>().is_ok_and(|number| number.fract() != 0.0);
    if flags.format.is_none()
        && (labels.iter().any(is_fraction) || labels.len() > 4.max(traces.len() / 2))
    {
        let help = "name a table's columns with `columns` or `--columns`; if each row is a label and a whole trace, set `format` to `ucr`";
        return Err(Error::invalid(
            "the file has no header row, and its first column does not look like labels",
        )
        .in_file(format!("{}:1", path.display()))
        .with_help(help));
    }
    let mut recordings = with_unnamed_signals(traces, path, flags)?;
    if flags.format.is_none() {
        recordings.warnings.push(
            "there is no header, so each row was read as a label and a whole trace (`format = \"ucr\"`); if rows are samples, name the columns with `columns`".into(),
        );
    }
    Ok(recordings)
}
