//! One worker's conversation with its server: each client's connection, resets and steps.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use surmise_sdk::{Error, ErrorKind, Exchange, Result, Session};

use super::framing::{Framing, Inbox};
use super::listener::{Event, Link, Listener, Patience};
use super::options::{Late, ResetConnection};
use super::protocol::{Protocol, Request, Turn};
use super::reply::{Ending, Reply};
use super::silence::Silences;
use crate::rules::Input;
use crate::server::{Endpoint, Server, unexpected};
use crate::settings::within;
use crate::transport::Connection;
use crate::variables::Values;

/// How long a server gets to close its side of a connection that Surmise has closed.
const FAREWELL_TIME: Duration = Duration::from_millis(250);
/// A server that lets that time pass this often in a row is not waited for again.
const FAREWELLS_MISSED: u8 = 3;

#[derive(Default)]
enum State {
    /// The next request opens a connection.
    #[default]
    Unconnected,
    Connected(Link),
    /// Until the next reset, nothing is sent and every request gives this output.
    Over(String),
}

#[derive(Default)]
struct Client {
    state: State,
    /// The input at which its present silence began, and when that was sent.
    onset: Option<(Input, Instant)>,
}

pub(super) struct Conversation {
    protocol: Arc<Protocol>,
    /// In the protocol's order.
    clients: Vec<Client>,
    values: Values,
    endpoint: Endpoint,
    crashed: bool,
    farewells_missed: u8,
    silences: Arc<Silences>,
    /// Whether the latest request got no reply.
    silent: bool,
    transcript: Transcript,
}

/// What passed during the latest reset or step.
#[derive(Default)]
struct Transcript {
    sent: Vec<u8>,
    received: Vec<u8>,
    rules: Vec<Option<usize>>,
    /// Of a step.
    client: Option<usize>,
    started_tls: bool,
}

impl Conversation {
    pub(super) fn new(
        protocol: Arc<Protocol>,
        silences: Arc<Silences>,
        endpoint: Endpoint,
    ) -> Self {
        Self {
            clients: protocol.clients.iter().map(|_| Client::default()).collect(),
            values: Values::new(&protocol.variables),
            protocol,
            endpoint,
            crashed: false,
            farewells_missed: 0,
            silences,
            silent: false,
            transcript: Transcript::default(),
        }
    }

