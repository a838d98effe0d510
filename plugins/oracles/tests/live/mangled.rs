//! The `http` oracle on damaged replies and damaged options.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{LazyLock, Mutex};

use proptest::prelude::*;
use serde_json::{Value, json};
use surmise_sdk::testing::TestHost;
use surmise_sdk::{ErrorKind, Oracle};

use crate::{ask, assert_says, build};

const REPLIES: [&str; 3] = [
    "HTTP/1.1 200 OK\r\nSet-Cookie: id=\"a1\"; Path=/; Max-Age=99\r\nContent-Length: 27\r\n\r\n{\"a\":[1.10,{\"a\":\"\\u00e9\"}]}",
    "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 X\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n9;x\r\nv=\"&#x41;\r\n1\r\n\"\r\n0\r\nA: b\r\n\r\n",
    "HTTP/1.0 302 Found\r\nLocation: /a?v=1\r\nSet-Cookie: id=; Domain=a; Expires=Thu, 01 Jan 1970 00:00:00 GMT\r\n\r\nv=\"b\"",
];

/// What the server says next, before it hangs up.
static REPLY: Mutex<Vec<u8>> = Mutex::new(Vec::new());

static ORACLE: LazyLock<Box<dyn Oracle>> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _gone = stream.write_all(&REPLY.lock().unwrap());
        }
    });
    let capture = json!({ "c": { "cookie": "id" }, "j": { "json": "$..a[0]" }, "v": { "pattern": "v=\"(.*)\"" } });
    let options = json!({
        "kind": "http", "url": url, "variables": { "c": "", "j": "", "v": "" },
        "inputs": { "A": { "capture": capture } },
        "rules": [{ "header": "Location", "output": "${status} ${1}" }, { "json": "$.a[1].a", "output": "${status} ${1}" }],
    });
    build(options, json!({})).unwrap()
});

fn mangled(texts: &'static [&str], bytes: &'static [u8]) -> impl Strategy<Value = Vec<u8>> {
    let inserted = prop::collection::vec(prop::sample::select(bytes), 0..3);
    let edits = prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, inserted), 1..5);
    (prop::sample::select(texts), edits).prop_map(|(text, edits)| {
        let mut text = Vec::from(text);
        for (place, removed, inserted) in edits {
            let start = place.index(text.len() + 1);
            text.splice(start..text.len().min(start + removed), inserted);
        }
        text
    })
}

/// No session is opened on these, so nothing is sent.
fn with_option(key: &str, value: Value) -> surmise_sdk::Result<Box<dyn Oracle>> {
    static HOST: LazyLock<TestHost> = LazyLock::new(|| TestHost::new([surmise_oracles::module()]));
    let mut options = json!({ "kind": "http", "url": "http://127.0.0.1:1", "variables": { "v": "" }, "inputs": { "A": {} } });
    options[key] = value;
    HOST.oracle(&options)
}

#[test]
fn a_json_path_may_nest_only_so_deep() {
    let with_path = |path: String| with_option("rules", json!([{ "json": path, "output": "x" }]));
    for (open, close) in [("[?@", "]"), ("[?(@", ")]"), ("[?@['\\']']", "]")] {
        let nested = |depth| format!("${}{}", open.repeat(depth), close.repeat(depth));
        with_path(nested(5)).unwrap();
        assert_says(&with_path(nested(100_000)).err().unwrap(), "more than 10 brackets");
    }
    with_path(format!("$['{}']{}", "[(".repeat(20), "[0]".repeat(20))).unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_reply_gives_its_status_or_is_blamed_on_the_server(reply in mangled(&REPLIES, b"\r\n :;=\"&#-019f[{\0\xff")) {
        *REPLY.lock().unwrap() = reply;
        match ask(&mut *ORACLE.open(0).unwrap(), "A") {
            Ok(output) => prop_assert!(output.bytes().take(3).all(|byte| byte.is_ascii_digit()), "{}", output),
            Err(error) => {
                let causes = ["is malformed HTTP", "hung up in the middle", "has more than"];
                prop_assert!(causes.iter().any(|cause| error.message().contains(cause)), "{}", error);
            }
        }
    }

    #[test]
    fn a_damaged_option_is_taken_or_refused_by_name(
        url in mangled(&["http://127.0.0.1:1/api/", "http://[::1]:1"], b"/:@?#[]%{}01 "),
        path in mangled(&["/a/${var:v}/%41?b=c#d"], b"/:?#%${}v \n"),
        json in mangled(&["$.a[0,-1:2:1]..['b\\u0041'][?@.c > 1e1 && match(@.d, 'e')]"], b"$@.[]()?*:,'\\!-09"),
    ) {
        let [url, path, json] = [url, path, json].map(|bytes| String::from_utf8(bytes).unwrap());
        for (key, value) in [("url", json!(url)), ("inputs", json!({ "A": { "path": path } })), ("rules", json!([{ "json": json, "output": "x" }]))] {
            if let Err(error) = with_option(key, value) {
                prop_assert!(error.kind() == ErrorKind::Invalid && error.option().contains(&key.into()), "{}", error);
            }
        }
    }
}
