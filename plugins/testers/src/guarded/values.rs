//! The values worth sending as an input's arguments.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::Value;
use surmise_sdk::automata::symbolic_mealy::Inputs;
use surmise_sdk::{Algebra, DynAlgebra, Examples, Letter, Pick, Rng};

use super::{TUNING, fields};
use crate::notable::{SMALL, distinct, notable, notable_numbers, scattered};
use crate::unicode;

/// Those that are likeliest to be valid come first: a count, a month, a percentage, a port, a year.
const EVERYDAY_NUMBERS: [i64; 14] = [1, 10, 0, 100, 2000, 50, 80, 1000, -1, 5, 443, 500, 25, 5000];
const EVERYDAY_STRINGS: &str = "a 1 abc 123 aB3!aB3! A 12345678 ABC -1 1.5 a@b.cd ../a admin";
/// Limits on a string's length tend to be just below these.
const LENGTHS: [usize; 12] = [0, 2, 5, 9, 13, 17, 21, 33, 65, 101, 129, 257];
/// A letter of each of the large scripts.
const SCRIPTS: &str = "éαяאعहก中あ한";

pub(super) struct Values {
    /// For each input, in an order that never changes.
    notable: Vec<Vec<Letter>>,
    /// The same for their fields.
    fields: Vec<Vec<Vec<Value>>>,
    are_listed: bool,
}

impl Values {
    pub(super) fn new(inputs: &Inputs<DynAlgebra>, examples: &Examples) -> Self {
        let given = Vec::from_iter(
            examples.words.iter().chain(&examples.tokens).flatten().map(|&it| inputs.split(it)),
        );
        let of_input = |(input, algebra): (usize, &DynAlgebra)| {
            let own = distinct(given.iter().filter(|it| it.0 == input).map(|it| it.1));
            let forms = forms(algebra, &own);
            let letters = algebra.letters(SMALL).unwrap_or_else(|| {
                notable(algebra)
                    .into_iter()
                    .chain(forms.iter().flat_map(|form| form.letters(algebra)))
                    .collect()
            });
            (
                distinct(own.into_iter().chain(letters)),
                forms.into_iter().next().map(|it| it.fields).unwrap_or_default(),
            )
        };
        let (notable, fields) = inputs.algebras().iter().enumerate().map(of_input).unzip();
        Self {
            notable,
            fields,
            are_listed: inputs.algebras().iter().all(|algebra| algebra.letters(SMALL).is_some()),
        }
    }

    pub(super) fn notable(&self, input: usize) -> &[Letter] {
        &self.notable[input]
    }

    /// How many fields the input's letters have, but at least one.
    pub(super) fn width(&self, input: usize) -> usize {
        self.fields[input].len().clamp(1, TUNING.most_crossed)
    }

    /// Whether the notable values are all that there are.
    pub(super) fn are_listed(&self) -> bool {
        self.are_listed
    }

    /// A value as people choose them for limits: notable, round, or of any magnitude.
    pub(super) fn for_field(&self, input: usize, position: usize, rng: &mut Rng) -> Value {
        let listed = self.fields[input].get(position).and_then(|values| values.choose(rng));
        let digits = rng.random_range(0..17).min(rng.random_range(0..17));
        let magnitude = match (listed, rng.random_range(0..3)) {
            (Some(value), kind) if kind == 0 || !value.is_number() => return value.clone(),
            (_, 1) => rng.random_range(1..=20) * 5 * 10_i64.pow(digits) / 10,
            _ => rng.random_range(0..10_i64.pow(digits + 1)),
        };
        if rng.random_ratio(1, 6) { -magnitude } else { magnitude }.into()
    }
}

/// Letters with fields of the same types, such as one side of a union.
struct Form {
    base: Letter,
    /// For each field, the values that it can take, likeliest first.
    fields: Vec<Vec<Value>>,
}

