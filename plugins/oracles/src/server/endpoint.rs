//! Where each worker's copy of the server is, and how to reach it.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use surmise_sdk::{Context, Error, Result};

use super::address::{Address, PORT};
use super::launcher::{Launcher, Server, Sign};
use super::options::Service;
use super::renewal::{Renewal, RenewalOptions};
use crate::settings::millis;
use crate::transport::{Datagrams, Stream, Tls, UsedPorts, resolve};
use crate::variables::{Values, Variables};

const RETRY_PAUSE: Duration = Duration::from_millis(20);
const START_IT: &str = "start the server, or add a `server` table to have Surmise start it";

/// All copies of the server.
pub(crate) struct Copies {
    /// One for each worker, or one for all.
    sites: Vec<Site>,
    shared: bool,
    launcher: Option<Launcher>,
    renewal: Renewal,
    used_ports: UsedPorts,
    timeout: Duration,
    context: Context,
}

struct Site {
    address: Address,
    /// Whether it has ever taken a connection. If so, a refusal may be a restart and worth waiting out.
    has_answered: AtomicBool,
}

/// One worker's copy of the server.
pub(crate) struct Endpoint {
    copies: Arc<Copies>,
    worker: usize,
    /// What the host resolves to.
    hosts: Vec<SocketAddr>,
    /// Where to connect, with the one that last answered first.
    candidates: Vec<SocketAddr>,
    pub(crate) server: Option<Server>,
    /// Whether a query has begun since the server started.
    is_used: bool,
}

impl Copies {
    /// There must be at least one address.
    pub(crate) fn new(
        addresses: impl IntoIterator<Item = Address>,
        (service, renewal): (&Service, &RenewalOptions),
        sign: Sign,
        variables: &Variables,
        context: &Context,
    ) -> Result<Self> {
        let launcher = service.server.as_ref().map(|server| Launcher::new(server, sign, context));
        let site = |address| Site { address, has_answered: AtomicBool::new(false) };
        Ok(Self {
            sites: addresses.into_iter().map(site).collect(),
            shared: service.shared,
            launcher: launcher.transpose().map_err(|error| error.at("server"))?,
            renewal: Renewal::new(renewal, service.server.is_some(), variables, context)?,
            used_ports: UsedPorts::default(),
            timeout: millis(service.timeout_ms),
            context: context.clone(),
        })
    }

    /// How many workers they can serve, or `None` for any number.
    pub(crate) fn count(&self) -> Option<usize> {
        (!self.shared && self.sites[0].address.port.is_some()).then_some(self.sites.len())
    }

    fn site(&self, worker: usize) -> &Site {
        &self.sites[worker % self.sites.len()]
    }
}

impl Site {
    fn resolve(&self, copies: &Copies) -> Result<Vec<SocketAddr>> {
        let Address { host, port } = &self.address;
        let address = format!("{host}:{}", port.unwrap_or(0));
        let found = resolve(&address, copies.timeout, &copies.context)?;
        let found = found.and_then(|it| match it.is_empty() {
            true => Err(ErrorKind::NotFound.into()),
            false => Ok(it),
        });
        found.map_err(|cause| {
            let message = format!("cannot resolve `{address}`: {cause}");
            if self.has_answered.load(Relaxed) {
                Error::lost(message)
            } else {
                Error::failed(message)
            }
        })
    }
}

impl Endpoint {
    pub(crate) fn open(copies: &Arc<Copies>, worker: usize) -> Result<Self> {
        if copies.count().is_some_and(|count| worker >= count) {
            return Err(Error::invalid(format!("there is no address for worker {worker}")));
        }
        let hosts = copies.site(worker).resolve(copies)?;
        let (copies, candidates) = (Arc::clone(copies), hosts.clone());
        let mut endpoint = Self { copies, worker, hosts, candidates, server: None, is_used: false };
        endpoint.restart()?;
        Ok(endpoint)
    }

    /// The host, as the pipeline writes it.
    pub(crate) fn host(&self) -> &str {
        &self.site().address.host
    }

    pub(crate) fn port(&self) -> u16 {
        self.candidates[0].port()
    }

    /// Whether [`Self::renew`] may end the connections that are open.
    pub(crate) fn renews(&self) -> bool {
        !self.copies.renewal.is_idle()
    }

