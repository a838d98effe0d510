//! A pipeline's data, cut up and found fit to learn from.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use surmise_data as data;
use surmise_sdk::stl::{Trace, Tree};
use surmise_sdk::{Error, Result, TrainingSet};
use surmise_text::{count, suggest};

use super::items::{self, Item};
use super::labelling::labels_in;
use super::settings::Settings;
use super::sources::{Source, Sources, label_named};
use super::suspects;
use crate::config::Pipeline;
use crate::model::{Derived, MAX_LABELS, NORMAL, Reading, Scope, StlModel};

pub(super) const ANOMALY: &str = "anomaly";
/// An envelope's false alarms are counted on a third of a recording.
const FEWEST_HEALTHY_SAMPLES: usize = 12;
/// Few recordings are each cut into parts, so that a classifier has about this many to hold out.
const PARTS: usize = 16;

pub(super) struct Setup {
    pub reading: Reading,
    pub derived: Derived,
    pub scope: Scope,
    pub train: Source,
    /// It has no items if there is an envelope to test.
    pub test: Option<Source>,
    /// The data's own label for health.
    pub normal: String,
    /// The model's labels, and each training item's position among them.
    pub labels: Vec<String>,
    pub classes: Vec<usize>,
    /// Each training item, with the derived signals.
    pub traces: Vec<Trace>,
    /// With the labels that only test traces have.
    pub all_labels: Vec<String>,
    /// For each of those.
    pub costs: Vec<f64>,
    positive: Option<usize>,
    pub warnings: Vec<String>,
}

impl Setup {
    pub(super) fn new(pipeline: &Pipeline, settings: &Settings, is_envelope: bool) -> Result<Self> {
        let Sources { reading, derived, scope, train, test, normal, warnings } =
            Sources::read(pipeline, &settings.data, is_envelope)?;
        let (labels, classes, traces, all_labels, costs, positive) = Default::default();
        let mut setup = Self {
            reading,
            derived,
            scope,
            train,
            test,
            normal,
            labels,
            classes,
            traces,
            all_labels,
            costs,
            positive,
            warnings,
        };
        match setup.scope {
            Scope::Samples => setup.take_healthy_data()?,
            _ => setup.take_labelled_data()?,
        }
        let (labels, train, reading) = (&setup.labels, &setup.train, &setup.reading);
        if let Some(folds) =
            settings.evaluate.folds.filter(|&it| it > train.items.len() && !is_envelope)
        {
            let message = format!(
                "{folds} folds need at least as many {}s, and there are {}",
                setup.unit(),
                train.items.len()
            );
            return Err(Error::invalid(message).at("folds").at("evaluate"));
        }
        setup.positive = match &settings.data.positive {
            None if is_envelope => Some(0),
            named => positive_class(named.as_ref(), labels)
                .map_err(|error| error.at("positive").at("data"))?,
        };
        setup.costs = vec![1.0; setup.all_labels.len()];
        for (label, &cost) in &settings.evaluate.costs {
            let class = class_of(&label_named(&label.as_str().into()), labels);
            setup.costs[class.map_err(|error| error.at(label).at("costs").at("evaluate"))?] = cost;
        }
        if settings.data.reading.signals.is_none() {
            setup
                .warnings
                .extend(suspects::labels_in_disguise(&reading.signature.signals, &train.items));
        }
        setup.traces =
            train.items.iter().map(|item| setup.extended(item)).collect::<Result<_>>()?;
        Ok(setup)
    }

    fn take_labelled_data(&mut self) -> Result<()> {
        for Source { path, recordings, items } in
            std::iter::once(&mut self.train).chain(&mut self.test)
        {
            *items = match self.scope {
                Scope::Windows(windows) => items::windows(
                    recordings,
                    self.reading.signature.step,
                    windows,
                    &self.normal,
                    &mut self.warnings,
                )
                .map_err(|it| if it.place().is_some() { it } else { it.in_file(path.display()) })?,
                _ => items::whole(recordings)?,
            };
        }
        let Source { path, items, .. } = &self.train;
        self.labels = labels_of(items, path)?;
        if let [only] = &self.labels[..] {
            let error = Error::invalid(format!(
                "the data has only one class: every {} is labelled `{only}`",
                self.unit()
            ));
            return Err(error.in_file(path.display()).with_help(format!(
                "add traces of another class to tell them from, or set `classifier.kind` to `{}`",
                crate::registry::HEALTHY_CLASSIFIER
            )));
        }
        self.classes =
            items.iter().map(|item| class_of(item.label(), &self.labels)).collect::<Result<_>>()?;
        let lowered = Vec::from_iter(self.labels.iter().map(|label| label.to_lowercase()));
        self.warnings.extend(data::repeated(&lowered).map(|label| {
            format!("`{label}` is spelt in more than one letter case, and each spelling is a class")
        }));
        self.all_labels = self.labels.clone();
        if let Some(Source { path, items, .. }) = &self.test {
            for unseen in labels_of(items, path)?.into_iter().filter(|it| !self.labels.contains(it))
            {
                self.warnings.push(format!("no training trace is labelled `{unseen}`, so every such test trace counts as an error"));
                self.all_labels.push(unseen);
            }
        }
        Ok(())
    }

