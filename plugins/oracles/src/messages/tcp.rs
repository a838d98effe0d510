//! The `tcp` oracle.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::{Context, Result};

use super::framing::{Cutting, framing};
use super::options::{Input, Reply, Talk};
use super::protocol::{Turn, Wire};
use super::{Messenger, identity};
use crate::pattern::Pattern;
use crate::transport::{Tls, TlsOptions};

/// A server that is spoken to over TCP, described without code: what to send, where a reply ends,
/// and which output it means. Surmise can start the server itself.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Options {
    #[serde(flatten)]
    talk: Talk<StartTls, FramedReply>,
    /// If the server speaks first: a pattern for the message that opens each connection. Rules capture from it.
    greeting: Option<String>,
    /// What an input does after the server has hung up.
    #[serde(default)]
    after_close: AfterClose,
    /// Speaks TLS: from the start, unless a request has `start_tls_on`.
    tls: Option<TlsOptions>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct FramedReply {
    #[serde(flatten)]
    cutting: Cutting,
    #[serde(flatten)]
    gathering: Reply,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct StartTls {
    /// TLS begins after a message that gives this output, or that starts with this text.
    #[schemars(length(min = 1))]
    start_tls_on: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum AfterClose {
    /// Nothing is sent, and the output is the name for a hang-up, until the next reset.
    #[default]
    StayClosed,
    /// It is sent on a new connection.
    Reconnect,
}

pub(crate) fn build(mut options: Options, context: &Context) -> Result<Messenger> {
    let Options { talk, greeting, after_close, tls } = &options;
    let starts_in_the_clear = talk.requests().any(|more| more.start_tls_on.is_some());
    let tls = tls.clone().or_else(|| starts_in_the_clear.then(TlsOptions::default));
    let is_of_release_1 = tls.is_none()
        && talk.service.variables.is_empty()
        && talk.reset.renewal == Default::default()
        && talk.inputs.values().all(|input| matches!(input, Input::Text(_)));
    let FramedReply { cutting, gathering } = &talk.reply;
    let wire = Wire {
        framing: framing(cutting, gathering.encoding.unwrap_or(talk.encoding))
            .map_err(|error| error.at("reply"))?,
        greeting: Pattern::optional(greeting, "greeting")?,
        reconnects: *after_close == AfterClose::Reconnect,
        tls: tls.map(|tls| Tls::new(&tls, context)).transpose()?,
        starts_in_the_clear,
        any_port: false,
        is_of_release_1,
    };
    let turn = |more: &StartTls| Ok(more.start_tls_on.clone().map_or(Turn::None, Turn::StartTls));
    let mut oracle = Messenger::new(talk, gathering, wire, turn, context)?;
    options.talk.reply.gathering.leave_out_defaults(options.talk.encoding);
    oracle.identity = identity(&options, &options.talk);
    Ok(oracle)
}
