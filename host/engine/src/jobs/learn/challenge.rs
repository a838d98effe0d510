//! The equivalence query: the properties, what is known already, then the tester. It trusts no tester to keep its contract.

use surmise_sdk::{Error, Result, Tester, Verdict, Word};
use surmise_text::count;
use tracing::info_span;

use super::inquiry::Inquiry;
use super::trust::{Judgement, Trust};
use crate::machine::Labelled;
use crate::outcome::learned::Status;
use crate::registry::Built;
use crate::teacher::{Phase, Teacher};

/// A cache of up to this many nodes is checked against every hypothesis; a larger one, after it has
/// grown by a fifth, and against the last.
const SMALL_CACHE: usize = 300_000;
/// With `known_states`, the tester is given up on after this many passes in a row that ask nothing new.
const MAX_IDLE_PASSES: usize = 20;

/// The learner's `assumption` matters only if the hypothesis goes untested.
pub(super) fn challenge(
    inquiry: &mut Inquiry,
    hypothesis: &Labelled,
    assumption: Option<String>,
    tester: &mut Built<Box<dyn Tester>>,
) -> Result<Judgement> {
    let _phase = info_span!("testing").entered();
    inquiry.teacher.counts().enter(Phase::Testing);
    inquiry.teacher.follow(hypothesis);
    let longest = inquiry.setup.task.word_length.unwrap_or(usize::MAX);
    let Inquiry { setup, teacher, history, .. } = inquiry;
    if let Some(word) = setup.sentry.check(hypothesis, longest, teacher, history)? {
        return Ok(Judgement::Refuted(word));
    }
    let trust = match examine(inquiry, hypothesis, assumption, tester)? {
        Judgement::Passed(trust) => trust,
        Judgement::Refuted(word) => return inquiry.judge(&word).map(|()| Judgement::Refuted(word)),
    };
    let Inquiry { setup, teacher, history, .. } = inquiry;
    let scope = (longest, trust.status == Status::Exact);
    let refuted = setup.sentry.conclude(hypothesis, scope, teacher, history)?;
    Ok(refuted.map_or(Judgement::Passed(trust), Judgement::Refuted))
}

fn examine(
    inquiry: &mut Inquiry,
    hypothesis: &Labelled,
    assumption: Option<String>,
    tester: &mut Built<Box<dyn Tester>>,
) -> Result<Judgement> {
    let cached = inquiry.teacher.cached();
    if !tester.component.needs_model()
        && (cached <= SMALL_CACHE
            || cached >= inquiry.cache_checked_at + inquiry.cache_checked_at / 5)
        && let Some(word) = cached_counterexample(inquiry, hypothesis)?
    {
        return Ok(Judgement::Refuted(word));
    }
    let known = inquiry.setup.task.known_states;
    let reached = known.filter(|&known| {
        hypothesis.state_count() >= known && hypothesis.minimised().state_count() >= known
    });
    let mut trust = match (reached, hypothesis.listed()) {
        (Some(known), Some(_)) => {
            if let Some(word) = try_inherited_transitions(inquiry, hypothesis)? {
                return Ok(Judgement::Refuted(word));
            }
            let proviso =
                assumption.map(|it| format!(", and is right if {it}")).unwrap_or_default();
            Trust::settled(
                Status::Tested,
                &format!("it has the {known} states that the system is known to have{proviso}"),
            )
        }
        // A count of states says nothing about guards.
        _ => match test(inquiry, hypothesis, tester, known.filter(|_| reached.is_none()))? {
            Judgement::Passed(trust) => trust,
            found => return Ok(found),
        },
    };
    if let Some(known) = reached.filter(|&known| hypothesis.state_count() > known) {
        let more = if trust.status == Status::Exact { "" } else { "; it may have yet more" };
        trust.warnings.push(format!(
            "the system has more states than `known_states`, which is {known}{more}"
        ));
    }
    let overlooked = if trust.status == Status::Exact {
        None
    } else {
        inquiry.teacher.exhaust_journal()?;
        cached_counterexample(inquiry, hypothesis)?
    };
    Ok(overlooked.map_or(Judgement::Passed(qualified(inquiry, trust)), Judgement::Refuted))
}

/// Adds to a statement what the limit on length takes from it.
fn qualified(inquiry: &Inquiry, mut trust: Trust) -> Trust {
    if let Some(limit) = inquiry.setup.task.word_length.filter(|_| trust.status != Status::Exact) {
        let letter = if inquiry.teacher.symbols().algebra().is_some() { "letter" } else { "input" };
        trust.statement +=
            &format!("; the model holds only for words of up to {}", count(limit, letter));
        if inquiry.teacher.clipped_tests() > 0 {
            let tests = count(inquiry.teacher.clipped_tests(), "longer test");
            trust.statement += &format!(", and {tests} could not be run whole");
        }
    }
    trust
}

