//! Starting a server, and telling whether it still lives.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Component, Path};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use regex::bytes::Regex;
use surmise_sdk::child::{Program, Running};
use surmise_sdk::{Context, Error, Result};
use tempfile::TempDir;

use super::connection::Connection;
use super::{activity, options};
use crate::settings::{self, millis};

const PORT: &str = "{port}";
const TMP: &str = "{tmp}";
/// Another program may take a free port before the server binds it.
const PORT_ATTEMPTS: usize = 3;
/// How long a dying process may take to end.
const DYING_TIME: Duration = Duration::from_secs(1);

/// How to start a server.
pub(super) struct Launcher {
    program: Program,
    files: BTreeMap<String, String>,
    ready: Option<Regex>,
    timeout: Duration,
    context: Context,
    /// The ports given to servers that may not have bound them yet.
    promised_ports: Mutex<Vec<u16>>,
}

/// A server that Surmise started. Dropping it stops it, and then removes its folder.
pub(super) struct Server {
    pub(super) address: SocketAddr,
    running: Running,
    name: String,
    /// Whether it spins while it waits, so that being busy says nothing.
    never_rests: Cell<bool>,
    _folder: TempDir,
}

impl options::Server {
    pub(super) fn takes_port(&self) -> bool {
        self.command
            .iter()
            .chain(self.env.values())
            .chain(self.files.values())
            .any(|text| text.contains(PORT))
    }
}

impl Launcher {
    pub(super) fn new(options: &options::Server, context: &Context) -> Result<Self> {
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
            ready: options
                .ready
                .as_deref()
                .map(settings::pattern)
                .transpose()
                .map_err(|error| error.at("ready"))?,
            timeout: millis(options.start_timeout_ms),
            context: context.clone(),
            promised_ports: Mutex::default(),
        })
    }

    /// Starts a server that listens at an address of its own choice.
    pub(super) fn start_at(&self, mut candidates: Vec<SocketAddr>) -> Result<Server> {
        if Connection::open_any(&mut candidates, self.timeout, &self.context).is_ok() {
            return Err(Error::failed(format!("something already listens on {}", candidates[0]))
                .with_help("stop it, or leave out `server` to learn it"));
        }
        self.start(candidates)
    }

    pub(super) fn start_on_free_port(&self) -> Result<Server> {
        let mut attempt = 1;
        loop {
            let port = self
                .promise_port()
                .map_err(|cause| Error::failed(format!("cannot find a free port: {cause}")))?;
            let started = self.start(vec![(Ipv4Addr::LOCALHOST, port).into()]);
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
            if !promised.contains(&port) {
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
        let fill = |text: &str| {
            text.replace(PORT, &port.to_string()).replace(TMP, &folder.path().to_string_lossy())
        };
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
        Ok(Server {
            address: candidates[0],
            running,
            name,
            never_rests: Cell::new(false),
            _folder: folder,
        })
    }

    fn wait_until_ready(&self, running: &Running, candidates: &mut [SocketAddr]) -> Result<()> {
        let (name, address) = (self.program.name(), candidates[0]);
        let start = Instant::now();
        loop {
            self.context.check_cancelled()?;
            let announced =
                self.ready.as_ref().is_none_or(|ready| ready.is_match(running.log().as_bytes()));
            let listening =
                announced && Connection::open_any(candidates, self.timeout, &self.context).is_ok();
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

/// The server's files may hold secrets.
fn private_folder() -> io::Result<TempDir> {
    use std::os::unix::fs::PermissionsExt;

    tempfile::Builder::new()
        .prefix("surmise-server-")
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir()
}

impl Server {
    /// Whether it may still be working on a reply that is due by `deadline`.
    pub(super) fn is_working(&self, deadline: Instant) -> bool {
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
    pub(super) fn death(&self) -> Option<String> {
        let patience =
            if activity::is_exiting(self.running.id()) { DYING_TIME } else { Duration::ZERO };
        let status = self.running.status(patience)?;
        Some(self.explain(format!("the server `{}` died ({status})", self.name)))
    }

    /// `message`, followed by the end of the server's log.
    pub(super) fn explain(&self, message: String) -> String {
        self.running.explain(message)
    }
}
