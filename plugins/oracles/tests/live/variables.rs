use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use serde_json::{Value, json};
use surmise_sdk::Session;

use crate::{ask, assert_says, build};

/// Greets with the connection's number, and repeats each line but `bye`.
fn serve(mut stream: &TcpStream, connection: usize) -> io::Result<()> {
    stream.write_all(format!("hi {connection}\n").as_bytes())?;
    for line in BufReader::new(stream).lines() {
        match line?.as_str() {
            "bye" => break,
            "who" => stream.write_all(format!("#{connection}\n").as_bytes())?,
            line => stream.write_all(format!("{line}\n").as_bytes())?,
        }
    }
    Ok(())
}

fn open(options: Value) -> Box<dyn Session> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for (connection, stream) in listener.incoming().flatten().enumerate() {
            thread::spawn(move || serve(&stream, connection));
        }
    });
    let base = json!({ "kind": "tcp", "address": address, "suffix": "\n", "greeting": "", "reply": { "silence_ms": 60_000 } });
    build(base, options).unwrap().open(0).unwrap()
}

#[test]
fn a_variable_is_captured_used_and_restored() {
    let mut session = open(json!({
        "variables": { "v": "0", "hello": "?" },
        "inputs": { "set": "v=7", "get": "[${var:v}${var:hello}]" },
        "rules": [
            { "pattern": "^v=(.)", "output": "OK", "capture": { "v": "$1" } },
            { "pattern": "^hi (.)", "output": "", "capture": { "hello": "$1" } },
        ],
    }));
    assert_eq!(ask(&mut *session, "get set get").unwrap(), "[00] OK [70]");
    assert_eq!(ask(&mut *session, "get").unwrap(), "[01]");
}

#[test]
fn reset_steps_capture() {
    let mut session = open(json!({
        "variables": { "v": "0" }, "inputs": { "get": "[${var:v}]" },
        "reset": { "steps": [{ "send": "v=5", "client": "admin" }] },
        "rules": [{ "pattern": "^v=(.)", "output": "OK", "capture": { "v": "$1" } }],
    }));
    assert_eq!(ask(&mut *session, "get").unwrap(), "[5]");
}

#[test]
fn a_fresh_value_is_new_in_each_query_and_run_and_is_in_no_output() {
    let mut seen = std::collections::HashSet::new();
    for _run in 0..2 {
        let mut session = open(
            json!({ "variables": { "k": { "fresh": true } }, "inputs": { "get": "k${var:k}" } }),
        );
        for _query in 0..20 {
            assert_eq!(ask(&mut *session, "get get").unwrap(), "k${var:k} k${var:k}");
            let sent = session.last_exchange().unwrap().sent;
            assert!(sent.len() == 15 && sent[..13].chars().all(|it| it.is_ascii_alphanumeric()));
            assert!(seen.insert(sent));
        }
    }
}

#[test]
fn in_hex_a_value_is_hex() {
    let options = |first: &str| {
        json!({
            "encoding": "hex", "suffix": "0a", "variables": { "v": first },
            "inputs": { "set": "3d 41", "get": "2e ${var:v} 2e" },
            "rules": [{ "pattern": "^3d(..)", "output": "OK", "capture": { "v": "${1}${1}" } }],
        })
    };
    assert_eq!(ask(&mut *open(options("30")), "get set get").unwrap(), "2e302e OK 2e41412e");
    assert_says(&ask(&mut *open(options("none")), "get").unwrap_err(), "is not hex");
}

#[test]
fn each_client_has_a_connection_from_its_first_use() {
    let request = |client: &str, send: &str| json!({ "client": client, "send": send });
    let inputs =
        json!({ "a": request("a", "who"), "b": request("b", "who"), "bye": request("b", "bye") });
    let mut session = open(json!({ "inputs": inputs }));
    assert_eq!(ask(&mut *session, "b a b bye b a").unwrap(), "#0 #1 #0 CLOSED CLOSED #1");
    assert_eq!(ask(&mut *session, "a").unwrap(), "#2");
}

#[test]
fn a_pipeline_of_release_1_sends_its_text_as_it_stands() {
    let mut session = open(json!({ "inputs": { "a": "${var:x} $${var:x} ${var: ${cas}" } }));
    assert_eq!(ask(&mut *session, "a").unwrap(), "${var:x} $${var:x} ${var: ${cas}");
}
