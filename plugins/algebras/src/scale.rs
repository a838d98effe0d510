//! Characters or integers within bounds, numbered without gaps.

use serde_json::Value;
use surmise_sdk::{Error, Result};

use crate::ranges::Ranges;

/// The code points that are not characters. Those above them are numbered as if they were not there.
const SURROGATES: std::ops::Range<i64> = 0xD800..0xE000;
const GAP: i64 = SURROGATES.end - SURROGATES.start;

/// The letters numbered `min` to `max`.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub(crate) chars: bool,
    pub(crate) min: i64,
    pub(crate) max: i64,
}

impl Scale {
    /// Reads the `min` and `max` options, which are code points for characters.
    pub(crate) fn new(chars: bool, min: Option<i64>, max: Option<i64>) -> Result<Self> {
        let widest = if chars { 0..=char::MAX as i64 } else { i64::MIN..=i64::MAX };
        let (min, max) = (min.unwrap_or(*widest.start()), max.unwrap_or(*widest.end()));
        for (key, bound) in [("min", min), ("max", max)] {
            if !widest.contains(&bound) {
                let error = Error::invalid(format!(
                    "`{key}` is {bound}, but code points run from 0 to {}",
                    widest.end()
                ));
                return Err(error.with_help("for integers, set `domain = \"int\"`").at(key));
            }
        }
        let (first, last) = Self { chars, min, max }.numbers(min, max);
        if first > last {
            return Err(Error::invalid(format!(
                "there are no letters from `min` ({min}) to `max` ({max})"
            ))
            .at("min"));
        }
        Ok(Self { chars, min: first, max: last })
    }

    /// The numbers of the first and last letters among these code points or integers.
    pub(crate) fn numbers(&self, low: i64, high: i64) -> (i64, i64) {
        let number = |value: i64, in_gap: i64| match value {
            _ if !self.chars || value < SURROGATES.start => value,
            _ if value < SURROGATES.end => in_gap,
            _ => value - GAP,
        };
        (number(low, SURROGATES.start), number(high, SURROGATES.start - 1))
    }

    /// The code point or integer of a letter.
    pub(crate) fn value(&self, letter: i64) -> i64 {
        if self.chars && letter >= SURROGATES.start { letter + GAP } else { letter }
    }

    fn character(&self, letter: i64) -> char {
        char::from_u32(self.value(letter) as u32)
            .expect("letters are numbered around the surrogates")
    }

    pub(crate) fn letter_to_json(&self, letter: i64) -> Value {
        if self.chars { self.character(letter).to_string().into() } else { letter.into() }
    }

    pub(crate) fn letter_from_json(&self, json: &Value) -> Result<i64, String> {
        let value = match self.chars {
            true => as_char(json)
                .map(|letter| letter as i64)
                .ok_or_else(|| format!("a letter is one character, not {json}"))?,
            false => {
                json.as_i64().ok_or_else(|| format!("a letter is a 64-bit integer, not {json}"))?
            }
        };
        let (letter, _) = self.numbers(value, value);
        if letter < self.min || letter > self.max {
            return Err(format!("{json} is outside the alphabet, {}", self.extent()));
        }
        Ok(letter)
    }

    /// The bounds, to end a sentence about the alphabet.
    pub(crate) fn extent(&self) -> String {
        let unit = if self.chars { "code point " } else { "" };
        format!("which runs from {unit}{} to {}", self.value(self.min), self.value(self.max))
    }

    /// A set of characters as a regular expression writes it, negated if that is shorter.
    pub(crate) fn character_class(&self, set: &Ranges) -> String {
        let others = set.complement(self.min, self.max);
        let negated = (others.runs().len(), others.count()) < (set.runs().len(), set.count());
        let mut class = String::new();
        for &(low, high) in if negated { others.runs() } else { set.runs() } {
            class += &escaped(self.character(low));
            class += if high - low > 1 { "-" } else { "" };
            if high > low {
                class += &escaped(self.character(high));
            }
        }
        match negated {
            true => format!("[^{class}]"),
            false if set.count() == 1 && class.chars().all(char::is_alphanumeric) => class,
            false => format!("[{class}]"),
        }
    }
}

pub(crate) fn as_char(json: &Value) -> Option<char> {
    json.as_str()?.parse().ok()
}

fn escaped(letter: char) -> String {
    match letter {
        '\\' | '[' | ']' | '^' | '-' => format!("\\{letter}"),
        '\t' | '\n' | '\r' => letter.escape_default().to_string(),
        ' '..='~' => letter.into(),
        _ if letter.is_ascii() => format!("\\x{:02X}", letter as u32),
        _ if letter.is_alphanumeric() && letter.escape_debug().len() == 1 => letter.into(),
        _ => format!("\\u{{{:X}}}", letter as u32),
    }
}
