//! Puts `${var:NAME}` in the place of a value, however a server has written it.

use memchr::memmem;

use super::{Variable, Variables};
use crate::readable;

/// A shorter value, such as the id 1, would be found in every other reply.
const SHORTEST_VALUE: usize = 4;
/// A value with fewer different bytes, such as `1000`, may be part of another word by chance.
const UNMISTAKABLE_VARIETY: usize = 7;

pub(super) fn conceal<'a>(
    text: &[u8],
    hidden: impl IntoIterator<Item = &'a (Variable, Vec<u8>)>,
    variables: &Variables,
) -> Vec<u8> {
    let mut found = Vec::new();
    for (variable, value) in hidden.into_iter().filter(|(_, value)| value.len() >= SHORTEST_VALUE) {
        let anywhere = variety(value) >= UNMISTAKABLE_VARIETY;
        for form in forms(value) {
            let spans = occurrences(&form, text).filter(|&span| anywhere || is_word(text, span));
            found.extend(spans.map(|span| (span, *variable)));
        }
    }
    found.sort_by_key(|&((start, end), _)| (start, std::cmp::Reverse(end)));
    let (mut concealed, mut done) = (Vec::new(), 0);
    for ((start, end), variable) in found {
        if start >= done {
            concealed.extend_from_slice(&text[done..start]);
            concealed.extend(variables.placeholder(variable).bytes());
        }
        done = done.max(end);
    }
    concealed.extend_from_slice(&text[done..]);
    concealed
}

fn forms(value: &[u8]) -> Vec<Vec<u8>> {
    let text = String::from_utf8_lossy(value);
    let written = [
        hex::encode(value),
        readable::text(value),
        readable::percent_encoded(value),
        readable::json_escaped(&text),
        html_escape::encode_quoted_attribute(&text).into(),
    ];
    let mut forms =
        Vec::from_iter(written.map(String::into_bytes).into_iter().chain([value.into()]));
    forms.sort();
    forms.dedup();
    forms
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
    use crate::variables::{First, Notation};

    fn concealed(value: &str, text: &str) -> String {
        let declarations = [("v".to_owned(), First::Number(0))].into();
        let variables = Variables::new(&declarations, Notation::default()).unwrap();
        let hidden = [(Variable(0), value.into())];
        String::from_utf8(conceal(text.as_bytes(), &hidden, &variables)).unwrap()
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
