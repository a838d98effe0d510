//! Where each worker's copy of the server is, and how to reach it.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use surmise_sdk::{Context, Error, Result};

use super::connection::Connection;
use super::options::Options;
use super::resolve::resolve;
use super::server::{Launcher, Server};
use crate::settings::millis;

const RETRY_PAUSE: Duration = Duration::from_millis(20);

/// All copies of the server.
pub(super) struct Copies {
    /// Empty if each server is started on a free port.
    addresses: Vec<Address>,
    launcher: Option<Launcher>,
    timeout: Duration,
    context: Context,
}

struct Address {
    written: String,
    /// Whether it has ever taken a connection. If so, a refusal may be a restart and worth waiting out.
    has_answered: AtomicBool,
}

/// One worker's copy of the server.
pub(super) struct Endpoint {
    copies: Arc<Copies>,
    worker: usize,
    /// What the address resolves to, with the one that last answered first.
    candidates: Vec<SocketAddr>,
    pub(super) server: Option<Server>,
}

impl Copies {
    pub(super) fn new(options: &Options, context: &Context) -> Result<Self> {
        let mut addresses: Vec<Address> = Vec::new();
        if let Some(address) = &options.address {
            addresses.push(Address::new(address).map_err(|error| error.at("address"))?);
        }
        if !options.addresses.is_empty() && (options.address.is_some() || options.server.is_some())
        {
            return Err(
                Error::invalid("`addresses` cannot go with `address` or `server`").at("addresses")
            );
        }
        for (index, address) in options.addresses.iter().enumerate() {
            let blame = |error: Error| error.at(index).at("addresses");
            if addresses.iter().any(|earlier| earlier.written == *address) {
                return Err(blame(Error::invalid(
                    "two workers on one server would reset each other",
                )));
            }
            addresses.push(Address::new(address).map_err(blame)?);
        }
        match &options.server {
            None if addresses.is_empty() => {
                return Err(Error::invalid("there is no server to talk to").with_help(
                    "give its `address`, or a `server` table that says how to start it",
                ));
            }
            Some(server) if addresses.is_empty() && !server.takes_port() => {
                return Err(Error::invalid("Surmise cannot tell where the server will listen")
                    .with_help("pass it `{port}`, or give its `address`")
                    .at("command")
                    .at("server"));
            }
            _ => {}
        }
        let launcher =
            options.server.as_ref().map(|server| Launcher::new(server, context)).transpose();
        Ok(Self {
            addresses,
            launcher: launcher.map_err(|error| error.at("server"))?,
            timeout: millis(options.timeout_ms),
            context: context.clone(),
        })
    }

    /// How many there are, or `None` if any number can be started.
    pub(super) fn count(&self) -> Option<usize> {
        Some(self.addresses.len()).filter(|&count| count > 0)
    }
}

impl Address {
    fn new(written: &str) -> Result<Self> {
        match written.rsplit_once(':') {
            Some((host, port))
                if !host.is_empty()
                    && !host.contains('/')
                    && matches!(port.parse::<u16>(), Ok(1..)) =>
            {
                Ok(Self { written: written.to_owned(), has_answered: AtomicBool::new(false) })
            }
            _ => Err(Error::invalid(format!("`{written}` is not an address"))
                .with_help("write `host:port`, as in `127.0.0.1:6379` or `[::1]:6379`")),
        }
    }

    fn resolve(&self, copies: &Copies) -> Result<Vec<SocketAddr>> {
        resolve(&self.written, copies.timeout, &copies.context)?.map_err(|cause| {
            let message = format!("cannot resolve `{}`: {cause}", self.written);
            if self.has_answered.load(Ordering::Relaxed) {
                Error::lost(message)
            } else {
                Error::failed(message)
            }
        })
    }
}

impl Endpoint {
    pub(super) fn open(copies: &Arc<Copies>, worker: usize) -> Result<Self> {
        if copies.count().is_some_and(|count| worker >= count) {
            return Err(Error::invalid(format!("there is no address for worker {worker}")));
        }
        let candidates = copies
            .addresses
            .get(worker)
            .map_or(Ok(Vec::new()), |address| address.resolve(copies))?;
        let mut endpoint = Self { copies: Arc::clone(copies), worker, candidates, server: None };
        endpoint.restart()?;
        Ok(endpoint)
    }

    /// Starts a new server, if it is Surmise that starts them.
    pub(super) fn restart(&mut self) -> Result<()> {
        let Some(launcher) = &self.copies.launcher else { return Ok(()) };
        self.server = None;
        let server = if self.copies.addresses.is_empty() {
            launcher.start_on_free_port()?
        } else {
            launcher.start_at(self.candidates.clone())?
        };
        self.candidates = vec![server.address];
        self.server = Some(server);
        Ok(())
    }

    pub(super) fn connect(&mut self, timeout: Duration) -> Result<Connection> {
        let copies = Arc::clone(&self.copies);
        let address = copies.addresses.get(self.worker);
        let start = Instant::now();
        loop {
            let cause = match Connection::open_any(&mut self.candidates, timeout, &copies.context) {
                Ok(connection) => {
                    address.inspect(|address| address.has_answered.store(true, Ordering::Relaxed));
                    return Ok(connection);
                }
                Err(cause) => cause,
            };
            if let Some(death) = self.server.as_ref().and_then(Server::death) {
                return Err(Error::lost(death));
            }
            let may_return = self.server.is_some()
                || address.is_some_and(|address| address.has_answered.load(Ordering::Relaxed))
                // The local ports are all lingering from earlier connections.
                || cause.kind() == ErrorKind::AddrNotAvailable;
            if !may_return || start.elapsed() >= timeout {
                return Err(self.unreachable(&cause));
            }
            copies.context.check_cancelled()?;
            thread::sleep(RETRY_PAUSE);
        }
    }

    fn unreachable(&self, cause: &io::Error) -> Error {
        match &self.server {
            Some(server) => Error::lost(
                server.explain(format!("cannot connect to {}: {cause}", server.address)),
            ),
            None => Error::failed(format!(
                "cannot connect to {}: {cause}",
                self.copies.addresses[self.worker].written
            ))
            .with_help("start the server, or add a `server` table to have Surmise start it"),
        }
    }
}
