//! Turns one trace's rows into samples for a monitor, as they come.
//!
//! Every row with a reading is a sample, at its own time. Its empty cells are filled in, and so are the grid
//! points where rows are missing.

use std::collections::VecDeque;

use surmise_sdk::stl::Trace;
use surmise_sdk::stl::host::Moment;
use surmise_sdk::{Error, Result};

use crate::flags::Interpolation;
use crate::pace::{MAX_ADDED_VALUES, TOLERANCE, too_many_samples};
use crate::recording::{Recording, no_reading};

/// In steps: what rounding alone does to a time.
const ROUNDING: f64 = 1e-6;
/// In steps: how far a row may stray from its beat, or from a grid point, and still stand for it.
const NEAR: f64 = 0.25;
/// In intervals: how far an uneven row may miss a window's bound. RTAMT forgives as much.
const JITTER: f64 = 0.1;

/// What had to be made up for a trace.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Filled {
    pub rows: bool,
    pub cells: bool,
}

pub struct Sampler {
    interpolation: Interpolation,
    /// How many rows may wait for a reading, before the last one is held instead.
    patience: usize,
    /// Each signal's last reading, and its time.
    last: Vec<Option<(f64, f64)>>,
    /// The rows that have a cell to fill, or stand behind one that has.
    waiting: VecDeque<(f64, Vec<f64>)>,
    /// The time and the values of the last row that was passed on.
    passed: (Option<f64>, Vec<f64>),
    is_even: bool,
    pub filled: Filled,
}

impl Sampler {
    pub fn new(signals: usize, interpolation: Interpolation, patience: usize) -> Self {
        Self {
            interpolation,
            patience,
            last: vec![None; signals],
            waiting: VecDeque::new(),
            passed: (None, vec![0.0; signals]),
            is_even: true,
            filled: Filled::default(),
        }
    }

    /// Takes a row, whose gaps are NaN, and passes on the samples that it completes.
    #[inline]
    pub fn push(
        &mut self,
        time: f64,
        readings: &[f64],
        step: f64,
        out: &mut impl FnMut(Moment, &[f64]),
    ) -> Result<(), Refusal> {
        if self.waiting.is_empty() && is_whole(readings) {
            self.last.iter_mut().zip(readings).for_each(|(last, &it)| *last = Some((time, it)));
            return self.pass(time, readings, step, out);
        }
        // An empty row is a missing one, but the first is where time starts.
        if time > 0.0 && readings.iter().all(|reading| reading.is_nan()) {
            return Ok(());
        }
        self.filled.cells = true;
        self.waiting.push_back((time, readings.into()));
        for (signal, &reading) in readings.iter().enumerate() {
            if !reading.is_nan() {
                self.fill(signal, (time, reading));
                self.last[signal] = Some((time, reading));
            }
        }
        let patience = if self.interpolation == Interpolation::Hold { 0 } else { self.patience };
        self.release(patience, step, out)?;
        if self.waiting.len() > self.patience { self.refuse_lacking() } else { Ok(()) }
    }

    /// After its last reading, a signal keeps that value.
    pub fn finish(
        &mut self,
        step: f64,
        out: &mut impl FnMut(Moment, &[f64]),
    ) -> Result<(), Refusal> {
        self.refuse_lacking()?;
        self.release(0, step, out)
    }

    fn refuse_lacking(&self) -> Result<(), Refusal> {
        self.last.iter().position(Option::is_none).map_or(Ok(()), |it| Err(Refusal::Lacks(it)))
    }

    /// Fills a signal's empty cells before this reading, which is in the last row.
    fn fill(&mut self, signal: usize, after: (f64, f64)) {
        let earlier = self.waiting.iter_mut().rev().skip(1);
        for (time, values) in earlier.take_while(|(_, values)| values[signal].is_nan()) {
            let before = self.last[signal];
            values[signal] = before.map_or(after.1, |it| self.interpolation.at(*time, it, after));
        }
    }

