//! A saved automaton, ready to be run and searched.

use std::path::Path;
use std::sync::{Arc, Once};

use serde_json::Value;
use surmise_sdk::files::Caveats;
use surmise_sdk::{DynAlgebra, Error, Guard, Result, Sfa};
use surmise_text::suggest;

use crate::machine::{Labelled, Symbols, View, adopt, parse_line};
use crate::model::{SavedMachine, revive, revive_arguments};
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
            SavedMachine::SymbolicMealy(saved) => {
                let mut symbols = Symbols::mealy(saved.inputs.clone(), Secrets::default())?;
                symbols.arguments = Some(revive_arguments(saved, path, &registry()?)?);
                symbols
            }
            SavedMachine::Labeller(saved) => Symbols::labeller(
                revive(&saved.outline(), path, &registry()?)?.1,
                Secrets::default(),
            ),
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

    /// An acceptor of the words that are `wanted`, or `None` if the model answers at each step.
    pub(crate) fn acceptor(&self, wanted: Wanted<'_>) -> Result<Option<(Sfa<Guard>, &DynAlgebra)>> {
        let misplaced = |flag: &str, kinds: &str| {
            Err(Error::invalid(format!(
                "`{flag}` is for {kinds}, and this model is {}",
                self.symbols.kind().noun()
            )))
        };
        let (sfa, algebra) = match (self.machine.view(), wanted.label) {
            (View::Labeller(labeller, algebra), Some(name)) => {
                let label = self.symbols.output(name).ok_or_else(|| {
                    let help = suggest(name, self.symbols.outputs().iter().map(String::as_str));
                    Error::invalid(format!("the model has no label {name:?}")).with_help(help)
                })?;
                (labeller.acceptor(|own| own == label), algebra)
            }
            (_, Some(_)) => return misplaced("--label", "labellers"),
            (View::Labeller(labeller, algebra), None) => (labeller.sfa().clone(), algebra),
            (View::Acceptor(sfa, algebra), None) => (sfa.clone(), algebra),
            _ if wanted.rejected => return misplaced("--rejected", "acceptors"),
            _ => return Ok(None),
        };
        Ok(Some((if wanted.rejected { sfa.complement() } else { sfa }, algebra)))
    }
}

/// Which whole words are asked for. By default, those that are accepted, or that do not have a labeller's
/// background label.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// The words with this label.
    pub label: Option<&'a str>,
    /// The other words.
    pub rejected: bool,
}
