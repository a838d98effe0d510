//! What a report shows of one trace, in bounded memory however long it is.

use surmise_data::Origin;
use surmise_sdk::stl::host::{Cause, Event};

const MOST_BUCKETS: usize = 2048;
const MOST_LISTED: usize = 100;
const MOST_SHADES: usize = 4096;

/// Some neighbouring samples. It keeps their extremes, so that thinning hides no peak.
pub struct Bucket {
    pub first: f64,
    pub last: f64,
    /// For each signal that is drawn: its least and its greatest value.
    pub ranges: Vec<[f64; 2]>,
}

impl Bucket {
    fn widen(&mut self, time: f64, ranges: impl Iterator<Item = [f64; 2]>) {
        self.last = time;
        for ([least, greatest], [low, high]) in self.ranges.iter_mut().zip(ranges) {
            (*least, *greatest) = (least.min(low), greatest.max(high));
        }
    }
}

pub struct Violation {
    pub start: f64,
    pub end: f64,
    /// None if it was not over when the input broke off.
    pub robustness: Option<f64>,
    pub cause: Cause,
}

pub struct Sketch {
    pub name: String,
    pub origin: Origin,
    pub samples: usize,
    pub buckets: Vec<Bucket>,
    /// How many samples a bucket takes.
    pub thinning: usize,
    pub violations: usize,
    /// The first violations.
    pub listed: Vec<Violation>,
    /// The times of all violations, and of all long gaps. Past a limit, close ones are joined.
    pub failing: Vec<[f64; 2]>,
    pub gaps: Vec<[f64; 2]>,
    /// The start and the cause of a violation that has not ended.
    open: Option<(f64, Cause)>,
}

impl Sketch {
    pub(super) fn new(name: &str, origin: Origin) -> Self {
        let (name, buckets, listed, failing, gaps) = (name.into(), vec![], vec![], vec![], vec![]);
        Self {
            name,
            origin,
            samples: 0,
            buckets,
            thinning: 1,
            violations: 0,
            listed,
            failing,
            gaps,
            open: None,
        }
    }

    pub(super) fn sample(&mut self, time: f64, values: impl Iterator<Item = f64>) {
        if self.samples == MOST_BUCKETS * self.thinning {
            let mut buckets = std::mem::take(&mut self.buckets).into_iter();
            while let (Some(mut first), Some(second)) = (buckets.next(), buckets.next()) {
                first.widen(second.last, second.ranges.into_iter());
                self.buckets.push(first);
            }
            self.thinning *= 2;
        }
        let ranges = values.map(|value| [value; 2]);
        match self.buckets.last_mut() {
            Some(bucket) if !self.samples.is_multiple_of(self.thinning) => {
                bucket.widen(time, ranges)
            }
            _ => self.buckets.push(Bucket { first: time, last: time, ranges: ranges.collect() }),
        }
        self.samples += 1;
    }

    pub(super) fn event(&mut self, event: Event) {
        match event {
            Event::Began { start, cause } => self.open = Some((start, cause)),
            Event::Ended { start, end, robustness, cause } => {
                self.add(Violation { start, end, robustness: Some(robustness), cause });
            }
            Event::Sample { .. } | Event::Doubt(_) => {}
        }
    }

    pub(super) fn broken_off(mut self) -> Self {
        if let (Some((start, cause)), Some(bucket)) = (self.open.take(), self.buckets.last()) {
            self.add(Violation { start, end: bucket.last, robustness: None, cause });
        }
        self
    }

    fn add(&mut self, violation: Violation) {
        self.open = None;
        self.violations += 1;
        shade(&mut self.failing, [violation.start, violation.end]);
        if self.listed.len() < MOST_LISTED {
            self.listed.push(violation);
        }
    }

    pub(super) fn gap(&mut self, span: [f64; 2]) {
        shade(&mut self.gaps, span);
    }
}

/// Spans come in the order of their ends. Those that are joined are less than a pixel apart.
fn shade(spans: &mut Vec<[f64; 2]>, span: [f64; 2]) {
    spans.push(span);
    if spans.len() > MOST_SHADES {
        let pixel = span[1] / (MOST_SHADES / 2) as f64;
        spans.dedup_by(|later, earlier| {
            let is_close = later[0] - earlier[1] <= pixel;
            if is_close {
                *earlier = [earlier[0].min(later[0]), later[1]];
            }
            is_close
        });
    }
}
