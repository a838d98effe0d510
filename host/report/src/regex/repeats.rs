//! Sequences and repeats, with neighbours that are alike folded into counts. Each rule keeps the language.

use super::expression::{Count, Expr, Kind};
use super::tuning::TUNING;

pub(super) fn repeat(body: &Expr, count: Count) -> Expr {
    if count.max == Some(0) || body.parts().is_empty() {
        return Expr::empty_word();
    }
    if count == Count::ONCE || (count == Count::OPTIONAL && body.nullable) {
        return body.clone();
    }
    if let Kind::Repeat(inner, each) = &body.kind {
        let times = |n: usize| Count {
            min: each.min * n,
            max: if n == 0 { Some(0) } else { each.max.map(|max| max * n) },
        };
        // The gaps only narrow as the outer count grows, so the first decides.
        if count.max == Some(count.min) || times(count.min).touches(times(count.min + 1)) {
            let max = count.max.and_then(|max| times(max).max);
            return repeat(inner, Count { min: each.min * count.min, max });
        }
    }
    Expr::new(Kind::Repeat(body.clone(), count))
}

pub(super) fn sequence<'a>(items: impl IntoIterator<Item = &'a Expr>) -> Expr {
    let mut parts = Vec::new();
    for item in items {
        if parts.is_empty() {
            parts.extend_from_slice(item.parts());
        } else {
            item.parts().iter().for_each(|part| push(&mut parts, part.clone()));
        }
    }
    match &parts[..] {
        [only] => only.clone(),
        _ => Expr::new(Kind::Sequence(parts)),
    }
}

fn push(parts: &mut Vec<Expr>, part: Expr) {
    parts.push(part);
    while let Some((start, folded)) = fold_end(parts) {
        parts.truncate(start);
        parts.push(folded);
    }
}

/// One repeat that can stand for the last parts, and where those start.
fn fold_end(parts: &[Expr]) -> Option<(usize, Expr)> {
    let (last, earlier) = parts.split_last()?;
    let (body, count) = last.counted();
    let (previous, its_count) = earlier.last()?.counted();
    if previous == body {
        return Some((earlier.len() - 1, repeat(body, count.plus(its_count))));
    }
    if earlier.ends_with(body.parts()) {
        return Some((earlier.len() - body.parts().len(), repeat(body, count.plus(Count::ONCE))));
    }
    (0..earlier.len()).rev().take(TUNING.block_parts).find_map(|at| {
        let Kind::Repeat(block, count) = &parts[at].kind else { return None };
        (block.parts() == &parts[at + 1..]).then(|| (at, repeat(block, count.plus(Count::ONCE))))
    })
}

/// Folds the block of parts that saves most by it, as in `a:a:a:` to `(a:){3}`.
pub(super) fn fold_block(parts: &[Expr]) -> Option<Expr> {
    let mut best = None;
    let mut most_saved = 0;
    for period in 2..=TUNING.block_parts.min(parts.len() / 2) {
        let mut matched = 0;
        for end in period..parts.len() {
            matched = if parts[end] == parts[end - period] { matched + 1 } else { 0 };
            if matched == 0 || matched % period != 0 {
                continue;
            }
            let block = &parts[end + 1 - period..=end];
            let length: usize = block.iter().map(|part| part.length).sum();
            let saved = (length * (matched / period)).saturating_sub("(){2}".len());
            if saved > most_saved {
                most_saved = saved;
                best = Some((end + 1 - period - matched..end + 1, block));
            }
        }
    }
    let (span, block) = best?;
    let folded = repeat(&sequence(block), Count::exactly(span.len() / block.len()));
    Some(sequence(parts[..span.start].iter().chain([&folded]).chain(&parts[span.end..])))
}
