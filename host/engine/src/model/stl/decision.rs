//! A trace's label, and the reason for it.

use surmise_sdk::stl::host::routes;
use surmise_sdk::stl::{Formula, Relation, Signature, Statistic, Term, Trace, Tree};

/// What some trees make of one trace.
#[derive(Clone)]
pub struct Decision {
    pub class: usize,
    pub votes: Vec<usize>,
    /// The first tree's answers.
    pub route: Vec<bool>,
    /// What holds of the trace and led to its label. For one tree, that is its whole path. For a forest, it is a
    /// last question of the kind that most of the winning trees ended on.
    pub reasons: Vec<Formula>,
}

impl Decision {
    /// `named` are the same trees as people should read them. A tie goes to the lowest class.
    pub(super) fn of(trees: &[Tree], named: &[Tree], trace: &Trace, classes: usize) -> Self {
        let (mut routes, mut votes) = (routes(trees, trace), vec![0; classes]);
        routes.iter().for_each(|&(class, _)| votes[class] += 1);
        let class = (0..classes).rev().max_by_key(|&class| votes[class]).unwrap_or(0);
        let mut paths = named
            .iter()
            .zip(&routes)
            .filter(|(_, it)| it.0 == class)
            .map(|(tree, it)| path(tree, &it.1));
        let reasons = match named {
            [_] => paths.next().into_iter().flatten().collect(),
            _ => Vec::from_iter(commonest(paths.filter_map(Iterator::last))),
        };
        let as_answered = |(formula, holds): (&Formula, bool)| {
            if holds { formula.clone() } else { formula.negated() }
        };
        Self {
            class,
            votes,
            reasons: reasons.into_iter().map(as_answered).collect(),
            route: routes.swap_remove(0).1,
        }
    }

    /// The reasons as one formula.
    pub fn because(&self, signature: &Signature) -> String {
        match &self.reasons[..] {
            [only] => only.to_text(signature),
            all => Formula::And(all.into()).to_text(signature),
        }
    }
}

/// One of the most that found the same term on the same side of its threshold.
fn commonest<'a>(
    answers: impl Iterator<Item = (&'a Formula, bool)>,
) -> Option<(&'a Formula, bool)> {
    let mut kinds = Vec::<(_, usize, _)>::new();
    for answer @ (formula, holds) in answers {
        let kind = Question::of(formula).map(|it| (it.is_above() == holds, it.subject()));
        match kinds.iter_mut().find(|(known, ..)| *known == kind) {
            Some((_, count, _)) => *count += 1,
            None => kinds.push((kind, 1, answer)),
        }
    }
    kinds.into_iter().max_by_key(|it| it.1).map(|it| it.2)
}

/// The questions on the way to a leaf, with their answers.
fn path<'a>(tree: &'a Tree, answers: &[bool]) -> impl Iterator<Item = (&'a Formula, bool)> {
    answers.iter().scan(tree, |node, &answer| {
        let Tree::Split { formula, holds, fails } = node else { return None };
        *node = if answer { holds } else { fails };
        Some((formula, answer))
    })
}

/// A formula that compares one term with a threshold, under any number of windows.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub term: &'a Term,
    pub relation: Relation,
    pub threshold: f64,
    /// The samples at which it reads the term.
    pub first: usize,
    pub last: usize,
}

impl<'a> Question<'a> {
    pub fn of(formula: &'a Formula) -> Option<Self> {
        match formula {
            Formula::Compare(term, relation, Term::Number(threshold)) => {
                Some(Self { term, relation: *relation, threshold: *threshold, first: 0, last: 0 })
            }
            Formula::Eventually(window, inner) | Formula::Always(window, inner) => Self::of(inner)
                .map(|inner| Self {
                    first: inner.first.saturating_add(window.start),
                    last: inner.last.saturating_add(window.end),
                    ..inner
                }),
            _ => None,
        }
    }

    /// Those of a conjunction, under any number of windows.
    pub fn all_of(formula: &'a Formula) -> Vec<Self> {
        match formula {
            Formula::And(parts) => parts.iter().flat_map(Self::all_of).collect(),
            Formula::Always(window, inner) if matches!(**inner, Formula::And(_)) => {
                let within = |it: Self| Self {
                    first: it.first.saturating_add(window.start),
                    last: it.last.saturating_add(window.end),
                    ..it
                };
                Self::all_of(inner).into_iter().map(within).collect()
            }
            _ => Self::of(formula).into_iter().collect(),
        }
    }

    pub fn is_above(&self) -> bool {
        matches!(self.relation, Relation::Greater | Relation::GreaterOrEqual)
    }

    /// The term that it is about, and the samples that it reads of that. A percentile is about its own term.
    pub fn region(&self) -> (&'a Term, usize, usize) {
        match self.term {
            Term::Moving(Statistic::Percentile(_), inner, width) => {
                (inner, self.first.saturating_sub(*width), self.last)
            }
            term => (term, self.first, self.last),
        }
    }

    pub fn subject(&self) -> &'a Term {
        self.region().0
    }
}
