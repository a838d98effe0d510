//! The `tcp` and `udp` oracles: servers that exchange messages, described without code.
//!
//! The options compile into a [`Protocol`]. Each worker holds a [`Conversation`] with its own
//! [`Endpoint`]: bytes are cut into messages (`framing`), messages are gathered into a reply
//! (`reply`), and rules make an output of each.

mod encoding;
mod framing;
mod listener;
mod options;
mod protocol;
mod reply;
mod session;
mod silence;
pub(crate) mod tcp;
pub(crate) mod udp;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use surmise_sdk::{Context, Description, Oracle, Result, Session};

use self::framing::Framing;
use self::options::{Names, Talk};
use self::protocol::{Protocol, Turn, Wire};
use self::session::Conversation;
use self::silence::Silences;
use crate::server::{self, Address, Copies, Endpoint, Sign};

pub(crate) struct Messenger {
    protocol: Arc<Protocol>,
    copies: Arc<Copies>,
    silences: Arc<Silences>,
    identity: Value,
}

impl Messenger {
    /// `turn` reads the keys that only this kind's requests have.
    fn new<X, R>(
        talk: &Talk<X, R>,
        reply: &options::Reply,
        wire: Wire,
        turn: impl Fn(&X) -> Result<Turn>,
        context: &Context,
    ) -> Result<Self> {
        let (one, many) = (("address", &talk.address), ("addresses", &talk.addresses[..]));
        let addresses = server::listed(one, many, "127.0.0.1:{port}", &talk.service, Address::new)?;
        let sign = if matches!(wire.framing, Framing::Datagram) { Sign::Udp } else { Sign::Tcp };
        let protocol = Protocol::new(talk, reply, wire, turn, context)?;
        let life = (&talk.service, &talk.reset.renewal);
        let copies = Copies::new(addresses, life, sign, &protocol.variables, context)?.into();
        let silences = Silences::new(&protocol).into();
        Ok(Self { protocol: protocol.into(), copies, silences, identity: Value::Null })
    }
}

/// Of an address, only the host says which system it is.
fn identity<X, R>(options: &(impl Serialize + JsonSchema), talk: &Talk<X, R>) -> Value {
    let address = talk.address.as_ref().or(talk.addresses.first());
    let mut identity = crate::identity::of(options);
    identity["host"] = address.and_then(|it| Some(it.rsplit_once(':')?.0)).into();
    identity
}

impl Oracle for Messenger {
    fn describe(&self) -> Description {
        let mut description =
            Description::mealy(self.protocol.inputs.keys(), self.identity.clone());
        description.copies = self.copies.count();
        description.takes_arguments = true;
        description
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(Conversation::new(
            Arc::clone(&self.protocol),
            Arc::clone(&self.silences),
            Endpoint::open(&self.copies, worker)?,
        )))
    }

    fn review(&self, outputs: &[&str]) -> Result<Vec<String>> {
        let Names { silence, closed, .. } = &self.protocol.names;
        let has_replies = outputs.iter().any(|output| output != silence && output != closed);
        let mut warnings = self.silences.review(has_replies)?;
        warnings.extend(self.protocol.variables.warnings(outputs));
        Ok(warnings)
    }
}
