use proptest::prelude::*;

use super::{Model, read, read_mealy, write_mealy};
use crate::mealy::Transition;
use crate::saved::{SavedEdge, SavedMealy};
use crate::{Mealy, NamedMealy, Output, StateId};

/// A machine as `initial: from input=output to, …`.
fn spelled(text: &str) -> String {
    let model = read_mealy(text).unwrap_or_else(|error| panic!("{error} in {text}"));
    let mut parts = Vec::new();
    for state in model.machine.states() {
        for (step, input) in model.machine.row(state).iter().zip(&model.inputs) {
            let output = &model.outputs[step.output.index()];
            parts.push(format!("{} {input}={output} {}", state.0, step.to.0));
        }
    }
    format!("{}: {}", model.machine.initial().0, parts.join(", "))
}

const DIALECTS: &[(&str, &str)] = &[
    (
        r#"digraph g { p -> q [label="a/x"]; q -> q [label="a/y"]; __start0 -> q [label=<b<br/>z>]; }"#,
        "1: 0 a=x 1, 1 a=y 1",
    ),
    (
        "\u{feff}digraph {\r\nlabel=\"\"\r\np\r\nq [color=\"red\"]\r\np -> q[label=\" a / x \"]\r\nq -> p[label=\" a / y \"]\r\n}",
        "1: 0 a=x 1, 1 a=y 0",
    ),
    (r#"digraph { 9 0 0 -> 9 [label="a/x"] 9 -> 0 [label="a/y"] }"#, "0: 0 a=y 1, 1 a=x 0"),
    (r#"digraph { p -> p [label="a / Alert|Done & Closed"] }"#, "0: 0 a=Alert|Done & Closed 0"),
    ("digraph { p -> p [label=<a | b<br />x / &lt;y>] }", "0: 0 a=x / <y 0, 0 b=x / <y 0"),
    (
        r#"digraph { p -> p [label=<<table border="0"><tr><td>a</td><td>/</td><td>x|y</td></tr></table>>] }"#,
        "0: 0 a=x|y 0",
    ),
    (r#"digraph { p [label="q"] p -> p [label="a/x"] p -> p [label="a / x"] }"#, "0: 0 a=x 0"),
    (r#"digraph { p -> p [label="GET /a / 200"] }"#, "0: 0 GET /a=200 0"),
    (r#"digraph { p -> p [label="a/x / y"] p -> p [label="b/z"] }"#, "0: 0 a=x / y 0, 0 b=z 0"),
    (r#"digraph { p -> p [label="a/x\nb/y\l"] }"#, "0: 0 a=x 0, 0 b=y 0"),
    (r#"digraph { p -> p [label="\"/" + "\\"] }"#, r#"0: 0 "=\ 0"#),
    (r#"digraph { i [shape=point] p -> q -> p [label="a/x"] i -> q }"#, "1: 0 a=x 1, 1 a=x 0"),
    (
        "# made by hand\nStrict DiGraph { /* one\nstate */ subgraph c { edge [label=\"a/x\"] \"p\":n -> p } // done\n}",
        "0: 0 a=x 0",
    ),
    (r#"digraph { node [shape=none] p -> p [label="007/"] }"#, "0: 0 007= 0"),
    (r#"digraph { {p q} -> q [label="a/x"] }"#, "0: 0 a=x 1, 1 a=x 1"),
    (r#"digraph { p, q:n -> {p} [label="a/x"] }"#, "0: 0 a=x 0, 1 a=x 0"),
    (
        r#"digraph { p; q, q [color=red] {p} [color=red] p, q -> p [label="a/x"] }"#,
        "1: 0 a=x 0, 1 a=x 0",
    ),
    (
        r#"digraph { { p -> q [label="b/y"] { q -> q [label="b/z"] } } -> p [label="a/x"] }"#,
        "0: 0 b=y 1, 0 a=x 0, 1 b=z 1, 1 a=x 0",
    ),
    (r#"digraph { subgraph s { p } subgraph s { q } -> q [label="a/x"] }"#, "0: 0 a=x 1, 1 a=x 1"),
    (r#"digraph { subgraph s { edge [label="a/x"] } subgraph s { p -> p } }"#, "0: 0 a=x 0"),
    (r#"digraph { p, rankdir=LR, p, edge [label="a/x"], p -> p, }"#, "0: 0 a=x 0"),
    ("digraph { \"p\\\nq\" -> \"p\\\r\nq\" [label=\"a/x\"] }", "0: 0 a=x 0"),
    (
        "digraph { p -> p [label=\"a/x\r\n  b/\\\ny\\\\\nc/z\n\"] }",
        "0: 0 a=x 0, 0 b=y\\ 0, 0 c=z 0",
    ),
    (
        "digraph { p -> p [label=\"a/x\ny\"] p -> p [label=\"b/x&#10;c/y\"] }",
        "0: 0 a=x\ny 0, 0 b=x\nc/y 0",
    ),
    (r#"digraph { p -> p [label="&Auml;&rarr;/&amp;auml;&num;"] }"#, "0: 0 Ä→=&auml;&num; 0"),
    ("digraph { p -> p [label=<&lambda;<br/>&perp;>] }", "0: 0 λ=⊥ 0"),
    (r#"digraph { u -> p [label="b/y"] p -> p [label="a/x"] legend __start0 -> p }"#, "0: 0 a=x 0"),
];

#[test]
fn reads_each_dialect() {
    for (text, expected) in DIALECTS.iter().copied() {
        assert_eq!(spelled(text), expected, "{text}");
    }
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    let deep = format!("digraph {}", "{".repeat(1_000_000));
    let unclosed = format!("digraph {{ p [label={}", "<".repeat(1_000_000));
    let group: String = (0..5000).map(|node| format!("{node} ")).collect();
    let square = format!("digraph {{ {{{group}}} -> {{{group}}} }}");
    let chained = format!("digraph {{ {}", "p -> {".repeat(100_000));
    for (text, line, cause) in [
        (square.as_str(), 1, "more than 20000000 transitions"),
        (&chained, 1, "nested more than 64"),
        ("digraph {\nlegend\np -> p [label=\"a/x\"] }", 2, r#"state "legend" has no transition"#),
        ("digraph { p\nq u\np -> q [label=\"a/x\"] }", 2, r#"state "q" has no transition"#),
        ("", 1, "expected `digraph`, found the end"),
        ("graph { a -- b }", 1, "expected `digraph`"),
        ("digraph {}", 1, "no edge"),
        ("digraph {\np -> p [label=\"a/x\"]\n", 3, "found the end"),
        ("digraph {\np -> p [label=\"a/x]\n}", 2, "never closed"),
        ("digraph {\np -> p [label=a/x]\n}", 2, "outside quotes"),
        ("digraph {\np -> p\n}", 2, "no `input/output` label"),
        ("digraph {\np -> p [label=\"a/x\"]\np -> p [label=\"a/y\"]}", 3, "on line 2"),
        (
            "digraph {\np\nq\np -> q [label=\"a/x\"]}",
            3,
            r#"state "q" has no transition on input "a""#,
        ),
        ("digraph {\np [label=\"p|x\"]\np -> p [label=\"a\"]}", 3, "Moore"),
        ("digraph {\np -> p [label=\"a/x:1.0\"]}", 2, "stochastic"),
        ("digraph { p -> q -> p [label=\"a/x\"] __start0 -> p\n__start0 -> q }", 2, "both"),
        (
            "digraph { node [color=red] p\nq p -> q -> p [label=\"a/x\"] }",
            2,
            "several states are red",
        ),
        ("digraph { p -> p [label=\"a/x\"] }\ndigraph {}", 2, "end of the file after"),
        (&deep, 1, "nested more than 64"),
        (&unclosed, 1, "never closed"),
    ] {
        let error = read_mealy(text).unwrap_err();
        assert!(error.line == line && error.message.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn what_is_left_out_gets_a_warning() {
    for (statement, warning) in [
        ("u", Some(r#"state "u" is left out"#)),
        ("u -> v [label=\"a/y\"]", Some(r#"state "u" and 1 more are left out"#)),
        ("q [label=\"q / on\"]", Some(r#"state "q" seems to have an output"#)),
        ("q [shape=record, label=\"{q|on}\"]", Some("an output")),
        ("q [label=\"q\\non\"]", Some("an output")),
        ("q [label=<q<br/>on>]", Some("an output")),
        ("q [xlabel=on]", Some("an output")),
        ("q [shape=doublecircle]", Some("accepting")),
        ("p [shape=doublecircle] q [label=<<b>idle</b>>]", None),
        ("u -> p [label=\"a/y\"]", None),
    ] {
        let text = format!("digraph {{ p -> q -> p [label=\"a/x\"] {statement} }}");
        let Ok((Model::Mealy(_), warnings)) = read(&text) else { panic!("{text}") };
        match (&warnings[..], warning) {
            ([found], Some(wanted)) => assert!(found.message.contains(wanted), "{found}"),
            (found, wanted) => assert!(found.is_empty() && wanted.is_none(), "{text}: {found:?}"),
        }
    }
}

/// A DFA or a Moore machine as `initial: output letters>to …; …`, and its warnings.
fn spelled_states(text: &str) -> (String, Vec<String>) {
    let (model, warnings) = read(text).unwrap_or_else(|error| panic!("{error} in {text}"));
    let edge = |edge: &SavedEdge| {
        let listed = edge.guard["in"].as_array().map(|it| it.iter().flat_map(|it| it.as_str()));
        format!(" {}>{}", listed.map_or("*".into(), |it| Vec::from_iter(it).join("+")), edge.to.0)
    };
    let state = |output: &str, edges: &[SavedEdge]| {
        output.to_owned() + &String::from_iter(edges.iter().map(edge))
    };
    let (initial, states): (_, Vec<_>) = match &model {
        Model::Mealy(_) | Model::PartialMealy(_, _) => return ("Mealy".into(), Vec::new()),
        Model::Dfa(dfa) => {
            let verdict = |accepting| if accepting { "yes" } else { "no" };
            (
                dfa.initial,
                dfa.states.iter().map(|it| state(verdict(it.accepting), &it.transitions)).collect(),
            )
        }
        Model::Moore(moore) => (
            moore.initial,
            moore.states.iter().map(|it| state(&it.label, &it.transitions)).collect(),
        ),
    };
    (
        format!("{}: {}", initial.0, states.join("; ")),
        warnings.into_iter().map(|it| it.message).collect(),
    )
}

/// Statements that follow `p -> q -> p [label=a]`, what they make, and a part of the warning.
const STATE_DIALECTS: &[(&str, &str, &str)] = &[
    ("q [shape=doublecircle] __start0 -> q", "1: no a>1; yes a>0", ""),
    ("p [peripheries=2] q [shape=doubleoctagon]", "0: yes a>1; yes a>0", ""),
    ("p [shape=doublecircle] {p q} -> p [label=<<b>&lt;</b>>]", "0: yes a>1 <>0; no a+<>0", ""),
    (r#"p [shape=doublecircle] {p q} -> p [label="b\nc"]"#, "0: yes a>1 b+c>0; no a+b+c>0", ""),
    (
        r#"p [shape=doublecircle] {p q} -> p [label="/"] {p q} -> q [label=" "]"#,
        "0: yes a+ >1 />0; no a+/>0  >1",
        "",
    ),
    (
        r#"p [shape=doublecircle] {p q} -> p [label="GET /"]"#,
        "0: yes a>1 GET />0; no a+GET />0",
        "one letter",
    ),
    (
        "q [shape=doublecircle] p -> p [label=b]",
        "0: no a>1 b>0; yes a>0 *>2; no *>2",
        r#""q" has no transition on input "b""#,
    ),
    (
        r#"q [shape=doublecircle] p -> p [label="b,c"]"#,
        "0: no a>1 b,c>0; yes a>0 *>2; no *>2",
        "is one letter",
    ),
    (r#"p [label="s0|x/y"] q [label="s1|"]"#, "0: x/y a>1;  a>0", ""),
    (r#"p [label="0 / x|y"] q [label="1 / {z}"]"#, "0: x|y a>1; {z} a>0", ""),
    (r#"p [label="{ P | x }"] q [label="{ Q | y }" shape=doublecircle]"#, "0: x a>1; y a>0", ""),
    (r#"p [label="p\nx"] q [label=<q<br/>&lt;>]"#, "0: x a>1; < a>0", ""),
    ("p [xlabel=x] q [output=y]", "0: x a>1; y a>0", ""),
    (r#"p [label="p|x"] q [label="q|y"] u [label="u|z"]"#, "0: x a>1; y a>0", "left out"),
    (r#"p [label="a|b"] q [shape=doublecircle]"#, "0: no a>1; yes a>0", "dropped"),
    ("p [label=N] q [label=N] __start0 -> p", "0: N a>1; N a>0", ""),
    ("p [label=N] q [label=A] __start0 -> p", "0: N a>1; A a>0", "one part"),
    ("p [label=p] q [label=q] __start0 -> p", "0: no a>1; no a>0", "rejects every word"),
    // These are refused.
    ("", "", "not `input/output`"),
    (r#"p [label="p|x"]"#, "", r#"state "q" has no output"#),
    (r#"p [label="p|x"] q [label="q|y"] p -> p [label=b]"#, "", r#""q" has no transition"#),
    ("q [shape=doublecircle] p -> p [label=a]", "", "already has a different transition"),
    ("q [shape=doublecircle] p -> p", "", "no letter"),
    (r#"q [shape=doublecircle] p -> p [label=""]"#, "", "no letter"),
    (r#"q [shape=doublecircle] p -> p [label="( / push(x)"]"#, "", "pushdown"),
    (r#"q [shape=doublecircle] p -> p [label="[^a]"]"#, "", "guards"),
    (
        r#"q [shape=doublecircle] {p q} -> p [label="b/x"] p -> p [label="c/x"]"#,
        "",
        "not `input/output`",
    ),
    ("q [shape=doublecircle]\n// surmise: guards\n", "", "guards"),
];

#[test]
fn reads_dfas_and_moore_machines_or_says_why_not() {
    for (statements, expected, remark) in STATE_DIALECTS.iter().copied() {
        let text = format!("digraph {{ p -> q -> p [label=a] {statements} }}");
        if expected.is_empty() {
            let error = read(&text).expect_err(&text);
            assert!(error.message.contains(remark), "{text}: {error}");
            continue;
        }
        let (found, warnings) = spelled_states(&text);
        assert_eq!(found, expected, "{text}");
        assert_eq!(warnings.len(), usize::from(!remark.is_empty()), "{text}: {warnings:?}");
        assert!(warnings.iter().all(|warning| warning.contains(remark)), "{text}: {warnings:?}");
    }
}

#[test]
fn probabilities_are_not_letters() {
    for [certain, even] in [["a:1", "b:0.5"], ["1", "0.5"]] {
        let edges = format!("p -> q [label={certain:?}] q -> {{p q}} [label={even:?}]");
        let error = read(&format!("digraph {{ p [label=x] q [label=y] __start0 -> p {edges} }}"));
        assert!(error.unwrap_err().message.contains("stochastic"));
    }
}

#[test]
fn a_mealy_machine_stays_one_whatever_its_states_show() {
    for (text, _) in DIALECTS {
        assert_eq!(spelled_states(text).0, "Mealy");
    }
    let text = r#"digraph { p [label="p|x", shape=doublecircle] p -> p [label="GET /a"] }"#;
    assert_eq!(spelled_states(text).0, "Mealy");
}

fn survives(inputs: Vec<String>, output: String) {
    let table = vec![Transition { to: StateId(0), output: Output(0) }; inputs.len()];
    let machine = Mealy::new(inputs.len(), StateId(0), table).unwrap();
    let model = NamedMealy { machine, inputs, outputs: vec![output] };
    assert_eq!(read_mealy(&write_mealy(&model)), Ok(model));
}

#[test]
fn long_symbols_survive() {
    survives(vec!["\\é/".repeat(9000)], "\"&amp;".repeat(9000));
}

fn symbol() -> impl Strategy<Value = String> {
    let pieces = [
        " ", "/", " / ", "\\", "\"", "n", "&", "&amp;", "&#47;", ";", ":", "0.5", "\n", "\r", "\0",
        "<", ">", " | ", "\u{a0}", "007", "->", "]", "&eacute;", "eacute", ",", "{", "}",
    ];
    let piece = prop_oneof![
        5 => proptest::sample::select(pieces.to_vec()).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    proptest::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_symbol_survives(inputs in proptest::collection::btree_set(symbol(), 1..4), output in symbol()) {
        survives(inputs.into_iter().collect(), output);
    }

    #[test]
    fn mutated_dfas_and_moore_machines_are_refused_or_have_the_states_that_they_name(
        dialect in 0..STATE_DIALECTS.len(),
        edits in proptest::collection::vec((any::<proptest::sample::Index>(), 0..4_usize, symbol()), 1..3),
    ) {
        let mut text: Vec<_> = format!("p -> q -> p [label=\"a\"] {} ", STATE_DIALECTS[dialect].0).chars().collect();
        for (place, removed, inserted) in edits {
            let at = place.index(text.len());
            text.splice(at..text.len().min(at + removed), inserted.chars());
        }
        match read(&format!("digraph {{ {} }}", String::from_iter(text))) {
            Ok((Model::Dfa(dfa), _)) => prop_assert_eq!(dfa.check_states(), Ok(())),
            Ok((Model::Moore(moore), _)) => prop_assert_eq!(moore.outline().check_states(), Ok(())),
            _ => {}
        }
    }

    #[test]
    fn mutated_files_are_refused_or_read_to_a_fixed_point(
        dialect in 0..DIALECTS.len(),
        edits in proptest::collection::vec((any::<proptest::sample::Index>(), 0..4_usize, symbol()), 1..4),
    ) {
        let mut text: Vec<_> = DIALECTS[dialect].0.chars().collect();
        for (place, removed, inserted) in edits {
            let at = place.index(text.len());
            text.splice(at..text.len().min(at + removed), inserted.chars());
        }
        let text = String::from_iter(text);
        match read_mealy(&text) {
            Ok(model) => {
                let again = read_mealy(&write_mealy(&model)).unwrap();
                prop_assert_eq!(SavedMealy::new(&again), SavedMealy::new(&model));
            }
            Err(error) => prop_assert!(error.line <= text.split('\n').count()),
        }
    }
}
