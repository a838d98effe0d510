//! The syntax tree.

/// A Signal Temporal Logic formula.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Formula {
    /// `true` or `false`.
    Constant(bool),
    /// Compares two terms at the current sample.
    Compare(Term, Relation, Term),
    /// Negation.
    Not(Box<Formula>),
    /// All of the parts hold.
    And(Vec<Formula>),
    /// One of the parts holds.
    Or(Vec<Formula>),
    /// The first fails or the second holds.
    Implies(Box<Formula>, Box<Formula>),
    /// Holds at some sample of the window.
    Eventually(Window, Box<Formula>),
    /// Holds at every sample of the window.
    Always(Window, Box<Formula>),
    /// The second holds at some sample of the window, and the first from now to just before it.
    Until(Box<Formula>, Window, Box<Formula>),
    /// Held at the sample before, or this is the first.
    Previous(Box<Formula>),
    /// Held at the sample before, and this is not the first.
    StrongPrevious(Box<Formula>),
    /// Held at some sample of the window, which is counted backwards.
    Once(Window, Box<Formula>),
    /// Held at every sample of the window, which is counted backwards.
    Historically(Window, Box<Formula>),
    /// The second held at some sample of the window, which is counted backwards, and the first from just
    /// after it to now.
    Since(Box<Formula>, Window, Box<Formula>),
}

/// Arithmetic over the signals' values at one sample.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Term {
    /// A constant.
    Number(f64),
    /// The signal at this position.
    Signal(usize),
    /// A function of one term.
    Apply(Function, Box<Term>),
    /// An operation on two terms.
    Combine(Box<Term>, Operator, Box<Term>),
}

/// How a comparison relates its terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Relation {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
}

/// A function of one term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs)]
pub enum Function {
    Abs,
    Sqrt,
    Exp,
}

/// An operation on two terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

/// A closed range of samples, counted from the current one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Window {
    /// The first sample.
    pub start: usize,
    /// The last sample, not before `start`. `usize::MAX` reaches the end of any trace.
    pub end: usize,
}

impl Window {
    /// From now to the end of the trace.
    pub const UNBOUNDED: Self = Self { start: 0, end: usize::MAX };
}

impl Relation {
    fn opposite(self) -> Self {
        match self {
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
        }
    }
}

impl Formula {
    /// The negation, pushed inward where that reads better: `eventually(x > 1)` becomes
    /// `always(x <= 1)`. Truth and robustness are those of [`Formula::Not`].
    pub fn negated(&self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            // Other terms can be undefined, and then a comparison and its opposite both fail.
            Self::Compare(signal @ Term::Signal(_), relation, number @ Term::Number(_)) => {
                Self::Compare(signal.clone(), relation.opposite(), number.clone())
            }
            Self::Not(inner) => (**inner).clone(),
            Self::And(parts) => Self::Or(parts.iter().map(Self::negated).collect()),
            Self::Or(parts) => Self::And(parts.iter().map(Self::negated).collect()),
            Self::Eventually(window, inner) => Self::Always(*window, Box::new(inner.negated())),
            Self::Always(window, inner) => Self::Eventually(*window, Box::new(inner.negated())),
            _ => Self::Not(Box::new(self.clone())),
        }
    }

    /// The conjunction, flattened and with constants folded away.
    pub(crate) fn and(self, other: Self) -> Self {
        let parts = |formula| if let Self::And(parts) = formula { parts } else { vec![formula] };
        match (self, other) {
            (Self::Constant(false), _) | (_, Self::Constant(false)) => Self::Constant(false),
            (Self::Constant(true), only) | (only, Self::Constant(true)) => only,
            (left, right) => Self::And([parts(left), parts(right)].concat()),
        }
    }

    /// The disjunction, flattened and with constants folded away.
    pub(crate) fn or(self, other: Self) -> Self {
        let parts = |formula| if let Self::Or(parts) = formula { parts } else { vec![formula] };
        match (self, other) {
            (Self::Constant(true), _) | (_, Self::Constant(true)) => Self::Constant(true),
            (Self::Constant(false), only) | (only, Self::Constant(false)) => only,
            (left, right) => Self::Or([parts(left), parts(right)].concat()),
        }
    }
}
