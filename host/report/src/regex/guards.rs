//! Reads the guards of `intervals` and `equality` as sets of characters, without their plugin.

use serde::Deserialize;
use serde_json::Value;
use surmise_sdk::{Error, Result};

use super::characters::CharSet;

pub(super) struct Alphabet {
    pub letters: CharSet,
    /// Whether guards list letters, and not ranges.
    listed: bool,
}

#[derive(Deserialize)]
struct Options {
    kind: String,
    domain: Option<String>,
    min: Option<u32>,
    max: Option<u32>,
    values: Option<Vec<char>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Listing {
    In(Vec<char>),
    NotIn(Vec<char>),
}

impl Alphabet {
    pub(super) fn new(algebra: &Value) -> Result<Self> {
        let characters = Options::deserialize(algebra).ok().filter(|options| {
            // `values` are read only if each is one character, as the strings of a DFA from DOT may be.
            matches!(options.kind.as_str(), "intervals" | "equality")
                && (options.values.is_some()
                    || matches!(options.domain.as_deref(), None | Some("char")))
        });
        let Some(Options { kind, min, max, values, .. }) = characters else {
            return Err(Error::invalid(
                "a regex describes text, and this model's letters are not characters",
            )
            .with_help(
                "it needs the algebra `intervals` or `equality`, with `domain = \"char\"`",
            ));
        };
        let letters = match values {
            Some(values) => each_of(values),
            None => characters_in(min.unwrap_or(0), max.unwrap_or(u32::MAX)).into_iter().collect(),
        };
        Ok(Self { letters, listed: kind == "equality" })
    }

    pub(super) fn guard(&self, json: &Value) -> Result<CharSet, String> {
        if self.listed {
            return match Listing::deserialize(json).map_err(|cause| cause.to_string())? {
                Listing::In(letters) => Ok(each_of(letters)),
                Listing::NotIn(letters) => Ok(self.letters.without(&each_of(letters))),
            };
        }
        let ranges = Vec::<(u32, u32)>::deserialize(json).map_err(|cause| cause.to_string())?;
        if let Some((low, high)) = ranges.iter().find(|(low, high)| low > high) {
            return Err(format!("the range [{low}, {high}] is backwards"));
        }
        Ok(ranges.into_iter().filter_map(|(low, high)| characters_in(low, high)).collect())
    }
}

fn each_of(letters: Vec<char>) -> CharSet {
    letters.into_iter().map(|letter| (letter, letter)).collect()
}

/// The first and last characters among these code points, whose ends may be surrogates.
fn characters_in(low: u32, high: u32) -> Option<(char, char)> {
    let mut characters = (low..=high.min(char::MAX.into())).filter_map(char::from_u32);
    let first = characters.next()?;
    Some((first, characters.next_back().unwrap_or(first)))
}
