//! Learns a set of tuples part by part, with each part's own guard learner.
//!
//! Two letters of a part are told apart by an ending: letters for the later parts, with which just
//! one of them is in the set. The letters that are in the set with a given beginning and ending are
//! a fixed guard of that part, which its learner can learn.

use surmise_sdk::automata::guards::{GuardLearner, Interruption, Membership, Mistake};
use surmise_sdk::automata::{Algebra, Letter};
use surmise_sdk::{DynAlgebra, Guard};

use super::Product;
use super::tuples::Tuples;

#[derive(Default)]
pub(super) struct TupleLearner(Option<Node>);

enum Node {
    /// Every part has its letter, and this is the verdict on the tuple.
    Verdict(bool),
    /// The letters that get here behave like this one, and the next part is sorted after it.
    Class(Letter, Box<Node>),
    /// Sorts this part's letters by their verdict with `ending`.
    Test {
        ending: Vec<Letter>,
        guard: Guard,
        learner: Box<dyn GuardLearner<DynAlgebra>>,
        sides: Box<[Node; 2]>,
    },
}

impl GuardLearner<Product> for TupleLearner {
    fn refine(
        &mut self,
        algebra: &Product,
        mistake: &Mistake<Product>,
        holds: &mut Membership<'_, Vec<Letter>>,
    ) -> Result<Tuples, Interruption> {
        let truth = holds(&mistake.letter)?;
        let root = self.0.get_or_insert_with(|| Node::chain(&mistake.letter, truth));
        loop {
            let guess = root.tuples(&algebra.0);
            if algebra.contains(&guess, &mistake.letter) == truth {
                return Ok(guess);
            }
            root.mend(&algebra.0, 0, mistake.letter.clone(), holds)?;
        }
    }
}

impl Node {
    fn chain(letters: &[Letter], verdict: bool) -> Self {
        letters
            .iter()
            .rfold(Self::Verdict(verdict), |next, &letter| Self::Class(letter, Box::new(next)))
    }

    fn tuples(&self, parts: &[DynAlgebra]) -> Tuples {
        if let Self::Verdict(verdict) = self {
            return Tuples::All(*verdict);
        }
        let (mut branches, mut pending) = (Vec::new(), vec![(parts[0].top(), self)]);
        while let Some((letters, node)) = pending.pop() {
            match node {
                Self::Verdict(_) => {}
                Self::Class(_, next) => branches.push((letters, next.tuples(&parts[1..]))),
                Self::Test { guard, sides, .. } => {
                    pending.push((parts[0].and(&letters, &parts[0].not(guard)), &sides[0]));
                    pending.push((parts[0].and(&letters, guard), &sides[1]));
                }
            }
        }
        Tuples::cut(parts, branches)
    }

    /// Mends the first fault on the way of `tuple`, whose letters before `index` led here.
    fn mend(
        &mut self,
        parts: &[DynAlgebra],
        index: usize,
        mut tuple: Vec<Letter>,
        holds: &mut Membership<'_, Vec<Letter>>,
    ) -> Result<(), Interruption> {
        match self {
            Self::Verdict(_) => Err("the same letter got two different answers".into()),
            Self::Test { ending, guard, learner, sides } => {
                let (part, letter) = (&parts[index], tuple[index]);
                let mut with_ending =
                    |&letter: &Letter| holds(&[&tuple[..index], &[letter], ending].concat());
                let side = with_ending(&letter)?;
                if side == part.contains(guard, &letter) {
                    return sides[usize::from(side)].mend(parts, index, tuple, holds);
                }
                *guard = learner.refine(
                    part,
                    &Mistake::new(guard.clone(), letter, part.top()),
                    &mut with_ending,
                )?;
                Ok(())
            }
            Self::Class(representative, next) => {
                let truth = holds(&tuple)?;
                let letter = std::mem::replace(&mut tuple[index], *representative);
                if holds(&tuple)? == truth {
                    return next.mend(parts, index + 1, tuple, holds);
                }
                let (part, ending) = (&parts[index], tuple.split_off(index + 1));
                let new = Self::Class(letter, Box::new(Self::chain(&ending, truth)));
                let old = std::mem::replace(self, Self::Verdict(truth));
                let (guard, sides) =
                    if truth { (part.bottom(), [old, new]) } else { (part.top(), [new, old]) };
                *self = Self::Test {
                    ending,
                    guard,
                    learner: part.guard_learner(),
                    sides: Box::new(sides),
                };
                Ok(())
            }
        }
    }
}
