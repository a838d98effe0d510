//! A pipeline's data, read and found fit to learn from.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use surmise_sdk::{Error, Result, TrainingSet};

use super::settings::Settings;
use crate::config::Pipeline;
use crate::model::{MAX_LABELS, read_like};
use surmise_data::{self as data, Columns, Dataset, Example};
use surmise_text::{count, suggest};

pub(super) struct Setup {
    pub train: Dataset,
    pub test: Option<Dataset>,
    /// How the training data was read.
    pub columns: Columns,
    /// The training traces' labels, and each trace's position among them.
    pub labels: Vec<String>,
    pub classes: Vec<usize>,
    /// With the labels that only test traces have.
    pub all_labels: Vec<String>,
    pub positive: Option<usize>,
    pub warnings: Vec<String>,
}

impl Setup {
    pub(super) fn new(pipeline: &Pipeline, settings: &Settings) -> Result<Self> {
        let (reading, train_path) =
            (&settings.data.reading, locate(pipeline, &settings.data.train, "train")?);
        let (train, columns) = data::read_for_training(&train_path, reading)?;
        let labels = labels_of(&train.examples, &train_path)?;
        if let [only] = &labels[..] {
            let error = Error::invalid(format!(
                "the data has only one class: every trace is labelled `{only}`"
            ));
            return Err(error
                .in_file(train_path.display())
                .with_help("add traces of another class to tell them from"));
        }
        if let Some(folds) = settings.evaluate.folds.filter(|&folds| folds > train.examples.len()) {
            let message = format!(
                "{folds} folds need at least as many traces, and there are {}",
                train.examples.len()
            );
            return Err(Error::invalid(message).at("folds").at("evaluate"));
        }
        let classes = train
            .examples
            .iter()
            .filter_map(|example| {
                labels.iter().position(|label| Some(label) == example.label.as_ref())
            })
            .collect();
        let positive = positive(settings.data.positive.as_ref(), &labels)
            .map_err(|error| error.at("positive").at("data"))?;

        let (mut warnings, mut all_labels, mut test) =
            (train.warnings.clone(), labels.clone(), None);
        let lowered: Vec<String> = labels.iter().map(|label| label.to_lowercase()).collect();
        warnings.extend(data::repeated(&lowered).map(|label| {
            format!("`{label}` is spelt in more than one letter case, and each spelling is a class")
        }));
        if let Some(path) = &settings.data.test {
            let path = locate(pipeline, path, "test")?;
            let mut reading = reading.clone();
            reading.purpose.columns = columns.clone();
            let dataset = test.insert(read_like(
                &train.signature,
                reading.interpolation.unwrap_or_default(),
                &path,
                &reading,
            )?);
            warnings.append(&mut dataset.warnings);
            for unseen in labels_of(&dataset.examples, &path)?
                .into_iter()
                .filter(|label| !labels.contains(label))
            {
                warnings.push(format!("no training trace is labelled `{unseen}`, so every such test trace counts as an error"));
                all_labels.push(unseen);
            }
        }
        Ok(Self { train, test, columns, labels, classes, all_labels, positive, warnings })
    }

    /// The training traces whose positions `keep` accepts.
    pub(super) fn training_set(&self, keep: impl Fn(usize) -> bool) -> Result<TrainingSet> {
        let kept = (0..self.classes.len()).filter(|&trace| keep(trace));
        let examples =
            kept.map(|trace| (self.train.examples[trace].trace.clone(), self.classes[trace]));
        TrainingSet::new(self.train.signature.clone(), self.labels.clone(), examples)
    }

    pub(super) fn description(&self) -> String {
        let (traces, signals) = (
            count(self.classes.len(), "trace"),
            count(self.train.signature.signals.len(), "signal"),
        );
        format!("{traces} of {signals} with {}", count(self.labels.len(), "label"))
    }
}

fn locate(pipeline: &Pipeline, path: &Path, key: &str) -> Result<std::path::PathBuf> {
    let path = if pipeline.folder() == Path::new(".") {
        path.into()
    } else {
        pipeline.folder().join(path)
    };
    match path.metadata() {
        Ok(_) => Ok(path),
        Err(cause) => Err(Error::invalid(format!("cannot read {}: {cause}", path.display()))
            .at(key)
            .at("data")),
    }
}

/// The distinct labels: numbers in order, then the others by name.
fn labels_of(examples: &[Example], path: &Path) -> Result<Vec<String>> {
    let labels = examples.iter().map(Example::required_label).collect::<Result<BTreeSet<_>>>()?;
    if labels.len() > MAX_LABELS {
        let error = Error::invalid(format!(
            "the data has {}, and the limit is {MAX_LABELS}",
            count(labels.len(), "label")
        ));
        return Err(error
            .in_file(path.display())
            .with_help("check that the labels' column is the right one"));
    }
    let mut labels: Vec<String> = labels.into_iter().map(String::from).collect();
    let number = |label: &String| label.parse().unwrap_or(f64::INFINITY);
    labels.sort_by(|a, b| number(a).total_cmp(&number(b)));
    Ok(labels)
}

fn positive(named: Option<&Value>, labels: &[String]) -> Result<Option<usize>> {
    let Some(named) = named else {
        let usual =
            labels.iter().position(|label| label == "1" || label.eq_ignore_ascii_case("true"));
        return Ok((labels.len() == 2).then(|| usual.unwrap_or(1)));
    };
    let name = data::label(&named.as_str().map_or_else(|| named.to_string(), String::from))
        .unwrap_or_default();
    labels.iter().position(|label| *label == name).map(Some).ok_or_else(|| {
        Error::invalid(format!("no training trace is labelled `{name}`"))
            .with_help(suggest(&name, labels.iter().map(String::as_str)))
    })
}
