//! Writes a system's bytes as text.

use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

/// How many bytes of a reply an error message quotes.
const EXCERPT_BYTES: usize = 400;

/// The bytes as one line of text, with escapes for control characters, for what is not UTF-8 and for
/// the backslash. Different bytes give different text, so it can name an output.
pub(crate) fn text(bytes: &[u8]) -> String {
    bytes.split(|&byte| byte == b'\\').map(json_text).collect::<Vec<_>>().join(r"\\")
}

/// Like [`text`], but leaves backslashes alone, since in JSON they are escapes already.
pub(crate) fn json_text(bytes: &[u8]) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                _ if !letter.is_control() => shown.push(letter),
                _ if letter.is_ascii() => {
                    shown.extend((letter as u8).escape_ascii().map(char::from))
                }
                _ => shown.extend(letter.escape_unicode()),
            }
        }
        let _ = write!(shown, "{}", chunk.invalid().escape_ascii());
    }
    shown
}

/// The bytes with all but RFC 3986's unreserved characters escaped, which suits any part of a URL or a form.
pub(crate) fn percent_encoded(bytes: &[u8]) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    percent_encode(bytes, ESCAPED).to_string()
}

/// The text as it stands between the quotes of a JSON string.
pub(crate) fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

/// The start of the bytes as `show` writes them, between backticks.
pub(crate) fn excerpt(bytes: &[u8], show: impl Fn(&[u8]) -> String) -> String {
    match bytes.split_at_checked(EXCERPT_BYTES) {
        Some((start, [_, ..])) => format!("`{}…` ({} bytes)", show(start), bytes.len()),
        _ => format!("`{}`", show(bytes)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_only_what_a_terminal_cannot_show() {
        assert_eq!(text("é \"a\"\r\n\u{1b}\u{9b}".as_bytes()), r#"é "a"\r\n\x1b\u{9b}"#);
        assert_eq!(text(b"\xff\0"), r"\xff\x00");
    }

    #[test]
    fn different_bytes_get_different_text() {
        let mut words = vec![Vec::new()];
        for index in 0..5000 {
            words.extend(b"\\nxf\n\xff".map(|byte| [&words[index][..], &[byte]].concat()));
        }
        let texts: std::collections::HashSet<_> = words.iter().map(|word| text(word)).collect();
        assert_eq!(texts.len(), words.len());
    }

    #[test]
    fn cuts_long_excerpts() {
        assert_eq!(excerpt(b"ok", text), "`ok`");
        assert_eq!(
            excerpt(&[b'a'; 1000], text),
            format!("`{}…` (1000 bytes)", "a".repeat(EXCERPT_BYTES))
        );
    }
}
