//! Every learner, over every algebra, with every kind of witness.

use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::{Algebra, DynAlgebra, Guard, Pick, Sfa};

use crate::random_outputs::{learn_labeller, learn_mealy};
use crate::{LEARNERS, algebra, automaton, learn, pattern, state};

type Random = surmise_sdk::Rng;

/// A random guard in its JSON form, for the algebra that `config` builds.
fn random_guard(config: &Value, rng: &mut Random) -> Value {
    let parts = |rng: &mut Random| {
        config["of"]
            .as_array()
            .unwrap()
            .iter()
            .map(|part| random_guard(part, rng))
            .collect::<Value>()
    };
    let own = algebra(config);
    let letter = |rng: &mut Random| {
        own.witness(&own.top(), Pick::Random(rng.random_range(0..4) * (u64::MAX / 5))).unwrap()
    };
    match config["kind"].as_str().unwrap() {
        "intervals" => {
            let scale = if config["domain"] == "int" { [20, i64::MAX] } else { [100, 0x10FFFF] };
            let (most, signed) =
                (*scale.choose(rng).unwrap(), i64::from(config["domain"] == "int"));
            let [a, b] = [(); 2].map(|()| rng.random_range(-most * signed..=most));
            json!([[a.min(b), a.max(b)]])
        }
        "equality" => {
            json!({["in", "not_in"][rng.random_range(0..2)]: [own.letter_to_json(&letter(rng)), own.letter_to_json(&letter(rng))]})
        }
        "bdd" => {
            let names: Vec<_> =
                config["variables"].as_array().unwrap().sample(rng, 3).cloned().collect();
            own.predicate_to_json(&random_function(&own, &names, rng))
        }
        "sfa" => {
            let inner = algebra(&config["inner"]);
            let language =
                random_automaton(&inner, 2, rng, |rng| random_guard(&config["inner"], rng));
            json!(surmise_sdk::automata::saved::SavedSfa::new(
                &language,
                &inner,
                Value::Null,
                Vec::new()
            ))
        }
        "product" => json!([parts(rng)]),
        _ => parts(rng),
    }
}

fn random_function(algebra: &DynAlgebra, variables: &[Value], rng: &mut Random) -> Guard {
    let Some((name, rest)) = variables.split_first() else {
        return if rng.random() { algebra.top() } else { algebra.bottom() };
    };
    let set = algebra.predicate_from_json(&json!([[name, false, true]])).unwrap();
    let [high, low] = [set.clone(), algebra.not(&set)]
        .map(|side| algebra.and(&side, &random_function(algebra, rest, rng)));
    algebra.or(&high, &low)
}

fn random_automaton(
    algebra: &DynAlgebra,
    count: usize,
    rng: &mut Random,
    guard: impl Fn(&mut Random) -> Value,
) -> Sfa<Guard> {
    automaton((0..count).map(|number| {
        let rules = [(number + 1) % count, rng.random_range(0..count)]
            .map(|to| (algebra.predicate_from_json(&guard(rng)).unwrap(), to));
        // With both verdicts among the states, the target is seldom trivial.
        let accepting = if number < 2 { number == 1 } else { rng.random() };
        state(algebra, accepting, rules, rng.random_range(0..count))
    }))
}

fn all_learn(config: Value, learners: &[&str], states: usize, seed: u64) {
    let algebra = algebra(&config);
    let target = random_automaton(&algebra, states, &mut Random::seed_from_u64(seed), |rng| {
        random_guard(&config, rng)
    });
    for kind in learners {
        for pick in [Pick::Least, Pick::Random(seed), Pick::Greatest] {
            learn(&json!({"kind": kind}), &algebra, &target, pick);
        }
    }
    let rng = &mut Random::seed_from_u64(!seed);
    learn_labeller(&algebra, target, rng);
    learn_mealy(&algebra, states, rng, |rng| {
        algebra.predicate_from_json(&random_guard(&config, rng)).unwrap()
    });
}

fn bits(count: usize) -> Value {
    json!({"kind": "bdd", "variables": (0..count).map(|index| format!("v{index}")).collect::<Vec<_>>()})
}

