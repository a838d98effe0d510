//! Shortens a finished expression: by rules, and by guesses that are checked against the model.

use indexmap::IndexSet;

use super::characters::CharSet;
use super::dfa::Dfa;
use super::expression::{Expr, Kind};
use super::factoring::Factoring;
use super::guesses::guesses;
use super::nfa::{Verdict, compare_expression};
use super::repeats::{fold_block, repeat, sequence};
use super::tuning::TUNING;

/// Folds repeated blocks throughout. Done any earlier, it would hide what branches share.
pub(super) fn folded(expr: &Expr, factoring: &mut Factoring) -> Expr {
    let children: Vec<Expr> = expr.kind.children().iter().map(|it| folded(it, factoring)).collect();
    let mut expr = with_children(expr, &children, factoring);
    while !factoring.budget.is_spent() {
        let parts = expr.parts();
        factoring.budget.spend(parts.len() * parts.len().min(TUNING.block_parts) / 4);
        match fold_block(parts) {
            Some(shorter) => expr = shorter,
            None => break,
        }
    }
    expr
}

/// Takes each guess that is shorter and keeps the language, until there is none.
pub(super) fn polished(mut expr: Expr, dfa: &Dfa, factoring: &mut Factoring) -> Expr {
    let mut sites = Sites::of(&expr);
    let (mut at, mut fruitless) = (0, 0);
    while fruitless < sites.paths.len() && !factoring.budget.is_spent() {
        at %= sites.paths.len();
        match improve(&expr, &sites.paths[at], &sites.classes, dfa, factoring) {
            Some(shorter) => {
                expr = folded(&shorter, factoring);
                (sites, fruitless) = (Sites::of(&expr), 0);
            }
            None => (at, fruitless) = (at + 1, fruitless + 1),
        }
    }
    expr
}

fn improve(
    whole: &Expr,
    path: &[usize],
    classes: &[CharSet],
    dfa: &Dfa,
    factoring: &mut Factoring,
) -> Option<Expr> {
    let part = path.iter().fold(whole, |expr, &child| &expr.kind.children()[child]);
    let mut guesses: IndexSet<Expr> = guesses(part, classes, factoring).into_iter().collect();
    guesses.retain(|guess| guess.length <= part.length && guess != part);
    guesses.sort_by_key(|guess| guess.length);
    for guess in guesses {
        if factoring.budget.is_spent() {
            break;
        }
        let changed = replaced(whole, path, guess, factoring);
        if changed.length < whole.length
            && compare_expression(&changed, dfa, &factoring.budget) == Verdict::Same
        {
            return Some(changed);
        }
    }
    None
}

fn replaced(expr: &Expr, path: &[usize], new: Expr, factoring: &mut Factoring) -> Expr {
    let Some((&child, deeper)) = path.split_first() else { return new };
    let mut children = expr.kind.children().to_vec();
    children[child] = replaced(&children[child], deeper, new, factoring);
    with_children(expr, &children, factoring)
}

fn with_children(expr: &Expr, children: &[Expr], factoring: &mut Factoring) -> Expr {
    factoring.budget.spend(TUNING.node_steps * children.len());
    match &expr.kind {
        _ if children == expr.kind.children() => expr.clone(),
        Kind::Choice(_) => factoring.choice(children.iter().cloned()),
        Kind::Repeat(_, count) => repeat(&children[0], *count),
        _ => sequence(children),
    }
}

/// The way to each node of an expression, outermost first, and its distinct classes.
struct Sites {
    paths: Vec<Vec<usize>>,
    classes: Vec<CharSet>,
}

impl Sites {
    fn of(expr: &Expr) -> Self {
        let (mut paths, mut classes) = (Vec::new(), IndexSet::new());
        let mut pending = vec![(expr, Vec::new())];
        while let Some((expr, path)) = pending.pop() {
            if let Kind::Class(letters) = &expr.kind {
                classes.insert(letters);
            }
            for (at, child) in expr.kind.children().iter().enumerate() {
                pending.push((child, [&path[..], &[at]].concat()));
            }
            paths.push(path);
        }
        Self { paths, classes: classes.into_iter().cloned().collect() }
    }
}
