//! The teacher as a learner gets it: one that also takes guesses, so that drafts need not wait for a conjecture.

use surmise_sdk::{Automaton, Letter, Output, Query, Result, Word};

use super::history::History;
use crate::machine::Labelled;
use crate::teacher::Teacher;

pub(super) struct Listening<'a> {
    pub teacher: &'a mut Teacher,
    pub history: &'a History,
}

impl surmise_sdk::Teacher for Listening<'_> {
    fn wants_guess(&mut self) -> bool {
        self.history.take_wish_for_guess()
    }

    fn offer_guess(&mut self, guess: Automaton) {
        // A bad guess spoils no run, since whether it is asked for depends on the clock.
        if let Ok(guess) = Labelled::new(guess, self.teacher.symbols()) {
            self.history.offered(guess, self.teacher);
        }
    }

    fn ask(&mut self, batch: &[Query<'_>]) -> Result<Vec<Vec<Output>>> {
        self.teacher.ask(batch)
    }

    fn test(&mut self, batch: &[Query<'_>]) -> Result<Option<Word>> {
        self.teacher.test(batch)
    }

    fn recall(&mut self, word: &[Letter]) -> Result<Vec<Output>> {
        self.teacher.recall(word)
    }

    fn confirm(&mut self, words: &[&[Letter]]) -> Result<()> {
        self.teacher.confirm(words)
    }

    fn needs_confirmation(&self) -> bool {
        self.teacher.needs_confirmation()
    }

    fn workers(&self) -> usize {
        self.teacher.workers()
    }
}
