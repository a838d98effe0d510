//! The options that say how to talk to the server, checked and compiled.

use std::sync::Arc;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use surmise_sdk::{Context, Error, Result};

use super::framing::Framing;
use super::options::{self, Encoding, Late, Names, ResetConnection, Talk};
use crate::pattern::Pattern;
use crate::rules::{self, Input, Rule};
use crate::settings::{self, millis, only_with, required};
use crate::transport::Tls;
use crate::variables::{Notation, Template, Values, Variables, Watch};

const DEFAULT_SILENCE_MS: u64 = 200;
/// Servers commonly hold a client up for one to five seconds after a failed login.
const DEFAULT_LONGEST_PAUSE_MS: u64 = 6000;

pub(super) struct Protocol {
    pub(super) wire: Wire,
    pub(super) inputs: IndexMap<String, Request>,
    /// The name of each client. Requests that name none have the empty one.
    pub(super) clients: IndexSet<String>,
    pub(super) variables: Arc<Variables>,
    suffix: Vec<u8>,
    pub(super) sent_encoding: Encoding,
    pub(super) reply_encoding: Encoding,
    pub(super) end: End,
    pub(super) late: Late,
    pub(super) rules: Vec<Rule>,
    pub(super) names: Names,
    pub(super) reset_connection: ResetConnection,
    pub(super) reset_steps: Vec<ResetStep>,
    pub(super) timeout: Duration,
    pub(super) silence: Duration,
    pub(super) longest_pause: Duration,
    pub(super) max_reply_bytes: usize,
}

/// What `tcp` and `udp` decide for themselves.
pub(super) struct Wire {
    pub(super) framing: Framing,
    pub(super) greeting: Option<Pattern>,
    /// Whether a request after a hang-up opens a new connection.
    pub(super) reconnects: bool,
    pub(super) tls: Option<Tls>,
    pub(super) starts_in_the_clear: bool,
    pub(super) any_port: bool,
    /// Whether the pipeline uses nothing newer, so that `${var:` in it is text to send.
    pub(super) is_of_release_1: bool,
}

/// What a request does besides being sent.
#[derive(Clone, Default)]
pub(super) enum Turn {
    #[default]
    None,
    /// TLS begins after this output, or a message that starts so.
    StartTls(String),
    ToLastPort,
}

#[derive(Clone)]
pub(super) struct Request {
    text: Template,
    /// Its position among the protocol's.
    pub(super) client: usize,
    /// The input that it is, for rules that name inputs.
    pub(super) input: Option<Input>,
    pub(super) turn: Turn,
    /// On whether TLS ever begins.
    pub(super) watch: Option<Watch>,
}

/// Where a reply ends.
pub(super) enum End {
    /// After this many messages, or at a silence before that.
    Count(usize),
    Fence {
        request: Template,
        answer: Pattern,
        rounds: u8,
    },
}

pub(super) struct ResetStep {
    pub(super) request: Request,
    pub(super) expect: Option<String>,
}

/// What compiling the requests builds up.
struct Compiler {
    variables: Variables,
    clients: IndexSet<String>,
    encoding: Encoding,
}

