//! What signals mean to the command.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::Ordering;

use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag::{register, register_conditional_shutdown};
use surmise_engine::Cancel;
use surmise_sdk::{Error, Result};

use crate::exit::Exit;

/// For every command: a write past `ulimit -f` is an error like any other, and children can be waited for.
pub(crate) fn tame() -> Result<()> {
    // A parent that ignores it hands that down, and the system would then reap children unseen.
    // SAFETY: it sets the default action, which runs no code of ours.
    unsafe { libc::signal(SIGCHLD, libc::SIG_DFL) };
    // Caught and not ignored, since children would inherit that.
    register(SIGXFSZ, Cancel::default()).map(drop).map_err(failure)
}

/// From now on Ctrl-C, a scheduler or a closed terminal sets the flag. A second Ctrl-C exits at once.
pub(crate) fn catch() -> Result<Cancel> {
    let cancel = Cancel::default();
    // `timeout` sends SIGTERM twice, to the process and to its group, so that never means "at once".
    register_conditional_shutdown(SIGINT, Exit::Stopped as i32, cancel.clone()).map_err(failure)?;
    // Under `nohup`, a run is meant to outlive its terminal.
    let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        register(signal, cancel.clone()).map_err(failure)?;
    }
    Ok(cancel)
}

/// Standard input ends when the program that holds its other end does, even by `kill -9`.
pub(crate) fn cancel_at_end_of_input(cancel: Cancel) {
    std::thread::spawn(move || {
        let _ends_either_way = io::copy(&mut io::stdin(), &mut io::sink());
        cancel.store(true, Ordering::Relaxed);
    });
}

/// Standard input, which fails once a signal has been caught.
pub(crate) struct InterruptibleInput {
    /// Unbuffered, so that `poll` sees all that is left to read.
    file: File,
    cancel: Cancel,
}

impl InterruptibleInput {
    pub(crate) fn open(cancel: Cancel) -> Result<Self> {
        let file = io::stdin().as_fd().try_clone_to_owned().map_err(failure)?.into();
        Ok(Self { file, cancel })
    }
}

impl Read for InterruptibleInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const PATIENCE_MS: i32 = 100;
        let mut watched =
            libc::pollfd { fd: self.file.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        loop {
            // SAFETY: the pointer is to one `pollfd`, as the count says.
            let is_ready = unsafe { libc::poll(&mut watched, 1, PATIENCE_MS) } > 0;
            if self.cancel.load(Ordering::Relaxed) {
                return Err(io::Error::other("interrupted"));
            } else if is_ready {
                return self.file.read(buffer);
            }
        }
    }
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

fn failure(cause: io::Error) -> Error {
    Error::failed(format!("cannot catch signals: {cause}"))
}