    fn take_healthy_data(&mut self) -> Result<()> {
        let (Source { path, recordings, items }, normal) = (&mut self.train, &self.normal);
        *items = items::healthy(recordings, self.reading.signature.step, normal);
        let (own, refuse) =
            (labels_in(recordings), |cause| Error::invalid(cause).in_file(path.display()));
        let kept: usize = items.iter().map(|it| it.example.trace.samples()).sum();
        if items.is_empty() {
            let error = refuse(format!(
                "an envelope learns from healthy data, and none is labelled `{normal}`"
            ));
            return Err(error.with_help(format!(
                "name its label with `normal` under [data]: {}",
                suggest("", own)
            )));
        } else if kept < FEWEST_HEALTHY_SAMPLES {
            return Err(refuse(format!(
                "an envelope needs {FEWEST_HEALTHY_SAMPLES} healthy samples or more, and there are {kept}"
            )));
        }
        let all: usize = recordings.iter().map(|it| it.trace.samples()).sum();
        self.warnings.extend((kept < all).then(|| {
            format!(
                "{}: left out {} that are in long gaps, or not labelled `{normal}`",
                path.display(),
                count(all - kept, "sample")
            )
        }));
        self.warnings.extend(suspects::wild_readings(&self.reading.signature, items));
        (self.labels, self.classes) =
            ([NORMAL, ANOMALY].map(String::from).into(), vec![0; items.len()]);
        self.all_labels = self.labels.clone();
        Ok(())
    }

    fn extended(&self, Item { example, start, .. }: &Item) -> Result<Trace> {
        self.derived.extend(&example.trace).map_err(|(signal, sample)| {
            let name = &self.derived.vocabulary.signals[signal];
            let time = example.origin.describe(self.reading.signature.time(start + sample));
            Error::invalid(format!(
                "derived signal `{name}` is undefined or infinite in `{}`, at time {time}",
                example.name
            ))
            .with_help("keep a divisor away from 0, as in `a / max(b, 0.001)`")
            .at(name)
            .at("derived")
            .at("data")
        })
    }

    /// The training items whose positions `keep` accepts.
    pub(super) fn training_set(&self, keep: impl Fn(usize) -> bool) -> Result<TrainingSet> {
        let kept = Vec::from_iter((0..self.classes.len()).filter(|&item| keep(item)));
        let Source { recordings, items, .. } = &self.train;
        let parts =
            if self.scope == Scope::Samples { 1 } else { (PARTS / recordings.len()).max(1) };
        let part = |Item { recording, start, .. }: &Item| {
            recording * parts + start * parts / recordings[*recording].trace.samples()
        };
        self.set_of(
            kept.iter()
                .map(|&item| (self.traces[item].clone(), self.classes[item], part(&items[item]))),
        )
    }

    /// Takes traces, each with its class and its recording.
    pub(super) fn set_of(
        &self,
        examples: impl Iterator<Item = (Trace, usize, usize)>,
    ) -> Result<TrainingSet> {
        let (examples, recordings): (Vec<_>, _) =
            examples.map(|(trace, class, own)| ((trace, class), own)).unzip();
        TrainingSet::new(self.derived.vocabulary.clone(), self.labels.clone(), examples)?
            .with_costs(self.costs[..self.labels.len()].into())?
            .with_recordings(recordings)
    }

    pub(super) fn model(&self, trees: Vec<Tree>) -> Result<StlModel> {
        let labels = (self.labels.clone(), self.positive);
        StlModel::new(self.reading.clone(), self.derived.clone(), self.scope, labels, trees)
            .map(|model| model.of_runs_up_to(self.traces.iter().map(Trace::samples).max()))
            .map_err(|error| {
                Error::failed(format!("the classifier returned a bad tree: {}", error.message()))
            })
    }

    /// What the items are called.
    pub(super) fn unit(&self) -> &'static str {
        if matches!(self.scope, Scope::Windows(_)) { "window" } else { "trace" }
    }

    pub(super) fn description(&self) -> String {
        let Source { recordings, items, .. } = &self.train;
        let (signals, labels) = (
            count(self.derived.vocabulary.signals.len(), "signal"),
            count(self.labels.len(), "label"),
        );
        let (own, whole) = (count(items.len(), self.unit()), count(recordings.len(), "recording"));
        match self.scope {
            Scope::Traces { .. } => format!("{own} of {signals} with {labels}"),
            Scope::Windows(_) => format!("{own} in {whole} of {signals} with {labels}"),
            Scope::Samples => {
                let samples =
                    count(self.traces.iter().map(Trace::samples).sum::<usize>(), "healthy sample");
                format!("{samples} in {whole} of {signals}")
            }
        }
    }
}

/// The distinct labels: numbers in order, then the others by name.
fn labels_of(items: &[Item], path: &Path) -> Result<Vec<String>> {
    let labels = BTreeSet::from_iter(items.iter().map(Item::label));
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

fn positive_class(named: Option<&Value>, labels: &[String]) -> Result<Option<usize>> {
    let Some(named) = named else {
        let usual =
            labels.iter().position(|label| label == "1" || label.eq_ignore_ascii_case("true"));
        return Ok((labels.len() == 2).then(|| usual.unwrap_or(1)));
    };
    class_of(&label_named(named), labels).map(Some)
}

fn class_of(name: &str, labels: &[String]) -> Result<usize> {
    labels.iter().position(|label| label == name).ok_or_else(|| {
        Error::invalid(format!("no training trace is labelled `{name}`"))
            .with_help(suggest(name, labels.iter().map(String::as_str)))
    })
}
