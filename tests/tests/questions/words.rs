//! `sample`, `verify --words`, `diff --confirm`, and words as people type them.

use serde_json::{Value, json};
use surmise_tests::Sandbox;

use crate::{black_box, login, logins};

#[test]
fn a_suite_passes_on_its_own_system_and_fails_on_another() {
    let sandbox = logins();
    sandbox.write("suite", sandbox.surmise(&["sample", "right.dot", "--cover"]).exits(0).stdout);
    let verify = |system: &str| {
        sandbox.write("p.json", black_box(system).to_string());
        sandbox.surmise(&["verify", "p.json", "--words", "suite"])
    };
    assert!(verify("right.dot").exits(0).stdout.contains("as expected"));
    sandbox.write(
        "changed.dot",
        login(false).replace("checked [label=\"LIST/no", "checked [label=\"LIST/files"),
    );
    assert!(verify("changed.dot").exits(3).stdout.contains("\nsuite:"));
}

#[test]
fn bare_words_are_judged_by_the_model_or_else_recorded() {
    let sandbox = logins();
    sandbox.write("p.json", black_box("faulty.dot").to_string());
    sandbox.write("words", "\u{feff}NAME PASS\r\n\r\n[\"NAME\", \"NAME\", \"CODE\"]\r\n");
    let verify = |more: &[&str]| {
        sandbox.surmise(&[&["verify", "p.json", "--words", "words"], more].concat())
    };
    assert!(verify(&["right.dot"]).exits(3).stdout.contains("1 of 2 words.\nwords:3"));
    let recorded = verify(&[]).exits(0);
    assert_eq!(
        recorded.json_lines()[1],
        json!({ "word": ["NAME", "NAME", "CODE"], "answer": ["ok", "ok", "welcome"] })
    );
    sandbox.write("words", recorded.stdout);
    verify(&[]).exits(0);
    for (text, cause) in [
        (r#"{"word": ["NAME"], "answer": []}"#, "one string for each input"),
        (r#"{"answer": []}"#, "no `word`"),
        (r#"["NAME","#, "not JSON"),
        ("NAME PAS", "did you mean `PASS`"),
    ] {
        sandbox.write("words", format!("NAME\n{text}"));
        verify(&[]).fails(2, &[cause, "words:2"]);
    }
}

#[test]
fn random_samples_are_different_right_and_repeatable() {
    let (sandbox, pattern) = (logins(), r"-?[0-9]+(\.[0-9]{1,2})?");
    sandbox
        .run(
            &json!({ "pipeline": "learn", "oracle": { "kind": "regex", "pattern": pattern } }),
            &[],
        )
        .exits(0);
    let sample = |more: &[&str]| sandbox.surmise(&[&["sample"], more].concat()).exits(0);
    for (more, verdict) in [(&[][..], true), (&["--rejected"], false)] {
        let lines = sample(&[&["out/model.json", "--count", "50"], more].concat());
        let words: std::collections::HashSet<_> = lines.json_lines().into_iter().collect();
        assert!(words.len() == 50 && words.iter().all(|line| line["answer"] == verdict));
        sandbox.write("words", lines.stdout);
        sandbox.surmise(&["verify", "pipeline.json", "--words", "words"]).exits(0);
    }
    let cover = sample(&["out/model.json", "--cover"]).json_lines();
    for (word, answer) in [("-0", true), ("0.00", true), ("0.", false)] {
        assert!(cover.contains(&json!({ "word": word, "answer": answer })), "{word}: {cover:?}");
    }
    let [one, again, other] =
        ["1", "1", "2"].map(|seed| sample(&["right.dot", "--seed", seed]).stdout);
    assert!(one == again && one != other && one.lines().count() == 10);
}

#[test]
fn eval_takes_words_as_query_does() {
    let sandbox = logins();
    let lines = "NAME PASS\nNAME, CODE\n[\"LIST\"]\n{\"word\": [\"NAME\"]}\n";
    let found = sandbox.surmise_with_input(&["eval", "right.dot"], lines).exits(0).json_lines();
    assert_eq!(Value::from(found), json!([["ok", "ok"], ["ok", "no"], ["no"], ["ok"]]));
}

#[test]
fn diff_counts_and_lists_a_groups_shortest_words() {
    let sandbox = Sandbox::new();
    sandbox.write("a.dot", login(true));
    sandbox.write("b.dot", login(true).replace("CODE/welcome", "CODE/no"));
    let diff =
        |more: &[&str]| sandbox.surmise(&[&["diff", "a.dot", "b.dot"], more].concat()).exits(3);
    assert!(diff(&[]).stdout.contains("one of 2 shortest words"));
    let group = &diff(&["--all", "--json"]).json()["differences"][0];
    assert_eq!(group["words"], json!([["NAME", "NAME", "CODE"], ["NAME", "PASS", "CODE"]]));
    assert_eq!(group["count"], 2);
}

#[test]
fn diff_keeps_what_the_systems_confirm() {
    let sandbox = logins();
    sandbox.write("renamed.dot", login(false).replace("files", "folders"));
    for name in ["right", "faulty", "renamed"] {
        sandbox.write(&format!("{name}.json"), black_box(&format!("{name}.dot")).to_string());
    }
    let diff = |model, system| {
        sandbox.surmise(&["diff", "right.dot", model, "--json", "--confirm", "right.json", system])
    };
    for (model, system) in [("faulty.dot", "faulty.json"), ("renamed.dot", "renamed.json")] {
        let claimed = sandbox.surmise(&["diff", "right.dot", model, "--json"]).json();
        let real = diff(model, system).exits(3).json();
        assert_eq!(
            (&real["differences"], &real["renamed"], &real["unconfirmed"]),
            (&claimed["differences"], &claimed["renamed"], &json!(0))
        );
        let unreal = diff(model, "right.json").exits(0).json();
        assert!(
            unreal["differences"] == json!([]) && unreal["unconfirmed"].as_u64() > Some(0),
            "{unreal}"
        );
    }
}

#[test]
fn a_line_whose_answer_has_another_name_is_not_passed_in_silence() {
    let sandbox = logins();
    let mut pipeline = black_box("right.dot");
    pipeline["properties"] = json!({ "misspelt": r#"always(not output("nope"))"# });
    sandbox.write("p.json", pipeline.to_string());
    let verify = |line: Value| {
        sandbox.write("words", line.to_string());
        sandbox.surmise(&["verify", "p.json", "--words", "words"])
    };
    verify(json!({ "word": ["NAME"], "answers": ["no"] })).fails(2, &["words:1", "\"answers\""]);
    verify(json!({ "word": ["NAME"], "outputs": ["no"] })).exits(3);
    verify(json!({ "word": ["NAME"], "answer": ["ok"], "id": 7 }))
        .fails(0, &["no output of these runs is \"nope\""]);
}

#[test]
fn each_word_of_a_group_is_confirmed_on_its_own() {
    let sandbox = Sandbox::new();
    // After `a` or `b`, the input `c` gives these outputs.
    for (name, [after_a, after_b]) in
        [("old", ["ok", "ok"]), ("claimed", ["no", "no"]), ("real", ["ok", "no"])]
    {
        let stays =
            |state, output| format!(r#"{state} -> {state} [label="a/ok\nb/ok\nc/{output}"]"#);
        let start = r#"s -> p [label="a/ok"] s -> q [label="b/ok"] s -> s [label="c/no"]"#;
        sandbox.write(
            &format!("{name}.dot"),
            format!("digraph {{ {start} {} {} }}", stays("p", after_a), stays("q", after_b)),
        );
        sandbox.write(&format!("{name}.json"), black_box(&format!("{name}.dot")).to_string());
    }
    let found = sandbox
        .surmise(&[
            "diff",
            "old.dot",
            "claimed.dot",
            "--json",
            "--confirm",
            "old.json",
            "real.json",
        ])
        .exits(3)
        .json();
    assert_eq!(
        found["differences"],
        json!([{ "word": ["b", "c"], "a": "ok", "b": "no", "count": 1 }])
    );
    assert_eq!(found["unconfirmed"], 1);
}
