//! Which samples a leading `always` asks about.

use std::collections::VecDeque;

use crate::host::Moment;

/// As for any window, one that falls between two samples takes the nearer.
pub(super) struct Scope {
    start: f64,
    end: f64,
    /// From the oldest that is not yet dealt with: each sample's time, and whether it is in the window.
    samples: VecDeque<(f64, bool)>,
    /// The latest sample is before the window, so only the next can tell whether it is the nearest.
    is_early: bool,
}

impl Scope {
    pub(super) fn new(start: f64, end: f64) -> Self {
        Self { start, end, samples: VecDeque::new(), is_early: false }
    }

    pub(super) fn push(&mut self, Moment { time, slack }: Moment) {
        let was_early = std::mem::replace(&mut self.is_early, time < self.start - slack);
        let mut is_inside = !self.is_early && time <= self.end + slack;
        if was_early
            && !(self.is_early || is_inside)
            && let Some((before, is_nearer)) = self.samples.back_mut()
        {
            *is_nearer = self.start - *before < time - self.end;
            is_inside = !*is_nearer;
        }
        self.samples.push_back((time, is_inside));
    }

    /// Ends the trace, and says whether the window starts after it.
    pub(super) fn finish(&mut self) -> bool {
        std::mem::take(&mut self.is_early)
    }

    pub(super) fn oldest(&self) -> Option<(f64, bool)> {
        self.samples.front().copied().filter(|_| self.samples.len() > usize::from(self.is_early))
    }

    pub(super) fn pop(&mut self) {
        self.samples.pop_front();
    }
}
