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
    /// Times and values: for a change, from the sample that it is measured from; for a percentile, the window's.
    recent: VecDeque<(f64, f64)>,
    /// For a percentile: the window's values in order.
    sorted: Vec<f64>,
}

impl Moving {
    pub(crate) fn new(statistic: Statistic, width: f64) -> Self {
        Self {
            statistic,
            width,
            window: Sliding::new(),
            recent: VecDeque::new(),
            sorted: Vec::new(),
        }
    }

    pub(crate) fn held(&self) -> usize {
        self.window.len() + self.recent.len()
    }

    /// The statistic of the window that ends with this sample.
    pub(crate) fn push(&mut self, moment: Moment, value: f64) -> f64 {
        let start = moment.time - self.width;
        match self.statistic {
            Statistic::Change => return value - self.nearest_to(start, moment.time, value),
            Statistic::Percentile(percent) => {
                self.sort_in(start - moment.slack, moment.time, value);
                let ends = [self.sorted[0], self.sorted[self.sorted.len() - 1]];
                let is_undefined = ends.into_iter().any(f64::is_nan);
                return if is_undefined {
                    f64::NAN
                } else {
                    self.sorted[rank(percent, self.sorted.len())]
                };
            }
            _ => {}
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

    fn sort_in(&mut self, start: f64, now: f64, value: f64) {
        let place =
            |sorted: &[f64], value| sorted.partition_point(|it| it.total_cmp(&value).is_lt());
        while let Some((_, old)) = self.recent.pop_front_if(|(time, _)| *time < start) {
            self.sorted.remove(place(&self.sorted, old));
        }
        self.sorted.insert(place(&self.sorted, value), value);
        self.recent.push_back((now, value));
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

/// The position of a percentile among `count` values in order.
fn rank(percent: u8, count: usize) -> usize {
    (count * usize::from(percent)).div_ceil(100).clamp(1, count) - 1
}

/// A percentile of some values, without sorting them.
pub(crate) fn percentile(mut values: Vec<f64>, percent: u8) -> f64 {
    if values.iter().any(|value| value.is_nan()) {
        return f64::NAN;
    }
    let rank = rank(percent, values.len());
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
