//! `summary.json` for a `mine` pipeline.

use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Summary {
    pub pipeline: &'static str,
    pub name: String,
    pub status: &'static str,
    /// What is known of the error.
    pub statement: String,
    /// How much of the model the log has shown.
    pub evidence: String,
    pub warnings: Vec<String>,
    pub states: usize,
    pub traces: usize,
    pub events: usize,
    /// The share of the held-out traces that were wrong or unknown.
    pub error: Option<f64>,
    pub held_out: Option<HeldOut>,
    pub outvoted_steps: usize,
    pub outvoted_traces: usize,
    /// The first of them.
    pub outvoted: Vec<Departure>,
    /// The inputs whose outputs vary too often for noise.
    pub varying: Vec<String>,
    pub seconds: f64,
    pub seed: u64,
    pub miner: String,
    /// For each state and each of its transitions in `model.json`, how often the log took it.
    pub seen: Vec<Vec<u64>>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct HeldOut {
    pub traces: usize,
    pub wrong: usize,
    /// Those that were right up to a step that the model does not know.
    pub unknown: usize,
}

/// A place where a log and a model part.
#[derive(Serialize)]
pub struct Departure {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    pub file: String,
    pub line: u32,
    /// From 1. A whole word's answer has neither a step nor an input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub input: Value,
    pub logged: Value,
    /// `null` if the model does not know.
    pub expected: Value,
    /// In a model's own log, how often that has what is expected here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub votes: Option<u64>,
}
