//! Points at the place in a formula that an error is about.

use surmise_sdk::Error;
use surmise_sdk::stl::ParseError;

/// The error, with the text around its cause and a mark under that.
pub(crate) fn point_at(text: &str, place: &str, error: &ParseError) -> Error {
    const CONTEXT: usize = 50;
    let visible =
        |part: &str| part.chars().map(|c| if c.is_control() { ' ' } else { c }).collect::<Vec<_>>();
    let (earlier, later) = text.split_at(error.span.start);
    let (line, own) = (earlier.matches('\n').count() + 1, earlier.rsplit('\n').next());
    let [before, rest] = [own, later.lines().next()].map(|it| visible(it.unwrap_or_default()));
    let lead = &before[before.len().saturating_sub(CONTEXT)..];
    let excerpt: String = lead.iter().chain(rest.iter().take(CONTEXT)).collect();
    let mark =
        "^".repeat(text[error.span.clone()].chars().count().min(rest.len()).clamp(1, CONTEXT));
    Error::invalid(format!("{error}\n{excerpt}\n{}{mark}", " ".repeat(lead.len())))
        .in_file(format!("{place}:{line}:{}", before.len() + 1))
}
