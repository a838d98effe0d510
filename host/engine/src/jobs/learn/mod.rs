//! The `learn` job, and the commands that put questions to its system.

mod challenge;
mod dictionary;
mod drafts;
mod evidence;
mod example_files;
mod guesses;
mod history;
mod inquiry;
mod query;
mod replay;
mod rounds;
mod run;
mod sentry;
mod settings;
mod setup;
mod splinters;
mod task;
mod trust;
mod verify;

use std::time::Instant;

use surmise_sdk::{ErrorKind, Result};

use self::inquiry::Inquiry;
pub use self::query::{Exchanged, query};
pub use self::replay::{Replay, Trial, answers, replay};
use self::run::Run;
use self::setup::Setup;
use self::trust::Trust;
pub use self::verify::{Verdict, Verification, verify};
use super::job::{Assignment, Job, Plan};
use crate::outcome::Outcome;
use crate::outcome::learned::Status;
use crate::teacher::{Existing, Journal};

pub(super) const JOB: Job = Job { name: settings::JOB_NAME, schema: settings::schema, check, run };

fn check(assignment: Assignment<'_>) -> Result<String> {
    let (mut setup, mut symbols) = Setup::new(assignment, None)?;
    let (learner, tester) = (setup.learner()?.kind, setup.tester(&mut symbols)?.kind);
    Ok(format!("oracle `{}`, learner `{learner}`, tester `{tester}`", setup.oracle.kind))
}

fn run(assignment: Assignment<'_>) -> Result<Outcome> {
    let (Assignment { pipeline, observer, .. }, started) = (assignment, Instant::now());
    let (mut setup, mut symbols) = Setup::new(assignment, None)?;
    let (learner, tester) = (setup.learner()?.kind, setup.tester(&mut symbols)?.kind);
    let file = observer.begin(&Plan {
        yields_automaton: true,
        wants_journal: !setup.description.white_box,
        inputs: pipeline.named_files(&["prior", "accept", "reject", "tokens"]),
        priors: setup.settings.prior.iter().map(|prior| pipeline.folder().join(prior)).collect(),
    })?;
    let (mut journal, mut doubt) = (None, None);
    if let Some(file) = &file {
        let journal =
            journal.insert(Journal::open(file, setup.identity(&pipeline.secrets), &symbols)?);
        doubt = journal.recheck(
            &*setup.oracle.component,
            &symbols,
            setup.task.word_length,
            &setup.counts,
            &setup.control,
        )?;
    }
    let run = Run {
        name: pipeline.name(),
        seed: pipeline.seed(),
        workers: setup.settings.workers,
        word_length: setup.task.word_length,
        oracle: setup.oracle.kind.clone(),
        learner,
        tester,
        builder: setup.builder.clone(),
        secrets: pipeline.secrets.clone(),
        started,
        counts: setup.counts.clone(),
        doubt,
    };
    let _run = tracing::info_span!(
        "run",
        pipeline = run.name,
        seed = run.seed,
        oracle = run.oracle,
        learner = run.learner,
        tester = run.tester
    )
    .entered();
    let mut inquiry = Inquiry::new(setup, symbols, journal);
    observer.watch(inquiry.gauge());
    let history = inquiry.history.clone();
    let ending = drafts::keep_while(&run, &history, observer, || rounds::learn(&mut inquiry))
        .and_then(|trust| inquiry.review().map(|()| trust));

    let (trust, interruption) = match ending {
        Ok(trust) => (trust, None),
        Err(error) => {
            if let Some(path) = observer.finished_model() {
                inquiry.warn_if_refuted(&path);
            }
            let reason = surmise_text::headline(error.message());
            let rests_on_tests = error.kind() == ErrorKind::Stopped;
            (Trust { rests_on_tests, ..Trust::none(Status::Stopped, reason) }, Some(error))
        }
    };
    let is_resumed = file.is_some_and(|file| file.existing == Existing::Resume);
    match (run.outcome(history.snapshot(), trust), interruption) {
        (Ok(outcome), interruption) if outcome.has_violation() => {
            Ok(Outcome { interruption, ..outcome })
        }
        // With nothing to show for it, a failed or resumed run leaves an earlier run's files alone.
        (Ok(Outcome { model: None, .. }) | Err(_), Some(error))
            if error.kind() != ErrorKind::Stopped || is_resumed =>
        {
            Err(error)
        }
        (outcome, interruption) => Ok(Outcome { interruption, ..outcome? }),
    }
}
