//! Properties and flows during `run` and `verify`.

use serde_json::{Value, json};
use surmise_tests::{Sandbox, program};

use crate::{PASSWORD_FIRST, black_box, logins};

fn watched(model: &str) -> Value {
    let mut learn = black_box(model);
    learn["properties"] = json!({ "password": PASSWORD_FIRST, "idle": r#"always(output("ok") and input("LIST") implies false)"# });
    learn
}

#[test]
fn a_run_reports_what_the_system_violates_and_goes_on() {
    let sandbox = logins();
    let summary = sandbox.run(&watched("right.dot"), &[]).exits(0).json();
    assert_eq!(
        (&summary["properties"][0]["holds"], &summary["properties"][1]["vacuous"]),
        (&json!(true), &json!(true))
    );
    let run =
        sandbox.run(&watched("faulty.dot"), &[]).fails(3, &["violates the property `password`"]);
    let summary = run.json();
    assert_eq!((&summary["status"], &summary["states"]), (&json!("tested"), &json!(4)));
    let audit =
        sandbox.surmise(&["audit", "out/model.json", "--properties", "pipeline.json", "--json"]);
    assert_eq!(summary["properties"], audit.exits(3).json()["properties"]);

    let first =
        sandbox.run(&watched("faulty.dot"), &["--set", "limits.violations=1"]).exits(3).json();
    assert_eq!(
        (&first["status"], &first["properties"][0]["holds"]),
        (&json!("stopped"), &json!(false))
    );
    assert!(first["symbols"].as_u64().unwrap() * 10 < summary["symbols"].as_u64().unwrap());
}

#[test]
fn a_false_witness_is_a_counterexample() {
    // With no tests at all, the first hypothesis would stand: one state, in which `CODE` is never welcome.
    let (sandbox, mut learn) = (logins(), black_box("right.dot"));
    learn["equivalence"] = json!({ "kind": "wp", "extra_states": 0 });
    assert_eq!(sandbox.run(&learn, &[]).exits(0).json()["states"], 1);
    learn["properties"]["p"] = r#"always(input("PASS") and s_prev input("NAME") and not once[2,inf] true implies output("ok"))"#.into();
    let summary = sandbox.run(&learn, &[]).exits(0).json();
    assert!(
        summary["states"].as_u64() > Some(1) && summary["properties"][0]["holds"] == true,
        "{summary}"
    );
}

#[test]
fn a_glitch_is_no_violation() {
    let sandbox = logins();
    sandbox.write("system.json", sandbox.surmise(&["export", "right.dot", "--to", "json"]).stdout);
    let command = json!([program("adapter"), "system.json", "corrupt=200"]);
    let oracle = json!({ "kind": "process", "command": command, "inputs": ["NAME", "PASS", "CODE", "LIST"], "timeout_ms": 60_000 });
    let learn = json!({
        "pipeline": "learn", "oracle": oracle, "equivalence": { "kind": "explore", "effort": 0.1 }, "limits": { "violations": 1 },
        "properties": { "known": "always(output(/^(ok|no|files)$/) or input(\"CODE\"))", "password": PASSWORD_FIRST },
    });
    assert!(sandbox.run(&learn, &[]).exits(0).json()["conflicts"].as_u64() > Some(0));
}

#[test]
fn the_examples_are_searched_for_shortcuts_without_failing_the_run() {
    let (sandbox, mut learn) = (logins(), black_box("faulty.dot"));
    learn["examples"]["words"] = json!([["NAME", "PASS", "CODE"]]);
    let summary = sandbox.run(&learn, &[]).exits(0).json();
    assert_eq!(summary["shortcuts"][0]["word"], json!(["NAME", "NAME", "CODE"]));
    let shown = sandbox.surmise(&["run", "pipeline.json"]).exits(0).stdout;
    assert!(shown.contains("shortcut PASS can be skipped: NAME NAME CODE"), "{shown}");
}

#[test]
fn verify_checks_the_properties_too() {
    let sandbox = logins();
    let verify = |system: &str, model| {
        sandbox.write("p.json", watched(system).to_string());
        sandbox.surmise(&["verify", "p.json", model])
    };
    assert!(verify("right.dot", "right.dot").exits(0).stdout.contains("holds    password"));
    let shown = verify("faulty.dot", "faulty.dot").exits(3).stdout;
    assert!(shown.contains("agrees") && shown.contains("violated password"), "{shown}");
    let shown = verify("right.dot", "faulty.dot").exits(3).stdout;
    assert!(shown.contains("differs") && !shown.contains("violated"), "{shown}");
}

#[test]
fn check_reads_the_properties() {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "quickstart"]).exits(0);
    let check = |set| sandbox.surmise(&["check", "pipeline.toml", "--set", set]);
    check(r#"properties.p=always(input("nothing"))"#)
        .fails(2, &["unknown input", "--set properties.p"]);
    check("limits.violations=1").fails(2, &["no `[properties]`"]);
}
