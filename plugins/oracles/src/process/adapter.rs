//! The protocol of `process` and `socket`, as spoken to one running adapter.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};
use surmise_sdk::child::{Dialogue, Limits};
use surmise_sdk::{Error, ErrorKind, Exchange, Result, Script, Session};

use super::protocol::Protocol;
use crate::readable::{excerpt, json_text};

const ONLY_REPLIES: &str =
    "print one JSON object a line for each request, and send all else to standard error";

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
enum Request<'a> {
    Reset,
    Step {
        input: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        arguments: Option<&'a Value>,
    },
    Script(&'a Script),
    Accepts {
        word: &'a Value,
    },
    Label {
        word: &'a Value,
    },
}

/// The way to an adapter. The methods are those of [`Dialogue`].
pub(super) trait Channel: Send {
    fn ask(&mut self, request: &[u8], limits: Limits) -> Result<&[u8]>;
    fn unread(&self) -> &[u8];
    fn explain(&self, message: String) -> String {
        message
    }
}

impl Channel for Dialogue {
    fn ask(&mut self, request: &[u8], limits: Limits) -> Result<&[u8]> {
        self.ask(request, limits)
    }

    fn unread(&self) -> &[u8] {
        self.unread()
    }

    fn explain(&self, message: String) -> String {
        self.explain(message)
    }
}

pub(super) struct Adapter {
    channel: Box<dyn Channel>,
    name: String,
    protocol: Protocol,
    /// The time allowed for the first reply, until it is asked for.
    start_timeout: Option<Duration>,
    request: Vec<u8>,
    reply: Vec<u8>,
}

impl Adapter {
    pub(super) fn new(
        channel: impl Channel + 'static,
        name: String,
        protocol: Protocol,
        start_timeout: Option<Duration>,
    ) -> Self {
        let (request, reply) = Default::default();
        Self { channel: Box::new(channel), name, protocol, start_timeout, request, reply }
    }

    fn ask(&mut self, request: &Request<'_>) -> Result<Map<String, Value>> {
        self.request.clear();
        self.reply.clear();
        serde_json::to_writer(&mut self.request, request).map_err(Error::failed)?;
        self.request.push(b'\n');

        let start_timeout = self.start_timeout.take();
        let usual = self.protocol.limits;
        let limits = Limits { time: start_timeout.unwrap_or(usual.time), ..usual };
        match self.channel.ask(&self.request, limits) {
            Ok(line) => self.reply.extend_from_slice(line),
            Err(error) => return Err(self.no_reply(error, start_timeout.is_some())),
        }
        let Ok(mut reply) = serde_json::from_slice::<Map<String, Value>>(&self.reply) else {
            return Err(self.bad_reply("is not a JSON object").with_help(ONLY_REPLIES));
        };
        match reply.remove("error") {
            None | Some(Value::Null) => {}
            Some(report) => {
                let report = report.as_str().map_or_else(|| report.to_string(), str::to_owned);
                return Err(self.failure(format!(
                    "reported an error: {}",
                    excerpt(report.as_bytes(), json_text)
                )));
            }
        }
        // A surplus line would be taken for the next reply, and shift every answer after it.
        if !self.channel.unread().is_empty() {
            let problem =
                format!("is followed by more: {}", excerpt(self.channel.unread(), json_text));
            return Err(self.bad_reply(&problem).with_help(ONLY_REPLIES));
        }
        Ok(reply)
    }

    /// Asks for the string under `key`, of which `example` is one.
    fn ask_text(&mut self, request: &Request<'_>, key: &str, example: &str) -> Result<String> {
        match self.ask(request)?.remove(key) {
            Some(Value::String(text)) => Ok(text),
            _ => Err(self
                .bad_reply(&format!("has no string `{key}`"))
                .with_help(format!(r#"reply as in {{"{key}": "{example}"}}"#))),
        }
    }

    fn no_reply(&mut self, error: Error, first: bool) -> Error {
        self.reply.extend_from_slice(self.channel.unread());
        let timeout = if first { "start_timeout_ms" } else { "timeout_ms" };
        let help = match error.kind() {
            ErrorKind::Failed if self.reply.len() >= self.protocol.limits.bytes => {
                "end each reply with a newline, or raise `max_reply_bytes`".to_owned()
            }
            ErrorKind::Failed => {
                format!("end each reply with a newline and flush it, or raise `{timeout}`")
            }
            ErrorKind::Lost => "the program must go on answering until its input ends".to_owned(),
            _ => return error,
        };
        error.context(self.on_request()).with_help(help)
    }

    fn bad_reply(&self, problem: &str) -> Error {
        self.failure(format!("replied {}, which {problem}", excerpt(&self.reply, json_text)))
    }

    fn failure(&self, deed: String) -> Error {
        Error::failed(self.channel.explain(format!("`{}` {deed}", self.name)))
            .context(self.on_request())
    }

    fn on_request(&self) -> String {
        format!("on the request {}", excerpt(self.request.trim_ascii_end(), json_text))
    }
}

impl Session for Adapter {
    fn reset(&mut self) -> Result<()> {
        if self.ask(&Request::Reset)?.contains_key("output") {
            return Err(self
                .bad_reply("answers a step")
                .with_help("reply `{}` to a reset, and once to each request"));
        }
        Ok(())
    }

    fn step(&mut self, input: &str) -> Result<String> {
        self.ask_text(&Request::Step { input, arguments: None }, "output", "OK")
    }

    fn step_with(&mut self, input: &str, arguments: &Value) -> Result<String> {
        self.ask_text(&Request::Step { input, arguments: Some(arguments) }, "output", "OK")
    }

    fn play(&mut self, script: &Script) -> Result<Option<Vec<String>>> {
        if !self.protocol.takes_scripts {
            return Ok(None);
        }
        let outputs = self.ask(&Request::Script(script))?.remove("outputs");
        serde_json::from_value(outputs.unwrap_or_default()).map(Some).map_err(|_| {
            self.bad_reply("has no list of strings `outputs`")
                .with_help(r#"reply as in {"outputs": ["OK", "OK"]}, or leave out `scripts`"#)
        })
    }

    fn accepts(&mut self, word: &Value) -> Result<bool> {
        match self.ask(&Request::Accepts { word })?.remove("accepts") {
            Some(Value::Bool(verdict)) => Ok(verdict),
            _ => Err(self
                .bad_reply("has no Boolean `accepts`")
                .with_help(r#"reply as in {"accepts": true}"#)),
        }
    }

    fn label(&mut self, word: &Value) -> Result<String> {
        self.ask_text(&Request::Label { word }, "label", "INT")
    }

    fn last_exchange(&self) -> Option<Exchange> {
        Some(Exchange::new(json_text(self.request.trim_ascii_end()), json_text(&self.reply), None))
    }
}
