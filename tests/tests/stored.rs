//! Files of each kind and version that a release has written. They are never edited: every release must open them.

use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value, json};
use surmise_tests::{Sandbox, repository};

const ALGEBRAS: [&str; 6] = ["bdd", "equality", "intervals", "product", "sfa", "union"];

fn stored(name: &str) -> PathBuf {
    repository().join("tests/stored").join(name)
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
    let outputs = eval("v1/mealy.json", "words", r#"["USER", "GOOD_PASS", "LIST"]"#);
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
            eval(&format!("v1/{algebra}.json"), "words", &format!("{accepted}\n{rejected}"));
        assert_eq!(verdicts, [true, false], "{algebra}");
    }
}

#[test]
fn a_tree_and_a_forest_open() {
    let data = "trace,time,oil temp\na,0,1\na,1,9\nb,0,1\nb,0.5,2.5\n";
    assert_eq!(
        eval("v1/tree.json", "data.csv", data),
        [
            json!({ "trace": "a", "label": "good", "robustness": 1.0 }),
            json!({ "trace": "b", "label": "bad", "robustness": 0.5 })
        ]
    );
    let line = json!({ "trace": "c", "label": "high", "votes": { "high": 3, "low": 0 } });
    assert_eq!(eval("v1/forest.json", "data.csv", "unit,cycle,x\nc,0,9\nc,1,9\n"), [line]);
}

fn later(name: &str) -> String {
    format!("release-2/models/{name}")
}

#[test]
fn a_labeller_and_a_machine_with_arguments_open() {
    let labels = eval(&later("labeller.json"), "words", "let\n0x1F\n2.5e-3\nlets\n0x");
    assert_eq!(labels, ["KEYWORD", "HEX", "FLOAT", "NAME", "ERROR"]);
    let word = "PIN WITHDRAW(500) WITHDRAW(501) CONFIRM WITHDRAW(2751)";
    let outputs = ["200 welcome", "200 paid", "202 confirm", "200 confirmed", "403 card kept"];
    assert_eq!(eval(&later("symbolic-mealy.json"), "words", word), [json!(outputs)]);
}

#[test]
fn a_model_with_a_word_length_opens_and_claims_nothing_past_it() {
    for name in ["word-length.json", "word-length.dot"] {
        let outputs = eval(&later(name), "words", "USER GOOD_PASS LIST LIST LIST LIST LIST");
        let listing = "listing";
        assert_eq!(
            outputs,
            [json!(["need password", "welcome", listing, listing, listing, listing, null])]
        );
    }
}

#[test]
fn a_partial_model_of_each_kind_opens_and_keeps_what_is_unknown() {
    for (name, words, answers) in [
        ("partial-mealy.json", "login logout login", json!([["200", "204", null]])),
        ("partial-mealy.dot", "login logout login", json!([["200", "204", null]])),
        ("partial-sfa.json", "SELECT * FROM name\nSELECT\nFROM *", json!([true, false, null])),
        (
            "partial-labeller.json",
            "101\nx1\n1x\n\"\"\n2",
            json!(["INT", "NAME", "ERROR", null, null]),
        ),
    ] {
        assert_eq!(json!(eval(&later(name), "words", words)), answers, "{name}");
    }
}

#[test]
fn a_mined_and_an_unfinished_model_open_and_keep_their_caveats() {
    for caveat in ["mined", "unfinished"] {
        let name = later(&format!("{caveat}.json"));
        let outputs = eval(&name, "words", "USER GOOD_PASS LIST");
        assert_eq!(outputs, [json!(["need password", "welcome", "listing"])]);
        let dot =
            Sandbox::new().surmise(&["export", stored(&name).to_str().unwrap(), "--to", "dot"]);
        assert!(dot.exits(0).stdout.contains(&format!("// surmise: {caveat}\n")));
    }
}

#[test]
fn classifiers_with_derived_signals_statistics_and_windows_open() {
    let data = read("release-1/examples/pumps/today.csv");
    let column = |name: &str, key: &str| {
        Value::from_iter(eval(&later(name), "data.csv", &data).iter_mut().map(|it| it[key].take()))
    };
    let (good, bad) = ("healthy", "faulty");
    assert_eq!(column("stl-derived.json", "label"), json!([good, bad, bad]));
    let votes = [0, 5, 5].map(|faulty| json!({ bad: faulty, good: 5 - faulty }));
    assert_eq!(column("stl-shapes.json", "votes"), json!(votes));
    assert_eq!(column("stl-windows.json", "start"), json!([0, 10, 20].repeat(3)));
    let labels = json!([good, good, good, good, bad, bad, bad, bad, good]);
    assert_eq!(column("stl-windows.json", "label"), labels);
}

#[test]
fn an_envelope_opens() {
    let data = "time,flow,current,vibration\n0,60,30,2\n1,91,30,2\n";
    assert_eq!(
        eval(&later("stl-envelope.json"), "data.csv", data),
        [
            json!({ "trace": "data.csv", "time": 0, "label": "normal", "because": null }),
            json!({ "trace": "data.csv", "time": 1, "label": "anomaly", "because": "flow <= 90", "value": 91.0 })
        ]
    );
}

/// The pipelines' programs are missing, so only the journal can answer their examples.
#[test]
fn journals_resume() {
    for (name, answer) in [
        ("v1/process", r#"["on","on"]"#),
        ("v1/command", "true"),
        ("v1/tcp", r#"["on","on"]"#),
        ("release-2/journals/arguments", r#"["200 welcome","200 paid"]"#),
        ("release-2/journals/command", r#""0""#),
        ("release-2/journals/http", r#"["200","201","401 log in"]"#),
        ("release-2/journals/labeller", r#""HEX""#),
        ("release-2/journals/process", r#"["ok","ok","tea"]"#),
        ("release-2/journals/tcp", r#"["331","332","other 530"]"#),
        ("release-2/journals/udp", r#"["on","on"]"#),
    ] {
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

fn use_or_refuse(file: &str, key: &str, path: &[usize], value: Value) -> Result<(), TestCaseError> {
    let mut model: Value = serde_json::from_str(&read(file)).unwrap();
    replace(&mut model[key], path, value);
    let (sandbox, original) = (Sandbox::new(), stored(file));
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
    Ok(())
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
        use_or_refuse(&format!("v1/{name}.json"), key, &path, value)?;
    }

    #[test]
    fn a_damaged_automaton_of_a_later_kind_is_used_or_refused(
        name in prop::sample::select(vec!["labeller", "symbolic-mealy", "partial-mealy", "partial-sfa", "partial-labeller"]),
        key in prop::sample::select(vec!["initial", "algebra", "arguments", "inputs", "partial", "word_length", "states", "states", "states", "states"]),
        path in prop::collection::vec(0..60usize, 0..7),
        value in odd_values(),
    ) {
        use_or_refuse(&later(&format!("{name}.json")), key, &path, value)?;
    }
}
