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
    /// Holds at the sample after, or this is the last.
    Next(Box<Formula>),
    /// Holds at the sample after, and this is not the last.
    StrongNext(Box<Formula>),
    /// As [`Formula::Until`], or else the first holds from now to the window's end.
    Unless(Box<Formula>, Window, Box<Formula>),
    /// Holds, and failed at any sample just before.
    Rise(Box<Formula>),
    /// Fails, and held at any sample just before.
    Fall(Box<Formula>),
    /// Both hold or both fail. As in RTAMT, its robustness is minus the distance between theirs, so it is
    /// never positive.
    Iff(Box<Formula>, Box<Formula>),
    /// The negation of [`Formula::Iff`].
    Xor(Box<Formula>, Box<Formula>),
}

/// A number at each sample.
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
    /// A statistic of the current sample and this many before it, or as many as there are.
    Moving(Statistic, Box<Term>, usize),
    /// A formula's robustness.
    Robustness(Box<Formula>),
}

/// What is computed over a term's latest samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Statistic {
    /// Their mean.
    Mean,
    /// The greatest less the least.
    Spread,
    /// The last less the first.
    Change,
    /// The least one that this percentage of them, from 1 to 100, does not exceed.
    Percentile(u8),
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
    Min,
    Max,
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

impl Term {
    /// Whether it is made of signals by sums, multiples, sizes and statistics alone, and so is never undefined.
    fn is_linear(&self) -> bool {
        match self {
            Self::Signal(_) => true,
            Self::Apply(Function::Abs, inner) | Self::Moving(_, inner, _) => inner.is_linear(),
            Self::Combine(left, Operator::Add | Operator::Subtract, right) => {
                left.is_linear() && right.is_linear()
            }
            Self::Combine(factor, Operator::Multiply, inner) => {
                matches!(**factor, Self::Number(it) if it.is_finite()) && inner.is_linear()
            }
            _ => false,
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
            Self::Compare(term, relation, number @ Term::Number(_)) if term.is_linear() => {
                Self::Compare(term.clone(), relation.opposite(), number.clone())
            }
            Self::Not(inner) => (**inner).clone(),
            Self::And(parts) => Self::Or(parts.iter().map(Self::negated).collect()),
            Self::Or(parts) => Self::And(parts.iter().map(Self::negated).collect()),
            Self::Eventually(window, inner) => Self::Always(*window, Box::new(inner.negated())),
            Self::Always(window, inner) => Self::Eventually(*window, Box::new(inner.negated())),
            _ => Self::Not(Box::new(self.clone())),
        }
    }

    /// The formulas that its outermost operator joins.
    pub(crate) fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Constant(_) | Self::Compare(..) => Vec::new(),
            Self::And(parts) | Self::Or(parts) => parts.iter().collect(),
            Self::Not(inner)
            | Self::Eventually(_, inner)
            | Self::Always(_, inner)
            | Self::Once(_, inner)
            | Self::Historically(_, inner)
            | Self::Previous(inner)
            | Self::StrongPrevious(inner)
            | Self::Next(inner)
            | Self::StrongNext(inner)
            | Self::Rise(inner)
            | Self::Fall(inner) => vec![inner],
            Self::Implies(left, right)
            | Self::Iff(left, right)
            | Self::Xor(left, right)
            | Self::Until(left, _, right)
            | Self::Unless(left, _, right)
            | Self::Since(left, _, right) => vec![left, right],
        }
    }

    /// Whether this formula or an operand at any depth passes the test.
    pub(crate) fn contains(&self, test: fn(&Self) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.contains(test))
    }

    /// The window of an outermost operator that looks ahead.
    pub(crate) fn window_ahead(&self) -> Option<Window> {
        match self {
            Self::Eventually(window, _)
            | Self::Always(window, _)
            | Self::Until(_, window, _)
            | Self::Unless(_, window, _) => Some(*window),
            _ => None,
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
