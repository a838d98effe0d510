//! The `tcp` oracle: a server that the pipeline describes without code.
//!
//! The options compile into a [`Protocol`]. Each worker holds a [`Conversation`] with its own
//! [`Endpoint`]: bytes are cut into messages (`framing`), messages are gathered into a reply
//! (`reply`), and `rules` make an output of each.

mod activity;
mod connection;
mod encoding;
mod endpoint;
mod framing;
mod listener;
mod options;
mod protocol;
mod reply;
mod rules;
mod server;
mod session;

use std::sync::Arc;

use serde_json::{Value, json};
use surmise_sdk::{Context, Description, Oracle, Result, Session};

use self::endpoint::{Copies, Endpoint};
use self::options::Options;
use self::protocol::Protocol;
use self::session::Conversation;

pub(crate) struct Tcp {
    protocol: Arc<Protocol>,
    copies: Arc<Copies>,
    identity: Value,
}

pub(crate) fn build(options: Options, context: &Context) -> Result<Tcp> {
    Ok(Tcp {
        copies: Arc::new(Copies::new(&options, context)?),
        protocol: Arc::new(Protocol::new(&options)?),
        identity: identity(&options),
    })
}

/// All that decides which output a word gets: not ports, replicas, time-outs or limits.
fn identity(options: &Options) -> Value {
    let Options {
        encoding, suffix, inputs, greeting, reply, rules, names, after_close, reset, ..
    } = options;
    let address = options.address.as_ref().or(options.addresses.first());
    json!({
        "host": address.and_then(|address| address.rsplit_once(':')).map(|(host, _port)| host),
        "server": options.server.as_ref().map(|server| json!([server.command, server.env, server.files])),
        "encoding": encoding,
        "suffix": suffix,
        "inputs": inputs,
        "greeting": greeting,
        "framing": [reply.framing, reply.delimiter, reply.last_line, reply.length, reply.encoding],
        "end": [reply.end, reply.count, reply.fence],
        "rules": rules,
        "names": names,
        "after_close": after_close,
        "reset": reset,
    })
}

impl Oracle for Tcp {
    fn describe(&self) -> Description {
        let mut description =
            Description::mealy(self.protocol.inputs.keys(), self.identity.clone());
        description.copies = self.copies.count();
        description
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(Conversation::new(
            Arc::clone(&self.protocol),
            Endpoint::open(&self.copies, worker)?,
        )))
    }
}