impl Protocol {
    pub(super) fn new<X, R>(
        talk: &Talk<X, R>,
        reply: &options::Reply,
        wire: Wire,
        turn: impl Fn(&X) -> Result<Turn>,
        context: &Context,
    ) -> Result<Self> {
        let Talk { service, reset, encoding, .. } = talk;
        let reply_encoding = reply.encoding.unwrap_or(*encoding);
        let notation = Notation {
            hex_requests: *encoding == Encoding::Hex,
            hex_replies: reply_encoding == Encoding::Hex,
        };
        let mut variables =
            Variables::new(&service.variables, notation)?.with_arguments(context.arguments());
        variables.switched_off = wire.is_of_release_1 && context.arguments().is_empty();
        let mut compiler = Compiler { variables, clients: IndexSet::new(), encoding: *encoding };

        settings::check_inputs(talk.inputs.keys())?;
        let mut inputs = IndexMap::new();
        for (name, input) in &talk.inputs {
            compiler.variables.input = Some(name.clone());
            let request = compiler.input(name, input, &turn).map_err(|it| it.at(name).at("inputs"));
            inputs.insert(name.clone(), Request { input: Some(inputs.len()), ..request? });
        }
        compiler.variables.input = None;
        let reset_steps = settings::each(&reset.steps, |index, step| {
            compiler.reset_step(index, step, &inputs, turn(&step.more)?)
        });
        let reset_steps = reset_steps.map_err(|error| error.at("steps").at("reset"))?;
        let end = compiler.end(reply, &wire.framing).map_err(|error| error.at("reply"))?;
        let Compiler { mut variables, clients, .. } = compiler;

        let names = Vec::from_iter(inputs.keys().map(String::as_str));
        let rules = settings::each(&talk.rules, |index, rule| {
            let options::Rule { pattern, output, capture, inputs } = rule;
            let rule =
                rules::Written { index, pattern, output, capture, inputs, has_status: false };
            Rule::new(&rule, &names, &mut variables)
        });
        let is_reset =
            !reset_steps.is_empty() || reset.renewal != Default::default() || variables.any_fresh();
        if reset.connection == ResetConnection::Same && !is_reset {
            let message = "on the same connection, only `steps` can reset the server";
            return Err(Error::invalid(message).at("reset"));
        } else if talk.names.crash.is_some() && service.server.is_none() {
            let message = "Surmise sees a crash only if it starts the `server`";
            return Err(Error::invalid(message).at("crash").at("names"));
        }
        Ok(Self {
            wire,
            rules: rules.map_err(|error| error.at("rules"))?,
            inputs,
            clients,
            variables: variables.into(),
            suffix: encoding.bytes(&talk.suffix).map_err(|error| error.at("suffix"))?,
            sent_encoding: *encoding,
            reply_encoding,
            end,
            late: reply.late,
            names: talk.names.clone(),
            reset_connection: reset.connection,
            reset_steps,
            timeout: millis(service.timeout_ms),
            silence: millis(reply.silence_ms.unwrap_or(DEFAULT_SILENCE_MS)),
            longest_pause: millis(reply.longest_pause_ms.unwrap_or(DEFAULT_LONGEST_PAUSE_MS)),
            max_reply_bytes: service.max_reply_bytes,
        })
    }

    /// What goes over the wire for a request.
    pub(super) fn bytes(&self, request: &Request, values: &Values) -> Result<Vec<u8>> {
        self.fill(&request.text, values)
    }

    pub(super) fn fill(&self, text: &Template, values: &Values) -> Result<Vec<u8>> {
        let Some(mut bytes) = self.sent_encoding.filled(text.fill(values)) else {
            let names =
                Vec::from_iter(text.variables().map(|it| format!("`{}`", self.variables.name(it))));
            let rule = match text.variables().any(|it| self.variables.is_argument(it)) {
                true => {
                    "a number must fit one byte, or the bits after its name, as in `${arg:size:16}`"
                }
                false => "a first value or a capture must be two hex digits a byte",
            };
            return Err(Error::failed(format!(
                "with {}, the request is not hex: {rule}",
                names.join(" and ")
            )));
        };
        bytes.extend_from_slice(&self.suffix);
        Ok(bytes)
    }

    pub(super) fn lacks_line_ends(&self) -> bool {
        let ends_a_line = |request: &Request| {
            let bytes = self.sent_encoding.bytes(&request.text.fixed_text());
            bytes.is_ok_and(|bytes| bytes.ends_with(b"\n"))
        };
        self.suffix.is_empty() && !self.inputs.values().any(ends_a_line)
    }
}

impl Wire {
    pub(super) fn tls_from_the_start(&self) -> Option<&Tls> {
        self.tls.as_ref().filter(|_| !self.starts_in_the_clear)
    }
}

