//! Starting a server, and telling whether it still lives.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::{Component, Path};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use surmise_sdk::child::{Program, Running};
use surmise_sdk::{Context, Error, Result};
use tempfile::TempDir;

use super::activity;
use super::address::PORT;
use super::options::ServerOptions;
use crate::pattern::Pattern;
use crate::settings::{self, millis};
use crate::transport::Stream;

const TMP: &str = "{tmp}";
/// Another program may take a free port before the server binds it.
const PORT_ATTEMPTS: usize = 3;
/// How long a dying process may take to end.
const DYING_TIME: Duration = Duration::from_secs(1);

/// What shows that a server listens.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sign {
    Tcp,
    Udp,
    TcpOrUdp,
    /// It has no port, so only its `ready` pattern tells.
    None,
}

/// How to start a server.
pub(crate) struct Launcher {
    program: Program,
    files: BTreeMap<String, String>,
    ready: Option<Pattern>,
    sign: Sign,
    timeout: Duration,
    context: Context,
    /// The ports given to servers that may not have bound them yet.
    promised_ports: Mutex<Vec<u16>>,
}

/// A server that Surmise started. Dropping it stops it, and then removes its folder.
pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    running: Running,
    name: String,
    /// Whether it spins while it waits, so that being busy says nothing.
    never_rests: Cell<bool>,
    folder: TempDir,
}

impl Launcher {
    pub(crate) fn new(options: &ServerOptions, sign: Sign, context: &Context) -> Result<Self> {
        let stays_inside = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        if let Some(name) = options.files.keys().find(|name| name.is_empty() || !stays_inside(name))
        {
            return Err(Error::invalid(format!("`{name}` does not name a file inside `{TMP}`"))
                .at(name)
                .at("files"));
        }
        Ok(Self {
            program: settings::program(&options.command, &options.env, context)?,
            files: options.files.clone(),
            ready: Pattern::optional(&options.ready, "ready")?,
            sign,
            timeout: millis(options.start_timeout_ms),
            context: context.clone(),
            promised_ports: Mutex::default(),
        })
    }

    /// Starts a server that listens at an address of its own choice.
    pub(crate) fn start_at(&self, mut candidates: Vec<SocketAddr>) -> Result<Server> {
        if self.is_listening(&mut candidates) == Some(true) {
            return Err(Error::failed(format!("something already listens on {}", candidates[0]))
                .with_help("stop it, or leave out `server` to learn it"));
        }
        self.start(candidates)
    }

    /// Starts a server on a free port of 127.0.0.1, or of one of these hosts.
    pub(crate) fn start_on_free_port(&self, hosts: &[SocketAddr]) -> Result<Server> {
        let mut attempt = 1;
        loop {
            let port = self
                .promise_port()
                .map_err(|cause| Error::failed(format!("cannot find a free port: {cause}")))?;
            let started = self.start(match hosts {
                [] => vec![(Ipv4Addr::LOCALHOST, port).into()],
                _ => hosts.iter().map(|host| (host.ip(), port).into()).collect(),
            });
            self.promised_ports
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .retain(|&other| other != port);
            match started {
                Err(error)
                    if attempt < PORT_ATTEMPTS && error.message().contains("already in use") =>
                {
                    attempt += 1
                }
                started => return started,
            }
        }
    }

    fn promise_port(&self) -> io::Result<u16> {
        let mut promised = self.promised_ports.lock().unwrap_or_else(PoisonError::into_inner);
        let mut held = Vec::new();
        loop {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            let port = listener.local_addr()?.port();
            if !promised.contains(&port) && UdpSocket::bind((Ipv4Addr::LOCALHOST, port)).is_ok() {
                promised.push(port);
                return Ok(port);
            }
            held.push(listener);
        }
    }

