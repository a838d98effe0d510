//! The `classify` pipeline, and the commands that work on signals.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use surmise_sdk::{Error, Result};

use crate::Exit;
use crate::cli::{Format, RunOptions};
use crate::config::{Pipeline, Table};
use crate::registry::Registry;

/// Reads labelled signals, and returns a formula that tells the classes apart.
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// Learns the formula. Default: one tree.
    #[serde(default)]
    #[schemars(with = "Table", extend("x-surmise-role" = "classifier", "default" = {}))]
    pub classifier: Value,
}

// The `[data]` options, as flags.
#[derive(clap::Args)]
pub(crate) struct DataFlags {}

pub(crate) struct StlModel;

fn unsupported<T>() -> Result<T> {
    Err(Error::failed("this build cannot classify signals"))
}

impl StlModel {
    /// Reads a model file whose `kind` is not an automaton's.
    pub(crate) fn parse(_kind: &str, _text: &str, _path: &Path) -> Result<Self> {
        unsupported()
    }
}

/// Validates the pipeline, and says what a run would use.
pub(crate) fn check(_pipeline: &Pipeline, _registry: &Arc<Registry>) -> Result<String> {
    unsupported()
}

pub(crate) fn run(
    _pipeline: &Pipeline,
    _registry: &Arc<Registry>,
    _options: &RunOptions,
) -> Result<Exit> {
    unsupported()
}

pub(crate) fn eval(_model: &StlModel, _file: Option<&Path>, _flags: &DataFlags) -> Result<()> {
    unsupported()
}

pub(crate) fn monitor(_formula: &str, _file: &Path, _flags: &DataFlags) -> Result<()> {
    unsupported()
}

/// `summary` is the `summary.json` beside the model, if there is one.
pub(crate) fn export(
    _model: &StlModel,
    _format: Format,
    _summary: Option<&Value>,
) -> Result<String> {
    unsupported()
}
