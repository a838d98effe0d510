//! Gathers the messages of one reply, and makes an output of them.

use std::time::Instant;

use surmise_sdk::{Error, Result};

use super::listener::{Event, Listener, Patience};
use super::options::Late;
use super::protocol::{End, Protocol};
use crate::pattern::Pattern;
use crate::rules::{Draft, Input, Subject};
use crate::variables::Values;

/// What the server did in answer to one request.
pub(super) struct Reply<'a> {
    protocol: &'a Protocol,
    values: &'a mut Values,
    input: Option<Input>,
    outputs: Vec<Draft>,
    /// For each message, the rule that matched it.
    pub(super) rules: Vec<Option<usize>>,
    closed: bool,
    /// Whether it ended at a message after which TLS begins.
    starts_tls: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Messages,
    /// With nothing to show.
    Silence,
    HangUp,
    StartOfTls,
}

impl<'a> Reply<'a> {
    pub(super) fn new(
        protocol: &'a Protocol,
        values: &'a mut Values,
        input: Option<Input>,
    ) -> Self {
        let (outputs, rules, closed, starts_tls) = Default::default();
        Self { protocol, values, input, outputs, rules, closed, starts_tls }
    }

    /// Sends `request`, and listens until its reply ends.
    pub(super) fn gather(
        &mut self,
        listener: &mut Listener<'_>,
        request: &[u8],
        start_tls_on: Option<&str>,
    ) -> Result<()> {
        self.take_late_messages(listener)?;
        let (fence, answer, rounds) = match &self.protocol.end {
            _ if self.closed => return Ok(()),
            End::Count(count) => {
                listener.send(&[request])?;
                return self.gather_count(*count, listener, start_tls_on);
            }
            End::Fence { request, answer, rounds } => (request, answer, *rounds),
        };
        let mut unsent = Some(request);
        // A fence in the clear would be taken for the start of the handshake.
        if start_tls_on.is_some() {
            listener.send(unsent.take().as_slice())?;
            self.gather_count(1, listener, start_tls_on)?;
        }
        for _ in 0..rounds {
            if !self.closed && !self.starts_tls {
                let fence = self.protocol.fill(fence, self.values)?;
                listener.send(&Vec::from_iter(unsent.take().into_iter().chain([&fence[..]])))?;
                self.gather_up_to(answer, listener)?;
            }
        }
        Ok(())
    }

    /// Deals with what has arrived since the last reply ended, which would else be taken for this one.
    fn take_late_messages(&mut self, listener: &mut Listener<'_>) -> Result<()> {
        loop {
            let message = match listener.next(Patience::None)? {
                Event::Message(message) => message,
                Event::Silence => return Ok(()),
                Event::Closed => {
                    self.closed = true;
                    return Ok(());
                }
            };
            let late = self.protocol.late;
            match late {
                Late::Keep => self.add(&message),
                Late::Retry if self.judge(&message).1.is_some() => return Err(self.late(&message)),
                Late::Retry | Late::Drop => {}
            }
        }
    }

    pub(super) fn ending(&self) -> Ending {
        match self.protocol.end {
            _ if self.closed => Ending::HangUp,
            _ if self.starts_tls => Ending::StartOfTls,
            End::Count(_) if self.outputs.is_empty() => Ending::Silence,
            _ => Ending::Messages,
        }
    }

    /// Listens until the deadline for a hang-up or a message that no rule drops, and returns what came.
    pub(super) fn await_any(&mut self, listener: &mut Listener<'_>) -> Result<Event> {
        while Instant::now() < listener.deadline {
            match listener.next(Patience::Deadline)? {
                Event::Message(message) if self.judge(&message).1.is_none() => {}
                Event::Silence => {}
                event => return Ok(event),
            }
        }
        Ok(Event::Silence)
    }

    pub(super) fn output(&self) -> String {
        let names = &self.protocol.names;
        let outputs = self.outputs.iter().map(|draft| draft.finish(self.values));
        let parts = Vec::from_iter(outputs.chain(self.closed.then(|| names.closed.clone())));
        if parts.is_empty() { names.silence.clone() } else { parts.join(&names.separator) }
    }

    /// Lets the first rule that matches capture, and returns its position and the output, unless it is dropped.
    pub(super) fn judge(&mut self, message: &[u8]) -> (Option<usize>, Option<Draft>) {
        let (text, rules) = (&*self.protocol.reply_encoding.view(message), &self.protocol.rules);
        let Some(index) = rules.iter().position(|rule| rule.matches(self.input, text)) else {
            return (None, Some(Draft::quoting(text)));
        };
        (Some(index), rules[index].apply(Subject { text, ..Subject::default() }, self.values))
    }

    fn gather_count(
        &mut self,
        count: usize,
        listener: &mut Listener<'_>,
        start_tls_on: Option<&str>,
    ) -> Result<()> {
        let wanted = self.outputs.len().saturating_add(count);
        while self.outputs.len() < wanted && !self.closed && !self.starts_tls {
            let message = match listener.next(Patience::Silence)? {
                Event::Message(message) => message,
                Event::Closed => {
                    self.closed = true;
                    break;
                }
                Event::Silence => break,
            };
            let before = self.outputs.len();
            self.add(&message);
            self.starts_tls = start_tls_on.is_some_and(|sign| {
                self.protocol.reply_encoding.view(&message).starts_with(sign.as_bytes())
                    || self.outputs.get(before).is_some_and(|it| it.finish(self.values) == sign)
            });
        }
        Ok(())
    }

    fn gather_up_to(&mut self, answer: &Pattern, listener: &mut Listener<'_>) -> Result<()> {
        while !self.closed {
            match listener.next(Patience::Deadline)? {
                Event::Message(message)
                    if answer.is_match(&self.protocol.reply_encoding.view(&message)) =>
                {
                    break;
                }
                Event::Message(message) => self.add(&message),
                Event::Closed => self.closed = true,
                Event::Silence => {
                    return Err(listener.timed_out(&format!("sent nothing that matches the fence's answer `{answer}`"))
                        .with_help("a fence must be answered in every state; if none is, use `end = \"silence\"`"));
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, message: &[u8]) {
        let (rule, output) = self.judge(message);
        self.rules.push(rule);
        self.outputs.extend(output);
    }

    fn late(&self, message: &[u8]) -> Error {
        let mut help = String::from(match self.protocol.end {
            End::Fence { .. } => "raise `reply.fence.rounds`, or add a rule that drops the message",
            End::Count(_) => {
                "for a slow reply, raise `reply.silence_ms`; for one of several messages, set `reply.framing` or \
                 `reply.end`; for a message that the server sends unasked, add a `greeting` or a rule that drops it"
            }
        });
        if self.protocol.clients.len() > 1 {
            help += "; for one that another client caused, set `reply.late = \"keep\"`";
        }
        let message = self.protocol.reply_encoding.excerpt(message);
        Error::lost(format!(
            "a late reply or leftover bytes from the request before it were waiting: {message}"
        ))
        .with_help(help)
    }
}
