//! Judges an envelope: by its false alarms on healthy data that was held back, and on any test set.

use std::collections::BTreeSet;
use std::time::Instant;

use rayon::prelude::*;
use surmise_data::Example;
use surmise_sdk::Result;
use surmise_sdk::stl::host::{Event, Moment, Specification, Violations};
use surmise_sdk::stl::{Term, Trace};
use surmise_text::count;

use super::findings::{Findings, recall_and_baseline, tally, unless_stopped};
use super::folds::by_recording;
use super::items::part_of;
use super::labelling::labels_in;
use super::setup::Setup;
use super::sources::Source;
use super::trainer::Trainer;
use crate::model::{Question, StlModel};
use crate::outcome::classified::{Confusion, Fold, Mistake, Status};
use crate::outcome::traces::{Part, Stretch, Timeline, Traces};
use crate::signals::{reach, why};

const FOLDS: usize = 5;
/// More false alarms than this make an envelope a nuisance.
const TOLERABLE: f64 = 0.05;

/// What an envelope makes of one trace.
struct Alarms {
    at: Vec<bool>,
    stretches: Vec<Stretch>,
}

fn alarms(model: &StlModel, envelope: &Specification, trace: &Trace) -> Alarms {
    let (signature, mut alarms) =
        (&model.reading.signature, Alarms { at: Vec::new(), stretches: Vec::new() });
    let mut note = |event| {
        if let Event::Sample { time, cause } = event {
            alarms.at.push(cause.is_some());
            let label = &model.labels[usize::from(cause.is_some())];
            Stretch::extend(&mut alarms.stretches, [time; 2], label, || {
                cause.map(|it| why(&it).into())
            });
        }
    };
    let (mut violations, mut values) = (Violations::of_each_sample(envelope), Vec::new());
    for sample in 0..trace.samples() {
        values.clear();
        values.extend((0..signature.signals.len()).map(|signal| trace.signal(signal)[sample]));
        let moment = Moment { time: sample as f64 * signature.step, slack: 0.01 * signature.step };
        violations.push(moment, &values, &mut note);
    }
    violations.finish(note);
    alarms
}

fn alarms_in<'a>(model: &StlModel, traces: impl Iterator<Item = &'a Trace>) -> Result<Vec<Alarms>> {
    let envelope = model.envelope()?;
    Ok(Vec::from_iter(traces)
        .into_par_iter()
        .map(|trace| alarms(model, &envelope, trace))
        .collect())
}

/// The alarms on healthy data that each fold's envelope had not seen.
#[derive(Default)]
struct HeldBack {
    folds: Vec<Fold>,
    samples: usize,
    alarming: usize,
    alarms: usize,
    /// The positions of the items that raised one.
    items: Vec<usize>,
}

/// Whole recordings are held back if there are several. Otherwise it is the last third of the one, then its first.
fn hold_back(
    trainer: &Trainer,
    setup: &Setup,
    folds: Option<usize>,
    seed: u64,
) -> Result<HeldBack> {
    let (items, mut held) = (&setup.train.items, HeldBack::default());
    let recordings = items.chunk_by(|a, b| a.recording == b.recording).count();
    let folds = if recordings > 1 { folds.unwrap_or(FOLDS).min(recordings) } else { 2 };
    let fold_of = by_recording(items, &setup.classes, folds, seed);
    let total: usize = setup.traces.iter().map(Trace::samples).sum();
    for fold in 0..folds {
        let (third, mut before) = ([total - total / 3..total, 0..total / 3][fold % 2].clone(), 0);
        // For each item, the samples to learn from and those to judge.
        let ranges = Vec::from_iter(setup.traces.iter().zip(&fold_of).map(|(trace, &own)| {
            let (length, offset) = (trace.samples(), before);
            before += length;
            let [start, end] =
                [third.start, third.end].map(|it| it.saturating_sub(offset).min(length));
            match (recordings > 1, own == fold, fold) {
                (true, true, _) => (0..0, 0..length),
                (true, false, _) => (0..length, 0..0),
                (false, _, 0) => (0..start, start..length),
                (false, ..) => (end..length, 0..end),
            }
        }));
        let kept = (0..items.len()).filter(|&item| !ranges[item].0.is_empty());
        let part = |item: usize| {
            (part_of(&setup.traces[item], ranges[item].0.clone()), 0, items[item].recording)
        };
        let (set, started) = (setup.set_of(kept.map(part))?, Instant::now());
        let model = setup.model(trainer.train(&set, [fold + 1, folds])?)?;
        let (seconds, earlier) = (started.elapsed().as_secs_f64(), (held.samples, held.alarming));
        let judged = Vec::from_iter((0..items.len()).filter(|&item| !ranges[item].1.is_empty()));
        for (&item, alarms) in
            judged.iter().zip(alarms_in(&model, judged.iter().map(|&it| &items[it].example.trace))?)
        {
            let own = &alarms.at[ranges[item].1.clone()];
            let stretches = own.split(|is_alarm| !is_alarm).filter(|it| !it.is_empty());
            held.samples += own.len();
            held.alarming += stretches.clone().map(<[bool]>::len).sum::<usize>();
            held.alarms += stretches.count();
            if own.contains(&true) && !held.items.contains(&item) {
                held.items.push(item);
            }
        }
        let error = (held.alarming - earlier.1) as f64 / (held.samples - earlier.0).max(1) as f64;
        held.folds.push(Fold { error, primitives: model.bounds(), seconds });
    }
    held.items.sort_unstable();
    Ok(held)
}

