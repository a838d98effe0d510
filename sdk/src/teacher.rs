//! How learners and testers put questions to the system.

use surmise_automata::{Letter, Output, Word};

use crate::{Automaton, Result};

/// A word to put to the system.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// The word, from the initial state.
    pub word: &'a [Letter],
    /// The outputs expected for the word's last letters, or an acceptor's one verdict; may be empty.
    /// A Mealy system's run stops after the first output that differs.
    pub expected: &'a [Output],
}

impl<'a> Query<'a> {
    /// A query that expects nothing, and so runs to its end.
    pub fn new(word: &'a [Letter]) -> Self {
        Self { word, expected: &[] }
    }
}

/// Answers queries: the host's teacher, or an outer learner whose guards are being learned.
///
/// An answer from a Mealy system holds an output for each letter that was run. An answer from an
/// acceptor holds just [`Output::ACCEPT`] or [`Output::REJECT`], and one from a labeller just the
/// label. Cached answers are free.
///
/// Any call may fail with `Stopped` or `Revised`: pass those on with `?`.
pub trait Teacher {
    /// Answers each query, spreading the batch over the workers.
    ///
    /// After a batch of at most [`workers`](Self::workers) queries, each run keeps its place. A word in
    /// the next batch that extends one of them goes on without a reset, and costs only its new
    /// letters: that is how to ask an adaptive query.
    fn ask(&mut self, batch: &[Query<'_>]) -> Result<Vec<Vec<Output>>>;

    /// Runs the batch until an answer differs from what its query expects, and returns the earliest
    /// such word, cut after the letter that differs. On a flaky system the difference is confirmed.
    fn test(&mut self, batch: &[Query<'_>]) -> Result<Option<Word>>;

    /// What the cache holds for `word`, free of cost: the outputs of its longest known prefix, or
    /// an acceptor's verdict, or nothing.
    fn recall(&mut self, _word: &[Letter]) -> Result<Vec<Output>> {
        Ok(Vec::new())
    }

    /// Asks again for those words that have been answered only once, so that a glitch cannot become
    /// a state. Call it with the evidence for a new state. It is free on a deterministic oracle.
    fn confirm(&mut self, _words: &[&[Letter]]) -> Result<()> {
        Ok(())
    }

    /// Whether [`confirm`](Self::confirm) does anything, and so evidence is worth gathering.
    fn needs_confirmation(&self) -> bool {
        true
    }

    /// How many queries can run at once.
    fn workers(&self) -> usize {
        1
    }

    /// Whether the host is due to save the best model so far, which is at most about once a second.
    /// A learner that asks for long between conjectures checks this between its queries.
    fn wants_guess(&mut self) -> bool {
        false
    }

    /// Takes a model that is better than the last conjecture, to show while the run goes on.
    /// Making it must not change what the learner asks next.
    fn offer_guess(&mut self, _guess: Automaton) {}

    /// The outputs of a Mealy system on one word.
    fn outputs(&mut self, word: &[Letter]) -> Result<Vec<Output>> {
        Ok(self.ask(&[Query::new(word)])?.pop().unwrap_or_default())
    }

    /// Whether an acceptor accepts one word.
    fn accepts(&mut self, word: &[Letter]) -> Result<bool> {
        Ok(self.outputs(word)? == [Output::ACCEPT])
    }
}
