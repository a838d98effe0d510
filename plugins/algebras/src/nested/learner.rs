//! Learns a guard that is a language, with an automaton learner whose teacher is the outer learner.

use surmise_sdk::automata::guards::{GuardLearner, Interruption, Membership, Mistake};
use surmise_sdk::automata::{Output, Word};
use surmise_sdk::{Error, Hypothesis, Learner, Query, Result, Teacher};

use super::{Language, Nested};

/// The inner learner and its last conjecture, from the first mistake on.
#[derive(Default)]
pub(super) struct LanguageLearner(Option<(Box<dyn Learner>, Language)>);

impl GuardLearner<Nested> for LanguageLearner {
    fn refine(
        &mut self,
        algebra: &Nested,
        mistake: &Mistake<Nested>,
        holds: &mut Membership<'_, Word>,
    ) -> Result<Language, Interruption> {
        let truth = holds(&mistake.letter)?;
        let teacher = &mut OuterLearner(holds);
        let (learner, language) = match &mut self.0 {
            Some(started) => started,
            None => {
                let mut learner = algebra.inner_learner()?;
                let language = acceptor(learner.conjecture(teacher)?)?;
                self.0.insert((learner, language))
            }
        };
        if language.accepts(&algebra.inner, &mistake.letter) != truth {
            learner.refine(&mistake.letter, teacher)?;
            *language = acceptor(learner.conjecture(teacher)?)?;
        }
        Ok(language.minimised(&algebra.inner))
    }
}

fn acceptor(hypothesis: Hypothesis) -> Result<Language> {
    match hypothesis {
        Hypothesis::Sfa(language) => Ok(language),
        Hypothesis::Mealy(_) => {
            Err(Error::failed("the `learner` of the `sfa` algebra returned a Mealy machine"))
        }
    }
}

struct OuterLearner<'a, 'b>(&'a mut Membership<'b, Word>);

impl Teacher for OuterLearner<'_, '_> {
    fn ask(&mut self, batch: &[Query<'_>]) -> Result<Vec<Vec<Output>>> {
        batch.iter().map(|query| Ok(vec![(self.0)(&query.word.to_vec())?.into()])).collect()
    }

    fn test(&mut self, batch: &[Query<'_>]) -> Result<Option<Word>> {
        for query in batch.iter().filter(|query| !query.expected.is_empty()) {
            if self.outputs(query.word)? != query.expected {
                return Ok(Some(query.word.to_vec()));
            }
        }
        Ok(None)
    }
}
