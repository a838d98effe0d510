//! One worker's visit to its server: the clients' jars, resets and steps.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::Value;
use surmise_sdk::{Error, ErrorKind, Exchange, Result, Session};
use url::Url;

use super::Service;
use super::jar::Jar;
use super::link::{Errand, Link};
use super::plan::Call;
use super::request::{Filled, Sender};
use super::response::Response;
use super::source::Evidence;
use crate::readable;
use crate::server::{Endpoint, unexpected};
use crate::settings::within;
use crate::variables::Values;

/// How much of a body `surmise query` shows without `-v`.
const SHOWN_BODY_BYTES: usize = 2000;

pub(super) struct Visit {
    service: Arc<Service>,
    worker: usize,
    endpoint: Endpoint,
    link: Link,
    /// In the order of the plan's clients.
    jars: Vec<Jar>,
    values: Values,
    crashed: bool,
    transcript: Transcript,
}

/// What passed during the latest reset or step.
#[derive(Default)]
struct Transcript {
    sent: Vec<Vec<u8>>,
    received: Vec<Vec<u8>>,
    rules: Vec<Option<usize>>,
    /// Of a step.
    client: Option<usize>,
}

/// A request's output, and its status if it got a reply.
struct Answer {
    output: String,
    status: Option<String>,
}

impl Visit {
    pub(super) fn new(service: &Arc<Service>, worker: usize) -> Result<Self> {
        Ok(Self {
            endpoint: Endpoint::open(&service.copies, worker)?,
            values: Values::new(&service.plan.variables),
            service: Arc::clone(service),
            worker,
            link: Link::default(),
            jars: Vec::new(),
            crashed: false,
            transcript: Transcript::default(),
        })
    }

    fn ask(&mut self, call: &Call) -> Result<Answer> {
        let service = Arc::clone(&self.service);
        let names = &service.plan.names;
        let no_reply = |output: &String| Ok(Answer { output: output.clone(), status: None });
        if let Some(crash) = names.crash.as_ref().filter(|_| self.crashed) {
            return no_reply(crash);
        }
        let (request, url) = self.prepare(call)?;
        let (method, input) = (&call.request.method, call.input);
        let is_last =
            request.header("Connection").is_some_and(|it| it.eq_ignore_ascii_case(b"close"));
        let (bytes, mut received) = (request.bytes(method), Vec::new());
        let errand = Errand { method, bytes: &bytes, input, is_last };
        let outcome = self.link.ask(&errand, (&service.wire, &mut self.endpoint), &mut received);
        self.transcript.sent.push(bytes);
        self.transcript.received.push(received);
        let outcome = match outcome {
            Ok(Some(response)) => return self.judge(call, &response, &url),
            Err(error) if error.kind() != ErrorKind::Lost => return Err(error),
            outcome => outcome,
        };
        match (self.endpoint.death(), &names.crash) {
            (None, _) => outcome.and_then(|_| no_reply(&names.closed)),
            (Some(death), None) => Err(Error::lost(death)
                .with_help("if an input kills it, set `names.crash` to learn that")),
            (Some(_), Some(crash)) => {
                self.crashed = true;
                no_reply(crash)
            }
        }
    }

    /// The request with its values and cookies, and the URL that a browser would know it by.
    fn prepare(&self, call: &Call) -> Result<(Filled, Url)> {
        let origins = &self.service.origins;
        let (origin, port) = (&origins[self.worker % origins.len()], self.endpoint.port());
        let authority = &origin.authority(port);
        let sender = Sender { authority, prefix: &origin.prefix, port, values: &self.values };
        let mut request = call.request.fill(&sender)?;
        let scheme = if origin.is_secure { "https" } else { "http" };
        let host = String::from_utf8_lossy(request.header("Host").unwrap_or_default());
        let mut url = Url::parse(&format!("{scheme}://{host}"))
            .or_else(|_| Url::parse(&format!("{scheme}://{authority}")))
            .map_err(Error::failed)?;
        url.set_path(request.target.split('?').next().unwrap_or_default());
        request.add_cookies(self.jars[call.client].cookies(&url));
        Ok((request, url))
    }

