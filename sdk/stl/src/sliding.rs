//! A queue that knows the total of its items under any associative operation, in amortised constant time.

use std::collections::VecDeque;

/// When a sample was taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Since the trace's first sample.
    pub time: f64,
    /// How far past a window's bound the sample may be, and still count as on it.
    pub slack: f64,
}

pub(crate) trait Total: Copy {
    /// The total of this stretch and the one that follows it.
    fn then(self, later: Self) -> Self;
}

struct Entry<T> {
    moment: Moment,
    item: T,
    /// Among the older entries: the total from this one to the last of them.
    onward: T,
}

/// Two stacks in one queue. Nothing is ever taken out of a total, so no rounding error builds up.
pub(crate) struct Sliding<T> {
    entries: VecDeque<Entry<T>>,
    /// How many entries are the older ones.
    older: usize,
    /// The total of the others.
    newer: Option<T>,
}

impl<T: Total> Sliding<T> {
    pub(crate) fn new() -> Self {
        Self { entries: VecDeque::new(), older: 0, newer: None }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn oldest(&self) -> Option<Moment> {
        self.entries.front().map(|entry| entry.moment)
    }

    pub(crate) fn push(&mut self, moment: Moment, item: T) {
        self.entries.push_back(Entry { moment, item, onward: item });
        self.newer = Some(self.newer.map_or(item, |newer| newer.then(item)));
    }

    pub(crate) fn pop(&mut self) -> Option<(Moment, T)> {
        if self.older == 0 {
            let mut onward = None;
            for entry in self.entries.iter_mut().rev() {
                entry.onward = onward.map_or(entry.item, |onward| entry.item.then(onward));
                onward = Some(entry.onward);
            }
            (self.older, self.newer) = (self.entries.len(), None);
        }
        let entry = self.entries.pop_front()?;
        self.older -= 1;
        Some((entry.moment, entry.item))
    }

    pub(crate) fn total(&self) -> Option<T> {
        let Some(oldest) = self.entries.front().filter(|_| self.older > 0) else {
            return self.newer;
        };
        Some(self.newer.map_or(oldest.onward, |newer| oldest.onward.then(newer)))
    }

    /// Makes all items one, at the oldest's moment. It saves memory where none will be popped.
    pub(crate) fn merge(&mut self) {
        self.newer = self.total();
        self.older = 0;
        self.entries.truncate(1);
        if let (Some(entry), Some(total)) = (self.entries.front_mut(), self.newer) {
            entry.item = total;
        }
    }
}
