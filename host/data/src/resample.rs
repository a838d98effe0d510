//! Puts recordings on an even grid of times, and fills their gaps.
//!
//! A trace's time 0 is its first row, and it ends at its last reading. A reading within 1% of a
//! step from a grid point is that point's value. Any other point is interpolated from the readings
//! around it, or takes the nearest one if it has them on one side only.

use surmise_sdk::stl::{Signature, Trace, shortest_decimal};
use surmise_sdk::{Error, Result};

use crate::dataset::{Dataset, Example};
use crate::flags::DataFlags;
use crate::flags::Interpolation;
use crate::recording::{Recording, Recordings};
use surmise_text::count;

/// How far from a grid point, in steps, a reading still counts as on it.
const TOLERANCE: f64 = 0.01;
/// How many more values the traces may have than the file has.
const MAX_ADDED_VALUES: f64 = 50e6;

pub(crate) fn resample(
    Recordings { signals, traces, mut warnings, .. }: Recordings,
    flags: &DataFlags,
) -> Result<Dataset> {
    let step = flags.step.or_else(|| usual_step(&traces)).unwrap_or(1.0);
    let interpolation = flags.interpolation.unwrap_or_default();
    let mut added = 0.0;
    let mut lengths = Vec::new();
    for recording in &traces {
        let refuse = |cause: String| {
            Error::invalid(format!("trace `{}` {cause}", recording.name)).in_file(&recording.place)
        };
        let mut last = 0;
        for (name, readings) in signals.iter().zip(&recording.readings) {
            let own = readings.iter().rposition(|value| !value.is_nan());
            last = last.max(own.ok_or_else(|| refuse(format!("has no reading of `{name}`")))?);
        }
        let samples = (recording.position(last, step) + TOLERANCE).floor() + 1.0;
        added += samples * signals.len() as f64
            - recording.readings.iter().map(Vec::len).sum::<usize>() as f64;
        if added > MAX_ADDED_VALUES {
            let error = refuse(format!(
                "would have {samples} samples at a step of {step}, which adds over 50 million values to the data"
            ));
            return Err(error.with_help("look for a wrong time in it, or set a longer `step`"));
        }
        lengths.push((last + 1, samples as usize));
    }

    let (mut uneven, mut gappy) = (Vec::new(), Vec::new());
    let mut examples = Vec::new();
    for (recording, (rows, samples)) in traces.into_iter().zip(lengths) {
        if (0..rows).any(|row| (recording.position(row, step) - row as f64).abs() > TOLERANCE) {
            uneven.push(examples.len());
        }
        if recording.readings.iter().any(|readings| {
            readings.len() < rows || readings[..rows].iter().any(|value| value.is_nan())
        }) {
            gappy.push(examples.len());
        }
        let mut values = Vec::with_capacity(samples * signals.len());
        for readings in &recording.readings {
            let known = readings.iter().enumerate().filter(|(_, value)| !value.is_nan());
            values.extend(
                on_grid(
                    known.map(|(row, &value)| (recording.position(row, step), value)),
                    interpolation,
                )
                .take(samples),
            );
        }
        let Recording { name, label, place, .. } = recording;
        let trace = Trace::new(signals.len(), values).ok_or_else(|| {
            Error::invalid(format!("trace `{name}` has values too large to interpolate"))
                .in_file(&place)
        })?;
        examples.push(Example { name, label, place, trace });
    }

    let rule = if interpolation == Interpolation::Linear {
        "linear interpolation"
    } else {
        "holding the last reading"
    };
    for (affected, done) in
        [(uneven, format!("resampled to a step of {step}")), (gappy, "filled gaps".into())]
    {
        warnings.extend(affected.first().map(|&first| {
            format!(
                "{done} by {rule} in {} of {}, first in `{}`",
                affected.len(),
                count(examples.len(), "trace"),
                examples[first].name
            )
        }));
    }
    Ok(Dataset { signature: Signature::new(signals, step), examples, warnings })
}

impl Recording {
    /// How many steps after the first row a row lies.
    fn position(&self, row: usize, step: f64) -> f64 {
        self.times.as_ref().map_or(row as f64, |times| (times[row] - times[0]) / step)
    }
}

/// The values at positions 0, 1, 2 and so on, from readings at rising positions.
fn on_grid(
    readings: impl Iterator<Item = (f64, f64)>,
    interpolation: Interpolation,
) -> impl Iterator<Item = f64> {
    let (mut readings, mut before) = (readings.peekable(), None);
    (0usize..).map_while(move |sample| {
        let now = sample as f64;
        while let Some(reading) = readings.next_if(|(position, _)| *position <= now + TOLERANCE) {
            before = Some(reading);
        }
        match (before, readings.peek().copied()) {
            (Some((from, low)), Some((to, high)))
                if interpolation == Interpolation::Linear && from < now - TOLERANCE =>
            {
                Some(low + (high - low) * ((now - from) / (to - from)))
            }
            (before, after) => before.or(after).map(|(_, value)| value),
        }
    })
}

/// The mean of the intervals near the median one, as the shortest decimal that their scatter allows.
fn usual_step(traces: &[Recording]) -> Option<f64> {
    let times = traces.iter().filter_map(|trace| trace.times.as_ref());
    let mut intervals: Vec<f64> =
        times.flat_map(|times| times.array_windows().map(|[a, b]| b - a)).collect();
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
