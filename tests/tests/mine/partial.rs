//! What a model does not know stays unknown in every command.

use serde_json::{Value, json};
use surmise_tests::Sandbox;

use crate::{eval, mine};

const DOOR: &str = r#"digraph { __start0 -> shut
    shut -> open [label="push / creak"]; shut -> shut [label="pull / rattle"]
    open -> gone [label="push / crash"] }"#;
const REST: &str =
    r#"open -> shut [label="pull / slam"]; gone -> gone [label="push / none\npull / none"] }"#;

fn door() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("door.dot", DOOR);
    sandbox.write("whole.dot", DOOR.replace('}', REST));
    sandbox
}

#[test]
fn a_step_that_the_log_gives_no_ground_for_is_null() {
    let sandbox = Sandbox::new();
    mine(&sandbox, &[json!({ "word": ["open", "open"], "answer": ["ack", "data"] })]);
    let answers = eval(&sandbox, "open open open open\n[\"open\", \"shut\", \"open\"]");
    assert_eq!(answers, [json!(["ack", "data", null, null]), json!(["ack", null, null])]);
    assert_eq!(sandbox.json("out/model.json")["version"], 3);
}

#[test]
fn a_partial_machine_survives_each_exact_format_and_no_other() {
    let sandbox = door();
    let export = |from: &str, to: &str| sandbox.surmise(&["export", from, "--to", to]).exits(0);
    export("door.dot", "json")
        .fails(0, &["door.dot:2:", r#"state "open" has no transition on input "pull""#]);
    sandbox.write("door.json", export("door.dot", "json").stdout);
    sandbox.write("again.dot", export("door.json", "dot").stdout);
    let again = export("again.dot", "json");
    assert_eq!((again.stdout, again.stderr.as_str()), (sandbox.read("door.json"), ""));
    sandbox.write("unmarked.json", sandbox.read("door.json").replace(r#""partial":true,"#, ""));
    sandbox.surmise(&["eval", "unmarked.json"]).fails(2, &["has no transition"]);
    let drawing = export("door.dot", "compact-dot").stdout;
    assert!(drawing.contains("  s2;") && drawing.contains("is partial"), "{drawing}");
    sandbox.write("compact.dot", drawing);
    sandbox.surmise(&["eval", "compact.dot"]).fails(2, &["only for reading"]);
    for path in ["door.dot", "door.json"] {
        let pipeline = json!({ "pipeline": "learn", "oracle": { "kind": "model", "path": path } });
        sandbox.run(&pipeline, &[]).fails(2, &["a partial model serves as a `prior`"]);
    }
}

#[test]
fn diff_compares_only_what_both_know() {
    let sandbox = door();
    let found = sandbox.surmise(&["diff", "door.dot", "whole.dot", "--json"]).exits(0).json();
    assert_eq!(
        [&found["unknown_in_a"], &found["unknown_in_b"]],
        [&json!(["push", "pull"]), &Value::Null]
    );
    sandbox.write("other.dot", sandbox.read("whole.dot").replace("crash", "thud"));
    let found = sandbox.surmise(&["diff", "other.dot", "door.dot", "--json"]).exits(3).json();
    assert_eq!(
        found["differences"],
        json!([{ "word": ["push", "push"], "a": "thud", "b": "crash", "count": 1 }])
    );
}

#[test]
fn questions_take_no_unknown_step_and_promise_nothing_about_one() {
    let sandbox = door();
    let audit =
        |model, formula| sandbox.surmise(&["audit", model, "--property", formula, "--json"]);
    let never_late = r#"always(input("pull") implies not once input("push"))"#;
    audit("whole.dot", never_late).exits(3);
    let found = audit("door.dot", never_late).exits(0).json();
    assert_eq!(
        [&found["partial"], &found["properties"][0]["unknown"]],
        [&json!(true), &json!(["push", "pull"])]
    );
    audit("door.dot", r#"always(not output("crash"))"#).exits(3);
    sandbox
        .surmise(&["audit", "door.dot", "--flow", "push pull"])
        .fails(2, &["does not know", "step 2"]);
    let late = sandbox.surmise(&["find", "door.dot", r#"s_prev output("crash")"#, "--json"]);
    assert_eq!(late.fails(0, &["partial"]).json()["word"], Value::Null);

    sandbox.write(
        "p.json",
        json!({ "pipeline": "learn", "oracle": { "kind": "model", "path": "whole.dot" } })
            .to_string(),
    );
    sandbox.surmise(&["verify", "p.json", "door.dot"]).fails(2, &["partial", "--cover"]);
    for amount in ["--cover", "--count=8"] {
        let tests = sandbox.surmise(&["sample", "door.dot", amount]).exits(0).stdout;
        assert!(tests.contains("crash") && !tests.contains("null"), "{tests}");
        sandbox.write("tests.jsonl", tests);
        sandbox.surmise(&["verify", "p.json", "door.dot", "--words", "tests.jsonl"]).exits(0);
    }
}
