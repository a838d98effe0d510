//! An alphabet that is too big to try in full, in an order whose every beginning is spread evenly over it.

use std::cell::RefCell;
use std::collections::VecDeque;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;
use surmise_sdk::{Algebra, DynAlgebra, Letter, Pick, Rng};

use super::tuning::TUNING;
use crate::acceptor::repertoire::Repertoire;
use crate::notable::scattered;

/// The letters that are not notable. They are worked out as they are needed, and never change.
pub(super) struct Spread {
    algebra: DynAlgebra,
    progress: RefCell<Progress>,
}

struct Progress {
    letters: Vec<Letter>,
    seen: FxHashSet<Letter>,
    source: Source,
}

enum Source {
    /// The stretches of an ordered alphabet that are still to be halved, widest first.
    Gaps(VecDeque<(Letter, Letter)>),
    /// The rest of an alphabet that can be listed, shuffled.
    List(Vec<Letter>),
    /// Arbitrary letters, by the number drawn so far.
    Draws(u64),
}

/// How many letters an alphabet has.
#[derive(Clone, Copy)]
pub(super) enum Size {
    Exactly(usize),
    MoreThan(usize),
    /// The algebra can neither list nor order them.
    Unknown,
}

impl Spread {
    pub(super) fn new(repertoire: &Repertoire) -> Self {
        let algebra = repertoire.algebra.clone();
        let ends = [Pick::Least, Pick::Greatest].map(|pick| algebra.witness(&algebra.top(), pick));
        let source = match ends {
            _ if repertoire.is_listed => Source::List(Vec::new()),
            [Some(low), Some(high)] if algebra.between(&low, &high).is_some() => {
                Source::Gaps([(low, high)].into())
            }
            _ => match algebra.letters(TUNING.most_counted) {
                Some(mut letters) => {
                    letters.shuffle(&mut Rng::seed_from_u64(0));
                    Source::List(letters)
                }
                None => Source::Draws(0),
            },
        };
        let seen = repertoire.notable.iter().copied().collect();
        Self { algebra, progress: RefCell::new(Progress { letters: Vec::new(), seen, source }) }
    }

    pub(super) fn get(&self, number: usize) -> Option<Letter> {
        let Progress { letters, seen, source } = &mut *self.progress.borrow_mut();
        while letters.len() <= number {
            let letter = match source {
                Source::Gaps(gaps) => {
                    let (low, high) = gaps.pop_front()?;
                    let Some(middle) = self.algebra.between(&low, &high) else { continue };
                    gaps.extend([(low, middle), (middle, high)]);
                    middle
                }
                Source::List(rest) => rest.pop()?,
                // Draws that keep repeating have exhausted the alphabet.
                Source::Draws(drawn) if *drawn > 4 * seen.len() as u64 => return None,
                Source::Draws(drawn) => {
                    *drawn += 1;
                    self.algebra.witness(&self.algebra.top(), scattered(*drawn))?
                }
            };
            letters.extend(seen.insert(letter).then_some(letter));
        }
        Some(letters[number])
    }

    pub(super) fn size(&self) -> Size {
        if matches!(self.progress.borrow().source, Source::Draws(_)) {
            return Size::Unknown;
        }
        match self.get(TUNING.most_counted) {
            Some(_) => Size::MoreThan(TUNING.most_counted),
            None => Size::Exactly(self.progress.borrow().seen.len()),
        }
    }
}
