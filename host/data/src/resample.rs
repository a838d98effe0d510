//! Puts recordings on an even grid of times, as classifiers need them, and fills their gaps.
//!
//! A trace's time 0 is its first row, and it ends at its last reading. A reading within 1% of a
//! step from a grid point is that point's value. Any other point is interpolated from the readings
//! around it, or takes the nearest one if it has them on one side only.

use std::convert::Infallible;
use std::ops::Range;

use surmise_sdk::stl::{Signature, Trace};
use surmise_sdk::{Error, Result};
use surmise_text::count;

use crate::dataset::{Dataset, Example, Span};
use crate::flags::{DataFlags, Interpolation};
use crate::gaps::{Gap, Gaps};
use crate::pace::{Pace, TOLERANCE};
use crate::recording::{Recording, Recordings};

/// A step of more rows than this was chosen to thin the data.
const THINNING: f64 = 1.5;

/// The traces that one warning is about.
#[derive(Default)]
pub struct Affected {
    pub count: usize,
    pub first: String,
}

impl Affected {
    pub fn note(&mut self, trace: &str, is_affected: bool) {
        if is_affected && self.count == 0 {
            self.first = trace.into();
        }
        self.count += usize::from(is_affected);
    }

    pub fn warning(&self, done: &str, traces: usize) -> Option<String> {
        let Self { count: affected @ 1.., first } = self else { return None };
        Some(format!("{done} in {affected} of {}, first in `{first}`", count(traces, "trace")))
    }
}

pub(crate) fn resample(recordings: Recordings, flags: &DataFlags) -> Result<Dataset> {
    let pace @ Pace { step, .. } = recordings.pace(flags)?;
    let Recordings { signals, traces, mut warnings, seconds_per_unit } = recordings;
    let interpolation = flags.interpolation.unwrap_or_default();
    let is_thinned = step > THINNING * pace.usual;
    let [mut uneven, mut gappy, mut peaked] = <[Affected; 3]>::default();
    let (mut examples, mut gaps) = (Vec::new(), Vec::new());
    for recording in traces {
        let (rows, samples) = (recording.rows_with_readings(), recording.samples(step) as usize);
        let is_uneven =
            (0..rows).any(|row| (recording.position(row, step) - row as f64).abs() > TOLERANCE);
        let is_gappy = recording.readings.iter().any(|readings| {
            readings.len() < rows || readings[..rows].iter().any(|value| value.is_nan())
        });
        let (mut values, mut has_peak) = (Vec::with_capacity(samples * signals.len()), false);
        for readings in &recording.readings {
            let known = readings.iter().enumerate().filter(|(_, value)| !value.is_nan());
            let known = known.map(|(row, &value)| (recording.position(row, step), value));
            let start = values.len();
            values.extend(on_grid(known.clone(), interpolation).take(samples));
            if is_uneven {
                let peaks = lost_peaks(known, &values[start..]);
                has_peak |= !peaks.is_empty();
                for (sample, peak) in peaks.into_iter().filter(|_| !is_thinned) {
                    values[start + sample] = peak;
                }
            }
        }
        if is_uneven || is_gappy {
            let when = |time| recording.origin.describe(time);
            let describe = |gap: Gap| gap.describe(&recording.name, &signals, when);
            gaps.extend(long_gaps(&recording, pace).into_iter().map(describe));
        }
        let (spans, silences) = (spans(&recording, step, samples), silences(&recording, pace));
        let Recording { name, label, place, origin, .. } = recording;
        uneven.note(&name, is_uneven);
        gappy.note(&name, is_gappy);
        peaked.note(&name, has_peak);
        let trace = Trace::new(signals.len(), values).ok_or_else(|| {
            Error::invalid(format!("trace `{name}` has values too large to interpolate"))
                .in_file(&place)
        })?;
        examples.push(Example { name, label, place, trace, origin, spans, silences });
    }

    let rule = interpolation.name();
    let peaks = if is_thinned {
        format!("a step of {step} skips a peak between two samples")
    } else {
        "moved a peak between two samples to the nearer one".into()
    };
    for (affected, done) in [
        (uneven, format!("resampled to a step of {step} by {rule}")),
        (gappy, format!("filled gaps by {rule}")),
        (peaked, peaks),
    ] {
        warnings.extend(affected.warning(&done, examples.len()));
    }
    warnings.extend(gaps.first().map(|first| match gaps.len() - 1 {
        0 => first.clone(),
        more => format!("{first}; and {}", count(more, "other long gap")),
    }));
    Ok(Dataset { signature: Signature::new(signals, step), examples, warnings, seconds_per_unit })
}

