//! Hands the observer the best model while a run goes on.
//!
//! Invariant: it changes nothing that the run can see, so the queries do not depend on when it wakes.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use surmise_sdk::Result;
use surmise_sdk::host::catch;

use super::history::History;
use super::run::Run;
use super::trust::Trust;
use crate::jobs::job::Observer;
use crate::outcome::learned::Status;

struct Tuning {
    /// A shorter run writes no draft.
    pause: Duration,
    /// A pause is also this many times the work before it, so drafts take 1% of a core at most.
    pause_per_work: u32,
    /// While only the counts have changed, a draft is written after this many pauses.
    pauses_unchanged: u32,
}

const TUNING: Tuning =
    Tuning { pause: Duration::from_secs(1), pause_per_work: 100, pauses_unchanged: 5 };

/// Does the work, and makes drafts beside it. A thread of their own keeps them coming during a long query.
pub(super) fn keep_while<T>(
    run: &Run,
    history: &History,
    observer: &dyn Observer,
    work: impl FnOnce() -> T,
) -> T {
    std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel();
        scope.spawn(move || {
            if let Err(error) = catch("Surmise", || keep(run, history, observer, &ended)) {
                tracing::warn!("no more is saved until the run ends: {}", error.message());
            }
        });
        work()
    })
}

fn keep(run: &Run, history: &History, observer: &dyn Observer, ended: &Receiver<()>) -> Result<()> {
    let (mut pause, mut saved, mut unchanged) = (TUNING.pause, None, 0);
    while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        let (start, mut so_far) = (Instant::now(), history.snapshot());
        history.wish_for_guess();
        so_far.best = so_far.offered.take().or(so_far.best);
        let Some(best) = &mut so_far.best else { continue };
        let version = Some((so_far.curve.len(), best.standing, best.hypothesis.state_count()));
        unchanged = if version == saved { unchanged + 1 } else { 0 };
        if unchanged % TUNING.pauses_unchanged != 0 {
            continue;
        }
        if let Some(own) =
            best.hypothesis.detached(&best.symbols, |config| run.builder.algebra(config))?
        {
            best.hypothesis = Arc::new(own);
        }
        let trust = Trust::none(Status::Running, "the run had not ended when this was written");
        observer.draft(&run.outcome(so_far, trust)?)?;
        (saved, pause) = (version, TUNING.pause.max(start.elapsed() * TUNING.pause_per_work));
    }
    Ok(())
}
