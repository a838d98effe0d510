//! Services that need more than fixed messages: HTTP, TLS, UDP, captured values and several clients.

mod django;
mod real;
mod runs;
mod tls;

use serde_json::{Value, json};
use surmise_tests::{Sandbox, repository};

/// Copies files of this folder into a new sandbox.
fn sandbox_with(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        let content = std::fs::read(repository().join("tests/tests/services").join(name));
        sandbox.write(name, content.unwrap());
    }
    sandbox
}

/// A pipeline whose tester is quick, and complete for these systems.
fn pipeline(oracle: Value) -> Value {
    json!({ "pipeline": "learn", "oracle": oracle, "equivalence": { "kind": "wp", "extra_states": 1 } })
}

/// The outputs that the model in `out` gives on a word, all separated by spaces.
fn outputs(sandbox: &Sandbox, word: &str) -> String {
    let word = json!(Vec::from_iter(word.split(' '))).to_string();
    let found = sandbox.surmise_with_input(&["eval", "out/model.json"], &word).exits(0).json();
    Vec::from_iter(found.as_array().unwrap().iter().map(|it| it.as_str().unwrap())).join(" ")
}

/// A run's warnings, but for the one that a quick tester earns.
fn doubts(summary: &Value) -> Vec<&str> {
    let warnings = summary["warnings"].as_array().unwrap().iter().filter_map(Value::as_str);
    warnings.filter(|warning| !warning.starts_with("the evidence is thin")).collect()
}
