//! TLS against OpenSSL's servers, with certificates made as people make them.

use std::process::Command;

use serde_json::{Value, json};
use surmise_tests::{Outcome, Sandbox, assert_equivalent, shared};

use crate::{doubts, outputs, pipeline, sandbox_with};

fn openssl(sandbox: &Sandbox, arguments: &str) {
    let mut command = Command::new("openssl");
    command.args(arguments.split(' ')).current_dir(sandbox.path(""));
    Outcome::from(command.output().expect("openssl is needed")).exits(0);
}

const NEW_KEY: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";

fn self_signed(sandbox: &Sandbox, name: &str, subject: &str) {
    openssl(
        sandbox,
        &format!("req -x509 {NEW_KEY} -subj /CN={subject} -keyout {name}.key -out {name}.pem"),
    );
}

/// With no extension, OpenSSL 3.0 makes a certificate of X.509's first version.
fn signed(sandbox: &Sandbox, name: &str, extension: &str, days: i32) {
    sandbox.write("extension", extension);
    let file = if extension.is_empty() { "" } else { " -extfile extension" };
    openssl(sandbox, &format!("req {NEW_KEY} -subj /CN={name} -keyout {name}.key -out request"));
    openssl(
        sandbox,
        &format!(
            "x509 -req -in request -CA ca.pem -CAkey ca.key -days {days} -out {name}.pem{file}"
        ),
    );
}

const NAMES: &str = "subjectAltName=DNS:localhost,IP:127.0.0.1";

fn certified(files: &[&str]) -> Sandbox {
    let sandbox = sandbox_with(files);
    self_signed(&sandbox, "ca", "authority");
    signed(&sandbox, "server", NAMES, 2);
    signed(&sandbox, "client", "", 2);
    sandbox
}

#[test]
#[ignore = "needs openssl, redis-server and the published data"]
fn redis_with_a_client_certificate() {
    let sandbox = certified(&[]);
    sandbox.surmise(&["init", "redis"]).exits(0);
    let server = "redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --appendonly no --tls-cert-file server.pem --tls-key-file server.key --tls-ca-cert-file ca.pem";
    let server = json!([Vec::from_iter(server.split(' ')), vec!["--save", ""]].concat());
    let server = format!("oracle.server.command={server}");
    let run = |tls: &str| {
        sandbox.surmise(&["run", "pipeline.toml", "--fresh", "--set", &server, "--set", tls])
    };
    run("oracle.tls={ca='ca.pem', name='localhost', certificate='client.pem', key='client.key'}")
        .exits(0);
    assert_equivalent(&sandbox.path("out/pipeline/model.json"), &shared("data/systems/redis.dot"));
    run("oracle.tls.ca=ca.pem").fails(1, &["tls.certificate"]);
}

#[test]
#[ignore = "needs openssl and aiosmtpd"]
fn smtp_across_starttls() {
    let sandbox = certified(&["smtp_server.py"]);
    let mut learn = pipeline(json!({
        "kind": "tcp", "suffix": "\r\n", "greeting": "^220", "tls": { "ca": "ca.pem" },
        "server": { "command": ["python3", "smtp_server.py", "{port}"] },
        "reply": { "framing": "lines", "last_line": r"^\d{3}( |$)", "silence_ms": 5, "longest_pause_ms": 300 },
        "rules": [{ "pattern": r"^(\d{3})", "output": "${1}" }],
        "inputs": {
            "EHLO": "EHLO a", "STARTTLS": { "send": "STARTTLS", "start_tls_on": "220" },
            "MAIL": "MAIL FROM:<a@example.test>", "RCPT": "RCPT TO:<b@example.test>", "QUIT": "QUIT",
        },
    }));
    let summary = sandbox.run(&learn, &[]).exits(0).json();
    assert_eq!(doubts(&summary), [""; 0]);
    // RFC 3207: nothing is taken before TLS, and the greeting is forgotten with it.
    assert_eq!(
        outputs(&sandbox, "EHLO MAIL STARTTLS MAIL EHLO RCPT MAIL RCPT QUIT EHLO"),
        "250 530 220 503 250 503 250 250 221 CLOSED"
    );
    learn["oracle"]["inputs"]["STARTTLS"]["start_tls_on"] = "250".into();
    let run = sandbox.run(&learn, &["--fresh"]).exits(0);
    assert!(run.stderr.contains("`start_tls_on` in `inputs.STARTTLS` never matched"), "{run:?}");
}

#[test]
#[ignore = "needs openssl and Python"]
fn certificates_are_checked_unless_the_pipeline_says_otherwise() {
    let sandbox = certified(&["https_server.py"]);
    self_signed(&sandbox, "own", "localhost");
    self_signed(&sandbox, "twin", "localhost");
    signed(&sandbox, "expired", NAMES, -1);
    let ask = |server: &str, tls: Value| {
        let command = format!("python3 https_server.py {{port}} {server}");
        let oracle = json!({
            "kind": "http", "tls": tls, "inputs": { "GET": {} },
            "server": { "command": Vec::from_iter(command.split(' ')) },
        });
        sandbox.write("pipeline.json", pipeline(oracle).to_string());
        sandbox.surmise(&["query", "pipeline.json", "GET GET"])
    };
    for (server, tls) in [
        ("server", json!({ "ca": "ca.pem" })),
        ("own", json!({ "ca": "own.pem", "name": "localhost" })),
        ("client", json!({ "insecure": true })),
        ("expired", json!({ "insecure": true })),
        (
            "server ca.pem",
            json!({ "ca": "ca.pem", "certificate": "client.pem", "key": "client.key" }),
        ),
    ] {
        assert_eq!(ask(server, tls).exits(0).stdout.matches("output    200").count(), 2);
    }
    for (server, tls, status, cause) in [
        ("server", json!({}), 1, "no trusted authority"),
        ("server", json!({ "ca": "own.pem" }), 1, "no trusted authority"),
        ("twin", json!({ "ca": "own.pem", "name": "localhost" }), 1, "no trusted authority"),
        ("server", json!({ "ca": "ca.pem", "name": "server" }), 1, "tls.name"),
        ("own", json!({ "ca": "own.pem", "name": "other" }), 1, "tls.name"),
        ("expired", json!({ "ca": "ca.pem" }), 1, "certificate is refused"),
        ("server", json!({ "ca": "server.key" }), 2, "holds no certificate"),
        ("server", json!({ "certificate": "server.pem", "key": "own.key" }), 2, "is not that of"),
    ] {
        ask(server, tls).fails(status, &[cause]);
    }
}
