//! The `mine` job, partial models, and what they are used for.

mod dirt;
mod interop;
mod partial;
mod rules;
mod uses;
mod words;

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::{Letter, NamedMealy, Rng};
use surmise_tests::{Outcome, Sandbox, read_mealy, repository};

fn file_server_path() -> String {
    repository().join("examples/quickstart/file-server.dot").display().to_string()
}

fn file_server() -> NamedMealy {
    read_mealy(file_server_path().as_ref())
}

/// Walks of twelve steps that prefer the inputs which change the state, unless into a sink.
fn walks(model: &NamedMealy, count: usize, seed: u64) -> Vec<Value> {
    let (mut rng, machine) = (Rng::seed_from_u64(seed), &model.machine);
    let walk = |_| {
        let (mut state, mut word, mut answer) = (machine.initial(), Vec::new(), Vec::new());
        while word.len() < 12 {
            let input = Letter::new(rng.random_range(0..machine.input_count()));
            let step = machine.step(state, input);
            let is_dull =
                step.to == state || machine.row(step.to).iter().all(|it| it.to == step.to);
            if !is_dull || rng.random_bool(0.25) {
                word.push(&model.inputs[input.index()]);
                answer.push(&model.outputs[step.output.index()]);
                state = step.to;
            }
        }
        json!({ "word": word, "answer": answer })
    };
    (0..count).map(walk).collect()
}

fn lines(traces: &[Value]) -> String {
    traces.iter().map(|trace| format!("{trace}\n")).collect()
}

/// Mines this text, as the file `log`, into `out`. `keys` go under `[log]`.
fn mine_with(sandbox: &Sandbox, log: &str, mut keys: Value, more: &[&str]) -> Outcome {
    sandbox.write("log", log);
    keys["path"] = "log".into();
    sandbox.run(&json!({ "pipeline": "mine", "log": keys }), more)
}

/// Returns the summary.
fn mine(sandbox: &Sandbox, traces: &[Value]) -> Value {
    mine_with(sandbox, &lines(traces), json!({}), &[]).exits(0).json()
}

fn eval(sandbox: &Sandbox, words: &str) -> Vec<Value> {
    sandbox.write("words", words);
    sandbox.surmise(&["eval", "out/model.json", "words"]).exits(0).json_lines()
}

/// How many of the traces the mined model answers as they do.
fn right(sandbox: &Sandbox, traces: &[Value]) -> usize {
    eval(sandbox, &lines(traces))
        .iter()
        .zip(traces)
        .filter(|(found, trace)| **found == trace["answer"])
        .count()
}

#[test]
fn a_long_log_gives_its_machine_and_the_same_file_each_time() {
    let (sandbox, log) = (Sandbox::new(), walks(&file_server(), 1500, 0));
    let summary = mine(&sandbox, &log);
    assert_eq!(
        [&summary["states"], &summary["events"], &summary["held_out"]["traces"]],
        [9, 18_000, 300]
    );
    let seen = summary["seen"].as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap());
    assert_eq!(seen.filter_map(Value::as_u64).sum::<u64>(), 18_000);
    let compared = sandbox.surmise(&["diff", "out/model.json", &file_server_path()]).exits(0);
    assert!(compared.stdout.ends_with("\nequivalent\n"), "{}", compared.stdout);
    let first = sandbox.read("out/model.json");
    mine_with(
        &sandbox,
        &lines(&log),
        json!({}),
        &["--no-builtins", "--plugin", sandbox.plugin_folder()],
    )
    .exits(0);
    assert_eq!(sandbox.read("out/model.json"), first);
}

#[test]
fn the_estimate_is_near_the_error_on_new_traces() {
    let (sandbox, system) = (Sandbox::new(), file_server());
    let summary = mine_with(
        &sandbox,
        &lines(&walks(&system, 400, 1)),
        json!({}),
        &["--set", "evaluate.holdout=0.9"],
    );
    let estimate = summary.exits(0).json()["error"].as_f64().unwrap();
    mine(&sandbox, &walks(&system, 40, 2));
    let error = 1.0 - right(&sandbox, &walks(&system, 500, 3)) as f64 / 500.0;
    assert!(error > 0.02 && (estimate - error).abs() < 0.2, "{estimate} for {error}");
    assert_eq!(mine(&sandbox, &walks(&system, 4, 2))["error"], Value::Null);
}

#[test]
fn limits_and_slips_are_refused_with_their_cause() {
    let (sandbox, log) = (Sandbox::new(), lines(&walks(&file_server(), 50, 0)));
    mine_with(&sandbox, &log, json!({}), &["--set", "miner.max_states=2"])
        .fails(2, &["more than 2 states", "max_states"]);
    mine_with(&sandbox, &log, json!({}), &["--set", "algebra.kind=intervals"])
        .fails(2, &["for whole words"]);
    mine_with(&sandbox, &log, json!({ "trace_colum": "x" }), &[])
        .fails(2, &["did you mean `trace_column`"]);
    mine_with(&sandbox, &log, json!({}), &["--set", "log.path=gone"])
        .fails(2, &["cannot read gone"]);
    let ids = String::from_iter((0..2500).map(|id| format!("{},GET /{id},200\n", id / 2)));
    mine_with(&sandbox, &format!("trace,input,output\n{ids}"), json!({}), &[])
        .fails(2, &["2,500 different inputs", "log:2002", "rules"]);
    let called =
        json!({ "word": [{ "input": "PAY", "arguments": { "amount": 1 } }], "answer": ["ok"] });
    mine_with(&sandbox, &lines(&[called]), json!({}), &[])
        .fails(2, &["log:1", "guards on arguments are not mined"]);
}
