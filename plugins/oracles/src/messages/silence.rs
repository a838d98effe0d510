//! Doubts about a silent server, which all workers share. Silence is an output, but it is also what a
//! pause, a missing line end or a TLS port looks like.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use surmise_sdk::{Error, Result};

use super::framing::Framing;
use super::protocol::Protocol;
use crate::rules::Input;

struct Tuning {
    /// A server that has answered none of this many requests gets a warning.
    unanswered_to_warn: usize,
    /// The run fails after this many, and as many more for each pair of inputs, without waiting for
    /// its end. By then a learner has tried what it would take to get a reply.
    unanswered_to_fail: (usize, usize),
}

const TUNING: Tuning = Tuning { unanswered_to_warn: 20, unanswered_to_fail: (200, 4) };

const TLS_HINT: &str = "if the port speaks TLS, add a `tls` table";
const CERTIFICATE_HINT: &str = "if the server checks its clients, set `tls.certificate`";
const UDP_HINT: &str = "if the server answers from another port, set `any_port = true`";

pub(super) struct Silences {
    inputs: usize,
    /// Whether the user would have any silence believed.
    trusting: bool,
    lacks_line_ends: bool,
    /// What else than the requests may keep a server from saying anything.
    hint: &'static str,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// Whether anything has come that is not a refusal of plain text.
    spoke: bool,
    answered: bool,
    unanswered: usize,
    tls_alert: bool,
    /// For each input at which a silence has begun, those that have been sent into that silence.
    ignored_after: FxHashMap<Input, FxHashSet<Input>>,
    waited: bool,
    pauses: Vec<String>,
}

impl Silences {
    pub(super) fn new(protocol: &Protocol) -> Self {
        let is_udp = matches!(protocol.wire.framing, Framing::Datagram);
        Self {
            inputs: protocol.inputs.len(),
            trusting: protocol.longest_pause.is_zero(),
            lacks_line_ends: !is_udp && protocol.lacks_line_ends(),
            hint: match protocol.wire.tls_from_the_start() {
                Some(_) => CERTIFICATE_HINT,
                None if is_udp => UDP_HINT,
                None => TLS_HINT,
            },
            seen: Mutex::default(),
        }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn note_greeting(&self) {
        self.seen().spoke = true;
    }

    /// A server that dies of a request has heard it.
    pub(super) fn note_crash(&self) {
        self.seen().answered = true;
    }

    /// Takes in what came after a request. Fails once too many have gone unanswered, and all others too.
    pub(super) fn note_reply(&self, request: &[u8], received: Option<&[u8]>) -> Result<()> {
        let mut seen = self.seen();
        // A record's header is its type and a version from SSL 3.0 on (RFC 8446, section 5.1).
        let is_alert =
            matches!(received, Some([21, 3, 0..=4, ..])) && !matches!(request, [20..=24, 3, ..]);
        seen.tls_alert |= is_alert;
        if received.is_some() && !is_alert {
            (seen.spoke, seen.answered) = (true, true);
        }
        if seen.answered {
            return Ok(());
        }
        seen.unanswered += 1;
        let (least, per_pair) = TUNING.unanswered_to_fail;
        if seen.unanswered == TUNING.unanswered_to_warn {
            let (requests, advice) = (seen.unanswered, self.advice(&seen));
            tracing::warn!("the server has answered none of {requests} requests; {advice}");
        } else if seen.unanswered >= least + per_pair * self.inputs * self.inputs {
            return self.verdict(&seen);
        }
        Ok(())
    }

    pub(super) fn has_answered(&self) -> bool {
        self.seen().answered
    }

    /// Takes note of a pause that the run goes on in spite of.
    pub(super) fn note_pause(&self, warning: String) {
        self.seen().pauses.push(warning);
    }

    /// Returns a warning for each pause. Fails if no request was ever answered, in this run or, by
    /// the model's outputs, in one that it resumes.
    pub(super) fn review(&self, model_has_replies: bool) -> Result<Vec<String>> {
        let seen = self.seen();
        if !model_has_replies || seen.tls_alert {
            self.verdict(&seen)?;
        }
        Ok(seen.pauses.clone())
    }

    fn verdict(&self, seen: &Seen) -> Result<()> {
        if seen.answered || self.trusting {
            return Ok(());
        }
        let advice = self.advice(seen);
        Err(Error::failed("the server answered none of the requests")
            .with_help(format!(
                "{advice}. Then run with `--fresh`. If it is meant to be silent, set `reply.longest_pause_ms = 0`"
            )))
    }

    fn advice(&self, seen: &Seen) -> String {
        let suffix = "if they should end a line, set `suffix = \"\\r\\n\"`, in double quotes";
        let hint = self.hint;
        match (seen.tls_alert, self.lacks_line_ends, seen.spoke) {
            (true, ..) => format!("it sent a TLS alert: {TLS_HINT}"),
            (_, true, true) => suffix.into(),
            (_, true, false) => format!("{suffix}; and {hint}"),
            (_, false, true) => "check the `suffix` and the inputs with `surmise query`".into(),
            (_, false, false) => format!("check the port: {hint}"),
        }
    }

    /// Adds the hint to an error on a connection, if the server has never said anything.
    pub(super) fn explain(&self, error: Error) -> Error {
        let seen = self.seen();
        let help = match error.help() {
            _ if seen.spoke => return error,
            _ if seen.tls_alert => self.advice(&seen),
            Some(help) if help.contains(self.hint) => return error,
            Some(help) => format!("{help}; and {}", self.hint),
            None => self.hint.into(),
        };
        error.with_help(help)
    }

    /// Notes that `input` was sent into the silence that began at `onset`. Says whether that makes
    /// the silence look like a sink for the first time, which is the moment to wait long. Their client has
    /// `inputs` inputs in all.
    pub(super) fn completes_a_sink(&self, onset: Input, input: Input, inputs: usize) -> bool {
        let seen = &mut *self.seen();
        let ignored = seen.ignored_after.entry(onset).or_default();
        let is_sink = ignored.insert(input) && ignored.len() == inputs;
        // To a server that has never answered, all inputs are the same.
        is_sink && (!std::mem::replace(&mut seen.waited, true) || seen.answered)
    }
}
