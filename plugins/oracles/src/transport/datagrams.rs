//! A UDP socket that talks to one server.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use rustc_hash::FxHashSet;
use rustix::buffer::spare_capacity;
use rustix::net::{RecvFlags, recvfrom};
use surmise_sdk::child::nonblocking::await_readable;
use surmise_sdk::{Context, Error, Result};

const LONGEST_DATAGRAM: usize = 65_535;
/// Linux hands out about 28,000 ports.
const PORTS_REMEMBERED: usize = 20_000;
const PORT_ATTEMPTS: usize = 64;

pub(crate) struct Datagrams {
    socket: UdpSocket,
    server: SocketAddr,
    /// Where the latest datagram came from.
    last_sender: SocketAddr,
    /// Whether to send there, and not to the server's own port.
    pub(crate) follows: bool,
    refused: bool,
    context: Context,
}

/// The local ports of recent clients. A server knows a client by its port, and would take a new one
/// for an old one if the system happened to give it the same.
#[derive(Default)]
pub(crate) struct UsedPorts(Mutex<(VecDeque<u16>, FxHashSet<u16>)>);

impl UsedPorts {
    fn bind(&self, host: IpAddr) -> io::Result<UdpSocket> {
        let (order, used) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(oldest) = (order.len() >= PORTS_REMEMBERED).then(|| order.pop_front()).flatten()
        {
            used.remove(&oldest);
        }
        for _ in 0..PORT_ATTEMPTS {
            let socket = UdpSocket::bind((host, 0))?;
            let port = socket.local_addr()?.port();
            if used.insert(port) {
                order.push_back(port);
                return Ok(socket);
            }
        }
        UdpSocket::bind((host, 0))
    }
}

impl Datagrams {
    /// With `any_port`, the server's host may answer from another port, and a refusal goes unseen.
    pub(crate) fn open(
        server: SocketAddr,
        any_port: bool,
        ports: &UsedPorts,
        context: &Context,
    ) -> io::Result<Self> {
        let socket = ports.bind(match server {
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        })?;
        if !any_port {
            socket.connect(server)?;
        }
        let (last_sender, context) = (server, context.clone());
        Ok(Self { socket, server, last_sender, follows: false, refused: false, context })
    }

    /// Whether the server's host has said that nothing listens on the port.
    pub(super) fn is_refused(&self) -> bool {
        self.refused
    }

    pub(super) fn send(&mut self, message: &[u8]) -> Result<()> {
        let sent = match self.socket.peer_addr() {
            Ok(_) => self.socket.send(message),
            Err(_) if self.follows => self.socket.send_to(message, self.last_sender),
            Err(_) => self.socket.send_to(message, self.server),
        };
        match sent {
            Err(cause) if cause.kind() == ErrorKind::ConnectionRefused => self.refused = true,
            Err(cause) => {
                let (size, server) = (message.len(), self.server);
                return Err(Error::failed(format!(
                    "cannot send {size} bytes to {server}: {cause}"
                )));
            }
            Ok(_) => {}
        }
        Ok(())
    }

    /// Appends one datagram, which may be empty.
    pub(super) fn receive(&mut self, received: &mut Vec<u8>, deadline: Instant) -> Result<bool> {
        while await_readable(&self.socket, deadline, &self.context)? {
            let mut datagram = Vec::with_capacity(LONGEST_DATAGRAM);
            match recvfrom(&self.socket, spare_capacity(&mut datagram), RecvFlags::DONTWAIT) {
                Ok((.., sender)) => {
                    let sender = sender.and_then(|it| SocketAddr::try_from(it).ok());
                    if let Some(sender) = sender.filter(|it| it.ip() == self.server.ip()) {
                        self.last_sender = sender;
                        received.append(&mut datagram);
                        return Ok(true);
                    }
                }
                Err(cause)
                    if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(_) => {
                    self.refused = true;
                    return Ok(true);
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(false)
    }
}
