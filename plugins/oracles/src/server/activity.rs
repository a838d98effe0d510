//! What Linux's `/proc` says a process is doing. Elsewhere, a process never seems busy or exiting.

use std::fs;
use std::net::{IpAddr, SocketAddr};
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

/// Moves the first candidate that a UDP socket is bound to to the front, and says whether there is one.
/// Asking the port instead would send the server a datagram that is none of the inputs.
pub(super) fn find_udp_socket(candidates: &mut [SocketAddr]) -> Option<bool> {
    let tables = fs::read_to_string("/proc/net/udp").ok()?
        + &fs::read_to_string("/proc/net/udp6").unwrap_or_default();
    let bound = Vec::from_iter(tables.lines().filter_map(local_address));
    let serves = |socket: &SocketAddr, wanted: &SocketAddr| {
        let is_any = socket.ip().is_unspecified() && (socket.is_ipv6() || wanted.is_ipv4());
        socket.port() == wanted.port() && (is_any || socket.ip().to_canonical() == wanted.ip())
    };
    let found = candidates.iter().position(|wanted| bound.iter().any(|it| serves(it, wanted)));
    Some(found.inspect(|&index| candidates.swap(0, index)).is_some())
}

/// The second column of a row of proc_net(5), whose host is in 32-bit words of the machine's byte order.
fn local_address(row: &str) -> Option<SocketAddr> {
    let (host, port) = row.split_whitespace().nth(1)?.split_once(':')?;
    let words = hex::decode(host).ok()?;
    let words = words.as_chunks().0.iter();
    let bytes = Vec::from_iter(words.flat_map(|&word| u32::from_be_bytes(word).to_ne_bytes()));
    let host = match <[u8; 4]>::try_from(bytes) {
        Ok(short) => IpAddr::from(short),
        Err(long) => <[u8; 16]>::try_from(long).ok()?.into(),
    };
    Some((host, u16::from_str_radix(port, 16).ok()?).into())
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
