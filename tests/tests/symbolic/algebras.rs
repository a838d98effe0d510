//! The laws that every algebra keeps, and the forms in which each writes its guards.

use proptest::prelude::*;
use serde_json::{Value, json};
use surmise_sdk::conformance::{check_algebra, check_symbolic_learner};
use surmise_sdk::{Algebra, Pick};

use crate::{LEARNERS, algebra, host};

fn configurations() -> Vec<Value> {
    let (bits, ints) = (
        json!({"kind": "bdd", "variables": ["a", "b", "c"]}),
        json!({"kind": "intervals", "domain": "int"}),
    );
    let (tokens, text) = (
        json!({"kind": "equality", "values": ["GET", "PUT", 3]}),
        json!({"kind": "sfa", "inner": {"kind": "intervals"}}),
    );
    vec![
        json!({"kind": "intervals"}),
        json!({"kind": "intervals", "min": 0xD7F0, "max": 0xE00F}),
        json!({"kind": "intervals", "domain": "int", "min": 7, "max": 7}),
        json!({"kind": "equality"}),
        json!({"kind": "equality", "domain": "int"}),
        json!({"kind": "equality", "domain": "string"}),
        json!({"kind": "bdd", "variables": (0..70).map(|index| format!("v{index}")).collect::<Vec<_>>()}),
        json!({"kind": "sfa", "inner": {"kind": "sfa", "inner": bits}}),
        json!({"kind": "product", "of": [tokens, bits]}),
        json!({"kind": "product", "of": [ints, text, ints]}),
        json!({"kind": "union", "of": [tokens, bits]}),
        json!({"kind": "union", "of": [text, {"kind": "product", "of": [ints, tokens]}]}),
        bits,
        ints,
        tokens,
        text,
    ]
}

#[test]
fn every_algebra_keeps_the_laws_and_is_rebuilt_by_its_saved_options() {
    for config in configurations() {
        let built = algebra(&config);
        check_algebra(&built).unwrap_or_else(|error| panic!("{config}: {error}"));
        assert_eq!(algebra(&built.config()).config(), built.config());
    }
}

#[test]
fn every_learner_passes_the_conformance_check() {
    let algebra = algebra(&json!({"kind": "intervals"}));
    for kind in LEARNERS {
        check_symbolic_learner(&algebra, |task| host().learner(&json!({"kind": kind}), task))
            .unwrap_or_else(|error| panic!("{kind}: {error}"));
    }
}

