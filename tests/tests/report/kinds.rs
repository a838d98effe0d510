//! Labellers, and Mealy machines with arguments, in every format.

use std::process::Command;

use serde_json::{Value, json};
use surmise_tests::{Outcome, Sandbox};

use crate::browser::{visit, visit_link};
use crate::{AWKWARD, export};

fn saved(name: &str) -> Value {
    let path = surmise_tests::repository().join("tests/tests/report/models").join(name);
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn lexer() -> Value {
    saved("lexer.json")
}

fn bank() -> Value {
    saved("bank.json")
}

/// A chain of states with awkward labels, the last of which is a sink.
fn awkward_labeller(background: &str) -> Value {
    let labels = Vec::from_iter(AWKWARD.into_iter().chain(["", "{a|b}", background]));
    let state = |(number, label): (usize, &&str)| {
        let to = (number + 1).min(labels.len() - 1);
        json!({ "label": label, "transitions": [{ "guard": [[0, 127]], "to": to }] })
    };
    let mut model = lexer();
    model["states"] = labels.iter().enumerate().map(state).collect();
    model
}

#[test]
fn pictures_show_guards_and_labels() {
    for (model, format, parts) in [
        (
            bank(),
            "compact-dot",
            &[r"\nWITHDRAW(20 <= amount <= 500) / PAID\n", r"\nother / DENIED"][..],
        ),
        (bank(), "mermaid", &["WITHDRAW(20 #60;#61; amount #60;#61; 500#41; / PAID"]),
        (lexer(), "compact-dot", &[r#"label="s2\nINT""#, "gives the word the label ERROR."]),
        (lexer(), "mermaid", &[r#"s2("s2<br>INT")"#, "gives the word the label ERROR"]),
    ] {
        let text = export(&model, format);
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
        assert!(model["kind"] != "labeller" || !text.contains("s1"), "{text}");
    }
    let text = export(&awkward_labeller("%%{init}%% <b>"), "mermaid");
    assert!(!text.contains("%%") && !text.contains("<b>"), "{text}");
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_labels_as_text() {
    let sandbox = Sandbox::new();
    for format in ["dot", "compact-dot"] {
        let draw = |model: Value| {
            let file = sandbox.write("model.dot", export(&model, format));
            let drawn = Command::new("dot").arg("-Tsvg").arg(file).output().unwrap();
            let drawn = Outcome::from(drawn).exits(0);
            assert_eq!(drawn.stderr, "");
            drawn.stdout
        };
        assert!(draw(bank()).contains("WITHDRAW(20 &lt;= amount &lt;= 500)"));
        let picture = draw(awkward_labeller("\"the\" \\N rest"));
        for text in ["&lt;b&gt;x&lt;/b&gt;", "{a|b}", "a;b|c", "&quot;the&quot; \\N rest"] {
            assert!(picture.contains(text), "{format}: {text}\n{picture}");
        }
    }
}

#[test]
fn a_labeller_has_a_regex_for_each_label() {
    let text = export(&lexer(), "regex");
    let lines = Vec::from_iter(text.lines().map(|line| line.split_once('\t').unwrap()));
    assert_eq!(lines[..2], [("\"INT\"", "[0-9]+"), ("\"NAME\"", "[a-z][0-9a-z]*")]);
    assert_eq!(Vec::from_iter(lines[2..].iter().map(|it| it.0)), ["\"FLOAT\"", "\"ERROR\""]);

    let (sandbox, mut numbers) = (Sandbox::new(), lexer());
    numbers["algebra"]["domain"] = "int".into();
    for (model, reason) in [(bank(), "a Mealy machine with arguments"), (numbers, "not characters")]
    {
        sandbox.write("model.json", model.to_string());
        sandbox.surmise(&["export", "model.json", "--to", "regex"]).fails(2, &[reason]);
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_labeller_is_traced_and_walked() {
    let steps = r##"
        const seen = { labels: texts("#diagram .tag"), goals: texts(".goal .output"), legend: texts("#legend")[0].split(".")[0] };
        seen.verdicts = ["12.5", "12.", "1x2"].map((word) => (type("#word", word), texts("#trace p")[0]));
        click("#view-walk");
        choose(".goal", "FLOAT");
        seen.way = [location.hash, texts("#trace .state"), texts("#folds summary")];
        type("#search", "float");
        return { ...seen, rows: all("tbody .link").length / 2, readable: smallestText() >= 11 };"##;
    let expected = json!({
        "labels": ["ERROR", "INT", "NAME", "ERROR", "FLOAT"], "goals": ["ERROR", "INT", "NAME", "FLOAT"],
        "legend": "Hidden: the sink labelled \"ERROR\" and the arrows into it",
        "verdicts": ["labelled FLOAT", "labelled ERROR", "labelled ERROR from letter 2 on: no word with another label goes on with x"],
        "way": ["#word=0.0&view=walk", ["s0 ERROR", "s2 INT", "s4 ERROR", "s5 FLOAT"], ["Any other letter leads to a dead end, where every word is ERROR"]],
        "rows": 3, "readable": true,
    });
    assert_eq!(visit(&export(&lexer(), "html"), steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn labels_stay_text() {
    let steps = r##"
        click("#view-diagram"), click("#view-walk");
        all(".goal").at(-1).click();
        return [all("i").length, all(".goal").length, texts("#trace b")];"##;
    assert_eq!(visit(&export(&awkward_labeller("<i>"), "html"), steps), json!([0, 15, ["<i>"]]));
}

#[test]
#[ignore = "needs chromium"]
fn typed_arguments_are_traced_exactly_or_refused() {
    let (outside, unknown) = ("is outside the alphabet of amount.", "Use `surmise eval`.");
    let cases = [
        ("WITHDRAW(19)", "REFUSED"),
        ("WITHDRAW(amount = 20)", "PAID"),
        ("WITHDRAW(501)", "REFUSED"),
        ("WITHDRAW(1000001)", outside),
        ("WITHDRAW(20.5)", outside),
        ("WITHDRAW", "Write it as WITHDRAW(amount=…)."),
        ("WITHDRAW(20", "Write it as WITHDRAW(amount=…)."),
        ("WITHDRAW(sum=20)", "Write it as WITHDRAW(amount=…)."),
        ("LOGOUT(1)", "Write it as LOGOUT, with no arguments."),
        ("LOGOUT()", "BYE"),
        ("SEND(bob, 9007199254740992)", "SENT"),
        ("SEND(amount=9007199254740993, account=\"bob\")", "HELD"),
        ("SEND(\"a,b) <i>\", 5)", "HELD"),
        ("BAN(10.0.0.0)", "BANNED"),
        ("BAN(10.0.0.1)", unknown),
        ("LOGOUT BAN(10.0.0.0)", "DENIED"),
        ("LOGOUT BAN(banana)", unknown),
    ];
    let steps = format!(
        r##"return {}.map((word) => {{
            type("#word", `LOGIN(4711) ${{word}}`);
            return [...texts("#trace .output"), ...texts("#trace .refused")].at(-1);
        }});"##,
        json!(cases.map(|case| case.0))
    );
    let seen = visit(&export(&bank(), "html"), &steps);
    for ((word, expected), seen) in cases.iter().zip(seen.as_array().unwrap()) {
        assert!(seen.as_str().unwrap().ends_with(expected), "{word}: {seen}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn every_way_with_arguments_comes_back_from_its_address() {
    let steps = r##"
        const opened = texts("#trace .output"), ends = [];
        for (const goal of all(".goal")) {
            goal.click();
            const link = location.hash;
            click("#clear");
            await navigate(() => (location.hash = link));
            ends.push(texts("#trace .output").at(-1));
        }
        return [opened, ends.join() === texts(".goal .output").join(), ends.length, smallestText() >= 11];"##;
    let seen = visit_link(&export(&bank(), "html"), "#word=LOGIN(4711)+WITHDRAW(137)", steps);
    assert_eq!(seen, json!([["WELCOME", "PAID"], true, 10, true]));
}

#[test]
#[ignore = "needs chromium"]
fn findings_keep_their_arguments() {
    let call = |input, arguments| json!({ "input": input, "arguments": arguments });
    let login = call("LOGIN", json!({ "pin": 4711 }));
    let send = call("SEND", json!({ "account": "bob", "amount": 9_007_199_254_740_993_i64 }));
    let ban = call("BAN", json!({ "host": "10.1.2.3" }));
    let violation = |last: &Value, output| json!({ "name": output, "formula": "f", "holds": false, "word": [login, last], "outputs": ["WELCOME", output] });
    let sandbox = Sandbox::new();
    sandbox.write("model.json", bank().to_string());
    let summary = json!({
        "states": 2, "status": "tested", "properties": [violation(&send, "HELD"), violation(&ban, "BANNED")],
        "shortcuts": [{ "kind": "skipped", "inputs": [send], "word": [login, "LOGOUT"], "flow": [login, send, "LOGOUT"] }],
    });
    sandbox.write("summary.json", summary.to_string());
    let page = sandbox.surmise(&["export", "model.json", "--to", "html"]).exits(0).stdout;
    let steps = r##"
        const traced = all(".bad .follow").map((it) => (it.click(), [texts("#trace p")[0].split(" This page")[0], ...texts("#trace .failing")]));
        return [...traced, texts(".involved")];"##;
    let held = "SEND(account=\"bob\", amount=9007199254740993) / HELD";
    let expected = json!([
        ["The last step violates HELD.", held],
        ["The last step violates BANNED.", "BAN(host=\"10.1.2.3\") / BANNED"],
        [held],
    ]);
    assert_eq!(visit(&page, steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn tuples_of_lists_and_ranges_are_traced() {
    let of = json!([{ "kind": "equality", "values": ["GET", "PUT"] }, { "kind": "intervals", "domain": "int" }]);
    let (any, put, get) =
        (json!([[i64::MIN, i64::MAX]]), json!({ "in": ["PUT"] }), json!({ "not_in": ["PUT"] }));
    let edges = json!([
        { "guard": [[put, [[i64::MAX, i64::MAX]]]], "to": 1 },
        { "guard": [[put, [[i64::MIN, i64::MAX - 1]]], [get, any]], "to": 0 },
    ]);
    let mut model = lexer();
    (model["algebra"], model["words_are_strings"]) =
        (json!({ "kind": "product", "of": of }), false.into());
    model["states"] =
        json!(["other", "top"].map(|it| json!({ "label": it, "transitions": edges })));
    let steps = r##"
        const words = ['[["GET", 1], ["PUT", 9223372036854775807]]', '[["PUT",9223372036854775806]]', '[["HEAD",1]]'];
        const seen = words.map((word) => (type("#word", word), texts("#trace b")[0]));
        choose(".goal", "top");
        return [...seen, all("#word")[0].value];"##;
    let expected = json!([
        "top",
        "other",
        "[\"HEAD\",1] is outside the alphabet.",
        "[[\"PUT\",9223372036854775807]]"
    ]);
    assert_eq!(visit(&export(&model, "html"), steps), expected);
}
