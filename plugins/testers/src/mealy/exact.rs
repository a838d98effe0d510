//! `exact`: comparison with a white box's own model.

use surmise_sdk::{Error, Hypothesis, Mealy, Result, Teacher, Tester, Verdict};

#[derive(Default)]
pub(crate) struct Exact {
    model: Option<Mealy>,
}

impl Tester for Exact {
    fn test(&mut self, hypothesis: &Hypothesis, _: &mut dyn Teacher) -> Result<Verdict> {
        let model = self
            .model
            .as_ref()
            .ok_or_else(|| Error::failed("it was not shown the oracle's model"))?;
        let difference = model.shortest_difference(super::machine(hypothesis)?);
        Ok(difference.map_or(Verdict::Proved, Verdict::Counterexample))
    }

    fn needs_model(&self) -> bool {
        true
    }

    fn receive_model(&mut self, model: Hypothesis) -> Result<()> {
        self.model = Some(super::machine(&model)?.clone());
        Ok(())
    }
}
