//! The `model` oracle: a saved automaton stands in for the system.

mod mealy;
mod sfa;
mod symbolic_mealy;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::files::{ModelFile, read_model};
use surmise_sdk::{Context, Error, Oracle, Result};

/// Simulates a saved automaton. It is a white box, so a result can be proved equal to it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Options {
    /// A `model.json`, or a Mealy machine, a DFA or a Moore machine in DOT.
    path: PathBuf,
}

pub(crate) fn build(options: Options, context: &Context) -> Result<Box<dyn Oracle>> {
    let path = context.folder().join(options.path);
    if !path.exists() {
        return Err(Error::invalid(format!("there is no file {}", path.display()))
            .with_help("paths are relative to the pipeline file")
            .at("path"));
    }
    match read_model(&path)? {
        ModelFile::Mealy(model) => Ok(Box::new(mealy::Simulated::new(model, &path))),
        ModelFile::Sfa(saved) => sfa::build(saved, None, &path, context),
        ModelFile::Labeller(saved) => {
            let labels = saved.states.iter().map(|state| state.label.clone()).collect();
            sfa::build(saved.outline(), Some(labels), &path, context)
        }
        ModelFile::SymbolicMealy(saved) => symbolic_mealy::build(saved, &path, context),
        _ => Err(Error::invalid("this model is not an automaton, so it cannot answer queries")
            .at("path")),
    }
}

/// Lays on the model's file an error in one of its tables, which would else point into the pipeline.
fn blame_file(error: &Error, table: &str, file: &str) -> Error {
    let cause = Error::new(error.kind(), error.message())
        .context(format!("cannot build the model's {table}"))
        .in_file(file);
    error.help().into_iter().fold(cause, Error::with_help)
}
