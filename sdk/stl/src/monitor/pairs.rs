//! Lines up the values of two operands, which may be decided at different times.

use std::collections::VecDeque;

pub(super) struct Pairs<T> {
    /// The values that have no partner yet. One side is empty.
    waiting: [VecDeque<T>; 2],
    /// How many of each side's next values come too late to matter.
    late: [usize; 2],
}

impl<T: Copy> Pairs<T> {
    pub(super) fn new() -> Self {
        Self { waiting: Default::default(), late: [0; 2] }
    }

    pub(super) fn held(&self) -> usize {
        self.waiting[0].len() + self.waiting[1].len()
    }

    /// Takes each side's new values, and passes on the pairs that they complete.
    #[inline]
    pub(super) fn zip(&mut self, left: &[T], right: &[T], mut pair: impl FnMut(T, T)) {
        if let ([left], [right], 0, [0, 0]) = (left, right, self.held(), self.late) {
            return pair(*left, *right);
        }
        for (side, values) in [left, right].into_iter().enumerate() {
            for &value in values {
                if self.late[side] > 0 {
                    self.late[side] -= 1;
                } else if let Some(other) = self.waiting[1 - side].pop_front() {
                    if side == 0 { pair(value, other) } else { pair(other, value) }
                } else {
                    self.waiting[side].push_back(value);
                }
            }
        }
    }

    /// The next value, if it `decides` without its partner.
    pub(super) fn take_alone(&mut self, decides: impl Fn(T) -> bool) -> Option<T> {
        let side = usize::from(self.waiting[0].is_empty());
        let value = self.waiting[side].pop_front_if(|value| decides(*value))?;
        self.late[1 - side] += 1;
        Some(value)
    }
}
