//! The keys of a `mine` pipeline.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use surmise_data::log::LogFlags;

use crate::config::Table;

pub(super) const JOB_NAME: &str = "mine";

pub(super) fn schema() -> Value {
    crate::config::schema::of_job::<Settings>(JOB_NAME)
}

/// Reads a log, and returns an automaton of what it shows.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    /// The log, and how to read it.
    pub log: Log,
    /// The alphabet of a log of whole words. Default: a journal's own; intervals for strings and for lists of
    /// integers in JSON; or else the letters that the log has.
    #[serde(default)]
    #[schemars(with = "Table", extend("x-surmise-role" = "algebra", "default" = {}))]
    pub algebra: Value,
    /// Learns the automaton. Default: state merging.
    #[serde(default)]
    #[schemars(with = "Table", extend("x-surmise-role" = "miner", "default" = {}))]
    pub miner: Value,
    /// How the error on new traces is estimated.
    #[serde(default)]
    pub evaluate: Evaluate,
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Log {
    /// A file, which may be packed with gzip, or a folder of them.
    pub path: PathBuf,
    /// Map raw text to inputs and outputs. The first rule that matches decides.
    #[serde(default)]
    pub rules: Vec<Rule>,
    /// For raw text: a regular expression whose first group names a line's session.
    pub trace_pattern: Option<String>,
    #[serde(flatten)]
    pub reading: LogFlags,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    /// A regular expression. It is looked for in the logged input if the rule has an `input`, and else in the
    /// logged output. Raw text is both.
    pub pattern: String,
    /// The input, in which `${1}` or `${name}` is a group. An empty one drops the event.
    pub input: Option<String>,
    /// The output or label, in the same form. An empty one drops the reply.
    pub output: Option<String>,
    /// The rule sees only the replies to these inputs. Default: to all.
    #[serde(default)]
    pub inputs: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Evaluate {
    /// The share of the traces that a second model is mined without, and then tried on. 0 skips that. The
    /// saved model learns from all of them.
    #[schemars(range(min = 0, max = 0.9))]
    pub holdout: f64,
}

impl Default for Evaluate {
    fn default() -> Self {
        Self { holdout: 0.2 }
    }
}
