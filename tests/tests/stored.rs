//! Files that version 1 of each format wrote. They are never edited: every release must open them.

use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value, json};
use surmise_tests::{Sandbox, repository};

const ALGEBRAS: [&str; 6] = ["bdd", "equality", "intervals", "product", "sfa", "union"];

fn stored(name: &str) -> PathBuf {
    repository().join("tests/stored/v1").join(name)
}

fn read(name: &str) -> String {
    std::fs::read_to_string(stored(name)).unwrap()
}

fn eval(model: &str, file: &str, content: &str) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.write(file, content);
    sandbox.surmise(&["eval", stored(model).to_str().unwrap(), file]).exits(0).json_lines()
}

#[test]
fn a_mealy_machine_opens() {
    let outputs = eval("mealy.json", "words", r#"["USER", "GOOD_PASS", "LIST"]"#);
    assert_eq!(outputs, [json!(["need password", "welcome", "listing"])]);
}

#[test]
fn an_acceptor_over_each_algebra_opens() {
    let words = [
        (json!([["reset", "ack"]]), json!([["ack"]])),
        (json!(["SELECT", "*", "FROM", "name"]), json!(["SELECT", "FROM"])),
        (json!("23:59"), json!("24:00")),
        (json!([["GET", 503], ["GET", 200]]), json!([["POST", 503], ["POST", 200]])),
        (json!(["-n", "12"]), json!(["-n", "-v"])),
        (json!([[0, "heat"], [1, 20]]), json!([[0, "heat"], [1, 31]])),
    ];
    for (algebra, (accepted, rejected)) in ALGEBRAS.into_iter().zip(words) {
        let verdicts =
            eval(&format!("{algebra}.json"), "words", &format!("{accepted}\n{rejected}"));
        assert_eq!(verdicts, [true, false], "{algebra}");
    }
}

#[test]
fn a_tree_and_a_forest_open() {
    let data = "trace,time,oil temp\na,0,1\na,1,9\nb,0,1\nb,0.5,2.5\n";
    assert_eq!(
        eval("tree.json", "data.csv", data),
        [
            json!({ "trace": "a", "label": "good", "robustness": 1.0 }),
            json!({ "trace": "b", "label": "bad", "robustness": 0.5 })
        ]
    );
    let line = json!({ "trace": "c", "label": "high", "votes": { "high": 3, "low": 0 } });
    assert_eq!(eval("forest.json", "data.csv", "unit,cycle,x\nc,0,9\nc,1,9\n"), [line]);
}

/// The pipelines' programs are missing, so only the journal can answer their examples.
#[test]
fn journals_resume() {
    for (name, answer) in
        [("process", r#"["on","on"]"#), ("command", "true"), ("tcp", r#"["on","on"]"#)]
    {
        let (sandbox, journal) = (Sandbox::new(), read(&format!("{name}.jsonl")));
        sandbox.write("p.toml", read(&format!("{name}.toml")));
        sandbox.write("out/p/journal.jsonl", &journal);
        let arguments = [
            "run",
            "p.toml",
            "--resume",
            "--set",
            "limits.queries=1",
            "-vv",
            "--log-format",
            "json",
        ];
        let log = sandbox.surmise(&arguments).exits(4).stderr;
        let events: Vec<Value> =
            log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let fields = |message: &str| {
            &events.iter().find(|event| event["fields"]["message"] == message).unwrap()["fields"]
        };
        assert_eq!(fields("resuming from the journal")["records"], journal.lines().count() - 1);
        assert_eq!(
            (&fields("query")["answer"], &fields("query")["replayed"]),
            (&json!(answer), &json!(true))
        );
        assert_eq!(sandbox.read("out/p/journal.jsonl"), journal);
    }
}

/// Replaces the value that `path` leads to, each step taken modulo the number of children.
fn replace(json: &mut Value, path: &[usize], replacement: Value) {
    let mut children: Vec<&mut Value> = match json {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match path {
        [step, rest @ ..] if !children.is_empty() => {
            replace(children.swap_remove(step % children.len()), rest, replacement)
        }
        _ => *json = replacement,
    }
}

fn odd_values() -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        true,
        0,
        1,
        -1,
        4_294_967_295_u32,
        u64::MAX,
        0.5,
        "",
        "a",
        [],
        [[]],
        [[1, 0]],
        {}
    ]);
    prop::sample::select(odd.as_array().unwrap().clone())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases / 8,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_automaton_is_used_or_refused(
        name in prop::sample::select([&ALGEBRAS[..], &["mealy"]].concat()),
        key in prop::sample::select(vec!["initial", "algebra", "inputs", "states", "states", "states"]),
        path in prop::collection::vec(0..60usize, 0..7),
        value in odd_values(),
    ) {
        let file = format!("{name}.json");
        let mut model: Value = serde_json::from_str(&read(&file)).unwrap();
        replace(&mut model[key], &path, value);
        let (sandbox, original) = (Sandbox::new(), stored(&file));
        sandbox.write("model.json", model.to_string());
        for arguments in [
            &["export", "model.json", "--to", "html"][..],
            &["export", "model.json", "--to", "mermaid"],
            &["export", "model.json", "--to", "dot"],
            &["diff", "model.json", original.to_str().unwrap()],
        ] {
            let outcome = sandbox.surmise(arguments);
            let is_refusal = outcome.status == Some(2) && outcome.stderr.contains("model.json");
            prop_assert!(matches!(outcome.status, Some(0 | 3)) || is_refusal, "{:?}", outcome);
        }
    }
}
