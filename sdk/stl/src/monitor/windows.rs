//! `until` and `since` over a sliding span of time. `eventually` and `once` are those with `true` on the left.
//!
//! A window that lies within the trace but between two samples takes the nearer of them.

use std::collections::VecDeque;

use super::degree::Degree;
use super::stretch::Stretch;
use crate::logic::TOP;
use crate::sliding::{Moment, Sliding};

fn held_throughout<T: Stretch>(lead: &Sliding<T>) -> Degree<T::Source> {
    lead.total().map_or(Degree::plain(TOP), Stretch::held)
}

/// Invariant: samples pass in order from `arrived` through `window` to `lead`, as the oldest of `asked` moves on.
pub(super) struct Until<T> {
    start: f64,
    end: f64,
    /// The value of a window past the trace's end.
    empty: f64,
    /// Only the first sample's value is wanted, so samples can be merged.
    is_single: bool,
    /// The times of the samples whose values are still to be given.
    asked: VecDeque<f64>,
    /// The samples that are not yet in the window, and their operands' values as far as those are known.
    arrived: VecDeque<Moment>,
    operands: VecDeque<T>,
    window: Sliding<T>,
    /// From the sample asked for to just before the window.
    lead: Sliding<T>,
    /// The last sample to enter the window.
    latest: Option<Moment>,
}

impl<T: Stretch> Until<T> {
    pub(super) fn new(start: f64, end: f64, empty: f64, is_single: bool) -> Self {
        let (asked, arrived, operands) = Default::default();
        let (window, lead) = (Sliding::new(), Sliding::new());
        Self { start, end, empty, is_single, asked, arrived, operands, window, lead, latest: None }
    }

    pub(super) fn held(&self) -> usize {
        self.arrived.len() + self.window.len() + self.lead.len()
    }

    pub(super) fn arrive(&mut self, moment: Moment) {
        if !self.is_single || (self.arrived.is_empty() && self.latest.is_none()) {
            self.asked.push_back(moment.time);
        }
        if !self.asked.is_empty() {
            self.arrived.push_back(moment);
        }
    }

    pub(super) fn take(&mut self, operands: T) {
        if self.operands.len() < self.arrived.len() {
            self.operands.push_back(operands);
        }
    }

    pub(super) fn give(&mut self, has_ended: bool, out: &mut Vec<Degree<T::Source>>) {
        while let Some(value) =
            self.asked.front().copied().and_then(|now| self.decide(now, has_ended))
        {
            self.asked.pop_front();
            out.push(value);
        }
    }

    fn admit(&mut self) -> Option<()> {
        let operands = self.operands.pop_front()?;
        self.latest = self.arrived.pop_front();
        self.window.push(self.latest?, operands);
        Some(())
    }

    fn evict(&mut self, now: f64) {
        if let Some((moment, operands)) =
            self.window.pop().filter(|(it, _)| T::HAS_LEFT && it.time >= now)
        {
            self.lead.push(moment, operands);
        }
    }

    /// Admits what belongs to a window that ends at `end`, and says whether that is all of it.
    fn fill(&mut self, end: f64) -> bool {
        // Only rounding is forgiven here: a sample that is early may have another behind it.
        while !self.latest.is_some_and(|latest| latest.time >= end - latest.slack / 1000.0) {
            if self.arrived.front().is_some_and(|next| next.time > end + next.slack) {
                break;
            } else if self.admit().is_none() {
                return false;
            }
        }
        true
    }

    fn decide(&mut self, now: f64, has_ended: bool) -> Option<Degree<T::Source>> {
        let (start, end) = (now + self.start, now + self.end);
        let is_full = self.fill(end);
        let is_early = |it: &Moment| it.time < (start - it.slack).max(now);
        while self.window.len() > 1 && self.window.oldest().as_ref().is_some_and(is_early) {
            self.evict(now);
        }
        while self.lead.oldest().is_some_and(|oldest| oldest.time < now) {
            self.lead.pop();
        }
        let only_early = self.window.oldest().filter(is_early);
        if let Some(before) = only_early {
            match self.arrived.front().filter(|_| is_full) {
                Some(after) if after.time - end <= start - before.time => {
                    self.admit()?;
                    self.evict(now);
                }
                Some(_) => {}
                None if has_ended => self.evict(now),
                None if is_full => {}
                None => return Some(held_throughout(&self.lead)).filter(|it| it.value == -TOP),
            }
        } else if self.is_single {
            self.window.merge();
        }
        let lead = held_throughout(&self.lead);
        let Some(window) = self.window.total() else {
            return has_ended.then(|| Degree::outside(self.empty).min(lead));
        };
        // A later sample is reached only through all of these, so it cannot do better than they held.
        let is_settled = !window.reached().is_below(window.held().min(lead));
        (is_full || has_ended || is_settled).then(|| window.after(lead))
    }
}

pub(super) struct Since<T> {
    start: f64,
    end: f64,
    /// From just after the window to the current sample.
    lead: Sliding<T>,
    window: Sliding<T>,
}

impl<T: Stretch> Since<T> {
    pub(super) fn new(start: f64, end: f64) -> Self {
        Self { start, end, lead: Sliding::new(), window: Sliding::new() }
    }

    pub(super) fn held(&self) -> usize {
        self.window.len() + self.lead.len()
    }

    fn admit(&mut self) {
        if let Some((moment, operands)) = self.lead.pop() {
            self.window.push(moment, operands);
        }
    }

    /// The value at this sample.
    pub(super) fn push(&mut self, now: Moment, operands: T) -> Degree<T::Source> {
        let (earliest, latest) = (now.time - self.end, now.time - self.start);
        let queue = if self.start == 0.0 { &mut self.window } else { &mut self.lead };
        queue.push(now, operands);
        while self.lead.oldest().is_some_and(|oldest| oldest.time <= latest + now.slack) {
            self.admit();
        }
        let is_early = |it: &Moment| it.time < earliest - now.slack;
        while self.window.len() > 1 && self.window.oldest().as_ref().is_some_and(is_early) {
            self.window.pop();
        }
        if let (Some(before), Some(after)) =
            (self.window.oldest().filter(is_early), self.lead.oldest())
            && after.time - latest < earliest - before.time
        {
            self.window.pop();
            self.admit();
        }
        if self.end.is_infinite() {
            self.window.merge();
        }
        let lead = held_throughout(&self.lead);
        self.window.total().map_or(Degree::outside(-TOP), |window| window.after(lead))
    }
}
