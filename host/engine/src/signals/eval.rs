//! A learned model's label for each trace of a data file.

use std::path::Path;
use std::time::Instant;

use serde_json::{Map, Value, json};
use surmise_data::{DataFlags, Example, Purpose};
use surmise_sdk::stl::vote;
use surmise_sdk::{Error, Result};

use super::lines::number;
use super::notes::Doubts;
use crate::model::{self, StlModel};

pub fn eval(model: &StlModel, file: Option<&Path>, flags: &DataFlags) -> Result<Vec<Value>> {
    let file = file.ok_or_else(|| {
        Error::invalid("an STL model runs on a data file").with_help("name one after the model")
    })?;
    let purpose =
        Purpose { ignores_labels: true, columns: model.columns.clone(), ..Purpose::default() };
    let dataset =
        model::read_like(&model.signature, model.interpolation, file, &flags.for_command(purpose))?;
    let (formulas, mut doubts) = (model.formulas(), Doubts::default());
    let line = |Example { name, trace, .. }: &Example| {
        let (class, votes) = vote(&model.trees, trace, model.labels.len());
        let label = &model.labels[class];
        if let Some(tree) = model.tree() {
            formulas[class].1.verdict(trace).doubt.into_iter().for_each(|it| doubts.note(name, it));
            return json!({ "trace": name, "label": label, "robustness": number(tree.robustness(trace)) });
        }
        let votes: Map<_, _> =
            model.labels.iter().cloned().zip(votes.into_iter().map(Value::from)).collect();
        json!({ "trace": name, "label": label, "votes": votes })
    };
    let started = Instant::now();
    let lines = dataset.examples.iter().map(line).collect();
    tracing::debug!(seconds = started.elapsed().as_secs_f64(), "evaluated");
    for warning in dataset.warnings.into_iter().chain(doubts.warnings()) {
        tracing::warn!("{warning}");
    }
    Ok(lines)
}
