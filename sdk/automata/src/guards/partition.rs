//! The partition functions that an algebra's other methods allow.

use super::order::Order;
use crate::Algebra;

pub(crate) fn partition<A: Algebra + ?Sized>(
    algebra: &A,
    groups: &[Vec<A::Letter>],
) -> Vec<A::Predicate> {
    let mut parts = vec![algebra.bottom(); groups.len()];
    let mut letters: Vec<_> = groups
        .iter()
        .enumerate()
        .flat_map(|(group, letters)| letters.iter().map(move |letter| (letter, group)))
        .collect();
    let mut covered = algebra.bottom();
    let mut give = |group: usize, letters: A::Predicate| {
        parts[group] = algebra.or(&parts[group], &algebra.and(&letters, &algebra.not(&covered)));
        covered = algebra.or(&covered, &letters);
    };
    let takes_the_rest = if let Some(order) = Order::of(algebra) {
        letters.sort_by(|(a, _), (b, _)| order.compare(a, b));
        // Cutting halfway, any counterexample halves the doubt about a boundary, wherever it lies.
        for ((low, group), (high, next_group)) in letters.iter().zip(letters.iter().skip(1)) {
            if group != next_group {
                give(
                    *group,
                    order.range(&order.first, order.between(low, high).as_ref().unwrap_or(low)),
                );
            }
        }
        letters.last().map(|(_, group)| *group)
    } else {
        for (letter, group) in letters {
            give(group, algebra.singleton(letter));
        }
        (0..groups.len()).rev().max_by_key(|&group| groups[group].len())
    };
    if let Some(group) = takes_the_rest {
        give(group, algebra.top());
    }
    parts
}