/// `PROPTEST_CASES` lengthens it. A seed has no smaller form worth searching for.
fn quick() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(8, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        max_shrink_iters: 0,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(quick())]

    #[test]
    fn intervals(seed: u64, states in 2..8usize) {
        all_learn(json!({"kind": "intervals"}), &LEARNERS, states, seed);
        all_learn(json!({"kind": "intervals", "domain": "int"}), &LEARNERS, states, seed);
    }

    #[test]
    fn equality(seed: u64, states in 2..8usize) {
        for domain in ["char", "int", "string"] {
            all_learn(json!({"kind": "equality", "domain": domain}), &LEARNERS, states, seed);
        }
        all_learn(json!({"kind": "equality", "values": [1, 2, 3, 4]}), &LEARNERS, states, seed);
    }

    #[test]
    fn bdd(seed: u64, states in 2..6usize) {
        all_learn(bits(8), &LEARNERS, states, seed);
    }

    #[test]
    fn product(seed: u64, states in 2..5usize) {
        all_learn(json!({"kind": "product", "of": [{"kind": "equality", "domain": "string"}, {"kind": "intervals"}]}), &LEARNERS, states, seed);
        all_learn(json!({"kind": "product", "of": [{"kind": "intervals"}, bits(3)]}), &LEARNERS, states, seed);
    }

    #[test]
    fn union(seed: u64, states in 2..5usize) {
        all_learn(json!({"kind": "union", "of": [{"kind": "equality"}, {"kind": "intervals"}, bits(4)]}), &LEARNERS, states, seed);
    }

    #[test]
    fn sfa(seed: u64, states in 2..4usize, inner_learner in prop::sample::select(&LEARNERS)) {
        all_learn(json!({"kind": "sfa", "inner": {"kind": "intervals"}, "learner": {"kind": inner_learner}}), &LEARNERS[..2], states, seed);
    }

    #[test]
    fn options_change_the_cost_but_not_the_result(seed: u64) {
        let config = json!({"kind": "intervals"});
        let algebra = algebra(&config);
        let target = random_automaton(&algebra, 6, &mut Random::seed_from_u64(seed), |rng| random_guard(&config, rng));
        learn(&json!({"kind": "lambda-star", "distribute": false}), &algebra, &target, Pick::Random(seed));
        learn(&json!({"kind": "shared-guards", "queries_per_round_saved": 0}), &algebra, &target, Pick::Random(seed));
    }

    #[test]
    fn guards_that_read_three_of_32_variables_cost_under_20_000_queries(seed: u64) {
        let config = bits(32);
        let algebra = algebra(&config);
        let target = random_automaton(&algebra, 4, &mut Random::seed_from_u64(seed), |rng| random_guard(&config, rng));
        let cost = learn(&json!({"kind": "shared-guards"}), &algebra, &target, Pick::Random(seed));
        prop_assert!(cost.queries < 20_000, "{:?}", cost);
    }

    #[test]
    fn patterns_and_their_complements(pieces in prop::collection::vec(r"(\((ab|c[0-4]|)\)|[a-c.]|\[\^b\]|\[a-f0-9\])(|[*+?]|\{1,3\})", 1..6), seed: u64) {
        let algebra = algebra(&json!({"kind": "intervals"}));
        let target = pattern(&algebra, &pieces.concat());
        for target in [target.complement(), target] {
            learn(&json!({"kind": "shared-guards"}), &algebra, &target, Pick::Random(seed));
        }
    }
}

#[test]
fn algebras_nest_to_any_depth() {
    let config = json!({"kind": "sfa", "inner": {"kind": "sfa", "inner": {"kind": "equality", "values": ["a", "b"]}}});
    let algebra = algebra(&config);
    let letter = algebra.singleton(&algebra.letter_from_json(&json!(["ab", "", "b"])).unwrap());
    let target = automaton([
        state(&algebra, true, [(letter.clone(), 1)], 0),
        state(&algebra, false, [(letter, 0)], 1),
    ]);
    for kind in &LEARNERS[..2] {
        learn(&json!({"kind": kind}), &algebra, &target, Pick::Random(0));
    }
}
