//! Where a transition is likely to lead, going by the others.
//!
//! In real systems an error leaves the state alone or closes the connection, wherever it occurs. So transitions
//! with the same output foretell one another's targets, and more so if they also share an input or a source.

use rustc_hash::FxHashMap;
use surmise_sdk::{Output, StateId};

use crate::tuning::TUNING;

/// A transition without its target.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub from: StateId,
    pub step: u32,
    pub output: Output,
}

impl Origin {
    /// From the widest to the narrowest.
    fn contexts(self) -> [(u32, u32); 3] {
        [(u32::MAX, self.output.0), (u32::MAX - 1, self.step), (self.from.0, self.output.0)]
    }
}

#[derive(Clone, Copy, Default)]
struct Totals {
    all: f32,
    loops: f32,
}

#[derive(Default)]
pub(crate) struct Habits {
    totals: FxHashMap<(u32, u32), Totals>,
    /// Without loops.
    entries: FxHashMap<((u32, u32), StateId), f32>,
}

impl Habits {
    pub(crate) fn clear(&mut self) {
        self.totals.clear();
        self.entries.clear();
    }

    pub(crate) fn add(&mut self, origin: Origin, to: StateId) {
        for context in origin.contexts() {
            let totals = self.totals.entry(context).or_default();
            totals.all += 1.0;
            match to == origin.from {
                true => totals.loops += 1.0,
                false => *self.entries.entry((context, to)).or_default() += 1.0,
            }
        }
    }

    /// Whether a transition with this output is known to enter the state.
    pub(crate) fn has_precedent(&self, origin: Origin, to: StateId) -> bool {
        let [widest, ..] = origin.contexts();
        self.entries.contains_key(&(widest, to))
            || to == origin.from && self.totals.get(&widest).is_some_and(|it| it.loops > 0.0)
    }

    /// What it costs to name a target among so many states, or with `None` a new one.
    pub(crate) fn cost(&self, origin: Origin, to: Option<StateId>, states: usize) -> f32 {
        let mut chance = match to {
            Some(to) if to == origin.from => TUNING.loop_chance,
            Some(_) => (1.0 - TUNING.loop_chance) / states as f32,
            None => 1.0,
        };
        for (context, novelty) in origin.contexts().into_iter().zip(TUNING.novelty) {
            let Some(totals) = self.totals.get(&context) else { continue };
            let entered =
                to.and_then(|to| self.entries.get(&(context, to))).copied().unwrap_or(0.0);
            let looped = if to == Some(origin.from) { totals.loops } else { 0.0 };
            chance = (entered + looped + novelty * chance) / (totals.all + novelty);
        }
        -chance.ln()
    }
}