    fn judge(&mut self, call: &Call, response: &Response, url: &Url) -> Result<Answer> {
        let (Service { plan, warned_of_cookie, .. }, jar) =
            (&*self.service, &mut self.jars[call.client]);
        if let Some(name) = jar.store(&response.headers, url)
            && !warned_of_cookie.swap(true, Relaxed)
        {
            tracing::warn!(
                "the cookie `{name}` is not sent back, since it is for another domain or only for `https`; change `url`, or set `headers.Host`"
            );
        }
        let evidence = Evidence::new(response, jar);
        call.captures.iter().try_for_each(|capture| capture.apply(&evidence, &mut self.values))?;
        let status = Some(response.status.clone());
        for (index, rule) in plan.rules.iter().enumerate() {
            if let Some(output) = rule.apply(call.input, &evidence, &mut self.values)? {
                self.transcript.rules.push(Some(index));
                return Ok(Answer { output, status });
            }
        }
        self.transcript.rules.push(None);
        Ok(Answer { output: response.status.clone(), status })
    }

    fn begin_query(&mut self) -> Result<()> {
        let service = Arc::clone(&self.service);
        self.values.begin_query()?;
        self.jars = service.plan.clients.iter().map(|_| Jar::default()).collect();
        if self.endpoint.renews() {
            self.link.close();
        }
        self.endpoint.renew(std::mem::take(&mut self.crashed), &self.values)?;
        for (index, step) in service.plan.reset_steps.iter().enumerate() {
            let place = |error| within(error, format!("in `reset.steps[{index}]`"));
            let Answer { output, status } = self.ask(&step.call).map_err(place)?;
            if let Some(error) = unexpected(&output, &step.expect) {
                return Err(place(error));
            }
            match status {
                None if step.expect.is_none() => {
                    return Err(place(Error::lost("the server hung up")));
                }
                Some(status) if step.expect.is_none() && status.as_str() >= "400" => {}
                _ => service.plan.variables.watches.note_match(step.watch),
            }
        }
        Ok(())
    }
}

impl Session for Visit {
    fn reset(&mut self) -> Result<()> {
        self.transcript = Transcript::default();
        self.begin_query().map_err(|error| self.values.conceal_error(error))
    }

    fn step_with(&mut self, input: &str, arguments: &Value) -> Result<String> {
        self.values.set_arguments(arguments);
        self.step(input)
    }

    fn step(&mut self, input: &str) -> Result<String> {
        let service = Arc::clone(&self.service);
        let call = service.plan.inputs.get(input);
        let call = call.ok_or_else(|| Error::invalid(format!("there is no input `{input}`")))?;
        self.transcript = Transcript { client: Some(call.client), ..Transcript::default() };
        self.values.begin_step();
        let answer = self.ask(call).map_err(|error| {
            self.values.conceal_error(within(error, format!("on the input `{input}`")))
        })?;
        service.plan.variables.watches.note_output(&answer.output);
        Ok(answer.output)
    }

    fn last_exchange(&self) -> Option<Exchange> {
        let Transcript { sent, received, rules, client } = &self.transcript;
        let shown =
            |messages: &[Vec<u8>]| Vec::from_iter(messages.iter().map(|it| show(it))).join("\n");
        let rules = Vec::from_iter(rules.iter().flatten().map(|index| format!("rules[{index}]")));
        let rules = (!rules.is_empty()).then(|| rules.join(", "));
        let mut exchange = Exchange::new(shown(sent), shown(received), rules);
        let client = client.map(|it| &self.service.plan.clients[it]).filter(|it| !it.is_empty());
        exchange.details.extend(client.map(|name| ("client".into(), name.clone())));
        exchange.details.extend(self.values.details());
        Some(exchange)
    }
}

/// A line for each header, and one for the body.
fn show(message: &[u8]) -> String {
    let end = memchr::memmem::find(message, b"\r\n\r\n").map_or(0, |start| start + 4);
    let (head, body) = message.split_at(end);
    let lines = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    let mut lines = Vec::from_iter(lines.filter(|it| !it.is_empty()).map(readable::text));
    match body.split_at_checked(SHOWN_BODY_BYTES) {
        Some((start, [_, ..])) if !tracing::enabled!(tracing::Level::DEBUG) => {
            let start = readable::json_text(start);
            lines.push(format!("{start}… ({} bytes; `-v` shows all)", body.len()));
        }
        _ => lines.extend((!body.is_empty()).then(|| readable::json_text(body))),
    }
    lines.join("\n")
}
