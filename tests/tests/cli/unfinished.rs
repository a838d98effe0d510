//! Models of runs that have not finished: when they are written, what they spare, and who warns.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use surmise_tests::{Sandbox, assert_equivalent, program};

use crate::quickstart;

const SYSTEM: &str = "quickstart/file-server.dot";
const STOP: [&str; 2] = ["--set", "limits.queries=40"];

fn file_server() -> Value {
    json!({ "pipeline": "learn", "oracle": { "kind": "model", "path": SYSTEM } })
}

/// Kills a run that cannot end, once it has written this file.
fn kill_after(sandbox: &Sandbox, pipeline: &Value, file: &str) {
    sandbox.write("endless.json", pipeline.to_string());
    let mut command = sandbox.command(&["run", "endless.json", "--out", "out"]);
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let appeared = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        sandbox.path(file).exists()
    });
    run.kill().unwrap();
    assert_eq!((appeared, run.wait().unwrap().code()), (true, None));
}

/// The file server, which hangs once it has been learned and is being tested.
fn hanging(sandbox: &Sandbox) -> Value {
    let inputs = surmise_tests::read_mealy(&sandbox.path(SYSTEM)).inputs;
    let command = json!([program("adapter"), SYSTEM, "stall=20000"]);
    json!({
        "pipeline": "learn", "equivalence": { "kind": "random-wp", "tests": 1_000_000 },
        "oracle": { "kind": "process", "command": command, "inputs": inputs, "timeout_ms": 600_000 },
    })
}

#[test]
fn a_killed_run_leaves_its_best_model_and_a_resumed_one_finishes_it() {
    let sandbox = quickstart();
    kill_after(&sandbox, &hanging(&sandbox), "out/summary.json");
    assert_eq!(sandbox.json("out/model.json")["unfinished"], true);
    assert_eq!(sandbox.json("out/summary.json")["status"], "running");
    assert!(sandbox.read("out/report.html").contains("is unfinished"));
    sandbox.surmise(&["eval", "out/model.dot"]).fails(0, &["is unfinished"]);
    let resume = ["run", "endless.json", "--out", "out", "--resume", "--set", "known_states=9"];
    sandbox.surmise(&resume).exits(0);
    assert_equivalent(&sandbox.path(SYSTEM), &sandbox.path("out/model.json"));
    for file in ["model.json", "model.dot", "report.html"] {
        assert!(!sandbox.read(&format!("out/{file}")).contains("unfinished"), "{file}");
    }
}

