//! Logs that contradict themselves.

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::Rng;
use surmise_tests::Sandbox;

use crate::{file_server, mine, right, walks};

#[test]
fn garbled_outputs_are_outvoted_and_listed_with_their_lines() {
    let (sandbox, system, mut rng) = (Sandbox::new(), file_server(), Rng::seed_from_u64(0));
    let (mut log, mut garbled) = (walks(&system, 1500, 0), Vec::new());
    for (line, trace) in (1..).zip(&mut log) {
        for (step, output) in (1..).zip(trace["answer"].as_array_mut().unwrap()) {
            let other = system.outputs[rng.random_range(0..system.outputs.len())].as_str();
            if rng.random_bool(0.01) && output != other {
                garbled.push(json!([line, step, other, std::mem::replace(output, other.into())]));
            }
        }
    }
    let summary = mine(&sandbox, &log);
    let listed = summary["outvoted"].as_array().unwrap().iter();
    let listed = Vec::from_iter(
        listed.map(|it| json!([it["line"], it["step"], it["logged"], it["expected"]])),
    );
    assert_eq!((listed, &summary["varying"]), (garbled, &json!([])));
    assert_eq!(right(&sandbox, &walks(&system, 500, 1)), 500);
}

#[test]
fn an_input_whose_output_varies_is_named_and_spoils_no_other() {
    let (sandbox, mut log) = (Sandbox::new(), walks(&file_server(), 1500, 0));
    for (id, trace) in log.iter_mut().enumerate() {
        for step in 0..12 {
            if trace["word"][step] == "LIST" {
                trace["answer"][step] = format!("listing {id}.{step}").into();
            }
        }
    }
    let summary = mine(&sandbox, &log);
    assert_eq!([&summary["varying"], &summary["states"]], [&json!(["LIST"]), &json!(9)]);
    assert!(summary["warnings"][0].as_str().unwrap().contains(r#"the output of "LIST" varies"#));
}

#[test]
fn a_tie_is_told() {
    let log = ["x", "y"].map(|output| json!({ "word": ["a"], "answer": [output] }));
    let summary: Value = mine(&Sandbox::new(), &log);
    assert!(summary["warnings"].to_string().contains("was a tie"), "{summary}");
    assert_eq!([&summary["outvoted"][0]["line"], &summary["outvoted"][0]["votes"]], [2, 1]);
}

#[test]
fn so_is_one_whose_ids_never_meet_in_a_contradiction() {
    let trace = |id| json!({ "word": [format!("hello {id}"), "id"], "answer": ["ok", id] });
    assert_eq!(
        mine(&Sandbox::new(), &Vec::from_iter((0..40).map(trace)))["varying"],
        json!(["id"])
    );
}

#[test]
fn a_missing_output_is_told() {
    let sandbox = Sandbox::new();
    let events =
        [json!({ "trace": 1, "input": "a", "output": "x" }), json!({ "trace": 1, "input": "b" })];
    let warnings = crate::mine(&sandbox, &events)["warnings"].to_string();
    assert!(warnings.contains("no output") && warnings.contains("line 2"), "{warnings}");
}
