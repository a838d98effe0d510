//! Guard learners across the ABI. Questions about letters travel back the other way.

use std::sync::Arc;

use abi_stable::sabi_trait::TD_Opaque;
use surmise_automata::guards::{GuardLearner, Interruption, Membership, Mistake};
use surmise_automata::{Algebra, Letter};
use surmise_plugin_api::Outcome;
use surmise_plugin_api::algebra as abi;

use super::{DynAlgebra, Guard, Instance};
use crate::Error;
use crate::bridge::panics::{Guarded, catch};
use crate::bridge::{from_outcome, to_outcome};

/// An error that went through a guard learner comes out as it went in, so `Stopped` still stops.
impl From<Interruption> for Error {
    fn from(interruption: Interruption) -> Self {
        interruption.downcast::<Self>().map_or_else(Self::failed, |error| *error)
    }
}

struct Exported<A: Algebra> {
    learner: Box<dyn GuardLearner<A>>,
    instance: Arc<Instance<A>>,
}

pub(super) fn export<A: Algebra>(instance: Arc<Instance<A>>) -> abi::GuardLearnerBox {
    let label = instance.label.clone();
    let exported = Exported { learner: instance.algebra.guard_learner(), instance };
    abi::GuardLearnerBox::from_value(Guarded::new(exported, label), TD_Opaque)
}

impl<A: Algebra> abi::GuardLearner for Guarded<Exported<A>> {
    fn refine(&mut self, mut lent: abi::MistakeRef<'_>) -> Outcome<abi::Predicate> {
        self.call_mut(|Exported { learner, instance: it }| {
            let (guess, scope) =
                (it.unwrap(&lent.guess())?.clone(), it.unwrap(&lent.scope())?.clone());
            let mistake = Mistake::new(guess, it.letter(lent.letter())?, scope);
            let mut holds =
                |letter: &A::Letter| Ok(from_outcome(lent.holds(it.intern(letter.clone())))?);
            let better =
                learner.refine(&it.algebra, &mistake, &mut holds).map_err(|interruption| {
                    match interruption.is::<Error>() {
                        true => Error::from(interruption),
                        false => Error::failed(interruption).context(&it.label),
                    }
                })?;
            // Its caller would come back with the same mistake for ever.
            if it.algebra.contains(&better, &mistake.letter)
                == it.algebra.contains(&mistake.guess, &mistake.letter)
            {
                let letter = it.algebra.letter_to_json(&mistake.letter);
                return Err(Error::failed(format!(
                    "the guard learner of {} did not correct its guess on {letter}",
                    it.label
                )));
            }
            Ok(it.wrap(better))
        })
    }
}

pub(super) struct Foreign(pub(super) abi::GuardLearnerBox);

impl GuardLearner<DynAlgebra> for Foreign {
    fn refine(
        &mut self,
        _: &DynAlgebra,
        mistake: &Mistake<DynAlgebra>,
        holds: &mut Membership<'_, Letter>,
    ) -> Result<Guard, Interruption> {
        let mut lent = Lent { mistake, holds };
        Ok(Guard(from_outcome(self.0.refine(abi::Mistake_TO::from_ptr(&mut lent, TD_Opaque)))?))
    }
}

struct Lent<'a, 'b> {
    mistake: &'a Mistake<DynAlgebra>,
    holds: &'a mut Membership<'b, Letter>,
}

impl abi::Mistake for Lent<'_, '_> {
    fn guess(&self) -> abi::Predicate {
        self.mistake.guess.0.clone()
    }

    fn letter(&self) -> u32 {
        self.mistake.letter.0
    }

    fn scope(&self) -> abi::Predicate {
        self.mistake.scope.0.clone()
    }

    fn holds(&mut self, letter: u32) -> Outcome<bool> {
        to_outcome(catch("the learner that uses a guard learner", || {
            Ok((self.holds)(&Letter(letter))?)
        }))
    }
}
