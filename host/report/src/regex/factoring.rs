//! Choices, with what their branches share factored out where that is shorter. Each rule keeps the language.

use rustc_hash::FxHashMap;

use super::expression::{Count, Expr, Kind};
use super::limits::MAX_NESTING;
use super::repeats::{repeat, sequence};
use super::tuning::{Budget, TUNING};

pub(super) struct Factoring {
    /// Once it is spent, branches are left as they are.
    pub budget: Budget,
    known: FxHashMap<(Expr, Expr), Expr>,
    depth: usize,
}

#[derive(Clone, Copy)]
enum End {
    Front,
    Back,
}

/// A choice taken apart. The empty word is not among the branches.
#[derive(Default)]
struct Branches {
    list: Vec<Expr>,
    optional: bool,
}

impl Branches {
    fn of(expr: &Expr) -> Self {
        match &expr.kind {
            Kind::Choice(branches) => Self { list: branches.clone(), optional: false },
            Kind::Sequence(parts) if parts.is_empty() => Self { list: Vec::new(), optional: true },
            Kind::Repeat(body, Count { min: 0, max }) => {
                Self { optional: true, ..Self::of(&repeat(body, Count { min: 1, max: *max })) }
            }
            _ => Self { list: vec![expr.clone()], optional: false },
        }
    }

    fn join(mut self) -> Expr {
        self.list.sort_by_cached_key(|branch| (branch.initial(), branch.length));
        let choice = match &self.list[..] {
            [] => Expr::empty_word(),
            [only] => only.clone(),
            _ => Expr::new(Kind::Choice(self.list)),
        };
        if self.optional { repeat(&choice, Count::OPTIONAL) } else { choice }
    }
}

impl Factoring {
    pub(super) fn new(steps: usize) -> Self {
        Self { budget: Budget::new(steps), known: FxHashMap::default(), depth: 0 }
    }

    pub(super) fn choice(&mut self, branches: impl IntoIterator<Item = Expr>) -> Expr {
        let joined = branches.into_iter().reduce(|a, b| self.either(&a, &b));
        joined.expect("a choice has a branch")
    }

    pub(super) fn either(&mut self, a: &Expr, b: &Expr) -> Expr {
        let key = (a.clone(), b.clone());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let mut branches = Branches::of(a);
        self.add(&mut branches, b);
        let mut choice = branches.join();
        // Taken whole, one of them may be an end of the other.
        if let Some(merged) = self.merge(a, b).filter(|merged| merged.length <= choice.length) {
            choice = merged;
        }
        if self.known.len() == TUNING.remembered_choices {
            self.known.clear();
        }
        self.known.insert(key, choice.clone());
        choice
    }

    /// Adds each branch of `expr`, merged with the one that it saves most with.
    fn add(&mut self, branches: &mut Branches, expr: &Expr) {
        let Branches { list: mut pending, optional } = Branches::of(expr);
        branches.optional |= optional;
        while let Some(new) = pending.pop() {
            self.budget.spend(1 + branches.list.len());
            // Two branches alone would also need brackets.
            let marks = if branches.list.len() == 1 && pending.is_empty() { 3 } else { 1 };
            let saving = |(at, old): (usize, &Expr)| {
                let merged = self.merge(old, &new)?;
                Some(((old.length + new.length + marks).checked_sub(merged.length)?, at, merged))
            };
            match branches.list.iter().enumerate().filter_map(saving).max_by_key(|found| found.0) {
                Some((_, at, merged)) => {
                    branches.list.remove(at);
                    pending.push(merged);
                }
                None => branches.list.push(new),
            }
        }
    }

    /// One branch for two, if they have something in common.
    fn merge(&mut self, a: &Expr, b: &Expr) -> Option<Expr> {
        let ((body, count), (other_body, other_count)) = (a.counted(), b.counted());
        if body == other_body && count.touches(other_count) {
            return Some(repeat(body, count.hull(other_count)));
        }
        if let (Kind::Class(a), Kind::Class(b)) = (&a.kind, &b.kind) {
            return Some(Expr::new(Kind::Class(a.union(b))));
        }
        if self.budget.is_spent() || self.depth > MAX_NESTING {
            return None;
        }
        self.depth += 1;
        let factored = [End::Front, End::Back].map(|end| self.factor(a, b, end));
        self.depth -= 1;
        factored.into_iter().flatten().min_by_key(|merged| merged.length)
    }

    fn factor(&mut self, a: &Expr, b: &Expr, end: End) -> Option<Expr> {
        let outermost = |expr| match end {
            End::Front => Expr::parts(expr).first(),
            End::Back => Expr::parts(expr).last(),
        };
        if outermost(a)?.counted().0 != outermost(b)?.counted().0 {
            return None;
        }
        self.budget.spend(5 * TUNING.node_steps + a.parts().len() + b.parts().len());
        let turned = |mut parts: Vec<Expr>| {
            if matches!(end, End::Front) {
                parts.reverse();
            }
            parts
        };
        let (mut a, mut b) = (turned(a.parts().to_vec()), turned(b.parts().to_vec()));
        let mut shared = take_shared_end(&mut a, &mut b);
        if shared.is_empty() {
            return None;
        }
        shared.push(self.either(&sequence(&turned(a)), &sequence(&turned(b))));
        shared.reverse();
        Some(sequence(&turned(shared)))
    }
}

/// Removes the parts that both end in, and returns them, last first. `x{2,5}` and `x{3}` share `x{2}`.
fn take_shared_end(a: &mut Vec<Expr>, b: &mut Vec<Expr>) -> Vec<Expr> {
    let mut shared = Vec::new();
    while !a.is_empty() && a.last() == b.last() {
        shared.extend(a.pop());
        b.pop();
    }
    let (Some(x), Some(y)) = (a.last().cloned(), b.last().cloned()) else { return shared };
    let ((body, x), (other_body, y)) = (x.counted(), y.counted());
    let spare = |count: Count| count.max.map(|max| max - count.min);
    let min = x.min.min(y.min);
    let common = Count { min, max: spare(x).into_iter().chain(spare(y)).min().map(|n| min + n) };
    if body != other_body || common.max == Some(0) {
        return shared;
    }
    for (parts, count) in [(a, x), (b, y)] {
        let min = count.min - common.min;
        let max = match common.max {
            Some(taken) => count.max.map(|max| max - taken),
            None => Some(min),
        };
        parts.pop();
        parts.push(repeat(body, Count { min, max }));
    }
    shared.push(repeat(body, common));
    shared
}
