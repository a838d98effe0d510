//! The view of a model that is too big to read at once.

use serde_json::json;
use surmise_tests::{Sandbox, repository};

use crate::browser::visit;
use crate::export;
use crate::page::{file_server, published, report};

#[test]
#[ignore = "needs chromium and the published models"]
fn big_models_open_with_no_text_under_11_pixels() {
    let steps = r##"
        const opened = { walks: onScreen("#tree .state"), fits: document.documentElement.scrollWidth <= innerWidth }, sizes = [smallestText()];
        all(".goal").at(-1).click();
        return [opened, Math.min(...sizes, smallestText())];"##;
    for model in [
        "properties/OpenSSH-8.8p1_server",
        "mealy/ssh/OpenSSH",
        "mealy/tcp/TCP_Linux_Server",
        "mealy/asml/m182",
        "mealy/mqtt/mosquitto__two_client_will_retain",
    ] {
        let seen = visit(&published(&format!("data/{model}.dot")), steps);
        assert_eq!(seen[0], json!({ "walks": true, "fits": true }), "{model}");
        assert!(seen[1].as_f64().unwrap() >= 11.0, "{model}: {seen}");
    }
}

#[test]
#[ignore = "needs chromium and the published models"]
fn one_click_shows_the_way_to_a_login() {
    let steps = r##"
        const folds = texts("#folds summary");
        choose(".goal", "UA_SUCCESS");
        const way = texts("#trace .input"), shown = onScreen("#trace");
        click("#view-diagram");
        return { folds, way, shown, overviewIsTiny: smallestText() < 11 };"##;
    let expected = json!({
        "folds": ["4 inputs stay in s0, answering CH_NONE", "3 inputs lead to a dead end, answering KEXINIT"],
        "way": ["KEX30", "KEX30", "NEWKEYS", "SR_AUTH", "UA_PK_OK"], "shown": true, "overviewIsTiny": true,
    });
    assert_eq!(visit(&published("data/properties/OpenSSH-8.8p1_server.dot"), steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn a_model_is_walked_from_state_to_state() {
    let steps = r##"
        const words = [], note = () => words.push(all("#word")[0].value);
        click("#view-walk");
        choose("#tree .choice", "GOOD_PASS"), note();
        const focus = document.activeElement.id;
        choose("#folds .choice", "LIST"), note();
        choose("#folds .choice", "QUIT"), note();
        const isDeadEnd = texts("#walk-heading")[0].endsWith("a dead end");
        click("#undo"), note();
        all("#trace .state")[1].click(), note();
        click("#clear"), note();
        return { words, focus, isDeadEnd };"##;
    let expected = json!({
        "words": ["USER GOOD_PASS", "USER GOOD_PASS LIST", "USER GOOD_PASS LIST QUIT", "USER GOOD_PASS LIST", "USER", ""],
        "focus": "walk-heading", "isDeadEnd": true,
    });
    assert_eq!(visit(&report(file_server(), json!({})).0, steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn a_quiet_region_is_folded_only_if_many_states_fall_into_it() {
    // From a chain of states, `quit` leads to the pair 10 and 11. Only the start logs in, to 12 and 13.
    let state = |id: usize| {
        let edges = match id {
            0 => [(1, "first".into()), (10, "bye".into()), (12, "welcome".into())],
            1..10 => [((id + 1) % 10, format!("at {id}")), (10, "bye".into()), (id, "no".into())],
            _ => [(id ^ 1, format!("in {id}")), (id, "no".into()), (id, "no".into())],
        };
        let edge = |(input, (to, output)): (&str, (usize, String))| json!({ "input": input, "output": output, "to": to });
        json!({ "transitions": Vec::from_iter(["next", "quit", "login"].into_iter().zip(edges).map(edge)) })
    };
    let model = json!({ "format": "surmise-model", "version": 1, "kind": "mealy", "initial": 0,
        "inputs": ["next", "quit", "login"], "states": Vec::from_iter((0..14).map(state)) });
    let steps = r##"click("#view-walk"); return [texts("#tree > ul > li > .exit"), texts("#folds summary")];"##;
    let expected = json!([
        ["next /\u{a0}first", "login /\u{a0}welcome"],
        ["1 input leads to a dead end, answering bye"]
    ]);
    assert_eq!(visit(&export(&model, "html"), steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn a_big_acceptor_is_walked_too() {
    let (page, _) = report(json!({ "kind": "regex", "pattern": "[a-z]{1,70}@[0-9]" }), json!({}));
    let steps = r##"
        const seen = [smallestText() >= 11, texts(".goal .output")];
        choose("#tree .choice", "[@]");
        choose("#tree .choice", "[0-9]");
        return [...seen, all("#word")[0].value, texts("#trace b")];"##;
    assert_eq!(visit(&page, steps), json!([true, ["a@0"], "a@0", ["accepted"]]));
}

#[test]
#[ignore = "needs chromium"]
fn other_guards_are_walked_by_their_examples() {
    let sandbox = Sandbox::new();
    let pipeline = repository().join("examples/union.toml");
    sandbox.surmise(&["run", pipeline.to_str().unwrap(), "--out", "out"]).exits(0);
    let steps = r##"
        click("#view-walk");
        all("#tree .state.accepting")[1].click();
        const link = location.hash;
        click("#clear");
        await navigate(() => (location.hash = link));
        const seen = [all("#trace .step").length, texts("#trace b")[0]];
        type("#word", '[["PUT",201]]');
        return [...seen, texts("#trace b")[0].endsWith("Use `surmise eval`.")];"##;
    assert_eq!(visit(&sandbox.read("out/report.html"), steps), json!([2, "accepted", true]));
}

#[test]
#[ignore = "needs chromium and the published models"]
fn a_machine_too_big_to_draw_has_its_table_and_its_walk() {
    let steps = r##"
        type("#search", "from:s3409");
        const matches = texts("#matches")[0];
        scrollTo(0, document.body.scrollHeight);
        click("#transitions .link");
        return [all("#view-diagram")[0].disabled, matches, texts("#trace .state").at(-1), texts("#tree .state")[0], onScreen("#trace")];"##;
    assert_eq!(
        visit(&published("data/mealy/esm/esm.dot"), steps),
        json!([true, "78 of 265,980", "s3409", "s3409", true])
    );
}
