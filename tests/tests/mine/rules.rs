//! From raw text to inputs and outputs.

use serde_json::json;
use surmise_tests::Sandbox;

use crate::{eval, mine_with};

#[test]
fn rules_map_a_table_s_inputs_and_outputs() {
    let sandbox = Sandbox::new();
    let log =
        "trace,input,output\n1,USER ann,331 ok ann\n1,NOOP,200\n1,STAT,211 up 17 s\n1,QUIT,bye\n";
    let rules = json!([
        { "pattern": "^NOOP", "input": "" },
        { "pattern": "^(?<verb>USER) ", "input": "${verb}" },
        { "pattern": "up", "output": "status", "inputs": ["STAT"] },
        { "pattern": "^(\\d+)", "output": "${1}" },
        { "pattern": "never", "output": "x" },
    ]);
    mine_with(&sandbox, log, json!({ "rules": rules }), &[])
        .fails(0, &["`rules[4]` was never the first to match"]);
    assert_eq!(eval(&sandbox, "USER STAT QUIT"), [json!(["331", "status", "bye"])]);
    for (rule, cause) in [
        (json!({ "pattern": "(", "input": "a" }), "invalid pattern"),
        (json!({ "pattern": "(a)", "input": "$2" }), "no group `2`"),
        (json!({ "pattern": "a" }), "needs an `input`"),
    ] {
        mine_with(&sandbox, log, json!({ "rules": [rule] }), &[])
            .fails(2, &[cause, "pipeline.json:"]);
    }
}

#[test]
fn in_raw_text_a_reply_belongs_to_its_session_s_latest_request() {
    let sandbox = Sandbox::new();
    let log = "starting\n[a] < 220\n[a] > HELO x\n[b] > DATA\n[a] < 250 hi\n[b] < 503\n[a] > NOOP\n[a] < 250\n[a] tls on\n\
               [a] > DATA\n[a] < 354\n[a] < 250\n[a] > QUIT\n";
    let rules = json!([
        { "pattern": "> NOOP", "input": "" },
        { "pattern": "> (\\w+)", "input": "$1" },
        { "pattern": "< (\\d+)", "output": "$1" },
    ]);
    let warnings = [
        "no session; the first is log:1",
        "no rule matches; the first is log:9",
        "before any input; the first is log:2",
    ];
    mine_with(&sandbox, log, json!({ "trace_pattern": "^\\[(\\w)", "rules": rules }), &[])
        .fails(0, &warnings);
    assert_eq!(
        eval(&sandbox, "HELO DATA QUIT\nDATA"),
        [json!(["250", "354+250", ""]), json!(["503"])]
    );
    mine_with(&sandbox, log, json!({ "format": "text" }), &[])
        .fails(2, &["no rule makes an input"]);
}