impl Compiler {
    fn template(&self, written: &str) -> Result<Template> {
        let template = Template::new(written, &self.variables)?;
        // Whether the digits pair up is known only once the values are in.
        let digits = template.fixed_text();
        match template.variables().next() {
            None => self.encoding.bytes(&digits)?,
            Some(_) => self.encoding.bytes(&digits.repeat(2)).or(self.encoding.bytes(written))?,
        };
        Ok(template)
    }

    fn client(&mut self, name: &Option<String>) -> usize {
        self.clients.insert_full(name.clone().unwrap_or_default()).0
    }

    fn request(&mut self, text: Template, client: usize, turn: Turn, place: &str) -> Request {
        let watch = matches!(turn, Turn::StartTls(_)).then(|| {
            self.variables.watches.add(format!(
                "`start_tls_on` in `{place}` never matched, so the model has nothing of TLS; check it with `surmise query`"
            ))
        });
        Request { text, client, input: None, turn, watch }
    }

    fn input<X>(
        &mut self,
        name: &str,
        input: &options::Input<X>,
        turn: impl Fn(&X) -> Result<Turn>,
    ) -> Result<Request> {
        self.variables.arguments.check_sent(
            name,
            match input {
                options::Input::Text(text) => text,
                options::Input::Table(request) => &request.send,
            },
        )?;
        let (text, client, turn) = match input {
            options::Input::Text(text) => (self.template(text)?, &None, Turn::None),
            options::Input::Table(options::Request { send, client, more }) => {
                (self.template(send).map_err(|error| error.at("send"))?, client, turn(more)?)
            }
        };
        let client = self.client(client);
        Ok(self.request(text, client, turn, &format!("inputs.{name}")))
    }

    fn reset_step<X>(
        &mut self,
        index: usize,
        step: &options::ResetStep<X>,
        inputs: &IndexMap<String, Request>,
        turn: Turn,
    ) -> Result<ResetStep> {
        let request = match (&step.send, &step.input, turn) {
            (Some(written), None, turn) => {
                let text = self.template(written).map_err(|error| error.at("send"))?;
                let client = self.client(&step.client);
                self.request(text, client, turn, &format!("reset.steps[{index}]"))
            }
            (None, Some(name), Turn::None) => {
                self.variables.arguments.check_plain(name)?;
                let names = Vec::from_iter(inputs.keys().map(String::as_str));
                let input =
                    &inputs[rules::find_input(name, &names).map_err(|it| it.at("input"))?];
                let client = step.client.is_some().then(|| self.client(&step.client));
                Request { client: client.unwrap_or(input.client), ..input.clone() }
            }
            (None, Some(_), _) => {
                return Err(Error::invalid(
                    "beside `input`, a step takes only `client` and `expect`",
                ));
            }
            _ => return Err(Error::invalid("a reset step needs either `send` or `input`")),
        };
        Ok(ResetStep { request, expect: step.expect.clone() })
    }

    fn end(&self, reply: &options::Reply, framing: &Framing) -> Result<End> {
        use options::End::{Count, Fence, Silence};

        let end = reply.end.unwrap_or(if reply.fence.is_some() { Fence } else { Count });
        only_with(&reply.count, "count", end == Count, r#"end = "count""#)?;
        only_with(&reply.fence, "fence", end == Fence, r#"end = "fence""#)?;
        Ok(match end {
            Count => End::Count(reply.count.unwrap_or(1)),
            Silence => End::Count(usize::MAX),
            Fence if matches!(framing, Framing::Raw) => {
                let message = "`raw` framing cannot tell a fence's answer from the reply";
                return Err(Error::invalid(message).at("framing"));
            }
            Fence => {
                let fence = required(&reply.fence, "fence", "end")?;
                End::Fence {
                    request: self.template(&fence.send).map_err(|it| it.at("send").at("fence"))?,
                    answer: Pattern::new(&fence.answer)
                        .map_err(|it| it.at("answer").at("fence"))?,
                    rounds: fence.rounds,
                }
            }
        })
    }
}
