//! Finds a table's separator and header row, and what each column is for.

use std::path::Path;

use csv::{Reader, ReaderBuilder, StringRecord};
use surmise_sdk::stl::may_be_operator;
use surmise_sdk::{Error, Result};

use crate::dataset::{MAX_SIGNALS, repeated};
use crate::flags::Columns;
use crate::flags::DataFlags;
use crate::recording::{no_traces, too_many_signals};
use surmise_text::suggest;

/// How many rows may stand above the header.
pub(crate) const MAX_TITLE_ROWS: usize = 50;

/// The positions of a table's columns.
pub(crate) struct Header {
    pub names: Vec<String>,
    pub trace: Option<usize>,
    pub time: Option<usize>,
    pub label: Option<usize>,
    pub signals: Vec<usize>,
    /// Columns that look like bookkeeping, and would give the label away if they were signals.
    pub left_out: Vec<usize>,
    /// A formula names a signal that is not here. That is the error to show, so no reading matters.
    pub names_only: bool,
}

/// What a column may be for, other than a signal.
#[derive(Clone, Copy)]
struct Role<'a> {
    option: &'static str,
    given: Option<&'a str>,
    /// Its name in a model's training data.
    trained: Option<&'a str>,
    usual: &'static [&'static str],
}

/// The trace, the time and the label.
fn roles(flags: &DataFlags) -> [Role<'_>; 3] {
    let Columns { trace, time } = &flags.purpose.columns;
    [
        ("trace_column", &flags.trace_column, trace, &["trace", "trace_id", "run", "id"][..]),
        ("time_column", &flags.time_column, time, &["time", "timestamp", "t"]),
        ("label_column", &flags.label_column, &None, &["label", "class"]),
    ]
    .map(|(option, given, trained, usual)| Role {
        option,
        given: given.as_deref(),
        trained: trained.as_deref(),
        usual,
    })
}

impl Role<'_> {
    fn find(self, names: &[String]) -> Option<usize> {
        match self.given {
            Some(name) => column(names, name),
            None => self
                .trained
                .and_then(|name| column(names, name))
                .or_else(|| usual_column(names, self.usual)),
        }
    }
}

/// A second name for a role, or the row numbers that pandas saves.
fn is_bookkeeping(name: &String, flags: &DataFlags) -> bool {
    let mut usual = roles(flags).map(|role| role.usual).into_iter().chain([&["index"][..]]);
    name.starts_with("Unnamed: ")
        || usual.any(|usual| usual_column(std::slice::from_ref(name), usual).is_some())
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
pub(crate) fn find<'a>(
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
            let score = (
                roles(flags).into_iter().filter_map(|role| role.find(&names)).count(),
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
    let place = format!("{}:{}", path.display(), line(text, &row));
    Ok((Header::new(names(&row), flags).map_err(|error| error.in_file(place))?, reader))
}

/// The line that a row starts on. The reader's own count is from before the line ends that it skips.
pub(crate) fn line(text: &str, row: &StringRecord) -> u64 {
    row.position().map_or(1, |position| {
        let skipped = text.as_bytes()[position.byte() as usize..]
            .iter()
            .take_while(|byte| b"\r\n".contains(byte));
        position.line() + skipped.filter(|&&byte| byte == b'\n').count() as u64
    })
}

impl Header {
    fn new(names: Vec<String>, flags: &DataFlags) -> Result<Self> {
        let named: Vec<String> = names.iter().filter(|name| !name.is_empty()).cloned().collect();
        if let Some(twice) = repeated(&named) {
            return Err(Error::invalid(format!("two columns are named `{twice}`")));
        }
        let missing = |name: &str, purpose: &str| {
            Error::invalid(format!("there is no column `{name}` for {purpose}"))
                .with_help(suggest(name, named.iter().map(String::as_str)))
        };
        let listed = flags.signals.as_deref();
        // Another letter case will do, unless that is another column's name: `T` is not `t`.
        let signal = |name: &String| {
            let is_taken = |other: &String| {
                is_bookkeeping(other, flags) || listed.is_some_and(|listed| listed.contains(other))
            };
            column(&names, name)
                .filter(|&found| names[found] == *name || !is_taken(&names[found]))
                .ok_or_else(|| missing(name, "that signal"))
        };
        let chosen: Option<Vec<usize>> =
            listed.map(|listed| listed.iter().map(signal).collect()).transpose()?;
        let wanted = &flags.purpose.named;
        let is_chosen =
            |column: &usize| chosen.as_ref().is_some_and(|chosen| chosen.contains(column));
        let [trace, time, label] = roles(flags).map(|role| match (role.given, role.find(&names)) {
            (Some(name), None) => Err(missing(name, &format!("`{}`", role.option))),
            (given, found) => Ok(found.filter(|found| given.is_some() || !is_chosen(found))),
        });
        let (trace, time, label) = (trace?, time?, label?);
        let mut others: Vec<usize> = (0..names.len())
            .filter(|&column| {
                !names[column].is_empty() && ![trace, time, label].contains(&Some(column))
            })
            .collect();
        let is_column = |name: &String| others.iter().any(|&column| names[column] == *name);
        let has_wanted = wanted.iter().all(|name| is_column(name) || may_be_operator(name));
        let names_only = !has_wanted && listed.is_none();
        if has_wanted && wanted.iter().any(is_column) {
            // The operators `F`, `G` and `U` may be signals too.
            others.retain(|&column| {
                wanted.contains(&names[column]) || ["F", "G", "U"].contains(&names[column].as_str())
            });
        }
        let (left_out, signals) = match chosen {
            Some(chosen) => (Vec::new(), chosen),
            None => others.into_iter().partition(|&column| {
                is_bookkeeping(&names[column], flags) && !wanted.contains(&names[column])
            }),
        };
        let label = label.filter(|_| !flags.purpose.ignores_labels);
        if signals.is_empty() || signals.len() > MAX_SIGNALS {
            return Err(Error::invalid(format!(
                "the table has {} columns of signals; it needs 1 to {MAX_SIGNALS}",
                signals.len()
            )));
        }
        Ok(Self { names, trace, time, label, signals, left_out, names_only })
    }
}
