//! Recordings, and the names and time unit that give them meaning.

use std::sync::Arc;

use crate::decimal;

/// One recording: every signal has the same number of samples, at least one, evenly spaced and
/// finite. Clones share their samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    samples: usize,
    values: Arc<[f64]>,
}

impl Trace {
    /// Builds a trace from all samples of the first signal, then all of the second, and so on.
    /// Returns `None` unless the values are finite and divide into `signals` non-empty runs.
    pub fn new(signals: usize, values: impl Into<Arc<[f64]>>) -> Option<Self> {
        let values = values.into();
        let valid = !values.is_empty()
            && values.len().is_multiple_of(signals)
            && values.iter().all(|value| value.is_finite());
        valid.then(|| Self { samples: values.len() / signals, values })
    }

    /// How many samples each signal has.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// The samples of one signal. Panics if the trace has no such signal.
    pub fn signal(&self, signal: usize) -> &[f64] {
        &self.values[signal * self.samples..][..self.samples]
    }

    /// All samples, in the order that [`Trace::new`] takes them.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

/// What a formula's text refers to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Signature {
    /// The signals' names, in the order that traces hold them.
    pub signals: Vec<String>,
    /// The time between two samples, in the data's own unit. Positive.
    pub step: f64,
    /// The times that the bounds of windows stand for, if they do not count samples.
    pub(crate) marks: Vec<f64>,
}

impl Signature {
    /// Names the signals and sets the time between samples.
    pub fn new(signals: Vec<String>, step: f64) -> Self {
        Self { signals, step, marks: Vec::new() }
    }

    /// The time of a sample since the first, free of floating-point noise: 3 × 0.3 is 0.9.
    pub fn time(&self, sample: usize) -> f64 {
        let counted = || decimal::round(sample as f64 * self.step, 15);
        self.marks.get(sample).copied().unwrap_or_else(counted)
    }
}
