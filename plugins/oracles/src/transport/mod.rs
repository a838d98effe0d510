//! Sockets on which no call waits past its deadline: TCP, with or without TLS, and UDP.

mod datagrams;
mod resolve;
mod stream;
mod tls;
mod trust;

use std::time::Instant;

use surmise_sdk::Result;

pub(crate) use self::datagrams::{Datagrams, UsedPorts};
pub(crate) use self::resolve::resolve;
pub(crate) use self::stream::Stream;
pub(crate) use self::tls::{Tls, TlsOptions};

pub(crate) enum Connection {
    Stream(Stream),
    Datagrams(Datagrams),
}

impl Connection {
    /// Whether the server has hung up, and all that it sent has been received.
    pub(crate) fn is_closed(&self) -> bool {
        match self {
            Self::Stream(stream) => stream.is_closed(),
            Self::Datagrams(datagrams) => datagrams.is_refused(),
        }
    }

    /// Returns `false` if the server did not take the messages in time. A hang-up shows on receiving.
    pub(crate) fn send(&mut self, messages: &[&[u8]], deadline: Instant) -> Result<bool> {
        match self {
            Self::Stream(stream) => stream.send(&messages.concat(), deadline),
            Self::Datagrams(datagrams) => {
                messages.iter().try_for_each(|message| datagrams.send(message)).map(|()| true)
            }
        }
    }

    /// Appends the next bytes to `received`. Returns `false` if neither they nor a hang-up came in time.
    pub(crate) fn receive(&mut self, received: &mut Vec<u8>, deadline: Instant) -> Result<bool> {
        match self {
            Self::Stream(stream) => stream.receive(received, deadline),
            Self::Datagrams(datagrams) => datagrams.receive(received, deadline),
        }
    }
}
