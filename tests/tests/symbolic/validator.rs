//! The audit of a real validator, as its how-to describes it.

use serde_json::json;
use surmise_tests::{Sandbox, repository};

#[test]
#[ignore = "needs Python"]
fn the_audit_shows_what_int_accepts_beyond_its_specification() {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "validator", "."]).exits(0);
    sandbox.surmise(&["run", "pipeline.toml", "--out", "actual"]).exits(0);
    sandbox.surmise(&["run", "validator/specification.toml", "--out", "specified"]).exits(0);
    let diff = ["diff", "actual/model.json", "specified/model.json", "--json"];
    let found = sandbox.surmise(&diff).exits(3).json();
    let differences = found["differences"].as_array().unwrap();
    assert!(differences.iter().all(|difference| difference["a"] == true));
    for word in ["+0", " 0", "00", "0_0"] {
        assert!(differences.iter().any(|it| it["word"] == json!(word)), "{word}: {found}");
    }

    let page = repository().join("docs/how-to/audit-a-validator.md");
    let page = std::fs::read_to_string(page).unwrap();
    for command in [
        &["export", "actual/model.json", "--to", "regex"][..],
        &["find", "actual/model.json", r"\n"],
        &["find", "actual/model.json", "^-?(0|[1-9][0-9]*)$", "--rejected"],
    ] {
        let printed = sandbox.surmise(command).exits(0).stdout;
        assert!(page.contains(&format!("```text\n{printed}```")), "{command:?}: {printed}");
    }

    // What Python documents is what was learned.
    let documented = r"oracle.pattern='[\t-\r ]*[+-]?[0-9]+(_[0-9]+)*[\t-\r ]*'";
    let specify = ["run", "validator/specification.toml", "--out", "specified", "--fresh"];
    sandbox.surmise(&[&specify[..], &["--set", documented]].concat()).exits(0);
    sandbox.surmise(&diff).exits(0);
}
