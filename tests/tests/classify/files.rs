//! Data files through `run`, `eval` and `monitor`. The formats themselves are tested in `host/data`.

use serde_json::{Value, json};
use surmise_tests::{Sandbox, shared};

use crate::classify;

fn labels(sandbox: &Sandbox, model: &str, file: &str) -> Vec<Value> {
    let lines = sandbox.surmise(&["eval", model, file]).exits(0).json_lines();
    lines.iter().map(|line| line["label"].clone()).collect()
}

/// Traces `a` and `b`, which differ only in their last row.
fn two_traces(header: &str, times: [&str; 3]) -> String {
    let row = |(trace, row): (&str, usize)| {
        format!("{trace},{},{},{trace}\n", times[row], if (trace, row) == ("b", 2) { 9 } else { 0 })
    };
    let rows = ["a", "b"].into_iter().flat_map(|trace| (0..3).map(move |row| (trace, row)));
    format!("{header}\n{}", String::from_iter(rows.map(row)))
}

const EXCEL_DAYS: [&str; 3] = ["45361.5", "45361.5000115741", "45361.5000231481"];
const MINUTES: [&str; 3] = ["2024-03-25 12:00", "2024-03-25 12:01", "2024-03-25 12:02"];

#[test]
fn eval_reads_what_training_read() {
    let sandbox = Sandbox::new();
    let seconds = ["2024-03-25 12:00:00", "2024-03-25 12:00:01", "2024-03-25 12:00:02"];
    for (text, mut data, step, columns) in [
        (two_traces("trace,time,x,label", MINUTES), json!({}), 60.0, json!({})),
        (
            two_traces("trace,datetime,x,label", seconds),
            json!({}),
            1.0,
            json!({ "time": "datetime" }),
        ),
        (
            two_traces("trace,time,x,label", EXCEL_DAYS),
            json!({}),
            1.0,
            json!({ "time_format": "excel" }),
        ),
        (
            two_traces("", ["01/02/24", "02/02/24", "03/02/24"]) + "b,03/02/24,9,b\n",
            json!({ "columns": ["trace", "time", "x", "label"], "time_format": "%d/%m/%y", "duplicates": "mean", "ignore": ["id"] }),
            86_400.0,
            json!({ "names": ["trace", "time", "x", "label"], "time_format": "%d/%m/%y", "duplicates": "mean", "ignore": ["id"] }),
        ),
    ] {
        sandbox.write("data.txt", text);
        (data["train"], data["test"]) = ("data.txt".into(), "data.txt".into());
        assert_eq!(sandbox.run(&classify(data), &[]).exits(0).json()["error"], 0.0);
        let (model, mut expected) =
            (sandbox.json("out/model.json"), json!({ "trace": null, "time": null }));
        expected.as_object_mut().unwrap().extend(columns.as_object().unwrap().clone());
        assert_eq!((&model["step"], &model["columns"]), (&json!(step), &expected));
        assert_eq!(labels(&sandbox, "out/model.json", "data.txt"), ["a", "b"]);
    }
}

#[test]
fn a_model_of_release_1_keeps_its_unit_of_time() {
    let sandbox = Sandbox::new();
    for (text, step) in [
        (two_traces("trace,time,x,label", EXCEL_DAYS), 0.00001157407),
        (two_traces("trace,datetime,x,label", MINUTES), 1.0),
    ] {
        let question = format!("eventually[0,{}](x > 5)", 2.0 * step);
        let model = json!({
            "format": "surmise-model", "version": 1, "kind": "stl", "signals": ["x"], "step": step,
            "interpolation": "linear", "columns": { "trace": null, "time": null }, "labels": ["a", "b"],
            "positive": "b", "voting": "majority",
            "trees": [{ "if": question, "then": { "label": "b" }, "else": { "label": "a" } }],
        });
        sandbox.write("model.json", model.to_string());
        sandbox.write("data.csv", text);
        assert_eq!(labels(&sandbox, "model.json", "data.csv"), ["a", "b"]);
    }
}

#[test]
#[ignore = "needs the published data"]
fn skab_is_read_as_published() {
    let (sandbox, skab) = (Sandbox::new(), shared("data/signals/SKAB"));
    let formula = "always[0,60](\"Volume Flow RateRMS\" > 0)";
    let outcome = sandbox.surmise(&["monitor", formula, skab.to_str().unwrap()]).exits(0);
    assert!(!outcome.stderr.contains("no time column"), "{}", outcome.stderr);
    assert_eq!(outcome.json_lines().len(), 34);
    let mut pipeline = classify(json!({ "train": skab }));
    pipeline["classifier"] = json!({ "kind": "stl-forest", "trees": 3, "primitives": "first" });
    sandbox.run(&pipeline, &[]).exits(0);
    let model = sandbox.json("out/model.json");
    assert_eq!((&model["step"], &model["columns"]["time"]), (&json!(1.0), &json!("datetime")));
}
