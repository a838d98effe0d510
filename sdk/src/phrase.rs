//! Text in which `${1}` or `${name}` stands for a group of a pattern, and `$$` for `$`.

use crate::{Error, Result};

/// Cuts the text of a rule's output into parts: those that `text` makes of its plain pieces, and those that
/// `group` makes of each `$1`, `${1}` or `${name}`. `$$` is a plain `$`.
///
/// A name that `group` does not know is refused, since expanding it to nothing would hide a slip such as `$1_rc`.
pub fn parse_phrase<T>(
    mut phrase: &str,
    text: impl Fn(String) -> T,
    group: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>> {
    let (mut parts, mut plain) = (Vec::new(), String::new());
    while let Some((before, after)) = phrase.split_once('$') {
        plain += before;
        let bare =
            after.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(after.len());
        let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let Some((name, rest)) = braced.or((bare > 0).then(|| after.split_at(bare))) else {
            plain.push('$');
            phrase = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        parts.push(text(std::mem::take(&mut plain)));
        parts.push(group(name).ok_or_else(|| {
            Error::invalid(format!("the pattern has no group `{name}`")).with_help(
                "put a group's number or name in braces, as in `${1}_x`, and write `$$` for `$`",
            )
        })?);
        phrase = rest;
    }
    parts.push(text(plain + phrase));
    Ok(parts)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn expand(phrase: &str) -> String {
        parse_phrase(phrase, |text| text, |name| Some(format!("<{name}>"))).unwrap().concat()
    }

    #[test]
    fn a_dollar_that_starts_no_group_is_plain() {
        assert_eq!(expand("${a b}_$1_x-$$1 $ ${open $é$"), "<a b>_<1_x>-$1 $ ${open $é$");
    }

    proptest! {
        #[test]
        fn doubled_dollars_give_any_text_back(text in "[$a1{}é ]{0,12}") {
            expand(&text);
            prop_assert_eq!(expand(&text.replace('$', "$$")), text);
        }
    }
}
