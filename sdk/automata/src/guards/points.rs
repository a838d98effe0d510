//! The guard learner for algebras with no order: it corrects one letter at a time.

use super::{GuardLearner, Interruption, Membership, Mistake};
use crate::{Algebra, Pick};

/// Spreads small counts over all 64 bits.
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

pub(super) struct PointCollector<A: Algebra> {
    pub(super) mistakes: Vec<(A::Letter, bool)>,
}

impl<A: Algebra> GuardLearner<A> for PointCollector<A> {
    fn refine(
        &mut self,
        algebra: &A,
        mistake: &Mistake<A>,
        holds: &mut Membership<'_, A::Letter>,
    ) -> Result<A::Predicate, Interruption> {
        let (inside, suspects) = mistake.suspects(algebra);
        self.mistakes.push((mistake.letter.clone(), inside));
        let mut wrong = algebra.singleton(&mistake.letter);
        // If the guess is wrong on nearly every letter, collecting never ends. A random letter tells.
        if self.mistakes.len().is_power_of_two() {
            let unseen = self.mistakes.iter().fold(suspects, |rest, (letter, _)| {
                algebra.and(&rest, &algebra.not(&algebra.singleton(letter)))
            });
            let pick = Pick::Random(GOLDEN_RATIO.wrapping_mul(self.mistakes.len() as u64));
            if let Some(letter) = algebra.witness(&unseen, pick)
                && holds(&letter)? == inside
            {
                wrong = algebra.or(&wrong, &unseen);
            }
        }
        Ok(mistake.corrected(algebra, &wrong, inside))
    }
}
