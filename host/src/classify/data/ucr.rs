//! The formats of the UCR and UEA archives, which have a line for each trace. Traces are named by
//! their position, from 0.

use std::collections::HashSet;
use std::path::Path;

use surmise_sdk::{Error, Result};

use super::{DataFlags, Recording, Recordings, cells, with_unnamed_signals};

/// The lines that are neither blank nor comments, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let blank = |line: &str| line.chars().all(|c| c.is_whitespace() || c == ',' || c == ';');
    (1..)
        .zip(text.split(ending))
        .filter(move |(_, line)| !blank(line) && !line.trim_start().starts_with(['#', '%']))
}

fn cells(line: &str) -> Vec<&str> {
    let unquoted = |cell| str::trim(cell).trim_matches('"');
    match ['\t', ';', ','].into_iter().find(|&separator| line.trim().contains(separator)) {
        Some(separator) => line.split(separator).map(unquoted).collect(),
        None => line.split_whitespace().map(unquoted).collect(),
    }
}

/// Whether the text starts with a label and numbers, rather than with a header.
pub(super) fn starts_with_trace(text: &str) -> bool {
    lines(text).next().is_some_and(|(_, line)| {
        let samples = &cells(line)[1..];
        samples.iter().any(|cell| !cell.is_empty())
            && samples.iter().all(|cell| cells::reading(cell).is_ok())
    })
}

fn readings<'a>(cells: impl Iterator<Item = &'a str>, place: &str) -> Result<Vec<f64>> {
    let reading = |(sample, cell): (usize, &str)| {
        cells::reading(cell.trim())
            .map_err(|cause| Error::invalid(format!("at sample {sample}: {cause}")).in_file(place))
    };
    (1..).zip(cells).map(reading).collect()
}

/// `.tsv` and `.txt`: a label, then one signal's samples.
pub(super) fn read_rows(text: &str, path: &Path, flags: &DataFlags) -> Result<Recordings> {
    let mut traces = Vec::new();
    for (number, line) in lines(text) {
        let (cells, place) = (cells(line), format!("{}:{number}", path.display()));
        if ["label", "class", "target"].iter().any(|header| header.eq_ignore_ascii_case(cells[0])) {
            continue;
        }
        let readings = vec![readings(cells[1..].iter().copied(), &place)?];
        traces.push(Recording {
            name: traces.len().to_string(),
            label: cells::label(cells[0]),
            place,
            times: None,
            readings,
        });
    }
    // A table without a header looks the same, but starts each row with a time or a sample.
    let labels: HashSet<_> = traces.iter().filter_map(|trace| trace.label.as_deref()).collect();
    let is_fraction = |label: &&str| label.parse::<f64>().is_ok_and(|number| number.fract() != 0.0);
    if flags.format.is_none()
        && (labels.iter().any(is_fraction) || labels.len() > 4.max(traces.len() / 2))
    {
        let help = "start a table with its columns' names; if each row is a label and a whole trace, set `format` to `ucr`";
        return Err(Error::invalid(
            "the file has no header row, and its first column does not look like labels",
        )
        .in_file(format!("{}:1", path.display()))
        .with_help(help));
    }
    with_unnamed_signals(traces, path, flags)
}

/// `.ts`: `@` headers, then each signal's samples with commas between, and colons between the
/// signals and before the label.
pub(super) fn read_ts(text: &str, path: &Path, flags: &DataFlags) -> Result<Recordings> {
    let (mut traces, mut in_data) = (Vec::new(), false);
    let mut labels: Option<Vec<String>> = None;
    for (number, line) in lines(text) {
        let place = format!("{}:{number}", path.display());
        let refuse = |cause: &str| Err(Error::invalid(cause).in_file(&place));
        if !in_data {
            let header = line.to_lowercase();
            match header.split_whitespace().collect::<Vec<_>>()[..] {
                ["@data"] => in_data = true,
                ["@classlabel", "true", ..] => {
                    labels =
                        Some(header.split_whitespace().skip(2).filter_map(cells::label).collect())
                }
                ["@timestamps", "true"] => {
                    return refuse(
                        "`.ts` files with time stamps cannot be read; save the data as a table with a time column",
                    );
                }
                ["@targetlabel", "true"] => {
                    return refuse("this file has regression targets, not classes");
                }
                [key, ..] if key.starts_with('@') => {}
                _ => {
                    return refuse(
                        "expected a header that starts with `@`; traces come after `@data`",
                    );
                }
            }
            continue;
        }
        let mut parts: Vec<&str> = line.split(':').collect();
        let label = labels.as_ref().and_then(|_| parts.pop()).and_then(cells::label);
        if let Some(labels) = &labels {
            let declared = label
                .as_ref()
                .is_some_and(|label| labels.is_empty() || labels.contains(&label.to_lowercase()));
            if parts.is_empty() || !declared {
                return refuse(
                    "the line does not end in a colon and one of the labels under `@classLabel`",
                );
            }
        }
        let readings = parts
            .iter()
            .map(|signal| readings(signal.split(','), &place))
            .collect::<Result<_>>()?;
        traces.push(Recording {
            name: traces.len().to_string(),
            label,
            place,
            times: None,
            readings,
        });
    }
    with_unnamed_signals(traces, path, flags)
}
