//! `surmise run`: has a job's outcome written and shown, whatever the job.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use surmise_engine::config::Pipeline;
use surmise_engine::jobs::{Assignment, Gauge, Observer, Plan, job_of};
use surmise_engine::outcome::{Outcome, Summary};
use surmise_engine::{Existing, JournalFile};
use surmise_report::Publisher;
use surmise_sdk::{Error, ErrorKind, Result};

use crate::cli::RunOptions;
use crate::exit::Exit;
use crate::terminal::println;
use crate::{printer, progress};

struct Desk<'a> {
    pipeline: &'a Pipeline,
    options: &'a RunOptions,
    publisher: OnceLock<Publisher>,
}

impl Desk<'_> {
    fn publisher(&self) -> &Publisher {
        self.publisher.get().expect("a job begins before it has an outcome")
    }

    fn journal(&self) -> Option<JournalFile> {
        let existing = match self.options {
            RunOptions { resume: true, .. } => Existing::Resume,
            RunOptions { fresh: true, .. } => Existing::Discard,
            _ => Existing::Refuse,
        };
        Some(JournalFile { path: self.publisher.get()?.journal()?, existing })
    }

    /// Writes and shows the outcome, and returns what interrupted its job.
    fn deliver(&self, outcome: Outcome) -> Result<Option<Error>> {
        let written = match (self.publisher().publish(&outcome), &outcome.interruption) {
            // The disk that fails now may well be what ended the run, which is the thing to report.
            (Err(error), Some(cause)) if cause.kind() != ErrorKind::Stopped => {
                tracing::warn!("{}", error.message());
                return Ok(outcome.interruption);
            }
            (written, _) => written?,
        };
        // A classifier's warnings are about its data, and were given before the work.
        let warnings = match &outcome.summary {
            Summary::Learned(summary) => &summary.warnings[..],
            Summary::Mined(summary) => &summary.warnings,
            Summary::Classified(_) => &[],
        };
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        written.notice.iter().for_each(|notice| tracing::warn!("{notice}"));
        println(match self.options.json {
            true => format!("{:#}", outcome.summary_json),
            false => printer::outcome(&outcome, &written),
        })?;
        Ok(outcome.interruption)
    }
}

impl Observer for Desk<'_> {
    fn watch(&self, gauge: Gauge) {
        progress::show(gauge);
    }

    fn begin(&self, plan: &Plan) -> Result<Option<JournalFile>> {
        let usual = || Path::new("out").join(self.pipeline.name());
        let folder = self.options.out.clone().unwrap_or_else(usual);
        let publisher = Publisher::open(folder, plan, self.options.resume)?;
        self.publisher.get_or_init(|| publisher);
        Ok(self.journal())
    }

    fn finished_model(&self) -> Option<PathBuf> {
        self.publisher().finished_model()
    }

    fn draft(&self, outcome: &Outcome) -> Result<()> {
        self.publisher().draft(outcome)
    }
}

pub(super) fn run(assignment: Assignment<'_>, options: &RunOptions) -> Result<Exit> {
    let desk = Desk { pipeline: assignment.pipeline, options, publisher: OnceLock::new() };
    let outcome = (job_of(assignment.pipeline)?.run)(Assignment { observer: &desk, ..assignment });
    progress::clear();
    let is_clean = !outcome.as_ref().is_ok_and(Outcome::has_violation);
    let (exit, ending) = match outcome.and_then(|outcome| desk.deliver(outcome)) {
        Ok(None) => return Ok(Exit::found_unless(is_clean)),
        Ok(Some(stop)) if stop.kind() == ErrorKind::Stopped => {
            (Some(if is_clean { Exit::Stopped } else { Exit::Found }), stop)
        }
        Ok(Some(error)) | Err(error) => (None, error),
    };
    let spoils_journal = ending.kind() == ErrorKind::Invalid
        || ending.help().is_some_and(|help| help.contains("`--fresh`"));
    if !spoils_journal && desk.journal().is_some_and(|journal| journal.has_records()) {
        tracing::info!("the journal holds every answer so far; `--resume` goes on from it");
    }
    exit.ok_or(ending)
}
