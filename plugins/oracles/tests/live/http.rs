use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use surmise_sdk::{ErrorKind, Oracle, Result, Session};

use crate::{ask, assert_says, build};

/// Sends back what follows `/say?` in the target, with `|` for a line end. Any other request is the body of its reply.
fn serve(mut stream: &TcpStream, connection: usize) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let mut request = String::new();
        while !request.ends_with("\r\n\r\n") {
            if reader.read_line(&mut request)? == 0 {
                return Ok(());
            }
        }
        let length =
            request.lines().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
        (&mut reader).take(length.unwrap_or(0)).read_to_string(&mut request)?;
        let target = percent_encoding::percent_decode_str(request.split(' ').nth(1).unwrap());
        let target = target.decode_utf8_lossy();
        let ok =
            |body: &str| format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        match target.split_once('?').unwrap_or((&target, "")) {
            ("/say", raw) => stream.write_all(raw.replace('|', "\r\n").as_bytes())?,
            ("/last", raw) => return stream.write_all(raw.replace('|', "\r\n").as_bytes()),
            ("/connection", _) => stream.write_all(ok(&connection.to_string()).as_bytes())?,
            ("/repeat", raw) => {
                let (start, piece) = raw.split_once('*').unwrap();
                stream.write_all(start.replace('|', "\r\n").as_bytes())?;
                loop {
                    stream.write_all(piece.replace('|', "\r\n").as_bytes())?;
                    thread::sleep(Duration::from_micros(100));
                }
            }
            _ => stream.write_all(ok(&request).as_bytes())?,
        }
    }
}

fn base() -> Value {
    json!({ "kind": "http", "url": "http://127.0.0.1:1", "variables": { "v": "none", "n": 0 }, "inputs": { "A": {} } })
}

fn open(options: Value) -> Box<dyn Session> {
    oracle(options).open(0).unwrap()
}

fn oracle(mut options: Value) -> Box<dyn Oracle> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    options["url"] = format!("http://{}", listener.local_addr().unwrap()).into();
    thread::spawn(move || {
        for (connection, stream) in listener.incoming().flatten().enumerate() {
            thread::spawn(move || serve(&stream, connection));
        }
    });
    build(base(), options).unwrap()
}

/// A request that is answered with these headers and this body.
fn says(status: u16, headers: &str, body: &str) -> Value {
    let reply = format!("HTTP/1.1 {status} X|{headers}Content-Length: {}||{body}", body.len());
    json!({ "path": format!("/say?{}", percent_encoding::utf8_percent_encode(&reply, percent_encoding::NON_ALPHANUMERIC)) })
}

fn with(mut request: Value, key: &str, value: Value) -> Value {
    request[key] = value;
    request
}

fn sent(session: &dyn Session) -> String {
    session.last_exchange().unwrap().sent
}

fn reply_to(path: &str, more: Value) -> Result<String> {
    let options = with(more, "inputs", json!({ "A": { "path": path } }));
    ask(
        &mut *open(with(
            options,
            "rules",
            json!([{ "pattern": "(.+)", "output": "${status}:$1" }]),
        )),
        "A",
    )
}

