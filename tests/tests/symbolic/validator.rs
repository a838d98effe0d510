//! The audit of a real validator, as its how-to describes it.

use serde_json::json;
use surmise_tests::Sandbox;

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

    // What Python documents is what was learned.
    let documented = r"oracle.pattern='[\t-\r ]*[+-]?[0-9]+(_[0-9]+)*[\t-\r ]*'";
    let specify = ["run", "validator/specification.toml", "--out", "specified", "--fresh"];
    sandbox.surmise(&[&specify[..], &["--set", documented]].concat()).exits(0);
    sandbox.surmise(&diff).exits(0);
}
