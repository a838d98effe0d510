//! The examples with which Λ* and MAT* are usually explained.

use serde_json::json;
use surmise_sdk::{Algebra, DynAlgebra, Guard, Sfa};

use crate::{LEARNERS, PICKS, algebra, automaton, learn, state};

fn span(algebra: &DynAlgebra, low: i64, high: i64) -> Guard {
    algebra.predicate_from_json(&json!([[low, high]])).unwrap()
}

fn all_learn_within_100_rounds(algebra: &DynAlgebra, target: &Sfa<Guard>) {
    for kind in LEARNERS {
        for pick in PICKS {
            let cost = learn(&json!({"kind": kind}), algebra, target, pick);
            assert!(cost.rounds <= 100, "{kind} with {pick:?}: {cost:?}");
        }
    }
}

#[test]
fn the_worked_example_of_lambda_star() {
    let naturals = &algebra(&json!({"kind": "intervals", "domain": "int", "min": 0}));
    let target = automaton([
        state(naturals, true, [(span(naturals, 51, 100), 1)], 0),
        state(naturals, false, [(span(naturals, 0, 20), 2)], 3),
        state(naturals, false, [(span(naturals, 0, 20), 0)], 3),
        state(naturals, false, [], 3),
    ]);
    all_learn_within_100_rounds(naturals, &target);
}

#[test]
fn zeros_in_threes_and_ones_in_twos() {
    for kind in ["intervals", "equality"] {
        let integers = &algebra(&json!({"kind": kind, "domain": "int"}));
        let just =
            |value: i64| integers.singleton(&integers.letter_from_json(&json!(value)).unwrap());
        let counts = (0..6)
            .map(|at| state(integers, at == 0, [(just(0), (at + 2) % 6), (just(1), at ^ 1)], at));
        all_learn_within_100_rounds(integers, &automaton(counts));
    }
}

#[test]
fn an_even_number_of_negative_numbers() {
    let integers = &algebra(&json!({"kind": "intervals", "domain": "int"}));
    let parities =
        (0..2).map(|odd| state(integers, odd == 0, [(span(integers, i64::MIN, -1), 1 - odd)], odd));
    all_learn_within_100_rounds(integers, &automaton(parities));
}
