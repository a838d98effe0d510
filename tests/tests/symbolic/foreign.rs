//! Other people's DFAs and Moore machines, and the white boxes that have labels or arguments.

use std::process::Command;

use serde_json::{Value, json};
use surmise_tests::{Outcome, Sandbox};

/// The words with an even number of `0`, laid out as AALpy writes a DFA.
const EVEN: &str = r#"digraph model {
s0 [label="s0", shape=doublecircle];
s1 [label="s1"];
s0 -> s1 [label="0"];
s0 -> s0 [label="1"];
s1 -> s0 [label="0"];
s1 -> s1 [label="1"];
__start0 [shape=none, label=""];
__start0 -> s0 [label=""];
}
"#;

/// Laid out as LearnLib writes a Moore machine.
const LAMP: &str = r#"digraph g {

	s0 [shape="circle" label="0 / off"];
	s1 [shape="circle" label="1 / dim"];
	s2 [shape="circle" label="2 / on"];
	s0 -> s1 [label="up"];
	s0 -> s0 [label="cut"];
	s1 -> s2 [label="up"];
	s1 -> s0 [label="cut"];
	s2 -> s2 [label="up"];
	s2 -> s0 [label="cut"];

__start0 [label="" shape="none" width="0" height="0"];
__start0 -> s0;

}
"#;

fn learn(oracle: Value) -> Value {
    json!({ "pipeline": "learn", "oracle": oracle })
}

fn simulate(path: &str) -> Value {
    learn(json!({ "kind": "model", "path": path }))
}

fn eval(sandbox: &Sandbox, model: &str, words: &str) -> Vec<Value> {
    sandbox.surmise_with_input(&["eval", model], words).exits(0).json_lines()
}

#[test]
fn words_are_typed_or_json() {
    let sandbox = Sandbox::new();
    sandbox.write("even.dot", EVEN);
    let words = "0 1 0\n0\n[]\n[\"0\", \"1\"]\n[0, 0]";
    assert_eq!(eval(&sandbox, "even.dot", words), [true, false, true, false, true]);
    sandbox.surmise_with_input(&["eval", "even.dot"], "0 2").fails(2, &["`values`"]);
    sandbox.write("lamp.dot", LAMP);
    assert_eq!(eval(&sandbox, "lamp.dot", "up up\n[\"up\"]\nup cut"), ["on", "dim", "off"]);
}

#[test]
fn a_partial_dfa_rejects_what_it_lacks() {
    let sandbox = Sandbox::new();
    sandbox.write("partial.dot", EVEN.replace("s1 -> s1 [label=\"1\"];", ""));
    assert_eq!(eval(&sandbox, "partial.dot", "1 0 0\n0 1 0"), [true, false]);
    sandbox.surmise(&["eval", "partial.dot"]).fails(0, &["partial.dot:3:1", "are rejected"]);
}

#[test]
fn each_kind_is_learned_compared_verified_and_exported() {
    for (text, states, old, new) in
        [(EVEN, 2, "s1 -> s1", "s1 -> s0"), (LAMP, 3, "s2 -> s2", "s2 -> s1")]
    {
        let sandbox = Sandbox::new();
        sandbox.write("theirs.dot", text);
        sandbox.write("changed.dot", text.replace(old, new));
        // The second run replaces the files of the first.
        sandbox.run(&simulate("theirs.dot"), &[]).exits(0);
        let summary = sandbox.run(&simulate("theirs.dot"), &[]).exits(0).json();
        assert_eq!((&summary["status"], &summary["states"]), (&json!("exact"), &json!(states)));
        let exported = sandbox.surmise(&["export", "theirs.dot", "--to", "json"]).exits(0);
        sandbox.write("exported.json", exported.stdout);
        for same in ["out/model.json", "exported.json"] {
            sandbox.surmise(&["diff", "theirs.dot", same]).exits(0);
        }
        sandbox.surmise(&["diff", "theirs.dot", "changed.dot"]).exits(3);
        sandbox.surmise(&["verify", "pipeline.json", "theirs.dot"]).exits(0);
        sandbox.surmise(&["verify", "pipeline.json", "changed.dot"]).exits(3);
        sandbox.surmise(&["eval", "out/model.dot"]).fails(2, &["guards", "model.json"]);
    }
}

#[test]
fn a_dfa_of_characters_meets_a_pattern() {
    let sandbox = Sandbox::new();
    sandbox.write("even.dot", EVEN);
    let mut pipeline = learn(json!({ "kind": "regex", "pattern": "1*(01*01*)*" }));
    pipeline["algebra"] = json!({ "kind": "equality", "values": ["0", "1"] });
    sandbox.run(&pipeline, &[]).exits(0);
    sandbox.surmise(&["diff", "even.dot", "out/model.json"]).exits(0);
    sandbox.surmise(&["verify", "pipeline.json", "even.dot"]).exits(0);
}

#[test]
fn our_drawings_of_an_acceptor_are_refused_even_as_release_1_wrote_them() {
    let sandbox = Sandbox::new();
    sandbox.run(&learn(json!({ "kind": "regex", "pattern": "(?s)(..)*" })), &[]).exits(0);
    let exact = sandbox.read("out/model.dot");
    let compact =
        sandbox.surmise(&["export", "out/model.json", "--to", "compact-dot"]).exits(0).stdout;
    for text in [exact, compact] {
        sandbox.write("old.dot", text.replace("  // surmise: guards\n", ""));
        sandbox.surmise(&["eval", "old.dot"]).fails(2, &["old.dot:1:1", "model.json"]);
    }
}

