//! The `intervals` algebra: unions of ranges of characters or integers.

mod landmarks;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use surmise_sdk::automata::guards::GuardLearner;
use surmise_sdk::automata::{Algebra, Pick};
use surmise_sdk::{AlgebraPlugin, Context, Result};

use crate::ranges::Ranges;
use crate::scale::Scale;
use crate::{ANY, NONE};

/// Characters or 64-bit integers, with guards that are unions of ranges, such as `[0-9a-f]` or `x < 0`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("examples" = [{ "domain": "char" }, { "domain": "int", "min": 0 }]))]
pub(crate) struct Options {
    /// What a letter is.
    #[serde(default)]
    domain: Domain,
    /// The least letter; a code point for `char`. Default: the least of the domain.
    min: Option<i64>,
    /// The greatest letter; a code point for `char`, such as 127 for ASCII. Default: the greatest of the domain.
    max: Option<i64>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
enum Domain {
    #[default]
    Char,
    Int,
}

pub(crate) struct Intervals(Scale);

impl Intervals {
    pub(crate) fn new(options: Options, _: &Context) -> Result<Self> {
        Scale::new(options.domain == Domain::Char, options.min, options.max).map(Self)
    }

    fn comparison(&self, &(low, high): &(i64, i64), x: &str) -> String {
        match (low == self.0.min, high == self.0.max) {
            _ if low == high => format!("{x} = {low}"),
            (true, _) if high == -1 => format!("{x} < 0"),
            (true, _) => format!("{x} <= {high}"),
            (_, true) => format!("{x} >= {low}"),
            _ => format!("{low} <= {x} <= {high}"),
        }
    }
}

impl AlgebraPlugin for Intervals {
    fn resolved_options(&self) -> Option<Value> {
        let Self(scale) = self;
        let domain = if scale.chars { Domain::Char } else { Domain::Int };
        Some(json!(Options {
            domain,
            min: Some(scale.value(scale.min)),
            max: Some(scale.value(scale.max))
        }))
    }
}

impl Algebra for Intervals {
    type Letter = i64;
    type Predicate = Ranges;

    fn top(&self) -> Ranges {
        Ranges::span(self.0.min, self.0.max)
    }

    fn and(&self, a: &Ranges, b: &Ranges) -> Ranges {
        a.intersection(b)
    }

    fn or(&self, a: &Ranges, b: &Ranges) -> Ranges {
        a.union(b)
    }

    fn not(&self, set: &Ranges) -> Ranges {
        set.complement(self.0.min, self.0.max)
    }

    fn contains(&self, set: &Ranges, letter: &i64) -> bool {
        set.contains(*letter)
    }

    fn singleton(&self, letter: &i64) -> Ranges {
        Ranges::span(*letter, *letter)
    }

    fn witness(&self, set: &Ranges, pick: Pick) -> Option<i64> {
        set.pick(pick)
    }

    fn letter_to_json(&self, letter: &i64) -> Value {
        self.0.letter_to_json(*letter)
    }

    fn letter_from_json(&self, json: &Value) -> Result<i64, String> {
        self.0.letter_from_json(json)
    }

    fn predicate_to_json(&self, set: &Ranges) -> Value {
        set.runs()
            .iter()
            .map(|&(low, high)| json!([self.0.value(low), self.0.value(high)]))
            .collect()
    }

    fn predicate_from_json(&self, json: &Value) -> Result<Ranges, String> {
        let ranges = Vec::<(i64, i64)>::deserialize(json)
            .map_err(|cause| format!("expected a list of [low, high] ranges: {cause}"))?;
        let read = |(low, high)| match self.0.numbers(low, high) {
            _ if low > high => Err(format!("the range [{low}, {high}] is backwards")),
            (first, last) if first < self.0.min || last > self.0.max => {
                Err(format!("the range [{low}, {high}] leaves the alphabet, {}", self.0.extent()))
            }
            numbers => Ok(numbers),
        };
        ranges.into_iter().map(read).collect()
    }

    fn describe(&self, set: &Ranges) -> String {
        self.describe_as(set, &[])
    }

    fn describe_as(&self, set: &Ranges, names: &[&str]) -> String {
        let x = names.first().unwrap_or(&"x");
        match (set.runs(), self.not(set).runs()) {
            ([], _) => NONE.into(),
            (_, []) => ANY.into(),
            _ if self.0.chars => crate::named(names, self.0.character_class(set)),
            ([_, _], [(low, high)]) if low == high => format!("{x} != {low}"),
            (runs, _) => {
                runs.iter().map(|run| self.comparison(run, x)).collect::<Vec<_>>().join(" | ")
            }
        }
    }

    fn words_are_strings(&self) -> bool {
        self.0.chars
    }

    fn between(&self, low: &i64, high: &i64) -> Option<i64> {
        Some(low.midpoint(*high)).filter(|middle| low < middle && middle < high)
    }

    fn range(&self, low: &i64, high: &i64) -> Option<Ranges> {
        Some(Ranges::span(*low, *high))
    }

    fn letters(&self, limit: usize) -> Option<Vec<i64>> {
        (self.top().count() <= limit as u128).then(|| self.top().members().collect())
    }

    fn guard_learner(&self) -> Box<dyn GuardLearner<Self>> {
        Box::new(landmarks::LandmarkSearch::new(self))
    }
}