    pub(crate) fn restarts(&self) -> bool {
        self.copies.renewal.restart
    }

    /// Restarts the server if it has crashed or the reset says so, and runs the reset's command.
    pub(crate) fn renew(&mut self, crashed: bool, values: &Values) -> Result<()> {
        if crashed || self.is_used && self.restarts() {
            self.restart()?;
        }
        self.is_used = true;
        self.copies.renewal.run_command(self.worker, values, |text| match &self.server {
            Some(server) => server.fill(text),
            None => text.replace(PORT, &self.port().to_string()),
        })
    }

    /// Says how the server died, if Surmise started it and it has.
    pub(crate) fn death(&self) -> Option<String> {
        self.server.as_ref().and_then(Server::death)
    }

    /// `message`, followed by the end of the log of a server that Surmise started.
    pub(crate) fn explain(&self, message: String) -> String {
        match &self.server {
            Some(server) => server.explain(message),
            None => message,
        }
    }

    pub(crate) fn connect(&mut self, tls: Option<&Tls>) -> Result<Stream> {
        let mut stream = self.connect_in_the_clear()?;
        if let Some(tls) = tls {
            self.secure(&mut stream, tls)?;
        }
        Ok(stream)
    }

    pub(crate) fn secure(&self, stream: &mut Stream, tls: &Tls) -> Result<()> {
        let secured = stream.secure(tls, self.host(), self.copies.timeout);
        secured.map_err(|error| self.death().map_or(error, Error::lost))
    }

    pub(crate) fn open_datagrams(&self, any_port: bool) -> Result<Datagrams> {
        // No connection tells which address is served, and servers often bind only that of IPv4.
        let ipv4 = self.candidates.iter().find(|address| address.is_ipv4());
        let Copies { used_ports, context, .. } = &*self.copies;
        Datagrams::open(*ipv4.unwrap_or(&self.candidates[0]), any_port, used_ports, context)
            .map_err(|cause| self.unreachable(&cause))
    }

    /// The error for a UDP port on which nothing listens, which may be an outage if something has.
    pub(crate) fn refused(&self, has_answered: bool) -> Error {
        let message = format!("nothing listens on UDP port {} of {}", self.port(), self.host());
        match has_answered || self.server.is_some() {
            true => Error::lost(self.explain(message)),
            false => Error::failed(message).with_help(START_IT),
        }
    }

    fn site(&self) -> &Site {
        self.copies.site(self.worker)
    }

    /// Starts a new server, if it is Surmise that starts them.
    fn restart(&mut self) -> Result<()> {
        let Some(launcher) = &self.copies.launcher else { return Ok(()) };
        self.server = None;
        let server = match self.site().address.port {
            None => launcher.start_on_free_port(&self.hosts)?,
            Some(_) => launcher.start_at(self.candidates.clone())?,
        };
        self.candidates = vec![server.address];
        self.server = Some(server);
        Ok(())
    }

    fn connect_in_the_clear(&mut self) -> Result<Stream> {
        let copies = Arc::clone(&self.copies);
        let (has_answered, start) = (&copies.site(self.worker).has_answered, Instant::now());
        loop {
            let cause =
                match Stream::open_any(&mut self.candidates, copies.timeout, &copies.context) {
                    Ok(stream) => {
                        has_answered.store(true, Relaxed);
                        return Ok(stream);
                    }
                    Err(cause) => cause,
                };
            if let Some(death) = self.death() {
                return Err(Error::lost(death));
            }
            let may_return = self.server.is_some()
                || self.renews()
                || has_answered.load(Relaxed)
                // The local ports are all lingering from earlier connections.
                || cause.kind() == ErrorKind::AddrNotAvailable;
            if !may_return || start.elapsed() >= copies.timeout {
                return Err(self.unreachable(&cause));
            }
            copies.context.check_cancelled()?;
            thread::sleep(RETRY_PAUSE);
        }
    }

    fn unreachable(&self, cause: &io::Error) -> Error {
        let message = format!("cannot connect to {}:{}: {cause}", self.host(), self.port());
        match &self.server {
            Some(server) => Error::lost(server.explain(message)),
            None => Error::failed(message).with_help(START_IT),
        }
    }
}
