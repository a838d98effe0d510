//! A broken program gives a clear error, leaves no process behind and keeps the journal.

use serde_json::json;
use surmise_tests::Sandbox;

use crate::rig::{assert_none_left, script, with};

#[test]
fn an_adapter_that_breaks_in_the_middle_of_a_run() {
    for (deed, timeout, phrase) in [
        ("sleep 600", 2000, "did not reply within 2000 ms"),
        (
            "echo 'Segmentation <fault>'",
            60_000,
            "`Segmentation <fault>`, which is not a JSON object",
        ),
        ("yes | tr -d '\\n'", 60_000, "more than 1048576 bytes"),
        ("yes '{\"output\": \"x\"}'", 60_000, "is followed by more"),
        ("echo '{\"error\": \"no route\"}'", 60_000, "reported an error: `no route`"),
    ] {
        let sandbox = Sandbox::new();
        let text = format!(
            r#"sleep 600 & n=0; while read -r request; do n=$((n + 1)); case $n$request in
                 9*) {deed};; *reset*) echo {{}};; *) echo '{{"output": "ok"}}';; esac; done"#
        );
        let pipeline = with(
            with(script(&text), "oracle.timeout_ms", timeout),
            "oracle.start_timeout_ms",
            60_000,
        );
        sandbox.run(&pipeline, &[]).fails(1, &["on the request `{\"op\":", phrase]);
        assert_none_left(&sandbox);
        assert!(sandbox.read("out/journal.jsonl").contains(r#"{"word":["a"],"answer":["ok"]}"#));
    }
}

#[test]
fn an_adapter_that_never_answers() {
    for (deed, timeout, phrases) in [
        ("echo 'No module named x' >&2; exit 3", 60_000, ["exit status: 3", "| No module named x"]),
        ("exit 0", 60_000, ["ended without replying", "must go on answering"]),
        ("trap '' TERM; sleep 600", 1000, ["did not reply within 1000 ms", "flush"]),
    ] {
        let sandbox = Sandbox::new();
        let pipeline =
            with(script(&format!("sleep 600 & {deed}")), "oracle.start_timeout_ms", timeout);
        sandbox.run(&with(pipeline, "workers", 2), &[]).fails(1, &phrases);
        assert_none_left(&sandbox);
        // It holds no answer, so the mended pipeline needs no `--fresh`.
        let missing = with(script(""), "oracle.command", json!(["./missing"]));
        sandbox.run(&missing, &[]).fails(1, &["cannot start `./missing`"]);
    }
}

#[test]
fn a_command_that_hangs_floods_or_crashes_is_not_learned_as_rejecting() {
    for (deed, timeout, phrase) in [
        ("sleep 600", 1000, "did not finish within 1000 ms"),
        ("yes", 60_000, "more than 1048576 bytes"),
        ("kill -9 $$", 60_000, "a signal is not a rejection"),
    ] {
        let sandbox = Sandbox::new();
        let command = ["sh", "-c", &format!("sleep 600 & {deed}")];
        let oracle = json!({ "kind": "command", "command": command, "timeout_ms": timeout });
        sandbox.run(&json!({ "pipeline": "learn", "oracle": oracle }), &[]).fails(1, &[phrase]);
        assert_none_left(&sandbox);
    }
}
