//! Regular expressions for what a system sends, which need not be text.

use std::fmt;

use regex::bytes::{Captures, Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Capture, Class, ClassBytes, ClassBytesRange, Hir, HirKind, Repetition};
use surmise_sdk::{Error, Result};

/// `.` matches line ends too. Like `[^x]` and `\S`, it also matches a byte that is not UTF-8.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    for_text: Regex,
    /// On text it could take one character for two, so it serves only for what is not.
    for_bytes: Option<Regex>,
}

impl Pattern {
    pub(crate) fn new(source: &str) -> Result<Self> {
        let for_text = RegexBuilder::new(source).dot_matches_new_line(true).build();
        let for_text = for_text.map_err(|cause| {
            // The library draws the pattern over several lines, and gives the cause on the last.
            let cause = cause.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::invalid(format!("invalid pattern `{source}`: {cause}"))
        })?;
        let tree =
            ParserBuilder::new().utf8(false).dot_matches_new_line(true).build().parse(source);
        let widened = tree.ok().and_then(|tree| Some(widen(&tree)).filter(|wide| *wide != tree));
        let for_bytes = widened.and_then(|tree| Regex::new(&tree.to_string()).ok());
        Ok(Self { for_text, for_bytes })
    }

    /// The pattern of an option that may be left out.
    pub(crate) fn optional(source: &Option<String>, key: &str) -> Result<Option<Self>> {
        source.as_deref().map(Self::new).transpose().map_err(|error| error.at(key))
    }

    pub(crate) fn is_match(&self, subject: &[u8]) -> bool {
        self.regex_for(subject).is_match(subject)
    }

    pub(crate) fn captures<'a>(&self, subject: &'a [u8]) -> Option<Captures<'a>> {
        self.regex_for(subject).captures(subject)
    }

    /// The number of the group that has this number or name.
    pub(crate) fn group(&self, name: &str) -> Option<usize> {
        match name.parse() {
            Ok(number) => Some(number).filter(|&number| number < self.for_text.captures_len()),
            Err(_) => self.for_text.capture_names().position(|group| group == Some(name)),
        }
    }

    fn regex_for(&self, subject: &[u8]) -> &Regex {
        match &self.for_bytes {
            Some(regex) if str::from_utf8(subject).is_err() => regex,
            _ => &self.for_text,
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.for_text.fmt(formatter)
    }
}

/// Lets each class that has the replacement character match the bytes that it would replace.
fn widen(tree: &Hir) -> Hir {
    match tree.kind() {
        HirKind::Class(Class::Unicode(class))
            if class.iter().any(|it| (it.start()..=it.end()).contains(&'\u{fffd}')) =>
        {
            let bytes = ClassBytes::new([ClassBytesRange::new(0x80, 0xff)]);
            Hir::alternation(vec![tree.clone(), Hir::class(Class::Bytes(bytes))])
        }
        HirKind::Repetition(it) => {
            Hir::repetition(Repetition { sub: widen(&it.sub).into(), ..*it })
        }
        HirKind::Capture(it) => Hir::capture(Capture { sub: widen(&it.sub).into(), ..it.clone() }),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(widen).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(widen).collect()),
        _ => tree.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(source: &str, subject: &[u8]) -> Option<Vec<u8>> {
        Some(Pattern::new(source).unwrap().captures(subject)?[1].to_vec())
    }

    #[test]
    fn open_classes_match_bytes_that_are_not_text() {
        for source in
            ["^=(.*)", r"^=(\S+)$", "^=(?<name>[^;]{3})$", r"^=(\D*)", r"(?i)=((?:.|x)+?)$"]
        {
            assert_eq!(group(source, b"=\xffA\xfe").unwrap(), b"\xffA\xfe", "{source}");
        }
        assert_eq!(group(r"^=(\w*)", b"=A\xffB").unwrap(), b"A");
        assert_eq!(group(r"(?-u:\xff)(.)", b"\xfea\xff\xc3\xa9").unwrap(), "é".as_bytes());
    }

    #[test]
    fn a_character_of_text_is_never_split() {
        assert_eq!(group("^(..)$", "é".as_bytes()), None);
    }
}
