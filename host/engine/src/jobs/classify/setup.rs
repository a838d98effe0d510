//! A pipeline's data, read and found fit to learn from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use surmise_data::{self as data, Dataset, Example};
use surmise_sdk::stl::{Term, Trace, Tree};
use surmise_sdk::{Error, Result, TrainingSet};
use surmise_text::{count, suggest};

use super::items::{self, Item};
use super::labelling::{self, NORMAL, labels_in};
use super::leaks;
use super::settings::{Data, Settings};
use crate::config::Pipeline;
use crate::model::{Derived, MAX_LABELS, Reading, Scope, StlModel, Windows, samples_in};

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

pub(super) struct Source {
    pub path: PathBuf,
    pub recordings: Vec<Example>,
    pub items: Vec<Item>,
}

impl Setup {
    pub(super) fn new(pipeline: &Pipeline, settings: &Settings, is_envelope: bool) -> Result<Self> {
        let mut setup = Self::read(pipeline, &settings.data, is_envelope)?;
        setup.label_samples(pipeline, &settings.data)?;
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
            named => {
                positive(named.as_ref(), labels).map_err(|error| error.at("positive").at("data"))?
            }
        };
        setup.costs = vec![1.0; setup.all_labels.len()];
        for (label, &cost) in &settings.evaluate.costs {
            let class = class_of(&label_named(&label.as_str().into()), labels);
            setup.costs[class.map_err(|error| error.at(label).at("costs").at("evaluate"))?] = cost;
        }
        if settings.data.reading.signals.is_none() {
            setup.warnings.extend(leaks::warnings(&reading.signature.signals, &train.items));
        }
        setup.traces =
            train.items.iter().map(|item| setup.extended(item)).collect::<Result<_>>()?;
        Ok(setup)
    }

    fn read(pipeline: &Pipeline, data: &Data, is_envelope: bool) -> Result<Self> {
        let misplaced = match (&data.window, &data.stride, &data.events, is_envelope) {
            (Some(_), .., true) => {
                Some(("window", "an envelope judges each sample, so it takes no `window`"))
            }
            (None, Some(_), ..) => Some(("stride", "`stride` needs a `window`")),
            (None, _, Some(_), false) => Some(("events", "`events` needs a `window`")),
            _ => None,
        };
        if let Some((key, cause)) = misplaced {
            return Err(Error::invalid(cause).at(key).at("data"));
        }
        let (mut flags, path) = (data.reading.clone(), locate(pipeline, &data.train, "train")?);
        flags.purpose.labels_rows = is_envelope || data.window.is_some();
        let (Dataset { signature, examples, mut warnings, seconds_per_unit }, columns) =
            data::read_for_training(&path, &flags)?;
        let samples = |span: &Option<Value>, key: &str| {
            let samples = span.as_ref().map(|it| samples_in(it, signature.step, seconds_per_unit));
            samples.transpose().map_err(|error| error.at(key).at("data"))
        };
        let scope = match (samples(&data.window, "window")?, samples(&data.stride, "stride")?) {
            (Some(length), stride) => {
                Scope::Windows(Windows { length, stride: stride.unwrap_or(length.div_ceil(2)) })
            }
            _ if is_envelope => Scope::Samples,
            _ => Scope::Traces { samples: examples.iter().map(|it| it.trace.samples()).max() },
        };
        let derived = Derived::new(&signature, &data.derived, seconds_per_unit.unwrap_or(1.0))
            .and_then(|it| refuse_long_memory(it, scope))
            .map_err(|error| error.at("derived").at("data"))?;
        let reading =
            Reading { signature, interpolation: flags.interpolation.unwrap_or_default(), columns };
        let mut test = None;
        if let Some(path) = &data.test {
            let path = locate(pipeline, path, "test")?;
            let mut dataset = data::read(&path, &reading.flags(&flags)?)?;
            warnings.append(&mut dataset.warnings);
            test = Some(Source { path, recordings: dataset.examples, items: Vec::new() });
        }
        let train = Source { path, recordings: examples, items: Vec::new() };
        let (normal, labels, classes, traces, all_labels, costs, positive) = Default::default();
        Ok(Self {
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
        })
    }

    fn label_samples(&mut self, pipeline: &Pipeline, data: &Data) -> Result<()> {
        let named = data.normal.as_ref().map(label_named);
        if let Some(path) = &data.events {
            let events =
                data::read_events(&locate(pipeline, path, "events")?, &self.reading.columns)?;
            let own =
                labelling::healthy_label(&events.iter().map(|it| it.label.as_str()).collect());
            self.normal = named.unwrap_or(own.unwrap_or(NORMAL).into());
            let sources = std::iter::once(&mut self.train).chain(&mut self.test);
            let mut all = Vec::from_iter(sources.flat_map(|it| &mut it.recordings));
            let step = self.reading.signature.step;
            self.warnings.extend(labelling::apply_events(&mut all, step, &events, &self.normal)?);
            return Ok(());
        }
        let own = labels_in(&self.train.recordings);
        let is_blank = |it: &Example| it.spans.iter().any(|span| span.label.is_none());
        // All that an envelope is given has one label, so that must be the healthy one.
        let only = own
            .first()
            .copied()
            .filter(|_| own.len() == 1 && !self.train.recordings.iter().any(is_blank));
        let usual = labelling::healthy_label(&own).or(only);
        let tested =
            self.test.as_ref().and_then(|it| labelling::healthy_label(&labels_in(&it.recordings)));
        self.normal = named.unwrap_or(usual.or(tested).unwrap_or(NORMAL).into());
        for Source { path, recordings, .. } in
            std::iter::once(&mut self.train).chain(&mut self.test)
        {
            let warning = labelling::settle_empty_cells(recordings, &self.normal);
            self.warnings.extend(warning.map(|it| format!("{}: {it}", path.display())));
        }
        Ok(())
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
                "{}: left out {} that are not labelled `{normal}`",
                path.display(),
                count(all - kept, "sample")
            )
        }));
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
        let parts = (PARTS / recordings.len()).max(1);
        let part = |Item { recording, start, .. }: &Item| {
            recording * parts + start * parts / recordings[*recording].trace.samples()
        };
        self.set_of(kept.iter().map(|&item| (self.traces[item].clone(), self.classes[item])))?
            .with_recordings(kept.iter().map(|&item| part(&items[item])).collect())
    }

    pub(super) fn set_of(
        &self,
        examples: impl Iterator<Item = (Trace, usize)>,
    ) -> Result<TrainingSet> {
        TrainingSet::new(self.derived.vocabulary.clone(), self.labels.clone(), examples)?
            .with_costs(self.costs[..self.labels.len()].into())
    }

    pub(super) fn model(&self, trees: Vec<Tree>) -> Result<StlModel> {
        let labels = (self.labels.clone(), self.positive);
        StlModel::new(self.reading.clone(), self.derived.clone(), self.scope, labels, trees)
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
                let samples = count(self.traces.iter().map(Trace::samples).sum::<usize>(), "healthy sample");
                format!("{samples} in {whole} of {signals}")
            }
        }
    }
}

