//! A summary's properties and shortcuts, shown as traces.

use serde_json::{Value, json};
use surmise_tests::Sandbox;

use crate::browser::visit;
use crate::page::file_server;

/// The file server's page, with these entries put into its summary.
fn page_with(entries: &Value) -> String {
    let sandbox = Sandbox::new();
    let mut summary =
        sandbox.run(&json!({ "pipeline": "learn", "oracle": file_server() }), &[]).json();
    for (key, value) in entries.as_object().unwrap() {
        summary[key] = value.clone();
    }
    sandbox.write("out/summary.json", summary.to_string());
    sandbox.surmise(&["export", "out/model.json", "--to", "html"]).exits(0).stdout
}

#[test]
#[ignore = "needs chromium"]
fn violations_and_shortcuts_are_traces() {
    let flow = ["USER", "BAD_PASS", "GOOD_PASS"];
    let page = page_with(&json!({
        "properties": [
            { "name": "kept", "formula": "f", "holds": true, "vacuous": false, "word": null },
            { "name": "idle", "formula": "g", "holds": true, "vacuous": true, "word": null },
            { "name": "<i>x</i>", "formula": "<i>h", "holds": false, "vacuous": false,
              "word": ["USER", "QUIT"], "outputs": ["need password", "bye"] },
        ],
        "shortcuts": [
            { "kind": "skipped", "inputs": ["BAD_PASS"], "word": ["USER", "GOOD_PASS"], "flow": flow },
            { "kind": "swapped", "inputs": ["USER", "BAD_PASS"], "word": ["BAD_PASS", "USER", "GOOD_PASS"], "flow": flow },
        ],
    }));
    let steps = r##"
        const seen = { headings: texts(".finding > p"), marked: texts(".finding .failing"), markup: all("i").length };
        click(".finding.bad .follow");
        seen.violation = [texts("#trace p")[0], texts("#trace .failing")[0], onScreen("#trace")];
        click(".finding.warn .follow");
        return { ...seen, shortcut: texts("#trace .step") };"##;
    let expected = json!({
        "headings": [
            "Violated: <i>x</i> <i>h",
            "Shortcut: BAD_PASS can be skipped.",
            "Shortcut: BAD_PASS can come before USER.",
            "Holds: kept f",
            "Holds vacuously: idle, whose premise never occurs g",
        ],
        "marked": ["QUIT / bye"], "markup": 0,
        "violation": ["The last step violates <i>x</i>.", "QUIT / bye", true],
        "shortcut": ["USER / need password", "GOOD_PASS / welcome"],
    });
    assert_eq!(visit(&page, steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn an_unfinished_run_shows_the_systems_answer_and_promises_nothing() {
    let page = page_with(&json!({
        "status": "stopped",
        "properties": [
            { "name": "login", "formula": "f", "holds": false, "vacuous": false, "word": ["LIST"], "outputs": ["secrets"] },
            { "name": "kept", "formula": "g", "holds": true, "vacuous": false, "word": null },
        ],
    }));
    let steps = r##"
        click(".follow");
        return [texts(".step"), texts(".finding b"), texts("#trace p")[0].includes("this model answers differently")];"##;
    let expected = json!([
        ["LIST / secrets", "LIST / secrets"],
        ["Violated: ", "No violation found so far: "],
        true
    ]);
    assert_eq!(visit(&page, steps), expected);
}
