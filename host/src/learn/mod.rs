//! The `learn` pipeline, and the commands that put questions to its system.

mod hypothesis;
pub(crate) mod query;
mod rounds;
mod settings;
mod setup;
mod summary;
pub(crate) mod verify;

use std::sync::Arc;
use std::time::Instant;

use surmise_sdk::{ErrorKind, Result};

use self::rounds::{Rounds, Trust};
pub(crate) use self::settings::Settings;
pub(crate) use self::setup::Setup;
use self::summary::{Status, Summary};
use crate::cli::RunOptions;
use crate::config::Pipeline;
use crate::control::Control;
use crate::model::Automaton;
use crate::output::OutputFolder;
use crate::progress::Progress;
use crate::registry::Registry;
use crate::teacher::{Counts, Existing, Phase};
use crate::terminal::{count, println};
use crate::{Exit, report};

const JOURNAL: &str = "journal.jsonl";
const MODEL_FILES: [&str; 3] = ["model.json", "model.dot", "report.html"];

/// Builds every component, and says what a run would use.
pub(crate) fn check(pipeline: &Pipeline, registry: &Arc<Registry>) -> Result<String> {
    let mut setup = Setup::new(pipeline, registry, None)?;
    let (learner, tester) = (setup.learner()?.kind, setup.tester()?.kind);
    Ok(format!("oracle `{}`, learner `{learner}`, tester `{tester}`", setup.oracle.kind))
}

pub(crate) fn run(
    pipeline: &Pipeline,
    registry: &Arc<Registry>,
    options: &RunOptions,
) -> Result<Exit> {
    let started = Instant::now();
    let mut setup = Setup::new(pipeline, registry, None)?;
    let (learner, tester) = (setup.learner()?.kind, setup.tester()?.kind);
    let folder = OutputFolder::open(pipeline, options)?;
    let mut teacher = setup.teacher();
    let journalled = !setup.description.white_box;
    if journalled {
        let existing = if options.resume {
            Existing::Resume
        } else if options.fresh {
            Existing::Discard
        } else {
            Existing::Refuse
        };
        teacher.keep_journal(&folder.path().join(JOURNAL), existing, setup.identity())?;
    }

    let _run = tracing::info_span!(
        "run",
        pipeline = pipeline.name(),
        seed = pipeline.seed(),
        oracle = setup.oracle.kind,
        learner,
        tester
    )
    .entered();
    let counts = teacher.counts().clone();
    let progress = show_progress(&setup.control, &counts);
    let mut rounds = Rounds::new(&mut setup, teacher);
    let outcome = rounds.run();
    drop(progress);
    let model = rounds
        .best
        .as_ref()
        .map(|best| hypothesis::spell(best, rounds.teacher.symbols(), &rounds.setup.builder))
        .transpose();
    let (Trust { status, statement, mut warnings }, failure) = match outcome {
        Ok(trust) => (trust, None),
        // With nothing to show for it, a failed or resumed run leaves an earlier run's files alone.
        Err(error)
            if (error.kind() != ErrorKind::Stopped || options.resume)
                && !matches!(model, Ok(Some(_))) =>
        {
            return Err(error);
        }
        Err(error) => {
            let statement = error.message().lines().next().unwrap_or_default().into();
            (
                Trust { status: Status::Stopped, statement, warnings: Vec::new() },
                Some(error).filter(|error| error.kind() != ErrorKind::Stopped),
            )
        }
    };
    let model = model?;
    warnings.append(&mut rounds.warnings);
    warnings.extend(flakiness(&counts));
    let summary = Summary {
        pipeline: "learn",
        name: pipeline.name(),
        status,
        statement,
        warnings,
        states: model.as_ref().map_or(0, Automaton::state_count),
        total: counts.total(),
        equivalence_queries: rounds.equivalence_queries,
        seconds: started.elapsed().as_secs_f64(),
        replayed: counts.replayed(),
        learning: counts.of(Phase::Learning),
        testing: counts.of(Phase::Testing),
        conflicts: counts.conflicts(),
        restarts: counts.restarts(),
        seed: pipeline.seed(),
        workers: rounds.setup.settings.workers,
        oracle: rounds.setup.oracle.kind.clone(),
        learner,
        tester,
        curve: summary::thinned(&rounds.curve),
    };
    publish(&summary, model.as_ref(), &folder, journalled, options.json)?;
    if journalled && status == Status::Stopped {
        tracing::info!("the journal holds every answer so far; `--resume` goes on from it");
    }
    failure.map_or(Ok(if status == Status::Stopped { Exit::Stopped } else { Exit::Done }), Err)
}

fn show_progress(control: &Arc<Control>, counts: &Arc<Counts>) -> Progress {
    let (control, counts) = (control.clone(), counts.clone());
    Progress::show(move || {
        let phase = if counts.phase() == Phase::Learning { "learning" } else { "testing " };
        format!(
            "{phase} {}, {}",
            count(control.progress().0, "state"),
            count(counts.total().queries, "query")
        )
    })
}

fn flakiness(counts: &Counts) -> impl Iterator<Item = String> {
    let votes = (counts.conflicts() > 0).then(|| {
        format!(
            "the system contradicted itself {}; votes settled that",
            count(counts.conflicts(), "time")
        )
    });
    let restarts = (counts.restarts() > 0).then(|| {
        format!("the system was lost and opened again {}", count(counts.restarts(), "time"))
    });
    votes.into_iter().chain(restarts)
}

fn publish(
    summary: &Summary,
    model: Option<&Automaton>,
    folder: &OutputFolder,
    journalled: bool,
    as_json: bool,
) -> Result<()> {
    let [json_file, dot_file, report_file] = MODEL_FILES;
    if let Some(model) = model {
        folder.write(json_file, &model.to_json()?)?;
        folder.write(dot_file, &model.to_dot())?;
    } else {
        MODEL_FILES.iter().try_for_each(|name| folder.remove(name))?;
    }
    let saved = folder.write_summary(summary)?;
    if let Some(model) = model {
        folder.write(report_file, &report::automaton_page(model, Some(&saved))?)?;
    }
    for warning in &summary.warnings {
        tracing::warn!("{warning}");
    }
    let model_files = MODEL_FILES.into_iter().filter(|_| model.is_some());
    let files: Vec<&str> =
        model_files.chain(["summary.json"]).chain(journalled.then_some(JOURNAL)).collect();
    println(if as_json { format!("{saved:#}") } else { summary.text(model, folder.path(), &files) })
}