/// Each sample takes the label of the nearest row.
fn spans(recording: &Recording, step: f64, samples: usize) -> Vec<Span> {
    let mut start = 0;
    let span = |(after, label): &(usize, Option<String>)| {
        let position = |row| recording.position(row, step);
        let edge =
            (*after < recording.rows()).then(|| position(after - 1).midpoint(position(*after)));
        let end = edge.map_or(samples, |edge| samples.min(edge.ceil() as usize));
        Span { samples: std::mem::replace(&mut start, end)..end, label: label.clone() }
    };
    recording.row_labels.iter().map(span).filter(|span| !span.samples.is_empty()).collect()
}

fn silences(recording: &Recording, pace: Pace) -> Vec<Range<usize>> {
    let has_reading = |&row: &usize| {
        recording.readings.iter().any(|it| it.get(row).is_some_and(|it| !it.is_nan()))
    };
    let positions =
        (0..recording.rows()).filter(has_reading).map(|row| recording.position(row, pace.step));
    let pairs = positions.clone().zip(positions.skip(1));
    let silent = pairs.filter(|(before, after)| pace.is_silence((after - before) * pace.step));
    silent.map(|(before, after)| before.round() as usize + 1..after.round() as usize).collect()
}

/// The first `count` samples of one signal, as [`resample`] makes them. Readings are at rising positions, in steps.
pub fn even_samples(
    readings: impl Iterator<Item = (f64, f64)> + Clone,
    count: usize,
    pace: Pace,
    interpolation: Interpolation,
) -> Vec<f64> {
    let mut samples = Vec::from_iter(on_grid(readings.clone(), interpolation).take(count));
    if pace.step <= THINNING * pace.usual {
        let inside = readings.filter(|(position, _)| (0.0..count as f64 - 1.0).contains(position));
        lost_peaks(inside, &samples).into_iter().for_each(|(sample, peak)| samples[sample] = peak);
    }
    samples
}

fn long_gaps(recording: &Recording, pace: Pace) -> Vec<Gap> {
    let (mut gaps, mut found) = (Gaps::new(recording.readings.len()), Vec::new());
    let Ok(()) = recording.each_row(pace.step, |time, readings| {
        found.extend(gaps.push(time, readings, pace).into_iter().filter(|gap| gap.to.is_some()));
        Ok::<_, Infallible>(())
    });
    [found, gaps.finish()].concat()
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
            (Some(before), Some(after)) if before.0 < now - TOLERANCE => {
                Some(interpolation.at(now, before, after))
            }
            (before, after) => before.or(after).map(|(_, value)| value),
        }
    })
}

/// The readings that pass both samples around them by over half of all the samples' range, each with the nearer
/// sample. The highest come last.
fn lost_peaks(readings: impl Iterator<Item = (f64, f64)>, samples: &[f64]) -> Vec<(usize, f64)> {
    let extreme = |pick: fn(f64, f64) -> f64| samples.iter().copied().fold(samples[0], pick);
    let range = extreme(f64::max) - extreme(f64::min);
    let sample = |position: f64| (position as usize).min(samples.len() - 1);
    let mut peaks = Vec::from_iter(readings.filter_map(|(position, value)| {
        let (before, after) = (samples[sample(position)], samples[sample(position + 1.0)]);
        let height = (value - before.max(after)).max(before.min(after) - value);
        (height > range / 2.0).then_some((height, sample(position + 0.5), value))
    }));
    peaks.sort_by(|a, b| a.0.total_cmp(&b.0));
    peaks.into_iter().map(|(_, sample, value)| (sample, value)).collect()
}
