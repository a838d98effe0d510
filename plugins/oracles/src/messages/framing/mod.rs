//! Cuts a byte stream into messages.
//!
//! The messages do not depend on how the stream was split into reads, and no byte is searched again
//! when more arrive.

mod length;
mod options;
mod resp;
#[cfg(test)]
mod tests;

use self::options::Length;
pub(super) use self::options::{Cutting, framing};
use super::options::Encoding;
use crate::pattern::Pattern;

/// Where a message ends.
#[derive(Clone, Debug)]
pub(super) enum Framing {
    /// Without a `delimiter`, lines end in LF or CRLF. Without `last_line`, each is a message.
    Lines {
        delimiter: Option<Vec<u8>>,
        last_line: Option<(Pattern, Encoding)>,
    },
    Length(Length),
    Resp,
    /// Only the caller, who sees time pass, can end a message.
    Raw,
    /// Each read is a message.
    Datagram,
}

/// The bytes received on one connection that have not yet been taken as messages.
#[derive(Default)]
pub(super) struct Inbox {
    bytes: Vec<u8>,
    /// Where the next message starts in `bytes`.
    start: usize,
    progress: Progress,
}

/// How far the next message has been understood. Positions count from its start.
#[derive(Default)]
struct Progress {
    /// Where the current line starts.
    line: usize,
    /// No line end starts between `line` and here.
    searched: usize,
    /// In RESP, how many values are still to come after the current one.
    values_owed: usize,
    /// The same, for outside each streamed aggregate that has not ended.
    streams: Vec<usize>,
    /// Whether the chunks of a streamed string are being read.
    in_chunks: bool,
    /// Whether the innermost streamed aggregate is between two of its values.
    may_end: bool,
}

/// The extent of a whole message.
struct Cut {
    /// Its length without the last line end.
    content: usize,
    total: usize,
}

impl Inbox {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..self.start);
        self.start = 0;
        self.bytes.extend_from_slice(bytes);
    }

    /// What has not been taken.
    pub(super) fn rest(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    /// Takes the next message if all of it is here, or says why the bytes are not a message.
    pub(super) fn take(&mut self, framing: &Framing) -> Result<Option<Vec<u8>>, String> {
        let bytes = &self.bytes[self.start..];
        let cut = match framing {
            Framing::Lines { delimiter, last_line } => {
                cut_lines(bytes, &mut self.progress, delimiter.as_deref(), last_line.as_ref())
            }
            Framing::Length(length) => length::cut(bytes, length)?,
            Framing::Resp => resp::cut(bytes, &mut self.progress)?,
            Framing::Raw | Framing::Datagram => None,
        };
        Ok(cut.map(|cut| self.advance(&cut)))
    }

    /// Takes whatever is left as a message, since no more is coming.
    pub(super) fn take_rest(&mut self, encoding: Encoding) -> Option<Vec<u8>> {
        let rest = self.rest();
        let content = match rest.strip_suffix(b"\n") {
            Some(line) if encoding == Encoding::Text => without_return(line).len(),
            _ => rest.len(),
        };
        let cut = Cut { content, total: rest.len() };
        (cut.total > 0).then(|| self.advance(&cut))
    }

    fn advance(&mut self, cut: &Cut) -> Vec<u8> {
        let message = self.rest()[..cut.content].to_vec();
        self.start += cut.total;
        self.progress = Progress::default();
        message
    }
}

impl Progress {
    /// Where the current line's delimiter starts.
    fn line_end(&mut self, bytes: &[u8], delimiter: &[u8]) -> Option<usize> {
        let from = self.searched.max(self.line);
        let found = memchr::memmem::find(bytes.get(from..)?, delimiter).map(|offset| from + offset);
        self.searched = found.unwrap_or((bytes.len() + 1).saturating_sub(delimiter.len()));
        found
    }
}

fn cut_lines(
    bytes: &[u8],
    progress: &mut Progress,
    delimiter: Option<&[u8]>,
    last_line: Option<&(Pattern, Encoding)>,
) -> Option<Cut> {
    let ending = delimiter.unwrap_or(b"\n");
    loop {
        let end = progress.line_end(bytes, ending)?;
        let line = &bytes[progress.line..end];
        let line = if delimiter.is_none() { without_return(line) } else { line };
        if last_line.is_none_or(|(pattern, encoding)| pattern.is_match(&encoding.view(line))) {
            return Some(Cut { content: progress.line + line.len(), total: end + ending.len() });
        }
        progress.line = end + ending.len();
    }
}

fn without_return(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r").unwrap_or(line)
}
