//! A pipeline's recordings, read and labelled.

use std::collections::BTreeSet;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use surmise_data::{self as data, Dataset, Example, IncidentsOf};
use surmise_sdk::stl::Term;
use surmise_sdk::{Error, Result};

use super::items::Item;
use super::labelling::{self, labels_in};
use super::settings::Data;
use crate::config::Pipeline;
use crate::model::{Derived, NORMAL, Reading, Scope, Windows, healthy_label, samples_in};

/// They have no items yet.
pub(super) struct Sources {
    pub reading: Reading,
    pub derived: Derived,
    pub scope: Scope,
    pub train: Source,
    pub test: Option<Source>,
    /// The data's own label for health.
    pub normal: String,
    pub warnings: Vec<String>,
}

pub(super) struct Source {
    pub path: PathBuf,
    pub recordings: Vec<Example>,
    pub items: Vec<Item>,
}

impl Sources {
    pub(super) fn read(pipeline: &Pipeline, data: &Data, is_envelope: bool) -> Result<Self> {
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
        let mut own =
            Self { reading, derived, scope, train, test, normal: NORMAL.into(), warnings };
        own.label_samples(pipeline, data, seconds_per_unit).map(|()| own)
    }

    fn label_samples(
        &mut self,
        pipeline: &Pipeline,
        data: &Data,
        seconds_per_unit: Option<f64>,
    ) -> Result<()> {
        let named = data.normal.as_ref().map(label_named);
        if let Some(path) = &data.events {
            let recordings =
                std::iter::once(&self.train).chain(&self.test).flat_map(|it| &it.recordings);
            let names = HashSet::<&str>::from_iter(recordings.flat_map(labelling::names_of));
            let of = IncidentsOf {
                columns: &self.reading.columns,
                seconds_per_unit,
                is_trace: &|it| names.contains(it),
            };
            let events = data::read_incidents(&locate(pipeline, path, "events")?, &of)?;
            let own = healthy_label(BTreeSet::from_iter(events.iter().map(|it| it.label.as_str())));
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
        let usual = healthy_label(own.iter().copied());
        if let (Some(only), None, None, Scope::Samples) = (only, usual, &named, self.scope) {
            self.warnings.push(format!("the only label is `{only}`, which was taken as healthy; `normal` under [data] says which is"));
        }
        let usual = usual.or(only);
        let tested = self.test.as_ref().and_then(|it| healthy_label(labels_in(&it.recordings)));
        self.normal = named.unwrap_or(usual.or(tested).unwrap_or(NORMAL).into());
        for Source { path, recordings, .. } in
            std::iter::once(&mut self.train).chain(&mut self.test)
        {
            let warning = labelling::settle_empty_cells(recordings, &self.normal);
            self.warnings.extend(warning.map(|it| format!("{}: {it}", path.display())));
        }
        Ok(())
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

pub(super) fn label_named(value: &Value) -> String {
    data::label(&value.as_str().map_or_else(|| value.to_string(), String::from)).unwrap_or_default()
}
