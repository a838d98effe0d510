//! The columns that are not signals, told by their names.

use crate::flags::{Columns, DataFlags};
use crate::time::split_unit;

pub(super) const TIME_NAMES: [&str; 3] = ["time", "timestamp", "t"];
pub(super) const DATETIME_NAMES: [&str; 4] = ["datetime", "date_time", "date/time", "time_stamp"];

/// What a column may be for, other than a signal.
#[derive(Clone, Copy)]
pub(super) struct Role<'a> {
    pub option: &'static str,
    pub given: Option<&'a str>,
    /// Its name in a model's training data.
    trained: Option<&'a str>,
    usual: &'static [&'static str],
}

/// The trace, the time and the label.
pub(super) fn roles(flags: &DataFlags) -> [Role<'_>; 3] {
    let Columns { trace, time, .. } = &flags.purpose.columns;
    [
        ("trace_column", &flags.trace_column, trace, &["trace", "trace_id", "run", "id"][..]),
        ("time_column", &flags.time_column, time, &TIME_NAMES),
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
    pub(super) fn find(self, names: &[String]) -> Option<usize> {
        match self.given {
            Some(name) => column(names, name),
            None => self
                .trained
                .and_then(|name| column(names, name))
                .or_else(|| usual_column(names, self.usual)),
        }
    }
}

/// A column that may hold the times if none has a usual name, or may be a signal: `datetime`,
/// `time_ms` or `date`.
pub(super) fn possible_time(names: &[String]) -> Option<usize> {
    let has_unit = |name: &String| {
        split_unit(name)
            .is_some_and(|(bare, _)| TIME_NAMES.iter().any(|usual| is_named(bare, usual)))
    };
    usual_column(names, &DATETIME_NAMES)
        .or_else(|| names.iter().position(has_unit))
        .or_else(|| usual_column(names, &["date"]))
}

/// A second name for a role, or the row numbers that pandas saves.
pub(super) fn is_bookkeeping(name: &str, flags: &DataFlags) -> bool {
    let mut usual = roles(flags).into_iter().flat_map(|role| role.usual).chain(&["index"]);
    name.starts_with("Unnamed: ") || usual.any(|usual| is_named(name, usual))
}

/// The column with this name, or else with this name in another case.
pub(super) fn column(names: &[String], name: &str) -> Option<usize> {
    let lower = name.to_lowercase();
    names
        .iter()
        .position(|other| other == name)
        .or_else(|| names.iter().position(|other| other.to_lowercase() == lower))
}

/// The column with the first of the usual names.
pub(super) fn usual_column(names: &[String], usual: &[&str]) -> Option<usize> {
    usual.iter().find_map(|usual| names.iter().position(|name| is_named(name, usual)))
}

/// In any case, and perhaps with a unit: `Time (s)`.
pub(super) fn is_named(name: &str, usual: &str) -> bool {
    let bare = name.split(['(', '[']).next().unwrap_or_default().trim();
    let plain = |byte: u8| if b" -".contains(&byte) { b'_' } else { byte.to_ascii_lowercase() };
    // `T` is as likely a temperature.
    bare == usual || (usual != "t" && bare.bytes().map(plain).eq(usual.bytes()))
}
