//! The limit on the length of words. Longer words never get past this layer.
//!
//! A component that heeds `Task::word_length` asks for none. Any other needs some answer, and gets
//! what the latest hypothesis predicts: that is the answer least likely to become a state.
//!
//! Invariant: a learner gets the same answer whenever it asks the same word.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use surmise_sdk::{Letter, Output, Query, Word};

use crate::machine::{Answers, Labelled};

pub(super) struct Horizon {
    limit: usize,
    answers: Answers,
    latest: Option<Arc<Labelled>>,
    /// What was the latest when a learner first asked an acceptor's word, or went on from a Mealy
    /// system's last allowed input.
    guides: FxHashMap<Word, Option<Arc<Labelled>>>,
}

impl Horizon {
    pub(super) fn new(limit: Option<usize>, answers: Answers) -> Self {
        let (latest, guides) = Default::default();
        Self { limit: limit.unwrap_or(usize::MAX), answers, latest, guides }
    }

    pub(super) fn hides(&self, word: &[Letter]) -> bool {
        word.len() > self.limit
    }

    pub(super) fn follow(&mut self, hypothesis: &Labelled) {
        if self.limit < usize::MAX {
            self.latest = Some(Arc::new(hypothesis.clone()));
        }
    }

    /// The part of a query that may be put to the system.
    pub(super) fn visible<'a>(&self, query: &Query<'a>) -> Option<Query<'a>> {
        if self.hides(query.word) { self.answers.start_of(query, self.limit) } else { Some(*query) }
    }

    /// Adds guesses to the answer to a query's visible part. Only `lasting` ones are held to later,
    /// since an old guess would look like a counterexample to a tester.
    pub(super) fn complete(&mut self, query: &Query<'_>, answer: &mut Vec<Output>, lasting: bool) {
        if !self.hides(query.word) {
            return;
        }
        let key = self.visible(query).unwrap_or(*query).word;
        let guide = match lasting {
            true => self.guides.entry(key.into()).or_insert_with(|| self.latest.clone()),
            false => &self.latest,
        };
        let predicted = guide.as_deref().map(|guide| guide.answer(query.word));
        if self.answers == Answers::WholeWord {
            return answer.extend(predicted.unwrap_or(vec![Output::REJECT]));
        }
        let predicted =
            predicted.unwrap_or_else(|| vec![answer[answer.len() - 1]; query.word.len()]);
        let first_expected = query.word.len() - query.expected.len();
        let has_stopped = |answer: &[Output]| {
            let last = answer.len() - 1;
            last >= first_expected && answer[last] != query.expected[last - first_expected]
        };
        while answer.len() < query.word.len() && !has_stopped(answer) {
            answer.push(predicted[answer.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use surmise_sdk::Automaton;

    use super::*;
    use crate::teacher::fixtures::{machine, symbols, word};

    #[test]
    fn past_the_limit_the_hypothesis_answers_but_a_learner_keeps_its_first_answer() {
        let mut horizon = Horizon::new(Some(2), Answers::EachStep);
        let long = word(&[0, 0, 0, 0]);
        assert_eq!(horizon.visible(&Query::new(&long)).unwrap().word, &long[..2]);
        let complete = |horizon: &mut Horizon, lasting| {
            let mut answer = machine().run(&long[..2]);
            horizon.complete(&Query::new(&long), &mut answer, lasting);
            answer
        };
        assert_eq!(complete(&mut horizon, true), [1, 2, 2, 2].map(Output));
        horizon.follow(&Labelled::new(Automaton::Mealy(machine()), &symbols()).unwrap());
        assert_eq!(complete(&mut horizon, false), machine().run(&long));
        assert_eq!(complete(&mut horizon, true), [1, 2, 2, 2].map(Output));
    }
}