pub(super) fn judge(
    trainer: &Trainer,
    setup: &Setup,
    model: &StlModel,
    folds: Option<usize>,
    seed: u64,
) -> Result<Findings> {
    let (held, interruption) = unless_stopped(hold_back(trainer, setup, folds, seed))?;
    let (mut traces, items) = (Traces::default(), &setup.train.items);
    let mut show = |source: &Source, part| -> Result<Vec<Vec<bool>>> {
        let all = alarms_in(model, source.recordings.iter().map(|it| &it.trace))?.into_iter();
        let shown = all.zip(&source.recordings).map(|(Alarms { at, stretches }, example)| {
            let mut example = example.clone();
            let labels =
                example.spans.iter_mut().map(|it| &mut it.label).chain([&mut example.label]);
            labels
                .flatten()
                .for_each(|it| *it = setup.labels[usize::from(*it != setup.normal)].clone());
            traces.timelines.push(Timeline { example, part, is_held_out: false, stretches });
            at
        });
        Ok(shown.collect())
    };
    let (on_training, mut confusion) =
        (show(&setup.train, Part::Training)?, Confusion::new(&setup.labels));
    for &is_alarm in items.iter().flat_map(|item| &on_training[item.recording][item.samples()]) {
        confusion.counts[0][usize::from(is_alarm)] += 1;
    }
    let (training_error, mut warnings, mut misclassified) =
        (confusion.error(), Vec::new(), Vec::new());
    let (mut status, mut error) = (Status::Stopped, None);
    let mut statement =
        "The false alarms to expect are unknown, because the run was interrupted.".to_string();
    if let Some(held) = &held {
        confusion.counts[0] = vec![held.samples - held.alarming, held.alarming];
        misclassified = held
            .items
            .iter()
            .map(|&item| mistake(&items[item].example, &setup.labels, 0))
            .collect();
        (status, error, statement) =
            (Status::CrossValidated, Some(confusion.error()), expectation(held, setup));
        if confusion.error() > TOLERABLE {
            warnings.push("the healthy data differs from part to part, so expect many false alarms; record for longer, or leave out a signal that drifts".into());
        }
    }
    warnings.extend(open_sides(model));
    let false_alarms = error;
    if let Some(test) = &setup.test {
        let unit;
        (confusion, misclassified, unit) =
            tested(setup, &test.recordings, &show(test, Part::Test)?);
        let (own, normal) = (labels_in(&test.recordings), &setup.normal);
        if own.len() > 1 && !own.contains(normal.as_str()) {
            warnings.push(format!(
                "{}: nothing is labelled `{normal}`, so all of it counts as anomalies; name the healthy label with `normal` under [data]",
                test.path.display()
            ));
        }
        let outlasting = test.recordings.iter().find(|it| {
            reach::end_of_runs(model)
                .is_some_and(|end| model.vocabulary().time(it.trace.samples()) > end)
        });
        warnings.extend(outlasting.map(|it| reach::of_long_run(&it.name)));
        if own.is_empty() {
            warnings.push(format!(
                "{}: the test data has no labels, and was taken as healthy",
                test.path.display()
            ));
        }
        let tally = tally(confusion.wrong(), confusion.total(), unit);
        statement = format!(
            "{statement} On the test set, it misclassifies {tally}. {}",
            recall_and_baseline(&confusion)
        );
        (status, error) = (Status::Tested, Some(confusion.error()));
    }
    let folds = held.map(|it| it.folds).unwrap_or_default();
    Ok(Findings {
        status,
        statement,
        warnings,
        error,
        training_error,
        false_alarms,
        folds,
        confusion,
        misclassified,
        traces,
        interruption,
    })
}

