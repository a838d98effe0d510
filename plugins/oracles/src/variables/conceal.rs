//! Puts `${var:NAME}` in the place of a value, however a server has written it.

use memchr::memmem;

use crate::readable;

/// A shorter value, such as the id 1, would be found in every other reply.
const SHORTEST_VALUE: usize = 4;
/// A value with fewer different bytes, such as `1000`, may be part of another word by chance.
const UNMISTAKABLE_VARIETY: usize = 7;

/// Each value comes with what stands for it. Returns the text, and the positions of the values that it held.
pub(super) fn conceal(text: &[u8], hidden: &[(&[u8], &str)]) -> (Vec<u8>, Vec<usize>) {
    let mut found = Vec::new();
    for (position, (value, _)) in
        hidden.iter().enumerate().filter(|(_, it)| it.0.len() >= SHORTEST_VALUE)
    {
        let (anywhere, forms) = (variety(value) >= UNMISTAKABLE_VARIETY, forms(value));
        let spans =
            forms.iter().flat_map(|form| occurrences(form, text)).chain(escaped(value, text));
        found.extend(
            spans.filter(|&span| anywhere || is_word(text, span)).map(|span| (span, position)),
        );
    }
    found.sort_by_key(|&((start, end), _)| (start, std::cmp::Reverse(end)));
    let (mut concealed, mut held, mut done) = (Vec::new(), Vec::new(), 0);
    for ((start, end), position) in found {
        if start >= done {
            concealed.extend([&text[done..start], hidden[position].1.as_bytes()].concat());
            held.push(position);
        }
        done = done.max(end);
    }
    concealed.extend_from_slice(&text[done..]);
    (concealed, held)
}

fn forms(value: &[u8]) -> Vec<Vec<u8>> {
    let written = [hex::encode(value), readable::text(value), readable::percent_encoded(value)];
    let mut forms =
        Vec::from_iter(written.map(String::into_bytes).into_iter().chain([value.into()]));
    forms.sort();
    forms.dedup();
    forms
}

/// Where the value stands with any of its marks escaped as in a URL, in JSON or in a page. Servers differ in
/// which marks they escape.
fn escaped(value: &[u8], text: &[u8]) -> Vec<(usize, usize)> {
    let is_plain = value.iter().all(u8::is_ascii_alphanumeric);
    let Some(value) = str::from_utf8(value).ok().filter(|_| !is_plain) else { return Vec::new() };
    let spellings = Vec::from_iter(value.chars().map(spellings));
    let end_from = |start: usize| {
        spellings.iter().try_fold(start, |at, own| {
            let fits = |it: &&String| {
                text[at..]
                    .get(..it.len())
                    .is_some_and(|part| part.eq_ignore_ascii_case(it.as_bytes()))
            };
            let escape = own[1..].iter().find(fits);
            Some(
                at + escape
                    .or(Some(&own[0]).filter(|it| text[at..].starts_with(it.as_bytes())))?
                    .len(),
            )
        })
    };
    (0..text.len()).filter_map(|start| Some((start, end_from(start)?))).collect()
}

/// The character itself, and then its escapes.
fn spellings(letter: char) -> Vec<String> {
    let (own, code) = (letter.to_string(), u32::from(letter));
    if letter.is_ascii_alphanumeric() {
        return vec![own];
    }
    let units = Vec::from_iter(
        letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")),
    );
    let escapes = [
        own.bytes().map(|byte| format!("%{byte:02x}")).collect(),
        units.concat(),
        readable::json_escaped(&own),
        format!("\\{letter}"),
        html_escape::encode_quoted_attribute(&own).into(),
        format!("&#{code};"),
        format!("&#{code:03};"),
        format!("&#x{code:x};"),
        own.replace(' ', "+"),
    ];
    [own.clone()].into_iter().chain(escapes.into_iter().filter(|escape| *escape != own)).collect()
}

/// Where `form` stands, whole or up to where an excerpt cuts it off.
fn occurrences<'a>(form: &'a [u8], text: &'a [u8]) -> impl Iterator<Item = (usize, usize)> + 'a {
    let cut_off = memmem::find_iter(text, "…").filter_map(|end| {
        let mut lengths = (SHORTEST_VALUE..form.len().min(end + 1)).rev();
        lengths.find(|&length| text[..end].ends_with(&form[..length])).map(|it| (end - it, end))
    });
    memmem::find_iter(text, form).map(|start| (start, start + form.len())).chain(cut_off)
}

fn variety(value: &[u8]) -> usize {
    let mut seen = [false; 256];
    value.iter().filter(|&&byte| !std::mem::replace(&mut seen[usize::from(byte)], true)).count()
}

fn is_word(text: &[u8], (start, end): (usize, usize)) -> bool {
    !text[..start].last().into_iter().chain(text.get(end)).any(u8::is_ascii_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn concealed(value: &str, text: &str) -> String {
        String::from_utf8(conceal(text.as_bytes(), &[(value.as_bytes(), "${var:v}")]).0).unwrap()
    }

    #[test]
    fn a_token_is_found_whichever_of_its_marks_are_escaped() {
        for text in ["a/b%20c%2b%C3%A9", "a%2Fb+c%2B%c3%a9", r"a\/b c+\u00e9", "a&#x2F;b c&#43;é"]
        {
            assert_eq!(concealed("a/b c+é", text), "${var:v}", "{text}");
        }
        assert_eq!(concealed("a/b c+é", "A/B C+é"), "A/B C+é");
    }

    #[test]
    fn a_token_is_found_in_any_spelling() {
        let text = r#"xa"b/c+d&ey a%22b%2Fc%2Bd%26e a\"b/c+d&e a&quot;b/c+d&amp;e `a"b/c…`"#;
        assert_eq!(
            concealed(r#"a"b/c+d&e"#, text),
            "x${var:v}y ${var:v} ${var:v} ${var:v} `${var:v}…`"
        );
    }

    #[test]
    fn a_plain_number_is_found_only_as_a_word() {
        assert_eq!(concealed("1000", "1000 of 10000"), "${var:v} of 10000");
        assert_eq!(concealed("200", "200 OK"), "200 OK");
    }
}
