//! `exact`: comparison with a white box's own model.

use surmise_sdk::automata::symbolic_mealy::Inputs;
use surmise_sdk::{Automaton, DynAlgebra, Error, Result, Rng, Teacher, Tester, Verdict};

use crate::Witness;

pub(crate) struct Exact {
    pub inputs: Inputs<DynAlgebra>,
    pub witness: Witness,
    pub rng: Rng,
    pub model: Option<Automaton>,
}

impl Tester for Exact {
    fn test_any(&mut self, hypothesis: Automaton, _: &mut dyn Teacher) -> Result<Verdict> {
        let (Some(Automaton::SymbolicMealy(model)), Automaton::SymbolicMealy(machine)) =
            (&self.model, &hypothesis)
        else {
            return Err(Error::failed("it was not shown two machines with arguments"));
        };
        let difference =
            model.shortest_difference(machine, &self.inputs, || self.witness.pick(&mut self.rng));
        Ok(difference.map_or(Verdict::Proved, Verdict::Counterexample))
    }

    fn needs_model(&self) -> bool {
        true
    }

    fn receive_any(&mut self, model: Automaton) -> Result<()> {
        self.model = Some(model);
        Ok(())
    }
}
