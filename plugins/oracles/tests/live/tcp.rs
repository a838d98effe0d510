use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use surmise_sdk::{ErrorKind, Result, Session};

use crate::{assert_says, build};

fn serve(mut stream: &TcpStream, greeting: &str) -> io::Result<()> {
    stream.write_all(greeting.as_bytes())?;
    for (count, line) in BufReader::new(stream).lines().enumerate() {
        match line?.as_str() {
            "count" => stream.write_all(format!("{count}\r\n").as_bytes())?,
            "two" => stream.write_all(b"250-a\r\n250 b\r\n")?,
            "ping" => stream.write_all(b"pong\n")?,
            "prompt" => stream.write_all(b"> ")?,
            "bye" => return stream.write_all(b"bye\n"),
            "drop" => return Ok(()),
            "flood" => loop {
                stream.write_all(&[b'x'; 4096])?;
            },
            "chatter" => loop {
                stream.write_all(b"x\n")?;
                thread::sleep(Duration::from_millis(1));
            },
            _ => {}
        }
    }
    Ok(())
}

fn base() -> Value {
    let names = ["count", "two", "ping", "prompt", "bye", "flood", "chatter", "quiet"];
    let inputs: serde_json::Map<_, _> =
        names.iter().map(|&name| (name.into(), name.into())).collect();
    json!({"kind": "tcp", "address": "127.0.0.1:1", "suffix": "\n", "inputs": inputs})
}

fn open(greeting: &'static str, mut options: Value) -> Box<dyn Session> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    options["address"] = listener.local_addr().unwrap().to_string().into();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || serve(&stream, greeting));
        }
    });
    build(base(), options).unwrap().open(0).unwrap()
}

fn ask(options: Value, word: &str) -> Result<String> {
    crate::ask(&mut *open("", options), word)
}

#[test]
fn a_reply_ends_by_count_by_fence_or_by_silence() {
    let reply = |reply, word| ask(json!({"reply": reply}), word).unwrap();
    assert_eq!(reply(json!({}), "count quiet count"), "0 TIMEOUT 2");
    assert_eq!(reply(json!({"count": 2}), "two"), "250-a+250 b");
    assert_eq!(reply(json!({"end": "silence"}), "two ping"), "250-a+250 b pong");
    assert_eq!(reply(json!({"framing": "lines", "last_line": r"^\d+ "}), "two"), r"250-a\r\n250 b");
    assert_eq!(reply(json!({"framing": "raw"}), "prompt"), "> ");
    let fence = json!({"fence": {"send": "ping", "answer": "^pong", "rounds": 2}});
    assert_eq!(reply(fence, "two quiet count bye"), "250-a+250 b TIMEOUT 6 bye+CLOSED");
}

#[test]
fn rules_name_and_drop_messages() {
    let rules =
        json!([{"pattern": "^250-", "output": ""}, {"pattern": r"^(\d+) ", "output": "code_${1}"}]);
    let mut session = open("", json!({"rules": rules}));
    assert_eq!(crate::ask(&mut *session, "ping two").unwrap(), "pong code_250");
    let exchange = session.last_exchange().unwrap();
    assert_eq!([exchange.sent, exchange.received], [r"two\n", r"250-a\r\n250 b\r\n"]);
    assert_eq!(exchange.rule.unwrap(), r"rules[0] `^250-`, rules[1] `^(\d+) `");
}

#[test]
fn hex_is_sent_as_bytes_and_seen_by_patterns() {
    let options = json!({"encoding": "hex", "suffix": "0A", "inputs": {"p": "7069 6e67"}});
    assert_eq!(ask(options, "p").unwrap(), "706f6e67");
}

#[test]
fn after_a_hang_up_it_stays_closed_or_reconnects() {
    let word = "count bye count count";
    assert_eq!(ask(json!({"names": {"closed": "GONE"}}), word).unwrap(), "0 bye GONE GONE");
    assert_eq!(ask(json!({"after_close": "reconnect"}), word).unwrap(), "0 bye CLOSED 0");
}

#[test]
fn leftovers_are_never_taken_for_the_next_reply_unasked() {
    let error = ask(json!({}), "two ping").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Lost);
    assert_says(&error, "leftover bytes");
    assert_says(&error, "`250 b`");
    assert_eq!(ask(json!({"reply": {"late": "drop"}}), "two ping").unwrap(), "250-a pong");
    assert_eq!(ask(json!({"reply": {"late": "keep"}}), "two ping").unwrap(), "250-a 250 b+pong");
}

#[test]
fn a_reset_runs_its_steps_on_the_chosen_connection() {
    for (connection, second) in [("new", "1"), ("separate", "0"), ("same", "3")] {
        let reset =
            json!({"connection": connection, "steps": [{"input": "ping", "expect": "pong"}]});
        let mut session = open("hello\n", json!({"greeting": "^hel", "reset": reset}));
        crate::ask(&mut *session, "count").unwrap();
        assert_eq!(crate::ask(&mut *session, "count").unwrap(), second, "{connection}");
    }
    let error =
        ask(json!({"reset": {"steps": [{"send": "ping", "expect": "OK"}]}}), "ping").unwrap_err();
    assert_says(&error, "`reset.steps[0]`: the output was `pong`, not `OK`");
}

