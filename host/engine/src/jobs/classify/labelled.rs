//! Judges a model of labelled traces or windows: on a test set, or fold by fold.

use std::time::Instant;

use rayon::prelude::*;
use surmise_sdk::Result;

use super::findings::{Findings, recall_and_baseline, tally, unless_stopped};
use super::folds::{by_recording, stratify};
use super::items::Item;
use super::setup::Setup;
use super::sources::Source;
use super::trainer::{Trainer, primitives};
use crate::model::{Decision, Scope, StlModel};
use crate::outcome::classified::{Confusion, Fold, Mistake, Status};
use crate::outcome::traces::{Case, Part, Stretch, Timeline, Traces};
use crate::registry::pruning_option;
use crate::signals::reach;

struct Prediction<'a> {
    item: &'a Item,
    model: &'a StlModel,
    decision: Decision,
}

impl Prediction<'_> {
    fn label(&self) -> &str {
        &self.model.labels[self.decision.class]
    }

    fn is_wrong(&self) -> bool {
        self.label() != self.item.label()
    }

    fn because(&self) -> String {
        self.decision.because(self.model.vocabulary())
    }
}

fn predict<'a>(
    items: &'a [Item],
    model_for: impl Fn(usize) -> &'a StlModel + Sync,
) -> Vec<Prediction<'a>> {
    let predict = |(at, item): (usize, &'a Item)| {
        let model = model_for(at);
        Prediction { item, model, decision: model.decide(&item.example.trace) }
    };
    items.par_iter().enumerate().map(predict).collect()
}

fn confusion<'a>(
    predictions: impl IntoIterator<Item = &'a Prediction<'a>>,
    labels: &[String],
) -> Confusion {
    let mut confusion = Confusion::new(labels);
    for Prediction { item, decision, .. } in predictions {
        let own = labels.iter().position(|label| label == item.label()).expect("a known label");
        confusion.counts[own][decision.class] += 1;
    }
    confusion
}

struct Validation {
    fold_of: Vec<usize>,
    /// Each fold's model, and the seconds that it took.
    models: Vec<(StlModel, f64)>,
}

pub(super) fn judge(
    trainer: &Trainer,
    setup: &Setup,
    model: &StlModel,
    folds: Option<usize>,
    seed: u64,
) -> Result<Findings> {
    let (mut warnings, labels) = (Vec::new(), &setup.all_labels);
    let validation = folds.map(|folds| cross_validate(trainer, setup, folds, seed, &mut warnings));
    let (validation, interruption) = unless_stopped(validation.transpose())?;
    let validation = validation.flatten();
    let training = predict(&setup.train.items, |_| model);
    let held_out = validation
        .as_ref()
        .map(|it| predict(&setup.train.items, |at| &it.models[it.fold_of[at]].0));
    let test = setup.test.as_ref().map(|test| predict(&test.items, |_| model));

    let mut folds = Vec::new();
    for (Validation { fold_of, models }, held_out) in validation.iter().zip(&held_out) {
        for (fold, (model, seconds)) in models.iter().enumerate() {
            let own = held_out.iter().zip(fold_of).filter(|it| *it.1 == fold).map(|it| it.0);
            let (error, primitives) = (confusion(own, labels).error(), primitives(&model.trees));
            tracing::debug!(fold = fold + 1, error, primitives, seconds, "validated");
            folds.push(Fold { error, primitives, seconds: *seconds });
        }
    }
    let (status, judged) = match (&test, &held_out) {
        (Some(test), _) => (Status::Tested, test),
        (_, Some(held_out)) => (Status::CrossValidated, held_out),
        _ if interruption.is_some() => (Status::Stopped, &training),
        _ => (Status::Untested, &training),
    };
    let (on_training, confusion) = (confusion(&training, labels), confusion(judged, labels));
    let error = match (status, setup.scope) {
        (Status::Untested | Status::Stopped, _) => None,
        (Status::CrossValidated, Scope::Traces { .. }) => {
            Some(folds.iter().map(|it| it.error).sum::<f64>() / folds.len() as f64)
        }
        // Folds of whole recordings differ in size.
        _ => Some(confusion.error()),
    };
    warnings.extend(weaknesses(trainer, setup, &on_training, &confusion));
    warnings
        .extend(setup.test.as_ref().and_then(|it| reach::of_long_traces(model, &it.recordings)));

    let mut traces = Traces::default();
    show(&mut traces, setup, &setup.train, Part::Training, &training, held_out.as_deref());
    for (source, test) in setup.test.iter().zip(&test) {
        show(&mut traces, setup, source, Part::Test, test, None);
    }
    let mistake = |it: &Prediction| Mistake {
        trace: it.item.example.name.clone(),
        label: it.item.label().into(),
        predicted: it.label().into(),
    };
    Ok(Findings {
        status,
        statement: format!(
            "{} {}",
            statement(status, setup, &confusion, folds.len()),
            recall_and_baseline(&confusion)
        ),
        warnings,
        error,
        training_error: on_training.error(),
        false_alarms: None,
        folds,
        confusion,
        misclassified: judged.iter().filter(|it| it.is_wrong()).map(mistake).collect(),
        traces,
        interruption,
    })
}

