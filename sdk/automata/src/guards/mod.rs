//! Learning one guard by asking about letters, and what every algebra gets for free.
//!
//! A guard learner is two-way: it learns one fixed set of letters. An automaton's learner tells
//! many targets apart with several of them, so an algebra needs to supply only this one kind.

mod boundaries;
mod classes;
mod order;
mod partition;
mod points;

pub use classes::classes;
pub use order::runs;
pub(crate) use partition::partition;

use crate::Algebra;

/// Why a question got no answer. Pass it on with `?`.
pub type Interruption = Box<dyn std::error::Error + Send + Sync>;

/// Says whether the guard being learned holds a letter. Asking again is free.
pub type Membership<'a, L> = dyn FnMut(&L) -> Result<bool, Interruption> + 'a;

/// A guess at a guard, and a letter on which it is wrong.
#[non_exhaustive]
pub struct Mistake<A: Algebra + ?Sized> {
    /// The guess. It may differ from what the learner last returned, as the caller also guesses.
    pub guess: A::Predicate,
    /// A letter that is in just one of the guess and the guard.
    pub letter: A::Letter,
    /// The letters that are worth asking about now, `letter` among them. A learner may ignore this.
    pub scope: A::Predicate,
}

impl<A: Algebra + ?Sized> Mistake<A> {
    /// Says that `guess` is wrong on `letter`, and perhaps on other letters in `scope`.
    pub fn new(guess: A::Predicate, letter: A::Letter, scope: A::Predicate) -> Self {
        Self { guess, letter, scope }
    }

    /// Whether the guard holds the letter, and the letters in scope that the guess puts with it.
    fn suspects(&self, algebra: &A) -> (bool, A::Predicate) {
        let inside = !algebra.contains(&self.guess, &self.letter);
        let side = if inside { algebra.not(&self.guess) } else { self.guess.clone() };
        (inside, algebra.and(&side, &self.scope))
    }

    /// The guess, with `letters` put inside or outside it.
    fn corrected(&self, algebra: &A, letters: &A::Predicate, inside: bool) -> A::Predicate {
        if inside {
            algebra.or(&self.guess, letters)
        } else {
            algebra.and(&self.guess, &algebra.not(letters))
        }
    }
}

/// Learns one guard, which stays the same for the learner's whole life.
pub trait GuardLearner<A: Algebra + ?Sized>: Send {
    /// Returns a guess that is right on the mistake's letter: the old one mended, or the learner's own.
    ///
    /// Each mistake may cost an equivalence query, so generalise: a learner should reach any guard
    /// after a number of mistakes that grows with the guard's size, and not with the alphabet's.
    fn refine(
        &mut self,
        algebra: &A,
        mistake: &Mistake<A>,
        holds: &mut Membership<'_, A::Letter>,
    ) -> Result<A::Predicate, Interruption>;
}

/// The guard learner that an algebra's other methods allow. With [`between`](Algebra::between) and
/// [`range`](Algebra::range) it searches for boundaries. Without, it collects letters one by one,
/// which ends only for a guard that holds, or lacks, finitely many.
pub fn derived_learner<A: Algebra>(algebra: &A) -> Box<dyn GuardLearner<A>> {
    match order::Order::of(algebra) {
        Some(_) => Box::new(boundaries::BoundarySearch { answers: Vec::new() }),
        None => Box::new(points::PointCollector { mistakes: Vec::new() }),
    }
}