    /// Passes on the rows that are whole, and those past `patience` with the last readings held.
    fn release(
        &mut self,
        patience: usize,
        step: f64,
        out: &mut impl FnMut(Moment, &[f64]),
    ) -> Result<(), Refusal> {
        loop {
            let is_overdue = self.waiting.len() > patience && self.last.iter().all(Option::is_some);
            let next = self.waiting.pop_front_if(|(_, values)| is_overdue || is_whole(values));
            let Some((time, mut values)) = next else { return Ok(()) };
            for (value, last) in values.iter_mut().zip(&self.last).filter(|(it, _)| it.is_nan()) {
                *value = last.map_or(*value, |(_, held)| held);
            }
            self.pass(time, &values, step, out)?;
        }
    }

    #[inline]
    fn pass(
        &mut self,
        time: f64,
        values: &[f64],
        step: f64,
        out: &mut impl FnMut(Moment, &[f64]),
    ) -> Result<(), Refusal> {
        let mut slack = 0.0;
        if let Some(before) = self.passed.0 {
            let interval = time - before;
            if interval > step * (1.0 + NEAR) || interval < step * (1.0 - NEAR) {
                self.bridge(before, (time, values), step, out)?;
            }
            self.is_even &= is_on_grid(time / step);
            slack = self.slack(interval, step);
        }
        out(Moment { time, slack }, values);
        self.passed.0 = Some(time);
        self.passed.1.copy_from_slice(values);
        Ok(())
    }

    fn slack(&self, interval: f64, step: f64) -> f64 {
        if self.is_even { TOLERANCE * step } else { JITTER * interval.min(step) }
    }

    /// Passes on the grid points between two rows, but for those that the rows stand for.
    fn bridge(
        &mut self,
        before: f64,
        (time, values): (f64, &[f64]),
        step: f64,
        out: &mut impl FnMut(Moment, &[f64]),
    ) -> Result<(), Refusal> {
        let (first, last) = ((before / step + NEAR).ceil(), (time / step - NEAR).floor());
        // Past 2^53, whole numbers run together.
        if (last - first) * values.len().max(1) as f64 > MAX_ADDED_VALUES || last > 9e15 {
            return Err(Refusal::TooLong { samples: last + 1.0, step });
        }
        let mut between = Vec::new();
        for point in (first as i64..=last as i64).map(|point| point as f64 * step) {
            let ends = self.passed.1.iter().zip(values);
            between.clear();
            between
                .extend(ends.map(|(&a, &b)| self.interpolation.at(point, (before, a), (time, b))));
            out(Moment { time: point, slack: self.slack(point - before, step) }, &between);
            self.filled.rows = true;
        }
        Ok(())
    }
}

/// Why a trace cannot be sampled.
pub enum Refusal {
    Lacks(usize),
    TooLong { samples: f64, step: f64 },
}

impl Refusal {
    pub fn explain(&self, trace: &str, signals: &[String]) -> Error {
        match *self {
            Self::Lacks(signal) => no_reading(trace, &signals[signal]),
            Self::TooLong { samples, step } => too_many_samples(trace, samples, step),
        }
    }
}

fn is_whole(readings: &[f64]) -> bool {
    !readings.iter().any(|reading| reading.is_nan())
}

fn is_on_grid(position: f64) -> bool {
    (position - (position + 0.5) as i64 as f64).abs() <= ROUNDING
}

impl Interpolation {
    /// The value at `now`, between two readings that are given as time and value.
    pub(crate) fn at(self, now: f64, (from, low): (f64, f64), (to, high): (f64, f64)) -> f64 {
        match self {
            Self::Linear => low + (high - low) * ((now - from) / (to - from)),
            Self::Hold => low,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear interpolation",
            Self::Hold => "holding the last reading",
        }
    }
}

impl Recording {
    /// The trace, if a [`Sampler`] would pass on its rows as they are, and all on the grid.
    pub fn as_trace(&self, step: f64) -> Option<Trace> {
        let rows = self.rows();
        let is_even =
            (0..rows).all(|row| (self.position(row, step) - row as f64).abs() <= ROUNDING);
        let is_plain = is_even && self.readings.iter().all(|readings| readings.len() == rows);
        is_plain.then(|| Trace::new(self.readings.len(), self.readings.concat()))?
    }
}
