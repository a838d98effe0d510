//! An algebra's order, recovered from `between`, `range` and its witnesses.

use std::cmp::Ordering;

use crate::{Algebra, Pick};

/// The first and last letters of each of a predicate's ranges, in order. Without [`Algebra::range`],
/// just its least and greatest witnesses.
pub fn runs<'a, A: Algebra>(
    algebra: &'a A,
    predicate: &'a A::Predicate,
) -> impl Iterator<Item = [A::Letter; 2]> {
    let within = |letters: &A::Predicate, low: &A::Letter, high: &A::Letter, pick| {
        algebra.witness(&algebra.and(letters, &algebra.range(low, high)?), pick)
    };
    let outside = algebra.not(predicate);
    let [mut next, greatest] =
        [Pick::Least, Pick::Greatest].map(|pick| algebra.witness(predicate, pick));
    std::iter::from_fn(move || {
        let (first, greatest) = (next.take()?, greatest.as_ref()?);
        let Some(gap) = within(&outside, &first, greatest, Pick::Least) else {
            return Some([first, greatest.clone()]);
        };
        next = within(predicate, &gap, greatest, Pick::Least);
        within(predicate, &first, &gap, Pick::Greatest).map(|last| [first, last])
    })
}

/// The order of an alphabet, read upwards or downwards.
pub(super) struct Order<'a, A: Algebra + ?Sized> {
    algebra: &'a A,
    upwards: bool,
    pub(super) first: A::Letter,
    pub(super) last: A::Letter,
}

impl<'a, A: Algebra + ?Sized> Order<'a, A> {
    /// The upward order, if the algebra has one that can be searched.
    pub(super) fn of(algebra: &'a A) -> Option<Self> {
        let top = algebra.top();
        let (first, last) =
            (algebra.witness(&top, Pick::Least)?, algebra.witness(&top, Pick::Greatest)?);
        algebra.between(&first, &last).and(algebra.range(&first, &last))?;
        Some(Self { algebra, upwards: true, first, last })
    }

    pub(super) fn reversed(&self) -> Self {
        Self {
            algebra: self.algebra,
            upwards: !self.upwards,
            first: self.last.clone(),
            last: self.first.clone(),
        }
    }

    /// The letters from `from` to `to`, both included.
    pub(super) fn range(&self, from: &A::Letter, to: &A::Letter) -> A::Predicate {
        let (low, high) = if self.upwards { (from, to) } else { (to, from) };
        self.algebra.range(low, high).expect("an ordered algebra has a range for any two letters")
    }

    pub(super) fn between(&self, from: &A::Letter, to: &A::Letter) -> Option<A::Letter> {
        if self.upwards { self.algebra.between(from, to) } else { self.algebra.between(to, from) }
    }

    /// The first member of `among` that comes after `letter`.
    pub(super) fn next(&self, letter: &A::Letter, among: &A::Predicate) -> Option<A::Letter> {
        let later = self.algebra.not(&self.range(&self.first, letter));
        let pick = if self.upwards { Pick::Least } else { Pick::Greatest };
        self.algebra.witness(&self.algebra.and(&later, among), pick)
    }

    pub(super) fn compare(&self, a: &A::Letter, b: &A::Letter) -> Ordering {
        match a == b {
            true => Ordering::Equal,
            false if self.algebra.is_empty(&self.range(a, b)) => Ordering::Greater,
            false => Ordering::Less,
        }
    }
}
