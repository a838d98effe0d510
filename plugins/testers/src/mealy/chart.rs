//! A hypothesis with the words that reach and identify its states.
//!
//! Invariant: the machine is minimal and numbered breadth first, so every state has an access word,
//! and every two states have a separator.

use rand::RngExt;
use surmise_sdk::automata::mealy::Separators;
use surmise_sdk::{Hypothesis, Letter, Mealy, Result, Rng, StateId, Word};

pub(super) struct Chart {
    pub machine: Mealy,
    access: Vec<Word>,
    separators: Separators,
}

impl Chart {
    pub(super) fn new(hypothesis: &Hypothesis) -> Result<Self> {
        let machine = super::machine(hypothesis)?.minimised();
        let access = machine.access_words().into_iter().flatten().collect();
        Ok(Self { separators: Separators::new(&machine), machine, access })
    }

    /// A shortest word to `state`.
    pub(super) fn access(&self, state: StateId) -> &[Letter] {
        &self.access[state.index()]
    }

    pub(super) fn state_after(&self, word: &[Letter]) -> StateId {
        let initial = self.machine.initial();
        self.machine.walk(initial, word).last().map_or(initial, |step| step.to)
    }

    /// Harmonised words that together tell `state` from every other; at least the empty word.
    pub(super) fn identifiers(&self, state: StateId) -> Vec<&[Letter]> {
        let mut words: Vec<_> = self.separators.identifiers(state).chain([&[][..]]).collect();
        // In this order a word comes right after those that it is a prefix of, which make it redundant.
        words.sort_unstable_by(|a, b| b.cmp(a));
        words.dedup_by(|word, kept| kept.starts_with(word));
        words
    }

    /// `word` followed by each identifier of the state that it reaches.
    pub(super) fn identified(&self, word: Word) -> impl Iterator<Item = Word> {
        let identifiers = self.identifiers(self.state_after(&word));
        identifiers.into_iter().map(move |identifier| [&word, identifier].concat())
    }

    /// A word that tells `state` from a random other state.
    pub(super) fn witness(&self, state: StateId, rng: &mut Rng) -> &[Letter] {
        let count = self.machine.state_count() as u32;
        let other = (state.0 + rng.random_range(1..count.max(2))) % count;
        self.separators.between(state, StateId(other))
    }

    pub(super) fn random_input(&self, rng: &mut Rng) -> Letter {
        Letter(rng.random_range(0..self.machine.input_count() as u32))
    }
}
