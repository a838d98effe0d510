//! The miner against the logs of random machines.

use proptest::prelude::*;
use serde_json::{Value, json};
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::rand::{RngExt, SeedableRng};
use surmise_sdk::testing::TestHost;
use surmise_sdk::{Alphabet, Automaton, Letter, Mealy, Output, Query, Rng, StateId, Task, Word};

type Log = Vec<(Word, Vec<Output>)>;

fn random_machine(states: u32, inputs: usize, outputs: u32, rng: &mut Rng) -> Mealy {
    let step = |_| Transition {
        to: StateId(rng.random_range(0..states)),
        output: Output(rng.random_range(0..outputs)),
    };
    Mealy::new(inputs, StateId(0), (0..states as usize * inputs).map(step).collect()).unwrap()
}

fn log_of(machine: &Mealy, traces: usize, rng: &mut Rng) -> Log {
    let trace = |_| {
        let length = rng.random_range(0..14);
        let word = Word::from_iter(
            (0..length).map(|_| Letter::new(rng.random_range(0..machine.input_count()))),
        );
        (word.clone(), machine.run(&word))
    };
    (0..traces).map(trace).collect()
}

fn mine(log: &Log, inputs: usize, options: &Value) -> Mealy {
    let host = TestHost::new([surmise_state_merging::module()]);
    let mut miner = host.miner(options, &Task::new(Alphabet::Inputs(inputs))).unwrap();
    match miner.mine(&Vec::from_iter(log.iter().map(|(word, expected)| Query { word, expected }))) {
        Ok(Automaton::Mealy(machine)) => machine,
        _ => panic!("it gave no Mealy machine"),
    }
}

fn mistakes(machine: &Mealy, log: &Log) -> usize {
    log.iter().filter(|(word, answer)| machine.run(word) != *answer).count()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_clean_log_is_reproduced_however_short(seed: u64, states in 1..20u32, inputs in 1..5usize, traces in 1..40usize) {
        let rng = &mut Rng::seed_from_u64(seed);
        let log = log_of(&random_machine(states, inputs, 2, rng), traces, rng);
        prop_assert_eq!(mistakes(&mine(&log, inputs, &Value::Null), &log), 0);
    }

    #[test]
    fn a_long_log_gives_a_machine_that_predicts_new_traces(seed: u64, states in 1..8u32, inputs in 2..4usize) {
        let rng = &mut Rng::seed_from_u64(seed);
        let target = random_machine(states, inputs, 3, rng);
        let mined = mine(&log_of(&target, 500, rng), inputs, &Value::Null);
        prop_assert!(mistakes(&mined, &log_of(&target, 200, rng)) <= 1);
        prop_assert!(mined.minimised().state_count() <= target.minimised().state_count());
    }

    #[test]
    fn each_output_is_the_commonest_of_its_transition(seed: u64, traces in 1..60usize) {
        let rng = &mut Rng::seed_from_u64(seed);
        let mut log = log_of(&random_machine(3, 2, 3, rng), traces, rng);
        for output in log.iter_mut().flat_map(|trace| &mut trace.1) {
            *output = if rng.random_bool(0.3) { Output(rng.random_range(0..4)) } else { *output };
        }
        let mined = mine(&log, 2, &Value::Null);
        let mut votes = vec![[0; 4]; mined.table().len()];
        for (word, answer) in &log {
            word.iter().zip(answer).fold(mined.initial(), |state, (&input, output)| {
                votes[state.index() * 2 + input.index()][output.index()] += 1;
                mined.step(state, input).to
            });
        }
        for (step, votes) in mined.table().iter().zip(votes) {
            prop_assert_eq!(votes.get(step.output.index()).copied().unwrap_or(0), votes.into_iter().max().unwrap());
            prop_assert_eq!(step.is_known(), votes != [0; 4]);
        }
    }
}

#[test]
fn the_search_does_better_than_the_greedy_choice() {
    let wrong = |effort: u32| -> usize {
        let one = |seed| {
            let rng = &mut Rng::seed_from_u64(seed);
            let target = random_machine(16, 3, 2, rng);
            let mined = mine(&log_of(&target, 60, rng), 3, &json!({ "effort": effort }));
            mistakes(&mined, &log_of(&target, 100, rng))
        };
        (0..12).map(one).sum()
    };
    let (greedy, searched) = (wrong(0), wrong(1));
    assert!(10 * searched < 9 * greedy, "{searched} against {greedy}");
}

#[test]
fn long_traces_give_their_machine_with_or_without_noise_that_never_contradicts() {
    let rng = &mut Rng::seed_from_u64(0);
    let target = random_machine(5, 4, 4, rng).minimised();
    let trace = |_| {
        let word = Word::from_iter((0..300).map(|_| Letter(rng.random_range(0..4))));
        (word.clone(), target.run(&word))
    };
    let mut log: Log = (0..12).map(trace).collect();
    assert_eq!(mine(&log, 4, &Value::Null).minimised(), target);
    for (at, trace) in log.iter_mut().enumerate() {
        [50 + at, 200 + at].into_iter().for_each(|step| trace.1[step].0 ^= 1 + at as u32 % 3);
    }
    assert_eq!(mine(&log, 4, &Value::Null).minimised(), target);
    assert_eq!(mistakes(&mine(&log, 4, &json!({ "noise": 0, "effort": 0 })), &log), 0);
}
