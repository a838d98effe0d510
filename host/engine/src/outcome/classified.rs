//! `summary.json` for a `classify` pipeline.

use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Serialize)]
pub struct Summary {
    pub pipeline: &'static str,
    pub name: String,
    pub status: Status,
    /// How far the error figure can be trusted.
    pub statement: String,
    pub warnings: Vec<String>,
    pub error: Option<f64>,
    pub training_error: f64,
    /// For each label, the share of its traces that got it.
    pub recall: Map<String, Value>,
    /// Of always answering the commonest label.
    pub baseline_error: f64,
    /// The mean cost of the mistakes, if there are `costs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// For an envelope: the share of held-back healthy samples that raised an alarm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub false_alarms: Option<f64>,
    pub primitives: usize,
    pub seconds: f64,
    pub folds: Vec<Fold>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub formulas: Map<String, Value>,
    pub traces: usize,
    /// The training data, in words.
    #[serde(skip)]
    pub data: String,
    pub seed: u64,
    pub classifier: String,
    pub confusion: Confusion,
    pub misclassified: Vec<Mistake>,
}

/// Which traces the error, the confusion matrix and the misclassified traces are of.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The test set.
    Tested,
    /// The training traces, each predicted by a model that did not see it.
    CrossValidated,
    /// The training traces, predicted by the model that was fitted to them.
    Untested,
    /// As `Untested`, because cross-validation was cut short.
    Stopped,
}

#[derive(Serialize)]
pub struct Fold {
    pub error: f64,
    pub primitives: usize,
    pub seconds: f64,
}

#[derive(Serialize)]
pub struct Confusion {
    pub labels: Vec<String>,
    /// A row for each true label, and a column for each predicted one.
    pub counts: Vec<Vec<usize>>,
}

impl Confusion {
    pub(crate) fn new(labels: &[String]) -> Self {
        Self { labels: labels.into(), counts: vec![vec![0; labels.len()]; labels.len()] }
    }

    /// For each label, how many of its traces got it, and how many there are.
    pub(crate) fn found(&self) -> impl Iterator<Item = (&str, usize, usize)> + Clone {
        let rows = self.labels.iter().zip(&self.counts).enumerate();
        rows.map(|(class, (label, row))| (label.as_str(), row[class], row.iter().sum()))
    }

    pub(crate) fn total(&self) -> usize {
        self.found().map(|(.., size)| size).sum()
    }

    pub(crate) fn wrong(&self) -> usize {
        self.found().map(|(_, found, size)| size - found).sum()
    }

    pub(crate) fn error(&self) -> f64 {
        self.wrong() as f64 / self.total().max(1) as f64
    }

    /// The commonest label, and the error of always answering it.
    pub(crate) fn baseline(&self) -> (&str, f64) {
        let (label, _, size) = self.found().max_by_key(|&(.., size)| size).unwrap_or_default();
        (label, (self.total() - size) as f64 / self.total().max(1) as f64)
    }
}

#[derive(Serialize)]
pub struct Mistake {
    pub trace: String,
    pub label: String,
    pub predicted: String,
}
