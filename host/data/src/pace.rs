//! How far apart the data's rows are, and how far apart samples should be.

use surmise_sdk::stl::shortest_decimal;
use surmise_sdk::{Error, Result};

use crate::flags::DataFlags;
use crate::recording::{Recording, Recordings};

/// How far from a grid point, in steps, a reading still counts as on it.
pub(crate) const TOLERANCE: f64 = 0.01;
/// How many more values the traces may have than the file has.
pub(crate) const MAX_ADDED_VALUES: f64 = 50e6;

#[derive(Clone, Copy, PartialEq)]
pub struct Pace {
    /// The time between samples.
    pub step: f64,
    /// The usual time between rows.
    pub usual: f64,
}

impl Pace {
    /// From the times between neighbouring rows, if any are known.
    pub fn of(intervals: Vec<f64>, flags: &DataFlags) -> Self {
        let usual = usual_interval(intervals).or(flags.step).unwrap_or(1.0);
        Self { step: flags.step.unwrap_or(usual), usual }
    }

    /// Whether the samples between two rows that are so far apart are mere invention.
    pub fn is_silence(self, interval: f64) -> bool {
        interval > 5.0 * self.usual.max(self.step)
    }
}

/// The mean of the intervals near the median one, as the shortest decimal that their scatter allows.
fn usual_interval(mut intervals: Vec<f64>) -> Option<f64> {
    let middle = intervals.len().checked_sub(1)? / 2;
    let median = *intervals.select_nth_unstable_by(middle, f64::total_cmp).1;
    intervals.retain(|interval| (interval - median).abs() < median / 2.0);
    let count = intervals.len() as f64;
    let mean = median + intervals.iter().map(|interval| interval - median).sum::<f64>() / count;
    let scatter =
        intervals.iter().map(|interval| (interval - mean).powi(2)).sum::<f64>().sqrt() / count;
    let slack = (3.0 * scatter).min(mean / 4.0) + 1e-9 * mean;
    Some(shortest_decimal(mean - slack, mean + slack)).filter(|step| step.is_normal())
}

impl Recordings {
    /// Fails if the traces would grow too much at this pace.
    pub fn pace(&self, flags: &DataFlags) -> Result<Pace> {
        let times = self.traces.iter().filter_map(|trace| trace.times.as_ref());
        let intervals = times.flat_map(|times| times.array_windows().map(|[a, b]| b - a));
        let pace @ Pace { step, .. } = Pace::of(intervals.collect(), flags);
        let mut added = 0.0;
        for recording in &self.traces {
            let samples = recording.samples(step);
            added += samples * self.signals.len() as f64
                - recording.readings.iter().map(Vec::len).sum::<usize>() as f64;
            if added > MAX_ADDED_VALUES {
                let error = too_many_samples(&recording.name, samples, step);
                return Err(error.in_file(&recording.place));
            }
        }
        Ok(pace)
    }
}

pub(crate) fn too_many_samples(trace: &str, samples: f64, step: f64) -> Error {
    Error::invalid(format!(
        "trace `{trace}` would have {samples} samples at a step of {step}, which adds over 50 million values to the data"
    ))
    .with_help("look for a wrong time in it, or set a longer `step`")
}

impl Recording {
    pub fn rows(&self) -> usize {
        let longest = || self.readings.iter().map(Vec::len).max().unwrap_or(1);
        self.times.as_ref().map_or_else(longest, Vec::len)
    }

    /// How many rows there are up to the last reading.
    pub(crate) fn rows_with_readings(&self) -> usize {
        let last = |readings: &Vec<f64>| readings.iter().rposition(|value| !value.is_nan());
        self.readings.iter().filter_map(last).max().map_or_else(|| self.rows(), |last| last + 1)
    }

    /// How many grid points there are up to the last reading.
    pub(crate) fn samples(&self, step: f64) -> f64 {
        (self.position(self.rows_with_readings() - 1, step) + TOLERANCE).floor() + 1.0
    }

    /// How many steps after the first row a row lies.
    pub(crate) fn position(&self, row: usize, step: f64) -> f64 {
        self.times.as_ref().map_or(row as f64, |times| (times[row] - times[0]) / step)
    }

    /// Calls `each` with a row's time and readings, in order.
    pub fn each_row<E>(
        &self,
        step: f64,
        mut each: impl FnMut(f64, &[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut values = Vec::new();
        (0..self.rows()).try_for_each(|row| {
            values.clear();
            values.extend(self.readings.iter().map(|it| it.get(row).copied().unwrap_or(f64::NAN)));
            each(self.times.as_ref().map_or(row as f64 * step, |times| times[row]), &values)
        })
    }
}
