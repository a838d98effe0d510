//! What a pipeline tells its learner and tester: examples, tokens, priors and bounds.

use std::path::Path;

use serde_json::Value;
use surmise_sdk::{Error, Kind, Result, Task, Word};

use super::example_files;
use super::settings::Settings;
use crate::machine::{Symbols, import};
use crate::model::SavedMachine;

pub(super) fn task(settings: &Settings, folder: &Path, symbols: &mut Symbols) -> Result<Task> {
    let acceptor = symbols.kind() == Kind::Acceptor;
    let words = |key: &str, words: &[Value], fits: bool| -> Result<Vec<Word>> {
        let read = |(index, word)| {
            match symbols.word_from_json(word) {
            _ if !fits => Err(Error::invalid(format!("`{key}` is not for this kind of system"))
                .with_help(
                    "an acceptor takes `accept` and `reject`; a Mealy system or a labeller takes `words`",
                )),
            word => {
                word.and_then(|word| settings.limits.admit(word)).map_err(|error| error.at(index))
            }
        }
        };
        words
            .iter()
            .enumerate()
            .map(read)
            .collect::<Result<_>>()
            .map_err(|error| error.at(key).at("examples"))
    };
    let mut task = Task::new(symbols.alphabet.clone());
    task.has_labels = symbols.has_labels;
    task.arguments = symbols.arguments.as_ref().map(|arguments| arguments.inputs().clone());
    task.examples.accept = words("accept", &settings.examples.accept, acceptor)?;
    task.examples.reject = words("reject", &settings.examples.reject, acceptor)?;
    task.examples.words = words("words", &settings.examples.words, !acceptor)?;
    task.examples.tokens = words("tokens", &settings.examples.tokens, true)?;
    // A shorter limit may hide a state, or where a transition leads, so the count would prove nothing.
    let in_reach =
        |&known: &usize| settings.limits.word_length.is_none_or(|limit| limit / 2 >= known);
    task.known_states = settings.known_states.filter(in_reach);
    if task.known_states != settings.known_states {
        tracing::warn!(
            "`known_states` is not used, since `word_length` is less than twice as much"
        );
    }
    task.word_length = settings.limits.word_length;
    if let Some(path) = &settings.examples.file {
        let words = example_files::words(&folder.join(path), symbols, task.word_length);
        task.examples.words.extend(words.map_err(|error| error.at("file").at("examples"))?);
    }
    if let Some(path) = &settings.examples.tokens_file {
        let tokens = example_files::tokens(&folder.join(path), symbols);
        task.examples
            .tokens
            .extend(tokens.map_err(|error| error.at("tokens_file").at("examples"))?);
    }
    task.examples.tokens.retain(|token| !token.is_empty());
    for (index, path) in settings.prior.iter().enumerate() {
        let refuse = |cause: &str| Error::invalid(cause).at(index).at("prior");
        match SavedMachine::read(&folder.join(path))?.0 {
            _ if symbols.arguments.is_some() => {
                return Err(refuse("`prior` does not serve a system with arguments"));
            }
            SavedMachine::Mealy(model)
                if model.inputs.iter().any(|input| symbols.input(input).is_some()) =>
            {
                task.priors.push(import(&model, symbols)?)
            }
            SavedMachine::Mealy(_) if symbols.kind() == Kind::Mealy => {
                return Err(refuse("this prior has no input in common with the system"));
            }
            _ => return Err(refuse("`prior` takes Mealy machines, and serves a Mealy system")),
        }
    }
    Ok(task)
}
