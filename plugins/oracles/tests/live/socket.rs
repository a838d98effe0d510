use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use serde_json::{Value, json};
use surmise_sdk::conformance::check_oracle;
use surmise_sdk::{ErrorKind, Oracle, Script};
use tempfile::TempDir;

use crate::{ask, assert_says, build};

/// Serves one connection after another. `reply` also gets a counter, and hangs up with `None`.
fn listening(
    options: Value,
    reply: fn(Value, &mut u32) -> Option<String>,
) -> (Box<dyn Oracle>, TempDir) {
    let folder = TempDir::new().unwrap();
    let listener = UnixListener::bind(folder.path().join("0")).unwrap();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (mut count, requests) = (0, BufReader::new(&stream).lines().map_while(Result::ok));
            for text in requests.map_while(|line| reply(line.parse().unwrap(), &mut count)) {
                let _ = (&stream).write_all(text.as_bytes());
            }
        }
    });
    let path = folder.path().join("{worker}");
    (build(json!({"kind": "socket", "path": path, "inputs": ["a", "b"]}), options).unwrap(), folder)
}

fn counter(request: Value, count: &mut u32, heeds_expected: bool) -> Option<String> {
    if request["op"] == "reset" || request["reset"] == true {
        *count = 0;
    }
    let mut step = |input: &Value| {
        *count += u32::from(input == "a");
        (*count % 3).to_string()
    };
    let reply = match request["op"].as_str()? {
        "step" => json!({"output": step(&request["input"])}),
        "script" => {
            let (script, mut outputs) =
                (serde_json::from_value::<Script>(request).ok()?, Vec::new());
            for (at, input) in script.inputs.iter().enumerate() {
                outputs.push(step(input));
                if heeds_expected && script.ends_at(at, &outputs[at]) {
                    break;
                }
            }
            json!({ "outputs": outputs })
        }
        _ => json!({}),
    };
    Some(format!("\r\n{reply}\r\n"))
}

#[test]
fn an_adapter_on_a_socket_conforms_if_it_stops_where_a_script_says() {
    let (oracle, _folder) =
        listening(json!({"scripts": true}), |it, count| counter(it, count, true));
    assert_eq!(ask(&mut *oracle.open(0).unwrap(), "a b a a").unwrap(), "1 1 2 0");
    check_oracle(&*oracle, None).unwrap();
    let (hasty, _folder) =
        listening(json!({"scripts": true}), |it, count| counter(it, count, false));
    assert_says(&check_oracle(&*hasty, None).unwrap_err(), "did not stop");
}

#[test]
fn only_a_socket_for_each_worker_allows_several() {
    let copies = |path| {
        let config = json!({"kind": "socket", "path": path, "machine": "acceptor"});
        build(config, json!({})).unwrap().describe().copies
    };
    assert_eq!((copies("one"), copies("{worker}")), (Some(1), None));
}

#[test]
fn silence_a_flood_a_hang_up_and_a_missing_socket_are_told_apart() {
    let failure = |worker, options, reply| {
        let (oracle, _folder) = listening(options, reply);
        let error = oracle.open(worker).and_then(|mut it| ask(&mut *it, "a")).unwrap_err();
        (error.kind(), error)
    };
    let flood = |_, _: &mut _| Some("x".repeat(100));
    for ((kind, error), expected, cause) in [
        (
            failure(0, json!({"timeout_ms": 50}), |_, _| Some("{".into())),
            ErrorKind::Failed,
            "within 50 ms",
        ),
        (failure(0, json!({"max_reply_bytes": 9}), flood), ErrorKind::Failed, "more than 9 bytes"),
        (failure(0, json!({}), |_, _| None), ErrorKind::Lost, "hung up"),
        (failure(1, json!({}), |_, _| None), ErrorKind::Lost, "cannot connect"),
    ] {
        assert_eq!(kind, expected, "{error}");
        assert_says(&error, cause);
    }
}
