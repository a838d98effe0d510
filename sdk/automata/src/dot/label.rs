//! Labels of edges and states: from their text to inputs and outputs, and back.
//!
//! Invariant: a label is split and trimmed before its escapes are decoded, so a character written
//! as an entity is never taken for a separator or for padding. Graphviz draws entities as the
//! characters that they stand for.

use std::fmt::Write;

use super::entities::{entity, entity_name};

/// The separator of files whose inputs may hold a bare slash, as in `GET /a / 200`.
pub(super) const SPACED_SLASH: &str = " / ";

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

/// The rows of an HTML label, each with the text of its cells or lines.
fn html_rows(label: &str) -> Option<Vec<Vec<String>>> {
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
    Some(rows)
}

/// Reads `A | B<br/>output`, table rows of input, slash and output, or `input/output`.
pub(super) fn read_html(label: &str) -> Option<Vec<Reading>> {
    let mut readings = Vec::new();
    for row in &html_rows(label)? {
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

/// The lines or cells that Graphviz would draw, but for blank ones. They are not yet decoded.
fn pieces(label: &str, html: bool) -> Vec<String> {
    if !html {
        return lines(label).into_iter().map(String::from).collect();
    }
    let cells = html_rows(label).into_iter().flatten().flatten();
    cells.filter(|cell| !cell.trim().is_empty()).collect()
}

/// Reads the letters on an edge of a DFA or a Moore machine, one a line. A lone space is a letter.
pub(super) fn read_letters(label: &str, html: bool) -> Vec<String> {
    if label == " " {
        return vec![label.into()];
    }
    pieces(label, html).iter().map(|piece| decode(piece.trim(), !html)).collect()
}

/// Reads the output from a state's `name|output`, `{ name | output }` or `name / output`, or from its second line.
pub(super) fn read_second_part(label: &str, html: bool) -> Option<String> {
    let text = pieces(label, html).join("\n");
    let text = text.trim();
    let record = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
    let text = record.filter(|fields| fields.contains('|')).unwrap_or(text);
    let (_, output) = text.split_once(['|', '/']).or_else(|| text.split_once('\n'))?;
    Some(decode(output.trim(), !html))
}

/// Whether a label ends as a stochastic machine's do, in `:0.25`.
pub(super) fn ends_in_probability(label: &str) -> bool {
    label.rsplit_once(':').is_some_and(|(_, tail)| {
        tail.contains('.') && tail.trim().parse().is_ok_and(|p: f64| (0.0..=1.0).contains(&p))
    })
}

/// Whether a state's label has a second part, as `s0/on` and `s0|on` do in a Moore machine.
pub(super) fn has_second_part(label: &str, html: bool) -> bool {
    if html {
        return read_html(label).is_some();
    }
    label.contains(['/', '|']) || lines(label).len() > 1
}

/// The lines that Graphviz would draw, but for blank ones.
fn lines(label: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut bytes = label.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        let length = match byte {
            b'\n' => 1,
            b'\\' if matches!(bytes.next(), Some((_, b'n' | b'l' | b'r'))) => 2,
            _ => continue,
        };
        lines.push(&label[start..at]);
        start = at + length;
    }
    lines.push(&label[start..]);
    lines.retain(|line| !line.trim().is_empty());
    lines
}

fn decode(mut text: &str, backslashes: bool) -> String {
    let mut decoded = String::with_capacity(text.len());
    while let Some(first) = text.chars().next() {
        let (meant, length) = match text.as_bytes() {
            [b'\\', quoted @ (b'"' | b'\\'), ..] if backslashes => (char::from(*quoted), 2),
            _ => entity(text).unwrap_or((first, first.len_utf8())),
        };
        decoded.push(meant);
        text = &text[length..];
    }
    decoded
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
