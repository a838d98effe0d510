//! Glitches and crashes are survived; nondeterminism and endless growth are explained.

use serde_json::{Value, json};
use surmise_tests::Sandbox;

use crate::rig::{Rig, assert_none_left, cost, script, spent, with};

#[test]
fn corrupted_replies_are_outvoted() {
    let calm = Rig::new();
    let calm = cost(&calm.learn(&calm.process(&[]), &[]));
    for seed in 0..4 {
        let rig = Rig::new();
        let summary = rig.learn(&rig.process(&["corrupt=200", &format!("seed={seed}")]), &[]);
        assert!(summary["conflicts"].as_u64() > Some(0) && cost(&summary) <= 3 * calm, "{summary}");
        assert!(summary["warnings"].to_string().contains("contradicted itself"));
        assert_eq!(rig.seen(), spent(&summary));
        assert!(!rig.sandbox.read("out/model.json").contains("noise"));
    }
}

#[test]
fn an_adapter_or_a_server_that_crashes_is_restarted() {
    for (pipeline, workers) in [(Rig::process as fn(&Rig, &[&str]) -> Value, 3), (Rig::tcp, 1)] {
        let rig = Rig::new();
        let summary = rig.learn(&with(pipeline(&rig, &["crash=40"]), "workers", workers), &[]);
        assert!(summary["restarts"].as_u64() > Some(0), "{summary}");
        assert_eq!(rig.seen(), spent(&summary));
        assert_none_left(&rig.sandbox);
    }
}

/// An adapter whose output is `$out` after `step`, which sees the steps `$n` since the reset, the
/// `$resets`, and the steps in `$all`.
fn replying(step: &str) -> Value {
    script(&format!(
        r#"all=0 resets=0; while read -r request; do case $request in
             *reset*) n=0 resets=$((resets + 1)); echo {{}};;
             *) n=$((n + 1)) all=$((all + 1)) out=ok; {step}; echo "{{\"output\": \"$out\"}}";;
           esac; done"#
    ))
}

#[test]
fn nondeterminism_stops_the_run_with_the_shortest_word_both_answers_and_a_cause() {
    for (step, phrases) in [
        (
            "case $request in *b*) out=side$((resets % 2));; esac",
            [r#"the word ["b"] ends"#, "side0", "side1"],
        ),
        ("out=id$all", ["with \"id", "and sometimes with \"id", "a time, an id or a counter"]),
        ("[ $resets -gt 30 ] && out=full", ["\"ok\"", "\"full\"", "a leaky reset"]),
        (
            "out=reply$((n > 2 ? 2 : n)); [ $n$((resets % 2)) = 21 ] && out=reply1",
            ["reply1", "reply2", "leftover bytes"],
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .run(&replying(step), &[])
            .fails(1, &phrases)
            .fails(1, &["nondeterministic", "likely cause: "]);
        assert!(sandbox.read("out/journal.jsonl").lines().count() > 1);
    }
}

#[test]
fn a_broken_promise_of_determinism_is_an_error() {
    let pipeline = with(replying("out=id$all"), "oracle.deterministic", true);
    Sandbox::new().run(&pipeline, &[]).fails(1, &["declares itself deterministic"]);
}

#[test]
fn endless_growth_is_warned_of_with_its_source() {
    let pipeline = with(replying("out=count$n"), "oracle.inputs", json!(["a"]));
    let phrases = ["outputs keep growing", "states keep growing", r#"the reply to "a""#];
    Sandbox::new().run(&pipeline, &[]).fails(4, &phrases);
}