/// A white box's counterexample may lie past the limit on length. Then a shortest one takes its
/// place, or none if that does too.
fn within_limit(inquiry: &Inquiry, verdict: Verdict, hypothesis: &Labelled) -> Option<Verdict> {
    let fits = |word: &Word| inquiry.setup.task.word_length.is_none_or(|limit| word.len() <= limit);
    match (&verdict, &inquiry.setup.target) {
        (Verdict::Counterexample(word), Some(target)) if !fits(word) => {
            let shortest = target.shortest_difference(hypothesis);
            shortest.filter(fits).map(Verdict::Counterexample)
        }
        _ => Some(verdict),
    }
}

/// A learner may have copied transitions from a prior, so those that no answer has taken are tried.
fn try_inherited_transitions(inquiry: &mut Inquiry, hypothesis: &Labelled) -> Result<Option<Word>> {
    let (Some(machine), false) = (hypothesis.listed(), inquiry.setup.task.priors.is_empty()) else {
        return Ok(None);
    };
    for word in inquiry.teacher.untaken_transitions(machine) {
        if let Some(word) = inquiry.teacher.refute(hypothesis, &word)? {
            return Ok(Some(word));
        }
    }
    Ok(None)
}

fn cached_counterexample(inquiry: &mut Inquiry, hypothesis: &Labelled) -> Result<Option<Word>> {
    inquiry.cache_checked_at = inquiry.teacher.cached();
    // One that proves a glitch leaves the cache, and may have hidden another.
    while let Some(word) = inquiry.teacher.contradiction(hypothesis) {
        if let Some(word) = inquiry.teacher.refute(hypothesis, &word)? {
            return Ok(Some(word));
        }
    }
    Ok(None)
}

/// Calls the tester once, or for as long as it finds new questions if more states are `known` to exist.
fn test(
    inquiry: &mut Inquiry,
    hypothesis: &Labelled,
    tester: &mut Built<Box<dyn Tester>>,
    known: Option<usize>,
) -> Result<Judgement> {
    let mut idle = 0;
    for pass in 1u64.. {
        inquiry.setup.control.check()?;
        inquiry.history.tester_called();
        let before = inquiry.teacher.counts().total();
        let verdict = inquiry.call(&tester.label, |teacher| {
            tester.component.test_any(hypothesis.automaton(), teacher)
        })?;
        let Some(verdict) = within_limit(inquiry, verdict, hypothesis) else {
            return Ok(Judgement::Passed(Trust::settled(
                Status::Tested,
                "proved equal to the system within `word_length`",
            )));
        };
        let (statement, mut warnings) = match verdict {
            Verdict::Passed { statement, warnings } => (statement, warnings),
            Verdict::Proved if !tester.component.needs_model() => {
                let claim = "it claims a proof, but has only tested";
                return Err(Error::failed(claim).context(&tester.label));
            }
            Verdict::Proved => {
                return Ok(Judgement::Passed(Trust::settled(
                    Status::Exact,
                    "proved equal to the system",
                )));
            }
            Verdict::Counterexample(word) => {
                // The learner would have to ask this word, if the tester has not.
                inquiry.teacher.counts().enter(Phase::Learning);
                let limit = inquiry.setup.task.word_length.filter(|&limit| word.len() > limit);
                let cause = match limit {
                    Some(_) => "it is longer than `limits.word_length`",
                    None => "system and hypothesis agree on it",
                };
                let confirmed = inquiry.call(&tester.label, |teacher| {
                    let spurious = |teacher: &Teacher| {
                        Error::failed(format!(
                            "{} is no counterexample: {cause}",
                            teacher.symbols().word_to_json(&word)
                        ))
                    };
                    teacher.refute(hypothesis, &word)?.ok_or_else(|| spurious(teacher))
                });
                return confirmed.map(Judgement::Refuted);
            }
        };
        idle = if inquiry.teacher.counts().total() == before { idle + 1 } else { 0 };
        if let Some(known) = known {
            let shortfall = format!(
                "`known_states` is {known}, but testing has found only {} states",
                hypothesis.state_count()
            );
            if idle < MAX_IDLE_PASSES {
                if pass >= 16 && pass.is_power_of_two() {
                    tracing::warn!(
                        passes = pass,
                        "{shortfall}; it goes on until a limit or Ctrl-C stops it"
                    );
                }
                continue;
            }
            warnings.push(shortfall);
        }
        return Ok(Judgement::Passed(Trust {
            status: Status::Tested,
            statement,
            warnings,
            rests_on_tests: true,
        }));
    }
    unreachable!("passes do not run out")
}
