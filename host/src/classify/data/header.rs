//! Finds a table's separator and header row, and what each column is for.

use std::path::Path;

use csv::{Reader, ReaderBuilder, StringRecord};
use surmise_sdk::{Error, Result};

use super::{DataFlags, MAX_SIGNALS, no_traces, repeated, too_many_signals};
use crate::terminal::suggest;

/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 50;

/// The positions of a table's columns.
pub(super) struct Header {
    pub names: Vec<String>,
    pub trace: Option<usize>,
    pub time: Option<usize>,
    pub label: Option<usize>,
    pub signals: Vec<usize>,
}

/// For the trace, the time and the label: the option that names its column, its value, and the usual names.
fn roles(flags: &DataFlags) -> [(&'static str, Option<&str>, &'static [&'static str]); 3] {
    [
        ("trace_column", flags.trace_column.as_deref(), &["trace", "trace_id", "id", "run"]),
        ("time_column", flags.time_column.as_deref(), &["time", "timestamp", "t"]),
        ("label_column", flags.label_column.as_deref(), &["label", "class"]),
    ]
}

/// The column with this name, or else with this name in another case.
fn column(names: &[String], name: &str) -> Option<usize> {
    let lower = name.to_lowercase();
    names
        .iter()
        .position(|other| other == name)
        .or_else(|| names.iter().position(|other| other.to_lowercase() == lower))
}

/// The column with the first of the usual names, written in any case and perhaps with a unit: `Time (s)`.
fn usual_column(names: &[String], usual: &[&str]) -> Option<usize> {
    let is_named = |name: &str, usual: &str| {
        let bare = name.split(['(', '[']).next().unwrap_or_default().trim();
        // `T` is as likely a temperature.
        bare == usual || (usual != "t" && bare.replace([' ', '-'], "_").eq_ignore_ascii_case(usual))
    };
    usual.iter().find_map(|usual| names.iter().position(|name| is_named(name, usual)))
}

fn names(row: &StringRecord) -> Vec<String> {
    row.iter().map(|name| name.trim().into()).collect()
}

/// Returns the header, and a reader that stands just after it.
pub(super) fn find<'a>(
    text: &'a str,
    path: &Path,
    flags: &DataFlags,
) -> Result<(Header, Reader<&'a [u8]>)> {
    let reader = |separator| {
        ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes())
    };
    // The header is the row that names the most roles, or else the widest one without a number.
    let mut best = None;
    for separator in *b",\t;|" {
        for (index, row) in
            reader(separator).into_records().take(MAX_TITLE_ROWS + 1).flatten().enumerate()
        {
            if row.len() > 2 * MAX_SIGNALS {
                return Err(too_many_signals(path));
            }
            let names = names(&row);
            let find = |(_, given, usual): (_, Option<&str>, _)| {
                given.map_or_else(|| usual_column(&names, usual), |name| column(&names, name))
            };
            let score = (
                roles(flags).into_iter().filter_map(find).count(),
                names.iter().filter(|name| !name.is_empty()).count(),
            );
            let numeric = |name: &String| {
                name.split([',', ';', '\t', '|']).any(|part| part.parse::<f64>().is_ok())
            };
            if (score.0 > 0 || (score.1 > 0 && !names.iter().any(numeric)))
                && best.is_none_or(|(most, _, _)| score > most)
            {
                best = Some((score, separator, index));
            }
        }
    }
    let Some((_, separator, index)) = best else {
        if text.trim().is_empty() {
            return Err(no_traces(path));
        }
        let help = "start the file with the columns' names; if each row is a label and a whole trace, set `format` to `ucr`";
        return Err(Error::invalid("the table has no header row")
            .in_file(format!("{}:1", path.display()))
            .with_help(help));
    };
    let mut reader = reader(separator);
    let row = reader.records().nth(index).and_then(Result::ok).unwrap_or_default();
    let place = format!("{}:{}", path.display(), super::table::line(text, &row));
    Ok((Header::new(names(&row), flags).map_err(|error| error.in_file(place))?, reader))
}

impl Header {
    fn new(names: Vec<String>, flags: &DataFlags) -> Result<Self> {
        let named: Vec<String> = names.iter().filter(|name| !name.is_empty()).cloned().collect();
        if let Some(twice) = repeated(&named) {
            return Err(Error::invalid(format!("two columns are named `{twice}`")));
        }
        let required = |name: &str, purpose: &str| {
            column(&names, name).ok_or_else(|| {
                Error::invalid(format!("there is no column `{name}` for {purpose}"))
                    .with_help(suggest(name, named.iter().map(String::as_str)))
            })
        };
        let chosen: Option<Vec<usize>> = flags
            .signals
            .as_ref()
            .map(|names| names.iter().map(|name| required(name, "that signal")).collect())
            .transpose()?;
        let [trace, time, label] = roles(flags).map(|(option, given, usual)| match given {
            Some(name) => required(name, &format!("`{option}`")).map(Some),
            None => Ok(usual_column(&names, usual)
                .filter(|found| !chosen.iter().flatten().any(|signal| signal == found))),
        });
        let (trace, time, label) = (trace?, time?, label?);
        let is_signal = |&column: &usize| {
            !names[column].is_empty() && ![trace, time, label].contains(&Some(column))
        };
        let signals = chosen.unwrap_or_else(|| (0..names.len()).filter(is_signal).collect());
        if signals.is_empty() || signals.len() > MAX_SIGNALS {
            return Err(Error::invalid(format!(
                "the table has {} columns of signals; it needs 1 to {MAX_SIGNALS}",
                signals.len()
            )));
        }
        Ok(Self { names, trace, time, label, signals })
    }
}