#[test]
fn a_slow_system_is_drafted_before_the_first_hypothesis() {
    let sandbox = Sandbox::new();
    // Each state has an output of its own, so the learner finds them all without a tester.
    let edge = |at| format!("s{at} -> s{} [label=\"a/{at}\"];\n", (at + 1) % 2000);
    sandbox.write("ring.dot", format!("digraph {{\n{}}}", String::from_iter((0..2000).map(edge))));
    let slowly = r#"while read -r line; do sleep 0.01; echo "$line"; done | "$0" ring.dot"#;
    let command = json!(["/bin/sh", "-c", slowly, program("adapter")]);
    let oracle = json!({ "kind": "process", "command": command, "inputs": ["a"] });
    kill_after(&sandbox, &json!({ "pipeline": "learn", "oracle": oracle }), "out/summary.json");
    let summary = sandbox.json("out/summary.json");
    assert_eq!((&summary["status"], &summary["curve"]), (&json!("running"), &json!([])));
    assert_eq!(summary["since_change"], json!({ "queries": 0, "symbols": 0 }));
    let answer = sandbox.surmise_with_input(&["eval", "out/model.json"], r#"["a"]"#);
    assert_eq!(answer.fails(0, &["is unfinished"]).json(), json!(["0"]));
}

#[test]
fn an_acceptor_is_drafted_too() {
    let sandbox = Sandbox::new();
    let pipeline = json!({
        "pipeline": "learn", "oracle": { "kind": "regex", "pattern": "[a-f]+" },
        "equivalence": { "kind": "random-wp", "tests": 1_000_000_000 }, "examples": { "accept": ["a"] },
    });
    kill_after(&sandbox, &pipeline, "out/summary.json");
    let answers = sandbox.surmise_with_input(&["eval", "out/model.json"], "\"a\"\n\"\"\n");
    assert_eq!(answers.fails(0, &["is unfinished"]).stdout, "true\nfalse\n");
}

#[test]
fn a_finished_model_gives_way_only_to_a_finished_one() {
    let sandbox = quickstart();
    sandbox.run(&file_server(), &[]).exits(0);
    let files = || {
        ["model.json", "model.dot", "report.html", "summary.json"]
            .map(|file| sandbox.read(&format!("out/{file}")))
    };
    let finished = files();
    kill_after(&sandbox, &hanging(&sandbox), "out/unfinished/summary.json");
    sandbox.run(&file_server(), &["--set", "limits.seconds=0"]).exits(4);
    sandbox.run(&file_server(), &STOP).fails(4, &["is kept", "out/unfinished"]);
    assert!(files() == finished);
    assert_eq!(sandbox.json("out/unfinished/summary.json")["status"], "stopped");
    assert_eq!(sandbox.json("out/unfinished/model.json")["unfinished"], true);
    sandbox.run(&file_server(), &[]).exits(0);
    assert!(!sandbox.path("out/unfinished").exists());
}

#[test]
fn a_stopped_run_says_so_if_it_has_refuted_the_model_that_it_keeps() {
    let sandbox = Sandbox::new();
    let pipeline = |pattern| json!({ "pipeline": "learn", "oracle": { "kind": "regex", "pattern": pattern }, "examples": { "accept": ["a"], "reject": ["b"] } });
    let stop = ["--set", "limits.queries=3"];
    sandbox.run(&pipeline("a[a-f]*"), &[]).exits(0);
    assert!(!sandbox.run(&pipeline("a[a-f]*"), &stop).exits(4).stderr.contains("contradicts"));
    let warning = r#"contradicts the earlier model out/model.json on "b""#;
    sandbox.run(&pipeline("[ab][a-f]*"), &stop).fails(4, &[warning, "is kept"]);
}

#[test]
fn a_resumed_run_that_is_behind_keeps_the_model_of_as_many_states() {
    let sandbox = quickstart();
    let run = |queries: u64| {
        let limit = format!("limits.queries={queries}");
        sandbox.run(&hanging(&sandbox), &["--resume", "--set", &limit]).exits(4).json()
    };
    let (ahead, behind) = (run(600), run(590));
    assert_eq!(ahead["states"], behind["states"]);
    assert_eq!(sandbox.json("out/summary.json")["queries"], 600);
    assert_eq!(sandbox.json("out/unfinished/summary.json")["queries"], 590);
}

#[test]
fn a_file_in_the_place_of_the_subfolder_is_refused_before_any_query() {
    let sandbox = quickstart();
    sandbox.write("out/unfinished", "mine");
    sandbox.run(&file_server(), &[]).exits(0);
    sandbox.run(&file_server(), &STOP).fails(2, &["out/unfinished", "move the file"]);
    assert_eq!(sandbox.read("out/unfinished"), "mine");
}

#[test]
fn an_unfinished_model_is_replaced_unless_it_is_the_prior() {
    let sandbox = quickstart();
    sandbox.run(&file_server(), &["--set", "limits.queries=20"]).exits(4);
    sandbox.run(&file_server(), &STOP).exits(4);
    assert_eq!(sandbox.json("out/summary.json")["queries"], 40);
    let prior = sandbox.read("out/model.json");
    sandbox
        .run(&file_server(), &["--set", "limits.queries=15", "--set", "prior=['out/model.json']"])
        .fails(4, &["out/model.json is unfinished", "is kept"]);
    assert_eq!(sandbox.read("out/model.json"), prior);
}

#[test]
fn every_reader_warns_and_every_export_keeps_the_mark() {
    let sandbox = quickstart();
    sandbox.run(&file_server(), &STOP).exits(4);
    for model in ["out/model.json", "out/model.dot"] {
        let as_oracle = format!("oracle.path={model}");
        for command in [
            &["eval", model][..],
            &["diff", model, SYSTEM],
            &["diff", SYSTEM, model, "--json"],
            &["verify", "pipeline.json", model],
            &["check", "pipeline.json", "--set", &as_oracle],
        ] {
            let log = sandbox.surmise(command).stderr;
            assert!(log.contains(&format!("{model} is unfinished")), "{command:?}: {log}");
        }
        for format in ["json", "dot", "compact-dot", "mermaid", "html"] {
            let export = sandbox.surmise(&["export", model, "--to", format]);
            assert!(export.fails(0, &["is unfinished"]).stdout.contains("unfinished"), "{format}");
        }
    }
}

#[test]
fn a_stopped_model_of_release_1_is_known_by_its_summary() {
    let sandbox = quickstart();
    let model = sandbox.surmise(&["export", SYSTEM, "--to", "json"]).stdout;
    sandbox.write("old/model.json", model);
    for (status, warns) in [("stopped", true), ("tested", false)] {
        sandbox.write("old/summary.json", json!({ "status": status, "states": 9 }).to_string());
        let log = sandbox.surmise(&["eval", "old/model.json"]).exits(0).stderr;
        assert_eq!(log.contains("is unfinished"), warns);
    }
}

#[test]
fn a_supervised_run_logs_its_progress_and_stops_when_its_input_ends() {
    let sandbox = quickstart();
    sandbox.write("elsewhere/p.json", hanging(&sandbox).to_string());
    let mut command = sandbox.command(&[
        "run",
        "elsewhere/p.json",
        "--base=.",
        "--supervised",
        "--log-format=json",
    ]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut run = command.spawn().unwrap();
    let log = BufReader::new(run.stderr.take().unwrap()).lines();
    let mut events = log.map(|line| line.unwrap().parse::<Value>().unwrap()["fields"].take());
    let is_testing =
        |event: &Value| event["status"].as_str().is_some_and(|it| it.starts_with("testing"));
    assert_eq!(events.find(is_testing).unwrap()["message"], "progress");
    drop(run.stdin.take());
    assert_eq!(run.wait().unwrap().code(), Some(4));
    assert_eq!(sandbox.json("out/p/model.json")["unfinished"], true);
}
