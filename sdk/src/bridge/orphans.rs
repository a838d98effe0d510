//! Stops child processes from outliving Surmise, even when it is killed with no chance to clean up.
//!
//! Two means cover for each other. The kernel's parent-death signal reaches only a direct child.
//! A watchdog process reaches whole process groups, but can itself be killed.
#![allow(unsafe_code)]

use std::io::{self, PipeWriter, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::process::Command;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitOptions, waitpid};

/// How many process groups one watchdog can hold at once.
const CAPACITY: usize = 4096;
/// Tells the watchdog to finish. A group's id enlists it, and the id's negative releases it.
const FINISH: i32 = 0;

/// On Linux, has the child killed when the *thread* that spawns it ends.
pub(crate) fn die_with_spawning_thread(command: &mut Command) {
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::process::CommandExt;

        use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};

        let parent = getpid();
        let tie = move || {
            set_parent_process_death_signal(Some(Signal::KILL))?;
            // The parent may have died before the signal was armed.
            if getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
        };
        // SAFETY: the closure makes two system calls, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(tie) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = command;
}

/// A process that kills the enlisted process groups once its pipe from this process closes.
pub(crate) struct Watchdog {
    pipe: PipeWriter,
    pid: Pid,
}

impl Watchdog {
    pub(crate) fn start() -> io::Result<Self> {
        let (reader, pipe) = io::pipe()?;
        let mut groups = vec![0; CAPACITY];
        // SAFETY: the child runs only `watch`, which is async-signal-safe and never returns.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => unsafe { watch(reader.as_raw_fd(), &mut groups) },
            pid => Ok(Self { pipe, pid: Pid::from_raw(pid).expect("fork returns a positive id") }),
        }
    }

    pub(crate) fn enlist(&self, group: Pid) {
        self.tell(group.as_raw_nonzero().get());
    }

    /// Call it before reaping the group's leader, since the id may be reused from then on.
    pub(crate) fn release(&self, group: Pid) {
        self.tell(-group.as_raw_nonzero().get());
    }

    fn tell(&self, message: i32) {
        // Writes this small are atomic. A dead watchdog is no reason to end a run.
        let _ = (&self.pipe).write_all(&message.to_ne_bytes());
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.tell(FINISH);
        let _ = retry_on_intr(|| waitpid(Some(self.pid), WaitOptions::empty()));
    }
}

/// The watchdog's whole life.
///
/// # Safety
///
/// Call it only in a newly forked process, whose descriptors it closes. Other threads may have held
/// locks at the fork, so nothing here may allocate or panic.
unsafe fn watch(pipe: RawFd, groups: &mut [i32]) -> ! {
    unsafe {
        // Whatever signal ends Surmise or its process group must leave the watchdog to do its work.
        let mut signals = std::mem::zeroed();
        libc::sigfillset(&mut signals);
        libc::sigprocmask(libc::SIG_SETMASK, &signals, std::ptr::null_mut());
        libc::setsid();
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_NAME, c"watchdog".as_ptr());
        libc::dup2(pipe, 0);
        close_all_but_stdin();

        let mut message = FINISH;
        while libc::read(0, (&raw mut message).cast(), size_of::<i32>()) > 0 && message != FINISH {
            let (old, new) = if message > 0 { (0, message) } else { (message.wrapping_neg(), 0) };
            if let Some(slot) = groups.iter_mut().find(|slot| **slot == old) {
                *slot = new;
            }
        }
        for &group in groups.iter().filter(|&&group| group > 1) {
            libc::killpg(group, libc::SIGKILL);
        }
        libc::_exit(0)
    }
}

/// Lets go of inherited pipes, sockets and file locks, whose other users wait for them to close.
unsafe fn close_all_but_stdin() {
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, 1, libc::c_uint::MAX, 0) == 0 {
            return;
        }
        for descriptor in 1..libc::getdtablesize().min(1 << 16) {
            libc::close(descriptor);
        }
    }
}
