//! The keys of a `classify` pipeline.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::Table;

/// Reads labelled signals, and returns a formula that tells the classes apart.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// The recordings, and how to read them.
    pub data: Data,
    /// Learns the formula. Default: one tree.
    #[serde(default)]
    #[schemars(with = "Table", extend("x-surmise-role" = "classifier", "default" = {}))]
    pub classifier: Value,
    /// How the error on new traces is estimated.
    #[serde(default)]
    pub evaluate: Evaluate,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Data {
    /// The traces to learn from: a data file, or a folder with a subfolder of CSV files for each label.
    pub train: PathBuf,
    /// Traces to measure the error on, which the classifier never sees.
    pub test: Option<PathBuf>,
    /// The label whose formula `export` prints. Default, for two classes: `1` or `true`, or else
    /// the label that sorts last.
    #[schemars(extend("type" = ["string", "number", "boolean"]))]
    pub positive: Option<Value>,
    #[serde(flatten)]
    pub reading: DataFlags,
}

// How to read data: keys under `[data]`, and flags of `eval` and `monitor`.
#[derive(Clone, Default, Deserialize, JsonSchema, clap::Args)]
#[command(next_help_heading = "Data options")]
pub(crate) struct DataFlags {
    /// The kind of file. Default: by its extension.
    #[arg(long, ignore_case = true)]
    pub format: Option<DataFormat>,
    /// The column that says which trace a row belongs to. Default: `trace`, `trace_id`, `run` or `id`.
    #[arg(long, value_name = "NAME")]
    pub trace_column: Option<String>,
    /// The column of times. Default: `time`, `timestamp` or `t`.
    #[arg(long, value_name = "NAME")]
    pub time_column: Option<String>,
    /// The column of labels. Default: `label` or `class`.
    #[arg(long, value_name = "NAME")]
    pub label_column: Option<String>,
    /// The columns to use as signals; default: all others. For files without column names, the
    /// signals' names; default: `x0`, `x1` and so on.
    #[arg(long, value_name = "NAMES")]
    #[schemars(length(min = 1))]
    pub signals: Option<Vec<String>>,
    /// The time between samples, to which traces are resampled. Default: the data's usual step, or
    /// 1 if it has no times.
    #[arg(long, value_name = "TIME")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub step: Option<f64>,
    /// How a value between two readings is filled in. Default: `linear`.
    #[arg(long, value_name = "RULE", ignore_case = true)]
    pub interpolation: Option<Interpolation>,
    #[arg(skip)]
    #[serde(skip)]
    pub purpose: Purpose,
}

impl DataFlags {
    /// The flags of a command line, where one `--signals` is a list with commas, and several are a name each.
    pub(super) fn for_command(&self, purpose: Purpose) -> Self {
        let signals = match self.signals.as_deref() {
            Some([list]) => Some(list.split(',').map(String::from).collect()),
            _ => self.signals.clone(),
        };
        Self { purpose, signals, ..self.clone() }
    }
}

/// What a command needs from a table, so that the rest cannot get in its way.
#[derive(Clone, Default)]
pub(crate) struct Purpose {
    pub ignores_labels: bool,
    /// Columns to look for before those with the usual names.
    pub columns: Columns,
    /// The signals that a formula names. If the table has them all, no other is read.
    pub named: Vec<String>,
}

/// The columns that a model's training data was read by, where the pipeline named them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Columns {
    pub trace: Option<String>,
    pub time: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DataFormat {
    /// A header, then a row for each sample, separated by commas, tabs, semicolons or bars.
    Table,
    /// A row for each trace: its label, then its samples.
    Ucr,
    /// The `.ts` format of the UCR and UEA archives.
    Ts,
    /// A MAT v5 file with `data`, `t` and `labels`.
    Mat,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Interpolation {
    /// On the line between the readings before and after.
    #[default]
    Linear,
    /// The last reading, as suits modes and switches.
    Hold,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Evaluate {
    /// Estimates the error by stratified cross-validation with this many folds.
    #[schemars(range(min = 2))]
    pub folds: Option<usize>,
}
