//! The page of a mined model.

use serde_json::json;
use surmise_tests::Sandbox;

use crate::browser::visit;

fn page_of(log: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("log", log);
    sandbox.run(&json!({ "pipeline": "mine", "log": { "path": "log" } }), &[]).exits(0);
    sandbox.read("out/report.html")
}

#[test]
#[ignore = "needs chromium"]
fn it_shows_how_often_each_transition_was_seen_and_what_is_unknown() {
    let session = "{\"word\":[\"open\",\"close\"],\"answer\":[\"ok\",\"bye\"]}\n";
    let page = page_of(&(session.repeat(30) + &session.replace("bye", "<i>oops</i>")));
    let steps = r##"
        type("#word", "open close open");
        return {
            rows: texts("#transitions tbody tr"), states: all("#diagram .node").length, verdict: texts("#trace b"),
            outvoted: texts("#outvoted td"), markup: all("#outvoted i").length,
        };"##;
    let expected = json!({
        "rows": ["s0openoks031", "s0closebyes131"], "states": 2,
        "verdict": ["Unknown: nothing says what happens on open here."],
        "outvoted": ["log:31", "", "close", "<i>oops</i>", "bye", "30"], "markup": 0,
    });
    assert_eq!(visit(&page, steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn a_partial_acceptor_rejects_nothing_that_it_does_not_know() {
    let page = page_of("{\"word\":\"\",\"answer\":false}\n{\"word\":\"a\",\"answer\":true}\n");
    let steps = r##"
        const verdict = (word) => (type("#word", word), texts("#trace b")[0]);
        const verdicts = [verdict("a"), verdict("b")];
        click("#view-walk");
        return [...verdicts, texts("#folds p")[0]];"##;
    let unknown = "Unknown: nothing says what happens on b here.";
    assert_eq!(
        visit(&page, steps),
        json!(["accepted", unknown, "Any other letter is unknown here."])
    );
}
