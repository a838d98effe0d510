//! Sets of tuples, as a tree with a level for each part.
//!
//! The guards of a cut are not empty and partition their part's letters, no two of its branches
//! are equal sets, and a constant set is never a cut. So each set has one shape.

use std::sync::Arc;

use surmise_sdk::automata::{Algebra, Letter};
use surmise_sdk::{DynAlgebra, Guard};

#[derive(Clone)]
pub(crate) enum Tuples {
    /// Every tuple, or none.
    All(bool),
    /// For each class of the first part's letters, the set that the other parts must be in.
    Cut(Arc<[(Guard, Tuples)]>),
}

impl Tuples {
    /// The set with these branches, whose guards partition the letters of `parts[0]`.
    pub(super) fn cut(
        parts: &[DynAlgebra],
        branches: impl IntoIterator<Item = (Guard, Self)>,
    ) -> Self {
        let mut merged: Vec<(Guard, Self)> = Vec::new();
        for (guard, rest) in branches.into_iter().filter(|(guard, _)| !parts[0].is_empty(guard)) {
            match merged.iter_mut().find(|(_, known)| known.equals(&rest, &parts[1..])) {
                Some((known, _)) => *known = parts[0].or(known, &guard),
                None => merged.push((guard, rest)),
            }
        }
        match &merged[..] {
            [(_, Self::All(verdict))] => Self::All(*verdict),
            _ => Self::Cut(merged.into()),
        }
    }

    /// The tuples whose every part is in its guard.
    pub(super) fn block(parts: &[DynAlgebra], guards: &[Guard]) -> Self {
        let Some((guard, rest)) = guards.split_first() else { return Self::All(true) };
        Self::cut(
            parts,
            [
                (guard.clone(), Self::block(&parts[1..], rest)),
                (parts[0].not(guard), Self::All(false)),
            ],
        )
    }

    /// Disjoint blocks that make up the set.
    pub(super) fn blocks(&self, parts: &[DynAlgebra]) -> Vec<Vec<Guard>> {
        match self {
            Self::All(false) => Vec::new(),
            Self::All(true) => vec![parts.iter().map(DynAlgebra::top).collect()],
            Self::Cut(branches) => {
                let prefixed = |(guard, rest): &(Guard, Self)| {
                    let first = [guard.clone()];
                    rest.blocks(&parts[1..])
                        .into_iter()
                        .map(move |block| [&first[..], &block].concat())
                };
                branches.iter().flat_map(prefixed).collect()
            }
        }
    }

    fn equals(&self, other: &Self, parts: &[DynAlgebra]) -> bool {
        match (self, other) {
            (Self::All(a), Self::All(b)) => a == b,
            (Self::Cut(a), Self::Cut(b)) if a.len() == b.len() => {
                a.iter().all(|(ours, our_rest)| {
                    b.iter().all(|(theirs, their_rest)| {
                        parts[0].is_empty(&parts[0].and(ours, theirs))
                            || our_rest.equals(their_rest, &parts[1..])
                    })
                })
            }
            _ => false,
        }
    }

    /// The union if `absorbing` is true, and the intersection if it is false.
    pub(super) fn combine(&self, other: &Self, parts: &[DynAlgebra], absorbing: bool) -> Self {
        match (self, other) {
            (Self::All(verdict), set) | (set, Self::All(verdict)) => {
                if *verdict == absorbing {
                    Self::All(absorbing)
                } else {
                    set.clone()
                }
            }
            (Self::Cut(a), Self::Cut(b)) => {
                let pairs = a.iter().flat_map(|ours| {
                    b.iter()
                        .map(move |theirs| (parts[0].and(&ours.0, &theirs.0), &ours.1, &theirs.1))
                });
                let shared = pairs.filter(|(guard, ..)| !parts[0].is_empty(guard));
                Self::cut(
                    parts,
                    shared.map(|(guard, ours, theirs)| {
                        (guard, ours.combine(theirs, &parts[1..], absorbing))
                    }),
                )
            }
        }
    }

    pub(super) fn complement(&self) -> Self {
        match self {
            Self::All(verdict) => Self::All(!verdict),
            Self::Cut(branches) => Self::Cut(
                branches.iter().map(|(guard, rest)| (guard.clone(), rest.complement())).collect(),
            ),
        }
    }

    /// The letters of `part`, the first, that begin some tuple.
    pub(super) fn firsts(&self, part: &DynAlgebra) -> Guard {
        match self {
            Self::All(true) => part.top(),
            Self::All(false) => part.bottom(),
            Self::Cut(branches) => branches
                .iter()
                .find(|(_, rest)| matches!(rest, Self::All(false)))
                .map_or_else(|| part.top(), |(guard, _)| part.not(guard)),
        }
    }

    /// What may follow `letter` of `part`, the first.
    pub(super) fn after(&self, part: &DynAlgebra, letter: &Letter) -> &Self {
        let Self::Cut(branches) = self else { return self };
        let branch = branches.iter().find(|(guard, _)| part.contains(guard, letter));
        &branch.expect("a guard and its complement hold every letter between them").1
    }
}
