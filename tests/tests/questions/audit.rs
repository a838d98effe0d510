//! `audit` and `find` on saved models.

use serde_json::{Value, json};
use surmise_tests::Sandbox;

use crate::{PASSWORD_FIRST, logins};

#[test]
fn a_violation_is_shown_step_by_step() {
    let sandbox = logins();
    let audit = |model| sandbox.surmise(&["audit", model, "--property", PASSWORD_FIRST]);
    assert!(audit("right.dot").exits(0).stdout.starts_with("holds"));
    let shown = audit("faulty.dot").exits(3).stdout;
    assert!(
        shown.ends_with("1  NAME  -> ok\n     2  NAME  -> ok\n     3  CODE  -> welcome\n"),
        "{shown}"
    );
}

#[test]
fn a_file_of_properties_may_be_a_pipeline_whose_secrets_are_not_at_hand() {
    let sandbox = logins();
    let text = format!(
        "oracle.password = '${{env:NOT_SET}}'\n[properties]\nz = '{PASSWORD_FIRST}'\n\
         a = 'always(input(\"NAME\") and output(\"files\") implies false)'\n"
    );
    sandbox.write("p.toml", text);
    let found = sandbox
        .surmise(&["audit", "faulty.dot", "--properties", "p.toml", "--json"])
        .exits(3)
        .json();
    let row = |it: &Value| json!([it["name"], it["holds"], it["vacuous"], it["word"]]);
    assert_eq!(
        Value::from_iter(found["properties"].as_array().unwrap().iter().map(row)),
        json!([["z", false, false, ["NAME", "NAME", "CODE"]], ["a", true, true, null]])
    );
    assert_eq!(found["shortcuts"], json!([]));
    sandbox.write("p.toml", "[properties]\n\nbad = 'always(input(\"NAME\") and)'");
    sandbox
        .surmise(&["audit", "right.dot", "--properties", "p.toml"])
        .fails(2, &["p.toml:3", "found `)`"]);
}

#[test]
fn slips_in_a_formula_are_named() {
    let sandbox = logins();
    for (formula, status, phrase) in [
        (r#"always(once input("PASSS"))"#, 2, "did you mean `PASS`?"),
        (r#"always(not output("welcom"))"#, 0, "did you mean `welcome`?"),
        ("always(not input(/^pass/))", 0, "no input of the model matches /^pass/"),
        ("always(not input(/(/))", 2, "invalid pattern"),
        (r#"always input("NAME") implies output("ok")"#, 2, "put all of it inside"),
        (r#"always(input("NAME") implies eventually output("ok"))"#, 2, "look ahead"),
        (r#"always(not (once[40,40] input("NAME") and false))"#, 2, "the limit is 100,000 states"),
        (r#"always(once[5000,6000] true)"#, 2, "1024 steps back"),
    ] {
        sandbox.surmise(&["audit", "right.dot", "--property", formula]).fails(status, &[phrase]);
    }
    sandbox.surmise(&["audit", "right.dot"]).fails(2, &["--property"]);
}

#[test]
fn a_flow_finds_the_bypass_with_no_formula() {
    let sandbox = logins();
    let audit = |model| sandbox.surmise(&["audit", model, "--flow", "NAME PASS CODE", "--json"]);
    assert_eq!(audit("right.dot").exits(0).json()["shortcuts"], json!([]));
    let found = audit("faulty.dot").exits(3).json();
    let row = |it: &Value| json!([it["kind"], it["inputs"], it["word"]]);
    assert_eq!(
        Value::from_iter(found["shortcuts"].as_array().unwrap().iter().map(row)),
        json!([
            ["skipped", ["PASS"], ["NAME", "NAME", "CODE"]],
            ["swapped", ["NAME", "PASS"], ["PASS", "NAME", "NAME", "CODE"]],
        ])
    );
}

#[test]
fn find_looks_at_the_last_step() {
    let sandbox = logins();
    let query = r#"output(/^fil/) and historically not input("PASS")"#;
    let find =
        |model| sandbox.surmise(&["find", model, query, "--json"]).exits(0).json()["word"].clone();
    assert_eq!(
        [find("right.dot"), find("faulty.dot")],
        [Value::Null, json!(["NAME", "NAME", "CODE", "LIST"])]
    );
}

#[test]
fn find_looks_for_a_pattern_anywhere_in_an_acceptors_words() {
    let sandbox = Sandbox::new();
    let oracle = json!({ "kind": "regex", "pattern": r"[a-z]+@[^ @]+" });
    let algebra = json!({ "kind": "intervals", "max": 127 });
    sandbox
        .run(&json!({ "pipeline": "learn", "oracle": oracle, "algebra": algebra }), &[])
        .exits(0);
    let find =
        |more: &[&str]| sandbox.surmise(&[&["find", "out/model.json", "--json"], more].concat());
    for (query, word) in [
        (&[r"\n"][..], json!("a@\n")),
        (&["^.{5}$"], json!("aaa@a")),
        (&[r"^\d"], Value::Null),
        (&["@@"], Value::Null),
        (&["^[a-z]@.+$", "--rejected"], json!("a@@")),
    ] {
        assert_eq!(find(query).exits(0).json()["word"], word, "{query:?}");
    }
    find(&["é"]).fails(0, &["no word of the model's alphabet"]);
    find(&["a)|(b"]).fails(2, &["character 2"]);
    sandbox
        .surmise(&["audit", "out/model.json", "--property", PASSWORD_FIRST])
        .fails(2, &["surmise find"]);
}

#[test]
fn a_model_with_a_limit_on_length_is_searched_only_so_far() {
    let (sandbox, mut learn) = (logins(), crate::black_box("faulty.dot"));
    learn["limits"]["word_length"] = 3.into();
    sandbox.run(&learn, &[]).exits(0);
    let found = sandbox.surmise(&["find", "out/model.json", "s_prev s_prev s_prev true", "--json"]);
    assert_eq!(found.fails(0, &["longer than 3"]).json()["word"], Value::Null);
}
