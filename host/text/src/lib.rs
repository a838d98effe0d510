//! Words for people: counts, suggestions, and users' text made safe to show.

use std::borrow::Cow;

use serde_json::Value;

/// Whether the character can start a line, drive a terminal, or turn round the text after it.
fn is_active(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes every active character, so that a user's text is only ever seen.
pub fn plain(text: &str) -> String {
    let shown = |letter: char| {
        if is_active(letter) { letter.escape_debug().to_string() } else { letter.into() }
    };
    text.chars().map(shown).collect()
}

/// Escapes the active characters that JSON allows in a string, as JSON would.
pub fn defused(text: &str) -> Cow<'_, str> {
    let is_due = |letter: char| letter > ' ' && is_active(letter);
    if !text.contains(is_due) {
        return text.into();
    }
    let shown =
        |letter| if is_due(letter) { format!("\\u{:04x}", letter as u32) } else { letter.into() };
    text.chars().map(shown).collect()
}

/// An input in its JSON form as people type it, such as `LOGIN` or `WITHDRAW(amount=137)`.
pub fn typed_input(letter: &Value) -> String {
    let Some(arguments) = letter["arguments"].as_object() else {
        return letter.as_str().unwrap_or_default().into();
    };
    let arguments = Vec::from_iter(arguments.iter().map(|(name, value)| format!("{name}={value}")));
    format!("{}({})", typed_input(&letter["input"]), arguments.join(", "))
}

/// A number and its noun, as in `1 state`, `1,200 states` and `3 queries`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    let shown = grouped(number);
    match noun.strip_suffix('y') {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{shown} {stem}ies"),
        None => format!("{shown} {noun}s"),
    }
}

/// Help for a name that is not among `known`: the nearest one, or else all of them.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 40;
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "there are none to choose from".into(),
        Some(nearest) if likeness(nearest) > 0.75 => format!("did you mean `{}`?", plain(nearest)),
        Some(_) => {
            let listed: Vec<String> =
                known.iter().take(MOST_LISTED).map(|name| format!("`{}`", plain(name))).collect();
            format!(
                "choose from {}{}",
                listed.join(", "),
                if known.len() > MOST_LISTED { ", …" } else { "" }
            )
        }
    }
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A message's first line, without a clause that only introduces the next.
pub fn headline(message: &str) -> &str {
    let line = message.lines().next().unwrap_or_default();
    match line.strip_suffix(':') {
        Some(line) => line.rsplit_once("; ").map_or(line, |(start, _)| start),
        None => line,
    }
}
