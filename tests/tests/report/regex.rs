//! `export --to regex`.

use std::process::Command;

use serde_json::{Value, json};
use surmise_tests::{Outcome, Sandbox, repository, shared};

use crate::awkward_model;

/// Learns a pattern into `out`.
fn learn(sandbox: &Sandbox, pattern: &str, algebra: &Value) -> Value {
    let oracle = json!({ "kind": "regex", "pattern": pattern });
    let pipeline = json!({ "pipeline": "learn", "oracle": oracle, "algebra": algebra });
    sandbox.run(&pipeline, &["--fresh"]).exits(0);
    sandbox.json("out/model.json")
}

fn unicode() -> Value {
    json!({ "kind": "intervals" })
}

/// Exports with no plugin loaded.
fn export(model: &Value) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("saved.json", model.to_string());
    sandbox.surmise(&["--no-builtins", "export", "saved.json", "--to", "regex"])
}

/// Over the ten digits. `state` gives a state's verdict, and its target for each digit.
fn digits(states: usize, state: impl Fn(usize, usize) -> (bool, usize)) -> Value {
    let row = |from| {
        let edge =
            |digit| json!({ "guard": [[48 + digit, 48 + digit]], "to": state(from, digit).1 });
        json!({ "accepting": state(from, 0).0, "transitions": (0..10).map(edge).collect::<Value>() })
    };
    json!({
        "format": "surmise-model", "version": 1, "kind": "sfa", "initial": 0,
        "algebra": { "kind": "intervals", "domain": "char", "min": 48, "max": 57 },
        "states": (0..states).map(row).collect::<Value>(),
    })
}

fn any_digits() -> Value {
    digits(1, |_, _| (true, 0))
}

#[test]
fn common_parts_are_factored_and_repeats_folded() {
    let sandbox = Sandbox::new();
    for (pattern, exported) in [
        ("0|-0|-?[1-9][0-9]*", "-?(0|[1-9][0-9]*)"),
        ("[0-9][0-9][0-9]?[0-9]?[0-9]?", "[0-9]{2,5}"),
        ("[a-f]+:[a-f]+:[a-f]+:[a-f]+;", "([a-f]+:){3}[a-f]+;"),
        ("report\\.json|report\\.html", "report\\.(html|json)"),
        ("[ab]*a[ab][ab][ab][ab]", "[ab]*a[ab]{4}"),
        (".*(script|xss).*", ".*(script|xss).*"),
        (" \n ", "[ ]\\n[ ]"),
        ("", "()"),
        ("[a&&b]", "[^\\s\\S]"),
    ] {
        let model = learn(&sandbox, pattern, &unicode());
        assert_eq!(export(&model).exits(0).stdout, format!("{exported}\n"), "{pattern}");
    }
}

#[test]
fn letters_outside_the_alphabet_are_not_matched() {
    for kind in ["intervals", "equality"] {
        let algebra = json!({ "kind": kind, "min": 97, "max": 122 });
        let model = learn(&Sandbox::new(), "a[^a]*", &algebra);
        assert_eq!(export(&model).exits(0).stdout, "a[b-z]*\n", "{kind}");
    }
}

#[test]
fn a_model_whose_regex_would_be_huge_is_refused() {
    let multiples = digits(97, |rest, digit| (rest == 0, (10 * rest + digit) % 97));
    export(&multiples).fails(2, &["too big for a regex", "20000 bytes", "saved.json"]);
    let long = digits(10_001, |at, _| (at == 0, (at + 1) % 10_001));
    export(&long).fails(2, &["10001 states, and the limit is 10000"]);
}

#[test]
fn only_an_acceptor_of_text_has_a_regex() {
    export(&awkward_model()).fails(2, &["this is a Mealy machine", "`mermaid`"]);
    for algebra in [
        json!({ "kind": "intervals", "domain": "int" }),
        json!({ "kind": "equality", "values": ["GET", "PUT"] }),
        json!({ "kind": "colours" }),
    ] {
        let mut model = any_digits();
        model["algebra"] = algebra;
        export(&model).fails(2, &["letters are not characters"]);
    }
    let tree = json!({
        "format": "surmise-model", "version": 1, "kind": "stl", "signals": ["x"], "step": 1,
        "interpolation": "hold", "labels": ["a"], "voting": "majority", "trees": [{ "label": "a" }],
    });
    export(&tree).fails(2, &["that format is for automata"]);
}

#[test]
fn a_damaged_guard_is_named() {
    for (guard, cause) in [
        (json!("0"), "bad guard"),
        (json!([[49, 48]]), "backwards"),
        (json!([[48, 49]]), "two guards hold '1'"),
        (json!([[47, 48]]), "outside the alphabet"),
        (json!([]), "no guard holds '0'"),
    ] {
        let mut model = any_digits();
        model["states"][0]["transitions"][0]["guard"] = guard;
        export(&model).fails(2, &["state 0", cause]);
    }
}

#[test]
fn caveats_become_warnings() {
    for (key, value, warning) in [
        ("unfinished", json!(true), "is unfinished"),
        ("word_length", json!(8), "nothing about words longer than 8"),
    ] {
        let mut model = any_digits();
        model[key] = value;
        assert_eq!(export(&model).fails(0, &[warning]).stdout, "[0-9]*\n");
    }
}

#[test]
#[ignore = "needs python3 and the published patterns"]
fn published_patterns_come_back_equivalent_and_short_and_python_agrees() {
    let rows = |name: &str| -> Vec<Vec<String>> {
        let table = std::fs::read_to_string(shared(&format!("data/{name}.tsv"))).unwrap();
        table.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
    };
    let mut cases = rows("regex/patterns");
    cases.retain(|row| row[1].parse::<u32>().unwrap() <= 60);
    cases.extend(rows("systems/hard-validators"));
    let (sandbox, mut log_ratios) = (Sandbox::new(), 0.0);
    for row in &cases {
        let (name, original) = (&row[0], row.last().unwrap());
        let model = learn(&sandbox, original, &unicode());
        let line = export(&model).exits(0).stdout;
        let pattern = line.strip_suffix('\n').unwrap();
        log_ratios += (pattern.chars().count() as f64 / original.chars().count() as f64).ln();

        let job = sandbox.write("job.json", json!([pattern, model]).to_string());
        let mut python = Command::new("python3");
        python.args(["-W", "error"]).arg(repository().join("tests/tests/report/python_re.py"));
        Outcome::from(python.arg(job).output().expect("python3 is missing")).exits(0);
        assert!(learn(&sandbox, pattern, &unicode()) == model, "{name} as {pattern}");
    }
    let mean = (log_ratios / cases.len() as f64).exp();
    assert!(mean <= 2.0, "the exports are {mean:.2} times as long");
}
