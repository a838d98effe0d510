//! Published models, and the tools that read our DOT.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use surmise_sdk::NamedMealy;
use surmise_sdk::automata::dot;
use surmise_tests::{Outcome, Sandbox, assert_equivalent, read_mealy, shared};

use crate::machines::{learn, machine, single_changes, task};
use crate::testers::assert_decides;

/// Each published model of up to `most` states, with its number of states.
fn published(most: u64) -> Vec<(PathBuf, u64)> {
    let table = fs::read_to_string(shared("data/mealy/sources.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    let models = rows.map(|row| (shared("data/mealy").join(row[0]), row[1].parse().unwrap()));
    let models: Vec<_> = models.filter(|&(_, states)| states <= most).collect();
    assert!(!models.is_empty());
    models
}

fn white_box(path: &Path) -> Value {
    json!({ "pipeline": "learn", "oracle": { "kind": "model", "path": path } })
}

#[test]
#[ignore = "needs the published models"]
fn published_models_are_learned_exactly_by_built_in_and_loaded_plugins() {
    let sandbox = Sandbox::new();
    for (path, states) in published(700) {
        let summary = sandbox.run(&white_box(&path), &[]).exits(0).json();
        assert_eq!(
            (&summary["status"], &summary["states"]),
            (&json!("exact"), &json!(states)),
            "{path:?}"
        );
        assert!(summary["equivalence_queries"].as_u64().unwrap() <= states, "{path:?}");
        assert_equivalent(&sandbox.path("out/model.json"), &path);
        let built_in = sandbox.read("out/model.json");
        fs::remove_dir_all(sandbox.path("out")).unwrap();
        sandbox
            .run(&white_box(&path), &["--no-builtins", "--plugin", sandbox.plugin_folder()])
            .exits(0);
        assert!(sandbox.read("out/model.json") == built_in, "{path:?}");
    }
}

#[test]
#[ignore = "needs the models of real servers"]
fn explore_learns_the_servers_for_every_seed() {
    for name in ["smtp", "redis", "mqtt"] {
        let system = read_mealy(&shared(&format!("data/systems/{name}.dot"))).machine;
        for seed in 0..20 {
            let learned = learn(&system, &task(&system), &json!({}), "explore", seed);
            assert!(learned.equals(&system) && learned.cost < 150_000, "{name}, seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs the published models"]
fn explore_catches_every_single_change_to_mosquitto() {
    let model =
        read_mealy(&shared("data/mealy/mqtt/mosquitto__two_client_will_retain.dot")).machine;
    for system in single_changes(&model) {
        assert_decides(&json!({ "kind": "explore" }), &model, &system);
    }
}

fn tool(program: &str, arguments: &[&str], file: PathBuf) -> Outcome {
    let output = Command::new(program).args(arguments).arg(file).output();
    Outcome::from(output.unwrap_or_else(|cause| panic!("{program}: {cause}"))).exits(0)
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_awkward_symbols_as_they_are() {
    let inputs = ["GET /a", "\"", "\\", "\\N", "<b>", "&amp;", " é ", "a\\nb"].map(String::from);
    let machine = machine(1, inputs.len() as u32, |_, input| (0, input));
    let model = NamedMealy { machine, inputs: inputs.to_vec(), outputs: inputs.to_vec() };
    let sandbox = Sandbox::new();
    let drawing = tool("dot", &["-Tjson"], sandbox.write("model.dot", dot::write_mealy(&model)));
    assert_eq!(drawing.stderr, "");
    let drawing = drawing.json();
    let steps =
        drawing["edges"].as_array().unwrap().iter().filter_map(|edge| edge["_ldraw_"].as_array());
    let texts: Vec<_> = steps.flatten().filter_map(|step| step["text"].as_str()).collect();
    assert_eq!(texts, inputs.map(|symbol| format!("{symbol}/{symbol}")));

    let long = NamedMealy { outputs: vec!["x".repeat(40_000); model.outputs.len()], ..model };
    tool("nop", &["-p"], sandbox.write("long.dot", dot::write_mealy(&long)));
}

/// Loads a DOT file, and prints the machine in the form of `model.json`.
const AALPY_TO_JSON: &str = "
import json, sys
from aalpy.utils import load_automaton_from_file
machine = load_automaton_from_file(sys.argv[1], 'mealy')
number = {state: index for index, state in enumerate(machine.states)}
def row(state):
    return [{'input': str(a), 'output': str(state.output_fun[a]), 'to': number[to]} for a, to in state.transitions.items()]
print(json.dumps({
    'format': 'surmise-model', 'version': 1, 'kind': 'mealy', 'initial': number[machine.initial_state],
    'inputs': [str(a) for a in machine.get_input_alphabet()],
    'states': [{'transitions': row(state)} for state in machine.states],
}))";

#[test]
#[ignore = "needs the published models, Graphviz, and Python with aalpy"]
fn graphviz_and_aalpy_load_learned_models() {
    let sandbox = Sandbox::new();
    for (path, _) in published(20) {
        sandbox.run(&white_box(&path), &[]).exits(0);
        tool("nop", &["-p"], sandbox.path("out/model.dot"));
        let loaded = tool("python3", &["-c", AALPY_TO_JSON], sandbox.path("out/model.dot"));
        assert_equivalent(&sandbox.write("aalpy.json", loaded.stdout), &path);
    }
}
