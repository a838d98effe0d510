//! The `classify` pipeline, `eval`, `monitor` and `export`, as a user runs them.

mod envelopes;
mod files;
mod interop;
mod monitor;
mod pipes;
mod plants;
mod training;
mod windows;

use serde_json::{Value, json};
use surmise_tests::Sandbox;

/// The `pumps` example, run into `out`, and its summary.
fn pumps(more: &[&str]) -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "pumps"]).exits(0);
    let summary = sandbox
        .surmise(&[&["run", "pipeline.toml", "--out", "out", "--json"], more].concat())
        .exits(0)
        .json();
    (sandbox, summary)
}

fn classify(data: Value) -> Value {
    json!({ "pipeline": "classify", "data": data })
}

const HOSTILE_LABELS: [&str; 2] = ["</script><script>alert(1)</script>", "\"<b>\"\n"];
const HOSTILE_SIGNAL: &str = "<b>x</b> > 1) or (\"</script>";

/// A run on data whose every name looks like markup or like a formula.
fn hostile() -> Sandbox {
    let sandbox = Sandbox::new();
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let mut text = format!("trace,time,{},label\n", quoted(HOSTILE_SIGNAL));
    for (trace, time) in (0..12).flat_map(|trace| (0..3).map(move |time| (trace, time))) {
        // The last trace has the other class's values, so that one is misclassified.
        let value = if trace == 11 { time } else { trace % 2 * 10 + time };
        text +=
            &format!("<img src=x{trace}>,{time},{value},{}\n", quoted(HOSTILE_LABELS[trace % 2]));
    }
    sandbox.write("data.csv", text);
    sandbox.run(&classify(json!({ "train": "data.csv" })), &[]).exits(0);
    sandbox
}

#[test]
fn the_example_finds_both_faults() {
    let (sandbox, summary) = pumps(&[]);
    assert_eq!((&summary["primitives"], &summary["training_error"]), (&json!(2), &json!(0.0)));
    assert!(
        summary["error"].as_f64().unwrap() < 0.05
            && summary["folds"].as_array().unwrap().len() == 5
    );
    assert_eq!(summary, sandbox.json("out/summary.json"));
    let lines =
        sandbox.surmise(&["eval", "out/model.json", "pumps/today.csv"]).exits(0).json_lines();
    assert_eq!(
        lines.iter().map(|line| &line["label"]).collect::<Vec<_>>(),
        ["healthy", "faulty", "faulty"]
    );
    assert!(lines.iter().all(|line| line["robustness"].as_f64().unwrap() > 0.0));
}

#[test]
fn printed_formulas_classify_as_the_tree_does() {
    for level in ["classifier.primitives=first", "classifier.primitives=second"] {
        let (sandbox, summary) = pumps(&["--set", level]);
        let predicted = sandbox
            .surmise(&["eval", "out/model.json", "pumps/recordings.csv"])
            .exits(0)
            .json_lines();
        for (label, formula) in summary["formulas"].as_object().unwrap() {
            let verdicts = sandbox
                .surmise(&["monitor", formula.as_str().unwrap(), "pumps/recordings.csv"])
                .exits(0)
                .json_lines();
            assert_eq!(verdicts.len(), 120);
            assert!(
                verdicts
                    .iter()
                    .zip(&predicted)
                    .all(|(verdict, line)| verdict["holds"] == (line["label"] == *label))
            );
        }
        assert_eq!(
            sandbox.surmise(&["export", "out/model.json", "--to", "stl"]).exits(0).stdout.trim(),
            summary["formulas"]["healthy"]
        );
    }
}

