//! The `classify` job: from labelled signals to a formula.

mod evaluate;
mod settings;
mod setup;
mod trainer;

use std::time::Instant;

use surmise_sdk::files::Caveats;
use surmise_sdk::{ErrorKind, Result};
use surmise_text::count;

use self::evaluate::Predictions;
use self::settings::Settings;
use self::setup::Setup;
use self::trainer::{Trainer, primitives};
use super::job::{Assignment, Job, Plan};
use crate::config::schema;
use crate::model::{Model, StlModel};
use crate::outcome::classified::{Status, Summary};
use crate::outcome::{self, Outcome, Traces};
use crate::registry::pruning_option;

const NAME: &str = "classify";
pub(super) const JOB: Job =
    Job { name: NAME, schema: || schema::of_job::<Settings>(NAME), check, run };

fn check(assignment: Assignment<'_>) -> Result<String> {
    let settings: Settings = assignment.pipeline.settings((JOB.schema)())?;
    let kind = Trainer::new(assignment, &settings)?.kind;
    let setup = Setup::new(assignment.pipeline, &settings)?;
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
    let setup = Setup::new(pipeline, &settings)?;
    setup.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    observer.begin(&Plan { inputs: pipeline.named_files(&[]), ..Plan::default() })?;

    // The model comes before the folds, so that an interrupt leaves it.
    let model = StlModel {
        trees: trainer.train(&setup, 0, |_| true)?,
        signature: setup.train.signature.clone(),
        interpolation: settings.data.reading.interpolation.unwrap_or_default(),
        columns: setup.columns.clone(),
        labels: setup.labels.clone(),
        positive: setup.positive,
    };
    let (validation, interruption) = match settings
        .evaluate
        .folds
        .map(|folds| trainer.cross_validate(&setup, folds, pipeline.seed()))
        .transpose()
    {
        Err(error) if error.kind() == ErrorKind::Stopped => (None, Some(error)),
        outcome => (outcome?, None),
    };
    let (folds, held_out) = validation.unwrap_or_default();

    let training = Predictions::new(&model.trees, &model.labels, &setup.train.examples);
    let test = setup
        .test
        .as_ref()
        .map(|test| Predictions::new(&model.trees, &model.labels, &test.examples));
    let (status, judged, error) = match &test {
        Some(test) => (Status::Tested, test, Some(test.error())),
        None if interruption.is_some() => (Status::Stopped, &training, None),
        None if folds.is_empty() => (Status::Untested, &training, None),
        None => (
            Status::CrossValidated,
            &held_out,
            Some(folds.iter().map(|fold| fold.error).sum::<f64>() / folds.len() as f64),
        ),
    };
    let is_predicted = |label: &&String| training.0.iter().any(|(_, predicted)| predicted == label);
    let lower = pruning_option(&trainer.kind)
        .map(|option| format!(", or a lower `{option}`"))
        .unwrap_or_default();
    let unlearned: Vec<String> = model.labels.iter().filter(|label| !is_predicted(label))
        .map(|label| format!("the model labels no training trace `{label}`; that class may need more traces{lower}"))
        .inspect(|warning| tracing::warn!("{warning}"))
        .collect();
    let summary = Summary {
        pipeline: NAME,
        name: pipeline.name(),
        status,
        statement: statement(status, judged, folds.len()),
        warnings: [&setup.warnings[..], &unlearned].concat(),
        error,
        training_error: training.error(),
        primitives: primitives(&model.trees),
        seconds: started.elapsed().as_secs_f64(),
        folds,
        formulas: model
            .formulas()
            .iter()
            .map(|(label, formula)| (label.to_string(), formula.to_text(&model.signature).into()))
            .collect(),
        traces: setup.classes.len(),
        data: setup.description(),
        seed: pipeline.seed(),
        classifier: trainer.kind.clone(),
        confusion: judged.confusion(setup.all_labels.clone()),
        misclassified: judged.mistakes(),
    };
    let misclassified = judged.wrong().map(|&(example, _)| example.clone()).collect();
    let traces = Traces { training: setup.train.examples, misclassified };
    let summary = outcome::Summary::Classified(summary);
    let outcome =
        Outcome::new(Some(Model::Stl(model)), Caveats::default(), summary, &pipeline.secrets)?;
    Ok(Outcome { traces, interruption, ..outcome })
}

fn statement(status: Status, judged: &Predictions, folds: usize) -> String {
    let tally = format!(
        "{} of {} ({:.1}%)",
        judged.wrong().count(),
        count(judged.0.len(), "trace"),
        100.0 * judged.error()
    );
    match status {
        Status::Tested => format!("On the test set, it misclassifies {tally}."),
        Status::CrossValidated => format!(
            "In {folds}-fold cross-validation, models learned this way misclassified {tally} that they had not seen."
        ),
        Status::Untested => format!(
            "It misclassifies {tally} that it learned from. The error on new traces is unknown: set `evaluate.folds` or `data.test`."
        ),
        Status::Stopped => format!(
            "It misclassifies {tally} that it learned from. The error on new traces is unknown, because cross-validation was interrupted."
        ),
    }
}
