//! Statistics of a term's latest samples.

use std::collections::VecDeque;

use crate::sliding::{Moment, Sliding, Total};
use crate::{Operator, Statistic};

#[derive(Clone, Copy)]
struct Summary {
    count: f64,
    sum: f64,
    least: f64,
    greatest: f64,
}

impl Total for Summary {
    fn then(self, later: Self) -> Self {
        Self {
            count: self.count + later.count,
            sum: self.sum + later.sum,
            least: Operator::Min.apply(self.least, later.least),
            greatest: Operator::Max.apply(self.greatest, later.greatest),
        }
    }
}

pub(crate) struct Moving {
    statistic: Statistic,
    width: f64,
    window: Sliding<Summary>,
    /// For a change: times and values, from the sample that it is measured from.
    recent: VecDeque<(f64, f64)>,
}

impl Moving {
    pub(crate) fn new(statistic: Statistic, width: f64) -> Self {
        Self { statistic, width, window: Sliding::new(), recent: VecDeque::new() }
    }

    pub(crate) fn held(&self) -> usize {
        self.window.len() + self.recent.len()
    }

    /// The statistic of the window that ends with this sample.
    pub(crate) fn push(&mut self, moment: Moment, value: f64) -> f64 {
        let start = moment.time - self.width;
        if self.statistic == Statistic::Change {
            return value - self.nearest_to(start, moment.time, value);
        }
        let own = Summary { count: 1.0, sum: value, least: value, greatest: value };
        self.window.push(moment, own);
        while self.window.oldest().is_some_and(|oldest| oldest.time < start - moment.slack) {
            self.window.pop();
        }
        if self.width.is_infinite() {
            self.window.merge();
        }
        let Summary { count, sum, least, greatest } = self.window.total().unwrap_or(own);
        match self.statistic {
            // Rounding must not lift the mean of a constant above it.
            Statistic::Mean => {
                Operator::Min.apply(Operator::Max.apply(sum / count, least), greatest)
            }
            _ => greatest - least,
        }
    }

    /// The value of the sample nearest to `start`. Unless the width is 0, the current sample comes last in line:
    /// one that is a little late would otherwise show no change at all.
    fn nearest_to(&mut self, start: f64, now: f64, value: f64) -> f64 {
        if self.width == 0.0 {
            return value;
        }
        let distance = |(time, _): (f64, f64)| (time - start).abs();
        while self.recent.len() > 1 && distance(self.recent[1]) <= distance(self.recent[0]) {
            self.recent.pop_front();
        }
        let nearest = self.recent.front().map_or(value, |&(_, value)| value);
        if self.width.is_finite() || self.recent.is_empty() {
            self.recent.push_back((now, value));
        }
        nearest
    }
}