/// A window is judged on its own samples, so a statistic that reaches past it would not be what it says.
fn refuse_long_memory(derived: Derived, scope: Scope) -> Result<Derived> {
    fn reach(term: &Term) -> usize {
        match term {
            Term::Moving(_, inner, width) => width.saturating_add(reach(inner)),
            Term::Apply(_, inner) => reach(inner),
            Term::Combine(left, _, right) => reach(left).max(reach(right)),
            _ => 0,
        }
    }
    let Scope::Windows(Windows { length, .. }) = scope else { return Ok(derived) };
    let long = derived
        .terms()
        .find(|(_, term)| reach(term) >= length)
        .map(|(at, _)| &derived.vocabulary.signals[at]);
    match long {
        Some(name) => Err(Error::invalid(format!(
            "derived signal `{name}` looks back further than a window is long"
        ))
        .at(name)),
        None => Ok(derived),
    }
}

fn locate(pipeline: &Pipeline, path: &Path, key: &str) -> Result<PathBuf> {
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

fn positive(named: Option<&Value>, labels: &[String]) -> Result<Option<usize>> {
    let Some(named) = named else {
        let usual =
            labels.iter().position(|label| label == "1" || label.eq_ignore_ascii_case("true"));
        return Ok((labels.len() == 2).then(|| usual.unwrap_or(1)));
    };
    class_of(&label_named(named), labels).map(Some)
}

fn label_named(value: &Value) -> String {
    data::label(&value.as_str().map_or_else(|| value.to_string(), String::from)).unwrap_or_default()
}

fn class_of(name: &str, labels: &[String]) -> Result<usize> {
    labels.iter().position(|label| label == name).ok_or_else(|| {
        Error::invalid(format!("no training trace is labelled `{name}`"))
            .with_help(suggest(name, labels.iter().map(String::as_str)))
    })
}
