//! Labellers, as a user runs them.

use serde_json::{Value, json};
use surmise_tests::Sandbox;

/// Learns a small lexer, whose numbers match `number`, into `<name>.json`. Its pipeline is `of-<name>.json`.
fn learn(sandbox: &Sandbox, name: &str, number: &str, tester: &str) {
    let patterns = json!({ "IF": "if", "NAME": "[a-z]+", "NUMBER": number, "ARROW": "->" });
    let pipeline = json!({
        "pipeline": "learn", "oracle": { "kind": "regex", "patterns": patterns }, "equivalence": { "kind": tester },
        "algebra": { "min": 32, "max": 126 }, "examples": { "words": ["if", "abc", "12", "->"] },
    });
    sandbox.run(&pipeline, &[]).exits(0);
    sandbox.write(&format!("{name}.json"), sandbox.read("out/model.json"));
    sandbox.write(&format!("of-{name}.json"), pipeline.to_string());
}

#[test]
fn each_tester_gives_the_same_labeller() {
    let sandbox = Sandbox::new();
    for tester in ["exact", "explore", "wp"] {
        learn(&sandbox, tester, "0|[1-9][0-9]*", tester);
        assert_eq!(sandbox.read(&format!("{tester}.json")), sandbox.read("exact.json"));
    }
    let labels =
        sandbox.surmise_with_input(&["eval", "exact.json"], "if\n\"iff\"\n10\n->\n").exits(0);
    assert_eq!(labels.json_lines(), ["IF", "NAME", "NUMBER", "ARROW"]);
    assert!(sandbox.surmise(&["query", "of-exact.json", "if"]).exits(0).stdout.contains("IF"));
    sandbox
        .surmise(&["run", "of-exact.json", "--set", "learner.kind=mat-star"])
        .fails(2, &["learner `mat-star`", "a labeller"]);
}

#[test]
fn it_is_compared_searched_and_sampled() {
    let sandbox = Sandbox::new();
    learn(&sandbox, "strict", "0|[1-9][0-9]*", "explore");
    learn(&sandbox, "lax", "[0-9]+", "explore");
    let found = sandbox
        .surmise(&[
            "diff",
            "strict.json",
            "lax.json",
            "--json",
            "--confirm",
            "of-strict.json",
            "of-lax.json",
        ])
        .exits(3)
        .json();
    let [difference] = &found["differences"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!((&difference["word"], &difference["b"]), (&json!("00"), &json!("NUMBER")));

    let find = |more: &[&str]| {
        sandbox.surmise(&[&["find", "strict.json", "^i.", "--json"], more].concat())
    };
    assert_eq!(find(&["--label", "IF"]).exits(0).json(), json!({ "word": "if", "label": "IF" }));
    assert_eq!(find(&["--label", "NUMBER"]).exits(0).json(), json!({ "word": Value::Null }));
    find(&["--label", "NUMBR"]).fails(2, &["did you mean `NUMBER`?"]);

    let numbers =
        sandbox.surmise(&["sample", "strict.json", "--label", "NUMBER"]).exits(0).json_lines();
    assert!(numbers.len() == 10 && numbers.iter().all(|line| line["answer"] == "NUMBER"));
    sandbox.write("suite", sandbox.surmise(&["sample", "strict.json", "--cover"]).exits(0).stdout);
    for (system, status) in [("of-strict.json", 0), ("of-lax.json", 3)] {
        sandbox.surmise(&["verify", system, "strict.json"]).exits(status);
        sandbox.surmise(&["verify", system, "--words", "suite"]).exits(status);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_lexer_example_is_learned_and_resumed() {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "lexer"]).exits(0);
    let run = |more: &[&str]| {
        sandbox.surmise(&[&["run", "pipeline.toml", "--out", "out", "--json"], more].concat())
    };
    run(&["--set", "limits.queries=300"]).exits(4);
    assert_eq!(run(&["--resume"]).exits(0).json()["replayed"], 300);
    let tokens: Value = serde_json::from_str(&sandbox.read("lexer/tokens.json")).unwrap();
    let oracle = json!({ "kind": "regex", "patterns": tokens, "otherwise": "ERROR" });
    sandbox.write("white.json", json!({ "pipeline": "learn", "oracle": oracle }).to_string());
    sandbox.surmise(&["verify", "white.json", "out/model.json"]).exits(0);
}
