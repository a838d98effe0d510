//! Tests the pipeline's system against a saved model.

use std::path::Path;

use serde_json::Value;
use surmise_sdk::automata::mealy::Separators;
use surmise_sdk::{Error, ErrorKind, Mealy, Result, Teacher as _, Word};
use surmise_text::count;

use super::challenge::challenge;
use super::evidence::Evidence;
use super::inquiry::Inquiry;
use super::setup::Setup;
use super::trust::{Judgement, Trust};
use crate::jobs::job::Assignment;
use crate::machine::{Labelled, adopt};
use crate::model::SavedMachine;
use crate::questions::Finding;
use crate::teacher::{Cost, Teacher};

pub struct Verification {
    pub verdict: Verdict,
    /// Unless the system agrees with the model, one that holds has only not been violated yet.
    pub properties: Vec<Finding>,
    pub cost: Cost,
}

pub enum Verdict {
    Agrees {
        statement: String,
        warnings: Vec<String>,
    },
    /// A word, with the model's answer and the system's.
    Differs {
        word: Value,
        expected: Value,
        found: Value,
    },
}

pub fn verify(assignment: Assignment<'_>, path: &Path) -> Result<Verification> {
    let (model, caveats) = SavedMachine::read(path)?;
    if model.is_partial() {
        return Err(Error::invalid("a tester needs a whole model, and this one is partial")
            .in_file(path.display())
            .with_help("test what it knows: write `surmise sample MODEL --cover` to a file, and give that to `--words`"));
    }
    let (mut setup, mut symbols) = Setup::new(assignment, model.algebra())?;
    if let Some(length) = caveats.word_length {
        setup.limit_word_length(length.get());
    }
    let written = adopt(&model, &mut symbols).map_err(|error| error.in_file(path.display()))?;
    let minimal = written.minimised();
    let is_redundant = minimal.state_count() < written.state_count();
    let tour = written.listed().filter(|_| is_redundant).map(tour).unwrap_or_default();
    // A tour cannot cover guards, so there the testers get the states as they are written.
    let hypothesis = if written.listed().is_some() { &minimal } else { &written };
    // These guide learning, and here would cut the testing short.
    (setup.task.known_states, setup.settings.limits.states) = (None, None);
    setup.sentry.keep_only_properties();
    let mut inquiry = Inquiry::new(setup, symbols, None);
    let tester = inquiry.tester()?.kind;
    assignment.observer.watch(inquiry.gauge());
    inquiry.setup.control.set_progress(hypothesis.state_count() as u64, None);
    inquiry.history.conjectured(hypothesis.clone(), &inquiry.teacher);
    let judgement = inquiry.until_unrevised(|inquiry| test(inquiry, hypothesis, &tour));
    let total = inquiry.teacher.counts().total();
    let verdict = match judgement.map_err(|error| with_progress(error, total))? {
        Judgement::Passed(Trust { mut statement, mut warnings, rests_on_tests, .. }) => {
            inquiry.review()?;
            let so_far = inquiry.history.snapshot();
            if let Some(model) = so_far.best.filter(|_| rests_on_tests && warnings.is_empty()) {
                warnings.extend(
                    Evidence::new(&model, inquiry.teacher.counts(), 0).doubt_of_pass(&tester),
                );
            }
            if is_redundant && rests_on_tests {
                statement += &format!(
                    "; extra states count from the {} of the minimal model, not from the file's {}",
                    count(minimal.state_count(), "state"),
                    written.state_count()
                );
            }
            warnings.extend(inquiry.teacher.counts().flakiness());
            warnings.extend(so_far.warnings);
            Verdict::Agrees { statement, warnings }
        }
        Judgement::Refuted(word) => {
            let found = inquiry.teacher.recall(&word)?;
            let symbols = inquiry.teacher.symbols();
            let [expected, found] =
                [hypothesis.answer(&word), found].map(|answer| symbols.answer_to_json(&answer));
            let word = symbols.word_to_json(&word);
            Verdict::Differs { word, expected, found }
        }
    };
    Ok(Verification { verdict, properties: inquiry.history.snapshot().properties, cost: total })
}

/// Adds to a stop how far the testing had come.
fn with_progress(error: Error, spent: Cost) -> Error {
    if error.kind() != ErrorKind::Stopped {
        return error;
    }
    let (queries, symbols) = (count(spent.queries, "query"), count(spent.symbols, "symbol"));
    Error::stopped(format!("{}; the model had survived {queries} and {symbols}", error.message()))
        .with_help("to test for a set time and then pass, set `equivalence.seconds`")
}

/// Each transition of the machine as it is written, with the words that identify its target. Testers
/// see only the minimal machine, and states that its author kept apart are where a system may differ.
fn tour(machine: &Mealy) -> Vec<Word> {
    let (separators, mut words) = (Separators::new(machine), Vec::new());
    for (state, access) in machine.states().zip(machine.access_words()) {
        let Some(access) = access else { continue };
        for input in machine.inputs() {
            let endings = separators.identifiers(machine.step(state, input).to).chain([&[][..]]);
            words.extend(endings.map(|ending| [&access, &[input][..], ending].concat()));
        }
    }
    words
}

fn test(inquiry: &mut Inquiry, hypothesis: &Labelled, tour: &[Word]) -> Result<Judgement> {
    inquiry.ask_examples()?;
    let mut tester = inquiry.tester()?;
    if !tester.component.needs_model() {
        let longest = inquiry.setup.task.word_length.unwrap_or(usize::MAX);
        for word in tour.iter().map(|word| &word[..word.len().min(longest)]) {
            if let Some(word) = inquiry.teacher.refute(hypothesis, word)? {
                return shrink(word, hypothesis, &mut inquiry.teacher).map(Judgement::Refuted);
            }
        }
    }
    match challenge(inquiry, hypothesis, None, &mut tester)? {
        Judgement::Refuted(word) => {
            shrink(word, hypothesis, &mut inquiry.teacher).map(Judgement::Refuted)
        }
        passed => Ok(passed),
    }
}

/// Cuts out pieces, longest first, for as long as the word still shows a difference.
fn shrink(mut word: Word, hypothesis: &Labelled, teacher: &mut Teacher) -> Result<Word> {
    /// Pieces of every length up to this are tried, since a detour through the machine may have any.
    const SHORT: usize = 8;
    'shorter: loop {
        let halves = std::iter::successors(Some(word.len() / 2), |length| Some(length / 2))
            .take_while(|&length| length > SHORT);
        for length in halves.chain((1..=SHORT.min(word.len())).rev()) {
            for start in (0..=word.len() - length).step_by(if length > SHORT { length } else { 1 })
            {
                match teacher
                    .refute(hypothesis, &[&word[..start], &word[start + length..]].concat())
                {
                    Ok(None) => {}
                    Ok(Some(shorter)) => {
                        word = shorter;
                        continue 'shorter;
                    }
                    // The difference stands, however long its word.
                    Err(error) if error.kind() == ErrorKind::Stopped => {
                        teacher.take_halt();
                        return Ok(word);
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        return Ok(word);
    }
}
