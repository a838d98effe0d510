//! The `socket` oracle: an adapter that is already running, and listens on a Unix socket.

use std::os::unix::net::UnixStream;
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::child::Limits;
use surmise_sdk::child::nonblocking::{await_readable, await_writable, read_some, write_some};
use surmise_sdk::{Context, Description, Error, Oracle, Result, Session};

use super::adapter::{Adapter, Channel};
use super::protocol::{Protocol, ProtocolOptions};
use crate::identity::{self, incidental};

/// A program that is already running, and answers the requests of `process` on a Unix socket.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Options {
    /// The socket. With `{worker}`, which stands for a worker's number from 0, each has a socket of its own.
    #[schemars(length(min = 1))]
    #[schemars(transform = incidental)]
    path: String,
    /// Names the system. A journal is resumed only under the same name.
    name: Option<String>,
    #[serde(flatten)]
    protocol: ProtocolOptions,
}

pub(crate) struct Socket {
    description: Description,
    path: String,
    protocol: Protocol,
    context: Context,
}

pub(crate) fn build(options: Options, context: &Context) -> Result<Socket> {
    let mut description = options.protocol.describe(identity::of(&options))?;
    if options.path.contains("{worker}") {
        description.copies = None;
    }
    let protocol = options.protocol.protocol();
    Ok(Socket { description, path: options.path, protocol, context: context.clone() })
}

impl Oracle for Socket {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        let name = self.path.replace("{worker}", &worker.to_string());
        let stream = UnixStream::connect(self.context.folder().join(&name))
            .and_then(|stream| stream.set_nonblocking(true).map(|()| stream))
            .map_err(|cause| {
                Error::lost(format!("cannot connect to `{name}`: {cause}"))
                    .with_help("start the adapter first, or let the `process` oracle start it")
            })?;
        let context = self.context.clone();
        let link = Link { stream, name: name.clone(), context, received: Vec::new(), taken: 0 };
        Ok(Box::new(Adapter::new(link, name, self.protocol, None)))
    }
}

struct Link {
    stream: UnixStream,
    name: String,
    context: Context,
    received: Vec<u8>,
    /// How much of `received` has been returned as a reply.
    taken: usize,
}

impl Channel for Link {
    fn ask(&mut self, mut request: &[u8], limits: Limits) -> Result<&[u8]> {
        let Self { stream, name, context, received, taken } = self;
        let deadline = Instant::now() + limits.time;
        let late = || {
            Error::failed(format!("`{name}` did not reply within {} ms", limits.time.as_millis()))
        };
        received.drain(..std::mem::take(taken));
        write_some(&*stream, &mut request);
        while !request.is_empty() {
            await_writable(&*stream, deadline, context)?.then_some(()).ok_or_else(late)?;
            write_some(&*stream, &mut request);
        }
        let (mut scanned, mut has_text) = (0, false);
        loop {
            for &byte in &received[scanned..] {
                scanned += 1;
                has_text |= !byte.is_ascii_whitespace();
                if byte == b'\n' && has_text {
                    *taken = scanned;
                    return Ok(received[..scanned].trim_ascii());
                }
            }
            if received.len() > limits.bytes {
                let bytes = limits.bytes;
                return Err(Error::failed(format!(
                    "`{name}` sent more than {bytes} bytes without ending its reply"
                )));
            } else if Instant::now() > deadline || !await_readable(&*stream, deadline, context)? {
                return Err(late());
            } else if read_some(&*stream, received).is_none() {
                return Err(Error::lost(format!("`{name}` hung up without replying")));
            }
        }
    }

    fn unread(&self) -> &[u8] {
        self.received[self.taken..].trim_ascii()
    }
}
