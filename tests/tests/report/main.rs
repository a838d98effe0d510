//! The report page, Mermaid and compact DOT.

mod address;
mod browser;
mod exports;
mod findings;
mod kinds;
mod mined;
mod page;
mod regex;
mod signals;
mod walk;

use serde_json::{Value, json};
use surmise_tests::Sandbox;

/// Symbols that mean something in HTML, DOT or Mermaid.
const AWKWARD: [&str; 12] = [
    "</script>",
    "<!--<script>",
    "\"",
    "<b>x</b>",
    "#35;",
    "a;b|c",
    "back\\n\\",
    "two\nlines",
    "&lt;",
    "`*a* _b_`",
    "%%{init}%% $$x$$",
    "other",
];

/// One state, in which each awkward symbol is an input and its own output.
fn awkward_model() -> Value {
    let transitions = AWKWARD.map(|symbol| json!({ "input": symbol, "output": symbol, "to": 0 }));
    json!({ "format": "surmise-model", "version": 1, "kind": "mealy", "inputs": AWKWARD, "initial": 0, "states": [{ "transitions": transitions }] })
}

/// Exports with no plugin loaded.
fn export(model: &Value, format: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("saved.json", model.to_string());
    sandbox.surmise(&["--no-builtins", "export", "saved.json", "--to", format]).exits(0).stdout
}
