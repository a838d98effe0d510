//! The examples of adapters, as `surmise init` writes them. Less effort than theirs keeps these quick.

use serde_json::{Value, json};
use surmise_tests::Sandbox;

/// Learns the example, and returns its states and its model's answers to the words.
fn learn(example: &str, words: &[Value]) -> (Value, Vec<Value>) {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", example]).exits(0);
    let quick = "equivalence={kind='explore', effort=0.05}";
    let summary =
        sandbox.surmise(&["run", "pipeline.toml", "--json", "--set", quick]).exits(0).json();
    let words: String = words.iter().map(|word| format!("{word}\n")).collect();
    let answers = sandbox.surmise_with_input(&["eval", "out/pipeline/model.json"], &words);
    (summary["states"].clone(), answers.exits(0).json_lines())
}

#[test]
fn the_shell_adapter() {
    let found = learn("shell-adapter", &[json!(["COIN", "BUY", "COIN", "COIN", "BUY", "REFUND"])]);
    assert_eq!(
        found,
        (json!(4), vec![json!(["ok", "too_little", "ok", "ok", "tea", "returned_1"])])
    );
}

#[test]
fn the_command() {
    let found = learn("command", &["10.2", "v0.99", "v1", "1.2.3", "vv1.2"].map(Value::from));
    assert_eq!(found, (json!(6), [true, true, false, false, false].map(Value::from).into()));
}

#[test]
#[ignore = "needs Python"]
fn the_python_adapter() {
    let found =
        learn("python-adapter", &[json!(["BEGIN", "INSERT", "INSERT", "ROLLBACK", "COUNT"])]);
    assert_eq!(found, (json!(6), vec![json!(["ok", "ok", "IntegrityError", "ok", "0"])]));
}
