//! The `equality` algebra: guards that list the letters they hold, or those they lack.

use std::sync::{PoisonError, RwLock};

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use surmise_sdk::automata::{Algebra, Pick};
use surmise_sdk::{AlgebraPlugin, Context, Error, Result};

use crate::ranges::Ranges;
use crate::scale::{Scale, as_char};
use crate::{ANY, NONE};

/// Letters with no useful order, with guards that list a few letters or all but a few, such as `[^ad]`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("examples" = [{ "domain": "char" }, { "domain": "string" }, { "values": ["GET", "PUT"] }]))]
pub(crate) struct Options {
    /// What a letter is. Default: `char`, or the domain that `values` fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    domain: Option<Domain>,
    /// The whole alphabet, if it is short enough to list.
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Vec<Value>>,
    /// The least letter, for `char` (a code point) and `int`. Default: the least of the domain.
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<i64>,
    /// The greatest letter, for `char` (a code point) and `int`. Default: the greatest of the domain.
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
enum Domain {
    Char,
    Int,
    String,
}

impl Domain {
    fn holds(self, value: &Value) -> bool {
        match self {
            Self::Char => as_char(value).is_some(),
            Self::Int => value.is_i64(),
            Self::String => value.is_string(),
        }
    }
}

/// How letters are numbered.
enum Universe {
    Scale(Scale),
    Listed(IndexSet<Value>),
    /// Strings are numbered as they are first seen, so their numbers must never decide an order.
    Strings(RwLock<IndexSet<String>>),
}

pub(crate) struct Equality {
    universe: Universe,
    domain: Option<Domain>,
    min: i64,
    max: i64,
}

/// A guard in JSON: whichever list is the shorter.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Listing {
    In(Vec<Value>),
    NotIn(Vec<Value>),
}

impl Equality {
    pub(crate) fn new(options: Options, _: &Context) -> Result<Self> {
        let Options { domain, values, min, max } = options;
        if let Some(key) = min.map(|_| "min").or(max.map(|_| "max"))
            && (values.is_some() || domain == Some(Domain::String))
        {
            return Err(Error::invalid(format!(
                "`{key}` cannot bound strings or a list of `values`"
            ))
            .at(key));
        }
        match (values, domain) {
            (Some(values), _) => Self::listed(values, domain).map_err(|error| error.at("values")),
            (None, Some(Domain::String)) => Ok(Self {
                universe: Universe::Strings(RwLock::default()),
                domain,
                min: 0,
                max: i64::MAX,
            }),
            (None, _) => {
                let scale = Scale::new(domain != Some(Domain::Int), min, max)?;
                Ok(Self {
                    universe: Universe::Scale(scale),
                    domain: domain.or(Some(Domain::Char)),
                    min: scale.min,
                    max: scale.max,
                })
            }
        }
    }

    fn listed(values: Vec<Value>, domain: Option<Domain>) -> Result<Self> {
        let mut letters = IndexSet::new();
        for (index, value) in values.into_iter().enumerate() {
            if let Some(domain) = domain.filter(|domain| !domain.holds(&value)) {
                return Err(Error::invalid(format!(
                    "{value} is not in the domain {}",
                    json!(domain)
                ))
                .at(index));
            }
            if let Some(twice) = letters.replace(value) {
                return Err(Error::invalid(format!("{twice} is listed twice")).at(index));
            }
        }
        if letters.is_empty() {
            return Err(Error::invalid("`values` lists no letters"));
        }
        let fitting = [Domain::Char, Domain::Int, Domain::String]
            .into_iter()
            .find(|domain| letters.iter().all(|value| domain.holds(value)));
        Ok(Self {
            min: 0,
            max: letters.len() as i64 - 1,
            universe: Universe::Listed(letters),
            domain: domain.or(fitting),
        })
    }

    fn listing(&self, set: &Ranges) -> Listing {
        let list = |set: &Ranges| {
            let mut letters: Vec<Value> =
                set.members().map(|letter| self.letter_to_json(&letter)).collect();
            if let Universe::Strings(_) = self.universe {
                letters.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
            }
            letters
        };
        let others = self.not(set);
        if set.count() <= others.count() {
            Listing::In(list(set))
        } else {
            Listing::NotIn(list(&others))
        }
    }

    fn string_witness(&self, set: &Ranges, pick: Pick) -> Option<i64> {
        let letter = |json: &Value| self.letter_from_json(json).ok();
        match self.listing(set) {
            Listing::In(strings) => {
                letter(&strings[Ranges::span(0, strings.len() as i64 - 1).pick(pick)? as usize])
            }
            Listing::NotIn(_) => {
                let start = if let Pick::Random(number) = pick { number >> 40 } else { 0 };
                (start..)
                    .filter_map(|number| letter(&nth_string(number).into()))
                    .find(|&letter| set.contains(letter))
            }
        }
    }
}

