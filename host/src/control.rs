//! What every thread of a run shares: the reasons to stop, and the progress so far.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag::{register, register_conditional_shutdown};
use surmise_sdk::{Error, Result};

use crate::Exit;

#[derive(Default)]
pub(crate) struct Control {
    interrupted: Arc<AtomicBool>,
    deadline: Option<Instant>,
    done: AtomicU64,
    total: AtomicU64,
}

impl Control {
    /// Starts the clock. From now on the first Ctrl-C asks the run to stop, and the second exits at once.
    pub(crate) fn start(time_limit: Option<Duration>) -> Result<Arc<Self>> {
        let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
        let control = Self { deadline, ..Self::default() };
        let flag = || control.interrupted.clone();
        // `timeout` sends SIGTERM twice, to the process and to its group, so that never means "at once".
        register_conditional_shutdown(SIGINT, Exit::Stopped as i32, flag())
            .and_then(|_| register(SIGINT, flag()))
            .and_then(|_| register(SIGTERM, flag()))
            .map_err(|cause| Error::failed(format!("cannot catch signals: {cause}")))?;
        Ok(Arc::new(control))
    }

    /// Why the run must stop, once it must.
    pub(crate) fn cancelled(&self) -> Option<&'static str> {
        if self.interrupted.load(Relaxed) {
            return Some("the run was interrupted");
        }
        self.deadline
            .filter(|&deadline| Instant::now() >= deadline)
            .map(|_| "the time limit was reached")
    }

    /// Fails with `Stopped` once the run must stop.
    pub(crate) fn check(&self) -> Result<()> {
        self.cancelled().map_or(Ok(()), |reason| Err(Error::stopped(reason)))
    }

    pub(crate) fn set_progress(&self, done: u64, total: Option<u64>) {
        self.done.store(done, Relaxed);
        self.total.store(total.unwrap_or(0), Relaxed);
    }

    /// A learner's states so far, or a classifier's steps and their total.
    pub(crate) fn progress(&self) -> (u64, Option<u64>) {
        (self.done.load(Relaxed), Some(self.total.load(Relaxed)).filter(|&total| total > 0))
    }
}
