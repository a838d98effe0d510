//! A value that remembers which comparison it came from.

use std::ops::Neg;

/// Where a value came from. `()` remembers nothing, and costs nothing.
pub(super) trait Source: Copy {
    const CONSTANT: Self;
    /// A sample before the trace's start or after its end.
    const OUTSIDE: Self;

    fn comparison(compared: Compared) -> Self;
}

#[derive(Clone, Copy)]
pub(super) struct Compared {
    /// Its position among the network's comparisons.
    pub index: usize,
    pub time: f64,
    pub left: f64,
    pub right: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Witness {
    Constant,
    Outside,
    Compared(Compared),
}

impl Source for () {
    const CONSTANT: Self = ();
    const OUTSIDE: Self = ();

    fn comparison(_: Compared) {}
}

impl Source for Witness {
    const CONSTANT: Self = Self::Constant;
    const OUTSIDE: Self = Self::Outside;

    fn comparison(compared: Compared) -> Self {
        Self::Compared(compared)
    }
}

/// Degrees are ordered with −0 below 0, so that a margin's sign says whether it holds.
#[derive(Clone, Copy)]
pub(super) struct Degree<S> {
    pub value: f64,
    pub source: S,
}

impl<S: Source> Degree<S> {
    pub(super) fn plain(value: f64) -> Self {
        Self { value, source: S::CONSTANT }
    }

    pub(super) fn outside(value: f64) -> Self {
        Self { value, source: S::OUTSIDE }
    }

    pub(super) fn is_below(self, other: Self) -> bool {
        self.value.total_cmp(&other.value).is_lt()
    }

    /// A tie goes to `self`.
    pub(super) fn min(self, other: Self) -> Self {
        if other.is_below(self) { other } else { self }
    }

    /// A tie goes to `self`.
    pub(super) fn max(self, other: Self) -> Self {
        if self.is_below(other) { other } else { self }
    }
}

impl<S> Neg for Degree<S> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, source: self.source }
    }
}
