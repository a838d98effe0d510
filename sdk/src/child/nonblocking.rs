//! Reading and writing a child's pipes without ever blocking on them.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::event::{PollFd, Timespec, poll};

/// The longest that a wait goes without looking at the cancel flag and at the child.
pub(super) const SLICE: Duration = Duration::from_millis(50);
/// How many of a child's last lines a message quotes.
const QUOTED_LINES: usize = 12;
/// How many characters of each it quotes.
const QUOTED_WIDTH: usize = 400;

pub(super) fn never_block(pipe: impl AsFd) -> io::Result<()> {
    Ok(rustix::io::ioctl_fionbio(pipe, true)?)
}

/// Waits for one [`SLICE`] at most, and says whether a pipe became ready.
pub(super) fn wait(pipes: &mut [PollFd<'_>], time_left: Duration) -> bool {
    let timeout = Timespec { tv_sec: 0, tv_nsec: time_left.min(SLICE).subsec_nanos().into() };
    poll(pipes, Some(&timeout)).is_ok_and(|ready| ready > 0)
}

/// Writes what fits and takes it off `unsent`. A child that has stopped reading gets no more.
pub(super) fn write_some(mut pipe: impl Write, unsent: &mut &[u8]) {
    match pipe.write(unsent) {
        Ok(written) => *unsent = &unsent[written..],
        Err(error) if is_transient(&error) => {}
        Err(_) => *unsent = &[],
    }
}

/// Appends what is ready to `received`, and returns how much that was, or `None` at the pipe's end.
pub(super) fn read_some(mut pipe: impl Read, received: &mut Vec<u8>) -> Option<usize> {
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

/// `message`, and under it the last lines of `log`, made safe for a terminal.
pub(super) fn with_log(mut message: String, log: &[u8]) -> String {
    let log = String::from_utf8_lossy(log);
    let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    if !lines.is_empty() {
        message.push_str("; it last printed:");
    }
    for line in &lines[lines.len().saturating_sub(QUOTED_LINES)..] {
        message.push_str("\n  | ");
        message.extend(
            line.chars()
                .take(QUOTED_WIDTH)
                .map(|letter| if letter.is_control() { ' ' } else { letter }),
        );
    }
    message
}
