//! What a person might write in place of a part of an expression. A guess may change the language.

use super::characters::CharSet;
use super::expression::{Count, Expr, Kind};
use super::factoring::Factoring;
use super::repeats::repeat;

/// `classes` are those of the whole expression.
pub(super) fn guesses(expr: &Expr, classes: &[CharSet], factoring: &mut Factoring) -> Vec<Expr> {
    let mut guesses = match &expr.kind {
        Kind::Class(letters) => {
            factoring.budget.spend(10 * expr.length * classes.len());
            let others =
                classes.iter().flat_map(|other| [letters.union(other), letters.without(other)]);
            others
                .filter(|set| set.least().is_some())
                .map(|set| Expr::new(Kind::Class(set)))
                .collect()
        }
        Kind::Repeat(body, _) => {
            let counts =
                [Count::exactly(0), Count::ONCE, Count::STAR, Count::PLUS, Count::OPTIONAL];
            counts.map(|count| repeat(body, count)).into()
        }
        Kind::Sequence(_) => Vec::new(),
        Kind::Choice(branches) => {
            let without = |dropped| {
                let others = [&branches[..dropped], &branches[dropped + 1..]].concat();
                (!factoring.budget.is_spent()).then(|| factoring.choice(others))
            };
            (0..branches.len()).map_while(without).collect()
        }
    };
    factoring.budget.spend(10 * expr.length);
    let (letters, lengths) = envelope(expr);
    guesses.push(repeat(&Expr::new(Kind::Class(letters)), lengths));
    guesses
}

/// The letters and the lengths of an expression's words.
fn envelope(expr: &Expr) -> (CharSet, Count) {
    let join = |children: &[Expr], lengths: fn(Count, Count) -> Count| {
        let joined =
            children.iter().map(envelope).reduce(|a, b| (a.0.union(&b.0), lengths(a.1, b.1)));
        joined.unwrap_or((CharSet::default(), Count::exactly(0)))
    };
    match &expr.kind {
        Kind::Class(letters) => (letters.clone(), Count::ONCE),
        Kind::Sequence(parts) => join(parts, Count::plus),
        Kind::Choice(branches) => join(branches, Count::hull),
        Kind::Repeat(body, count) => {
            let (letters, each) = envelope(body);
            let max = each.max.zip(count.max).map(|(a, b)| a * b);
            (letters, Count { min: each.min * count.min, max })
        }
    }
}
