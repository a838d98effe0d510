//! Makes one row of several with the same time.

use surmise_sdk::Error;

use crate::flags::Duplicates;

/// One signal's readings at one time.
#[derive(Clone, Copy)]
pub(super) struct Merged {
    pub value: f64,
    readings: u32,
}

impl Merged {
    pub(super) fn new(first: f64) -> Self {
        Self { value: first, readings: u32::from(!first.is_nan()) }
    }

    /// `First` keeps even a gap, since a stream has returned it before the next row comes.
    pub(super) fn and(self, next: f64, rule: Duplicates) -> Self {
        let readings = self.readings.saturating_add(1);
        match rule {
            _ if next.is_nan() => self,
            Duplicates::First => self,
            Duplicates::Mean if self.readings > 0 => {
                let share = |value: f64| value / f64::from(readings);
                Self { value: self.value + (share(next) - share(self.value)), readings }
            }
            Duplicates::Last | Duplicates::Mean => Self::new(next),
        }
    }
}

/// Rows that contradict each other are often of different traces.
pub(super) const SEVERAL_TRACES: &str = "if the file holds several traces, name the column that tells them apart with `trace_column` or `--trace-column`";

pub(super) fn repeated_time(trace: &str, first_line: u64, has_trace_column: bool) -> Error {
    let rule = "set `duplicates` or `--duplicates` to `first`, `last` or `mean`";
    Error::invalid(format!("trace `{trace}` has this time twice, here and on line {first_line}"))
        .with_help(if has_trace_column { rule.into() } else { format!("{rule}; {SEVERAL_TRACES}") })
}
