//! Reads one reply, within limits on its time and size.

use std::time::{Duration, Instant};

use surmise_sdk::{Error, Result};
use ureq_proto::BodyMode;
use ureq_proto::client::state::{RecvBody, RecvResponse};
use ureq_proto::client::{Call, RecvBodyResult, RecvResponseResult, SendRequestResult};
use ureq_proto::http::{self, HeaderMap};

use crate::readable;
use crate::transport::Stream;

pub(super) const HTTPS_HINT: &str = "if the port speaks TLS, start `url` with `https://`";

pub(super) struct Response {
    pub(super) status: String,
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
    /// Whether the connection can carry another request.
    pub(super) keeps_alive: bool,
}

pub(super) struct Reader<'a> {
    stream: &'a mut Stream,
    /// Every byte of the reply so far.
    received: &'a mut Vec<u8>,
    /// How many of them have been understood.
    used: usize,
    timeout: Duration,
    deadline: Instant,
    max_bytes: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        stream: &'a mut Stream,
        received: &'a mut Vec<u8>,
        timeout: Duration,
        max_bytes: usize,
    ) -> Self {
        Self { stream, received, used: 0, timeout, deadline: Instant::now() + timeout, max_bytes }
    }

    /// Sends the request, and returns its reply unless the server hangs up without one.
    pub(super) fn ask(mut self, method: &str, request: &[u8]) -> Result<Option<Response>> {
        if !self.stream.send(request, self.deadline)? {
            return Err(self.timed_out("did not read the request"));
        }
        let mut call = awaiting_reply(method).ok_or_else(|| Error::failed("cannot set up HTTP"))?;
        let head = loop {
            let (used, head) = call
                .try_response(&self.received[self.used..], false)
                .map_err(|cause| self.malformed(&cause))?;
            self.used += used;
            match head {
                Some(head) => break head.into_parts().0,
                None if used > 0 || self.receive()? => {}
                None if self.received.is_empty() => return Ok(None),
                None => return Err(self.cut_short("headers")),
            }
        };
        let (body, must_close) = match call.proceed() {
            Some(RecvResponseResult::RecvBody(call)) => self.body(call)?,
            Some(RecvResponseResult::Redirect(call)) => (Vec::new(), call.must_close_connection()),
            Some(RecvResponseResult::Cleanup(call)) => (Vec::new(), call.must_close_connection()),
            None => (Vec::new(), true),
        };
        let keeps_alive = !must_close && self.used == self.received.len();
        let status = head.status.as_str().into();
        Ok(Some(Response { status, headers: head.headers, body, keeps_alive }))
    }

    /// Also says whether the connection must be closed.
    fn body(&mut self, mut call: Call<RecvBody>) -> Result<(Vec<u8>, bool)> {
        let ends_at_hang_up = match call.body_mode() {
            BodyMode::LengthDelimited(length) if length > self.max_bytes as u64 => {
                return Err(self.too_long());
            }
            mode => mode == BodyMode::CloseDelimited,
        };
        let (mut body, mut piece) = (Vec::new(), [0; 8192]);
        while ends_at_hang_up || !call.can_proceed() {
            let (used, made) = call
                .read(&self.received[self.used..], &mut piece)
                .map_err(|cause| self.malformed(&cause))?;
            self.used += used;
            body.extend_from_slice(&piece[..made]);
            match used > 0 || self.receive()? {
                true => {}
                false if ends_at_hang_up => break,
                false => return Err(self.cut_short("body")),
            }
        }
        let must_close = match call.proceed() {
            Some(RecvBodyResult::Redirect(call)) => call.must_close_connection(),
            Some(RecvBodyResult::Cleanup(call)) => call.must_close_connection(),
            None => true,
        };
        Ok((body, must_close))
    }

    /// Says whether more came, and not a hang-up.
    fn receive(&mut self) -> Result<bool> {
        let before = self.received.len();
        if before > 0 {
            self.stream.acknowledge();
        }
        if Instant::now() > self.deadline || !self.stream.receive(self.received, self.deadline)? {
            return Err(self.timed_out(if before > 0 {
                "did not finish its reply"
            } else {
                "did not reply"
            }));
        } else if self.received.len() > self.max_bytes {
            return Err(self.too_long());
        }
        Ok(self.received.len() > before)
    }

    fn timed_out(&self, deed: &str) -> Error {
        Error::failed(format!("the server {deed} within {} ms", self.timeout.as_millis()))
            .with_help("raise `timeout_ms`, or leave out a request whose reply never ends")
    }

    fn too_long(&self) -> Error {
        Error::failed(format!("the server's reply has more than {} bytes", self.max_bytes))
            .with_help("raise `max_reply_bytes`, or ask with `HEAD`")
    }

    fn cut_short(&self, part: &str) -> Error {
        Error::lost(format!("the server hung up in the middle of its reply's {part}"))
    }

    /// It quotes only the first line, since the rest may hold cookies and tokens.
    fn malformed(&self, cause: &ureq_proto::Error) -> Error {
        let line = self.received.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let line = readable::excerpt(line.trim_ascii_end(), readable::text);
        let error =
            Error::failed(format!("the reply that starts {line} is malformed HTTP: {cause}"));
        match self.received.starts_with(b"HTTP/") {
            true => error.with_help("`surmise query` shows all of it"),
            false if self.stream.is_secure() => error.with_help("check the port"),
            false => error.with_help(format!("check the port; {HTTPS_HINT}")),
        }
    }
}

/// The library's reader, which must first believe that it has sent a request. Of that, it matters only
/// whether the reply may have a body.
fn awaiting_reply(method: &str) -> Option<Call<RecvResponse>> {
    let request = http::Request::builder().method(if method == "HEAD" { "HEAD" } else { "GET" });
    let mut call = Call::new(request.uri("http://server/").body(()).ok()?).ok()?.proceed();
    call.write(&mut [0; 128]).ok()?;
    match call.proceed().ok()?? {
        SendRequestResult::RecvResponse(call) => Some(call),
        _ => None,
    }
}
