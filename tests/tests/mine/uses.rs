//! Journals as logs, mined models as priors, and the sessions that depart from a model.

use serde_json::{Value, json};
use surmise_tests::{Sandbox, assert_equivalent, program};

use crate::{file_server, file_server_path, lines, mine, mine_with, walks};

#[test]
fn a_finished_run_s_journal_gives_its_model() {
    let (sandbox, command) = (Sandbox::new(), json!([program("adapter"), file_server_path()]));
    let oracle = json!({ "kind": "process", "command": command, "inputs": file_server().inputs });
    for more in [&["--fresh"][..], &["--fresh", "--set", "known_states=9"]] {
        sandbox.run(&json!({ "pipeline": "learn", "oracle": oracle }), more).exits(0);
        let other = Sandbox::new();
        mine_with(&other, &sandbox.read("out/journal.jsonl"), json!({}), &[]).exits(0);
        assert_eq!(
            other.json("out/model.json")["states"],
            sandbox.json("out/model.json")["states"]
        );
    }
}

#[test]
fn a_mined_prior_saves_queries_and_a_false_one_does_no_harm() {
    let (sandbox, system) = (Sandbox::new(), file_server());
    let cost = |prior: Value, more: &[&str]| {
        let oracle = json!({ "kind": "model", "path": file_server_path() });
        let summary = sandbox
            .run(&json!({ "pipeline": "learn", "oracle": oracle, "prior": prior }), more)
            .exits(0)
            .json();
        assert_equivalent(&sandbox.path("out/model.json"), file_server_path().as_ref());
        summary["queries"].as_u64().unwrap() + summary["symbols"].as_u64().unwrap()
    };
    let (mut with, mut without, mut partial) = (0, 0, 0);
    for seed in 0..6 {
        let mut logged = system.clone();
        let is_false = seed % 2 == 1;
        if is_false {
            logged.inputs.swap(seed / 2, 4);
        }
        mine(&sandbox, &walks(&logged, 40, seed as u64));
        partial += usize::from(sandbox.json("out/model.json")["partial"] == true);
        sandbox.write("prior.json", sandbox.read("out/model.json"));
        let prior = || json!(["prior.json"]);
        cost(prior(), &["--set", "equivalence.kind=explore"]);
        cost(prior(), &["--set", "equivalence.kind=explore", "--set", "known_states=9"]);
        cost(prior(), &["--set", "equivalence.kind=explore", "--set", "workers=2"]);
        if !is_false {
            (with, without) = (with + cost(prior(), &[]), without + cost(json!([]), &[]));
        }
    }
    assert!(partial >= 3 && with < without, "{with} with a prior, and {without} without");
}

#[test]
fn departures_lists_where_each_session_first_leaves_the_model() {
    let sandbox = Sandbox::new();
    let model = file_server_path();
    sandbox.write("good", lines(&walks(&file_server(), 20, 0)));
    assert!(
        sandbox
            .surmise(&["departures", &model, "good"])
            .exits(0)
            .stdout
            .starts_with("20 traces: 20 as")
    );
    sandbox.write("new", "trace,input,output\na,USER,need password\nb,HELP,ok\n");
    sandbox.surmise(&["departures", &model, "new"]).exits(0);
    sandbox.surmise(&["departures", &model, "new", "--strict"]).exits(3);
    sandbox.write("new", sandbox.read("new") + "a,GOOD_PASS,\u{1b}no\na,LIST,no\n");
    let expected = json!({ "traces": 2, "differing": 1, "unknown": 1, "departures": [
        { "trace": "a", "file": "new", "line": 4, "step": 2, "input": "GOOD_PASS", "logged": "\u{1b}no", "expected": "welcome" },
        { "trace": "b", "file": "new", "line": 3, "step": 1, "input": "HELP", "logged": "ok", "expected": null },
    ] });
    assert_eq!(sandbox.surmise(&["departures", &model, "new", "--json"]).exits(3).json(), expected);
    assert!(!sandbox.surmise(&["departures", &model, "new"]).stdout.contains('\u{1b}'));
    sandbox.write("words", "1 2\n1 1 0\n");
    sandbox
        .surmise(&["departures", &model, "words"])
        .fails(2, &["but the model is a Mealy machine"]);
}
