//! Values of the Redis serialisation protocol, versions 2 and 3.
//!
//! To find a value's end it is enough to count the values still owed, so only a streamed aggregate, whose
//! size is `?`, needs a stack.

use super::{Cut, Progress};

const CRLF: &[u8] = b"\r\n";
/// A sign and the digits of a 64-bit number.
const LONGEST_SIZE: usize = 21;

pub(super) fn cut(bytes: &[u8], progress: &mut Progress) -> Result<Option<Cut>, String> {
    loop {
        let Some(&kind) = bytes.get(progress.line) else { return Ok(None) };
        let is_expected = match kind {
            _ if progress.in_chunks => kind == b';',
            b'.' => progress.may_end,
            _ => b"+-:_#,($!=*~>%|".contains(&kind),
        };
        if !is_expected {
            return Err(format!("no RESP value starts with `{}`", kind.escape_ascii()));
        }
        let Some(header_end) = progress.line_end(bytes, CRLF) else { return Ok(None) };
        let header = &bytes[progress.line + 1..header_end];
        let is_streamed = header == b"?" && b"$*~%".contains(&kind);
        let size = || read_size(header);
        let (payload, children) = match kind {
            _ if is_streamed => (None, 0),
            b';' => (size()?.filter(|&size| size > 0), 0),
            b'$' | b'!' | b'=' => (size()?, 0),
            b'*' | b'~' | b'>' => (None, size()?.unwrap_or(0)),
            b'%' => (None, size()?.unwrap_or(0).saturating_mul(2)),
            // Attributes are followed by the value that they describe.
            b'|' => (None, size()?.unwrap_or(0).saturating_mul(2).saturating_add(1)),
            _ => (None, 0),
        };
        let end = payload.map_or(header_end, |size| size.saturating_add(header_end + CRLF.len()));
        match bytes.get(end..end.saturating_add(CRLF.len())) {
            None => return Ok(None),
            Some(CRLF) => {}
            Some(_) => return Err("a RESP string is longer than it says".into()),
        }
        progress.line = end + CRLF.len();
        progress.in_chunks = (kind == b'$' && is_streamed) || (kind == b';' && payload.is_some());
        progress.may_end = is_streamed && !progress.in_chunks;
        if progress.in_chunks {
            continue;
        } else if is_streamed {
            progress.streams.push(std::mem::take(&mut progress.values_owed));
            continue;
        } else if kind == b'.' {
            progress.values_owed = progress.streams.pop().unwrap_or(0);
        }
        match progress.values_owed.saturating_add(children).checked_sub(1) {
            Some(owed) => progress.values_owed = owed,
            None if progress.streams.is_empty() => {
                return Ok(Some(Cut { content: end, total: progress.line }));
            }
            None => progress.may_end = true,
        }
    }
}

/// A size, or `None` for a null.
fn read_size(digits: &[u8]) -> Result<Option<usize>, String> {
    if digits == b"-1" {
        return Ok(None);
    }
    let size = str::from_utf8(digits)
        .ok()
        .filter(|text| text.len() <= LONGEST_SIZE)
        .and_then(|text| text.parse().ok());
    size.map(Some).ok_or_else(|| "a RESP size is not a number".into())
}
