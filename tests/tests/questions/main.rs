//! Questions to a model and its system: properties, shortcuts, `find`, `sample` and `verify --words`.

mod audit;
mod published;
mod runs;
mod words;

use serde_json::{Value, json};
use surmise_tests::Sandbox;

const PASSWORD_FIRST: &str = r#"always(output("welcome") implies once input("PASS"))"#;

/// A login of name, password and code. In the faulty one, a second name stands in for the password.
fn login(is_faulty: bool) -> String {
    let again = if is_faulty { "checked" } else { "named" };
    let special = [
        ("out", "NAME", "ok", "named"),
        ("named", "NAME", "ok", again),
        ("named", "PASS", "ok", "checked"),
        ("checked", "CODE", "welcome", "in"),
        ("in", "LIST", "files", "in"),
    ];
    let mut dot = String::from("digraph { __start0 -> out\n");
    for state in ["out", "named", "checked", "in"] {
        for input in ["NAME", "PASS", "CODE", "LIST"] {
            let found = special.iter().find(|it| (it.0, it.1) == (state, input));
            let (output, to) = found.map_or(("no", state), |it| (it.2, it.3));
            dot += &format!("{state} -> {to} [label=\"{input}/{output}\"]\n");
        }
    }
    dot + "}"
}

/// A sandbox with `right.dot` and `faulty.dot`.
fn logins() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("right.dot", login(false));
    sandbox.write("faulty.dot", login(true));
    sandbox
}

fn black_box(model: &str) -> Value {
    json!({ "pipeline": "learn", "oracle": { "kind": "model", "path": model }, "equivalence": { "kind": "explore" } })
}
