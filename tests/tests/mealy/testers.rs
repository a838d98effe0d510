use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::testing::Simulator;
use surmise_sdk::{Hypothesis, Letter, Mealy, Rng, StateId, Task, Verdict};

use crate::machines::{host, learn, machine, random_machine, single_changes, task};

fn verdict(tester: &Value, task: &Task, model: &Mealy, system: &Mealy) -> Verdict {
    let mut tester = host(0).tester(tester, task).unwrap();
    tester.test(&Hypothesis::Mealy(model.clone()), &mut Simulator::mealy(system.clone())).unwrap()
}

/// Checks that the tester finds a real counterexample exactly if there is one.
#[track_caller]
pub(crate) fn assert_decides(tester: &Value, model: &Mealy, system: &Mealy) {
    match verdict(tester, &task(model), model, system) {
        Verdict::Counterexample(word) => assert_ne!(model.run(&word), system.run(&word)),
        _ => assert_eq!(model.shortest_difference(system), None, "{model:?}\n{system:?}"),
    }
}

/// Adds a chain of copies of states, and changes one transition of the last: the best hidden fault.
fn mutant(model: &Mealy, extra_states: usize, rng: &mut Rng) -> Mealy {
    let inputs = model.input_count();
    let mut table = model.table().to_vec();
    let mut at = rng.random_range(0..table.len());
    for _ in 0..extra_states {
        let (original, copy) = (table[at].to, table.len() / inputs);
        table.extend(model.row(original));
        table[at].to = StateId::new(copy);
        at = copy * inputs + rng.random_range(0..inputs);
    }
    match rng.random() {
        true => table[at].to = StateId::new(rng.random_range(0..table.len() / inputs)),
        false => table[at].output.0 ^= 1,
    }
    Mealy::new(inputs, model.initial(), table).unwrap()
}

#[test]
fn wp_catches_every_mutant_within_its_extra_states() {
    for seed in 0..150 {
        let model = random_machine(seed, 8).minimised();
        for system in single_changes(&model) {
            assert_decides(&json!({ "kind": "wp", "extra_states": 0 }), &model, &system);
        }
        let mut rng = Rng::seed_from_u64(seed);
        for extra_states in [1, 2].repeat(10) {
            let tester = json!({ "kind": "wp", "extra_states": extra_states });
            assert_decides(&tester, &model, &mutant(&model, extra_states, &mut rng));
        }
    }
}

#[test]
fn explore_catches_any_one_changed_transition_however_low_its_effort() {
    for seed in 0..40 {
        let model = random_machine(seed, 10);
        for system in single_changes(&model.minimised()) {
            assert_decides(&json!({ "kind": "explore", "effort": 1e-6 }), &model, &system);
        }
    }
}

#[test]
fn random_testers_learn_small_machines() {
    for seed in 0..20 {
        let system = random_machine(seed, 12);
        for tester in ["random-wp", "explore"] {
            assert!(
                learn(&system, &task(&system), &json!({}), tester, seed).equals(&system),
                "{tester}, seed {seed}"
            );
        }
    }
}

/// A card that counts wrong PINs (input 0) in a row, which shows only when it refuses the right one
/// (input 1). Input 2 logs out, and any other input starts the count again.
fn card(tries: u32) -> Mealy {
    let unlocked = tries + 1;
    machine(tries + 2, 8, |state, input| match input {
        _ if state == unlocked => (if input == 2 { 0 } else { state }, 3),
        0 => ((state + 1).min(tries), 0),
        1 if state == tries => (state, 0),
        1 => (unlocked, 1),
        _ => (0, 2),
    })
}

#[test]
fn explore_finds_hidden_counters() {
    for tries in [2, 3, 10, 30, 64, 100, 200, 256] {
        let system = card(tries);
        let model = machine(2, 8, |state, input| match (state, input) {
            (1, _) => (u32::from(input != 2), 3),
            (_, 0 | 1) => (input, input),
            _ => (0, 2),
        });
        assert_eq!(model.shortest_difference(&system).unwrap().len(), tries as usize + 1);
        assert_decides(&json!({ "kind": "explore" }), &model, &system);
    }
    let system = card(10);
    assert!((0..5).all(|seed| learn(&system, &task(&system), &json!({}), "explore", seed).equals(&system)));
}

#[test]
fn examples_lead_explore_past_a_password() {
    let password = [7, 1, 8, 2, 8, 1, 8, 2, 8, 4];
    let system = machine(11, 9, |state, input| match password.get(state as usize) {
        Some(&next) => (if input == next { state + 1 } else { 0 }, 0),
        None => (state, u32::from(input == 5)),
    });
    let mut task = task(&system);
    assert_eq!(learn(&system, &task, &json!({}), "explore", 0).model.state_count(), 1);
    task.examples.words = vec![password.map(Letter).into()];
    assert!(learn(&system, &task, &json!({}), "explore", 0).equals(&system));
}

#[test]
fn a_pass_says_what_was_established() {
    let passed = |tester, system: &Mealy| match verdict(&tester, &task(system), system, system) {
        Verdict::Passed { statement, warnings } => (statement, warnings.len()),
        other => panic!("{other:?}"),
    };
    let toggle = machine(2, 10, |state, input| (state ^ u32::from(input == 0), state));
    assert_eq!(
        passed(json!({ "kind": "wp", "extra_states": 1 }), &toggle),
        ("complete for 1 extra state".into(), 0)
    );
    assert_eq!(
        passed(json!({ "kind": "random-wp", "tests": 7 }), &toggle),
        ("7 random tests".into(), 0)
    );
    let (statement, warnings) = passed(json!({ "kind": "explore" }), &toggle);
    assert!(
        statement.starts_with("complete for 2 extra states, and ") && warnings == 0,
        "{statement}"
    );
    assert_eq!(passed(json!({ "kind": "explore" }), &machine(1, 1, |_, _| (0, 0))).1, 1);
}

#[test]
fn options_out_of_range_are_refused() {
    let task = task(&card(1));
    for (kind, option, value) in
        [("explore", "effort", 0), ("wp", "extra_states", 65), ("random-wp", "tests", 0)]
    {
        let error = host(0).tester(&json!({ "kind": kind, option: value }), &task).err().unwrap();
        assert_eq!(error.option(), [option]);
    }
}