/// Counts through "", "a", …, "z", "aa", "ba", ….
fn nth_string(number: u64) -> String {
    let digits = std::iter::successors(number.checked_sub(1), |rest| (rest / 26).checked_sub(1));
    digits.map(|rest| char::from(b'a' + (rest % 26) as u8)).collect()
}

impl AlgebraPlugin for Equality {
    fn resolved_options(&self) -> Option<Value> {
        let mut options = Options { domain: self.domain, values: None, min: None, max: None };
        match &self.universe {
            Universe::Scale(scale) => {
                (options.min, options.max) =
                    (Some(scale.value(scale.min)), Some(scale.value(scale.max)))
            }
            Universe::Listed(letters) => options.values = Some(letters.iter().cloned().collect()),
            Universe::Strings(_) => {}
        }
        Some(json!(options))
    }
}

impl Algebra for Equality {
    type Letter = i64;
    type Predicate = Ranges;

    fn top(&self) -> Ranges {
        Ranges::span(self.min, self.max)
    }

    fn not(&self, set: &Ranges) -> Ranges {
        set.complement(self.min, self.max)
    }

    fn or(&self, a: &Ranges, b: &Ranges) -> Ranges {
        a.union(b)
    }

    fn and(&self, a: &Ranges, b: &Ranges) -> Ranges {
        a.intersection(b)
    }

    fn singleton(&self, letter: &i64) -> Ranges {
        Ranges::span(*letter, *letter)
    }

    fn contains(&self, set: &Ranges, letter: &i64) -> bool {
        set.contains(*letter)
    }

    fn is_empty(&self, set: &Ranges) -> bool {
        set.runs().is_empty()
    }

    fn witness(&self, set: &Ranges, pick: Pick) -> Option<i64> {
        if let Universe::Strings(_) = self.universe {
            self.string_witness(set, pick)
        } else {
            set.pick(pick)
        }
    }

    fn letter_to_json(&self, &letter: &i64) -> Value {
        match &self.universe {
            Universe::Scale(scale) => scale.letter_to_json(letter),
            Universe::Listed(letters) => letters[letter as usize].clone(),
            Universe::Strings(seen) => {
                seen.read().unwrap_or_else(PoisonError::into_inner)[letter as usize].as_str().into()
            }
        }
    }

    fn letter_from_json(&self, json: &Value) -> Result<i64, String> {
        let number = match &self.universe {
            Universe::Scale(scale) => return scale.letter_from_json(json),
            Universe::Listed(letters) => letters
                .get_index_of(json)
                .ok_or_else(|| format!("{json} is not among the algebra's `values`"))?,
            Universe::Strings(seen) => {
                let string =
                    json.as_str().ok_or_else(|| format!("a letter is a string, not {json}"))?;
                seen.write().unwrap_or_else(PoisonError::into_inner).insert_full(string.into()).0
            }
        };
        Ok(number as i64)
    }

    fn predicate_to_json(&self, set: &Ranges) -> Value {
        json!(self.listing(set))
    }

    fn predicate_from_json(&self, json: &Value) -> Result<Ranges, String> {
        let read = |letters: Vec<Value>| {
            letters
                .iter()
                .map(|json| self.letter_from_json(json).map(|letter| (letter, letter)))
                .collect()
        };
        match Listing::deserialize(json).map_err(|cause| {
            format!(r#"expected {{"in": [...]}} or {{"not_in": [...]}}: {cause}"#)
        })? {
            Listing::In(letters) => read(letters),
            Listing::NotIn(letters) => Ok(self.not(&read(letters)?)),
        }
    }

    fn describe(&self, set: &Ranges) -> String {
        self.describe_as(set, &[])
    }

    fn describe_as(&self, set: &Ranges, names: &[&str]) -> String {
        let x = names.first().unwrap_or(&"x");
        if self.is_empty(set) || *set == self.top() {
            return if self.is_empty(set) { NONE } else { ANY }.into();
        }
        if let Universe::Scale(scale @ Scale { chars: true, .. }) = self.universe {
            return crate::named(names, scale.character_class(set));
        }
        let (one, many, letters) = match self.listing(set) {
            Listing::In(letters) => ("=", "in", letters),
            Listing::NotIn(letters) => ("!=", "not in", letters),
        };
        match &letters[..] {
            [letter] => format!("{x} {one} {letter}"),
            _ => format!(
                "{x} {many} {{{}}}",
                letters.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
            ),
        }
    }

    fn words_are_strings(&self) -> bool {
        self.domain == Some(Domain::Char)
    }

    /// Lets a pattern name a class of characters. With no `between`, learners never search the order.
    fn range(&self, low: &i64, high: &i64) -> Option<Ranges> {
        matches!(self.universe, Universe::Scale(Scale { chars: true, .. }))
            .then(|| Ranges::span(*low, *high))
    }

    fn letters(&self, limit: usize) -> Option<Vec<i64>> {
        let finite = !matches!(self.universe, Universe::Strings(_));
        (finite && self.top().count() <= limit as u128).then(|| (self.min..=self.max).collect())
    }
}
