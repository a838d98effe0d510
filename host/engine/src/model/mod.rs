//! Models as the commands see them, and the text of their files.

mod machine;
mod stl;
mod text;

use std::path::Path;

use serde_json::Value;
use surmise_sdk::files::{Caveats, ModelFile, parse_json, read_any_model, read_text};
use surmise_sdk::{Error, Result};

pub use self::machine::SavedMachine;
pub(crate) use self::machine::{revive, revive_algebra, revive_arguments};
pub use self::stl::{
    Decision, Derived, Question, Reading, Scope, StlModel, Windows, clauses, healthy_label,
};
pub(crate) use self::stl::{MAX_LABELS, NORMAL, samples_in};

pub enum Model {
    Automaton(SavedMachine),
    Stl(Box<StlModel>),
}

impl Model {
    pub fn to_json(&self, caveats: Caveats) -> Result<String> {
        match self {
            Self::Automaton(model) => model.to_json(caveats),
            Self::Stl(model) => model.to_json(),
        }
    }

    /// Warns if the model is unfinished. A `word_length` is the caller's to honour.
    pub fn read(path: &Path) -> Result<(Self, Caveats)> {
        if path.is_dir() {
            let error =
                Error::invalid("this is a folder, where a model is needed").in_file(path.display());
            return Err(
                error.with_help(format!("a run's model is {}", path.join("model.json").display()))
            );
        }
        let (file, mut caveats) = read_any_model(path)?;
        let model = match file {
            ModelFile::Mealy(model) | ModelFile::PartialMealy(model) => {
                Self::Automaton(SavedMachine::Mealy(model))
            }
            ModelFile::Partial(model) => Self::Automaton(SavedMachine::Partial(model)),
            ModelFile::Sfa(model) => Self::Automaton(SavedMachine::Sfa(model)),
            ModelFile::SymbolicMealy(model) => Self::Automaton(SavedMachine::SymbolicMealy(model)),
            ModelFile::Labeller(model) => Self::Automaton(SavedMachine::Labeller(model)),
            ModelFile::Other { kind, text } => {
                Self::Stl(StlModel::parse(&kind, &text, path)?.into())
            }
            _ => unreachable!("the host is built with its own SDK"),
        };
        if let Self::Automaton(automaton) = &model {
            // Release 1 said so in the summary alone, which had no `since_change`.
            caveats.unfinished |= summary_beside(path).is_some_and(|summary| {
                summary["status"] == "stopped"
                    && summary["states"] == automaton.state_count()
                    && summary.get("since_change").is_none()
            });
        }
        if let Some(predicate) = caveats.predicates().next().filter(|_| caveats.unfinished) {
            tracing::warn!("the model {} {predicate}", path.display());
        }
        Ok((model, caveats))
    }
}

/// The summary of the run that wrote the model, if the model is still in its output folder.
pub fn summary_beside(model: &Path) -> Option<Value> {
    let path = Some(model.with_file_name("summary.json"))
        .filter(|_| model.file_stem().is_some_and(|stem| stem == "model"))?;
    parse_json(&read_text(&path).ok()?, &path).ok()
}

impl SavedMachine {
    pub fn read(path: &Path) -> Result<(Self, Caveats)> {
        match Model::read(path)? {
            (Model::Automaton(automaton), caveats) => Ok((automaton, caveats)),
            (Model::Stl(_), _) => {
                Err(Error::invalid("this is an STL model, where an automaton is needed")
                    .in_file(path.display()))
            }
        }
    }
}