fn cross_validate(
    trainer: &Trainer,
    setup: &Setup,
    mut folds: usize,
    seed: u64,
    warnings: &mut Vec<String>,
) -> Result<Validation> {
    let items = &setup.train.items;
    let recordings = items.chunk_by(|a, b| a.recording == b.recording).count();
    let fold_of = match setup.scope {
        Scope::Windows(_) if recordings == 1 => {
            warnings.push("there is one recording, so the folds are stretches of it; on another recording the error may be higher".into());
            Vec::from_iter((0..items.len()).map(|item| item * folds / items.len()))
        }
        Scope::Windows(_) => {
            if recordings < folds {
                warnings.push(format!("a recording's windows stay in one fold, so there are {recordings} folds and not {folds}"));
                folds = recordings;
            }
            by_recording(items, &setup.classes, folds, seed)
        }
        _ => stratify(&setup.classes, folds, seed),
    };
    let train = |fold: usize| {
        // Nor may a window share samples with one that is held out.
        let own = || items.iter().zip(&fold_of).filter(|it| *it.1 == fold).map(|it| it.0.samples());
        let span = own().next().zip(own().next_back()).filter(|_| recordings == 1);
        let overlaps = |item: &Item| {
            span.as_ref().is_some_and(|(first, last)| {
                item.start < last.end && first.start < item.samples().end
            })
        };
        let (set, started) =
            (setup.training_set(|at| fold_of[at] != fold && !overlaps(&items[at])), Instant::now());
        let set = set.map_err(|it| {
            it.context(format!("fold {}", fold + 1))
                .with_help("set a shorter `window`, or more `folds`")
        })?;
        Ok((setup.model(trainer.train(&set, [fold + 1, folds])?)?, started.elapsed().as_secs_f64()))
    };
    Ok(Validation { models: (0..folds).map(train).collect::<Result<_>>()?, fold_of })
}

fn statement(status: Status, setup: &Setup, confusion: &Confusion, folds: usize) -> String {
    let tally = tally(confusion.wrong(), confusion.total(), setup.unit());
    let is_grouped = matches!(setup.scope, Scope::Windows(_)) && setup.train.recordings.len() > 1;
    match status {
        Status::Tested => format!("On the test set, it misclassifies {tally}."),
        Status::CrossValidated => format!(
            "In {folds}-fold cross-validation, models learned this way misclassified {tally} {}that they had not seen.",
            if is_grouped { "of recordings " } else { "" }
        ),
        Status::Untested => format!(
            "It misclassifies {tally} that it learned from. The error on new traces is unknown: set `evaluate.folds` or `data.test`."
        ),
        Status::Stopped => format!(
            "It misclassifies {tally} that it learned from. The error on new traces is unknown, because cross-validation was interrupted."
        ),
    }
}

/// Warns of labels that the model never gives, and of rare ones that it mostly misses.
fn weaknesses(
    trainer: &Trainer,
    setup: &Setup,
    on_training: &Confusion,
    judged: &Confusion,
) -> Vec<String> {
    let lower =
        pruning_option(&trainer.kind).map(|it| format!(", or a lower `{it}`")).unwrap_or_default();
    let largest = judged.found().map(|(.., size)| size).max().unwrap_or(0);
    let weakness = |(class, (label, found, size)): (usize, (&str, usize, usize))| {
        let is_rare = trainer.weighs_costs && 3 * size <= largest;
        let costs = is_rare.then(|| {
            format!(
                "; if missing it is dear, raise its cost under `evaluate.costs`, to about {}",
                largest / size.max(1)
            )
        });
        let costs =
            costs.filter(|_| size > 0 && setup.costs[class] * 2.0 < (largest / size) as f64);
        if on_training.counts.iter().all(|row| row[class] == 0) {
            let costs = costs.unwrap_or_default();
            return Some(format!(
                "the model labels no training trace `{label}`; that class may need more traces{lower}{costs}"
            ));
        }
        costs
            .filter(|_| 2 * found < size)
            .map(|costs| format!("the model misses most of `{label}`{costs}"))
    };
    judged.found().take(setup.labels.len()).enumerate().filter_map(weakness).collect()
}

fn show(
    traces: &mut Traces,
    setup: &Setup,
    source: &Source,
    part: Part,
    predictions: &[Prediction],
    held_out: Option<&[Prediction]>,
) {
    traces.cases.extend(predictions.iter().enumerate().map(|(at, it)| {
        Case {
            example: it.item.example.clone(),
            part,
            decision: it.decision.clone(),
            held_out: held_out
                .map(|all| &all[at])
                .filter(|it| it.is_wrong())
                .map(|it| (it.label().into(), it.because())),
        }
    }));
    let Scope::Windows(_) = setup.scope else { return };
    for own in held_out.unwrap_or(predictions).chunk_by(|a, b| a.item.recording == b.item.recording)
    {
        let mut stretches = Vec::new();
        for window in own {
            let samples = window.item.samples();
            let times = [samples.start, samples.end - 1].map(|it| setup.reading.signature.time(it));
            Stretch::extend(&mut stretches, times, window.label(), || Some(window.because()));
        }
        let example = source.recordings[own[0].item.recording].clone();
        traces.timelines.push(Timeline {
            example,
            part,
            is_held_out: held_out.is_some(),
            stretches,
        });
    }
}
