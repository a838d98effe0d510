//! What a whole run says and keeps of variables, against servers in this process.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

use serde_json::{Value, json};
use surmise_tests::{Sandbox, program};

use crate::{doubts, outputs, pipeline};

/// `login` gives a token, which `use` checks and repeats. After `break`, it sends a line too many.
fn token_server() -> String {
    static TOKENS: AtomicU64 = AtomicU64::new(0);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let serve = |stream: std::net::TcpStream| {
        let mut token = String::new();
        for line in BufReader::new(&stream).lines().map_while(Result::ok) {
            let reply = match line.strip_prefix("use ") {
                Some(shown) if shown == token => format!("hello {token}\n"),
                Some(_) => "denied\n".into(),
                None if line == "break" => format!("oops\n{token}\n"),
                None => {
                    token = format!("sEcReT-{}", TOKENS.fetch_add(1, Relaxed));
                    format!("token {token}\n")
                }
            };
            let _hung_up = (&stream).write_all(reply.as_bytes());
        }
    };
    thread::spawn(move || {
        listener.incoming().flatten().for_each(|it| drop(thread::spawn(move || serve(it))))
    });
    address
}

fn token_client() -> Value {
    pipeline(json!({
        "kind": "tcp", "address": token_server(), "suffix": "\n", "reply": { "silence_ms": 60_000 },
        "variables": { "token": "none" },
        "inputs": { "LOGIN": "login", "USE": "use ${var:token}" },
        "rules": [{ "pattern": "^token (.*)", "output": "$0", "capture": { "token": "$1" } }],
    }))
}

#[test]
fn captured_values_are_only_in_queries_and_the_most_verbose_log() {
    let (sandbox, mut learn) = (Sandbox::new(), token_client());
    let run = sandbox.run(&learn, &["-v"]).exits(0);
    assert_eq!(outputs(&sandbox, "USE LOGIN USE"), "denied token ${var:token} hello ${var:token}");
    let files = sandbox.path("out").read_dir().unwrap();
    let files = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    for text in files.chain([run.stdout, run.stderr]) {
        assert!(!text.contains("sEcReT"), "{text}");
    }
    assert!(sandbox.run(&learn, &["-vv", "--fresh"]).exits(0).stderr.contains("sEcReT"));
    let shown = sandbox.surmise(&["query", "pipeline.json", "LOGIN USE"]).exits(0).stdout;
    for line in ["variable  token = none", "captured  token = sEcReT-", "sent      use sEcReT-"] {
        assert!(shown.contains(line), "{shown}");
    }
    learn["oracle"]["inputs"]["BREAK"] = "break".into();
    sandbox.write("pipeline.json", learn.to_string());
    let failed = sandbox.surmise(&["query", "pipeline.json", "LOGIN BREAK USE"]);
    failed.fails(1, &["were waiting: `${var:token}`"]);
}

#[test]
fn a_capture_that_never_matches_gets_a_warning_but_not_one_that_the_journal_answered_for() {
    let (sandbox, mut learn) = (Sandbox::new(), token_client());
    sandbox.run(&learn, &[]).exits(0);
    assert_eq!(doubts(&sandbox.run(&learn, &["--resume"]).exits(0).json()), [""; 0]);
    learn["oracle"]["rules"][0]["pattern"] = "^token(=.*)?".into();
    let summary = sandbox.run(&learn, &["--fresh"]).exits(0).json();
    assert!(doubts(&summary)[0].contains("`token` in `rules[0]` never matched"));
}

#[test]
fn workers_share_a_server_only_if_told_to() {
    let (sandbox, learn) = (Sandbox::new(), token_client());
    sandbox.run(&learn, &["--set", "workers=4"]).fails(2, &["`workers` is 4"]);
    let summary = sandbox.run(&learn, &["--set", "workers=4", "--set", "oracle.shared=true"]);
    assert_eq!(summary.exits(0).json()["states"], 2);
}

