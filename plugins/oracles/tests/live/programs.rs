use serde_json::{Value, json};
use surmise_sdk::{ErrorKind, Result, Script, Session};

use crate::{ask, assert_says, build};

fn adapter(script: &str, worker: usize) -> Box<dyn Session> {
    let config = json!({"kind": "process", "command": ["sh", "-c", script], "inputs": ["a"]});
    build(config, json!({"env": {"COPY": "copy{worker}"}})).unwrap().open(worker).unwrap()
}

#[test]
fn an_adapter_gets_the_documented_requests_and_its_workers_number() {
    let script =
        r#"read r; [ "$r" = '{"op":"reset"}' ] && echo {}; read r; echo "{\"output\": \"$COPY\"}""#;
    let mut session = adapter(script, 3);
    assert_eq!(ask(&mut *session, "a").unwrap(), "copy3");
    let exchange = session.last_exchange().unwrap();
    assert_eq!(
        [exchange.sent, exchange.received],
        [r#"{"op":"step","input":"a"}"#, r#"{"output": "copy3"}"#]
    );
}

#[test]
fn a_wrong_reply_fails_with_its_cause() {
    for (reply, cause) in [
        ("Listening...", "`Listening...`, which is not a JSON object"),
        ("[]", "is not a JSON object"),
        (r#"{"output": 250}"#, "has no string `output`"),
        (r#"{"error": "no such user"}"#, "reported an error: `no such user`"),
        (r#"{"output": "x"}\n{}"#, "is followed by more"),
    ] {
        let script = format!("read r; echo {{}}; read r; printf '{reply}\\n'; read r");
        let error = ask(&mut *adapter(&script, 0), "a").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Failed);
        assert_says(&error, cause);
    }
}

#[test]
fn an_adapter_gets_arguments_and_words_to_label_with_or_without_a_reset_command() {
    for reset in [json!({}), json!({"command": ["true"]})] {
        let open = |reply: &str, more| {
            let script = format!("while read r; do echo '{reply}'; done");
            let config =
                json!({"kind": "process", "command": ["sh", "-c", script], "reset": reset});
            build(config, more).unwrap().open(0).unwrap()
        };
        let mut mealy = open(r#"{"output": "PAID"}"#, json!({"inputs": ["PAY"]}));
        assert_eq!(mealy.step_with("PAY", &json!({"amount": 137})).unwrap(), "PAID");
        let sent = mealy.last_exchange().unwrap().sent;
        assert_eq!(sent, r#"{"op":"step","input":"PAY","arguments":{"amount":137}}"#);

        let mut labeller = open(r#"{"label": "INT"}"#, json!({"machine": "labeller"}));
        assert_eq!(labeller.label(&json!("12")).unwrap(), "INT");
        assert_eq!(labeller.last_exchange().unwrap().sent, r#"{"op":"label","word":"12"}"#);
        let mut wrong = open(r#"{"label": 3}"#, json!({"machine": "labeller"}));
        assert_says(&wrong.label(&json!("")).unwrap_err(), "has no string `label`");
    }
}

#[test]
fn an_adapter_gets_scripts_only_if_it_asks_for_them() {
    for reset in [json!({}), json!({"command": ["true"]})] {
        let play = |reply: &str, scripts| {
            let program = format!("while read r; do echo '{reply}'; done");
            let config =
                json!({"kind": "process", "command": ["sh", "-c", program], "inputs": ["a"]});
            let mut session =
                build(config, json!({"reset": reset, "scripts": scripts}))?.open(0)?;
            session.play(&Script::new(true, vec!["a".into()], Vec::new()))
        };
        assert_eq!(play(r#"{"outputs": ["x"]}"#, true).unwrap(), Some(vec!["x".into()]));
        assert_eq!(play(r#"{"outputs": ["x"]}"#, false).unwrap(), None);
        assert_says(&play(r#"{"output": "x"}"#, true).unwrap_err(), "no list of strings `outputs`");
    }
}

#[test]
fn a_command_labels_by_its_status_or_its_output() {
    let label = |script: &str, options| {
        let oracle = build(json!({"kind": "command", "command": ["sh", "-c", script]}), options)?;
        assert!(oracle.describe().has_labels);
        oracle.open(0)?.label(&json!("w"))
    };
    let matching = |pattern| json!({"label": "output", "pattern": pattern});
    for (script, options, expected) in [
        ("echo x; exit 3", json!({"label": "status"}), "3"),
        ("cat; echo; exit 3", json!({"label": "output"}), "w"),
        ("true", json!({"label": "output"}), ""),
        (r"printf 'a\n\377\r\n'", json!({"label": "output"}), r"a\n\xff"),
        ("echo x; echo y >&2", json!({"label": "output", "stream": "stderr"}), "y"),
        ("echo E12 at 7", matching(r"E\d+"), "E12"),
        ("echo E12 at 7", matching(r"E(\d+)"), "12"),
        ("echo fine", matching(r"E(\d+)"), "no match"),
    ] {
        assert_eq!(label(script, options).unwrap(), expected, "{script}");
    }
    let listed = json!({"label": "status", "reject_statuses": [1, 2]});
    assert_says(&label("exit 127", listed).unwrap_err(), "exit status: 127");
    assert_says(&label("echo x; kill -9 $$", json!({"label": "output"})).unwrap_err(), "SIGKILL");
}

fn accepts(options: Value, word: Value) -> Result<bool> {
    build(json!({"kind": "command"}), options)?.open(0)?.accepts(&word)
}

#[test]
fn a_command_gets_the_word_unchanged() {
    let word = "$(exit 1); {word} \"é\"";
    let as_argument =
        json!({"command": ["sh", "-c", r#"[ "$1" = "$W" ]"#, "sh", "{word}"], "env": {"W": word}});
    assert!(accepts(as_argument.clone(), word.into()).unwrap());
    assert!(!accepts(as_argument, "".into()).unwrap());

    let size = |newline, word, size| {
        accepts(json!({"command": ["wc", "-c"], "newline": newline, "pattern": format!(r"^\s*{size}$")}), word).unwrap()
    };
    assert!(
        size(false, json!("a\0é"), 4) && size(true, json!(""), 1) && size(false, json!([1, -2]), 6)
    );
    assert!(!size(false, json!("abc"), 4));
}

#[test]
fn a_pattern_overrules_the_exit_status() {
    let options = |stream| json!({"command": ["sh", "-c", "cat >&2; exit 1"], "pattern": "^ok$", "stream": stream});
    assert!(accepts(options("stderr"), "ok".into()).unwrap());
    assert!(!accepts(options("stdout"), "ok".into()).unwrap());
}

#[test]
fn a_signal_a_time_out_or_an_unlisted_status_is_not_a_rejection() {
    let run = |script, timeout| {
        accepts(
            json!({"command": ["sh", "-c", script], "reject_statuses": [1], "timeout_ms": timeout}),
            "w".into(),
        )
    };
    assert!(!run("exit 1", 20_000).unwrap());
    assert_says(
        &run("exit 127", 20_000).unwrap_err(),
        "on the word `w`: `sh` ended with exit status: 127",
    );
    assert_says(&run("kill -9 $$", 20_000).unwrap_err(), "SIGKILL");
    assert_says(&run("sleep 600", 50).unwrap_err(), "did not finish within 50 ms");
}

#[test]
fn bad_options_are_blamed() {
    for (config, blamed) in [
        (json!({"kind": "process", "command": [], "inputs": ["a"]}), "command"),
        (json!({"kind": "process"}), "inputs"),
        (json!({"kind": "process", "inputs": ["a", "a"]}), "inputs"),
        (json!({"kind": "process", "inputs": ["a"], "machine": "acceptor"}), "inputs"),
        (json!({"kind": "process", "inputs": ["a"], "machine": "labeller"}), "inputs"),
        (
            json!({"kind": "process", "inputs": ["a"], "reset": {"command": ["echo", "${var:x}"]}}),
            "reset.command.1",
        ),
        (json!({"kind": "command", "label": "status", "pattern": "a"}), "pattern"),
        (json!({"kind": "command", "env": {"A=B": ""}}), "env.A=B"),
        (json!({"kind": "command", "command": ["{word}"]}), "command.0"),
        (json!({"kind": "command", "pattern": "("}), "pattern"),
    ] {
        let error = build(json!({"command": ["true"]}), config).err().unwrap();
        assert_eq!((error.kind(), error.option().join(".")), (ErrorKind::Invalid, blamed.into()));
    }
}
