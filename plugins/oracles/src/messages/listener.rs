//! Waits for what a server does next: send a message, stay silent, or hang up.

use std::time::Instant;

use surmise_sdk::{Error, Result};

use super::framing::{Framing, Inbox};
use super::protocol::{Protocol, Wire};
use crate::server::Server;
use crate::transport::Connection;

const CHECK_FRAMING: &str = "check `reply.framing` with `surmise query`";

pub(super) enum Event {
    Message(Vec<u8>),
    Silence,
    Closed,
}

/// How long to wait for a message to begin.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Patience {
    /// Take only what has arrived.
    None,
    /// Until the server counts as silent.
    Silence,
    /// Until the deadline.
    Deadline,
}

/// A connection, and what has been received on it but not yet taken.
pub(super) struct Link {
    pub(super) connection: Connection,
    pub(super) inbox: Inbox,
}

/// Listens to one reply.
pub(super) struct Listener<'a> {
    pub(super) link: &'a mut Link,
    pub(super) protocol: &'a Protocol,
    pub(super) server: Option<&'a Server>,
    /// Every byte received so far during this reply.
    pub(super) received: &'a mut Vec<u8>,
    /// Whether anything has come, if only an empty datagram.
    pub(super) has_received: bool,
    pub(super) deadline: Instant,
}

impl Listener<'_> {
    pub(super) fn send(&mut self, messages: &[&[u8]]) -> Result<()> {
        if self.link.connection.send(messages, self.deadline)? {
            return Ok(());
        }
        Err(self.timed_out("did not read the request"))
    }

    pub(super) fn next(&mut self, patience: Patience) -> Result<Event> {
        let Protocol { wire: Wire { framing, .. }, reply_encoding, .. } = self.protocol;
        loop {
            match self.link.inbox.take(framing) {
                Ok(Some(message)) => return Ok(Event::Message(message)),
                Ok(None) => {}
                Err(cause) => {
                    let message = format!("the server sent {}, but {cause}", self.unframed());
                    return Err(Error::failed(message).with_help(CHECK_FRAMING));
                }
            }
            if self.link.connection.is_closed() {
                return Ok(self
                    .link
                    .inbox
                    .take_rest(*reply_encoding)
                    .map_or(Event::Closed, Event::Message));
            }
            if self.link.inbox.rest().is_empty() {
                if !self.receive(patience)? {
                    return Ok(Event::Silence);
                } else if matches!(framing, Framing::Datagram) && !self.link.connection.is_closed()
                {
                    let datagram = self.link.inbox.take_rest(*reply_encoding);
                    return Ok(Event::Message(datagram.unwrap_or_default()));
                }
            } else if matches!(framing, Framing::Raw) {
                if !self.receive(Patience::Silence)? {
                    return Ok(self
                        .link
                        .inbox
                        .take_rest(*reply_encoding)
                        .map_or(Event::Silence, Event::Message));
                }
            } else if !self.receive(Patience::Deadline)? {
                let deed = format!("sent {} but did not finish that message", self.unframed());
                return Err(self.timed_out(&deed).with_help(CHECK_FRAMING));
            }
        }
    }

    pub(super) fn timed_out(&self, deed: &str) -> Error {
        let message = format!("the server {deed} within {} ms", self.protocol.timeout.as_millis());
        Error::failed(match self.server {
            Some(server) => server.explain(message),
            None => message,
        })
    }

    /// Says whether bytes or a hang-up came.
    fn receive(&mut self, patience: Patience) -> Result<bool> {
        let before = self.received.len();
        if self.has_received && Instant::now() > self.deadline {
            return Err(self.timed_out("did not stop sending").with_help(CHECK_FRAMING));
        } else if let Connection::Stream(stream) = &self.link.connection
            && self.has_received
            && patience != Patience::None
        {
            stream.acknowledge();
        }
        let came = match patience {
            Patience::None => self.link.connection.receive(self.received, Instant::now())?,
            Patience::Silence => self.receive_unless_silent()?,
            Patience::Deadline => self.link.connection.receive(self.received, self.deadline)?,
        };
        self.has_received |= came;
        self.link.inbox.push(&self.received[before..]);
        let limit = self.protocol.max_reply_bytes;
        if self.received.len() > limit {
            let start = self.protocol.reply_encoding.excerpt(self.received);
            return Err(Error::failed(format!(
                "the server sent more than {limit} bytes in one reply: {start}"
            ))
            .with_help("check `reply.framing` and `reply.end`, or raise `max_reply_bytes`"));
        }
        Ok(came)
    }

    fn receive_unless_silent(&mut self) -> Result<bool> {
        let connection = &mut self.link.connection;
        while !connection.receive(self.received, Instant::now() + self.protocol.silence)? {
            if !self.server.is_some_and(|server| server.is_working(self.deadline)) {
                // It may have replied and gone back to sleep since the wait ended.
                return connection.receive(self.received, Instant::now());
            }
        }
        Ok(true)
    }

    fn unframed(&self) -> String {
        self.protocol.reply_encoding.excerpt(self.link.inbox.rest())
    }
}
