//! Random labellers and Mealy machines with arguments, learned exactly over any algebra.

use rand::{RngExt, SeedableRng};
use serde_json::json;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::automata::symbolic_mealy::{Branch, Inputs};
use surmise_sdk::{
    Algebra, Alphabet, Automaton, DynAlgebra, Guard, Labeller, Letter, Output, Pick, Query, Result,
    Rng, Sfa, StateId, SymbolicMealy, Task, Teacher, Verdict, Word,
};

use crate::{host, state};

/// Answers from a function.
struct Function<F>(F);

impl<F: Fn(&[Letter]) -> Vec<Output>> Teacher for Function<F> {
    fn ask(&mut self, batch: &[Query<'_>]) -> Result<Vec<Vec<Output>>> {
        Ok(batch.iter().map(|query| self.0(query.word)).collect())
    }

    fn test(&mut self, _: &[Query<'_>]) -> Result<Option<Word>> {
        unreachable!("a learner only asks")
    }
}

/// Learns with each kind of witness. Random words of `letters` then check the `exact` tester's verdict.
fn learn(
    learner: &str,
    task: &Task,
    (target, states): (Automaton, usize),
    letters: &[Letter],
    answer: impl Fn(&Automaton, &[Letter]) -> Vec<Output>,
) {
    for witness in ["least", "random", "greatest"] {
        let mut learner = host().learner(&json!({ "kind": learner }), task).unwrap();
        let mut tester =
            host().tester(&json!({ "kind": "exact", "witness": witness }), task).unwrap();
        tester.receive_any(target.clone()).unwrap();
        let teacher = &mut Function(|word: &[Letter]| answer(&target, word));
        let model = (0..2000).find_map(|_| {
            let hypothesis = learner.conjecture_any(teacher).unwrap();
            let Verdict::Counterexample(word) =
                tester.test_any(hypothesis.clone(), teacher).unwrap()
            else {
                return Some(hypothesis);
            };
            assert_ne!(answer(&hypothesis, &word), answer(&target, &word));
            learner.refine(&word, teacher).unwrap();
            None
        });
        let (model, rng) = (model.expect("no end in sight"), &mut Rng::seed_from_u64(0));
        assert_eq!(model.state_count(), states, "{witness}");
        for length in (0..200).map(|round| round % 8) {
            let word =
                Word::from_iter((0..length).map(|_| letters[rng.random_range(0..letters.len())]));
            assert_eq!(answer(&model, &word), answer(&target, &word), "{witness}");
        }
    }
}

fn members(algebra: &DynAlgebra, guard: &Guard) -> impl Iterator<Item = Letter> {
    [Pick::Least, Pick::Random(7), Pick::Greatest]
        .into_iter()
        .filter_map(|pick| algebra.witness(guard, pick))
}

/// The states of `shape` get one of four labels each.
pub(crate) fn learn_labeller(algebra: &DynAlgebra, shape: Sfa<Guard>, rng: &mut Rng) {
    let edges = shape.states.iter().flat_map(|state| &state.edges);
    let letters = Vec::from_iter(edges.flat_map(|edge| members(algebra, &edge.guard)));
    let labels = shape.states.iter().map(|_| Output(rng.random_range(0..4))).collect();
    let (target, mut task) =
        (Labeller::new(shape, labels).unwrap(), Task::new(Alphabet::Symbolic(algebra.clone())));
    task.has_labels = true;
    let states = target.minimised(algebra).labels().len();
    learn(
        "shared-guards",
        &task,
        (Automaton::Labeller(target), states),
        &letters,
        |machine, word| match machine {
            Automaton::Labeller(labeller) => vec![labeller.label(algebra, word)],
            _ => panic!("not a labeller"),
        },
    );
}

/// Its second input has an argument, with two of these guards in each state.
pub(crate) fn learn_mealy(
    algebra: &DynAlgebra,
    count: usize,
    rng: &mut Rng,
    guard: impl Fn(&mut Rng) -> Guard,
) {
    let inputs = Inputs::new(vec![DynAlgebra::unit(), algebra.clone()]);
    let row = |_| {
        let parts = state(algebra, false, [(guard(rng), 0), (guard(rng), 1)], 2).edges;
        let guards =
            [vec![inputs.algebras()[0].top()], parts.into_iter().map(|part| part.guard).collect()];
        let mut branch = |guard| {
            let (to, output) =
                (StateId::new(rng.random_range(0..count)), Output(rng.random_range(0..2)));
            Branch::new(guard, Transition { to, output })
        };
        guards.map(|guards| guards.into_iter().map(&mut branch).collect()).into()
    };
    let target = SymbolicMealy::new(StateId(0), (0..count).map(row).collect());
    let values = target.guards(1).flat_map(|guard| members(algebra, guard));
    let letters = Vec::from_iter(values.flat_map(|value| [Letter(0), inputs.letter(1, value)]));
    let (states, mut task) =
        (target.minimised(&inputs).states.len(), Task::new(Alphabet::Inputs(2)));
    task.arguments = Some(inputs.clone());
    learn(
        "symbolic-lsharp",
        &task,
        (Automaton::SymbolicMealy(target), states),
        &letters,
        |machine, word| match machine {
            Automaton::SymbolicMealy(machine) => machine.run(&inputs, word),
            _ => panic!("not a machine with arguments"),
        },
    );
}
