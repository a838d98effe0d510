//! A child that stays up while a thread of its own collects its log.

use std::io::{self, PipeReader, PipeWriter};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use rustix::process::Signal;

use super::group::Group;
use super::quote::with_log;
use super::{Program, nonblocking};
use crate::Result;
use crate::bridge::orphans;

/// How long a child gets to exit by itself before it is treated more harshly.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// At least this much of the end of a child's log is kept.
const LOG_BYTES: usize = 32 * 1024;

/// A running program. Dropping it sends its process group `SIGTERM` and, a second later, `SIGKILL`.
pub struct Running {
    pub(super) group: Group,
    pub(super) program: Program,
    log: Arc<Log>,
    /// Keeps the supervising thread alive, since on Linux the child dies with it.
    _lease: mpsc::Sender<()>,
}

impl Program {
    /// Starts the program with nothing on its standard input. Both of its outputs go to its log.
    pub fn start(&self) -> Result<Running> {
        Running::spawn(self, |command, log| {
            command.stdin(Stdio::null()).stdout(log.try_clone()?);
            Ok(())
        })
    }
}

impl Running {
    /// Starts a child whose standard error goes to its log, once `connect` has set its other streams.
    pub(super) fn spawn(
        program: &Program,
        connect: impl FnOnce(&mut Command, &PipeWriter) -> io::Result<()>,
    ) -> Result<Self> {
        let watchdog = program.watchdog()?;
        let spawn = || {
            let (reader, writer) = io::pipe()?;
            let mut command = program.command();
            connect(&mut command, &writer)?;
            command.stderr(writer);
            orphans::die_with_spawning_thread(&mut command);

            let log = Arc::new(Log::default());
            let (report, spawned) = mpsc::channel();
            let (lease, lease_ended) = mpsc::channel();
            let collected = Arc::clone(&log);
            std::thread::Builder::new().name("supervisor".into()).spawn(move || {
                let _ = report.send(Group::spawn(command, watchdog));
                collected.collect(&reader);
                let _ = lease_ended.recv();
            })?;
            let group = spawned.recv().map_err(io::Error::other)??;
            Ok(Self { group, program: program.clone(), log, _lease: lease })
        };
        spawn().map_err(|cause| program.cannot_start(&cause))
    }

    /// The process id.
    pub fn id(&self) -> u32 {
        self.group.leader.id()
    }

    /// How the program ended, if it has or does so within `patience`.
    pub fn status(&self, patience: Duration) -> Option<ExitStatus> {
        self.group.status(patience)
    }

    /// The last 32 KiB or more of its log.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&self.tail().bytes).into_owned()
    }

    /// `message`, followed by the last lines of its log.
    pub fn explain(&self, message: String) -> String {
        with_log(message, &self.tail().bytes)
    }

    fn tail(&self) -> MutexGuard<'_, Tail> {
        // A child's last words may still be in the pipe when its end is noticed.
        let patience =
            if self.status(Duration::ZERO).is_some() { GRACE / 4 } else { Duration::ZERO };
        let waited =
            self.log.ended.wait_timeout_while(self.log.lock(), patience, |tail| !tail.ended);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.group.signal(Signal::TERM);
        self.group.status(GRACE);
    }
}

#[derive(Default)]
struct Log {
    tail: Mutex<Tail>,
    ended: Condvar,
}

#[derive(Default)]
struct Tail {
    bytes: Vec<u8>,
    ended: bool,
}

impl Log {
    fn lock(&self) -> MutexGuard<'_, Tail> {
        self.tail.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn collect(&self, pipe: &PipeReader) {
        let mut chunk = Vec::new();
        while nonblocking::read_some(pipe, &mut chunk).is_some() {
            let bytes = &mut self.lock().bytes;
            bytes.append(&mut chunk);
            if bytes.len() > 2 * LOG_BYTES {
                bytes.drain(..bytes.len() - LOG_BYTES);
            }
        }
        self.lock().ended = true;
        self.ended.notify_all();
    }
}
