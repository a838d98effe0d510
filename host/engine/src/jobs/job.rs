//! What a job is given, and what it tells its caller on the way.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use surmise_sdk::Result;

use crate::config::Pipeline;
use crate::control::Cancel;
use crate::outcome::Outcome;
use crate::registry::Registry;
use crate::teacher::JournalFile;

#[derive(Clone, Copy)]
pub struct Job {
    pub name: &'static str,
    pub schema: fn() -> Value,
    /// Builds every component without touching the system, and says what a run would use.
    pub check: fn(Assignment<'_>) -> Result<String>,
    /// An error means that there is nothing to show. A run that fails later has an outcome that says so.
    pub run: fn(Assignment<'_>) -> Result<Outcome>,
}

#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    pub pipeline: &'a Pipeline,
    pub registry: &'a Arc<Registry>,
    pub cancel: &'a Cancel,
    pub observer: &'a dyn Observer,
}

pub trait Observer: Sync {
    /// From now on, the gauge says how far the job has come.
    fn watch(&self, _gauge: Gauge) {}

    /// The pipeline has been found fit, and the work is about to begin. Returns where to keep the journal.
    fn begin(&self, _plan: &Plan) -> Result<Option<JournalFile>> {
        Ok(None)
    }

    /// An earlier run's finished model, which stays in place unless this run finishes too.
    fn finished_model(&self) -> Option<PathBuf> {
        None
    }

    /// The best so far, from a thread of the job's.
    fn draft(&self, _outcome: &Outcome) -> Result<()> {
        Ok(())
    }
}

/// Observes nothing.
impl Observer for () {}

/// What a run is going to produce.
#[derive(Default)]
pub struct Plan {
    pub yields_automaton: bool,
    /// A white box's answers are not worth keeping.
    pub wants_journal: bool,
    /// The files that the pipeline reads, and that the run must leave as they are.
    pub inputs: Vec<PathBuf>,
    /// The earlier models that it starts from, which a finished one may replace.
    pub priors: Vec<PathBuf>,
}

pub type Gauge = Arc<dyn Fn() -> Progress + Send + Sync>;

#[derive(Clone, Copy)]
pub enum Progress {
    Reading,
    Questioning {
        is_testing: bool,
        states: u64,
        queries: u64,
    },
    /// Round 0 trains the model, and each later one a fold. `share` is how much of it is done.
    Training {
        round: usize,
        folds: usize,
        share: f64,
    },
    /// The model is mined first, and then one from part of the log, to estimate its error.
    Mining {
        events: u64,
        is_estimating: bool,
        share: f64,
    },
}
