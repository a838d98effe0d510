//! The `classify` job: from labelled signals to a formula.

mod findings;
mod folds;
mod healthy;
mod items;
mod labelled;
mod labelling;
mod settings;
mod setup;
mod sources;
mod suspects;
mod trainer;

use std::time::Instant;

use surmise_sdk::Result;
use surmise_sdk::files::Caveats;

use self::settings::Settings;
use self::setup::Setup;
use self::trainer::{Trainer, primitives};
use super::job::{Assignment, Job, Plan};
use crate::config::schema;
use crate::model::Model;
use crate::outcome::classified::Summary;
use crate::outcome::{self, Outcome};

const NAME: &str = "classify";
pub(super) const JOB: Job =
    Job { name: NAME, schema: || schema::of_job::<Settings>(NAME), check, run };

fn check(assignment: Assignment<'_>) -> Result<String> {
    let settings: Settings = assignment.pipeline.settings((JOB.schema)())?;
    let Trainer { kind, bounds_healthy_data, .. } = Trainer::new(assignment, &settings)?;
    let setup = Setup::new(assignment.pipeline, &settings, bounds_healthy_data)?;
    setup.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(format!("classifier `{kind}`, {}", setup.description()))
}

fn run(assignment: Assignment<'_>) -> Result<Outcome> {
    let (Assignment { pipeline, observer, .. }, started) = (assignment, Instant::now());
    let settings: Settings = pipeline.settings((JOB.schema)())?;
    let trainer = Trainer::new(assignment, &settings)?;
    let _run = tracing::info_span!(
        "run",
        pipeline = pipeline.name(),
        seed = pipeline.seed(),
        classifier = trainer.kind
    )
    .entered();
    observer.watch(trainer.gauge());
    let setup = Setup::new(pipeline, &settings, trainer.bounds_healthy_data)?;
    setup.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    observer.begin(&Plan { inputs: pipeline.named_files(&[]), ..Plan::default() })?;

    // The model comes before the folds, so that an interrupt leaves it.
    let asked = settings.evaluate.folds;
    let model =
        setup.model(trainer.train(&setup.training_set(|_| true)?, [0, asked.unwrap_or(0)])?)?;
    let judge = if trainer.bounds_healthy_data { healthy::judge } else { labelled::judge };
    let found = judge(&trainer, &setup, &model, asked, pipeline.seed())?;
    found.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));

    let confusion = found.confusion;
    let recall = confusion.found().filter(|&(.., size)| size > 0);
    let costs = confusion
        .found()
        .zip(&setup.costs)
        .map(|((_, right, size), cost)| (size - right) as f64 * cost);
    let formula = |(label, formula): &(&str, _)| {
        (label.to_string(), model.derived.specification(formula).into())
    };
    let summary = Summary {
        pipeline: NAME,
        name: pipeline.name(),
        status: found.status,
        statement: found.statement,
        warnings: [&setup.warnings[..], &found.warnings].concat(),
        error: found.error,
        training_error: found.training_error,
        recall: recall
            .map(|(label, right, size)| (label.into(), (right as f64 / size as f64).into()))
            .collect(),
        baseline_error: confusion.baseline().1,
        cost: (!settings.evaluate.costs.is_empty())
            .then(|| costs.sum::<f64>() / confusion.total() as f64),
        false_alarms: found.false_alarms,
        primitives: if trainer.bounds_healthy_data {
            model.bounds()
        } else {
            primitives(&model.trees)
        },
        seconds: started.elapsed().as_secs_f64(),
        folds: found.folds,
        formulas: model.formulas().iter().map(formula).collect(),
        traces: setup.classes.len(),
        data: setup.description(),
        seed: pipeline.seed(),
        classifier: trainer.kind.clone(),
        confusion,
        misclassified: found.misclassified,
    };
    let summary = outcome::Summary::Classified(summary);
    let outcome = Outcome::new(
        Some(Model::Stl(model.into())),
        Caveats::default(),
        summary,
        &pipeline.secrets,
    )?;
    Ok(Outcome { traces: found.traces, interruption: found.interruption, ..outcome })
}
