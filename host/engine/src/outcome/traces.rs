//! The traces behind a model of signals, for a report to draw.

use surmise_data::Example;

use crate::model::Decision;

#[derive(Default)]
pub struct Traces {
    /// Whole traces, or windows.
    pub cases: Vec<Case>,
    /// Long recordings.
    pub timelines: Vec<Timeline>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Training,
    Test,
    /// Given to `eval`.
    New,
}

pub struct Case {
    pub example: Example,
    pub part: Part,
    pub decision: Decision,
    /// If cross-validation got it wrong: what the model of its fold said, and why.
    pub held_out: Option<(String, String)>,
}

pub struct Timeline {
    pub example: Example,
    pub part: Part,
    /// Its labels are those of models that had not seen it.
    pub is_held_out: bool,
    pub stretches: Vec<Stretch>,
}

/// Times since a recording's start that got one label, and the reason at the first of them.
pub struct Stretch {
    pub first: f64,
    pub last: f64,
    pub label: String,
    pub because: Option<String>,
}

impl Stretch {
    /// Lengthens the last stretch if it has this label. Otherwise a new one starts at `first`, or where that ends.
    pub(crate) fn extend(
        all: &mut Vec<Self>,
        [first, last]: [f64; 2],
        label: &str,
        because: impl FnOnce() -> Option<String>,
    ) {
        match all.last_mut() {
            Some(latest) if latest.label == label => latest.last = last,
            latest => {
                let first = latest.map_or(first, |latest| first.max(latest.last));
                all.push(Self { first, last, label: label.into(), because: because() });
            }
        }
    }
}
