//! The groups of characters that programs tend to treat alike.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, HirKind};

/// The general categories, less the surrogates, which are not characters.
const PROPERTIES: &str =
    "Nd Zs Lu Ll Lt Lm Lo Mn Mc Me Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zl Zp Cc Cf Co Cn";
/// Next line, the byte-order and replacement marks, characters whose other case is in ASCII, and
/// characters of three and four bytes in UTF-8.
const ODDITIES: &str =
    "\u{85}\u{feff}\u{fffd}\u{130}\u{131}\u{17f}\u{212a}\u{ff10}\u{4e00}\u{1f600}";

/// The ranges of each general category, outside ASCII.
pub(crate) static CATEGORIES: LazyLock<Vec<Vec<RangeInclusive<char>>>> =
    LazyLock::new(|| PROPERTIES.split(' ').map(ranges).collect());

fn ranges(category: &str) -> Vec<RangeInclusive<char>> {
    let class = regex_syntax::parse(&format!(r"[\p{{{category}}}--\p{{ASCII}}]"))
        .expect("the category exists");
    match class.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().map(|range| range.start()..=range.end()).collect()
        }
        // A category of one character is read as that character.
        HirKind::Literal(text) => {
            String::from_utf8_lossy(&text.0).chars().map(|only| only..=only).collect()
        }
        _ => Vec::new(),
    }
}

/// One character of each category, and those that often slip through checks written for ASCII.
pub(crate) fn notable() -> impl Iterator<Item = char> {
    CATEGORIES.iter().map(|ranges| *ranges[0].start()).chain(ODDITIES.chars())
}

/// A range's ends and the characters just outside it.
pub(crate) fn around(range: &RangeInclusive<char>) -> impl Iterator<Item = char> {
    let (first, last) = (u32::from(*range.start()), u32::from(*range.end()));
    [first, last, first - 1, last + 1].into_iter().filter_map(char::from_u32)
}
