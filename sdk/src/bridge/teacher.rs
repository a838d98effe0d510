//! A teacher lent across the ABI for the length of one call.

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{ROption, RSlice, RVec};
use bytemuck::{cast_slice, cast_vec};
use surmise_automata::{Letter, Output, Word};
use surmise_plugin_api::Outcome;
use surmise_plugin_api::learning as abi;

use super::graph::{Wire, import_graph};
use super::learning::import_hypothesis;
use super::panics::catch;
use super::{from_outcome, or_raise, to_outcome};
use crate::{Automaton, Query, Result, Teacher};

/// Lends `teacher` to the foreign call that `call` makes.
pub(super) fn lend<T>(
    teacher: &mut dyn Teacher,
    call: impl FnOnce(abi::TeacherRef<'_>) -> Outcome<T>,
) -> Result<T> {
    from_outcome(call(abi::TeacherRef::from_ptr(&mut Lent(teacher), TD_Opaque)))
}

struct Lent<'a>(&'a mut dyn Teacher);

fn answer<T>(body: impl FnOnce() -> Result<T>) -> Outcome<T> {
    to_outcome(catch("the teacher", body))
}

pub(super) fn import<'a>(batch: &[abi::Query<'a>]) -> Vec<Query<'a>> {
    let query = |query: &abi::Query<'a>| Query {
        word: cast_slice(query.word.as_slice()),
        expected: cast_slice(query.expected.as_slice()),
    };
    batch.iter().map(query).collect()
}

pub(super) fn export<'a>(batch: &[Query<'a>]) -> Vec<abi::Query<'a>> {
    batch
        .iter()
        .map(|query| abi::Query {
            word: cast_slice(query.word).into(),
            expected: cast_slice(query.expected).into(),
        })
        .collect()
}

impl abi::Teacher for Lent<'_> {
    fn ask(&mut self, batch: RSlice<'_, abi::Query<'_>>) -> Outcome<RVec<RVec<u32>>> {
        answer(|| {
            Ok(self
                .0
                .ask(&import(&batch))?
                .into_iter()
                .map(|outputs| cast_vec(outputs).into())
                .collect())
        })
    }

    fn test(&mut self, batch: RSlice<'_, abi::Query<'_>>) -> Outcome<ROption<RVec<u32>>> {
        answer(|| Ok(self.0.test(&import(&batch))?.map(|word| cast_vec(word).into()).into()))
    }

    fn recall(&mut self, word: RSlice<'_, u32>) -> Outcome<RVec<u32>> {
        answer(|| Ok(cast_vec(self.0.recall(cast_slice(&word))?).into()))
    }

    fn confirm(&mut self, words: RSlice<'_, RSlice<'_, u32>>) -> Outcome<()> {
        answer(|| self.0.confirm(&words.iter().map(|word| cast_slice(word)).collect::<Vec<_>>()))
    }

    fn needs_confirmation(&self) -> Outcome<bool> {
        answer(|| Ok(self.0.needs_confirmation()))
    }

    fn workers(&self) -> Outcome<usize> {
        answer(|| Ok(self.0.workers()))
    }

    fn wants_guess(&mut self) -> Outcome<bool> {
        answer(|| Ok(self.0.wants_guess()))
    }

    fn offer_guess(&mut self, guess: abi::Automaton) -> Outcome<()> {
        answer(|| import_hypothesis(guess).map(|guess| self.0.offer_guess(guess.into())))
    }

    fn offer_graph(&mut self, guess: abi::Graph) -> Outcome<()> {
        answer(|| import_graph(guess).map(|guess| self.0.offer_guess(guess)))
    }
}

/// The borrower's view.
pub(super) struct Borrowed<'a>(pub abi::TeacherRef<'a>);

impl Teacher for Borrowed<'_> {
    fn ask(&mut self, batch: &[Query<'_>]) -> Result<Vec<Vec<Output>>> {
        let answers = from_outcome(self.0.ask(export(batch).as_slice().into()))?;
        Ok(answers.into_iter().map(|outputs| cast_vec(outputs.into_vec())).collect())
    }

    fn test(&mut self, batch: &[Query<'_>]) -> Result<Option<Word>> {
        let found = from_outcome(self.0.test(export(batch).as_slice().into()))?;
        Ok(found.into_option().map(|word| cast_vec(word.into_vec())))
    }

    fn recall(&mut self, word: &[Letter]) -> Result<Vec<Output>> {
        Ok(cast_vec(from_outcome(self.0.recall(cast_slice(word).into()))?.into_vec()))
    }

    fn confirm(&mut self, words: &[&[Letter]]) -> Result<()> {
        let words: Vec<RSlice<'_, u32>> =
            words.iter().map(|word| cast_slice(word).into()).collect();
        from_outcome(self.0.confirm(words.as_slice().into()))
    }

    fn needs_confirmation(&self) -> bool {
        or_raise(self.0.needs_confirmation())
    }

    fn workers(&self) -> usize {
        or_raise(self.0.workers())
    }

    fn wants_guess(&mut self) -> bool {
        or_raise(self.0.wants_guess())
    }

    fn offer_guess(&mut self, guess: Automaton) {
        or_raise(match Wire::from(guess) {
            Wire::Basic(guess) => self.0.offer_guess(guess),
            Wire::Graph(guess) => self.0.offer_graph(guess),
        });
    }
}
