//! Values of the Redis serialisation protocol, versions 2 and 3.
//!
//! To find a value's end it is enough to count the values still owed, so nesting needs no stack.

use super::{Cut, Progress};

const CRLF: &[u8] = b"\r\n";
/// A sign and the digits of a 64-bit number.
const LONGEST_SIZE: usize = 21;

pub(super) fn cut(bytes: &[u8], progress: &mut Progress) -> Result<Option<Cut>, String> {
    loop {
        let Some(&kind) = bytes.get(progress.line) else { return Ok(None) };
        if !b"+-:_#,($!=*~>%|".contains(&kind) {
            return Err(format!("no RESP value starts with `{}`", kind.escape_ascii()));
        }
        let Some(header_end) = progress.line_end(bytes, CRLF) else { return Ok(None) };
        let size = || read_size(&bytes[progress.line + 1..header_end]);
        let (payload, children) = match kind {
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
        let Some(owed) = progress.values_owed.saturating_add(children).checked_sub(1) else {
            return Ok(Some(Cut { content: end, total: end + CRLF.len() }));
        };
        progress.values_owed = owed;
        progress.line = end + CRLF.len();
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
