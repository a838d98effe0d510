//! A plugin that was built on plugin API 1.4.0, on today's host.

use serde_json::{Value, json};
use surmise_tests::{Sandbox, library};

fn run(sandbox: &Sandbox, mut pipeline: Value) -> Value {
    pipeline["plugins"] = json!([library("frozen-1-4")]);
    sandbox.run(&pipeline, &["--fresh"]).exits(0).json()
}

fn answers(sandbox: &Sandbox, words: &str) -> Vec<Value> {
    sandbox.surmise_with_input(&["eval", "out/model.json"], words).exits(0).json_lines()
}

fn relayed(oracle: &str, white: bool) -> Value {
    json!({
        "pipeline": "learn",
        "oracle": { "kind": oracle, "white": white },
        "learner": { "kind": "relay" },
        "equivalence": { "kind": "witnesses", "white": white },
    })
}

#[test]
fn its_oracle_reviews_and_shows_details_and_its_learner_says_what_it_assumes() {
    let sandbox = Sandbox::new();
    let mut pipeline = relayed("toggle", false);
    (pipeline["equivalence"], pipeline["known_states"]) = (json!({}), json!(2));
    let summary = run(&sandbox, pipeline);
    assert!(summary["statement"].as_str().unwrap().contains("the relay is faithful"), "{summary}");
    assert_eq!(summary["warnings"], json!([r#"reviewed ["off", "on"]"#]));
    assert_eq!(answers(&sandbox, "push push push"), [json!(["on", "off", "on"])]);
    assert!(sandbox.surmise(&["query", "pipeline.json", "push"]).exits(0).stdout.contains("calm"));
}

#[test]
fn its_oracle_plays_scripts() {
    let sandbox = Sandbox::new();
    run(&sandbox, json!({ "pipeline": "learn", "oracle": { "kind": "bell" }, "known_states": 1 }));
    assert_eq!(answers(&sandbox, "push push"), [json!(["ring", "ring"])]);
}

#[test]
fn its_components_work_on_arguments() {
    let sandbox = Sandbox::new();
    let mut renamed = relayed("till", false);
    renamed["arguments"] = json!({ "PAY": { "sum": { "domain": "int", "min": 0, "max": 1000 } } });
    for (pipeline, model) in [(renamed, "None"), (relayed("till", true), "Some(1)")] {
        let statement = format!("symbolic-mealy of 2 inputs, model {model}: n <= 500; n >= 501");
        let summary = run(&sandbox, pipeline);
        assert!(summary["statement"].as_str().unwrap().starts_with(&statement), "{summary}");
        let outputs = answers(&sandbox, "PAY(500) PAY(501) PING");
        assert_eq!(outputs, [json!(["paid", "refused", "pong"])]);
    }
}

#[test]
fn its_components_work_on_labels() {
    let sandbox = Sandbox::new();
    for (white, model) in [(false, "None"), (true, "Some(3)")] {
        let statement = format!("labeller of 1 inputs, model {model}: ");
        let summary = run(&sandbox, relayed("initials", white));
        assert!(summary["statement"].as_str().unwrap().starts_with(&statement), "{summary}");
        assert_eq!(answers(&sandbox, "\"\"\n\"9\"\n\":\""), ["empty", "number", "name"]);
    }
}

#[test]
fn its_miner_gives_both_forms_of_machine() {
    let sandbox = Sandbox::new();
    let pipeline =
        json!({ "pipeline": "mine", "log": { "path": "log" }, "miner": { "kind": "one-step" } });
    sandbox.write("log", r#"{"word": ["a", "b"], "answer": ["x", "y"]}"#);
    run(&sandbox, pipeline.clone());
    assert_eq!(answers(&sandbox, "b b a"), [json!(["y", "y", "x"])]);
    sandbox.write("log", r#"{"word": "aa", "answer": "some"}"#);
    run(&sandbox, pipeline);
    assert_eq!(answers(&sandbox, "\"aaaaa\"\n\"\""), [json!("some"), Value::Null]);
}

#[test]
fn its_classifier_gets_costs_and_recordings() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", "trace,x,label\np,1,a\np,2,a\nq,3,b\nq,4,b\n");
    for label in ["a", "b"] {
        let summary = run(
            &sandbox,
            json!({
                "pipeline": "classify",
                "data": { "train": "data.csv" },
                "classifier": { "kind": "dearest" },
                "evaluate": { "costs": { label: 5 } },
            }),
        );
        assert_eq!(summary["recall"][label], 1.0);
    }
}
