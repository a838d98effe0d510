//! Servers that Surmise starts, and servers that are already running.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use rustix::process::Signal;
use serde_json::{Value, json};
use surmise_tests::Sandbox;

use crate::rig::{Rig, assert_none_left, eventually, processes, with};

/// Serves lines on loopback. `reply` is given the number of the connection, that of the line, and the line.
pub(crate) fn serve(reply: fn(usize, usize, &str) -> String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for (connection, stream) in listener.incoming().flatten().enumerate() {
            for (number, line) in BufReader::new(&stream).lines().map_while(Result::ok).enumerate()
            {
                let _hung_up = (&stream).write_all(reply(connection, number, &line).as_bytes());
            }
        }
    });
    address
}

pub(crate) fn client(address: &str) -> Value {
    let oracle = json!({
        "kind": "tcp", "address": address, "inputs": { "a": "a\n" }, "reply": { "silence_ms": 60_000 },
    });
    json!({ "pipeline": "learn", "oracle": oracle, "equivalence": { "kind": "wp", "extra_states": 3 } })
}

#[test]
fn a_server_that_fails_to_start_is_reported_and_not_learned() {
    for (deed, timeout, phrases) in [
        ("echo 'bad directive' >&2; exit 78", 60_000, ["exit status: 78", "| bad directive"]),
        ("exit 0", 60_000, ["ended on starting", "stay in the foreground"]),
        ("sleep 600", 1000, ["did not listen on 127.0.0.1:", "start_timeout_ms"]),
    ] {
        let rig = Rig::new();
        let command = ["sh", "-c", &format!("sleep 600 & echo {{tmp}} >folder; {deed}"), "{port}"];
        let server = json!({ "command": command, "start_timeout_ms": timeout });
        rig.sandbox.run(&with(rig.tcp(&[]), "oracle.server", server), &[]).fails(1, &phrases);
        assert_none_left(&rig.sandbox);
        assert!(!rig.sandbox.path("out/model.json").exists());
        assert!(!std::path::Path::new(rig.sandbox.read("folder").trim()).exists());
    }
}

#[test]
fn no_server_or_descendant_outlives_a_killed_surmise() {
    let rig = Rig::new();
    let mut pipeline = with(rig.tcp(&[]), "workers", 2);
    let wrapper = ["sh", "-c", r#"sleep 600 & trap '' TERM HUP; "$@"; sleep 600"#, "sh"];
    pipeline["oracle"]["server"]["command"]
        .as_array_mut()
        .unwrap()
        .splice(..0, wrapper.map(Value::from));
    let run = rig.start(&pipeline, 100);
    eventually("the servers are in use", || rig.seen().1 >= 100);
    assert!(processes(&rig.sandbox) >= 4);
    run.signal(Signal::KILL);
    assert_none_left(&rig.sandbox);
}

#[test]
fn an_input_that_kills_the_server_can_be_learned() {
    let rig = Rig::new();
    let pipeline = with(rig.tcp(&["fatal=twice"]), "oracle.names.crash", "DEAD");
    let summary =
        rig.sandbox.run(&with(pipeline, "equivalence.extra_states", 1), &[]).exits(0).json();
    assert_eq!(summary["restarts"], 0);
    let outputs =
        rig.sandbox.surmise_with_input(&["eval", "out/model.json"], r#"["next", "twice", "look"]"#);
    assert_eq!(outputs.json(), json!(["ok", "DEAD", "DEAD"]));
}

#[test]
fn each_worker_takes_its_own_address() {
    let sandbox = Sandbox::new();
    let addresses = [(); 2].map(|()| serve(|_, number, _| format!("{}\n", number % 3 / 2)));
    let alone = with(client(&addresses[0]), "workers", 2);
    sandbox.run(&alone, &[]).fails(2, &["would reset each other"]);
    let mut both = with(alone, "oracle.addresses", json!(addresses));
    both["oracle"].as_object_mut().unwrap().remove("address");
    assert_eq!(sandbox.run(&both, &[]).exits(0).json()["states"], 3);
}

#[test]
fn query_shows_what_was_sent_and_received_and_the_rule() {
    let sandbox = Sandbox::new();
    let rules = json!([{ "pattern": r"^250 (\d)", "output": "ok_${1}" }]);
    let pipeline = client(&serve(|_, number, _| format!("250 {number} at noon\r\n")));
    sandbox.write("p.json", with(pipeline, "oracle.rules", rules).to_string());
    let shown = sandbox.surmise(&["query", "p.json", "a a"]).exits(0).stdout;
    let last = [
        "a",
        r"  sent      a\n",
        r"  received  250 1 at noon\r\n",
        r"  rule      rules[0] `^250 (\d)`",
        "  output    ok_1\n",
    ];
    assert!(shown.ends_with(&last.join("\n")), "{shown}");
}

#[test]
fn a_reply_that_is_sometimes_missed_is_blamed_on_lateness() {
    let address = serve(|connection, _, _| if connection % 2 == 0 { "ok\n" } else { "" }.into());
    // A reply that really is late must not be met as leftover bytes.
    let reply = json!({ "silence_ms": 150, "late": "drop" });
    let phrases = ["\"ok\"", "\"TIMEOUT\"", "a late reply"];
    let pipeline = with(with(client(&address), "oracle.reply", reply), "oracle.inputs.b", "b\n");
    Sandbox::new().run(&pipeline, &[]).fails(1, &phrases);
}

#[test]
fn unread_lines_are_blamed_on_the_framing() {
    let pipeline = client(&serve(|_, _, _| "250-first\n250 last\n".into()));
    let sandbox = Sandbox::new();
    sandbox.write("p.json", pipeline.to_string());
    sandbox
        .surmise(&["query", "p.json", "a a"])
        .fails(1, &["leftover bytes", "`250 last`", "reply.framing"]);
}

#[test]
fn growth_names_the_rule_to_blame() {
    let pipeline = client(&serve(|_, number, _| format!("queued {number}\n")));
    let rules = json!([{ "pattern": "^queued (.*)", "output": "${1}" }]);
    let pipeline = with(with(pipeline, "oracle.rules", rules), "limits.states", 70);
    Sandbox::new()
        .run(&pipeline, &[])
        .fails(4, &["outputs keep growing", "rules[0] `^queued (.*)`"]);
}

#[test]
fn a_server_that_never_answers_gets_an_early_warning() {
    let rig = Rig::new();
    let pipeline = with(with(rig.tcp(&[]), "oracle.suffix", ""), "oracle.reply.silence_ms", 1);
    let pipeline = with(pipeline, "examples.words", vec![vec!["look"; 20]]);
    let outcome = rig.sandbox.run(&pipeline, &["--set", "limits.queries=1"]);
    outcome.fails(4, &["answered none of 20 requests", "`suffix"]);
}