    fn start(&self, mut candidates: Vec<SocketAddr>) -> Result<Server> {
        let port = candidates
            .first()
            .ok_or_else(|| Error::failed("the address resolves to nothing"))?
            .port();
        let unwritable =
            |cause| Error::failed(format!("cannot write the server's temporary folder: {cause}"));
        let folder = private_folder().map_err(unwritable)?;
        let fill = |text: &str| fill(text, port, &folder);
        for (name, text) in &self.files {
            let path = folder.path().join(name);
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, fill(text)))
                .map_err(unwritable)?;
        }
        let running = self.program.filled(fill).start()?;
        self.wait_until_ready(&running, &mut candidates)?;
        let name = self.program.name().to_owned();
        Ok(Server { address: candidates[0], running, name, never_rests: Cell::new(false), folder })
    }

    /// `None` if there is no telling. It moves the candidate that is listened on to the front.
    fn is_listening(&self, candidates: &mut [SocketAddr]) -> Option<bool> {
        let tcp = |candidates| Stream::open_any(candidates, self.timeout, &self.context).is_ok();
        match self.sign {
            Sign::Tcp => Some(tcp(candidates)),
            Sign::Udp => activity::find_udp_socket(candidates),
            Sign::TcpOrUdp if activity::find_udp_socket(candidates) == Some(true) => Some(true),
            Sign::TcpOrUdp => Some(tcp(candidates)),
            Sign::None => None,
        }
    }

    fn wait_until_ready(&self, running: &Running, candidates: &mut [SocketAddr]) -> Result<()> {
        let (name, address) = (self.program.name(), candidates[0]);
        let start = Instant::now();
        loop {
            self.context.check_cancelled()?;
            let announced =
                self.ready.as_ref().is_none_or(|ready| ready.is_match(running.log().as_bytes()));
            let listening = announced && self.is_listening(candidates) != Some(false);
            if let Some(status) = running.status(Duration::ZERO) {
                let error = Error::failed(
                    running.explain(format!("the server `{name}` ended on starting ({status})")),
                );
                return Err(if status.success() {
                    error.with_help("it must stay in the foreground")
                } else {
                    error
                });
            }
            if listening {
                return Ok(());
            }
            if start.elapsed() >= self.timeout {
                let awaited = if announced {
                    format!("listen on {address}")
                } else {
                    "print its `ready` pattern".into()
                };
                let message = format!(
                    "the server `{name}` did not {awaited} within {} ms",
                    self.timeout.as_millis()
                );
                return Err(Error::failed(running.explain(message))
                    .with_help("check its arguments, or raise `server.start_timeout_ms`"));
            }
            thread::sleep(
                (start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)),
            );
        }
    }
}

fn fill(text: &str, port: u16, folder: &TempDir) -> String {
    text.replace(PORT, &port.to_string()).replace(TMP, &folder.path().to_string_lossy())
}

/// The server's files may hold secrets.
fn private_folder() -> io::Result<TempDir> {
    use std::os::unix::fs::PermissionsExt;

    tempfile::Builder::new()
        .prefix("surmise-server-")
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir()
}

impl Server {
    /// The text with this server's `{port}` and `{tmp}`.
    pub(crate) fn fill(&self, text: &str) -> String {
        fill(text, self.address.port(), &self.folder)
    }

    /// Quicker than [`Self::death`], but it misses a server that is only dying.
    pub(crate) fn has_ended(&self) -> bool {
        self.running.status(Duration::ZERO).is_some()
    }

    /// Whether it may still be working on a reply that is due by `deadline`.
    pub(crate) fn is_working(&self, deadline: Instant) -> bool {
        let busy = !self.never_rests.get() && activity::is_busy(self.running.id());
        if busy && Instant::now() >= deadline {
            tracing::warn!(
                "`{}` stayed busy for `timeout_ms`, so only `silence_ms` now tells its silence",
                self.name
            );
            self.never_rests.set(true);
            return false;
        }
        busy
    }

    /// Says how the server died, if it has.
    pub(crate) fn death(&self) -> Option<String> {
        let patience =
            if activity::is_exiting(self.running.id()) { DYING_TIME } else { Duration::ZERO };
        let status = self.running.status(patience)?;
        Some(self.explain(format!("the server `{}` died ({status})", self.name)))
    }

    /// `message`, followed by the end of the server's log.
    pub(crate) fn explain(&self, message: String) -> String {
        self.running.explain(message)
    }
}
