//! `exact`: comparison with a white box's own model.

use rand::RngExt;
use surmise_sdk::{
    DynAlgebra, Error, Guard, Hypothesis, Pick, Result, Rng, Sfa, Teacher, Tester, Verdict,
};

use crate::Witness;

pub(super) struct Exact {
    pub algebra: DynAlgebra,
    pub witness: Witness,
    pub rng: Rng,
    pub model: Option<Sfa<Guard>>,
}

impl Tester for Exact {
    fn test(&mut self, hypothesis: &Hypothesis, _: &mut dyn Teacher) -> Result<Verdict> {
        let model = self
            .model
            .as_ref()
            .ok_or_else(|| Error::failed("it was not shown the oracle's model"))?;
        let pick = || match self.witness {
            Witness::Least => Pick::Least,
            Witness::Random => Pick::Random(self.rng.random()),
            Witness::Greatest => Pick::Greatest,
        };
        let difference = model.shortest_difference(super::sfa(hypothesis)?, &self.algebra, pick);
        Ok(difference.map_or(Verdict::Proved, Verdict::Counterexample))
    }

    fn needs_model(&self) -> bool {
        true
    }

    fn receive_model(&mut self, model: Hypothesis) -> Result<()> {
        self.model = Some(super::sfa(&model)?.clone());
        Ok(())
    }
}