#[test]
fn a_forest_votes_and_depends_on_neither_threads_nor_linking() {
    let forest = ["--set", "classifier={kind='stl-forest',trees=20}"];
    let (sandbox, summary) = pumps(&forest);
    assert!(summary.get("formulas").is_none());
    let votes = &sandbox
        .surmise(&["eval", "out/model.json", "pumps/today.csv"])
        .exits(0)
        .json_lines()[0]["votes"];
    assert_eq!(votes["healthy"].as_u64().unwrap() + votes["faulty"].as_u64().unwrap(), 20);
    sandbox.surmise(&["export", "out/model.json", "--to", "stl"]).fails(2, &["no single formula"]);

    let again = [
        "run",
        "pipeline.toml",
        "--out",
        "again",
        "--no-builtins",
        "--plugin",
        sandbox.plugin_folder(),
    ];
    assert!(
        sandbox
            .command(&[&again[..], &forest].concat())
            .env("RAYON_NUM_THREADS", "5")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(sandbox.read("out/model.json"), sandbox.read("again/model.json"));
    assert_eq!(
        sandbox.surmise(&["export", "out/model.json", "--to", "json"]).stdout,
        sandbox.read("out/model.json")
    );
}

#[test]
fn folders_train_and_a_test_file_is_resampled_and_judged() {
    let sandbox = Sandbox::new();
    for (label, level) in [("low", 0), ("mid", 5), ("high", 10)] {
        sandbox
            .write(&format!("runs/{label}/a.csv"), format!("ms,x,y\n0,{level},0\n2,{level},0\n"));
        sandbox.write(
            &format!("runs/{label}/b.csv"),
            format!("y;x;ms\n0;{level};0\n0;{level};2\n0;{level};4\n"),
        );
    }
    sandbox.write(
        "test.csv",
        "trace,ms,x,y,label\nq,0,10,0,high\nq,3,10,0,high\nr,0,0,0,mid\nr,4,0,0,mid\n",
    );
    let summary = sandbox
        .run(&classify(json!({ "train": "runs", "test": "test.csv", "time_column": "ms" })), &[]);
    let summary = summary.fails(0, &["test.csv: resampled to a step of 2"]).json();
    assert_eq!((&summary["error"], &summary["training_error"]), (&json!(0.5), &json!(0.0)));
    assert_eq!(
        summary["misclassified"],
        json!([{ "trace": "r", "label": "mid", "predicted": "low" }])
    );
    assert_eq!(
        summary["confusion"],
        json!({ "labels": ["high", "low", "mid"], "counts": [[1, 0, 0], [0, 0, 0], [0, 1, 0]] })
    );
    let lines = sandbox
        .surmise(&["eval", "out/model.json", "runs", "--time-column", "ms"])
        .exits(0)
        .json_lines();
    assert_eq!((&lines[0]["trace"], &lines[0]["label"]), (&json!("high/a.csv"), &json!("high")));
}

#[test]
fn the_positive_class_is_1_unless_named() {
    let sandbox = Sandbox::new();
    sandbox.write("data.tsv", "1\t0\n2\t10\n");
    for (more, formula) in [
        (&[][..], "always[0,0](x0 <= 5)\n"),
        (&["--set", "data.positive=2"], "eventually[0,0](x0 > 5)\n"),
    ] {
        assert!(
            sandbox.run(&classify(json!({ "train": "data.tsv" })), more).exits(0).json()["error"]
                .is_null()
        );
        assert_eq!(
            sandbox.surmise(&["export", "out/model.json", "--to", "rtamt"]).exits(0).stdout,
            formula
        );
    }
}

#[test]
fn monitor_reports_truth_and_infinite_robustness() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", "trace,time,x\na,0,3\na,0.5,1\nb,0,3\n");
    let monitor = |formula| sandbox.surmise(&["monitor", formula, "data.csv"]);
    assert_eq!(
        monitor("always[0.5,1](x >= 1)").exits(0).json_lines(),
        [
            json!({ "trace": "a", "holds": true, "robustness": 0.0 }),
            json!({ "trace": "b", "holds": true, "robustness": "inf" })
        ]
    );
    assert_eq!(monitor("eventually[1,2](x > 0)").exits(0).json_lines()[0]["robustness"], "-inf");
    monitor("always(speed > 1)")
        .fails(2, &["unknown signal `speed`", "formula:1:8", "       ^^^^^"]);
}

#[test]
fn monitor_looks_back_and_tells_operators_from_signals() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", "time,x,H,note\n0,1,7,a\n1,5,8,b\n2,2,9,c\n");
    for (formula, robustness) in [
        ("always[2,2](once(x > 3))", 2.0),
        ("always[2,2] H[0,1] (x > 0)", 2.0),
        ("always[2,2] prev -x > -9", 4.0),
        ("always[2,2](x > 0 since H < 7.5)", 0.5),
        ("H - x > 0", 6.0),
    ] {
        let line = sandbox.surmise(&["monitor", formula, "data.csv"]).exits(0).json();
        assert_eq!(line["robustness"], robustness, "{formula}");
    }
    sandbox.surmise(&["monitor", "once(y > 0)", "data.csv"]).fails(2, &["unknown signal `y`"]);
}

