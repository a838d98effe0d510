use std::fs;

use serde_json::{Value, json};
use surmise_tests::{Outcome, PLUGINS, Sandbox, library};

use crate::{library_path, quickstart_oracle};

fn source_of(listing: Outcome, kind: &str) -> Option<Value> {
    listing
        .exits(0)
        .json()
        .as_array()
        .unwrap()
        .iter()
        .find(|entry| entry["kind"] == kind)
        .map(|entry| entry["source"].clone())
}

#[test]
fn loaded_libraries_learn_what_the_built_ins_do() {
    let sandbox = Sandbox::new();
    let pipeline = json!({ "pipeline": "learn", "oracle": quickstart_oracle(), "equivalence": { "kind": "random-wp" } });
    let built_in = sandbox.run(&pipeline, &[]).exits(0).json();
    let model = sandbox.read("out/model.json");
    let loaded = sandbox
        .run(&pipeline, &["--no-builtins", "--plugin", sandbox.plugin_folder()])
        .exits(0)
        .json();
    assert_eq!((&loaded["symbols"], sandbox.read("out/model.json")), (&built_in["symbols"], model));
    sandbox.run(&pipeline, &["--no-builtins"]).fails(2, &["unknown oracle `model`", "--plugin"]);
}

#[test]
fn libraries_come_from_the_search_path_and_the_user_folder_but_not_the_current_one() {
    let sandbox = Sandbox::new();
    let list = |search_path: &str| {
        Outcome::from(
            sandbox
                .command(&["plugins", "list", "--json"])
                .env("SURMISE_PLUGIN_PATH", search_path)
                .output()
                .unwrap(),
        )
    };
    let here = sandbox.write("here.so", fs::read(library("frozen")).unwrap());
    assert_eq!(source_of(list("::missing"), "counter"), None);
    assert_eq!(source_of(list("missing:."), "counter"), Some(json!(here.canonicalize().unwrap())));
    let installed = sandbox.write("user-data/surmise/plugins/mine.so", fs::read(&here).unwrap());
    assert_eq!(source_of(list(""), "counter"), Some(json!(installed.canonicalize().unwrap())));
    list(".").fails(2, &["oracle `counter` is also offered by", "here.so", "mine.so"]);
}

#[test]
fn a_library_replaces_a_built_in_and_says_so() {
    let path = library_path("lsharp");
    let listing = Sandbox::new()
        .surmise(&["plugins", "list", "--json", "--plugin", &path, "--plugin", &path]);
    assert_eq!(listing.stderr.matches("replaces a built-in").count(), 1, "{}", listing.stderr);
    assert_eq!(
        source_of(listing, "lsharp"),
        Some(json!(library("lsharp").canonicalize().unwrap()))
    );
}

#[test]
fn a_bad_library_gets_one_clear_error() {
    let sandbox = Sandbox::new();
    let whole = fs::read(library("frozen")).unwrap();
    let refused = |content: &[u8], cause: &str| {
        sandbox.write("bad.so", content);
        let outcome = sandbox
            .surmise(&["plugins", "list", "--plugin", "bad.so"])
            .fails(2, &["bad.so", cause]);
        assert!(outcome.stderr.lines().count() <= 3, "{}", outcome.stderr);
    };
    refused(b"", "empty");
    refused(b"just some text", "not a shared library");
    for length in [5, 64, 4096, whole.len() / 2, whole.len() - 1] {
        refused(&whole[..length], "truncated");
    }
    refused(&fs::read(library("incompatible")).unwrap(), "plugin API version 2.0.0");
    sandbox
        .surmise(&["plugins", "list", "--plugin", "absent.so"])
        .fails(2, &["absent.so", "cannot find"]);
}

#[test]
fn a_library_s_spans_nest_in_the_host_s_log_with_typed_fields() {
    let pipeline = json!({ "pipeline": "learn", "plugins": [library("faulty")], "oracle": { "kind": "faulty", "fault": "none" }, "known_states": 3 });
    let outcome = Sandbox::new().run(&pipeline, &["--log-format", "json", "-vv"]).exits(0);
    let records: Vec<Value> =
        outcome.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let connected =
        records.iter().find(|record| record["fields"]["message"] == "connected").unwrap();
    assert_eq!(
        connected["fields"],
        json!({ "message": "connected", "port": -7, "secure": true, "host": "here" })
    );
    assert_eq!(connected["span"], json!({ "name": "connect", "worker": 0, "ratio": 0.5 }));
    let names: Vec<&Value> =
        connected["spans"].as_array().unwrap().iter().map(|span| &span["name"]).collect();
    assert_eq!(names, ["run", "round", "learning", "connect"]);
    let resets = records.iter().filter(|record| {
        record["fields"]["message"] == "query" && record["fields"]["reset"] == true
    });
    assert_eq!(outcome.json()["queries"], resets.count());
}

#[test]
fn every_first_party_library_passes_the_conformance_kit() {
    for plugin in PLUGINS {
        let outcome = Sandbox::new().surmise(&["plugins", "test", &library_path(plugin)]).exits(0);
        // Oracles for real systems have no options that work everywhere.
        assert!(outcome.stdout.starts_with("ok") || plugin == "oracles", "{}", outcome.stdout);
        assert!(
            outcome.stdout.ends_with(" 0 skipped\n") || plugin == "oracles",
            "{}",
            outcome.stdout
        );
    }
    let sandbox = Sandbox::new();
    sandbox.write(
        "model.json",
        json!({ "pipeline": "learn", "oracle": quickstart_oracle() }).to_string(),
    );
    let outcome = sandbox
        .surmise(&["plugins", "test", &library_path("oracles"), "--pipeline", "model.json"])
        .exits(0);
    assert!(outcome.stdout.contains(r#"ok      oracle {"kind":"model""#), "{}", outcome.stdout);
}
