//! A learner that passes on the work of the host's default one, and offers its guess before each conjecture.

use abi_stable::rtry;
use abi_stable::std_types::{ROk, ROption, RSlice, RSome, RString};

use crate::Outcome;
use crate::learning::{Automaton, Graph, Learner, LearnerBox, TeacherRef};

pub(crate) struct Relay(pub LearnerBox);

impl Learner for Relay {
    fn conjecture(&mut self, mut teacher: TeacherRef<'_>) -> Outcome<Automaton> {
        rtry!(teacher.wants_guess());
        if let RSome(guess) = rtry!(self.0.best_guess()) {
            rtry!(teacher.offer_guess(guess));
        }
        self.0.conjecture(teacher)
    }

    fn refine(&mut self, counterexample: RSlice<'_, u32>, teacher: TeacherRef<'_>) -> Outcome<()> {
        self.0.refine(counterexample, teacher)
    }

    fn best_guess(&mut self) -> Outcome<ROption<Automaton>> {
        self.0.best_guess()
    }

    fn assumption(&self) -> Outcome<ROption<RString>> {
        ROk(RSome("the relay is faithful".into()))
    }

    fn conjecture_graph(&mut self, mut teacher: TeacherRef<'_>) -> Outcome<ROption<Graph>> {
        if let RSome(guess) = rtry!(self.0.best_graph()) {
            rtry!(teacher.offer_graph(guess));
        }
        self.0.conjecture_graph(teacher)
    }

    fn best_graph(&mut self) -> Outcome<ROption<Graph>> {
        self.0.best_graph()
    }
}
