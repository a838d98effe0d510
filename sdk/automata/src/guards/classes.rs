//! The classes of letters that some guards do not tell apart.

use crate::Algebra;

/// The minterms of `guards`, or `None` if there are more than `limit`.
pub fn classes<'a, A: Algebra>(
    algebra: &A,
    guards: impl IntoIterator<Item = &'a A::Predicate>,
    limit: usize,
) -> Option<Vec<A::Predicate>> {
    let (mut classes, mut seen) = (vec![algebra.top()], rustc_hash::FxHashSet::default());
    for guard in
        guards.into_iter().filter(|it| seen.insert(algebra.predicate_to_json(it).to_string()))
    {
        let sides = [guard.clone(), algebra.not(guard)];
        let halves =
            classes.iter().flat_map(|class| sides.iter().map(|side| algebra.and(class, side)));
        classes = halves.filter(|half| !algebra.is_empty(half)).collect();
        if classes.len() > limit {
            return None;
        }
    }
    Some(classes)
}
