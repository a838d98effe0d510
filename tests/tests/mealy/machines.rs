//! Machines to learn, and the host's loop over a simulated teacher.

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::testing::{Simulator, TestHost};
use surmise_sdk::{Alphabet, Hypothesis, Mealy, Output, Rng, StateId, Task, Verdict};

pub(crate) fn host(seed: u64) -> TestHost {
    TestHost::new([surmise_lsharp::module(), surmise_testers::module()]).with_seed(seed)
}

pub(crate) fn task(system: &Mealy) -> Task {
    Task::new(Alphabet::Inputs(system.input_count()))
}

/// The machine whose `step` gives a target and an output for each state and input.
pub(crate) fn machine(
    states: u32,
    inputs: u32,
    mut step: impl FnMut(u32, u32) -> (u32, u32),
) -> Mealy {
    let slots = (0..states).flat_map(|state| (0..inputs).map(move |input| (state, input)));
    let table = slots.map(|(state, input)| step(state, input));
    let table = table.map(|(to, output)| Transition { to: StateId(to), output: Output(output) });
    Mealy::new(inputs as usize, StateId(0), table.collect()).unwrap()
}

/// Anything from one state to `most`, and from uniform to mostly silent self-loops, so that many are
/// not minimal and many invite wrong guesses.
pub(crate) fn random_machine(seed: u64, most: u32) -> Mealy {
    let mut rng = Rng::seed_from_u64(seed);
    let (states, inputs) = (rng.random_range(1..=most), rng.random_range(1..=6));
    let (loops, silence) = (rng.random_range(0.0..0.7), rng.random_range(0.0..0.95));
    machine(states, inputs, |state, _| {
        let to = if rng.random_bool(loops) { state } else { rng.random_range(0..states) };
        (to, if rng.random_bool(silence) { 0 } else { rng.random_range(0..4) })
    })
}

/// Every machine that differs in the output or the target of one transition.
pub(crate) fn single_changes(original: &Mealy) -> impl Iterator<Item = Mealy> {
    original.table().iter().enumerate().flat_map(move |(at, &step)| {
        let targets = original.states().filter(move |&to| to != step.to);
        let other_output = Transition { output: Output(step.output.0 ^ 1), ..step };
        targets.map(move |to| Transition { to, ..step }).chain([other_output]).map(move |step| {
            let mut table = original.table().to_vec();
            table[at] = step;
            Mealy::new(original.input_count(), original.initial(), table).unwrap()
        })
    })
}

pub(crate) struct Learned {
    pub model: Mealy,
    pub conjectures: usize,
    pub cost: u64,
}

impl Learned {
    pub(crate) fn equals(&self, system: &Mealy) -> bool {
        self.model.shortest_difference(system).is_none()
    }
}

pub(crate) fn learn(
    system: &Mealy,
    task: &Task,
    options: &Value,
    tester: &str,
    seed: u64,
) -> Learned {
    let mut learner = host(seed).learner(options, task).unwrap();
    let mut tester = host(seed).tester(&json!({ "kind": tester }), task).unwrap();
    if tester.needs_model() {
        tester.receive_model(Hypothesis::Mealy(system.clone())).unwrap();
    }
    let mut teacher = Simulator::mealy(system.clone());
    let mut conjectures = 0;
    loop {
        let hypothesis = learner.conjecture(&mut teacher).unwrap();
        conjectures += 1;
        if task.known_states != Some(hypothesis.state_count())
            && let Verdict::Counterexample(word) = tester.test(&hypothesis, &mut teacher).unwrap()
        {
            learner.refine(&word, &mut teacher).unwrap();
        } else if let Hypothesis::Mealy(model) = hypothesis {
            return Learned { model, conjectures, cost: teacher.queries() + teacher.symbols() };
        }
    }
}
