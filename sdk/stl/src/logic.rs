//! What operators make of their operands' values at one sample.

use crate::{Formula, Function, Operator, Relation, Term};

pub(crate) const TOP: f64 = f64::INFINITY;

/// What a formula comes to at one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it holds.
    pub holds: bool,
    /// By how much it holds (positive) or fails (negative).
    pub robustness: f64,
    /// What `holds` rests on, if the readings alone do not decide it.
    pub doubt: Option<Doubt>,
}

impl Verdict {
    pub(crate) fn new(truth: f64, margin: f64) -> Self {
        Self { holds: truth > 0.0, robustness: margin + 0.0, doubt: Doubt::of(truth) }
    }
}

/// What a verdict may rest on in place of readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Doubt {
    /// A window that starts after the trace's end.
    EmptyWindow,
    /// A comparison with an undefined value, such as 0/0.
    Undefined,
}

/// The sizes of a truth value that has each doubt.
const EMPTY_WINDOW: f64 = 1.0;
const UNDEFINED: f64 = 2.0;

impl Doubt {
    #[inline]
    pub(crate) fn of(truth: f64) -> Option<Self> {
        match truth.abs() {
            EMPTY_WINDOW => Some(Self::EmptyWindow),
            UNDEFINED => Some(Self::Undefined),
            _ => None,
        }
    }
}

/// What a formula's values mean. In both, `and` is the minimum, `or` the maximum and `not` the negation.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Logic {
    /// ±∞, or finite where there is a [`Doubt`]: Kleene's third value, with a leaning.
    Truth,
    /// Robustness. A zero is positive where its comparison holds.
    Margin,
}

impl Logic {
    #[inline]
    pub(crate) fn compare(self, left: f64, relation: Relation, right: f64) -> f64 {
        let distance = if left == right { 0.0 } else { (left - right).abs() };
        let size = match (self, distance.is_nan()) {
            (Self::Margin, false) => distance,
            (Self::Truth, true) => UNDEFINED,
            _ => TOP,
        };
        if relation.holds(left, right) { size } else { -size }
    }

    pub(crate) fn iff(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Truth => left.min(right).max(-left.max(right)),
            Self::Margin => self.compare(left, Relation::Equal, right),
        }
    }

    /// What `eventually` gives for a window past the trace's end.
    pub(crate) fn empty_window(self) -> f64 {
        if self == Self::Truth { -EMPTY_WINDOW } else { -TOP }
    }
}

impl Formula {
    pub(crate) fn has_iff(&self) -> bool {
        self.contains(|it| matches!(it, Self::Iff(..) | Self::Xor(..)))
    }

    /// Whether truth says more than the sign of the margin does.
    pub(crate) fn needs_truth(&self) -> bool {
        self.has_iff()
            || self.contains(|it| match it {
                Self::Compare(left, _, right) => {
                    left.may_be_undefined() || right.may_be_undefined()
                }
                _ => it.window_ahead().is_some_and(|it| it.start > 0),
            })
    }
}

impl Term {
    /// Leaves out sums and products that overflow.
    fn may_be_undefined(&self) -> bool {
        match self {
            Self::Number(_) | Self::Signal(_) => false,
            Self::Apply(Function::Abs, inner) | Self::Moving(_, inner, _) => {
                inner.may_be_undefined()
            }
            Self::Combine(_, Operator::Divide | Operator::Power, _) => true,
            Self::Combine(left, _, right) => left.may_be_undefined() || right.may_be_undefined(),
            Self::Apply(..) | Self::Robustness(_) => true,
        }
    }
}

impl Relation {
    /// An undefined value stands in no relation.
    #[inline]
    pub(crate) fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
            Self::Equal => left == right,
            Self::NotEqual => left.partial_cmp(&right).is_some_and(|order| order.is_ne()),
        }
    }
}

impl Function {
    pub(crate) fn apply(self, value: f64) -> f64 {
        match self {
            Self::Abs => value.abs(),
            Self::Sqrt => value.sqrt(),
            Self::Exp => value.exp(),
        }
    }
}

impl Operator {
    pub(crate) fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Power => left.powf(right),
            // The standard ones would hide an undefined operand.
            Self::Min | Self::Max if left.is_nan() || right.is_nan() => f64::NAN,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }
}
