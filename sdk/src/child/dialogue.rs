//! A child that answers each line with a line.

use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use super::running::GRACE;
use super::{Limits, Program, Running, nonblocking};
use crate::{Error, Result};

/// A running program that is spoken to in lines. Dropping it closes the program's standard input,
/// gives it a second to exit, and then stops it as [`Running`] does.
pub struct Dialogue {
    running: Running,
    /// `None` once the dialogue has broken down.
    pipes: Option<(ChildStdin, ChildStdout)>,
    received: Vec<u8>,
    /// How much of `received` has been returned as a reply.
    taken: usize,
}

impl Program {
    /// Starts the program with pipes to its standard input and output. Its standard error is its log.
    pub fn converse(&self) -> Result<Dialogue> {
        let mut running = Running::spawn(self, |command, _| {
            command.stdin(Stdio::piped()).stdout(Stdio::piped());
            Ok(())
        })?;
        let child = &mut running.group.leader;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        nonblocking::never_block(&stdin)
            .and(nonblocking::never_block(&stdout))
            .map_err(|cause| self.cannot_start(&cause))?;
        Ok(Dialogue { running, pipes: Some((stdin, stdout)), received: Vec::new(), taken: 0 })
    }
}

impl Dialogue {
    /// Sends `request`, which must end in a newline, and returns the next line that is not blank,
    /// without the space around it.
    ///
    /// The error is [lost](Error::lost) if the program has ended, and [failed](Error::failed) if it
    /// passes a limit. Either ends the dialogue.
    pub fn ask(&mut self, request: &[u8], limits: Limits) -> Result<&[u8]> {
        self.received.drain(..self.taken);
        self.taken = 0;
        let (stdin, mut stdout) = self.pipes.take().ok_or_else(|| self.ended())?;
        self.taken = self.exchange(&stdin, &mut stdout, request, limits)?;
        self.pipes = Some((stdin, stdout));
        Ok(self.received[..self.taken].trim_ascii())
    }

    /// What the program has printed that no call to [`ask`](Self::ask) has returned.
    pub fn unread(&self) -> &[u8] {
        self.received[self.taken..].trim_ascii()
    }

    /// `message`, followed by the last lines of the program's standard error.
    pub fn explain(&self, message: String) -> String {
        self.running.explain(message)
    }

    /// Returns where the reply ends in `received`.
    fn exchange(
        &mut self,
        stdin: &ChildStdin,
        stdout: &mut ChildStdout,
        mut unsent: &[u8],
        limits: Limits,
    ) -> Result<usize> {
        let start = Instant::now();
        let (mut scanned, mut has_text) = (0, false);
        let mut exited = false;
        loop {
            if !unsent.is_empty() {
                nonblocking::write_some(stdin, &mut unsent);
            }
            for &byte in &self.received[scanned..] {
                scanned += 1;
                has_text |= !byte.is_ascii_whitespace();
                if byte == b'\n' && has_text {
                    return Ok(scanned);
                }
            }
            let name = self.running.program.name();
            if self.received.len() > limits.bytes {
                let message = format!(
                    "`{name}` printed more than {} bytes without ending its reply",
                    limits.bytes
                );
                return Err(Error::failed(self.explain(message)));
            }
            let time_left = limits.time.saturating_sub(start.elapsed());
            if time_left.is_zero() {
                let message =
                    format!("`{name}` did not reply within {} ms", limits.time.as_millis());
                return Err(Error::failed(self.explain(message)));
            }
            let mut ends =
                [PollFd::new(&*stdout, PollFlags::IN), PollFd::new(stdin, PollFlags::OUT)];
            if nonblocking::wait(&mut ends[..if unsent.is_empty() { 1 } else { 2 }], time_left) {
                nonblocking::read_some(&mut *stdout, &mut self.received)
                    .ok_or_else(|| self.ended())?;
            } else if exited {
                // A descendant holds the pipe open, so its end will never come.
                return Err(self.ended());
            } else {
                self.running.program.context.check_cancelled()?;
                exited = self.running.status(Duration::ZERO).is_some();
            }
        }
    }

    fn ended(&self) -> Error {
        let name = self.running.program.name();
        Error::lost(self.explain(match self.running.status(GRACE) {
            Some(status) => format!("`{name}` ended without replying ({status})"),
            None => format!("`{name}` closed its standard output without replying"),
        }))
    }
}

impl Drop for Dialogue {
    fn drop(&mut self) {
        if let Some((stdin, _stdout)) = self.pipes.take() {
            drop(stdin);
            self.running.status(GRACE);
        }
    }
}