#[test]
fn named_patterns_label_words_and_their_model_is_an_oracle_over_fewer_letters() {
    let sandbox = Sandbox::new();
    let pipeline = "pipeline = 'learn'\n[oracle]\nkind = 'regex'\npatterns.KEYWORD = 'if'\npatterns.ID = '[a-zé]+'\n";
    sandbox.write("lexer.toml", pipeline);
    sandbox.surmise(&["run", "lexer.toml", "--out", "lexer"]).exits(0);
    let words = "if\niff\n1";
    assert_eq!(eval(&sandbox, "lexer/model.json", words), ["KEYWORD", "ID", "other"]);
    let mut narrower = simulate("lexer/model.json");
    narrower["algebra"] = json!({ "kind": "intervals", "max": 127 });
    assert_eq!(sandbox.run(&narrower, &[]).exits(0).json()["status"], "exact");
    assert_eq!(eval(&sandbox, "out/model.json", words), ["KEYWORD", "ID", "other"]);
}

#[test]
fn slips_in_named_patterns_are_told() {
    for (mut oracle, status, phrase) in [
        (json!({}), 2, "`pattern` or `patterns`"),
        (json!({ "pattern": "a", "patterns": { "A": "a" } }), 2, "not both"),
        (json!({ "pattern": "a", "otherwise": "NO" }), 2, "`otherwise` is a label"),
        (json!({ "patterns": {} }), 2, "names no pattern"),
        (json!({ "patterns": { "A": "a", "B": "(" } }), 2, "unclosed group"),
        (json!({ "patterns": { "other": "a" } }), 2, "set `otherwise`"),
        (
            json!({ "patterns": { "ID": "[a-z]+", "IF": "if" }, "otherwise": "ID" }),
            0,
            "no word gets the label `IF`",
        ),
    ] {
        oracle["kind"] = "regex".into();
        Sandbox::new().run(&learn(oracle), &[]).fails(status, &[phrase]);
    }
}

#[test]
fn a_saved_machine_with_arguments_is_an_oracle() {
    let sandbox = Sandbox::new();
    let amount = |max| json!({ "kind": "intervals", "domain": "int", "min": 0, "max": max });
    let pay =
        |guard, output, to| json!({ "input": "PAY", "guard": [guard], "output": output, "to": to });
    let open = json!({ "input": "OPEN", "output": "OK", "to": 1 });
    let model = json!({
        "format": "surmise-model", "version": 1, "kind": "symbolic-mealy", "initial": 0,
        "inputs": ["OPEN", "PAY"], "arguments": { "PAY": { "amount": amount(1000) } },
        "states": [
            { "transitions": [open, pay([0, 1000], "SHUT", 0)] },
            { "transitions": [open, pay([0, 500], "PAID", 1), pay([501, 1000], "REFUSED", 0)] },
        ],
    });
    sandbox.write("bank.json", model.to_string());
    let mut pipeline = simulate("bank.json");
    assert_eq!(sandbox.run(&pipeline, &[]).exits(0).json()["status"], "exact");
    sandbox.surmise(&["diff", "bank.json", "out/model.json"]).exits(0);
    sandbox.surmise(&["eval", "out/model.dot"]).fails(2, &["guards", "model.json"]);
    pipeline["arguments"] = json!({ "PAY": { "sum": amount(1000) } });
    sandbox.run(&pipeline, &[]).fails(2, &["amount", "sum"]);
}

/// Saves a random machine as `model.dot`, and prints random words with its answers.
const AALPY_WRITES: &str = "
import contextlib, json, random, sys
from aalpy.utils import generate_random_deterministic_automata, save_automaton_to_file
kind, seed = sys.argv[1], int(sys.argv[2])
random.seed(seed)
machine = generate_random_deterministic_automata(kind, 3 + 4 * seed, 2 + seed, 3 if kind == 'moore' else 2)
with contextlib.redirect_stdout(sys.stderr):
    save_automaton_to_file(machine, 'model')
for _ in range(100):
    word = random.choices(machine.get_input_alphabet(), k=random.randint(1, 12))
    print(json.dumps({'word': word, 'answer': machine.execute_sequence(machine.initial_state, word)[-1]}))";

#[test]
#[ignore = "needs Python with aalpy"]
fn what_aalpy_writes_answers_as_in_aalpy() {
    let sandbox = Sandbox::new();
    for (kind, seed) in
        ["dfa", "moore"].into_iter().flat_map(|kind| (0..5).map(move |seed| (kind, seed)))
    {
        let mut python = Command::new("python3");
        python.args(["-c", AALPY_WRITES, kind, &seed.to_string()]).current_dir(sandbox.path(""));
        let written = Outcome::from(python.output().unwrap()).exits(0);
        let answers =
            Vec::from_iter(written.json_lines().iter().map(|line| line["answer"].clone()));
        assert_eq!(eval(&sandbox, "model.dot", &written.stdout), answers, "{kind} {seed}");
    }
}
