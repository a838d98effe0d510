//! Symbolic automata: the algebras, the three learners, and the oracles that are white boxes.

mod algebras;
mod arguments;
mod articles;
mod big_alphabets;
mod command_line;
mod explore;
mod firewall;
mod foreign;
mod labels;
mod patterns;
mod random_outputs;
mod random_targets;
mod testers;
mod validator;

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::testing::{Simulator, TestHost};
use surmise_sdk::{
    Algebra, Alphabet, DynAlgebra, Guard, Hypothesis, Pick, Rng, Sfa, StateId, Task, WhiteBox,
};

const LEARNERS: [&str; 3] = ["shared-guards", "mat-star", "lambda-star"];
const PICKS: [Pick; 3] = [Pick::Least, Pick::Random(0), Pick::Greatest];

fn host() -> TestHost {
    TestHost::new([
        surmise_algebras::module(),
        surmise_sfa_learners::module(),
        surmise_oracles::module(),
        surmise_testers::module(),
    ])
}

fn algebra(config: &Value) -> DynAlgebra {
    host().algebra(config).unwrap()
}

fn pattern(algebra: &DynAlgebra, pattern: &str) -> Sfa<Guard> {
    match host()
        .oracle(&json!({"kind": "regex", "pattern": pattern}))
        .unwrap()
        .model(Some(algebra))
        .unwrap()
    {
        WhiteBox::Sfa(model) => model,
        WhiteBox::Mealy(_) => panic!("a pattern is an acceptor"),
    }
}

/// A state whose letters take the first rule that holds them, and else go to `otherwise`.
fn state(
    algebra: &DynAlgebra,
    accepting: bool,
    rules: impl IntoIterator<Item = (Guard, usize)>,
    otherwise: usize,
) -> State<Guard> {
    let mut rest = algebra.top();
    let edges = rules.into_iter().chain([(algebra.top(), otherwise)]).map(|(letters, to)| {
        let guard = algebra.and(&rest, &letters);
        rest = algebra.and(&rest, &algebra.not(&letters));
        Edge { guard, to: StateId::new(to) }
    });
    State::merged(algebra, accepting, edges)
}

fn automaton(states: impl IntoIterator<Item = State<Guard>>) -> Sfa<Guard> {
    Sfa { initial: StateId(0), states: states.into_iter().collect() }
}

#[derive(Debug)]
struct Cost {
    queries: u64,
    rounds: u64,
}

/// Learns `target` from shortest counterexamples, and checks that the result is minimal.
/// A random `pick` is the seed of all the picks.
#[track_caller]
fn learn(learner: &Value, algebra: &DynAlgebra, target: &Sfa<Guard>, pick: Pick) -> Cost {
    let case = format!("{learner} over {} with {pick:?}", algebra.config());
    let mut rng = if let Pick::Random(seed) = pick { Some(Rng::seed_from_u64(seed)) } else { None };
    let mut teacher = Simulator::sfa(target.clone(), algebra.clone()).with_limit(2_000_000);
    let mut learner =
        host().learner(learner, &Task::new(Alphabet::Symbolic(algebra.clone()))).expect(&case);
    for rounds in 1..5000 {
        let Hypothesis::Sfa(hypothesis) = learner.conjecture(&mut teacher).expect(&case) else {
            panic!("{case}: not an acceptor")
        };
        hypothesis.check(algebra).expect(&case);
        let pick = || rng.as_mut().map_or(pick, |rng| Pick::Random(rng.random()));
        let Some(word) = hypothesis.shortest_difference(target, algebra, pick) else {
            assert_eq!(hypothesis.states.len(), target.minimised(algebra).states.len(), "{case}");
            return Cost { queries: teacher.queries(), rounds };
        };
        learner.refine(&word, &mut teacher).expect(&case);
    }
    panic!("{case}: no end in sight")
}
