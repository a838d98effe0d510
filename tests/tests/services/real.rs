//! Real servers against their published models, or their protocol's specification.

use serde_json::{Value, json};
use surmise_tests::{Sandbox, assert_equivalent, shared};

use crate::{outputs, pipeline};

fn assert_learns(sandbox: &Sandbox, oracle: Value, published: &str) {
    let summary =
        sandbox.run(&json!({ "pipeline": "learn", "oracle": oracle }), &[]).exits(0).json();
    assert_eq!(summary["warnings"], json!([]));
    assert_equivalent(
        &sandbox.path("out/model.json"),
        &shared(&format!("data/systems/{published}")),
    );
}

#[test]
#[ignore = "needs memcached and the published data"]
fn memcached() {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "memcached"]).exits(0);
    sandbox.surmise(&["run", "pipeline.toml", "--out", "out"]).exits(0);
    assert_equivalent(&sandbox.path("out/model.json"), &shared("data/systems/memcached.dot"));
}

#[test]
#[ignore = "needs memcached and the published data"]
fn memcached_over_udp() {
    let framed =
        |command: &str| format!("\0\u{1}\0\0\0\u{1}\0\0{}", command.replace('k', "${var:key}"));
    let oracle = json!({
        "kind": "udp", "suffix": "\r\n",
        "server": { "command": ["memcached", "-u", "nobody", "-l", "127.0.0.1", "-p", "0", "-U", "{port}", "-t", "1"] },
        "variables": { "cas": 0, "key": { "fresh": true } },
        "rules": [
            { "pattern": r"^.{8}VALUE \S+ \d+ \d+ (\d+)", "output": "VALUE", "capture": { "cas": "${1}" } },
            { "pattern": r"^.{8}\d", "output": "NUM" },
            { "pattern": r"^.{8}(\S+)", "output": "${1}" },
        ],
        "inputs": {
            "SET": framed("set k 0 0 1\r\n1"), "SETX": framed("set k 0 0 1\r\nx"), "ADD": framed("add k 0 0 1\r\n1"),
            "GETS": framed("gets k"), "CAS": framed("cas k 0 0 1 ${var:cas}\r\n1"), "INCR": framed("incr k 1"),
            "DELETE": framed("delete k"),
        },
    });
    assert_learns(&Sandbox::new(), oracle, "memcached.dot");
}

#[test]
#[ignore = "needs redis-server and the published data"]
fn redis_with_two_clients() {
    let names = ["A:WATCH k", "A:MULTI", "A:EXEC", "A:UNWATCH", "A:GET k", "B:SET k 1", "B:DEL k"];
    let inputs = names.map(|name| (name, json!({ "client": name[..1], "send": name[2..] })));
    let oracle = json!({
        "kind": "tcp", "suffix": "\r\n", "reply": { "framing": "resp" }, "inputs": Value::from_iter(inputs),
        "server": { "command": ["redis-server", "--bind", "127.0.0.1", "--port", "{port}", "--dir", "{tmp}", "--save", ""] },
        "reset": { "steps": [{ "send": "FLUSHALL", "expect": "OK" }] },
        "rules": [
            { "pattern": r"^\*-1", "output": "ABORTED" }, { "pattern": r"^\*", "output": "ARRAY" },
            { "pattern": r"^\$-1", "output": "NIL" }, { "pattern": r"^(?:\$\d+\r\n|.)(\w+)", "output": "${1}" },
        ],
    });
    assert_learns(&Sandbox::new(), oracle, "redis-two-clients.dot");
}

#[test]
#[ignore = "needs redis-server"]
fn values_that_are_not_text_stay_apart() {
    let sandbox = Sandbox::new();
    let oracle = json!({
        "kind": "tcp", "suffix": "\r\n", "reply": { "framing": "resp" },
        "server": { "command": ["redis-server", "--bind", "127.0.0.1", "--port", "{port}", "--dir", "{tmp}", "--save", ""] },
        "reset": { "command": ["redis-cli", "-p", "{port}", "FLUSHALL"] },
        "inputs": { "ONE": r#"SET v "\x80""#, "TWO": r#"SET v "\x81""#, "GET": "GET v" },
        "rules": [{ "pattern": r"^\$\d+\r\n(.*)", "output": "=${1}" }],
    });
    assert_eq!(sandbox.run(&pipeline(oracle), &[]).exits(0).json()["states"], 3);
    assert_eq!(outputs(&sandbox, "GET ONE GET TWO GET"), r"$-1 +OK =\x80 +OK =\x81");
}

#[test]
#[ignore = "needs dnsmasq"]
fn dns_in_hex() {
    let sandbox = Sandbox::new();
    let server = "dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --bind-interfaces --listen-address=127.0.0.1 --port={port} --address=/yes.test/192.0.2.1 --local=/no.test/";
    let question = |label: &str| {
        format!("0001 0100 0001 0000 0000 0000 0c ${{var:host}} {label} 0474657374 00 0001 0001")
    };
    let oracle = json!({
        "kind": "udp", "encoding": "hex", "reply": { "silence_ms": 5 },
        "server": { "command": Vec::from_iter(server.split(' ')) },
        "variables": { "host": { "fresh": true } },
        "inputs": { "YES": question("03796573"), "NO": question("026e6f"), "OTHER": question("0161"), "STUB": "00" },
        "rules": [{ "pattern": "^.{7}(.).{16}0c(.{24})", "output": "rcode${1}:${2}" }],
    });
    sandbox.run(&pipeline(oracle), &[]).exits(0);
    // RFC 1035: no error, no such name, refused.
    assert_eq!(
        outputs(&sandbox, "YES NO OTHER STUB"),
        "rcode0:${var:host} rcode3:${var:host} rcode5:${var:host} TIMEOUT"
    );
}

#[test]
#[ignore = "needs Python"]
fn the_example_shop_shows_its_bug() {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "web-api"]).exits(0);
    let summary =
        sandbox.surmise(&["run", "pipeline.toml", "--out", "out", "--json"]).exits(0).json();
    assert_eq!(summary["warnings"], json!([]));
    assert_eq!(
        outputs(&sandbox, "ALICE_LOGIN ALICE_ORDER BOB_LOGIN BOB_READ ALICE_PAY BOB_READ"),
        "200 201 200 403 not yours 200 200"
    );
}
