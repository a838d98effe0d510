//! Edge labels: from their text to inputs and outputs, and back.
//!
//! Invariant: a label is split and trimmed before its escapes are decoded, so a character written
//! as an entity is never taken for a separator or for padding. Graphviz draws entities as the
//! characters that they stand for.

use std::fmt::Write;

/// The separator of files whose inputs may hold a bare slash, as in `GET /a / 200`.
pub(super) const SPACED_SLASH: &str = " / ";

const ENTITIES: [(&str, char); 6] =
    [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\''), ("nbsp", '\u{a0}')];

/// Some inputs that share an output.
pub(super) struct Reading {
    pub inputs: Vec<String>,
    pub output: String,
}

/// Reads `input/output`, or several lines of that form.
pub(super) fn read_plain(label: &str, separator: &str) -> Option<Vec<Reading>> {
    let read = |line: &str| {
        let (input, output) = line.split_once(separator)?;
        let symbol = |text: &str| decode(text.trim(), true);
        Some(Reading { inputs: vec![symbol(input)], output: symbol(output) })
    };
    let each_line: Option<Vec<_>> = lines(label).into_iter().map(read).collect();
    each_line.filter(|lines| !lines.is_empty()).or_else(|| Some(vec![read(label)?]))
}

/// Reads `A | B<br/>output`, table rows of input, slash and output, or `input/output`.
pub(super) fn read_html(label: &str) -> Option<Vec<Reading>> {
    let mut rows = vec![vec![String::new()]];
    let mut rest = label;
    loop {
        let (text, markup) = rest.split_once('<').unwrap_or((rest, ""));
        let row = rows.last_mut()?;
        row.last_mut()?.push_str(text);
        let Some((tag, after)) = markup.split_once('>') else { break };
        let name = tag.split(|c: char| !c.is_ascii_alphabetic()).next()?;
        match name.to_ascii_lowercase().as_str() {
            "br" | "td" => row.push(String::new()),
            "tr" => rows.push(vec![String::new()]),
            _ => {}
        }
        rest = after;
    }
    let mut readings = Vec::new();
    for row in &rows {
        let cells: Vec<_> = row.iter().map(|cell| cell.trim()).filter(|c| !c.is_empty()).collect();
        let (inputs, output) = match cells[..] {
            [] => continue,
            [whole] => whole.split_once(SPACED_SLASH).or_else(|| whole.split_once('/'))?,
            [inputs, "/"] => (inputs, ""),
            [inputs, output] | [inputs, "/", output] => (inputs, output),
            _ => return None,
        };
        let symbol = |text: &str| decode(text.trim(), false);
        let inputs = inputs.split(" | ").map(symbol).collect();
        readings.push(Reading { inputs, output: symbol(output) });
    }
    (!readings.is_empty()).then_some(readings)
}

/// Whether a label ends as a stochastic machine's do, in `:0.25`.
pub(super) fn ends_in_probability(label: &str) -> bool {
    label.rsplit_once(':').is_some_and(|(_, tail)| {
        tail.contains('.') && tail.trim().parse().is_ok_and(|p: f64| (0.0..=1.0).contains(&p))
    })
}

/// The lines that Graphviz would draw, but for blank ones.
fn lines(label: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut bytes = label.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        if byte == b'\\' && matches!(bytes.next(), Some((_, b'n' | b'l' | b'r'))) {
            lines.push(&label[start..at]);
            start = at + 2;
        }
    }
    lines.push(&label[start..]);
    lines.retain(|line| !line.trim().is_empty());
    lines
}

fn decode(mut text: &str, backslashes: bool) -> String {
    let mut decoded = String::with_capacity(text.len());
    while let Some(first) = text.chars().next() {
        let (meant, length) = match text.as_bytes() {
            [b'\\', quoted @ (b'"' | b'\\'), ..] if backslashes => (Some(char::from(*quoted)), 2),
            [b'\\', b'\n', ..] if backslashes => (None, 2),
            [b'\\', b'\r', b'\n', ..] if backslashes => (None, 3),
            _ => entity(text).map_or((Some(first), first.len_utf8()), |(c, n)| (Some(c), n)),
        };
        decoded.extend(meant);
        text = &text[length..];
    }
    decoded
}

/// The name of the entity that `text` starts with, whether or not we know it.
fn entity_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('&')?;
    let length = rest.bytes().take_while(|&b| b == b'#' || b.is_ascii_alphanumeric()).count();
    rest[length..].starts_with(';').then(|| &rest[..length])
}

/// The character and length of the entity that `text` starts with.
fn entity(text: &str) -> Option<(char, usize)> {
    let name = entity_name(text)?;
    let meant = match name.strip_prefix('#') {
        Some(number) => char::from_u32(match number.strip_prefix(['x', 'X']) {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => number.parse().ok()?,
        })?,
        None => ENTITIES.iter().find(|(known, _)| *known == name)?.1,
    };
    Some((meant, name.len() + 2))
}

/// Writes a symbol for a quoted label, with the `reserved` characters as entities too.
/// It escapes no more than it must, since other tools read labels verbatim.
pub(super) fn encode(symbol: &str, reserved: &[char]) -> String {
    // Graphviz refuses a quoted string of 16 KiB, but joins shorter ones.
    const PIECE: usize = 4000;
    let mut encoded = String::with_capacity(symbol.len());
    let mut piece_start = 0;
    for (at, c) in symbol.char_indices() {
        if encoded.len() - piece_start > PIECE {
            encoded.push_str("\" + \"");
            piece_start = encoded.len();
        }
        let padding = c.is_whitespace() && (at == 0 || at + c.len_utf8() == symbol.len());
        match c {
            '\\' => encoded.push_str("\\\\"),
            '"' => encoded.push_str("&quot;"),
            '&' if entity_name(&symbol[at..]).is_some() => encoded.push_str("&amp;"),
            _ if padding || c.is_control() || reserved.contains(&c) => {
                let _ = write!(encoded, "&#{};", u32::from(c));
            }
            _ => encoded.push(c),
        }
    }
    encoded
}
