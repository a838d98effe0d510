//! `summary.json` for a `learn` pipeline.

use serde::Serialize;

use crate::questions::{Finding, Shortcut};
use crate::teacher::Cost;

/// The learning curve is thinned to about this many points.
const CURVE_POINTS: usize = 200;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Exact,
    Tested,
    Stopped,
    Running,
}

impl Status {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Exact | Self::Tested)
    }
}

/// The size of one hypothesis, and the cost up to it.
#[derive(Clone, Copy, Serialize)]
pub struct Point {
    #[serde(flatten)]
    pub cost: Cost,
    pub states: usize,
}

#[derive(Serialize)]
pub struct Summary {
    pub pipeline: &'static str,
    pub name: String,
    pub status: Status,
    /// What was established, or why the run stopped.
    pub statement: String,
    /// What the model has survived. A proof needs no such words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    pub warnings: Vec<String>,
    /// In an unfinished run, one that holds has only not been violated yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortcuts: Option<Vec<Shortcut>>,
    pub states: usize,
    #[serde(flatten)]
    pub total: Cost,
    pub equivalence_queries: u64,
    pub seconds: f64,
    pub replayed: u64,
    pub rechecked: u64,
    pub learning: Cost,
    pub testing: Cost,
    pub since_change: Cost,
    pub conflicts: u64,
    pub restarts: u64,
    pub seed: u64,
    pub workers: usize,
    pub oracle: String,
    pub learner: String,
    pub tester: String,
    pub curve: Vec<Point>,
}

/// Keeps evenly spaced points, the last among them.
pub(crate) fn thinned(curve: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> =
        curve.iter().rev().step_by(curve.len().div_ceil(CURVE_POINTS).max(1)).copied().collect();
    kept.reverse();
    kept
}