#[test]
fn a_hang_up_never_cuts_a_reset_short() {
    for after_close in ["stay-closed", "reconnect"] {
        let options = |first: Value| {
            let reset = json!({"steps": [first, {"input": "ping"}]});
            json!({"reset": reset, "after_close": after_close, "reply": {"silence_ms": 20_000}})
        };
        let error = ask(options(json!({"send": "drop"})), "count").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Lost);
        assert_says(&error, "`reset.steps[0]`: the server hung up");
        let expected = options(json!({"send": "drop", "expect": "CLOSED"}));
        assert_eq!(ask(expected, "count").unwrap(), "1", "the ping was sent first");
    }
}

#[test]
fn a_misbehaving_server_is_an_error_and_not_an_output() {
    let hasty = |key: &str, value| json!({"timeout_ms": 300, key: value});
    for (options, word, cause) in [
        (json!({}), "flood", "more than 1048576 bytes"),
        (json!({"reply": {"framing": "resp"}}), "ping", "no RESP value starts with `p`"),
        (hasty("reply", json!({})), "prompt", "sent `> ` but did not finish"),
        (hasty("reply", json!({"end": "silence"})), "chatter", "did not stop sending"),
        (
            hasty("reply", json!({"fence": {"send": "quiet", "answer": "x"}})),
            "quiet",
            "the fence's answer",
        ),
        (hasty("greeting", json!("x")), "ping", "no greeting"),
    ] {
        let error = ask(options, word).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Failed);
        assert_says(&error, cause);
    }
    assert_says(
        &open("554 no\n", json!({"greeting": "^220"})).reset().unwrap_err(),
        "`554 no` does not match",
    );
}

#[test]
fn a_server_that_will_not_start_is_reported() {
    let start = |script: &str, timeout| {
        let server = json!({"command": ["sh", "-c", script], "files": {"a/b": "port {port}"}, "start_timeout_ms": timeout});
        build(base(), json!({"address": null, "server": server})).unwrap().open(0).err().unwrap()
    };
    let error = start("tr -s 0-9 N < '{tmp}/a/b' >&2; exit 3", 20_000);
    assert_eq!(error.kind(), ErrorKind::Failed);
    assert_says(&error, "(exit status: 3); it last printed:\n  | port ");
    assert_says(&start("sleep 600", 100), "did not listen on 127.0.0.1:");
}

#[test]
fn identity_leaves_out_ports_and_time_outs() {
    let describe = |options| build(base(), options).unwrap().describe();
    let moved = describe(
        json!({"address": null, "addresses": ["127.0.0.1:2", "127.0.0.1:3"], "timeout_ms": 7}),
    );
    assert_eq!((moved.identity, moved.copies), (describe(json!({})).identity, Some(2)));
    let usual = describe(json!({})).identity;
    for change in [
        json!({"suffix": "\r\n"}),
        json!({"reply": {"late": "drop"}}),
        json!({"reply": {"end": "silence"}}),
    ] {
        assert_ne!(describe(change).identity, usual);
    }
    assert_eq!(
        describe(json!({"reply": {"end": "count", "count": 1, "late": "retry"}})).identity,
        usual
    );
    let set = usual.as_object().unwrap().iter().filter(|(_, value)| !value.is_null());
    assert_eq!(set.map(|(key, _)| key).collect::<Vec<_>>(), ["inputs", "suffix", "host"]);
}

#[test]
fn bad_options_are_blamed() {
    for (options, blamed) in [
        (json!({"address": "localhost"}), "address"),
        (json!({"address": null, "addresses": ["localhost:1", "localhost:1"]}), "addresses.1"),
        (json!({"address": null, "server": {"command": ["server"]}}), "server.command"),
        (json!({"server": {"command": ["server"], "files": {"../x": ""}}}), "server.files.../x"),
        (json!({"inputs": {}}), "inputs"),
        (json!({"encoding": "hex"}), "inputs.count"),
        (json!({"reply": {"framing": "lines"}}), "reply.framing"),
        (json!({"reply": {"last_line": "x"}}), "reply.last_line"),
        (json!({"reply": {"end": "silence", "count": 2}}), "reply.count"),
        (json!({"rules": [{"pattern": "(", "output": "x"}]}), "rules.0.pattern"),
        (json!({"reset": {"steps": [{"input": "nope"}]}}), "reset.steps.0.input"),
        (json!({"reset": {"connection": "same"}}), "reset"),
    ] {
        let error = build(base(), options).err().unwrap();
        assert_eq!((error.kind(), error.option().join(".")), (ErrorKind::Invalid, blamed.into()));
    }
}
