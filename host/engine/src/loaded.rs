//! A saved automaton, ready to be run and searched.

use std::path::Path;
use std::sync::{Arc, Once};

use serde_json::Value;
use surmise_sdk::files::Caveats;
use surmise_sdk::{Error, Result};

use crate::machine::{Answers, Labelled, Symbols, adopt, parse_line};
use crate::model::{SavedMachine, revive};
use crate::registry::Registry;
use crate::secrets::Secrets;

pub struct Loaded {
    pub(crate) machine: Labelled,
    pub(crate) symbols: Symbols,
    caveats: Caveats,
    warned: Once,
}

impl Loaded {
    /// `path` is the model's. Plugins are loaded only if it has an algebra.
    pub fn new(
        (model, caveats): (SavedMachine, Caveats),
        path: &Path,
        registry: impl FnOnce() -> Result<Arc<Registry>>,
    ) -> Result<Self> {
        let mut symbols = match &model {
            SavedMachine::Mealy(model) => Symbols::mealy(model.inputs.clone(), Secrets::default())?,
            SavedMachine::Sfa(saved) => Symbols::acceptor(revive(saved, path, &registry()?)?.1),
        };
        let machine = adopt(&model, &mut symbols).map_err(|error| error.in_file(path.display()))?;
        Ok(Self { machine, symbols, caveats, warned: Once::new() })
    }

    /// The answer to a word in any of its written forms, with `null` where the model claims nothing.
    pub fn predict(&self, line: &str) -> Result<Value> {
        let word = parse_line(line, &self.symbols)?.word;
        let mut answer = self.symbols.answer_to_json(&self.machine.answer(&word));
        if word.len() > self.longest() {
            let bound = self.longest();
            self.warned.call_once(|| {
                tracing::warn!(
                    "the model claims nothing about words longer than {bound}, so it answers `null`"
                )
            });
            match &mut answer {
                Value::Array(outputs) => outputs[bound..].fill(Value::Null),
                verdict => *verdict = Value::Null,
            }
        }
        Ok(answer)
    }

    /// The longest word that it says anything about.
    pub(crate) fn longest(&self) -> usize {
        self.caveats.word_length.map_or(usize::MAX, usize::from)
    }

    pub(crate) fn warn_of_limit(&self) {
        if let Some(bound) = self.caveats.word_length {
            tracing::warn!(
                "the model claims nothing about words longer than {bound}, so they are not searched"
            );
        }
    }

    pub(crate) fn refuse_rejected(&self, rejected: bool) -> Result<()> {
        if rejected && self.symbols.answers == Answers::EachStep {
            return Err(Error::invalid(
                "`--rejected` is for acceptors, and this model is a Mealy machine",
            ));
        }
        Ok(())
    }
}
