//! Bounds from healthy data.

use serde_json::{Value, json};
use surmise_tests::{Sandbox, shared};

use crate::plants::{MODEL, envelope, eval, in_folds, recordings, summary, times_of, warns};

#[test]
fn an_envelope_says_where_it_is_blind() {
    let sandbox = Sandbox::new();
    let row = |trace: usize, time: usize, x: f64, _| {
        let (noise, hours) = (x % 10.0, 300 * trace + time);
        let wild = if hours == 77 { -9999.0 } else { noise };
        format!(
            "{trace},{time},{hours},{wild},{}\n",
            noise + if hours < 450 { 100.0 } else { 500.0 }
        )
    };
    sandbox.write("data.csv", recordings("trace,time,hours,wild,mode", 3, row));
    let learned = summary(&sandbox, &envelope(json!({ "train": "data.csv" })));
    assert!(
        warns(&learned, "`wild` is -9999 at time 77")
            && warns(&learned, "`hours` moves only one way"),
        "{learned}"
    );
    sandbox.write("new.csv", "time,hours,wild,mode\n0,90000,5,505\n1,90001,5,-50\n");
    assert_eq!(times_of(&eval(&sandbox, "new.csv", &[]), "anomaly"), [1]);
}

/// Checks that `monitor` finds the envelope's alarms in its export, and returns `eval`'s lines.
fn alarms(sandbox: &Sandbox, file: &str) -> Vec<Value> {
    let formula = sandbox.surmise(&["export", MODEL, "--to", "stl"]).exits(0).stdout;
    sandbox.write("bounds.stl", &formula);
    let (lines, violations) = (
        eval(sandbox, file, &[]),
        sandbox.surmise(&["monitor", "bounds.stl", file, "--violations"]).json_lines(),
    );
    let ended = violations.iter().filter(|it| it["end"].is_u64());
    let failing = ended.flat_map(|it| it["start"].as_u64().unwrap()..=it["end"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(failing), times_of(&lines, "anomaly"));
    assert!(lines.iter().all(|it| {
        it["because"].as_str().map_or(it["label"] == "normal", |it| formula.contains(it))
    }));
    lines
}

#[test]
fn an_envelope_finds_a_broken_relation_and_a_stuck_sensor() {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "compressor"]).exits(0);
    let summary = summary(&sandbox, &envelope(json!({ "train": "compressor/healthy.csv" })));
    assert!(
        summary["false_alarms"].as_f64().unwrap() < 0.01 && summary["status"] == "cross-validated"
    );
    let lines = alarms(&sandbox, "compressor/today.csv");
    let because = |time: usize| lines[time]["because"].as_str().unwrap();
    assert!(
        because(140).contains("flow - (2 * current)")
            && because(450).starts_with("spread(vibration")
    );
    let times = times_of(&lines, "anomaly");
    assert!(
        times.len() > 90
            && times.iter().all(|it| (110..186).contains(it) || (420..481).contains(it))
    );

    // There is a line for each row, however many are missing.
    let today = sandbox.read("compressor/today.csv");
    sandbox.write(
        "gaps.csv",
        String::from_iter(
            today.split_inclusive('\n').enumerate().filter(|it| it.0 % 9 != 8).map(|it| it.1),
        ),
    );
    assert_eq!(eval(&sandbox, "gaps.csv", &[]).len(), sandbox.read("gaps.csv").lines().count() - 1);
}

#[test]
fn an_envelope_of_repeated_runs_varies_with_time() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "runs.csv",
        recordings("trace,time,x", 20, |trace, time, x, _| format!("{trace},{time},{x}\n")),
    );
    // The faulty run stays within the others' range, but falls too early.
    let row = |trace: usize, time, x: f64, _| {
        let x = if trace == 1 && time >= 130 { x % 10.0 } else { x };
        format!("{trace},{time},{x},{}\n", ["ok", "bad"][trace])
    };
    sandbox.write("new.csv", recordings("trace,time,x,label", 2, row));
    let summary = summary(&sandbox, &envelope(json!({ "train": "runs.csv", "test": "new.csv" })));
    assert_eq!(
        summary["confusion"],
        json!({ "labels": ["normal", "anomaly"], "counts": [[1, 0], [0, 1]] })
    );
    assert!(summary["primitives"].as_u64().unwrap() < 20, "{summary}");
    assert_eq!(times_of(&alarms(&sandbox, "new.csv"), "anomaly")[0], 130);
    sandbox.write(
        "twice.csv",
        recordings("time,x", 2, |trace, time, x, _| format!("{},{x}\n", 300 * trace + time)),
    );
    assert!(
        sandbox
            .surmise(&["eval", MODEL, "twice.csv"])
            .exits(0)
            .stderr
            .contains("well past the runs")
    );
}

#[test]
fn an_envelope_learns_from_no_fault_in_silence() {
    let sandbox = Sandbox::new();
    let write = |labels: [&'static str; 2]| {
        let row = |trace, time, x, is_faulty| {
            format!("{trace},{time},{x},{}\n", labels[usize::from(is_faulty)])
        };
        sandbox.write("data.csv", recordings("trace,time,x,label", 1, row));
    };
    write(["0", "1"]);
    let summary = summary(&sandbox, &envelope(json!({ "train": "data.csv", "test": "data.csv" })));
    assert!(
        warns(&summary, "left out 60 samples") && summary["recall"]["anomaly"] == 1.0,
        "{summary}"
    );
    write(["idle", "hot"]);
    sandbox
        .run(&envelope(json!({ "train": "data.csv" })), &[])
        .fails(2, &["`normal` under [data]", "`idle`"]);
    sandbox.run(&envelope(json!({ "train": "data.csv", "normal": "idle" })), &[]).exits(0);
    sandbox
        .run(&envelope(json!({ "train": "data.csv", "window": 5 })), &[])
        .fails(2, &["takes no `window`"]);
}

#[test]
#[ignore = "needs the published data"]
fn skab_is_trained_on_as_published_and_watched_by_its_protocol() {
    let (sandbox, folder) = (Sandbox::new(), shared("data/signals/SKAB"));
    let data = json!({ "train": folder, "label_column": "anomaly", "ignore": ["changepoint"], "window": 60 });
    let windows = summary(&sandbox, &in_folds(data, 5));
    assert!(
        windows["error"].as_f64().unwrap() < 0.7 * windows["baseline_error"].as_f64().unwrap(),
        "{windows}"
    );

    let mut counts = [[0.0; 2]; 2];
    for file in folder.read_dir().unwrap().flat_map(|it| it.unwrap().path().read_dir().unwrap()) {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let rows = Vec::from_iter(text.lines());
        sandbox.write("healthy.csv", rows[..=400].join("\n"));
        sandbox.write("rest.csv", [&rows[..1], &rows[401..]].concat().join("\n"));
        summary(
            &sandbox,
            &envelope(json!({ "train": "healthy.csv", "ignore": ["anomaly", "changepoint"] })),
        );
        for (row, line) in rows[401..]
            .iter()
            .zip(sandbox.surmise(&["eval", MODEL, "rest.csv"]).exits(0).json_lines())
        {
            let is_faulty = row.rsplit(';').nth(1).unwrap().starts_with('1');
            counts[usize::from(is_faulty)][usize::from(line["label"] == "anomaly")] += 1.0;
        }
    }
    let [[quiet, false_alarms], [missed, found]] = counts;
    let (f1, rate) = (
        2.0 * found / (2.0 * found + missed + false_alarms),
        false_alarms / (quiet + false_alarms),
    );
    assert!(f1 >= 0.77 && rate <= 0.22, "F1 {f1} at {rate}");
}
