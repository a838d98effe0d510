//! Tests for a machine with arguments: both ends of each guard, and random values within.

use indexmap::IndexSet;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;
use surmise_sdk::automata::guards::runs;
use surmise_sdk::automata::symbolic_mealy::Inputs;
use surmise_sdk::{Algebra, DynAlgebra, Guard, Letter, Pick, Rng, StateId, SymbolicMealy, Word};

use super::cover;
use crate::machine::{Labelled, Table};

pub(super) struct Bounds<'a> {
    machine: &'a SymbolicMealy<Guard>,
    inputs: &'a Inputs<DynAlgebra>,
    /// Over the ends of all ranges.
    table: Table<'static>,
    /// Each state, with those of the table's inputs at which its own guards end.
    own: FxHashSet<(StateId, Letter)>,
}

impl<'a> Bounds<'a> {
    pub(super) fn new(
        whole: &Labelled,
        machine: &'a SymbolicMealy<Guard>,
        inputs: &'a Inputs<DynAlgebra>,
    ) -> Self {
        let (mut letters, mut own) = (IndexSet::new(), FxHashSet::default());
        for (state, input, branch) in machine.branches() {
            for end in runs(&inputs.algebras()[input], &branch.guard).flatten() {
                own.insert((state, Letter::new(letters.insert_full(inputs.letter(input, end)).0)));
            }
        }
        Self { machine, inputs, table: whole.table_over(letters.into_iter().collect()), own }
    }

    pub(super) fn suite(&self, longest: usize) -> Vec<Word> {
        let words = cover::suite(
            &self.table.machine,
            |state, input| self.own.contains(&(state, input)),
            longest,
        );
        words.iter().map(|word| self.table.spell(word)).collect()
    }

    /// Each state that can be reached, with a shortest word to it.
    pub(super) fn accesses(&self) -> Vec<(StateId, Word)> {
        let accesses = self.table.machine.states().zip(self.table.machine.access_words());
        accesses.filter_map(|(state, word)| Some((state, self.table.spell(&word?)))).collect()
    }

    /// It picks a guard before it picks a value, so that a narrow one is taken as often as a wide one.
    pub(super) fn random_run(
        &self,
        accesses: &[(StateId, Word)],
        mean: usize,
        rng: &mut Rng,
    ) -> Option<Word> {
        let (mut state, mut word) = accesses.choose(rng)?.clone();
        loop {
            let input = rng.random_range(0..self.inputs.algebras().len());
            let branch = self.machine.states[state.index()][input].choose(rng)?;
            let value =
                self.inputs.algebras()[input].witness(&branch.guard, Pick::Random(rng.random()))?;
            word.push(self.inputs.letter(input, value));
            state = branch.transition.to;
            if rng.random_ratio(1, mean as u32) {
                return Some(word);
            }
        }
    }
}
