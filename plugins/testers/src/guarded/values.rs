//! The values worth sending as an input's arguments.
//!
//! An algebra does not show its parts, so a record is varied in its JSON form, one field at a time, and
//! whatever the algebra then reads is a letter.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::Value;
use surmise_sdk::automata::symbolic_mealy::Inputs;
use surmise_sdk::{Algebra, DynAlgebra, Examples, Guard, Letter, Pick, Rng};

use crate::notable::{SMALL, distinct, notable, notable_numbers};

pub(super) struct Values {
    /// For each input, in an order that never changes.
    notable: Vec<Vec<Letter>>,
    numbers: Vec<i64>,
    are_listed: bool,
}

impl Values {
    pub(super) fn new(inputs: &Inputs<DynAlgebra>, examples: &Examples) -> Self {
        let given = Vec::from_iter(
            examples.words.iter().chain(&examples.tokens).flatten().map(|&it| inputs.split(it)),
        );
        let of_input = |(input, algebra): (usize, &DynAlgebra)| {
            let own = given.iter().filter(|it| it.0 == input).map(|it| it.1);
            distinct(own.chain(algebra.letters(SMALL).unwrap_or_else(|| notable(algebra))))
        };
        Self {
            notable: inputs.algebras().iter().enumerate().map(of_input).collect(),
            numbers: notable_numbers().collect(),
            are_listed: inputs.algebras().iter().all(|algebra| algebra.letters(SMALL).is_some()),
        }
    }

    pub(super) fn notable(&self, input: usize) -> &[Letter] {
        &self.notable[input]
    }

    /// Whether the notable values are all that there are.
    pub(super) fn are_listed(&self) -> bool {
        self.are_listed
    }

    /// A number as people choose them for limits: notable, round, or of any magnitude.
    pub(super) fn number(&self, rng: &mut Rng) -> i64 {
        let digits = rng.random_range(0..17).min(rng.random_range(0..17));
        let magnitude = match rng.random_range(0..3) {
            0 => *self.numbers.choose(rng).unwrap_or(&0),
            1 => rng.random_range(1..=20) * 5 * 10_i64.pow(digits) / 10,
            _ => rng.random_range(0..10_i64.pow(digits + 1)),
        };
        if rng.random_ratio(1, 6) { -magnitude } else { magnitude }
    }
}

/// The fields of a letter: those of a record, or else the letter itself.
pub(super) fn fields(algebra: &DynAlgebra, letter: Letter) -> Vec<Value> {
    match algebra.letter_to_json(&letter) {
        Value::Array(fields) => fields,
        Value::Object(fields) => fields.into_iter().map(|(_, field)| field).collect(),
        only => vec![only],
    }
}

/// The letter with another value in one field, if the algebra has it.
pub(super) fn with_field(
    algebra: &DynAlgebra,
    letter: Letter,
    position: usize,
    value: Value,
) -> Option<Letter> {
    let mut json = algebra.letter_to_json(&letter);
    *match &mut json {
        Value::Array(fields) => fields.get_mut(position)?,
        Value::Object(fields) => fields.values_mut().nth(position)?,
        only => only,
    } = value;
    algebra.letter_from_json(&json).ok()
}

/// The numbers that a guard is written with, and their neighbours.
pub(super) fn bounds(algebra: &DynAlgebra, guard: &Guard) -> Vec<i64> {
    let (mut found, mut pending) = (Vec::new(), vec![algebra.predicate_to_json(guard)]);
    while let Some(json) = pending.pop() {
        match json {
            Value::Array(items) => pending.extend(items),
            Value::Object(form) => pending.extend(form.into_iter().map(|(_, item)| item)),
            _ => found.extend(
                json.as_i64()
                    .into_iter()
                    .flat_map(|it| [it.saturating_sub(1), it, it.saturating_add(1)]),
            ),
        }
    }
    distinct(found)
}

/// An end of the guard, or any member.
pub(super) fn member(algebra: &DynAlgebra, guard: &Guard, rng: &mut Rng) -> Option<Letter> {
    let anywhere = Pick::Random(rng.random());
    algebra.witness(guard, *[Pick::Least, Pick::Greatest, anywhere, anywhere].choose(rng)?)
}