#[test]
fn bad_data_and_settings_are_refused_with_their_place() {
    let sandbox = Sandbox::new();
    let good = "trace,time,x,label\na,0,1,p\nb,0,2,q\n";
    for (text, set, phrases) in [
        ("", "seed=0", ["empty", "data.csv"]),
        (&good.replace('q', "p"), "seed=0", ["only one class", "data.csv"]),
        (&good.replace('2', "two"), "seed=0", ["`two` is not a number", "data.csv:3"]),
        (&good.replace("b,0", "a,1"), "seed=0", ["two labels", "data.csv:3"]),
        (&good.replace('q', ""), "seed=0", ["has no label", "data.csv:3"]),
        (good, "evaluate.folds=3", ["3 folds", "evaluate.folds"]),
        (good, "data.positive=r", ["labelled `r`", "data.positive"]),
        (good, "data.label_column=lable", ["did you mean `label`", "data.csv:1"]),
        (good, "data.stepp=1", ["did you mean `step`", "data.stepp"]),
        (good, "data.test=nowhere.csv", ["nowhere.csv", "data.test"]),
        (good, "classifier.max_depth=0", ["max_depth", "classifier.max_depth"]),
    ] {
        sandbox.write("data.csv", text);
        sandbox.run(&classify(json!({ "train": "data.csv" })), &["--set", set]).fails(2, &phrases);
    }
}

#[test]
fn a_million_deep_formula_or_tree_is_refused() {
    let (sandbox, _) = pumps(&[]);
    let mut model = sandbox.json("out/model.json");
    model["trees"][0]["if"] = "not(".repeat(1_000_000).into();
    sandbox.write("formula.json", model.to_string());
    sandbox
        .surmise(&["export", "formula.json", "--to", "stl"])
        .fails(2, &["200 levels", "formula.json"]);
    model["trees"][0] = "TREE".into();
    let tree = "{\"then\":".repeat(1_000_000) + "0" + &"}".repeat(1_000_000);
    sandbox.write("tree.json", model.to_string().replace("\"TREE\"", &tree));
    sandbox.surmise(&["export", "tree.json", "--to", "stl"]).fails(2, &["tree.json"]);
}

#[test]
fn monitor_and_eval_read_what_they_need_as_the_model_s_data_was_read() {
    let sandbox = Sandbox::new();
    let rows: String =
        (0..=120).map(|row| format!("{:.6},{row},text,l{row}\n", f64::from(row) / 60.0)).collect();
    sandbox.write("log.csv", format!("time,x,note,label\n{rows}"));
    let line = sandbox.surmise(&["monitor", "always[1,1](x > 0)", "log.csv"]).exits(0).json();
    assert_eq!(line["robustness"], 60.0);
    sandbox.surmise(&["monitor", "always(y > 0)", "log.csv"]).fails(2, &["unknown signal `y`"]);
    sandbox
        .surmise(&["monitor", "F[1,2] G[2,3](x > 0)", "log.csv"])
        .fails(0, &["after the end of 1 trace"]);

    sandbox
        .write("train.csv", "unit,cycle,x,label\na,0,1,low\na,1,2,low\nb,0,8,high\nb,1,9,high\n");
    let data = json!({ "train": "train.csv", "trace_column": "unit", "time_column": "cycle" });
    sandbox.run(&classify(data), &[]).exits(0);
    sandbox.write("new.csv", "unit,cycle,x\nc,0,9\nc,1,9\nd,0,1\nd,1,1\n");
    let lines = sandbox.surmise(&["eval", "out/model.json", "new.csv"]).exits(0).json_lines();
    assert_eq!(lines.iter().map(|line| &line["label"]).collect::<Vec<_>>(), ["high", "low"]);
}

#[test]
fn a_rare_class_that_stands_apart_is_kept() {
    let sandbox = Sandbox::new();
    let class = |trace: usize| if trace < 12 { 2 } else { trace % 2 };
    let rows: String =
        (0..2012).map(|trace| format!("{trace},0,{0},{0}\n", class(trace))).collect();
    sandbox.write("data.csv", format!("trace,time,x,label\n{rows}"));
    let pipeline = classify(json!({ "train": "data.csv" }));
    assert_eq!(sandbox.run(&pipeline, &[]).exits(0).json()["training_error"], 0.0);
    sandbox
        .run(&pipeline, &["--set", "classifier.prune=20"])
        .fails(0, &["labels no training trace `2`"]);
}

#[test]
fn hostile_names_stay_text() {
    let sandbox = hostile();
    let export =
        |format| sandbox.surmise(&["export", "out/model.json", "--to", format]).exits(0).stdout;
    assert_eq!(sandbox.json("out/model.json")["signals"][0], HOSTILE_SIGNAL);
    let verdicts =
        sandbox.surmise(&["monitor", export("stl").trim(), "data.csv"]).exits(0).json_lines();
    assert_eq!(verdicts.iter().filter(|verdict| verdict["holds"] == true).count(), 7);
    assert!(!export("rtamt").contains(['"', '/']));
    for page in [export("html"), sandbox.read("out/report.html")] {
        assert!(!page.contains("<script>alert") && !page.contains("<b>") && !page.contains("<img"));
    }
}