#[test]
fn check_finds_undeclared_variables_and_lookalikes() {
    let sandbox = Sandbox::new();
    let check = |more: &str| {
        let start = "pipeline = 'learn'\n[oracle]\nkind = 'tcp'\naddress = '127.0.0.1:1'\n";
        sandbox.write("p.toml", format!("{start}{more}"));
        sandbox.surmise(&["check", "p.toml"])
    };
    check("variables.id = 0\ninputs.A = 'get ${var:di}'")
        .fails(2, &["`di` is not declared", "p.toml:6", "`id`"]);
    check("inputs.A = 'a'\nrules = [{ pattern = 'a', output = 'A', capture.id = '$0' }]")
        .fails(2, &["`id` is not declared"]);
    check("variables.id = 0\ninputs.A = { send = 'a', clint = 'b' }")
        .fails(2, &["did you mean `client`"]);
    check("inputs.A = 'cas ${cas} ${PW}'")
        .fails(0, &["`${cas}` is sent as it stands", "`${env:PW}`"]);
    // Release 1 sent it as text.
    check("inputs.A = 'get ${var:id}'").fails(0, &["`id` is not declared"]);
}

#[test]
fn set_takes_a_number_as_text_where_text_is_wanted() {
    let sandbox = Sandbox::new();
    let script = r#"while read line; do case $line in *step*) echo "{\"output\": \"$BUG $1\"}";; *) echo {};; esac; done"#;
    let learn = pipeline(
        json!({ "kind": "process", "command": ["sh", "-c", script, "sh", "x"], "inputs": ["A"] }),
    );
    let set = ["oracle.env.BUG=1.50", "oracle.command.4=true", "oracle.timeout_ms=60000", "seed=3"];
    sandbox.run(&learn, &set.map(|it| ["--set", it]).concat()).exits(0);
    assert_eq!(outputs(&sandbox, "A"), "1.50 true");
}

#[test]
fn a_server_is_restarted_and_a_command_run_before_each_query() {
    let sandbox = Sandbox::new();
    // It has no port, and makes the file that the adapter counts its steps in.
    let server = ["sh", "-c", "echo >>starts; : >{tmp}/steps; echo ready; exec sleep 600"];
    let script = r#"while read line; do case $line in
        *step*) if [ -s "$1/steps" ]; then o=again; else o=$(cat "$1/word"); fi; echo . >"$1/steps"; echo "{\"output\": \"$o\"}";;
        *) echo {};; esac; done"#;
    let mut learn = pipeline(json!({
        "kind": "process", "command": ["sh", "-c", script, "sh", "{tmp}"], "inputs": ["A"],
        "server": { "command": server, "ready": "ready" },
        "reset": { "restart": true, "command": ["sh", "-c", "echo first >{tmp}/word"] },
    }));
    let summary = sandbox.run(&learn, &[]).exits(0).json();
    assert_eq!(outputs(&sandbox, "A A"), "first again");
    assert_eq!(summary["queries"], sandbox.read("starts").len());
    learn["oracle"]["reset"]["command"] = json!(["sh", "-c", "echo no database >&2; exit 3"]);
    sandbox.run(&learn, &["--fresh"]).fails(1, &["reset command `sh` failed", "no database"]);
}

#[test]
fn a_tcp_server_with_no_reset_is_restarted() {
    let sandbox = Sandbox::new();
    let step =
        |output: &str| json!({ "transitions": [{ "input": "a", "output": output, "to": 1 }] });
    let model = json!({ "format": "surmise-model", "version": 1, "kind": "mealy", "initial": 0, "inputs": ["a"], "states": [step("first"), step("again")] });
    sandbox.write("system.json", model.to_string());
    let learn = pipeline(json!({
        "kind": "tcp", "inputs": { "a": "a\n" }, "reply": { "silence_ms": 60_000 },
        "server": { "command": [program("adapter"), "system.json", "port={port}"] },
        "reset": { "connection": "same", "restart": true },
    }));
    sandbox.run(&learn, &[]).exits(0);
    assert_eq!(outputs(&sandbox, "a a"), "first again");
}
