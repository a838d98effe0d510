//! Running a program to its end.

use std::io;
use std::process::{Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use super::group::Group;
use super::quote::with_log;
use super::{Limits, Program, nonblocking};
use crate::{Error, Result};

/// What a program left behind.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finished {
    /// How it ended.
    pub status: ExitStatus,
    /// All of its standard output.
    pub stdout: Vec<u8>,
    /// All of its standard error.
    pub stderr: Vec<u8>,
}

impl Finished {
    /// `message`, followed by the end of the program's standard error.
    pub fn explain(&self, message: String) -> String {
        with_log(message, &self.stderr)
    }
}

impl Program {
    /// Runs the program with `input` on its standard input, and then kills whatever it left running.
    /// It fails if the program passes a limit, but not because of how the program ended.
    pub fn run(&self, mut input: &[u8], limits: Limits) -> Result<Finished> {
        let mut command = self.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group =
            Group::spawn(command, self.watchdog()?).map_err(|cause| self.cannot_start(&cause))?;
        unblock(&group.leader).map_err(|cause| self.cannot_start(&cause))?;

        let start = Instant::now();
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let mut ended = None;
        loop {
            self.context.check_cancelled()?;
            let child = &mut group.leader;
            if let Some(pipe) = &child.stdin {
                nonblocking::write_some(pipe, &mut input);
            }
            child.stdin.take_if(|_| input.is_empty());
            let before = stdout.len() + stderr.len();
            child.stdout.take_if(|pipe| nonblocking::read_some(pipe, &mut stdout).is_none());
            child.stderr.take_if(|pipe| nonblocking::read_some(pipe, &mut stderr).is_none());
            let printed = stdout.len() + stderr.len();
            if printed > limits.bytes {
                return Err(Error::failed(format!(
                    "`{}` printed more than {} bytes",
                    self.name(),
                    limits.bytes
                )));
            }
            let time_left = limits.time.saturating_sub(start.elapsed());
            match ended {
                // A descendant may hold the pipes open, so their end is not waited for.
                Some(status) if printed == before => {
                    return Ok(Finished { status, stdout, stderr });
                }
                _ if time_left.is_zero() => {
                    let message = format!(
                        "`{}` did not finish within {} ms",
                        self.name(),
                        limits.time.as_millis()
                    );
                    return Err(Error::failed(with_log(message, &stderr)));
                }
                Some(_) => {}
                None => ended = wait_for_progress(&group, time_left),
            }
        }
    }
}

fn unblock(child: &Child) -> io::Result<()> {
    child.stdin.iter().try_for_each(nonblocking::never_block)?;
    child.stdout.iter().try_for_each(nonblocking::never_block)?;
    child.stderr.iter().try_for_each(nonblocking::never_block)
}

/// Waits until a pipe is ready or the program ends, and returns its status if it has.
fn wait_for_progress(group: &Group, time_left: Duration) -> Option<ExitStatus> {
    let child = &group.leader;
    let mut open = Vec::with_capacity(3);
    open.extend(child.stdin.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT)));
    open.extend(child.stdout.iter().map(|pipe| PollFd::new(pipe, PollFlags::IN)));
    open.extend(child.stderr.iter().map(|pipe| PollFd::new(pipe, PollFlags::IN)));
    if open.is_empty() {
        return group.status(time_left.min(nonblocking::SLICE));
    }
    nonblocking::wait(&mut open, time_left);
    group.status(Duration::ZERO)
}
