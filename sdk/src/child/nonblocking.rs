//! Reading and writing pipes and sockets that are in non-blocking mode.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::{Context, Result};

/// The longest that a wait goes without looking at the cancel flag and at the child.
pub(super) const SLICE: Duration = Duration::from_millis(50);

/// Waits until there are bytes or an end to read. Returns `false` at the deadline, and fails if the
/// run is stopped first.
pub fn await_readable(source: impl AsFd, deadline: Instant, context: &Context) -> Result<bool> {
    await_ready(PollFd::new(&source, PollFlags::IN), deadline, context)
}

/// Waits as [`await_readable`] does, for room to write.
pub fn await_writable(sink: impl AsFd, deadline: Instant, context: &Context) -> Result<bool> {
    await_ready(PollFd::new(&sink, PollFlags::OUT), deadline, context)
}

fn await_ready(end: PollFd<'_>, deadline: Instant, context: &Context) -> Result<bool> {
    let mut ends = [end];
    while !wait(&mut ends, deadline.saturating_duration_since(Instant::now())) {
        if Instant::now() >= deadline {
            return Ok(false);
        }
        context.check_cancelled()?;
    }
    Ok(true)
}

pub(super) fn never_block(pipe: impl AsFd) -> io::Result<()> {
    Ok(rustix::io::ioctl_fionbio(pipe, true)?)
}

/// Waits for one [`SLICE`] at most, and says whether a pipe became ready.
pub(super) fn wait(pipes: &mut [PollFd<'_>], time_left: Duration) -> bool {
    let timeout = Timespec { tv_sec: 0, tv_nsec: time_left.min(SLICE).subsec_nanos().into() };
    poll(pipes, Some(&timeout)).is_ok_and(|ready| ready > 0)
}

/// Writes what fits and takes it off `unsent`. A peer that has stopped reading gets no more.
pub fn write_some(mut pipe: impl Write, unsent: &mut &[u8]) {
    match pipe.write(unsent) {
        Ok(written) => *unsent = &unsent[written..],
        Err(error) if is_transient(&error) => {}
        Err(_) => *unsent = &[],
    }
}

/// Appends what is ready to `received`, and returns how much that was, or `None` at the stream's end.
pub fn read_some(mut pipe: impl Read, received: &mut Vec<u8>) -> Option<usize> {
    let mut chunk = [0; 8192];
    match pipe.read(&mut chunk) {
        Ok(0) => None,
        Ok(count) => {
            received.extend_from_slice(&chunk[..count]);
            Some(count)
        }
        Err(error) => is_transient(&error).then_some(0),
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
