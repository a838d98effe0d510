//! The training traces, laid out for the search.
//!
//! Samples are time-major, so that a maximum over time vectorises across traces, and are held as
//! `f32` in standard deviations, so that margins compare across signals. Scaling keeps their order.
//! Past a trace's end they are NaN, which both [`raise`] and [`lower`] pass over.

use rayon::prelude::*;
use surmise_sdk::stl::{Trace, Window};
use surmise_sdk::{Error, Result};

use crate::primitive::Event;

/// Traces × signals × samples of the longest trace: 2 GB of `f32`.
const MAX_CELLS: usize = 500_000_000;

pub(crate) struct Samples {
    traces: usize,
    /// The length of the longest trace.
    pub(crate) length: usize,
    pub(crate) scales: Vec<Scale>,
    signals: Vec<Vec<f32>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Scale {
    centre: f64,
    pub(crate) spread: f64,
}

impl Scale {
    fn of(traces: &[Trace], signal: usize) -> Self {
        // A median, because a mean dragged away by one wild reading would cost `f32` its precision.
        let mut middles: Vec<f64> =
            traces.iter().map(|trace| trace.signal(signal)[trace.samples() / 2]).collect();
        let centre = *middles.select_nth_unstable_by(traces.len() / 2, f64::total_cmp).1;
        // In units of the farthest sample, so that squares neither overflow nor vanish.
        let offsets =
            || traces.iter().flat_map(|trace| trace.signal(signal)).map(|value| value - centre);
        let unit = offsets().map(f64::abs).fold(0.0, f64::max);
        let add = |(count, sum, squares), x: f64| (count + 1.0, sum + x, squares + x * x);
        let (count, sum, squares) =
            offsets().map(|offset| offset / unit).fold((0.0, 0.0, 0.0), add);
        let spread = unit * f64::sqrt(squares / count - (sum / count).powi(2));
        Self { centre, spread: if spread.is_normal() { spread } else { 1.0 } }
    }

    /// The scale of an event's peaks.
    pub(crate) fn of_peaks(self, event: Event) -> Self {
        Self { centre: if event.falling { -self.centre } else { self.centre }, ..self }
    }

    pub(crate) fn apply(self, value: f64) -> f32 {
        let scaled = (value - self.centre) / self.spread;
        if value.is_finite() { scaled.clamp(-1e30, 1e30) as f32 } else { value as f32 }
    }

    pub(crate) fn undo(self, scaled: f32) -> f64 {
        f64::from(scaled) * self.spread + self.centre
    }
}

impl Samples {
    pub(crate) fn new(traces: &[Trace], signals: usize) -> Result<Self> {
        let length = traces.iter().map(Trace::samples).max().unwrap_or(0);
        if traces.len().saturating_mul(signals).saturating_mul(length) > MAX_CELLS {
            let message = format!(
                "{} traces of {signals} signals and up to {length} samples exceed the limit of {MAX_CELLS} values",
                traces.len()
            );
            return Err(Error::invalid(message)
                .with_help("set a longer `step` under [data], or cut the longest traces"));
        }
        let lay_out = |signal| {
            let scale = Scale::of(traces, signal);
            let mut rows = vec![f32::NAN; length * traces.len()];
            for (column, trace) in traces.iter().enumerate() {
                for (row, &value) in rows.chunks_exact_mut(traces.len()).zip(trace.signal(signal)) {
                    row[column] = scale.apply(value);
                }
            }
            (scale, rows)
        };
        let (scales, signals) = (0..signals).into_par_iter().map(lay_out).unzip();
        Ok(Self { traces: traces.len(), length, scales, signals })
    }

    /// The peaks of one event on some of the traces.
    pub(crate) fn peaks(&self, event: Event, traces: &[usize]) -> Peaks {
        let width = traces.len();
        let sign = if event.falling { -1.0 } else { 1.0 };
        let mut base = Vec::with_capacity(self.length * width);
        for row in self.signals[event.signal].chunks_exact(self.traces) {
            base.extend(traces.iter().map(|&trace| sign * row[trace]));
        }
        let mut held = 0;
        while held < event.hold {
            let shift = (held + 1).min(event.hold - held);
            for time in 0..self.length.saturating_sub(shift) {
                let (row, later) = base[time * width..].split_at_mut(shift * width);
                lower(&mut row[..width], later);
            }
            held += shift;
        }

        let mut levels = vec![base];
        while let Some(finer) = levels.last().filter(|level| level.len() >= 2 * width) {
            let mut coarser = Vec::with_capacity(finer.len() / 2);
            for pair in finer.chunks_exact(2 * width) {
                let (first, second) = pair.split_at(width);
                coarser.extend(first.iter().zip(second).map(|(&a, &b)| if b > a { b } else { a }));
            }
            levels.push(coarser);
        }
        Peaks { width, levels }
    }
}

/// Row `i` of level `k` holds each trace's maximum over samples `i·2ᵏ` to `(i+1)·2ᵏ − 1`, so any
/// window's maximum takes a logarithmic number of rows.
pub(crate) struct Peaks {
    width: usize,
    levels: Vec<Vec<f32>>,
}

impl Peaks {
    /// Writes each trace's peak in the window: −∞ if the trace ends before it.
    pub(crate) fn over(&self, window: Window, peaks: &mut [f32]) {
        peaks.fill(f32::NEG_INFINITY);
        self.include(window.start, window.end + 1, peaks);
    }

    /// Raises the peaks by the samples from `start` to just before `end`.
    pub(crate) fn include(&self, mut start: usize, end: usize, peaks: &mut [f32]) {
        while start < end {
            let level = start.trailing_zeros().min((end - start).ilog2());
            raise(peaks, &self.levels[level as usize][(start >> level) * self.width..]);
            start += 1 << level;
        }
    }
}

// Plain comparisons compile to one instruction for several traces; `f32::max` does not.
fn raise(peaks: &mut [f32], row: &[f32]) {
    peaks
        .iter_mut()
        .zip(row)
        .for_each(|(peak, &value)| *peak = if value > *peak { value } else { *peak });
}

fn lower(floors: &mut [f32], row: &[f32]) {
    floors
        .iter_mut()
        .zip(row)
        .for_each(|(floor, &value)| *floor = if value < *floor { value } else { *floor });
}
