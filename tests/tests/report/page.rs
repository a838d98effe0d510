use serde_json::{Value, json};
use surmise_tests::{Sandbox, repository, shared};

use crate::browser::visit;
use crate::exports::awkward_lines;
use crate::{AWKWARD, awkward_model, export};

pub(crate) fn report(oracle: Value, limits: Value) -> (String, Value) {
    let sandbox = Sandbox::new();
    let summary = sandbox
        .run(&json!({ "pipeline": "learn", "oracle": oracle, "limits": limits }), &[])
        .json();
    (sandbox.read("out/report.html"), summary)
}

pub(crate) fn file_server() -> Value {
    json!({ "kind": "model", "path": repository().join("examples/quickstart/file-server.dot") })
}

pub(crate) fn published(path: &str) -> String {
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
        json!(["accepted", "rejected", "-1 is outside the alphabet."])
    );
}

#[test]
#[ignore = "needs chromium"]
fn symbols_stay_text_in_the_browser() {
    let steps = r##"
        type("#word", JSON.stringify(DATA.inputs));
        click("#view-walk");
        return { goals: texts(".goal .output"), choices: texts(".choice"), table: texts("td.output"), steps: all(".step").length, drawn: texts(".node title")[0], bold: all("b").length };"##;
    let seen = visit(&export(&awkward_model(), "html"), steps);
    for place in ["goals", "choices", "table"] {
        assert_eq!(seen[place], json!(AWKWARD.map(|symbol| symbol.replace('\n', "\\n"))));
    }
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
        seen["states"] == 14 && seen["inside"] == true && seen["pixels"].as_f64().unwrap() >= 11.0,
        "{seen}"
    );
}

#[test]
#[ignore = "needs chromium"]
fn the_diagram_answers_keys_and_fingers_and_keeps_its_zoom() {
    let steps = r##"
        const frame = all("#diagram")[0], scale = () => all("#diagram > g")[0].getCTM().a, first = scale();
        scrollTo(0, 700);
        const scrolled = scrollY, space = new KeyboardEvent("keydown", { key: " ", bubbles: true, cancelable: true });
        all(".node.sink")[0].dispatchEvent(space);
        const seen = { word: all("#word")[0].value, shown: onScreen("#trace .step"), scrolls: !space.defaultPrevented || scrolled === 0 };
        const touch = (type, pointerId, clientX) =>
          frame.dispatchEvent(new PointerEvent(type, { pointerId, pointerType: "touch", isPrimary: pointerId === 1, buttons: 1, clientX, clientY: 300 }));
        touch("pointerdown", 1, 400), touch("pointerdown", 2, 500), touch("pointermove", 2, 550), touch("pointermove", 1, 350);
        seen.pinched = Math.round(100 * scale() / first);
        document.body.style.width = "900px";
        dispatchEvent(new Event("resize"));
        return { ...seen, resized: Math.round(100 * scale() / first) };"##;
    assert_eq!(
        visit(&report(file_server(), json!({})).0, steps),
        json!({ "word": "QUIT", "shown": true, "scrolls": false, "pinched": 200, "resized": 200 })
    );
}

#[test]
#[ignore = "needs chromium"]
fn the_letter_at_which_a_word_fails_is_marked() {
    let (page, _) = report(json!({ "kind": "regex", "pattern": "[a-z]+@[0-9]" }), json!({}));
    let steps = r##"
        click("#view-walk");
        const seen = ["ab@x7", "ab@", "ab@7"].map((word) => (type("#word", word), [texts(".failing"), texts("#trace p")[0]]));
        type("#word", "ab@x7");
        return [...seen, texts("#tree .choice")];"##;
    let expected = json!([
        [["x"], "rejected at letter 4: no accepted word goes on with x"],
        [[], "rejected: it ends too soon"],
        [[], "accepted"],
        ["[0-9]"],
    ]);
    assert_eq!(visit(&page, steps), expected);
}

#[test]
fn a_report_is_named_after_its_file_or_else_its_folder() {
    let sandbox = Sandbox::new();
    let pipeline = json!({ "pipeline": "learn", "oracle": file_server() }).to_string();
    let title = |page: &str| page.split("h1>").nth(1).unwrap().trim_end_matches("</").to_owned();
    let exported =
        |path| title(&sandbox.surmise(&["export", path, "--to", "html"]).exits(0).stdout);
    for (file, out) in [("shop/pipeline.json", "shop/out/pipeline"), ("shop/till.json", "results")]
    {
        sandbox.write(file, &pipeline);
        sandbox.surmise(&["run", file, "--out", out]).exits(0);
    }
    assert_eq!(title(&sandbox.read("shop/out/pipeline/report.html")), "shop");
    assert_eq!(sandbox.json("shop/out/pipeline/summary.json")["name"], "pipeline");
    assert_eq!(exported("shop/out/pipeline/model.json"), "shop");
    assert_eq!(title(&sandbox.read("results/report.html")), "till");
    assert_eq!(exported("results/model.json"), "till");
    for (copy, name) in [("a&b.dot", "a&amp;b"), ("door/model.dot", "door")] {
        sandbox.write(copy, sandbox.read("results/model.dot"));
        assert_eq!(exported(copy), name);
    }
}
