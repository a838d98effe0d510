//! A saved automaton, ready to be run and searched.

use std::path::Path;
use std::sync::{Arc, Once};

use serde_json::Value;
use surmise_sdk::files::Caveats;
use surmise_sdk::{DynAlgebra, Error, Guard, Output, Result, Sfa};
use surmise_text::suggest;

use crate::machine::{Answers, Labelled, Symbols, View, adopt, loose_letters, parse_line};
use crate::model::{SavedMachine, revive, revive_algebra, revive_arguments};
use crate::registry::Registry;
use crate::secrets::Secrets;

pub struct Loaded {
    pub(crate) machine: Labelled,
    pub(crate) symbols: Symbols,
    pub(crate) caveats: Caveats,
    warned: Once,
    warned_of_letter: Once,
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
            SavedMachine::Partial(saved) => {
                let algebra = revive_algebra(&saved.algebra, &saved.plugins, path, &registry()?)?;
                match saved.has_labels {
                    true => Symbols::labeller(algebra, Secrets::default()),
                    false => Symbols::acceptor(algebra),
                }
            }
            SavedMachine::Sfa(saved) => Symbols::acceptor(revive(saved, path, &registry()?)?.1),
        };
        let machine = adopt(&model, &mut symbols).map_err(|error| error.in_file(path.display()))?;
        Ok(Self { machine, symbols, caveats, warned: Once::new(), warned_of_letter: Once::new() })
    }

    /// The answer to a word in any of its written forms, with `null` where the model claims nothing.
    pub fn predict(&self, line: &str) -> Result<Value> {
        let word = match parse_line(line, &self.symbols) {
            Ok(line) => line.word,
            Err(error) if self.caveats.mined || self.caveats.partial => {
                let answer = self.predict_beyond_alphabet(line).ok_or_else(|| error.clone())?;
                let (cause, help) = (error.message(), error.help().map(|it| format!("; {it}")));
                self.warned_of_letter.call_once(|| {
                    tracing::warn!(
                        "{cause}, so the model answers `null`{}",
                        help.unwrap_or_default()
                    )
                });
                return Ok(answer);
            }
            Err(error) => return Err(error),
        };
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

    /// A log need not show every letter that there is. `None` if the line is no word at all.
    fn predict_beyond_alphabet(&self, line: &str) -> Option<Value> {
        let letters = loose_letters(line, &self.symbols)?;
        if self.symbols.answers == Answers::WholeWord {
            return Some(Value::Null);
        }
        let names: Vec<&str> = letters.iter().map(Value::as_str).collect::<Option<_>>()?;
        let known = names.iter().map_while(|name| self.symbols.input(name)).take(self.longest());
        let mut outputs = self.machine.answer(&Vec::from_iter(known));
        outputs.resize(names.len(), Output::UNKNOWN);
        Some(self.symbols.answer_to_json(&outputs))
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
        if self.caveats.partial {
            tracing::warn!("the model is partial, and what is unknown to it is not searched");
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
        let is_wanted = |own, is_it: bool| own != Output::UNKNOWN && is_it != wanted.rejected;
        Ok(Some(match (self.machine.view(), wanted.label) {
            (View::Labeller(labeller, algebra), Some(name)) if self.symbols.has_labels => {
                let label = self.symbols.output(name).ok_or_else(|| {
                    let help = suggest(name, self.symbols.outputs().iter().map(String::as_str));
                    Error::invalid(format!("the model has no label {name:?}")).with_help(help)
                })?;
                (labeller.acceptor(|own| is_wanted(own, own == label)), algebra)
            }
            (_, Some(_)) => return misplaced("--label", "labellers"),
            (View::Labeller(labeller, algebra), None) => {
                let background =
                    if self.symbols.has_labels { labeller.background() } else { Output::REJECT };
                (labeller.acceptor(|own| is_wanted(own, own != background)), algebra)
            }
            (View::Acceptor(sfa, algebra), None) if wanted.rejected => (sfa.complement(), algebra),
            (View::Acceptor(sfa, algebra), None) => (sfa.clone(), algebra),
            _ if wanted.rejected => return misplaced("--rejected", "acceptors"),
            _ => return Ok(None),
        }))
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