/// An algebra, a guard's JSON form, and its text.
fn written_guards() -> Vec<(Value, Value, &'static str)> {
    let (chars, ints) =
        (json!({"kind": "intervals"}), json!({"kind": "intervals", "domain": "int"}));
    let (strings, bits) = (
        json!({"kind": "equality", "domain": "string"}),
        json!({"kind": "bdd", "variables": ["req", "ack"]}),
    );
    let text = json!({"kind": "sfa", "inner": {"kind": "intervals", "max": 127}});
    let digits = json!({"initial": 0, "states": [
        {"accepting": false, "transitions": [{"guard": [[0, 47], [58, 127]], "to": 1}, {"guard": [[48, 57]], "to": 2}]},
        {"accepting": false, "transitions": [{"guard": [[0, 127]], "to": 1}]},
        {"accepting": true, "transitions": [{"guard": [[0, 47], [58, 127]], "to": 1}, {"guard": [[48, 57]], "to": 2}]},
    ]});
    vec![
        (chars.clone(), json!([[48, 57]]), "[0-9]"),
        (chars.clone(), json!([[0, 0x10FFFF]]), "any"),
        (
            chars.clone(),
            json!([[9, 10], [45, 45], [93, 93], [0xD7FF, 0xE000]]),
            r"[\t\n\-\]\u{D7FF}\u{E000}]",
        ),
        (ints.clone(), json!([[i64::MIN, -1]]), "x < 0"),
        (ints.clone(), json!([[0, 20], [101, i64::MAX]]), "0 <= x <= 20 | x >= 101"),
        (json!({"kind": "equality"}), json!({"not_in": ["a", "d"]}), "[^ad]"),
        (strings.clone(), json!({"in": ["GET", "PUT"]}), r#"x in {"GET", "PUT"}"#),
        (bits.clone(), json!([["ack", true, false], ["req", false, 0]]), "req & !ack"),
        (bits, json!([["ack", false, true], ["req", 0, true]]), "req | ack"),
        (
            json!({"kind": "bdd", "variables": ["any", "!cs", "a | b"]}),
            json!([["a | b", false, true], ["!cs", 0, false], ["any", false, 1]]),
            r#""any" & !"!cs" & "a | b""#,
        ),
        (text, digits, "/[0-9]+/"),
        (
            json!({"kind": "product", "of": [strings, ints]}),
            json!([[{"in": ["GET"]}, [[500, 599]]]]),
            r#"(x = "GET", 500 <= x <= 599)"#,
        ),
        (
            json!({"kind": "union", "of": [chars, ints]}),
            json!([[[97, 97]], [[5, 5]]]),
            "#0(a) | #1(x = 5)",
        ),
    ]
}

#[test]
fn guards_print_as_people_write_them_and_keep_their_json_form() {
    for (config, json, text) in written_guards() {
        let algebra = algebra(&config);
        let guard = algebra.predicate_from_json(&json).unwrap();
        assert_eq!(
            (algebra.describe(&guard).as_str(), algebra.predicate_to_json(&guard)),
            (text, json)
        );
    }
}

#[test]
fn parity_of_many_variables_is_saved_and_printed_in_little_space() {
    let names: Vec<_> = (0..64).map(|index| format!("v{index}")).collect();
    let algebra = algebra(&json!({"kind": "bdd", "variables": names}));
    let parity = names.iter().fold(algebra.bottom(), |odd, name| {
        let bit = algebra.predicate_from_json(&json!([[name, false, true]])).unwrap();
        algebra.and(&algebra.or(&odd, &bit), &algebra.not(&algebra.and(&odd, &bit)))
    });
    assert_eq!(algebra.predicate_to_json(&parity).as_array().unwrap().len(), 127);
    assert!(algebra.describe(&parity).starts_with("a function of v0, v1"));
    let target = crate::automaton([
        crate::state(&algebra, false, [(parity, 1)], 0),
        crate::state(&algebra, true, [], 1),
    ]);
    let cost = crate::learn(&json!({"kind": "shared-guards"}), &algebra, &target, Pick::Random(0));
    assert!(cost.queries < 20_000, "{cost:?}");
}

#[test]
fn a_diagram_of_any_size_that_is_saved_can_be_read() {
    // Two numbers that are equal, with all the bits of one listed before those of the other.
    let names: Vec<_> = (0..24).map(|index| format!("v{index}")).collect();
    let algebra = algebra(&json!({"kind": "bdd", "variables": names}));
    let equal = (0..12).fold(algebra.top(), |all, bit| {
        let (ours, theirs) = (&names[bit], &names[bit + 12]);
        let same = json!([[theirs, true, false], [theirs, false, true], [ours, 0, 1]]);
        algebra.and(&all, &algebra.predicate_from_json(&same).unwrap())
    });
    let saved = algebra.predicate_to_json(&equal);
    assert_eq!(saved.as_array().unwrap().len(), 3 * 4096 - 3);
    assert_eq!(algebra.predicate_to_json(&algebra.predicate_from_json(&saved).unwrap()), saved);

    let wasteful =
        json!([["v2", false, true], ["v1", true, false], ["v1", true, false], ["v0", 1, 2]]);
    assert_eq!(algebra.describe(&algebra.predicate_from_json(&wasteful).unwrap()), "!v1");
}

/// Puts `replacement` in the place of the part that `path` leads to.
fn mutate(json: &mut Value, path: &[usize], replacement: Value) {
    let mut parts: Vec<&mut Value> = match json {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match path.split_first() {
        Some((step, rest)) if !parts.is_empty() => {
            mutate(parts.swap_remove(step % parts.len()), rest, replacement)
        }
        _ => *json = replacement,
    }
}

proptest! {
    #[test]
    fn a_damaged_guard_is_read_or_refused_but_never_breaks_its_algebra(
        (config, mut json, _) in prop::sample::select(written_guards()),
        path in prop::collection::vec(0..12usize, 0..8),
        replacement in prop::sample::select(json!([null, true, -1, 0, 1, 7, 0xD800, 0x110000, i64::MIN, u64::MAX, 0.5, "", "req", "é", [], [[]], {}]).as_array().unwrap().clone()),
    ) {
        let algebra = algebra(&config);
        mutate(&mut json, &path, replacement);
        if let Ok(guard) = algebra.predicate_from_json(&json) {
            let again = algebra.predicate_from_json(&algebra.predicate_to_json(&guard)).unwrap();
            prop_assert_eq!(algebra.describe(&again), algebra.describe(&guard));
        }
        if let Ok(letter) = algebra.letter_from_json(&json) {
            prop_assert_eq!(algebra.letter_from_json(&algebra.letter_to_json(&letter)), Ok(letter));
        }
    }
}
