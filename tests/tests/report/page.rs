use serde_json::{Value, json};
use surmise_tests::{Sandbox, repository, shared};

use crate::browser::visit;
use crate::exports::awkward_lines;
use crate::{AWKWARD, awkward_model, export};

fn report(oracle: Value, limits: Value) -> (String, Value) {
    let sandbox = Sandbox::new();
    let summary = sandbox
        .run(&json!({ "pipeline": "learn", "oracle": oracle, "limits": limits }), &[])
        .json();
    (sandbox.read("out/report.html"), summary)
}

fn file_server() -> Value {
    json!({ "kind": "model", "path": repository().join("examples/quickstart/file-server.dot") })
}

fn published(path: &str) -> String {
    Sandbox::new()
        .surmise(&["export", shared(path).to_str().unwrap(), "--to", "html"])
        .exits(0)
        .stdout
}

#[test]
fn the_page_says_how_far_the_model_can_be_trusted() {
    for (limits, title) in [(json!({}), "Exact:"), (json!({ "states": 3 }), "Stopped early:")] {
        let (page, summary) = report(file_server(), limits);
        assert!(
            page.contains(title) && page.contains(&format!("{} queries", summary["queries"])),
            "{title}"
        );
    }
    assert!(export(&awkward_model(), "html").contains("nothing says how far it was tested"));
}

#[test]
#[ignore = "needs chromium"]
fn a_mealy_machine_can_be_explored() {
    let (page, summary) = report(file_server(), json!({}));
    let steps = r##"
        const seen = { states: all(".node").length, points: all("#curve circle").length };
        type("#word", "USER, GOOD_PASS LIST");
        Object.assign(seen, { trace: texts(".step"), lit: all(".node.lit").length });
        type("#word", "user");
        seen.refusal = texts("#trace .refused")[0];
        type("#search", "LOCKED");
        seen.rows = texts("#transitions td").slice(1, 3);
        click(".node.sink");
        seen.way = all("#word")[0].value;
        click("#sinks");
        click("#loops");
        seen.left = [all(".node").length, all(".node text:not(.name)").length];
        const scale = () => all("#diagram > g")[0].getCTM().a, before = scale();
        click("#zoom-in");
        return { ...seen, zoomed: scale() > before };"##;
    let expected = json!({
        "states": 9, "points": summary["curve"].as_array().unwrap().len(),
        "trace": ["USER / need password", "GOOD_PASS / welcome", "LIST / listing"], "lit": 3,
        "refusal": "\"user\" is not an input. Try USER", "rows": ["BAD_PASS", "locked out"],
        "way": "QUIT", "left": [8, 0], "zoomed": true,
    });
    assert_eq!(visit(&page, steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn an_acceptor_traces_words_through_ranges() {
    let (page, _) = report(json!({ "kind": "regex", "pattern": "[^@]+@[0-9😀]" }), json!({}));
    let steps = r##"
        const verdicts = ["a b@7", "é@😀", "@7", "a@", '""', '"\\n@0"'].map((word) => (type("#word", word), texts("#trace b")[0]));
        click(".node.accepting");
        return [verdicts, all("#word")[0].value];"##;
    assert_eq!(
        visit(&page, steps),
        json!([["accepted", "accepted", "rejected", "rejected", "rejected", "accepted"], "a@0"])
    );
}

#[test]
#[ignore = "needs chromium"]
fn integers_are_traced_to_the_last_bit() {
    let edge = |low: i64, high: i64, to| json!({ "guard": [[low, high]], "to": to });
    let state = |accepting| json!({ "accepting": accepting, "transitions": [edge(0, i64::MAX - 1, 0), edge(i64::MAX, i64::MAX, 1)] });
    let model = json!({ "format": "surmise-model", "version": 1, "kind": "sfa", "initial": 0,
        "algebra": { "kind": "intervals", "domain": "int", "min": 0 }, "states": [state(false), state(true)] });
    let steps = r##"return ["[3, 9223372036854775807]", "9223372036854775806", "-1"].map((word) => (type("#word", word), texts("#trace b")[0]));"##;
    assert_eq!(
        visit(&export(&model, "html"), steps),
        json!(["accepted", "rejected", "\"-1\" is outside the alphabet."])
    );
}

#[test]
#[ignore = "needs chromium"]
fn symbols_stay_text_in_the_browser() {
    let steps = r##"
        type("#word", JSON.stringify(DATA.inputs));
        return { table: texts("td.output"), steps: all(".step").length, drawn: texts(".node title")[0], bold: all("b").length };"##;
    let seen = visit(&export(&awkward_model(), "html"), steps);
    assert_eq!(seen["table"], json!(AWKWARD.map(|symbol| symbol.replace('\n', "\\n"))));
    assert_eq!(
        seen["drawn"].as_str().unwrap().replace([' ', '\n'], ""),
        format!("s0{}", awkward_lines())
    );
    assert_eq!((&seen["steps"], &seen["bold"]), (&json!(AWKWARD.len()), &json!(0)));
}

#[test]
#[ignore = "needs chromium and the published models"]
fn redis_is_readable_at_1400_pixels() {
    let steps = r##"
        const frame = all("#diagram")[0].getBoundingClientRect(), scene = all("#diagram > g")[0], drawn = scene.getBoundingClientRect();
        return { states: all(".node").length, pixels: 13 * scene.getCTM().a, inside: drawn.left >= frame.left && drawn.right <= frame.right };"##;
    let seen = visit(&published("data/systems/redis.dot"), steps);
    assert!(
        seen["states"] == 14 && seen["inside"] == true && seen["pixels"].as_f64().unwrap() >= 10.0,
        "{seen}"
    );
}

#[test]
#[ignore = "needs chromium and the published models"]
fn a_machine_too_big_to_draw_has_its_table() {
    let steps = r##"
        type("#search", "from:s3409");
        const matches = texts("#matches")[0];
        click("#transitions .state");
        return [all("#diagram").length, matches, texts("#trace .state").at(-1)];"##;
    assert_eq!(
        visit(&published("data/mealy/esm/esm.dot"), steps),
        json!([0, "78 of 265,980", "s3409"])
    );
}
