//! The fields of a letter.
//!
//! An algebra does not show its parts, so a letter is varied in its JSON form, one number or string at a time,
//! and whatever the algebra then reads is a letter. That serves records, unions and plugins' algebras alike.

use serde_json::Value;
use surmise_sdk::{Algebra, DynAlgebra, Guard, Letter};

use crate::notable::distinct;

/// The numbers, strings and Booleans in a JSON value, in order.
pub(super) fn of(json: &Value) -> Vec<&Value> {
    match json {
        Value::Array(items) => items.iter().flat_map(of).collect(),
        Value::Object(form) => form.values().flat_map(of).collect(),
        field => vec![field],
    }
}

fn of_mut(json: &mut Value) -> Vec<&mut Value> {
    match json {
        Value::Array(items) => items.iter_mut().flat_map(of_mut).collect(),
        Value::Object(form) => form.values_mut().flat_map(of_mut).collect(),
        field => vec![field],
    }
}

pub(super) fn of_letter(algebra: &DynAlgebra, letter: Letter) -> Vec<Value> {
    of(&algebra.letter_to_json(&letter)).into_iter().cloned().collect()
}

/// The letter with other values at these positions, if the algebra has it.
pub(super) fn changed(
    algebra: &DynAlgebra,
    letter: Letter,
    changes: impl IntoIterator<Item = (usize, Value)>,
) -> Option<Letter> {
    let mut json = algebra.letter_to_json(&letter);
    let mut fields = of_mut(&mut json);
    for (position, value) in changes {
        **fields.get_mut(position)? = value;
    }
    algebra.letter_from_json(&json).ok()
}

/// The numbers that a guard is written with, and their neighbours.
pub(super) fn bounds(algebra: &DynAlgebra, guard: &Guard) -> Vec<i64> {
    let json = algebra.predicate_to_json(guard);
    let numbers = of(&json).into_iter().filter_map(Value::as_i64);
    distinct(numbers.flat_map(|it| [it.saturating_sub(1), it, it.saturating_add(1)]))
}
