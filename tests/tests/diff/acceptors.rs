use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use surmise_tests::Sandbox;

use crate::{diff, differences, sandbox, seeded, words};

fn model(algebra: Value, states: impl IntoIterator<Item = (bool, Vec<(Value, usize)>)>) -> Value {
    let state = |(accepting, edges): (bool, Vec<(Value, usize)>)| json!({ "accepting": accepting, "transitions": edges.into_iter().map(|(guard, to)| json!({ "guard": guard, "to": to })).collect::<Value>() });
    json!({ "format": "surmise-model", "version": 1, "kind": "sfa", "initial": 0, "algebra": algebra, "states": states.into_iter().map(state).collect::<Value>() })
}

/// Each state has a target for the letters up to 0, for 1, and for those from 2 up.
type Dfa = Vec<(bool, [usize; 3])>;

fn accepts(dfa: &Dfa, word: &[i64]) -> bool {
    dfa[word.iter().fold(0, |state, &letter| dfa[state].1[letter.clamp(0, 2) as usize])].0
}

/// Writes the automaton in one of several alphabets, any two of which share at least 0 to 2.
fn spelled(dfa: &Dfa, alphabet: usize) -> Value {
    let ranges = |min: i64, max: i64| {
        (
            json!({ "kind": "intervals", "domain": "int", "min": min, "max": max }),
            [json!([[min, 0]]), json!([[1, 1]]), json!([[2, max]])],
        )
    };
    let lists = |algebra| {
        (algebra, [json!({ "in": [0] }), json!({ "in": [1] }), json!({ "not_in": [0, 1] })])
    };
    let (algebra, guards) = match alphabet {
        0 => ranges(0, 2),
        1 => ranges(-1 << 40, 7),
        2 => ranges(-3, i64::MAX),
        3 => lists(json!({ "kind": "equality", "values": [2, 1, 0, 9] })),
        _ => lists(json!({ "kind": "equality", "domain": "int", "min": 0, "max": 1 << 30 })),
    };
    model(
        algebra,
        dfa.iter().map(|&(accepting, targets)| {
            (accepting, guards.clone().into_iter().zip(targets).collect())
        }),
    )
}

fn dfas() -> impl Strategy<Value = Dfa> {
    vec((any::<bool>(), prop::array::uniform3(0..4usize)), 4)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn words_are_accepted_by_one_alone_and_the_first_is_shortest(a in dfas(), change in (0..4usize, 0..3usize, 0..4usize, any::<bool>()), alphabets in (0..5usize, 0..5usize)) {
        let (state, letter, target, flip) = change;
        let mut b = a.clone();
        b[state].1[letter] = target;
        b[state].0 ^= flip;
        let found = diff(&spelled(&a, alphabets.0), &spelled(&b, alphabets.1));
        let reported: Vec<Vec<i64>> = differences(&found).iter().map(|it| serde_json::from_value(it["word"].clone()).unwrap()).collect();
        for (word, difference) in reported.iter().zip(differences(&found)) {
            prop_assert!(difference["a"] == accepts(&a, word) && difference["b"] == accepts(&b, word) && difference["a"] != difference["b"]);
        }
        let all: Vec<Vec<i64>> = words(3, 8).iter().map(|word| word.iter().map(|&letter| letter as i64).collect()).collect();
        for (ours, theirs) in [(&a, &b), (&b, &a)] {
            let shortest = |words: &[Vec<i64>]| words.iter().find(|word| accepts(ours, word) && !accepts(theirs, word)).map(Vec::len);
            prop_assert_eq!(shortest(&reported).filter(|&length| length <= 8), shortest(&all));
        }
        let unshared = found["only_in_a"] != json!([]) || found["only_in_b"] != json!([]);
        prop_assert_eq!(unshared, alphabets.0 != alphabets.1);
    }
}

fn learned(pattern: &str, algebra: Value) -> Value {
    let sandbox = Sandbox::new();
    sandbox.run(&json!({ "pipeline": "learn", "algebra": algebra, "oracle": { "kind": "regex", "pattern": pattern } }), &[]).exits(0);
    sandbox.json("out/model.json")
}

#[test]
fn each_departure_from_a_specification_gets_a_readable_word() {
    let specification = learned(r"(0|[1-9][0-9]*)\.[0-9]+(#[^#])?", json!({ "kind": "intervals" }));
    let lenient = learned(
        r"[+]?[0-9]+\.[0-9]+",
        json!({ "kind": "equality", "domain": "char", "min": 32, "max": 126 }),
    );
    let found = diff(&lenient, &specification);
    let words: Vec<_> = differences(&found)
        .iter()
        .map(|it| (it["word"].as_str().unwrap(), it["a"] == true))
        .collect();
    assert_eq!(words, [("+0.0", true), ("00.0", true), ("0.0#a", false)]);
    assert_eq!(differences(&found)[1]["parting"], json!({ "after": "0", "on": "[0-9]" }));
    assert_eq!((&found["only_in_a"], &found["only_in_b"]), (&json!([]), &json!(["[^ -~]"])));
}

#[test]
fn letters_that_one_lacks_make_no_difference() {
    let over = |min: u32, max: u32| {
        learned("[^a]*", json!({ "kind": "intervals", "min": min, "max": max }))
    };
    let text = sandbox(&over(48, 122), &over(97, 0xE001))
        .surmise(&["diff", "a.json", "b.json"])
        .exits(0)
        .stdout;
    assert!(
        text.contains("letters only in a")
            && text.contains("letters only in b")
            && text.ends_with("equivalent on the letters that they share\n"),
        "{text}"
    );
}

#[test]
fn models_that_cannot_be_compared_are_refused_with_the_cause() {
    let constant = |algebra, top| model(algebra, [(true, vec![(top, 0)])]);
    let digits = constant(
        json!({ "kind": "intervals", "domain": "int", "min": 0, "max": 9 }),
        json!([[0, 9]]),
    );
    let mut foreign = constant(json!({ "kind": "colours" }), json!("all"));
    foreign["plugins"] = json!([{ "name": "palette", "version": "1.2.0" }]);
    let mealy = json!({ "format": "surmise-model", "version": 1, "kind": "mealy", "inputs": ["a"], "initial": 0,
        "states": [{ "transitions": [{ "input": "a", "output": "x", "to": 0 }] }] });
    let cases = [
        (
            constant(json!({ "kind": "intervals", "min": 0, "max": 9 }), json!([[0, 9]])),
            "no letter in common",
        ),
        (
            constant(
                json!({ "kind": "intervals", "domain": "int", "min": 10, "max": 19 }),
                json!([[10, 19]]),
            ),
            "no letter in common",
        ),
        (foreign, "plugin `palette` 1.2.0"),
        (mealy, "the second a Mealy machine"),
    ];
    for (other, cause) in cases {
        sandbox(&digits, &other)
            .surmise(&["diff", "a.json", "b.json"])
            .fails(2, &["b.json", cause]);
    }
}