fn forms(algebra: &DynAlgebra, given: &[Letter]) -> Vec<Form> {
    let picks = [Pick::Least, Pick::Greatest].into_iter().chain((1..=32).map(scattered));
    let members =
        given.iter().copied().chain(picks.filter_map(|pick| algebra.witness(&algebra.top(), pick)));
    let mut by_types = indexmap::IndexMap::<_, (Letter, Vec<Vec<Value>>)>::new();
    for member in members {
        let own = fields::of_letter(algebra, member);
        let types = Vec::from_iter(own.iter().map(std::mem::discriminant));
        by_types.entry(types).or_insert((member, Vec::new())).1.push(own);
    }
    let form = |(base, seen): (Letter, Vec<Vec<Value>>)| {
        let values = |position: usize| {
            let seen = distinct(seen.iter().map(|fields| fields[position].clone()));
            // The examples' come first. Of the rest, a few show a field that has only a few.
            let (first, others) = seen.split_at(given.len().min(seen.len()));
            let all = first
                .iter()
                .cloned()
                .chain(candidates(&seen[0]))
                .chain(others.iter().take(8).cloned());
            distinct(all.filter(|value| {
                fields::changed(algebra, base, [(position, value.clone())]).is_some()
            }))
        };
        Form { base, fields: (0..seen[0].len().min(TUNING.most_fields)).map(values).collect() }
    };
    by_types.into_values().take(TUNING.most_forms).map(form).collect()
}

/// Values of the same type as this one.
fn candidates(like: &Value) -> Vec<Value> {
    match like {
        Value::Number(_) => {
            EVERYDAY_NUMBERS.into_iter().chain(notable_numbers()).map(Value::from).collect()
        }
        Value::String(_) => {
            let runs =
                LENGTHS.iter().flat_map(|&length| ["a", "1"].map(|letter| letter.repeat(length)));
            let marks = (' '..='~')
                .filter(|it| !it.is_alphanumeric())
                .map(|mark| format!("a{mark}{mark}a"));
            let letters =
                ('\0'..='\x7f').chain(SCRIPTS.chars()).chain(unicode::notable()).map(String::from);
            EVERYDAY_STRINGS
                .split(' ')
                .map(String::from)
                .chain(runs)
                .chain(marks)
                .chain(letters)
                .map(Value::from)
                .collect()
        }
        _ => vec![false.into(), true.into()],
    }
}

impl Form {
    /// Each value of each field beside the likeliest of the others, and then the likelier values together, since a
    /// rule may want several fields to be valid at once.
    fn letters(&self, algebra: &DynAlgebra) -> Vec<Letter> {
        let sizes = Vec::from_iter(self.fields.iter().map(Vec::len));
        let alone = (0..sizes.len()).flat_map(|own| {
            (0..sizes[own]).map(move |rank| {
                Vec::from_iter((0..=own).map(|at| if at == own { rank } else { 0 }))
            })
        });
        let crossed = &sizes[..sizes.len().min(TUNING.most_crossed)];
        let together = (2..crossed.iter().sum()).flat_map(|total| ranks(crossed, total));
        let letter = |ranks: Vec<usize>| {
            let value = |(at, values): (usize, &Vec<Value>)| {
                Some((at, values.get(*ranks.get(at).unwrap_or(&0))?.clone()))
            };
            fields::changed(algebra, self.base, self.fields.iter().enumerate().filter_map(value))
        };
        alone
            .chain(together.take(TUNING.crossings * crossed.len().saturating_sub(1)))
            .filter_map(letter)
            .collect()
    }
}

/// Each choice of a rank below each of these sizes whose sum is `total`.
fn ranks(sizes: &[usize], total: usize) -> Vec<Vec<usize>> {
    let Some((&size, rest)) = sizes.split_first() else {
        return Vec::from_iter((total == 0).then(Vec::new));
    };
    let with =
        |own| ranks(rest, total - own).into_iter().map(move |others| [vec![own], others].concat());
    (0..size.min(total + 1)).flat_map(with).collect()
}
