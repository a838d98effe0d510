//! The laws of an algebra, and what a learner over one must manage.

mod laws;
mod learning;
#[cfg(test)]
mod tests;

use rand::RngExt;

pub use self::laws::check_algebra;
pub use self::learning::{
    check_labeller_learner, check_symbolic_learner, check_symbolic_mealy_learner,
};
pub(super) use self::learning::{inputs_over, random_machine};
use crate::{Algebra, DynAlgebra, Error, Letter, Pick, Result, Rng};

/// Up to `count` distinct letters, drawn at random.
fn random_letters(algebra: &DynAlgebra, count: usize, rng: &mut Rng) -> Result<Vec<Letter>> {
    let mut rest = algebra.top();
    let mut letters = Vec::new();
    for _ in 0..count {
        let Some(letter) = algebra.witness(&rest, Pick::Random(rng.random())) else { break };
        rest = algebra.and(&rest, &algebra.not(&algebra.singleton(&letter)));
        if !letters.contains(&letter) {
            letters.push(letter);
        }
    }
    if letters.is_empty() {
        return Err(Error::failed("`top` has no witness, so the algebra has no letters"));
    }
    Ok(letters)
}

/// Whether learners will search the algebra's order.
fn is_ordered(algebra: &DynAlgebra) -> bool {
    let [least, greatest] =
        [Pick::Least, Pick::Greatest].map(|pick| algebra.witness(&algebra.top(), pick));
    least
        .zip(greatest)
        .is_some_and(|(least, greatest)| algebra.between(&least, &greatest).is_some())
}
