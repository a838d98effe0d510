//! Finds where a signal has no reading for a long time.

use std::cell::OnceCell;

use surmise_text::count;

use crate::pace::Pace;

/// A gap is long if it lasts more than this many of the signal's own intervals.
const LONG: f64 = 5.0;
/// A trace's own pace is the median of its latest intervals: this many, and at least `ENOUGH`.
const RECENT: usize = 15;
const ENOUGH: usize = 3;
/// How many signals a message names.
const MOST_NAMES: usize = 3;

/// A long time in which some signals have no reading.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub signals: Vec<usize>,
    pub from: f64,
    /// None if it is not yet over.
    pub to: Option<f64>,
}

impl Gap {
    /// `when` writes a time as the file has it.
    pub fn describe(
        &self,
        trace: &str,
        signals: &[String],
        when: impl Fn(f64) -> String,
    ) -> String {
        let named = self.signals.iter().take(MOST_NAMES).map(|&it| format!("`{}`", signals[it]));
        let others = self.signals.len().checked_sub(MOST_NAMES + 1);
        let others = others.map(|more| count(more + 1, "other signal"));
        let (names, from) = (Vec::from_iter(named.chain(others)).join(", "), when(self.from));
        let span = match self.to {
            Some(to) => format!("between {from} and {}", when(to)),
            None => format!("since {from}"),
        };
        format!("a long gap: trace `{trace}` has no reading of {names} {span}")
    }
}

#[derive(Clone, Copy, Default)]
struct Sensor {
    /// The time of its last reading, or else of the trace's start.
    last: f64,
    has_read: bool,
    /// The shortest time between two of its readings. A slow sensor is not a dead one.
    shortest: Option<f64>,
    is_overdue: bool,
    /// Its longest wait that was not reported, while too few rows had come to judge it by.
    early: Option<[f64; 2]>,
}

impl Sensor {
    #[inline]
    fn is_long(&self, waited: f64, usual: impl FnOnce() -> f64) -> bool {
        let outlasts = |interval: f64| waited > LONG * interval * 1.01;
        self.shortest.is_none_or(outlasts) && outlasts(usual())
    }
}

pub struct Gaps {
    sensors: Vec<Sensor>,
    now: f64,
    recent: [f64; RECENT],
    intervals: usize,
}

impl Gaps {
    pub fn new(signals: usize) -> Self {
        Self {
            sensors: vec![Sensor::default(); signals],
            now: 0.0,
            recent: [0.0; RECENT],
            intervals: 0,
        }
    }

    /// Returns the gaps that this row ends, and those that it shows to be long.
    #[inline]
    pub fn push(&mut self, time: f64, readings: &[f64], pace: Pace) -> Vec<Gap> {
        if time > self.now {
            self.recent[self.intervals % RECENT] = time - self.now;
            self.intervals += 1;
        }
        self.now = time;
        let (recent, own) = (&self.recent[..self.intervals.min(RECENT)], OnceCell::new());
        // A fast trace may stand beside slow ones.
        let usual =
            || *own.get_or_init(|| median(recent).map_or(pace.usual, |it| it.min(pace.usual)));
        let (is_early, mut found) = (self.intervals <= RECENT, Vec::new());
        for (signal, (sensor, reading)) in self.sensors.iter_mut().zip(readings).enumerate() {
            let (from, waited) = (sensor.last, time - sensor.last);
            let is_long = sensor.is_long(waited, usual);
            if is_early
                && let Some([from, to]) = sensor.early
                && sensor.is_long(to - from, usual)
            {
                sensor.early = None;
                add(&mut found, signal, from, Some(to));
            }
            if !reading.is_nan() {
                if is_long {
                    add(&mut found, signal, from, Some(time));
                } else if is_early && sensor.early.is_none_or(|[from, to]| to - from < waited) {
                    sensor.early = Some([from, time]);
                }
                sensor.shortest =
                    sensor.has_read.then(|| waited.min(sensor.shortest.unwrap_or(waited)));
                (sensor.last, sensor.has_read, sensor.is_overdue) = (time, true, false);
            } else if is_long && !sensor.is_overdue {
                sensor.is_overdue = true;
                add(&mut found, signal, from, None);
            }
        }
        found
    }

    /// The gaps that last to the last row.
    pub fn finish(self) -> Vec<Gap> {
        let mut found = Vec::new();
        for (signal, sensor) in self.sensors.iter().enumerate().filter(|(_, it)| it.is_overdue) {
            add(&mut found, signal, sensor.last, Some(self.now));
        }
        found
    }
}

fn median(intervals: &[f64]) -> Option<f64> {
    let count = intervals.len();
    (count >= ENOUGH)
        .then(|| *intervals.to_vec().select_nth_unstable_by(count / 2, f64::total_cmp).1)
}

fn add(gaps: &mut Vec<Gap>, signal: usize, from: f64, to: Option<f64>) {
    match gaps.iter_mut().find(|gap| (gap.from, gap.to) == (from, to)) {
        Some(gap) => gap.signals.push(signal),
        None => gaps.push(Gap { signals: vec![signal], from, to }),
    }
}
