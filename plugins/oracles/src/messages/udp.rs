//! The `udp` oracle.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::{Context, Error, Result};

use super::framing::Framing;
use super::options::{Reply, Talk};
use super::protocol::{Turn, Wire};
use super::{Messenger, identity};

/// A server that is spoken to over UDP, described without code. Each datagram is one message, and
/// a client's connection is a socket with a port of its own.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Options {
    #[serde(flatten)]
    talk: Talk<Follow, Reply>,
    /// Takes replies from any port of the server's host, as TFTP needs.
    #[serde(default)]
    any_port: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Follow {
    /// With `any_port`: sends it to the port that last answered this client, if one has.
    #[serde(default)]
    to_last_port: bool,
}

pub(crate) fn build(mut options: Options, context: &Context) -> Result<Messenger> {
    let Options { talk, any_port } = &options;
    let wire = Wire {
        framing: Framing::Datagram,
        greeting: None,
        reconnects: false,
        tls: None,
        starts_in_the_clear: false,
        any_port: *any_port,
        is_of_release_1: false,
    };
    let turn = |more: &Follow| match more.to_last_port {
        false => Ok(Turn::None),
        true if *any_port => Ok(Turn::ToLastPort),
        true => Err(Error::invalid("`to_last_port` needs `any_port = true`").at("to_last_port")),
    };
    let mut oracle = Messenger::new(talk, &talk.reply, wire, turn, context)?;
    options.talk.reply.leave_out_defaults(options.talk.encoding);
    oracle.identity = identity(&options, &options.talk);
    Ok(oracle)
}