    /// Lends `listen` the client's connection, which is opened first if there is none.
    fn listen<T>(
        &mut self,
        client: usize,
        listen: impl FnOnce(&mut Listener<'_>, &mut Values) -> Result<T>,
    ) -> Result<T> {
        self.connect(client)?;
        let State::Connected(link) = &mut self.clients[client].state else {
            unreachable!("connecting succeeded")
        };
        let (protocol, received) = (&*self.protocol, &mut Vec::new());
        let deadline = Instant::now() + protocol.timeout + protocol.silence;
        let server = self.endpoint.server.as_ref();
        let mut listener =
            Listener { link, protocol, server, received, has_received: false, deadline };
        let outcome = listen(&mut listener, &mut self.values);
        self.transcript.received.append(received);
        outcome
    }

    fn connect(&mut self, client: usize) -> Result<()> {
        if matches!(self.clients[client].state, State::Connected(_)) {
            return Ok(());
        }
        let wire = &self.protocol.wire;
        let connection = match wire.framing {
            Framing::Datagram => {
                Connection::Datagrams(self.endpoint.open_datagrams(wire.any_port)?)
            }
            _ => Connection::Stream(self.endpoint.connect(wire.tls_from_the_start())?),
        };
        self.clients[client].state = State::Connected(Link { connection, inbox: Inbox::default() });
        self.listen(client, await_greeting).map_err(|error| self.explain(error))?;
        if self.protocol.wire.greeting.is_some() {
            self.silences.note_greeting();
        }
        Ok(())
    }

    /// For an error on a connection, which may be one to a TLS port unless something came.
    fn explain(&self, error: Error) -> Error {
        let is_mute = self.transcript.received.first().is_none_or(|byte| !byte.is_ascii_graphic());
        if is_mute && error.kind() != ErrorKind::Stopped {
            self.silences.explain(error)
        } else {
            error
        }
    }

    /// Closes the connection and waits for the server to notice, so that the next finds it cleaned up.
    fn disconnect(&mut self, client: usize) -> Result<()> {
        if let State::Connected(link) = std::mem::take(&mut self.clients[client].state)
            && let Connection::Stream(stream) = link.connection
            && self.farewells_missed < FAREWELLS_MISSED
        {
            let answered = stream.close(Instant::now() + FAREWELL_TIME)?;
            self.farewells_missed = if answered { 0 } else { self.farewells_missed + 1 };
        }
        Ok(())
    }

    fn ask(&mut self, request: &Request) -> Result<String> {
        let (protocol, client) = (Arc::clone(&self.protocol), request.client);
        self.silent = false;
        if let State::Over(output) = &self.clients[client].state {
            return Ok(output.clone());
        }
        // The greeting may set a variable that the request uses.
        self.connect(client)?;
        let (before, mut sent, mut rules) =
            (self.transcript.received.len(), Vec::new(), Vec::new());
        let outcome = self.listen(client, |listener, values| {
            let start_tls_on = prepare(&mut listener.link.connection, &request.turn);
            sent = protocol.bytes(request, values)?;
            let mut reply = Reply::new(&protocol, values, request.input);
            let outcome = reply.gather(listener, &sent, start_tls_on);
            rules = std::mem::take(&mut reply.rules);
            outcome.map(|()| (reply.output(), reply.ending()))
        });
        self.transcript.sent.extend_from_slice(&sent);
        let received = &self.transcript.received[before..];
        let came = !received.is_empty() || !rules.is_empty();
        self.silences.note_reply(&sent, came.then_some(received))?;
        self.transcript.rules.append(&mut rules);
        let (output, ending) = outcome.map_err(|error| self.explain(error))?;
        self.silent = ending == Ending::Silence;
        let is_udp = matches!(protocol.wire.framing, Framing::Datagram);
        // No hang-up tells of a UDP server's death.
        let may_have_died = ending == Ending::HangUp || is_udp && self.silent;
        if let Some(death) = may_have_died.then(|| self.endpoint.death()).flatten() {
            return self.crash(death);
        }
        let state = &mut self.clients[client].state;
        match ending {
            Ending::Messages | Ending::Silence => {}
            Ending::StartOfTls => self.start_tls(request)?,
            Ending::HangUp if is_udp => {
                return Err(self.endpoint.refused(self.silences.has_answered()));
            }
            Ending::HangUp if protocol.wire.reconnects => *state = State::Unconnected,
            Ending::HangUp => *state = State::Over(protocol.names.closed.clone()),
        }
        Ok(output)
    }

    fn start_tls(&mut self, request: &Request) -> Result<()> {
        if let State::Connected(link) = &mut self.clients[request.client].state
            && let Connection::Stream(stream) = &mut link.connection
            && let Some((tls, watch)) = self.protocol.wire.tls.as_ref().zip(request.watch)
        {
            self.protocol.variables.watches.note_match(watch);
            self.endpoint.secure(stream, tls)?;
            self.transcript.started_tls = true;
        }
        Ok(())
    }

    fn crash(&mut self, death: String) -> Result<String> {
        let Some(crash) = &self.protocol.names.crash else {
            return Err(Error::lost(death)
                .with_help("if an input kills it, set `names.crash` to learn that"));
        };
        self.silences.note_crash();
        (self.crashed, self.silent) = (true, false);
        self.clients.iter_mut().for_each(|client| client.state = State::Over(crash.clone()));
        Ok(crash.clone())
    }

    /// Follows a client's silence through the steps, and waits long once before it passes for a sink.
    fn doubt_silence(&mut self, client: usize, input: Input, sent: Instant) -> Result<()> {
        let (onset, since) = match self.clients[client].onset {
            Some(onset) if self.silent => onset,
            _ => {
                self.clients[client].onset = self.silent.then_some((input, sent));
                return Ok(());
            }
        };
        let protocol = Arc::clone(&self.protocol);
        let deadline = since + protocol.longest_pause;
        let inputs = protocol.inputs.values().filter(|it| it.client == client).count();
        if Instant::now() >= deadline || !self.silences.completes_a_sink(onset, input, inputs) {
            return Ok(());
        }
        let name = protocol.inputs.get_index(onset).map_or("", |(name, _)| name);
        tracing::info!("nothing is answered after `{name}`; waiting to see if that is a pause");
        let event = self.listen(client, |listener, values| {
            listener.deadline = deadline;
            Reply::new(&protocol, values, None).await_any(listener)
        })?;
        // A hang-up may be the server's limit on idleness, and what it ends was a lock-out all the same.
        let (deed, is_fatal) = match event {
            Event::Silence => return Ok(()),
            Event::Closed => ("hung up".into(), false),
            Event::Message(message) => (
                format!("sent {}", protocol.reply_encoding.excerpt(&message)),
                protocol.late == Late::Retry,
            ),
        };
        let pause = since.elapsed().as_millis();
        let message = self.values.conceal_message(&format!(
            "what looked like silence for good was a pause: the server {deed} {pause} ms after `{name}`"
        ));
        let help = format!(
            "turn the server's delay off, or set `reply.silence_ms` to about {}, and run with `--fresh`. If that is no reply, set `reply.longest_pause_ms = 0`",
            (pause * 5 / 4).next_multiple_of(100)
        );
        if is_fatal {
            return Err(Error::failed(message).with_help(help));
        }
        // The wait has spoilt this query, but no other.
        self.silences.note_pause(format!("{message}; {help}"));
        Err(Error::lost(message))
    }

    fn begin_query(&mut self) -> Result<()> {
        self.values.begin_query()?;
        let connection = self.protocol.reset_connection;
        for client in 0..self.clients.len() {
            self.clients[client].onset = None;
            let reusable = connection == ResetConnection::Same
                && !self.endpoint.restarts()
                && matches!(self.clients[client].state, State::Connected(_))
                && self.listen(client, |listener, _| {
                    Ok(matches!(listener.next(Patience::None)?, Event::Silence))
                })?;
            if !reusable {
                self.disconnect(client)?;
            }
        }
        self.endpoint.renew(std::mem::take(&mut self.crashed), &self.values)?;
        self.run_reset_steps()?;
        if connection == ResetConnection::Separate {
            (0..self.clients.len()).try_for_each(|client| self.disconnect(client))?;
        }
        // A lone client's greeting belongs to the reset.
        if self.clients.len() == 1 { self.connect(0) } else { Ok(()) }
    }

    fn run_reset_steps(&mut self) -> Result<()> {
        let protocol = Arc::clone(&self.protocol);
        for (index, step) in protocol.reset_steps.iter().enumerate() {
            let place = || format!("in `reset.steps[{index}]`");
            let output = self.ask(&step.request).map_err(|error| within(error, place()))?;
            if let Some(error) = unexpected(&output, &step.expect) {
                return Err(self.explain(error.context(place())));
            }
            let state = &mut self.clients[step.request.client].state;
            if !matches!(state, State::Connected(_)) {
                *state = State::Unconnected;
                // The server may have hung up before it read the step, which then reset nothing.
                if step.expect.is_none() {
                    let error = Error::lost(format!("{}: the server hung up", place()))
                        .with_help(format!("if it should, give the step `expect = {output:?}`"));
                    return Err(self.explain(error));
                }
            }
        }
        Ok(())
    }
}

/// Aims a datagram, and returns what would start TLS on a stream that is still in the clear.
fn prepare<'a>(connection: &mut Connection, turn: &'a Turn) -> Option<&'a str> {
    match (connection, turn) {
        (Connection::Datagrams(datagrams), _) => {
            datagrams.follows = matches!(turn, Turn::ToLastPort)
        }
        (Connection::Stream(stream), Turn::StartTls(sign)) if !stream.is_secure() => {
            return Some(sign);
        }
        (Connection::Stream(_), _) => {}
    }
    None
}

