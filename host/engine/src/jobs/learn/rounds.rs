//! The main loop: conjecture, test, refine. It trusts no learner to keep its contract.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use surmise_sdk::{Error, ErrorKind, Learner, Result, Tester, Word};
use tracing::{debug, info_span};

use super::challenge::challenge;
use super::guesses::Listening;
use super::inquiry::Inquiry;
use super::splinters;
use super::trust::{Judgement, Trust};
use crate::machine::Labelled;
use crate::registry::Built;
use crate::teacher::Phase;

/// How often, beyond twice its length, one counterexample may be handed over without a new state.
const MAX_REPEATS: usize = 100;

/// Learns until the tester is satisfied.
pub(super) fn learn(inquiry: &mut Inquiry) -> Result<Trust> {
    inquiry.until_unrevised(|inquiry| {
        inquiry.setup.control.set_progress(0, None);
        attempt(inquiry)
    })
}

fn attempt(inquiry: &mut Inquiry) -> Result<Trust> {
    inquiry.ask_examples()?;
    let (mut learner, mut tester) = (inquiry.setup.learner()?, inquiry.tester()?);
    let outcome = converge(inquiry, &mut learner, &mut tester);
    // A learner has nothing better than its conjecture until that has been refuted.
    if outcome.as_ref().is_err_and(|error| error.kind() != ErrorKind::Revised)
        && !inquiry.history.is_under_test()
    {
        let limit = inquiry.setup.settings.limits.states.filter(|_| inquiry.history.has_model());
        let guess = (learner.component.best_guess_any())
            .and_then(|guess| Labelled::new(guess, inquiry.teacher.symbols()).ok())
            .filter(|guess| limit.is_none_or(|limit| guess.state_count() as u64 <= limit));
        if let Some(guess) = guess {
            inquiry.history.guessed(guess, &inquiry.teacher);
        }
    }
    outcome
}

fn converge(
    inquiry: &mut Inquiry,
    learner: &mut Built<Box<dyn Learner>>,
    tester: &mut Built<Box<dyn Tester>>,
) -> Result<Trust> {
    let mut counterexample: Option<Word> = None;
    let mut repeats: FxHashMap<(Word, usize), usize> = FxHashMap::default();
    for number in 1u64.. {
        let _round = info_span!("round", number).entered();
        let hypothesis = conjecture(inquiry, learner, counterexample.as_deref())?;
        let states = hypothesis.state_count();
        // One refinement need not fix a counterexample, and a free one beats any that costs queries.
        let unfixed =
            counterexample.map_or(Ok(None), |word| inquiry.teacher.refute(&hypothesis, &word));
        let outcome = match unfixed? {
            Some(word) => Ok(Judgement::Refuted(word)),
            None => {
                let assumed = inquiry.call(&learner.label, |_| Ok(learner.component.assumption()));
                challenge(inquiry, &hypothesis, assumed?, tester)
            }
        };
        let word = match outcome? {
            Judgement::Passed(trust) => return Ok(trust),
            Judgement::Refuted(word) => word,
        };
        inquiry.history.refuted(&inquiry.teacher);
        debug!(word = %inquiry.teacher.symbols().word_to_json(&word), length = word.len(), "counterexample");
        let times = repeats.entry((word.clone(), states)).or_default();
        *times += 1;
        if *times > MAX_REPEATS + 2 * word.len() {
            let word = inquiry.teacher.symbols().word_to_json(&word);
            return Err(Error::failed(format!(
                "{} makes no progress: its hypothesis is still wrong on {word} after {times} refinements",
                learner.label
            )));
        }
        counterexample = Some(word);
    }
    unreachable!("rounds do not run out")
}

fn conjecture(
    inquiry: &mut Inquiry,
    learner: &mut Built<Box<dyn Learner>>,
    counterexample: Option<&[surmise_sdk::Letter]>,
) -> Result<Arc<Labelled>> {
    let _phase = info_span!("learning").entered();
    inquiry.teacher.counts().enter(Phase::Learning);
    inquiry.setup.control.check()?;
    let history = inquiry.history.clone();
    let hypothesis = inquiry.call(&learner.label, |teacher| {
        let listening = &mut Listening { teacher, history: &history };
        counterexample.map_or(Ok(()), |word| learner.component.refine(word, listening))?;
        let hypothesis = learner.component.conjecture_any(listening)?;
        Labelled::new(hypothesis, teacher.symbols())
    })?;
    let (states, cost) = (hypothesis.state_count(), inquiry.teacher.counts().total());
    debug!(states, queries = cost.queries, symbols = cost.symbols, "hypothesis");
    inquiry.setup.control.set_progress(states as u64, None);
    inquiry.teacher.watch_growth(&hypothesis);
    if let Err(stopped) = inquiry.teacher.check_states(states as u64) {
        if !inquiry.history.has_model() {
            inquiry.history.guessed(hypothesis, &inquiry.teacher);
        }
        return Err(stopped);
    }
    if let Some(found) = splinters::find(&hypothesis, inquiry.teacher.symbols()) {
        if found.is_hopeless {
            inquiry.history.guessed(hypothesis, &inquiry.teacher);
            return Err(Error::stopped("the guards on an argument keep falling into more pieces"));
        } else if !std::mem::replace(&mut inquiry.has_warned_of_splinters, true) {
            tracing::warn!("{}", found.warning);
        }
    }
    Ok(inquiry.history.conjectured(hypothesis, &inquiry.teacher))
}
