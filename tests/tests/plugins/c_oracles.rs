use std::process::Command;

use serde_json::{Value, json};
use surmise_tests::{Outcome, Sandbox, repository};

fn compile(sandbox: &Sandbox, source: &str) {
    compile_on(HEADERS[0], sandbox, source);
}

/// Builds `source` as `oracle.so`, with the header in this folder.
fn compile_on(header: &str, sandbox: &Sandbox, source: &str) {
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-Wall", "-Werror", "-I"]).arg(repository().join(header));
    cc.arg(sandbox.write("oracle.c", source)).arg("-o").arg(sandbox.path("oracle.so"));
    Outcome::from(cc.output().unwrap()).exits(0);
}

const ACCEPTOR: &str = r#"
#include <stdio.h>
#include <string.h>
#include "surmise.h"
static int create(const surmise_context *context, void **session, char *text, size_t capacity) {
  if (strstr(context->options, "\"wait\":true")) {
    while (!context->cancelled(context)) {}
    return SURMISE_FAILED;
  }
  if (!strstr(context->options, "true")) return SURMISE_OK;
  snprintf(text, capacity, "told to fail in %s", context->folder);
  return SURMISE_FAILED;
}
static void destroy(void *session) {}
static int accepts(void *session, const char *word, size_t length, int *accepted, char *text, size_t capacity) {
  *accepted = length > 0 && word[length - 1] >= '0' && word[length - 1] <= '9';
  return SURMISE_OK;
}
static const surmise_oracle table = {
  .abi = SURMISE_ABI, .size = sizeof table, .name = "ends-in-digit",
  .options_schema = "{\"type\": \"object\", \"properties\": {\"fail\": {\"type\": \"boolean\"},"
    "\"wait\": {\"x-surmise-identity\": false}}}",
  .create = create, .destroy = destroy, .accepts = accepts,
};
const surmise_oracle *surmise_oracle_table(void) { return &table; }
"#;

#[test]
fn the_example_builds_with_the_command_in_its_pipeline() {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "c-oracle"]).exits(0);
    let pipeline = sandbox.read("pipeline.toml");
    let arguments =
        pipeline.lines().find_map(|line| line.strip_prefix("#   cc ")).unwrap().split(' ');
    Outcome::from(
        Command::new("cc").args(arguments).current_dir(sandbox.path("")).output().unwrap(),
    )
    .exits(0);
    assert_eq!(
        sandbox.surmise(&["run", "pipeline.toml", "--json", "--set", "workers=2"]).exits(0).json()
            ["states"],
        4
    );
    let answers = sandbox
        .surmise_with_input(
            &["eval", "out/pipeline/model.json"],
            r#"["1", "1", "2", "2", "handle"]"#,
        )
        .json();
    assert_eq!(answers[4], "opens");
    assert!(
        sandbox.surmise(&["plugins", "test", "c-oracle/lock.so"]).exits(0).stdout.starts_with("ok")
    );
}

#[test]
fn an_acceptor_is_learned_and_its_options_are_checked() {
    let sandbox = Sandbox::new();
    compile(&sandbox, ACCEPTOR);
    let pipeline = json!({ "pipeline": "learn", "plugins": ["oracle.so"], "oracle": { "kind": "ends-in-digit" }, "algebra": { "max": 127 } });
    sandbox.run(&pipeline, &["--set", "oracle.fial=true"]).fails(2, &["did you mean `fail`?"]);
    sandbox
        .run(&pipeline, &["--set", "oracle.fail=true"])
        .fails(1, &["oracle `ends-in-digit`: told to fail in ."]);
    sandbox.run(&pipeline, &["--set", "oracle.wait=true", "--set", "limits.seconds=1"]).exits(4);
    assert_eq!(sandbox.run(&pipeline, &[]).exits(0).json()["states"], 2);
    sandbox.run(&pipeline, &["--resume", "--set", "oracle.wait=false"]).exits(0);
    sandbox.run(&pipeline, &["--resume", "--set", "oracle.fail=false"]).fails(2, &["journal"]);
    let verdicts = sandbox
        .surmise_with_input(&["eval", "out/model.json"], "\"a\\u00009\"\n\"9:\"\n\"/\"\n\"0\"")
        .json_lines();
    assert_eq!(verdicts, [true, false, false, true]);
}

/// A labeller, or with `BANK` defined a Mealy system with arguments.
const APPENDED: &str = include_str!("../../plugins/frozen-1-4/c/appended.c");

/// Today's header, and that of plugin API 1.4.0.
const HEADERS: [&str; 2] = ["plugin-api/include", "tests/plugins/frozen-1-4/c"];

fn appended(key: &str, table: Value) -> Value {
    json!({ "pipeline": "learn", "plugins": ["oracle.so"], "oracle": { "kind": "appended" }, key: table })
}

#[test]
fn a_labeller_is_learned() {
    for header in HEADERS {
        let sandbox = Sandbox::new();
        compile_on(header, &sandbox, APPENDED);
        sandbox.run(&appended("algebra", json!({ "max": 127 })), &[]).exits(0);
        let labels =
            sandbox.surmise_with_input(&["eval", "out/model.json"], "\"\"\n09\n\"1\\u0000\"");
        assert_eq!(labels.json_lines(), ["EMPTY", "INT", "ERROR"]);
    }
}

#[test]
fn a_system_with_arguments_is_learned() {
    for header in HEADERS {
        let sandbox = Sandbox::new();
        compile_on(header, &sandbox, &format!("#define BANK\n{APPENDED}"));
        let amount = json!({ "kind": "intervals", "domain": "int", "min": 0, "max": 1000 });
        sandbox.run(&appended("arguments", json!({ "PAY": { "amount": amount } })), &[]).exits(0);
        let pay = |amount| json!({ "input": "PAY", "arguments": { "amount": amount } });
        let word = json!([pay(500), pay(501), "PING"]).to_string();
        let outputs = sandbox.surmise_with_input(&["eval", "out/model.json"], &word);
        assert_eq!(outputs.json(), json!(["PAID", "REFUSED", "{}"]));
    }
}

#[test]
fn nothing_is_read_past_the_end_of_a_table_from_release_1() {
    for (prefix, cause) in [("", "`accepts` is NULL"), ("#define BANK\n", "`step` is NULL")] {
        let sandbox = Sandbox::new();
        let source = APPENDED.replace("sizeof table", "offsetof(surmise_oracle, step_with)");
        compile(&sandbox, &format!("{prefix}{source}"));
        sandbox.surmise(&["plugins", "list", "--plugin", "oracle.so"]).fails(2, &[cause]);
    }
}

#[test]
fn a_bad_table_is_refused() {
    for (old, new, cause) in [
        (".abi = SURMISE_ABI", ".abi = 9", "C ABI 9"),
        (".size = sizeof table", ".size = 8", "`size` is 8"),
        (".name = \"ends-in-digit\"", ".name = 0", "`name` is NULL"),
        (".accepts = accepts", ".accepts = 0 ? accepts : 0", "`accepts` is NULL"),
        ("return &table", "return 0 ? &table : 0", "returned NULL"),
        (
            "void *session) {}",
            "void *session) { extern void nowhere(void); nowhere(); }",
            "undefined symbol: nowhere",
        ),
        ("*surmise_oracle_table", "*another_function", "not a Surmise plugin"),
    ] {
        let sandbox = Sandbox::new();
        compile(&sandbox, &ACCEPTOR.replace(old, new));
        sandbox
            .surmise(&["plugins", "list", "--plugin", "oracle.so"])
            .fails(2, &["oracle.so", cause]);
    }
}
