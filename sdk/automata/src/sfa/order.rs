//! An order on edges that depends on their letters alone, never on handles.

use std::cmp::Ordering;

use serde_json::Value;

use crate::{Algebra, Pick};

/// Sorts items with disjoint guards by the JSON form of each guard's least letter.
pub(crate) fn sort_by_least_letter<A: Algebra, T>(
    algebra: &A,
    items: &mut Vec<T>,
    guard: impl Fn(&T) -> &A::Predicate,
) {
    if items.len() < 2 {
        return;
    }
    let least = |item: &T| {
        algebra.witness(guard(item), Pick::Least).map(|letter| algebra.letter_to_json(&letter))
    };
    let mut keyed: Vec<_> =
        items.drain(..).map(|item| (least(&item).unwrap_or_default(), item)).collect();
    keyed.sort_by(|(a, _), (b, _)| compare(a, b));
    items.extend(keyed.into_iter().map(|(_, item)| item));
}

/// A total order: integers by value, then strings, then lists with the shortest first, then the rest.
fn compare(a: &Value, b: &Value) -> Ordering {
    let integer = |value: &Value| value.as_number().and_then(|number| number.as_i128());
    let rank = |value: &Value| {
        (integer(value).is_none(), !value.is_string(), !value.is_array(), integer(value))
    };
    rank(a).cmp(&rank(b)).then_with(|| match (a, b) {
        (Value::String(a), Value::String(b)) => a.cmp(b),
        (Value::Array(a), Value::Array(b)) => {
            let first_difference =
                || a.iter().zip(b).map(|(a, b)| compare(a, b)).find(|order| order.is_ne());
            a.len().cmp(&b.len()).then_with(|| first_difference().unwrap_or(Ordering::Equal))
        }
        _ => a.to_string().cmp(&b.to_string()),
    })
}
