//! A TCP connection, which may turn to TLS at any point.

use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use surmise_sdk::child::nonblocking::{await_readable, await_writable, read_some, write_some};
use surmise_sdk::{Context, Error, Result};

use super::tls::{NOT_TLS_HINT, Tls, Tunnel};

pub(crate) struct Stream {
    socket: TcpStream,
    tunnel: Option<Box<Tunnel>>,
    /// What came through the tunnel together with the end of its handshake.
    early: Vec<u8>,
    context: Context,
    closed: bool,
}

impl Stream {
    /// Connects to the first of `candidates` that answers, and moves it to the front.
    pub(crate) fn open_any(
        candidates: &mut [SocketAddr],
        timeout: Duration,
        context: &Context,
    ) -> io::Result<Self> {
        let mut outcome = Err(ErrorKind::NotFound.into());
        for index in 0..candidates.len() {
            outcome = Self::open(candidates[index], timeout, context);
            if outcome.is_ok() {
                candidates.swap(0, index);
                break;
            }
        }
        outcome
    }

    fn open(address: SocketAddr, timeout: Duration, context: &Context) -> io::Result<Self> {
        let socket = TcpStream::connect_timeout(&address, timeout)?;
        // With nothing listening, a socket that is given the port it calls connects to itself.
        if socket.local_addr()? == address {
            rustix::net::sockopt::set_socket_linger(&socket, Some(Duration::ZERO))?;
            return Err(ErrorKind::ConnectionRefused.into());
        }
        socket.set_nodelay(true)?;
        socket.set_nonblocking(true)?;
        let context = context.clone();
        Ok(Self { socket, tunnel: None, early: Vec::new(), context, closed: false })
    }

    pub(crate) fn is_secure(&self) -> bool {
        self.tunnel.is_some()
    }

    /// Shakes hands with the server, which the pipeline calls `host`.
    pub(crate) fn secure(&mut self, tls: &Tls, host: &str, timeout: Duration) -> Result<()> {
        let (deadline, mut early) = (Instant::now() + timeout, Vec::new());
        self.tunnel = Some(tls.tunnel(host)?.into());
        while self.send(&[], deadline)?
            && self.tunnel.as_ref().is_some_and(|it| it.is_handshaking())
        {
            if self.closed {
                return Err(Error::lost("the server hung up during the TLS handshake")
                    .with_help(format!("{NOT_TLS_HINT}; it may also want a `tls.certificate`")));
            } else if Instant::now() >= deadline
                || !await_readable(&self.socket, deadline, &self.context)?
            {
                let limit = timeout.as_millis();
                let message =
                    format!("the server did not finish the TLS handshake within {limit} ms");
                return Err(Error::failed(message).with_help(NOT_TLS_HINT));
            }
            self.read(&mut early)?;
            self.acknowledge();
        }
        self.early = early;
        Ok(())
    }

    /// Whether the server has hung up, and all that it sent has been received.
    pub(crate) fn is_closed(&self) -> bool {
        self.closed && self.early.is_empty()
    }

    /// Returns `false` if the server did not take the bytes in time. A hang-up shows on receiving.
    pub(crate) fn send(&mut self, bytes: &[u8], deadline: Instant) -> Result<bool> {
        let records = self.tunnel.as_mut().map(|tunnel| tunnel.encrypt(bytes));
        let mut unsent = records.as_deref().unwrap_or(bytes);
        loop {
            write_some(&self.socket, &mut unsent);
            if unsent.is_empty() || !await_writable(&self.socket, deadline, &self.context)? {
                return Ok(unsent.is_empty());
            }
        }
    }

    /// Appends the next bytes to `received`. Returns `false` if neither they nor a hang-up came in time.
    pub(crate) fn receive(&mut self, received: &mut Vec<u8>, deadline: Instant) -> Result<bool> {
        let before = received.len();
        received.append(&mut self.early);
        let mut reads_past_deadline = 0..4;
        while received.len() == before && !self.closed {
            // A record takes a few reads, but a server must not hold the call with ones that carry nothing.
            let is_overdue = Instant::now() > deadline && reads_past_deadline.next().is_none();
            if is_overdue || !await_readable(&self.socket, deadline, &self.context)? {
                return Ok(false);
            }
            self.read(received)?;
            if received.len() == before {
                self.acknowledge();
            }
        }
        Ok(true)
    }

    fn read(&mut self, received: &mut Vec<u8>) -> Result<()> {
        let Some(tunnel) = &mut self.tunnel else {
            self.closed |= read_some(&self.socket, received).is_none();
            return Ok(());
        };
        let mut records = Vec::new();
        self.closed |= read_some(&self.socket, &mut records).is_none();
        self.closed |= !tunnel.decrypt(&records, received)?;
        Ok(())
    }

    /// Acknowledges what has arrived. Under Nagle's algorithm the server holds back the rest of its
    /// reply until then, which would otherwise take 40 ms.
    pub(crate) fn acknowledge(&self) {
        #[cfg(target_os = "linux")]
        let _ = rustix::net::sockopt::set_tcp_quickack(&self.socket, true);
    }

    /// Hangs up, and says whether the server did so too before the deadline.
    pub(crate) fn close(mut self, deadline: Instant) -> Result<bool> {
        if let Some(tunnel) = self.tunnel.take() {
            self.send(&tunnel.farewell(), deadline)?;
        }
        let _ = self.socket.shutdown(Shutdown::Write);
        while !self.closed && Instant::now() < deadline {
            self.receive(&mut Vec::new(), deadline)?;
        }
        Ok(self.closed)
    }
}
