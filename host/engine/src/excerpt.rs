//! Errors in a formula or a pattern, as people are shown them.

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

/// `shown` is the pattern between its marks.
pub(crate) fn bad_pattern(shown: &str, cause: &regex::Error) -> Error {
    // The library draws the pattern over several lines, and gives the cause on the last.
    let cause = cause.to_string();
    let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
    Error::invalid(format!("invalid pattern {shown}: {cause}"))
}
