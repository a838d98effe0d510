//! What a run found: `summary.json`, and its form for the terminal.

use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value};

use super::evaluate::{Confusion, Mistake};
use super::model::StlModel;
use crate::terminal::{count, plain};

/// The terminal shows a confusion matrix up to this size, and this many misclassified traces.
const MOST_SHOWN: usize = 10;

#[derive(Serialize)]
pub(super) struct Summary {
    pub pipeline: &'static str,
    pub name: String,
    pub status: Status,
    /// How far the error figure can be trusted.
    pub statement: String,
    pub warnings: Vec<String>,
    pub error: Option<f64>,
    pub training_error: f64,
    pub primitives: usize,
    pub seconds: f64,
    pub folds: Vec<Fold>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub formulas: Map<String, Value>,
    pub traces: usize,
    pub seed: u64,
    pub classifier: String,
    pub confusion: Confusion,
    pub misclassified: Vec<Mistake>,
}

/// Which traces the error, the confusion matrix and the misclassified traces are of.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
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
pub(super) struct Fold {
    pub error: f64,
    pub primitives: usize,
    pub seconds: f64,
}

impl Summary {
    pub(super) fn text(&self, model: &StlModel, data: &str, folder: &Path) -> String {
        let shape =
            if model.tree().is_some() { "a tree".into() } else { count(model.trees.len(), "tree") };
        let mut lines = vec![format!(
            "Learned {shape} with {} from {data}, in {:.1} s.",
            count(self.primitives, "primitive"),
            self.seconds
        )];
        for (label, formula) in model.formulas() {
            let (text, sentence) =
                (formula.to_text(&model.signature), formula.to_sentence(&model.signature));
            lines.extend([
                String::new(),
                format!("{label}: {text}"),
                format!("  That is: {sentence}."),
            ]);
        }
        lines.extend([String::new(), self.statement.clone()]);
        if self.confusion.labels.len() <= MOST_SHOWN {
            lines.push(String::new());
            lines.extend(self.confusion.lines());
        }
        if !self.misclassified.is_empty() {
            let names: Vec<&str> = self
                .misclassified
                .iter()
                .take(MOST_SHOWN)
                .map(|mistake| mistake.trace.as_str())
                .collect();
            let more = if names.len() < self.misclassified.len() { ", …" } else { "" };
            lines.extend([String::new(), format!("Misclassified: {}{more}", names.join(", "))]);
        }
        lines.extend([
            String::new(),
            format!("Wrote model.json, summary.json and report.html to {}", folder.display()),
        ]);
        lines.iter().map(|line| plain(&crate::secrets::redact(line))).collect::<Vec<_>>().join("\n")
    }
}

impl Confusion {
    fn lines(&self) -> impl Iterator<Item = String> {
        const CORNER: &str = "label \\ predicted";
        let longest = self.labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
        let (first, width) = (longest.max(CORNER.len()), longest.max(6));
        let line = move |head: &str, cells: Vec<String>| {
            cells
                .iter()
                .fold(format!("  {head:<first$}"), |line, cell| format!("{line}  {cell:>width$}"))
        };
        let rows = self
            .labels
            .iter()
            .zip(&self.counts)
            .map(move |(label, row)| line(label, row.iter().map(usize::to_string).collect()));
        std::iter::once(line(CORNER, self.labels.clone())).chain(rows)
    }
}
