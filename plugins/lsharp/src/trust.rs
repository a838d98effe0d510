//! Where each output has led so far. Outputs such as errors and hang-ups nearly always lead to the same
//! few states, and once that is clear the other states need not be ruled out.
//!
//! Invariant: `counts` tallies the current target of each of `slots`, and `usual` only ever grows, so
//! a slot can remember how much of it it has been compared with.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use surmise_sdk::{Output, StateId};

use crate::basis::{Compared, Slot};

/// A target as seen from the source, so that all self-loops count as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Source,
    State(StateId),
}

impl Target {
    pub(crate) fn new(from: StateId, to: StateId) -> Self {
        if from == to { Self::Source } else { Self::State(to) }
    }

    pub(crate) fn seen_from(self, from: StateId) -> StateId {
        match self {
            Self::Source => from,
            Self::State(state) => state,
        }
    }
}

/// The transitions that give one output.
#[derive(Default)]
pub(crate) struct Record {
    slots: Vec<Slot>,
    counts: IndexMap<Target, u32, FxBuildHasher>,
    usual: IndexSet<Target, FxBuildHasher>,
    /// What all of its slots have been queued for comparison with.
    reviewed: Compared,
    reviewed_strictly: bool,
}

impl Record {
    pub(crate) fn is_trusted(&self) -> bool {
        !self.slots.is_empty()
            && self.slots.len() >= tune!("TRUST", 10) as usize * self.counts.len()
    }

    /// The targets that a trusted output is expected to lead to, after the first `skip`.
    pub(crate) fn usual(&self, skip: u32) -> impl Iterator<Item = Target> {
        self.usual
            .iter()
            .skip(skip as usize)
            .copied()
            .filter(|target| self.counts.contains_key(target))
    }

    pub(crate) fn usual_count(&self) -> u32 {
        self.usual.len() as u32
    }

    /// Each target with its share of the transitions.
    pub(crate) fn shares(&self) -> impl Iterator<Item = (Target, f32)> {
        self.counts.iter().map(|(&target, &count)| (target, count as f32 / self.slots.len() as f32))
    }
}

#[derive(Default)]
pub(crate) struct Trust(IndexMap<Output, Record, FxBuildHasher>);

impl Trust {
    pub(crate) fn record(&self, output: Output) -> Option<&Record> {
        self.0.get(&output)
    }

    /// Notes that a slot's target has changed from `former` to `to`.
    pub(crate) fn note(
        &mut self,
        slot: Slot,
        output: Output,
        former: Option<StateId>,
        to: StateId,
    ) {
        if former == Some(to) {
            return;
        }
        let record = self.0.entry(output).or_default();
        match former.map(|former| Target::new(slot.from, former)) {
            None => record.slots.push(slot),
            Some(former) if record.counts[&former] > 1 => record.counts[&former] -= 1,
            Some(former) => drop(record.counts.swap_remove(&former)),
        }
        let target = Target::new(slot.from, to);
        let count = record.counts.entry(target).or_default();
        *count += 1;
        if *count as f32 * tune!("RARE", 1e9) >= record.slots.len() as f32 {
            record.usual.insert(target);
        }
    }

    /// The slots that may have gained a candidate since the last review.
    pub(crate) fn review(&mut self, states: usize, strict: bool) -> Vec<Slot> {
        let mut doubtful = Vec::new();
        for record in self.0.values_mut() {
            let before = record.reviewed;
            if strict || !record.is_trusted() {
                record.reviewed.states = states as u32;
            }
            record.reviewed.usual = record.usual_count();
            let was_strict = std::mem::replace(&mut record.reviewed_strictly, strict);
            if record.reviewed != before || (strict && !was_strict) {
                doubtful.extend(&record.slots);
            }
        }
        doubtful
    }
}
