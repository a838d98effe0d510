use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use surmise_tests::{Outcome, Sandbox, library};

use crate::{library_path, quickstart_oracle};

/// A pipeline in which each of these tables names the faulty component, with a fault.
fn pipeline(oracle: Value, faults: &[(&str, &str)]) -> Value {
    let mut pipeline =
        json!({ "pipeline": "learn", "plugins": [library("faulty")], "oracle": oracle });
    faults
        .iter()
        .for_each(|(table, fault)| pipeline[table] = json!({ "kind": "faulty", "fault": fault }));
    pipeline
}

fn run(faults: &[(&str, &str)]) -> Outcome {
    Sandbox::new().run(&pipeline(quickstart_oracle(), faults), &[])
}

#[test]
fn a_panic_becomes_an_error_that_names_the_plugin() {
    let outcome = run(&[("learner", "panic")])
        .fails(1, &["learner `faulty` of plugin `broken` panicked", "no ideas today"]);
    assert!(outcome.stderr.starts_with("error: "), "{}", outcome.stderr);
    run(&[("oracle", "panic")])
        .fails(1, &["error: oracle `faulty` of plugin `broken` panicked", "no steps today"]);
    run(&[("oracle", "acceptor"), ("algebra", "panic")])
        .fails(1, &["algebra `faulty` of plugin `broken` panicked"]);
    run(&[("oracle", "drop")])
        .fails(0, &["warning: oracle `faulty` of plugin `broken` panicked", "no goodbyes today"]);
}

#[test]
fn a_broken_contract_ends_the_run_with_the_culprit_s_name() {
    let (learner, tester) =
        ("learner `faulty` of plugin `broken`", "tester `faulty` of plugin `broken`");
    run(&[("learner", "")]).fails(1, &[learner, "makes no progress"]);
    run(&[("learner", "letter")]).fails(1, &[learner, "input 999"]);
    run(&[("learner", "output")]).fails(1, &[learner, "output 999"]);
    run(&[("oracle", "acceptor"), ("learner", "state")])
        .fails(1, &[learner, "state 5 is out of range"]);
    run(&[("equivalence", "")]).fails(1, &[tester, "is no counterexample"]);
    run(&[("equivalence", "proof")]).fails(1, &[tester, "claims a proof"]);
    run(&[("oracle", "acceptor"), ("equivalence", "letter")]).fails(1, &[tester, "not its own"]);
    run(&[("equivalence", "letter")]).fails(1, &[tester, "input 999"]);
    run(&[("oracle", "acceptor"), ("algebra", "witness")])
        .fails(1, &["algebra `faulty` of plugin `broken` gave 7 as a witness"]);

    let sandbox = Sandbox::new();
    sandbox.write("data.csv", "trace,time,x,label\na,0,1,up\nb,0,2,down\n");
    let classifier = json!({ "kind": "faulty", "fault": "class" });
    let pipeline = json!({ "pipeline": "classify", "plugins": [library("faulty")], "data": { "train": "data.csv" }, "classifier": classifier });
    sandbox.run(&pipeline, &[]).fails(1, &["classifier `faulty` of plugin `broken`"]);
}

#[test]
fn a_prior_is_not_taken_on_trust() {
    let sandbox = Sandbox::new();
    let door = |last| format!("digraph {{ s -> t [label=\"a/x\"] t -> s [label=\"a/{last}\"] }}");
    sandbox.write("system.dot", door("y"));
    let mut pipeline =
        pipeline(json!({ "kind": "model", "path": "system.dot" }), &[("learner", "")]);
    (pipeline["prior"], pipeline["known_states"]) = (json!(["prior.dot"]), json!(2));
    sandbox.write("prior.dot", door("y"));
    assert_eq!(sandbox.run(&pipeline, &[]).exits(0).json()["symbols"], 2);
    sandbox.write("prior.dot", door("z"));
    sandbox.run(&pipeline, &[]).fails(1, &["still wrong on [\"a\",\"a\"]"]);
}

#[test]
fn the_conformance_kit_fails_each_faulty_role() {
    let outcome = Sandbox::new().surmise(&["plugins", "test", &library_path("faulty")]).exits(3);
    assert!(outcome.stdout.ends_with("0 ok, 5 failed, 0 skipped\n"), "{}", outcome.stdout);
    assert!(outcome.stdout.contains("does `reset` undo everything?"), "{}", outcome.stdout);
}

#[test]
fn a_second_interrupt_exits_whatever_a_plugin_is_doing() {
    let sandbox = Sandbox::new();
    sandbox.write("hang.json", pipeline(quickstart_oracle(), &[("learner", "hang")]).to_string());
    let mut child = sandbox.command(&["run", "hang.json"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("hanging")));
    for _ in 0..2 {
        assert!(child.try_wait().unwrap().is_none());
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        std::thread::sleep(Duration::from_millis(300));
    }
    assert_eq!(child.wait().unwrap().code(), Some(4));
    assert!(!sandbox.path("out/hang/summary.json").exists(), "the run ended in the ordinary way");
}