#[test]
fn a_value_is_encoded_for_its_place() {
    let get = says(200, "", r#"{"a": "x/../y?z=1&w #\"<é", "n": 7}"#);
    let get = with(get, "capture", json!({ "v": { "json": "$.a" }, "n": { "json": "$.n" } }));
    let typed =
        |kind: &str, body: &str| json!({ "headers": { "content-type": kind }, "body": body });
    let encoded = "x%2F..%2Fy%3Fz%3D1%26w%20%23%22%3C%C3%A9";
    for (request, expected) in [
        (
            json!({ "path": "/a b/${var:v}?q=${var:v}", "query": { "r s": "${var:n}" } }),
            format!("GET /a%20b/{encoded}?q={encoded}&r%20s=7 HTTP/1.1\n"),
        ),
        (
            json!({ "method": "PURGE", "form": { "f": "+${var:v}", "g": ["1", "2"] } }),
            format!("\nf=%2B{encoded}&g=1&g=2"),
        ),
        (
            json!({ "json": { "a": ["${var:v}", "${var:n}", "#${var:n}", "$${var:n}"] } }),
            r##"{"a":["x/../y?z=1&w #\"<é",7,"#7","${var:n}"]}"##.into(),
        ),
        (
            typed("application/ld+json; charset=utf-8", r#""${var:v}""#),
            r#""x/../y?z=1&w #\"<é""#.into(),
        ),
        (typed("text/xml", "<a>${var:v}</a>"), "<a>x/../y?z=1&amp;w #&quot;&lt;é</a>".into()),
        (
            json!({ "headers": { "X-Token": "a ${var:v}" } }),
            "\nX-Token: a x/../y?z=1&w #\"<é\n".into(),
        ),
    ] {
        let mut session = open(json!({ "inputs": { "GET": get, "USE": request } }));
        assert_eq!(ask(&mut *session, "GET USE").unwrap(), "200 200");
        assert!(sent(&*session).contains(&expected), "{expected} is not in {}", sent(&*session));
    }
}

#[test]
fn a_line_break_in_a_header_is_an_error_that_keeps_the_value_to_itself() {
    let get = with(
        says(200, "", r#"{"a": "secret\r\nX: 1"}"#),
        "capture",
        json!({ "v": { "json": "$.a" } }),
    );
    let inputs = json!({ "GET": get, "USE": { "headers": { "X-Token": "${var:v}" } } });
    let error = ask(&mut *open(json!({ "inputs": inputs })), "GET USE").unwrap_err();
    assert_says(&error, "`v` holds a line break");
    assert!(!error.message().contains("secret"));
}

#[test]
fn captures_look_in_json_headers_cookies_and_pages() {
    let headers = "Content-Type: text/html|Link: a|Link: id=12|Set-Cookie: s=\"abc\"; Path=/x|";
    let page = says(200, headers, r#"<input value="a&#43;b&amp;">"#);
    for (request, capture, value) in [
        (&page, json!({ "pattern": r#"value="(.*?)""# }), "a+b&"),
        (&page, json!({ "header": "link", "pattern": r"id=(\d+)" }), "12"),
        (&page, json!({ "header": "LINK", "pattern": r"\d" }), "1"),
        (&page, json!({ "cookie": "s" }), "abc"),
        (&page, json!({ "cookie": "t" }), "none"),
        (&page, json!({ "json": "$.a" }), "none"),
        (&says(200, "", r#"{"a": null}"#), json!({ "json": "$.a" }), "none"),
        (
            &says(201, "", r#"[{"k": 1, "id": "&amp;"}]"#),
            json!({ "json": "$[?@.k==1].id" }),
            "&amp;",
        ),
    ] {
        let input = with(request.clone(), "capture", json!({ "v": capture }));
        let mut session = open(json!({ "inputs": { "A": input } }));
        ask(&mut *session, "A").unwrap();
        let details = session.last_exchange().unwrap().details;
        assert!(details.iter().any(|(_, text)| *text == format!("v = {value}")), "{details:?}");
    }
}

#[test]
fn each_client_has_a_jar_that_a_reset_empties() {
    let set = says(
        200,
        "Set-Cookie: s=1|Set-Cookie: deep=2; Path=/deep|Set-Cookie: far=3; Domain=example.test|Set-Cookie: odd=4; Domain=éA.test|",
        "",
    );
    let inputs = json!({
        "SET": with(set, "client", "a".into()),
        "END": with(says(200, "Set-Cookie: s=; Max-Age=0|", ""), "client", "a".into()),
        "A": { "client": "a" }, "DEEP": { "client": "a", "path": "/deep/x" }, "B": { "client": "b" },
        "OWN": { "client": "a", "path": "/deep", "headers": { "Cookie": "s=9" } },
    });
    let rules = json!([{ "pattern": r"Cookie: (.*?)\r", "output": "[$1]" }]);
    let mut session = open(json!({ "inputs": inputs, "rules": rules }));
    assert_eq!(
        ask(&mut *session, "SET A B DEEP OWN END A DEEP").unwrap(),
        "200 [s=1] 200 [deep=2; s=1] [s=9; deep=2] 200 200 [deep=2]"
    );
    assert_eq!(ask(&mut *session, "DEEP").unwrap(), "200");
}

#[test]
fn rules_look_at_the_status_a_header_or_the_body() {
    let inputs = json!({
        "MOVE": says(302, "Location: http://example.test/login?next=1|", ""), "GONE": says(410, "", ""),
        "JSON": says(422, "", r#"{"code": "taken"}"#), "TEXT": says(200, "", "Welcome"), "SAME": says(200, "", "Welcome"),
    });
    let rules = json!([
        { "status": [301, 302], "header": "Location", "pattern": r"/(\w+)\?", "output": "to_$1" },
        { "json": "$.code", "output": "${status}_$1" },
        { "status": "4XX", "output": "refused" },
        { "pattern": "^Wel", "inputs": ["TEXT"], "output": "in" },
    ]);
    let found =
        ask(&mut *open(json!({ "inputs": inputs, "rules": rules })), "MOVE GONE JSON TEXT SAME");
    assert_eq!(found.unwrap(), "to_login refused 422_taken in 200");
}

#[test]
fn every_way_to_end_a_body_is_read() {
    for (path, output) in [
        ("/say?HTTP/1.1 200 OK|Transfer-Encoding: chunked||2;x=y|ab|1|c|0|T: 1||", "200:abc"),
        ("/last?HTTP/1.0 200 OK||abc", "200:abc"),
        ("/say?HTTP/1.1 103 Early||HTTP/1.1 100 Continue||HTTP/1.1 204 None||", "204"),
        ("/say?HTTP/1.1 304 Same|Content-Length: 5||", "304"),
        ("/last?", "CLOSED"),
    ] {
        assert_eq!(reply_to(path, json!({})).unwrap(), output, "{path}");
    }
    let head =
        json!({ "A": { "method": "HEAD", "path": "/say?HTTP/1.1 200 OK|Content-Length: 9||" } });
    assert_eq!(ask(&mut *open(json!({ "inputs": head })), "A A").unwrap(), "200 200");
}

#[test]
fn a_bad_reply_ends_with_its_cause() {
    let (slow, small) = (json!({ "timeout_ms": 100 }), json!({ "max_reply_bytes": 2000 }));
    for (path, limit, cause) in [
        ("/say?", &slow, "did not reply within 100 ms"),
        ("/repeat?HTTP/1.1 200 OK||*x", &slow, "did not finish its reply"),
        ("/repeat?*HTTP/1.1 100 Continue||", &small, "more than 2000 bytes"),
        (
            "/repeat?HTTP/1.1 200 OK|Transfer-Encoding: chunked||*4|abcd|",
            &small,
            "more than 2000 bytes",
        ),
        ("/repeat?HTTP/1.1 200 OK|X: *abcdefgh", &small, "more than 2000 bytes"),
        ("/say?HTTP/1.1 200 OK|Content-Length: 99999999999||", &small, "more than 2000 bytes"),
        ("/say?220 mail|", &small, "starts `220 mail` is malformed"),
        ("/say?HTTP/1.1 200 OK|Content-Length: many||", &small, "malformed"),
        ("/say?HTTP/1.1 200 OK|Transfer-Encoding: chunked||zz|", &small, "malformed"),
        ("/last?HTTP/1.1 200 OK|Content-Length: 9||abc", &small, "middle of its reply's body"),
        ("/last?HTTP/1.1 200 OK|Con", &small, "middle of its reply's headers"),
        ("/last?HTTP/1.1 200 OK|Content-Encoding: gzip||abc", &small, "compressed"),
    ] {
        assert_says(&reply_to(path, limit.clone()).unwrap_err(), cause);
    }
}

#[test]
fn a_connection_is_kept_and_no_request_is_sent_twice() {
    let inputs = json!({
        "WHICH": { "path": "/connection" }, "OTHER": { "path": "/connection", "client": "b" }, "DROP": { "path": "/last" },
        "CLOSE": says(200, "Connection: close|", ""),
    });
    let mut session =
        open(json!({ "inputs": inputs, "rules": [{ "pattern": "(.+)", "output": "$1" }] }));
    assert_eq!(ask(&mut *session, "WHICH OTHER").unwrap(), "0 0");
    assert_eq!(ask(&mut *session, "WHICH CLOSE WHICH").unwrap(), "0 200 1");
    assert_eq!(ask(&mut *session, "DROP").unwrap_err().kind(), ErrorKind::Lost);
    assert_eq!(ask(&mut *session, "WHICH DROP WHICH").unwrap(), "2 CLOSED 4");
}

#[test]
fn mistakes_in_the_options_are_blamed() {
    let input = |request: Value| json!({ "inputs": { "A": request } });
    for (options, key) in [
        (json!({ "url": "localhost:80" }), "url"),
        (json!({ "url": "http://a:b@localhost" }), "url"),
        (json!({ "url": "http://localhost:{port}" }), "url"),
        (json!({ "tls": {} }), "tls"),
        (json!({ "reset": { "restart": true } }), "reset.restart"),
        (json!({ "rules": [{ "status": "40" }] }), "rules.0.status"),
        (json!({ "rules": [{ "inputs": ["B"] }] }), "rules.0.inputs.0"),
        (input(json!({ "path": "http://example.test/" })), "inputs.A.path"),
        (input(json!({ "path": "${var:v}" })), "inputs.A.path"),
        (input(json!({ "method": "GET /" })), "inputs.A.method"),
        (input(json!({ "headers": { "X": "a\nb" } })), "inputs.A.headers.X"),
        (input(json!({ "headers": { "content-length": "1" } })), "inputs.A.headers.content-length"),
        (input(json!({ "json": { "a": ["${var:w}"] } })), "inputs.A.json.a.0"),
        (input(json!({ "json": 1, "body": "" })), "inputs.A"),
        (input(json!({ "capture": { "w": {} } })), "inputs.A.capture.w"),
        (input(json!({ "capture": { "v": { "json": "id" } } })), "inputs.A.capture.v.json"),
    ] {
        assert_eq!(build(base(), options).err().unwrap().option().join("."), key);
    }
}

#[test]
fn a_json_number_keeps_all_its_digits() {
    for number in ["12345678901234567890123", "1.10"] {
        let gives = with(
            says(200, "", &format!(r#"{{"a":[{{"id":{number}}}]}}"#)),
            "capture",
            json!({ "n": { "json": "$..id" } }),
        );
        let mut session =
            open(json!({ "inputs": { "A": gives, "B": { "json": { "id": "${var:n}" } } } }));
        ask(&mut *session, "A B").unwrap();
        assert!(sent(&*session).ends_with(&format!(r#"{{"id":{number}}}"#)), "{}", sent(&*session));
    }
}

#[test]
fn hidden_values_do_not_merge_states_in_silence() {
    let says = |state| {
        with(
            says(200, "", &format!(r#"{{"state":"{state}"}}"#)),
            "capture",
            json!({ "v": { "json": "$.state" } }),
        )
    };
    let run = |variable: Value| {
        let rules =
            json!([{ "json": "$.State", "output": "x" }, { "json": "$.state", "output": "${1}" }]);
        let oracle = oracle(
            json!({ "inputs": { "A": says("open"), "B": says("paid") }, "variables": { "v": variable }, "rules": rules }),
        );
        let mut session = oracle.open(0).unwrap();
        let outputs = (0..5).map(|_| ask(&mut *session, "A B").unwrap()).last().unwrap();
        (outputs, oracle.review(&[]).unwrap())
    };
    let (outputs, warnings) = run("none".into());
    assert_eq!(outputs, "${var:v} ${var:v}");
    assert!(
        warnings[0].contains("never found `$.State`") && warnings[1].contains("shown = true"),
        "{warnings:?}"
    );
    let (outputs, warnings) = run(json!({ "first": "none", "shown": true }));
    assert_eq!((outputs.as_str(), warnings.len()), ("open paid", 1));
}

#[test]
fn an_earlier_value_is_told_from_the_current_one() {
    let gives = |token| with(says(201, "", token), "capture", json!({ "v": {} }));
    let inputs = json!({ "A": gives("first-token"), "B": gives("second-token"), "C": says(200, "", "first-token") });
    let mut session = open(
        json!({ "inputs": inputs, "rules": [{ "status": 200, "pattern": "(.*)", "output": "${1}" }] }),
    );
    assert_eq!(
        ask(&mut *session, "A C B C A C").unwrap(),
        "201 ${var:v} 201 ${old:v} 201 ${var:v}"
    );
}
