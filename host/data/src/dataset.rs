//! Evenly sampled traces, as the readers deliver them.

use std::ops::Range;

use surmise_sdk::stl::{Signature, Trace};
use surmise_sdk::{Error, Result};

use crate::time::Origin;

/// The most signals in a data set.
pub const MAX_SIGNALS: usize = 10_000;

pub struct Dataset {
    pub signature: Signature,
    pub examples: Vec<Example>,
    /// What had to be assumed or filled in.
    pub warnings: Vec<String>,
    /// `Some(1.0)` for dates, or what the header says of the unit of times.
    pub seconds_per_unit: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub name: String,
    pub label: Option<String>,
    /// Where it starts, for errors.
    pub place: String,
    pub trace: Trace,
    pub origin: Origin,
    /// Its labels, in order, if they change.
    pub spans: Vec<Span>,
    /// The samples that fill long times without any reading, in order.
    pub silences: Vec<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub samples: Range<usize>,
    /// None for rows whose cell is empty.
    pub label: Option<String>,
}

impl Example {
    pub fn required_label(&self) -> Result<&str> {
        self.label.as_deref().ok_or_else(|| {
            let help = "give it a `label` column, name its column with `label_column`, or put its file in a subfolder named after the label";
            Error::invalid(format!("trace `{}` has no label", self.name)).in_file(&self.place).with_help(help)
        })
    }
}
