//! `surmise verify`: tests the pipeline's system against a saved model.

use std::path::Path;
use std::sync::Arc;

use surmise_sdk::{Error, ErrorKind, Hypothesis, Result, Teacher as _, Word};

use super::hypothesis::{answer, refute};
use super::rounds::{Rounds, Trust};
use super::setup::{Setup, import};
use super::show_progress;
use crate::Exit;
use crate::config::Pipeline;
use crate::model::Automaton;
use crate::registry::Registry;
use crate::secrets::redact;
use crate::teacher::{Symbols, Teacher};
use crate::terminal::{count, plain, println};

pub(crate) fn run(pipeline: &Pipeline, registry: &Arc<Registry>, path: &Path) -> Result<Exit> {
    let model = Automaton::read(path)?;
    let algebra = if let Automaton::Sfa(saved) = &model { Some(&saved.algebra) } else { None };
    let mut setup = Setup::new(pipeline, registry, algebra)?;
    let hypothesis =
        adopt(&model, &mut setup.symbols).map_err(|error| error.in_file(path.display()))?;
    // These guide learning, and here would cut the testing short.
    (setup.task.known_states, setup.settings.limits.states) = (None, None);
    setup.tester()?;
    let teacher = setup.teacher();
    let progress = show_progress(&setup.control, teacher.counts());
    setup.control.set_progress(hypothesis.state_count() as u64, None);
    let mut rounds = Rounds::new(&mut setup, teacher);
    let outcome = rounds.until_unrevised(|rounds| test(rounds, &hypothesis))?;
    drop(progress);
    let cost = rounds.teacher.counts().total();
    let cost =
        format!("cost     {}, {}", count(cost.queries, "query"), count(cost.symbols, "symbol"));
    match outcome {
        Ok(Trust { statement, warnings, .. }) => {
            warnings.iter().chain(&rounds.warnings).for_each(|warning| tracing::warn!("{warning}"));
            println(format_args!(
                "The system agrees with the model: {}\n{cost}",
                plain(&redact(&statement))
            ))?;
            Ok(Exit::Done)
        }
        Err(word) => {
            let found = rounds.teacher.recall(&word)?;
            let symbols = rounds.teacher.symbols();
            let [expected, found] = [answer(&hypothesis, symbols, &word), found]
                .map(|answer| symbols.answer_to_json(&answer));
            let word = symbols.word_to_json(&word);
            println(format_args!(
                "The system differs from the model.\nword     {word}\nmodel    {expected}\nsystem   {found}\n{cost}"
            ))?;
            Ok(Exit::Found)
        }
    }
}

/// The saved model over the run's symbols.
fn adopt(model: &Automaton, symbols: &mut Symbols) -> Result<Hypothesis> {
    match (model, symbols.algebra()) {
        (Automaton::Sfa(saved), Some(algebra)) => {
            saved.load(algebra).map(Hypothesis::Sfa).map_err(|cause| {
                Error::invalid(format!("the model does not fit the pipeline's algebra: {cause}"))
                    .with_help("without an `[algebra]` table, the model's own is used")
            })
        }
        (Automaton::Mealy(model), None) => {
            if let Some(missing) =
                symbols.inputs().iter().find(|input| !model.inputs.contains(input))
            {
                return Err(Error::invalid(format!(
                    "the model lacks the system's input {missing:?}"
                ))
                .with_help("learn it again, or take the input out of the pipeline"));
            }
            for extra in model.inputs.iter().filter(|input| !symbols.inputs().contains(*input)) {
                tracing::warn!(
                    "the pipeline lacks the model's input {extra:?}, so it is not tested"
                );
            }
            Ok(Hypothesis::Mealy(import(model, symbols)?.minimised()))
        }
        (Automaton::Mealy(_), Some(_)) => {
            Err(Error::invalid("the model is a Mealy machine, but the oracle is an acceptor"))
        }
        (Automaton::Sfa(_), None) => {
            Err(Error::invalid("the model is an acceptor, but the oracle is a Mealy system"))
        }
    }
}

fn test(rounds: &mut Rounds<'_>, hypothesis: &Hypothesis) -> Result<Result<Trust, Word>> {
    rounds.ask_examples()?;
    let mut tester = rounds.setup.tester()?;
    match rounds.challenge(hypothesis, &mut tester)? {
        Err(word) => shrink(word, hypothesis, &mut rounds.teacher).map(Err),
        passed => Ok(passed),
    }
}

/// Cuts out pieces, longest first, for as long as the word still shows a difference.
fn shrink(mut word: Word, hypothesis: &Hypothesis, teacher: &mut Teacher) -> Result<Word> {
    /// Pieces of every length up to this are tried, since a detour through the machine may have any.
    const SHORT: usize = 8;
    'shorter: loop {
        let halves = std::iter::successors(Some(word.len() / 2), |length| Some(length / 2))
            .take_while(|&length| length > SHORT);
        for length in halves.chain((1..=SHORT.min(word.len())).rev()) {
            for start in (0..=word.len() - length).step_by(if length > SHORT { length } else { 1 })
            {
                match refute(
                    hypothesis,
                    &[&word[..start], &word[start + length..]].concat(),
                    teacher,
                ) {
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