/// Warns of signals that may grow or fall without an alarm.
fn open_sides(model: &StlModel) -> Vec<String> {
    let formula = model.trees[0].formula(0);
    let levels = Question::all_of(&formula).into_iter().filter_map(|it| match it.term {
        Term::Signal(signal) => Some((*signal, it.is_above())),
        _ => None,
    });
    let bounded = BTreeSet::from_iter(levels);
    let warning = |(signal, name): (usize, &String)| {
        let side = match [true, false].map(|is_lower| bounded.contains(&(signal, is_lower))) {
            [true, false] => "an upper",
            [false, true] => "a lower",
            _ => return None,
        };
        Some(format!(
            "`{name}` moves only one way, as a counter does, and did not get {side} bound"
        ))
    };
    model.vocabulary().signals.iter().enumerate().filter_map(warning).collect()
}

fn expectation(
    HeldBack { samples, alarming, alarms, items, .. }: &HeldBack,
    setup: &Setup,
) -> String {
    let stretches = match (alarms, setup.train.recordings.len()) {
        (0, _) => String::new(),
        (_, 1) => format!(", in {}", count(*alarms, "burst")),
        (_, all) => format!(", in {} of {}", items.len(), count(all, "recording")),
    };
    format!(
        "Bounds learned this way raised false alarms on {} that were held back{stretches}. Expect as many while the \
         machine runs as it did, and more in any state that the data does not show.",
        tally(*alarming, *samples, "healthy sample")
    )
}

fn mistake(example: &Example, labels: &[String], class: usize) -> Mistake {
    Mistake {
        trace: example.name.clone(),
        label: labels[class].clone(),
        predicted: labels[1 - class].clone(),
    }
}

/// By whole traces if some are labelled as faulty throughout and none row by row, and otherwise by samples.
fn tested(
    setup: &Setup,
    recordings: &[Example],
    alarms: &[Vec<bool>],
) -> (Confusion, Vec<Mistake>, &'static str) {
    let class =
        |label: &Option<String>| usize::from(label.as_ref().is_some_and(|it| *it != setup.normal));
    let is_whole = recordings.iter().all(|it| it.spans.is_empty())
        && recordings.iter().any(|it| class(&it.label) == 1);
    let (mut confusion, mut mistakes) = (Confusion::new(&setup.labels), Vec::new());
    for (example, alarms) in recordings.iter().zip(alarms) {
        let mut own = [[0; 2]; 2];
        let mut count = |label, alarms: &[bool]| {
            alarms.iter().for_each(|&it| own[class(label)][usize::from(it)] += 1)
        };
        match example.spans.is_empty() {
            true if is_whole => count(&example.label, &[alarms.contains(&true)]),
            true => count(&example.label, alarms),
            false => example
                .spans
                .iter()
                .filter(|it| it.label.is_some())
                .for_each(|it| count(&it.label, &alarms[it.samples.clone()])),
        }
        for class in 0..2 {
            (0..2).for_each(|given| confusion.counts[class][given] += own[class][given]);
            mistakes.extend(
                (own[class][1 - class] > own[class][class])
                    .then(|| mistake(example, &setup.labels, class)),
            );
        }
    }
    (confusion, mistakes, if is_whole { "trace" } else { "sample" })
}