fn await_greeting(listener: &mut Listener<'_>, values: &mut Values) -> Result<()> {
    let Protocol { wire, reply_encoding, .. } = listener.protocol;
    let Some(greeting) = &wire.greeting else { return Ok(()) };
    match listener.next(Patience::Deadline)? {
        Event::Message(message) if greeting.is_match(&reply_encoding.view(&message)) => {
            Reply::new(listener.protocol, values, None).judge(&message);
            Ok(())
        }
        Event::Message(message) => Err(Error::lost(format!(
            "the greeting {} does not match `{greeting}`",
            reply_encoding.excerpt(&message)
        ))),
        Event::Closed => {
            let death = listener.server.and_then(Server::death);
            Err(Error::lost(
                death.unwrap_or_else(|| "the server hung up without a greeting".into()),
            ))
        }
        Event::Silence => Err(listener
            .timed_out("sent no greeting")
            .with_help("leave `greeting` out if the client speaks first")),
    }
}

impl Session for Conversation {
    fn reset(&mut self) -> Result<()> {
        self.transcript = Transcript::default();
        self.begin_query().map_err(|error| self.values.conceal_error(error))
    }

    fn step_with(&mut self, input: &str, arguments: &Value) -> Result<String> {
        self.values.set_arguments(arguments);
        self.step(input)
    }

    fn step(&mut self, input: &str) -> Result<String> {
        let protocol = Arc::clone(&self.protocol);
        let (index, _, request) = protocol
            .inputs
            .get_full(input)
            .ok_or_else(|| Error::invalid(format!("there is no input `{input}`")))?;
        self.transcript = Transcript { client: Some(request.client), ..Transcript::default() };
        self.values.begin_step();
        let sent = Instant::now();
        let output = self
            .ask(request)
            .map_err(|error| within(error, format!("on the input `{input}`")))
            .and_then(|output| self.doubt_silence(request.client, index, sent).map(|()| output))
            .map_err(|error| self.values.conceal_error(error))?;
        protocol.variables.watches.note_output(&output);
        Ok(output)
    }

    fn last_exchange(&self) -> Option<Exchange> {
        let (Transcript { sent, received, rules, client, started_tls }, protocol) =
            (&self.transcript, &self.protocol);
        let rules = Vec::from_iter(rules.iter().map(|rule| match rule {
            Some(index) => format!("rules[{index}] `{}`", protocol.rules[*index].pattern),
            None => "no rule matched".into(),
        }));
        let mut exchange = Exchange::new(
            protocol.sent_encoding.show(sent),
            protocol.reply_encoding.show(received),
            (!rules.is_empty()).then(|| rules.join(", ")),
        );
        let client = client.map(|it| &protocol.clients[it]).filter(|name| !name.is_empty());
        exchange.details.extend(client.map(|name| ("client".into(), name.clone())));
        exchange.details.extend(started_tls.then(|| ("tls".into(), "started".into())));
        exchange.details.extend(self.values.details());
        Some(exchange)
    }
}
