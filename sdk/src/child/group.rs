//! A child and its descendants.
//!
//! The leader is reaped only after the last signal to its group, so that the group's id cannot have
//! passed to a stranger.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use crate::bridge::orphans::Watchdog;

pub(super) struct Group {
    pub(super) leader: Child,
    watchdog: Arc<Watchdog>,
}

impl Group {
    pub(super) fn spawn(mut command: Command, watchdog: Arc<Watchdog>) -> io::Result<Self> {
        let leader = command.spawn()?;
        watchdog.enlist(Pid::from_child(&leader));
        Ok(Self { leader, watchdog })
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.leader)
    }

    pub(super) fn signal(&self, signal: Signal) {
        // It fails only if nothing is left to signal.
        let _ = kill_process_group(self.id(), signal);
    }

    /// How the leader ended, if it does so within `patience`.
    pub(super) fn status(&self, patience: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
            if let Ok(Some(status)) = waitid(WaitId::Pid(self.id()), options) {
                let raw =
                    status.terminating_signal().or(status.exit_status().map(|code| code << 8));
                return raw.map(ExitStatus::from_raw);
            }
            let waited = start.elapsed();
            if waited >= patience {
                return None;
            }
            std::thread::sleep(
                (waited / 4).clamp(Duration::from_micros(10), Duration::from_millis(10)),
            );
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        // The leader may have moved to another group.
        let _ = self.leader.kill();
        self.watchdog.release(self.id());
        let _ = self.leader.wait();
    }
}
