//! The report of a model of signals, in a browser.

use serde_json::{Value, json};
use surmise_tests::Sandbox;

use crate::browser::visit;

fn example(name: &str, more: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", name]).exits(0);
    sandbox.surmise(&[&["run", "pipeline.toml", "--out", "out"], more].concat()).exits(0);
    sandbox
}

fn has(seen: &Value, phrase: &str) -> bool {
    seen.to_string().contains(phrase)
}

#[test]
#[ignore = "needs chromium"]
fn a_recording_is_chosen_and_explained() {
    let steps = r##"type("#chooser", "p2");
        return [texts("#explanation > p"), texts(".deciding figcaption"), texts(".deciding .picked"), texts("h2")];"##;
    let seen = visit(&example("pumps", &[]).read("out/report.html"), steps);
    assert!(has(&seen[0], "labels p2 faulty") && has(&seen[1], "pressure is above"), "{seen}");
    assert_eq!(seen[2], json!(["p2"]));

    let forest = example("pumps", &["--set", "classifier={kind='stl-forest',trees=20}"]);
    let seen = visit(&forest.read("out/report.html"), steps);
    assert!(
        has(&seen[0], " votes") && has(&seen[3], "mostly looks at") && seen[2] == json!(["p2"]),
        "{seen}"
    );
    forest.surmise(&["eval", "out/model.json", "pumps/today.csv", "--report"]).exits(0);
    assert_eq!(visit(&forest.read("eval.html"), &steps.replace("p2", "new2"))[2], json!(["new2"]));
}

#[test]
#[ignore = "needs chromium"]
fn a_time_line_lists_alarms_and_zooms() {
    let sandbox = example("compressor", &[]);
    sandbox.surmise(&["eval", "out/model.json", "compressor/today.csv", "--report"]).exits(0);
    let steps = r##"const before = texts("#alarms code");
        all("#alarms button").at(-1).click();
        return [before, texts("#alarms code"), Number(all("#timeline [data-from]")[0].dataset.from)];"##;
    let seen = visit(&sandbox.read("eval.html"), steps);
    assert!(
        has(&seen[0], "current") && has(&seen[1], "vibration") && !has(&seen[1], "current"),
        "{seen}"
    );
    assert!(seen[2].as_f64().unwrap() > 300.0);
    sandbox.write(
        "model.html",
        sandbox.surmise(&["export", "out/model.json", "--to", "html"]).exits(0).stdout,
    );
    assert!(has(
        &visit(&sandbox.read("model.html"), r##"return texts("#bounds");"##),
        "stays between"
    ));
}

#[test]
#[ignore = "needs chromium"]
fn large_values_keep_their_digits_and_a_fold_s_mistake_its_reason() {
    let (sandbox, mut text) = (Sandbox::new(), String::from("trace,time,x,label\n"));
    for (trace, time) in (0..8).flat_map(|trace| (0..50).map(move |time| (trace, time))) {
        // Only a model that has seen trace 7 puts the threshold below it.
        let height = if time == 20 { [0, 900, 0, 900, 0, 900, 0, 100][trace] } else { 0 };
        text += &format!("t{trace},{time},{},{}\n", 12_000_000 + height, trace % 2);
    }
    sandbox.write("data.csv", text);
    let pipeline = json!({ "pipeline": "classify", "data": { "train": "data.csv" }, "evaluate": { "folds": 4 } });
    sandbox.run(&pipeline, &[]).exits(0);
    let steps = r##"click("#misclassified button");
        return [texts("#held-out"), Math.min(...all(".tick").map((tick) => tick.getBBox().x))];"##;
    let seen = visit(&sandbox.read("out/report.html"), steps);
    assert!(
        has(&seen[0], "had not seen it answered 0because always")
            && seen[1].as_f64().unwrap() >= 0.0,
        "{seen}"
    );
}
