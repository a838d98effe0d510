//! Guards in a form that the page can evaluate without their plugin.
//!
//! Invariant: a value is its JSON text, and a bound its digits, since a script's numbers have 53 bits.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A set of letters. An alphabet is one too, and says how its guards are written.
#[derive(Clone, Serialize)]
#[serde(tag = "form", rename_all = "kebab-case")]
pub(super) enum LetterSet {
    /// Integers, or characters by their code points.
    Ranges { characters: bool, ranges: Vec<[String; 2]> },
    /// The members of `all` that are `listed`, or those that are not. Without `all`, any string may be one.
    Values { all: Option<Box<Self>>, listed: Vec<String>, negated: bool },
    /// The tuples that lie in any one block, which has a set for each place.
    Tuples { blocks: Vec<Vec<Self>> },
    /// Just these.
    Only { values: Vec<String> },
}

#[derive(Deserialize)]
struct Options {
    kind: Option<String>,
    domain: Option<String>,
    min: Option<i64>,
    max: Option<i64>,
    values: Option<Vec<Value>>,
    #[serde(default)]
    of: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Listing {
    In(Vec<Value>),
    NotIn(Vec<Value>),
}

impl LetterSet {
    /// The alphabet of `intervals`, `equality`, or a `product` of such algebras.
    pub(super) fn alphabet(algebra: &Value) -> Option<Self> {
        let Options { kind, domain, min, max, values, of } = Options::deserialize(algebra).ok()?;
        let scale = || match domain.as_deref() {
            None | Some("char") => {
                Some(Self::ranges(true, &[[min.unwrap_or(0), max.unwrap_or(char::MAX as i64)]]))
            }
            Some("int") => {
                Some(Self::ranges(false, &[[min.unwrap_or(i64::MIN), max.unwrap_or(i64::MAX)]]))
            }
            Some(_) => None,
        };
        match kind.as_deref()? {
            "intervals" => scale(),
            "equality" => {
                let all = match values {
                    Some(values) => Some(Self::Only { values: texts(&values) }),
                    None if domain.as_deref() == Some("string") => None,
                    None => Some(scale()?),
                };
                Some(Self::Values { all: all.map(Box::new), listed: Vec::new(), negated: true })
            }
            "product" => Self::product(of.iter().map(Self::alphabet)),
            _ => None,
        }
    }

    pub(super) fn product(parts: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        Some(Self::Tuples { blocks: vec![parts.collect::<Option<_>>()?] })
    }

    /// The alphabet of an unknown algebra, if the guards of each state cut one range up. Other guards may be
    /// pairs of numbers too, but would not do that.
    pub(super) fn tiled_by(rows: &[Vec<&Value>], characters: bool) -> Option<Self> {
        let span = |guards: &Vec<&Value>| {
            let ranges = guards.iter().map(|guard| bounds(guard)).collect::<Option<Vec<_>>>()?;
            let mut ranges = ranges.concat();
            ranges.sort_unstable();
            let follows = |pair: &[[i64; 2]]| {
                pair[0][1].checked_add(1) == Some(pair[1][0])
                    || (pair[0][1], pair[1][0]) == (0xD7FF, 0xE000)
            };
            Some([ranges.first()?[0], ranges.last()?[1]]).filter(|_| ranges.windows(2).all(follows))
        };
        let first = span(rows.first()?)?;
        rows.iter().all(|row| span(row) == Some(first)).then(|| Self::ranges(characters, &[first]))
    }

    fn ranges(characters: bool, ranges: &[[i64; 2]]) -> Self {
        let ranges = ranges.iter().map(|range| range.map(|end| end.to_string())).collect();
        Self::Ranges { characters, ranges }
    }

    /// Reads a guard over this alphabet.
    pub(super) fn guard(&self, json: &Value) -> Option<Self> {
        match self {
            Self::Ranges { characters, .. } => Some(Self::ranges(*characters, &bounds(json)?)),
            Self::Values { all, .. } => {
                let (listed, negated) = match Listing::deserialize(json).ok()? {
                    Listing::In(values) => (texts(&values), false),
                    Listing::NotIn(values) => (texts(&values), true),
                };
                Some(Self::Values { all: all.clone(), listed, negated })
            }
            Self::Tuples { blocks } => {
                let parts = blocks.first()?;
                let block = |json: &Value| {
                    let guards = json.as_array().filter(|guards| guards.len() == parts.len())?;
                    parts.iter().zip(guards).map(|(part, guard)| part.guard(guard)).collect()
                };
                let blocks = json.as_array()?.iter().map(block).collect::<Option<_>>()?;
                Some(Self::Tuples { blocks })
            }
            Self::Only { .. } => None,
        }
    }

    pub(super) fn reads<'a>(&self, mut guards: impl Iterator<Item = &'a Value>) -> bool {
        guards.all(|guard| self.guard(guard).is_some())
    }

    /// Whether this alphabet is a range of characters.
    pub(super) fn is_text(&self) -> bool {
        match self {
            Self::Ranges { characters, .. } => *characters,
            Self::Values { all, .. } => all.as_deref().is_some_and(Self::is_text),
            Self::Tuples { .. } | Self::Only { .. } => false,
        }
    }
}

fn bounds(guard: &Value) -> Option<Vec<[i64; 2]>> {
    let ranges = Vec::<[i64; 2]>::deserialize(guard).ok()?;
    ranges.iter().all(|[low, high]| low <= high).then_some(ranges)
}

fn texts(values: &[Value]) -> Vec<String> {
    values.iter().map(Value::to_string).collect()
}
