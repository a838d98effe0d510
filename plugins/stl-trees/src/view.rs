//! What a primitive looks at: a signal or a difference of two, as it is or through a moving statistic.

use surmise_sdk::stl::{Function, Statistic, Term};

/// A width counts samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shape {
    Level,
    /// The distance from 0, which for a difference is the distance between its signals.
    Size,
    Mean(usize),
    /// From the mean of one stretch to that of the next.
    Change(usize),
    Spread(usize),
    /// The change of that change.
    Bend(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct View {
    pub(crate) shape: Shape,
    /// A signal's position. The differences come after the signals.
    pub(crate) base: usize,
}

impl View {
    pub(crate) fn level(base: usize) -> Self {
        Self { shape: Shape::Level, base }
    }
}

impl Shape {
    pub(crate) fn of(self, base: Term) -> Term {
        let moving = |statistic, inner: Term, back| Term::Moving(statistic, inner.into(), back);
        match self {
            Self::Level | Self::Mean(1) => base,
            Self::Size => Term::Apply(Function::Abs, base.into()),
            Self::Mean(width) => moving(Statistic::Mean, base, width - 1),
            Self::Change(width) => moving(Statistic::Change, Self::Mean(width).of(base), width),
            Self::Spread(width) => moving(Statistic::Spread, base, width),
            Self::Bend(width) => moving(Statistic::Change, Self::Change(width).of(base), width),
        }
    }

    /// Whether adding a constant to the base adds it to this too.
    pub(crate) fn keeps_level(self) -> bool {
        matches!(self, Self::Level | Self::Mean(_))
    }

    /// What [`Shape::of`] computes, for many traces at once. `rows` has a row of `traces` values for each time,
    /// with NaN past a trace's end. A value of `zero` stands for 0.
    pub(crate) fn apply(self, mut rows: Vec<f32>, traces: usize, zero: f32) -> Vec<f32> {
        match self {
            Self::Level | Self::Mean(1) => {}
            Self::Size => rows.iter_mut().for_each(|value| *value = (*value - zero).abs()),
            Self::Mean(width) => return mean(&rows, traces, width),
            Self::Change(width) => {
                return change(Self::Mean(width).apply(rows, traces, zero), traces, width);
            }
            Self::Bend(width) => {
                return change(Self::Change(width).apply(rows, traces, zero), traces, width);
            }
            Self::Spread(width) => {
                let mut least = rows.clone();
                fold_back(
                    &mut rows,
                    traces,
                    width,
                    |own, other| if other > own { other } else { own },
                );
                fold_back(
                    &mut least,
                    traces,
                    width,
                    |own, other| if other < own { other } else { own },
                );
                rows.iter_mut().zip(least).for_each(|(greatest, least)| *greatest -= least);
            }
        }
        rows
    }
}

/// `width` is a power of two. Sums of halves lose nothing to a wild reading that has left the window.
fn mean(rows: &[f32], traces: usize, width: usize) -> Vec<f32> {
    let mut sums = rows.to_vec();
    fold_back(&mut sums, traces, width - 1, |own, other| own + other);
    for (time, row) in sums.chunks_exact_mut(traces).enumerate() {
        let count = width.min(time + 1) as f32;
        row.iter_mut().for_each(|sum| *sum /= count);
    }
    sums
}

fn change(mut rows: Vec<f32>, traces: usize, width: usize) -> Vec<f32> {
    for time in (1..rows.len() / traces).rev() {
        let (earlier, row) = rows.split_at_mut(time * traces);
        let earlier = &earlier[time.saturating_sub(width) * traces..];
        row[..traces].iter_mut().zip(earlier).for_each(|(value, earlier)| *value -= earlier);
    }
    rows[..traces].fill(0.0);
    rows
}

/// Joins each value with the `back` before it, in passes that each double the reach.
fn fold_back(rows: &mut [f32], traces: usize, back: usize, join: impl Fn(f32, f32) -> f32) {
    let mut reach = 0;
    while reach < back {
        let shift = (reach + 1).min(back - reach);
        for time in (shift..rows.len() / traces).rev() {
            let (earlier, row) = rows.split_at_mut(time * traces);
            let pairs = row[..traces].iter_mut().zip(&earlier[(time - shift) * traces..]);
            pairs.for_each(|(own, &other)| *own = join(*own, other));
        }
        reach += shift;
    }
}

/// Powers of two up to a sixth of the trace. Long traces skip some, so that their cost stays linear.
pub(crate) fn widths(samples: usize) -> impl Iterator<Item = usize> {
    const MOST: u32 = 7;
    let powers = (samples / 6).max(1).ilog2() + 1;
    let count = powers.min(MOST);
    (0..count).map(move |index| 1 << (index * (powers - 1) / (count - 1).max(1)))
}
