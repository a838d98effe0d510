//! One socket, on which no call waits past its deadline.

use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use surmise_sdk::child::nonblocking::{await_readable, await_writable, read_some, write_some};
use surmise_sdk::{Context, Result};

pub(super) struct Connection {
    stream: TcpStream,
    context: Context,
    closed: bool,
}

impl Connection {
    /// Connects to the first of `candidates` that answers, and moves it to the front.
    pub(super) fn open_any(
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
        let stream = TcpStream::connect_timeout(&address, timeout)?;
        // With nothing listening, a socket that is given the port it calls connects to itself.
        if stream.local_addr()? == address {
            rustix::net::sockopt::set_socket_linger(&stream, Some(Duration::ZERO))?;
            return Err(ErrorKind::ConnectionRefused.into());
        }
        stream.set_nodelay(true)?;
        stream.set_nonblocking(true)?;
        Ok(Self { stream, context: context.clone(), closed: false })
    }

    /// Whether the server has hung up, and all that it sent has been received.
    pub(super) fn is_closed(&self) -> bool {
        self.closed
    }

    /// Returns `false` if the server did not take the bytes in time. A hang-up shows on receiving.
    pub(super) fn send(&mut self, mut bytes: &[u8], deadline: Instant) -> Result<bool> {
        loop {
            write_some(&self.stream, &mut bytes);
            if bytes.is_empty() || !await_writable(&self.stream, deadline, &self.context)? {
                return Ok(bytes.is_empty());
            }
        }
    }

    /// Appends the next bytes to `received`. Returns `false` if neither they nor a hang-up came in time.
    pub(super) fn receive(&mut self, received: &mut Vec<u8>, deadline: Instant) -> Result<bool> {
        while await_readable(&self.stream, deadline, &self.context)? {
            let count = read_some(&self.stream, received);
            self.closed |= count.is_none();
            if count != Some(0) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Acknowledges what has arrived. Under Nagle's algorithm the server holds back the rest of its
    /// reply until then, which would otherwise take 40 ms.
    pub(super) fn acknowledge(&self) {
        #[cfg(target_os = "linux")]
        let _ = rustix::net::sockopt::set_tcp_quickack(&self.stream, true);
    }

    /// Hangs up, and says whether the server did so too before the deadline.
    pub(super) fn close(mut self, deadline: Instant) -> Result<bool> {
        let _ = self.stream.shutdown(Shutdown::Write);
        while !self.closed && Instant::now() < deadline {
            self.receive(&mut Vec::new(), deadline)?;
        }
        Ok(self.closed)
    }
}
