//! A Surmise algebra. Replace the days of the week with your own letters and sets of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_sdk::{Algebra, AlgebraPlugin, Context, Pick, Plugin};

/// Sets of days of the week.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Options {}

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// A letter is an index into `DAYS`. A predicate has a bit for each day.
struct Days;

fn members(set: u8) -> impl Iterator<Item = usize> {
    (0..DAYS.len()).filter(move |day| set >> day & 1 == 1)
}

impl Algebra for Days {
    type Letter = usize;
    type Predicate = u8;

    fn top(&self) -> u8 {
        0x7f
    }

    fn and(&self, a: &u8, b: &u8) -> u8 {
        a & b
    }

    fn or(&self, a: &u8, b: &u8) -> u8 {
        a | b
    }

    fn not(&self, set: &u8) -> u8 {
        set ^ self.top()
    }

    fn contains(&self, set: &u8, day: &usize) -> bool {
        set >> day & 1 == 1
    }

    fn singleton(&self, day: &usize) -> u8 {
        1 << day
    }

    fn witness(&self, set: &u8, pick: Pick) -> Option<usize> {
        match pick {
            Pick::Least => members(*set).next(),
            Pick::Greatest => members(*set).last(),
            Pick::Random(number) => {
                members(*set).nth(number.checked_rem(set.count_ones().into())? as usize)
            }
        }
    }

    fn letter_to_json(&self, day: &usize) -> Value {
        DAYS[*day].into()
    }

    fn letter_from_json(&self, json: &Value) -> Result<usize, String> {
        DAYS.iter().position(|name| json == name).ok_or_else(|| format!("{json} is not a day"))
    }

    fn predicate_to_json(&self, set: &u8) -> Value {
        members(*set).map(|day| DAYS[day]).collect()
    }

    fn predicate_from_json(&self, json: &Value) -> Result<u8, String> {
        let days = json.as_array().ok_or_else(|| format!("{json} is not a list of days"))?;
        days.iter().try_fold(0, |set, day| Ok(set | self.singleton(&self.letter_from_json(day)?)))
    }

    // Reports show a guard by this text alone, so different sets must read differently.
    fn describe(&self, set: &u8) -> String {
        format!("{{{}}}", members(*set).map(|day| DAYS[day]).collect::<Vec<_>>().join(", "))
    }

    // Optional: the same for an input's argument, as in `BOOK(day in {sat, sun})`.
    fn describe_as(&self, set: &u8, names: &[&str]) -> String {
        format!("{} in {}", names.join(", "), self.describe(set))
    }

    // With `between` and `range`, learners find a boundary by halving, however big the alphabet is.
    // `Pick::Least` and `Pick::Greatest` must follow the same order. If there is none, delete both.
    //
    // A letter about halfway, and equal to neither. `None` only if no letter lies between them: a
    // search that stops a step early puts the boundary in the wrong place.
    fn between(&self, low: &usize, high: &usize) -> Option<usize> {
        Some(low.midpoint(*high)).filter(|middle| low < middle && middle < high)
    }

    // Both ends are included. If `low` is the greater, it is the empty set, and not `None`.
    fn range(&self, low: &usize, high: &usize) -> Option<u8> {
        Some((*low..=*high).fold(0, |set, day| set | self.singleton(&day)))
    }

    // Optional: delete it for an alphabet that is too big to list.
    fn letters(&self, limit: usize) -> Option<Vec<usize>> {
        (DAYS.len() <= limit).then(|| members(self.top()).collect())
    }
}

impl AlgebraPlugin for Days {}

fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .algebra("PLUGIN_NAME", |_: Options, _: &Context| Ok(Days))
}

surmise_sdk::export!(module);

#[test]
fn it_keeps_the_laws() -> surmise_sdk::Result<()> {
    let host = surmise_sdk::testing::TestHost::new([module()]);
    surmise_sdk::conformance::check_algebra(&host.algebra(&Value::Null)?)
}
