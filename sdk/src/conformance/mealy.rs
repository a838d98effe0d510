//! What learners and testers must manage on random Mealy machines.

use rand::{RngExt, SeedableRng};
use surmise_automata::mealy::Transition;

use super::subject::Subject;
use super::tester::check_verdict;
use crate::testing::Simulator;
use crate::{
    Alphabet, Automaton, Error, Learner, Mealy, Output, Result, Rng, StateId, Task, Tester,
};

const MOST_QUERIES: u64 = 200_000;
const MOST_ROUNDS: usize = 200;

/// Minimal machines, smallest first.
fn machines(most_states: usize) -> impl Iterator<Item = Mealy> {
    let mut rng = Rng::seed_from_u64(0);
    let sizes = (1..=most_states).flat_map(|states| [1, 2, 2, 3, 3].map(|inputs| (states, inputs)));
    sizes.filter_map(move |(states, inputs)| {
        let transition = |_| Transition {
            to: StateId::new(rng.random_range(0..states)),
            output: Output(rng.random_range(0..2)),
        };
        Mealy::new(inputs, StateId(0), (0..states * inputs).map(transition).collect())
            .ok()
            .map(|machine| machine.minimised())
    })
}

fn spell(machine: &Mealy) -> String {
    let edge = |state: StateId, input: crate::Letter| {
        let Transition { to, output } = machine.step(state, input);
        format!("s{} -{}/{}-> s{}", state.0, input.0, output.0, to.0)
    };
    machine
        .states()
        .flat_map(|state| machine.inputs().map(move |input| edge(state, input)))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Checks that learners from `new` learn random Mealy machines of up to eight states exactly,
/// from shortest counterexamples.
pub fn check_mealy_learner(new: impl Fn(&Task) -> Result<Box<dyn Learner>>) -> Result<()> {
    machines(8).try_for_each(|target| {
        let learner = new(&Task::new(Alphabet::Inputs(target.input_count())))?;
        learn(learner, &target).map_err(|error| {
            Error::failed(format!("{}\nthe target: {}", error.message(), spell(&target)))
        })
    })
}

fn learn(mut learner: Box<dyn Learner>, target: &Mealy) -> Result<()> {
    let mut teacher = Simulator::mealy(target.clone()).with_limit(MOST_QUERIES);
    for _ in 0..MOST_ROUNDS {
        match learner.conjecture_any(&mut teacher)? {
            Automaton::Mealy(guess) if guess.input_count() == target.input_count() => {
                match guess.shortest_difference(target) {
                    Some(word) => learner.refine(&word, &mut teacher)?,
                    None => return Ok(()),
                }
            }
            _ => {
                return Err(Error::failed(
                    "its hypothesis is not a Mealy machine over the task's inputs",
                ));
            }
        }
    }
    Err(Error::failed(format!("its hypothesis is still wrong after {MOST_ROUNDS} counterexamples")))
}

/// Checks that testers from `new` pass a right hypothesis, and refute one with one wrong output, on
/// random Mealy machines of up to four states.
pub fn check_mealy_tester(new: impl Fn(&Task) -> Result<Box<dyn Tester>>) -> Result<()> {
    machines(4).try_for_each(|target| {
        let mut table = target.table().to_vec();
        table.last_mut().into_iter().for_each(|transition| transition.output.0 ^= 1);
        let mutant =
            Mealy::new(target.input_count(), target.initial(), table).map_err(Error::failed)?;
        let [system, mutant] = [target, mutant].map(Subject::Mealy);
        check_verdict(&new, &system, &system).and_then(|()| check_verdict(&new, &system, &mutant))
    })
}
