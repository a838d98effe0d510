use std::net::UdpSocket;
use std::thread;

use serde_json::{Value, json};
use surmise_sdk::Session;

use crate::{ask, assert_says, build};

fn socket() -> UdpSocket {
    UdpSocket::bind("127.0.0.1:0").unwrap()
}

fn serve(main: &UdpSocket, side: &UdpSocket, name: &str) {
    let mut buffer = [0; 100];
    while let Ok((length, client)) = main.recv_from(&mut buffer) {
        let replies = match &buffer[..length] {
            b"two" => vec!["a\nb\n".into(), String::new()],
            b"port" => vec![client.port().to_string()],
            b"who" => vec![name.into()],
            b"move" => {
                side.send_to(b"moved", client).unwrap();
                continue;
            }
            _ => vec![],
        };
        replies.iter().for_each(|reply| drop(main.send_to(reply.as_bytes(), client)));
    }
}

fn base() -> Value {
    let inputs = json!({ "two": "two", "port": "port", "b": { "send": "port", "client": "b" }, "quiet": "quiet" });
    json!({ "kind": "udp", "inputs": inputs })
}

fn open(mut options: Value) -> Box<dyn Session> {
    let (main, side) = (socket(), socket());
    options["address"] = main.local_addr().unwrap().to_string().into();
    for (main, side, name) in [(&main, &side, "main"), (&side, &main, "side")] {
        let (main, side) = (main.try_clone().unwrap(), side.try_clone().unwrap());
        thread::spawn(move || serve(&main, &side, name));
    }
    build(base(), options).unwrap().open(0).unwrap()
}

#[test]
fn each_datagram_is_a_message() {
    let rules = json!([{ "pattern": "^$", "output": "EMPTY" }]);
    let fence = json!({ "fence": { "send": "who", "answer": "main" } });
    let found = ask(&mut *open(json!({ "reply": fence, "rules": rules })), "two quiet");
    assert_eq!(found.unwrap(), r"a\nb+EMPTY TIMEOUT");
}

#[test]
fn no_two_clients_or_queries_have_the_same_port() {
    let mut session = open(json!({ "reply": { "silence_ms": 60_000 } }));
    let mut ports = std::collections::HashSet::new();
    for _ in 0..500 {
        let found = ask(&mut *session, "port b port").unwrap();
        let [a, b, again] = Vec::from_iter(found.split(' '))[..] else { panic!("{found}") };
        assert!(a == again && ports.insert(a.to_owned()) && ports.insert(b.to_owned()));
    }
}

#[test]
fn another_port_is_heard_and_followed_only_if_the_pipeline_says_so() {
    assert_eq!(
        ask(&mut *open(json!({ "inputs": { "move": "move" } })), "move").unwrap(),
        "TIMEOUT"
    );
    let inputs =
        json!({ "move": "move", "who": "who", "last": { "send": "who", "to_last_port": true } });
    let options = json!({ "any_port": true, "inputs": inputs, "reply": { "silence_ms": 60_000 } });
    assert_eq!(ask(&mut *open(options), "last move last who").unwrap(), "main moved side main");
}

#[test]
fn a_port_on_which_nothing_listens_is_an_error() {
    // A socket that talks to another keeps the port, and refuses everyone else.
    let (taken, other) = (socket(), socket());
    taken.connect(other.local_addr().unwrap()).unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let mut session = build(base(), json!({ "address": address })).unwrap().open(0).unwrap();
    assert_says(&ask(&mut *session, "port").unwrap_err(), "nothing listens on UDP port");
}
