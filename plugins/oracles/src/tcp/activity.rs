//! What Linux's `/proc` says a process is doing. Elsewhere, a process never seems busy or exiting.

use std::fs;
use std::path::Path;

/// The kernel's `PF_EXITING`, which is set before a dying process's sockets are closed.
const EXITING: u64 = 0x4;

/// Whether a thread of the process or of a descendant is running, ready to run, or waiting for a disk.
pub(super) fn is_busy(process: u32) -> bool {
    let mut processes = vec![process];
    while let Some(process) = processes.pop() {
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten()
        {
            if Stat::read(&thread.path()).is_some_and(|stat| matches!(stat.state, 'R' | 'D')) {
                return true;
            }
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            processes
                .extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
        }
    }
    false
}

/// Whether the process has begun to die.
pub(super) fn is_exiting(process: u32) -> bool {
    Stat::read(Path::new(&format!("/proc/{process}"))).is_some_and(|stat| stat.flags & EXITING != 0)
}

struct Stat {
    state: char,
    flags: u64,
}

impl Stat {
    fn read(folder: &Path) -> Option<Self> {
        let line = fs::read(folder.join("stat")).ok()?;
        // Fields 3 and 9 of proc_pid_stat(5). Field 2 is a name in brackets, which may hold anything.
        let after_name = line.rsplit(|&byte| byte == b')').next()?;
        let mut fields = str::from_utf8(after_name).ok()?.split_whitespace();
        Some(Self { state: fields.next()?.chars().next()?, flags: fields.nth(5)?.parse().ok()? })
    }
}
