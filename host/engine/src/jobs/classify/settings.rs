//! The keys of a `classify` pipeline.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use surmise_data::DataFlags;

use crate::config::Table;

/// Reads labelled signals, and returns a formula that tells the classes apart, or bounds on healthy ones.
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
    /// Cuts long recordings into windows of this length: a time in the data's unit, or one such as `"10min"`.
    /// Labels may then change from row to row.
    #[schemars(extend("type" = ["number", "string"]))]
    pub window: Option<Value>,
    /// The time from one window's start to the next. Default: half a window.
    #[schemars(extend("type" = ["number", "string"]))]
    pub stride: Option<Value>,
    /// A table that labels the recordings, with the columns `start`, `end`, `label` and perhaps `trace`.
    pub events: Option<PathBuf>,
    /// The label of healthy data: of samples outside every event, and of what an envelope learns from.
    /// Default: one such as `ok`, `healthy` or `0` if the data has it, else `normal`.
    #[schemars(extend("type" = ["string", "number", "boolean"]))]
    pub normal: Option<Value>,
    /// Further signals, each a name for an expression such as `"inlet - outlet"` or `"mean(flow, 60)"`.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    pub derived: Map<String, Value>,
    #[serde(flatten)]
    pub reading: DataFlags,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Evaluate {
    /// Estimates the error by stratified cross-validation with this many folds. A recording's windows stay together.
    #[schemars(range(min = 2))]
    pub folds: Option<usize>,
    /// For each label, the cost of missing it, which training then keeps low. Any other label costs 1.
    #[serde(default)]
    #[schemars(extend("additionalProperties" = {"type": "number", "minimum": 1e-6, "maximum": 1e6}))]
    pub costs: BTreeMap<String, f64>,
}
