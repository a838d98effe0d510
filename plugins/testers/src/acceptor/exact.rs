//! `exact`: comparison with a white box's own model.

use surmise_sdk::{
    Automaton, DynAlgebra, Error, Guard, Labeller, Result, Rng, Teacher, Tester, Verdict,
};

use crate::Witness;

pub(super) struct Exact {
    pub algebra: DynAlgebra,
    pub witness: Witness,
    pub rng: Rng,
    pub model: Option<Labeller<Guard>>,
}

impl Tester for Exact {
    fn test_any(&mut self, hypothesis: Automaton, _: &mut dyn Teacher) -> Result<Verdict> {
        let model = self
            .model
            .as_ref()
            .ok_or_else(|| Error::failed("it was not shown the oracle's model"))?;
        let pick = || self.witness.pick(&mut self.rng);
        let difference =
            model.shortest_difference(&super::labeller(hypothesis)?, &self.algebra, pick);
        Ok(difference.map_or(Verdict::Proved, Verdict::Counterexample))
    }

    fn needs_model(&self) -> bool {
        true
    }

    fn receive_any(&mut self, model: Automaton) -> Result<()> {
        self.model = Some(super::labeller(model)?);
        Ok(())
    }
}
