use std::process::Command;

use serde_json::{Value, json};
use surmise_tests::Sandbox;

use crate::{AWKWARD, awkward_model, export};

fn door() -> Value {
    let inputs = ["a", "b", "c", "d", "e"];
    let state = |row: [(&str, usize); 5]| json!({ "transitions": inputs.iter().zip(row).map(|(input, (output, to))| json!({ "input": input, "output": output, "to": to })).collect::<Value>() });
    let states =
        [state([("no", 0), ("yes", 1), ("no", 0), ("yes", 1), ("no", 0)]), state([("shut", 1); 5])];
    json!({ "format": "surmise-model", "version": 1, "kind": "mealy", "inputs": inputs, "initial": 0, "states": states })
}

#[test]
fn parallel_edges_are_merged_and_the_commonest_is_folded() {
    let arrows = |text: String| {
        text.lines()
            .filter(|line| line.contains("->"))
            .map(|line| line.trim().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        arrows(export(&door(), "compact-dot")),
        [
            "start -> s0;",
            r#"s0 -> s1 [label="b, d / yes"];"#,
            r#"s0 -> s0 [label="other / no"];"#,
            r#"s1 -> s1 [label="any / shut"];"#
        ]
    );
    assert_eq!(
        arrows(export(&door(), "mermaid")),
        [
            "start --> s0",
            r#"s0 -->|"b, d / yes"| s1"#,
            r#"s0 -->|"other / no"| s0"#,
            r#"s1 -->|"any / shut"| s1"#
        ]
    );
}

#[test]
fn mermaid_warns_of_more_edges_than_it_draws() {
    let sandbox = Sandbox::new();
    // The arrow into the initial state is one more.
    for (states, warns) in [(499, false), (500, true)] {
        let edge = |from| format!("{from} -> {} [label=\"a/x\"]\n", (from + 1) % states);
        let edges: String = (0..states).map(edge).collect();
        sandbox.write("ring.dot", format!("digraph {{ {edges} }}"));
        let log = sandbox.surmise(&["export", "ring.dot", "--to", "mermaid"]).exits(0).stderr;
        assert_eq!(log.contains("501 edges") && log.contains("maxEdges"), warns, "{log}");
        assert_eq!(log.is_empty(), !warns, "{log}");
    }
}

#[test]
fn a_file_keeps_its_states_and_what_is_dropped_gets_a_warning() {
    let sandbox = Sandbox::new();
    for (more, warning) in [
        ("", ""),
        ("u -> p [label=\"b/y\"]", "twins.dot:2:1: state \"u\" is left out"),
        ("q [label=\"q/on\"]", "state \"q\" seems to have an output"),
    ] {
        sandbox.write("twins.dot", format!("digraph {{ p -> q -> p [label=\"a/x\"]\n{more} }}"));
        let export = sandbox.surmise(&["export", "twins.dot", "--to", "json"]).fails(0, &[warning]);
        assert_eq!(export.json()["states"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn an_acceptor_is_drawn_without_its_algebra_or_its_sink() {
    let edge = |text, to| json!({ "guard": "opaque", "text": text, "to": to });
    let states = json!([
        { "accepting": false, "transitions": [edge("red", 1), edge("not red", 2)] },
        { "accepting": true, "transitions": [edge("all", 2)] },
        { "accepting": false, "transitions": [edge("all", 2)] },
    ]);
    let model = json!({ "format": "surmise-model", "version": 1, "kind": "sfa", "initial": 0, "algebra": { "kind": "colours" }, "states": states });
    for (format, accepting) in
        [("compact-dot", "s1 [shape=doublecircle]"), ("mermaid", "s1(((s1)))")]
    {
        let text = export(&model, format);
        assert!(
            text.contains(accepting)
                && text.contains("\"red\"")
                && text.contains("no arrow rejects")
                && !text.contains("s2"),
            "{text}"
        );
    }
    assert!(export(&model, "html").contains("3 states over colours"));
}

/// The line that a reader should see for each awkward symbol, less the spaces at which it may be broken.
pub(crate) fn awkward_lines() -> String {
    let line = |symbol: &str| {
        if symbol == "other" { "\"other\"/other".into() } else { format!("{symbol}/{symbol}") }
    };
    AWKWARD.map(line).concat().replace('\n', "\\n").replace(' ', "")
}

#[test]
fn symbols_stay_text_in_mermaid() {
    let text = export(&awkward_model(), "mermaid");
    let label = text
        .lines()
        .last()
        .unwrap()
        .strip_prefix("  s0 -->|\"")
        .unwrap()
        .strip_suffix("\"| s0")
        .unwrap()
        .replace("<br>", "");
    assert!(!label.contains(['<', '>', '"', '`', '*', '%', '$', '&', '|', '\\']), "{label}");
    let mut pieces = label.split('#');
    let mut decoded = pieces.next().unwrap().to_owned();
    for (code, rest) in pieces.map(|piece| piece.split_once(';').unwrap()) {
        decoded.push(char::from_u32(code.parse().unwrap()).unwrap());
        decoded += rest;
    }
    assert_eq!(decoded.replace(' ', ""), awkward_lines());
}

#[test]
fn symbols_cannot_end_the_pages_scripts() {
    let (awkward, plain) = (export(&awkward_model(), "html"), export(&door(), "html"));
    for markup in ["</script", "<script", "<!--", "<b>"] {
        assert_eq!(awkward.matches(markup).count(), plain.matches(markup).count(), "{markup}");
    }
    assert!(
        plain.contains("Permission is hereby granted"),
        "the layout library's notice travels with it"
    );
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_symbols_as_they_are() {
    let mut model = awkward_model();
    let long = "é".repeat(20_000);
    model["states"][0]["transitions"][11]["output"] = format!("other{long}").into();
    let sandbox = Sandbox::new();
    let file = sandbox.write("compact.dot", export(&model, "compact-dot"));
    let drawn =
        Command::new("dot").arg("-Tjson").arg(file).output().expect("Graphviz is installed");
    let drawn: Value = serde_json::from_slice(&drawn.stdout).unwrap();
    let operations = drawn["edges"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|edge| edge["_ldraw_"].as_array())
        .flatten();
    let text: String = operations.filter_map(|operation| operation["text"].as_str()).collect();
    assert_eq!(text.replace(' ', ""), awkward_lines() + &long);
}
