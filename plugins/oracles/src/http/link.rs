//! The one connection that all of a worker's clients use, since many small servers serve only one at a time.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use surmise_sdk::{Error, Result};

use super::response::{HTTPS_HINT, Reader, Response};
use crate::rules::Input;
use crate::server::Endpoint;
use crate::transport::{Stream, Tls};

/// After this many kinds of request have lost a kept connection, the server does not keep them.
const MOST_SUSPECTS: usize = 3;
/// A run fails once this many requests have met a hang-up and none a reply.
const MOST_UNANSWERED: usize = 200;

/// What all workers' links share.
pub(super) struct Wire {
    pub(super) tls: Option<Tls>,
    pub(super) timeout: Duration,
    pub(super) max_reply_bytes: usize,
    pub(super) seen: Mutex<Seen>,
}

#[derive(Default)]
pub(super) struct Seen {
    /// Inputs, or `None` for reset steps, that get a new connection: on a kept one, a hang-up may be their
    /// answer or the end of its idle time. Sending them again could do the deed twice.
    suspects: FxHashSet<Option<Input>>,
    answered: bool,
    unanswered: usize,
}

#[derive(Default)]
pub(super) struct Link(Option<Stream>);

/// One request on its way.
pub(super) struct Errand<'a> {
    pub(super) method: &'a str,
    pub(super) bytes: &'a [u8],
    pub(super) input: Option<Input>,
    /// Whether it tells the server to close the connection.
    pub(super) is_last: bool,
}

impl Wire {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn never_answered(&self) -> Error {
        let hint = match self.tls {
            Some(_) => "if the server checks its clients, set `tls.certificate`",
            None => HTTPS_HINT,
        };
        Error::failed("the server hung up on every request")
            .with_help(format!("check the port; {hint}. Then run with `--fresh`"))
    }
}

impl Link {
    pub(super) fn close(&mut self) {
        self.0 = None;
    }

    /// `None` if the server hung up without a reply, or died.
    pub(super) fn ask(
        &mut self,
        errand: &Errand<'_>,
        (wire, endpoint): (&Wire, &mut Endpoint),
        received: &mut Vec<u8>,
    ) -> Result<Option<Response>> {
        let may_reuse = {
            let suspects = &wire.seen().suspects;
            suspects.len() < MOST_SUSPECTS && !suspects.contains(&errand.input)
        };
        // Anything that has come since the last reply is a hang-up or no reply to this request.
        let is_idle =
            |it: &mut Stream| matches!(it.receive(&mut Vec::new(), Instant::now()), Ok(false));
        let kept = self.0.take().take_if(|stream| may_reuse && is_idle(stream));
        let is_kept = kept.is_some();
        let mut stream = match kept {
            Some(stream) => stream,
            None => endpoint.connect(wire.tls.as_ref())?,
        };
        let reader = Reader::new(&mut stream, received, wire.timeout, wire.max_reply_bytes);
        if let Some(response) = reader.ask(errand.method, errand.bytes)? {
            wire.seen().answered = true;
            self.0 = (response.keeps_alive && !errand.is_last).then_some(stream);
            return Ok(Some(response));
        } else if endpoint.death().is_some() {
            return Ok(None);
        }
        let mut seen = wire.seen();
        seen.unanswered += 1;
        if is_kept {
            seen.suspects.insert(errand.input);
            return Err(Error::lost("the server closed a kept connection without a reply"));
        } else if !seen.answered && seen.unanswered >= MOST_UNANSWERED {
            return Err(wire.never_answered());
        }
        Ok(None)
    }
}
