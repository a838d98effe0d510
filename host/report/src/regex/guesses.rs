//! What a person might write in place of a part of an expression. A guess may change the language.

use super::characters::CharSet;
use super::expression::{Count, Expr, Kind};
use super::factoring::Factoring;
use super::repeats::{repeat, sequence};
use super::tuning::TUNING;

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
        Kind::Repeat(body, count) => in_repeat(body, *count),
        Kind::Sequence(parts) => in_sequence(parts, factoring),
        Kind::Choice(branches) => in_choice(branches, factoring),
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

fn in_repeat(body: &Expr, count: Count) -> Vec<Expr> {
    let counts = [Count::exactly(0), Count::ONCE, Count::STAR, Count::PLUS, Count::OPTIONAL];
    let mut guesses = Vec::from(counts.map(|count| repeat(body, count)));
    // `(a*[ab])?` is `a*b?`.
    if let ([first, second], Count::OPTIONAL) = (body.parts(), count) {
        let narrowed = |part: &Expr, other: &Expr| match &part.kind {
            Kind::Class(letters) => {
                let rest = letters.without(&envelope(other).0);
                if rest.least().is_some() { Expr::new(Kind::Class(rest)) } else { part.clone() }
            }
            _ => part.clone(),
        };
        let parts = [narrowed(first, second), narrowed(second, first)];
        guesses.push(sequence(&parts.map(|part| repeat(&part, count))));
    }
    guesses
}

fn in_sequence(parts: &[Expr], factoring: &mut Factoring) -> Vec<Expr> {
    let mut guesses = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        let (before, after) = (&parts[..at], &parts[at + 1..]);
        let (body, count) = part.counted();
        if let Some((next, rest)) = after.split_first()
            && let Some(joined) = widened(body, next.counted().0)
        {
            let joined = repeat(&joined, count.plus(next.counted().1));
            guesses.push(sequence(before.iter().chain([&joined]).chain(rest)));
        }
        // `a(ba)*` is `(ab)*a`, whose ends may fold with their new neighbours.
        for cut in 1..body.parts().len().min(TUNING.block_parts) {
            let (head, tail) = body.parts().split_at(cut);
            let turned = [repeat(&sequence(tail.iter().chain(head)), count)];
            if let Some(before) = before.strip_suffix(tail) {
                guesses.push(sequence([before, &turned, tail, after].into_iter().flatten()));
            }
            if let Some(after) = after.strip_prefix(head) {
                guesses.push(sequence([before, head, &turned, after].into_iter().flatten()));
            }
        }
        factoring.budget.spend(parts.len() * body.parts().len());
        if factoring.budget.is_spent() {
            break;
        }
    }
    guesses
}

fn in_choice(branches: &[Expr], factoring: &mut Factoring) -> Vec<Expr> {
    let without = |a: usize, b: usize| {
        branches
            .iter()
            .enumerate()
            .filter(move |&(at, _)| at != a && at != b)
            .map(|(_, it)| it.clone())
    };
    let mut guesses = Vec::new();
    for (a, first) in branches.iter().enumerate() {
        guesses.push(factoring.choice(without(a, a)));
        for (b, second) in branches.iter().enumerate().take(a) {
            if factoring.budget.is_spent() {
                return guesses;
            }
            let (ours, theirs) = (first.parts().len(), second.parts().len());
            if ours + theirs > TUNING.overlaid_parts {
                continue;
            }
            factoring
                .budget
                .spend(TUNING.node_steps * 3 * (ours + 1) * (theirs + 1) * (ours + theirs));
            let both = overlay(first.parts(), second.parts());
            if both.length < first.length + second.length {
                guesses.push(factoring.choice(without(a, b).chain([both])));
            }
        }
    }
    guesses
}

/// The shortest sequence that matches all that two do: parts are paired, or else made optional.
fn overlay(a: &[Expr], b: &[Expr]) -> Expr {
    let optional = |parts: &[Expr]| repeat(&sequence(parts), Count::OPTIONAL);
    // The best overlay of each two prefixes.
    let mut best = vec![vec![Expr::empty_word(); b.len() + 1]; a.len() + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            let mut options = Vec::new();
            if i > 0 && j > 0 {
                let paired = widened(&a[i - 1], &b[j - 1]);
                options.extend(paired.map(|paired| sequence([&best[i - 1][j - 1], &paired])));
            }
            options.extend((0..i).map(|from| sequence([&best[from][j], &optional(&a[from..i])])));
            options.extend((0..j).map(|from| sequence([&best[i][from], &optional(&b[from..j])])));
            if let Some(shortest) = options.into_iter().min_by_key(|option| option.length) {
                best[i][j] = shortest;
            }
        }
    }
    best[a.len()][b.len()].clone()
}

/// One part that matches all that two do, if they are alike.
fn widened(a: &Expr, b: &Expr) -> Option<Expr> {
    let ((a, count), (b, other_count)) = (a.counted(), b.counted());
    let body = match (&a.kind, &b.kind) {
        _ if a == b => a.clone(),
        (Kind::Class(a), Kind::Class(b)) => Expr::new(Kind::Class(a.union(b))),
        _ => return None,
    };
    Some(repeat(&body, count.hull(other_count)))
}
