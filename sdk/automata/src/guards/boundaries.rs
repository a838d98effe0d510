//! The guard learner for ordered algebras: a binary search for the boundary on each side of a mistake.

use super::order::Order;
use super::{GuardLearner, Interruption, Membership, Mistake};
use crate::Algebra;

/// No correction crosses a letter that is known to differ, so no boundary is found twice.
pub(super) struct BoundarySearch<A: Algebra> {
    pub(super) answers: Vec<(A::Letter, bool)>,
}

impl<A: Algebra> GuardLearner<A> for BoundarySearch<A> {
    fn refine(
        &mut self,
        algebra: &A,
        mistake: &Mistake<A>,
        holds: &mut Membership<'_, A::Letter>,
    ) -> Result<A::Predicate, Interruption> {
        let upwards = Order::of(algebra).ok_or("the algebra has lost its order")?;
        let (inside, suspects) = mistake.suspects(algebra);
        let differing = self.answers.iter().filter(|(_, answer)| *answer != inside);
        let walls = differing.fold(algebra.not(&suspects), |walls, (letter, _)| {
            algebra.or(&walls, &algebra.singleton(letter))
        });
        self.answers.push((mistake.letter.clone(), inside));
        let mut agrees = |letter: &A::Letter| {
            let answer = holds(letter)?;
            self.answers.push((letter.clone(), answer));
            Ok(answer == inside)
        };
        let high = end_of_run(algebra, &upwards, &mistake.letter, &walls, &mut agrees)?;
        let low = end_of_run(algebra, &upwards.reversed(), &mistake.letter, &walls, &mut agrees)?;
        Ok(mistake.corrected(algebra, &upwards.range(&low, &high), inside))
    }
}

/// Goes from `start` to a letter that agrees with it, and whose successor differs or is a wall.
fn end_of_run<A: Algebra>(
    algebra: &A,
    order: &Order<'_, A>,
    start: &A::Letter,
    walls: &A::Predicate,
    agrees: &mut Membership<'_, A::Letter>,
) -> Result<A::Letter, Interruption> {
    let top = algebra.top();
    let before_wall = order.next(start, walls).and_then(|wall| order.reversed().next(&wall, &top));
    let mut far = before_wall.unwrap_or_else(|| order.last.clone());
    // Most runs are one letter long, or else reach as far as they can.
    let mut near = match order.next(start, &top) {
        Some(neighbour) if far != *start && agrees(&neighbour)? => neighbour,
        _ => return Ok(start.clone()),
    };
    if agrees(&far)? {
        return Ok(far);
    }
    while let Some(middle) = order.between(&near, &far) {
        if middle == near || middle == far {
            return Err(format!(
                "the algebra's `between` returned {middle:?}, one of the letters that it was given"
            )
            .into());
        }
        let end = if agrees(&middle)? { &mut near } else { &mut far };
        *end = middle;
    }
    Ok(near)
}
