//! Long recordings, healthy data, derived signals and rare faults.

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::Rng;
use surmise_tests::{Sandbox, shared};

use crate::classify;

const MODEL: &str = "out/model.json";

fn summary(sandbox: &Sandbox, pipeline: &Value) -> Value {
    sandbox.run(pipeline, &[]).exits(0);
    sandbox.json("out/summary.json")
}

fn envelope(data: Value) -> Value {
    json!({ "pipeline": "classify", "data": data, "classifier": { "kind": "stl-envelope" } })
}

fn in_folds(data: Value, folds: usize) -> Value {
    json!({ "pipeline": "classify", "data": data, "evaluate": { "folds": folds } })
}

fn warns(summary: &Value, phrase: &str) -> bool {
    summary["warnings"].as_array().unwrap().iter().any(|it| it.as_str().unwrap().contains(phrase))
}

/// The lines for a file, which must be those for the same rows on a stream.
fn eval(sandbox: &Sandbox, file: &str, flags: &[&str]) -> Vec<Value> {
    let lines = sandbox.surmise(&[&["eval", MODEL, file], flags].concat()).exits(0).json_lines();
    let piped =
        sandbox.surmise_with_input(&[&["eval", MODEL, "-"], flags].concat(), &sandbox.read(file));
    let mut piped = piped.exits(0).json_lines();
    piped
        .iter_mut()
        .filter(|it| it["trace"] == "-")
        .for_each(|it| it["trace"] = lines[0]["trace"].clone());
    assert_eq!(lines, piped);
    lines
}

fn times_of(lines: &[Value], label: &str) -> Vec<u64> {
    lines.iter().filter(|it| it["label"] == label).map(|it| it["time"].as_u64().unwrap()).collect()
}

/// Recordings of 300 rows in which `x` is raised from row 100 to 159. `row` writes one, or leaves it out.
fn recordings(
    header: &str,
    traces: usize,
    row: impl Fn(usize, usize, f64, bool) -> String,
) -> String {
    let (mut rng, mut text) = (Rng::seed_from_u64(1), format!("{header}\n"));
    for (trace, time) in (0..traces).flat_map(|trace| (0..300).map(move |time| (trace, time))) {
        let is_faulty = (100..160).contains(&time);
        text += &row(
            trace,
            time,
            f64::from(rng.random_range(0..10) + 50 * u8::from(is_faulty)),
            is_faulty,
        );
    }
    text
}

#[test]
fn row_labels_and_events_cut_the_same_windows() {
    let sandbox = Sandbox::new();
    let date = |trace: usize, time: usize| {
        format!("2025-01-0{} 08:{:02}:{:02}", trace + 1, time / 60, time % 60)
    };
    let write = |name, labels: [&'static str; 2]| {
        let row = |trace, time, x, is_faulty| {
            format!("r{trace},{},{x},{}\n", date(trace, time), labels[usize::from(is_faulty)])
        };
        sandbox.write(name, recordings("trace,time,x,label", 4, row));
    };
    write("rows.csv", ["normal", "leak"]);
    write("marks.csv", ["", "leak"]);
    write("bare.csv", ["", ""]);
    let events = |row: &dyn Fn(usize) -> String| String::from_iter((0..4).map(row));
    sandbox.write(
        "dates.csv",
        format!(
            "Log\nStart;End;Label\n{}",
            events(&|at| format!("{};{};leak\r\n", date(at, 100), date(at, 159)))
        ),
    );
    sandbox.write(
        "seconds.csv",
        format!("trace,start,end,label\n{}", events(&|at| format!("r{at},100,159,leak\n"))),
    );

    let first = summary(&sandbox, &in_folds(json!({ "train": "rows.csv", "window": 20 }), 4));
    assert_eq!(first["confusion"]["counts"], json!([[28, 0], [0, 88]]));
    assert_eq!(
        (&first["recall"]["leak"], &first["baseline_error"]),
        (&json!(1.0), &json!(28.0 / 116.0))
    );
    let model = sandbox.read(MODEL);
    for data in [
        json!({ "train": "marks.csv", "window": "20s" }),
        json!({ "train": "bare.csv", "window": 20, "stride": 10, "events": "dates.csv" }),
        json!({ "train": "bare.csv", "window": 20, "events": "seconds.csv" }),
    ] {
        summary(&sandbox, &classify(data.clone()));
        assert_eq!(sandbox.read(MODEL), model, "{data}");
    }
    let lines = eval(&sandbox, "bare.csv", &[]);
    assert_eq!(times_of(&lines[..29], "leak"), [109, 119, 129, 139, 149, 159, 169]);
    assert_eq!(
        (&lines[9]["start"], &lines[9]["date"]),
        (&json!(90), &json!("2025-01-01T08:01:49"))
    );
    assert!(lines[9]["because"].as_str().unwrap().contains("x > "));
    assert_eq!(eval(&sandbox, "bare.csv", &["--stride", "1"]).len(), 4 * 281);
}

#[test]
fn bad_windows_and_events_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    let row = |trace, time, x, is_faulty| format!("r{trace},{time},{x},{}\n", u8::from(is_faulty));
    sandbox.write("data.csv", recordings("trace,time,x,label", 2, row));
    for (data, phrase) in [
        (json!({}), "set `window`"),
        (json!({ "window": 301 }), "the longest recording has 300"),
        (json!({ "window": 0.5 }), "shorter than the step"),
        (json!({ "window": "soon" }), "not a span of time"),
        (json!({ "stride": 5 }), "needs a `window`"),
        (json!({ "window": 20, "derived": { "m": "mean(x, 20)" } }), "further than a window"),
    ] {
        let mut pipeline = classify(data);
        pipeline["data"]["train"] = "data.csv".into();
        sandbox.run(&pipeline, &[]).fails(2, &[phrase]);
    }
    for (rows, phrases) in [
        ("r0,9,5,a", ["events.csv:2", "ends before it starts"]),
        (",5,9,a", ["events.csv:2", "`r0` or in `r1`"]),
        ("r0,5,90,a\nr0,50,60,b", ["events.csv:3", "overlaps the `a`"]),
        ("r7,5,9,a", ["events.csv:2", "no trace `r7`"]),
        ("r0,5,,a", ["events.csv:2", "not a time"]),
        ("r0,2025-01-01,2025-01-02,a", ["events.csv:2", "cannot be compared"]),
    ] {
        sandbox.write("events.csv", format!("trace,start,end,label\n{rows}\n"));
        let data = json!({ "train": "data.csv", "window": 20, "events": "events.csv" });
        sandbox.run(&classify(data), &[]).fails(2, &phrases);
    }
}

#[test]
fn events_are_placed_as_their_table_means_them() {
    let sandbox = Sandbox::new();
    type Time = fn(usize) -> String;
    let plain: Time = |time| time.to_string();
    let hourly: Time = |time| format!("2025-01-{:02} {:02}:00", 1 + time / 24, time % 24);
    let nightly: Time = |time| format!("{:02}:{:02}:00", (23 + time / 60) % 24, time % 60);
    for (header, time, window, events, leaks) in [
        ("time (ms)", plain, json!(1), "machine,start (s),end (s),label\nA,0.1,0.159,leak", 60),
        ("time", plain, json!(1), "id,start,end,label\nB,100,159,leak", 60),
        ("time", hourly, json!("1h"), "trace,start,end,label\nA,2025-01-05,2025-01-06,leak", 48),
        ("time", hourly, json!("1h"), "trace,start (h),end (h),label\nA,100,159,leak", 60),
        ("time", nightly, json!("1min"), "trace,start,end,label\nA,00:40:00,01:39:00,leak", 60),
        ("time", hourly, json!("1h"), "start,end,label\n2025-01-05,2025-01-05,leak", 48),
    ] {
        let row = |trace: usize, at, x, _| format!("{},{},{x}\n", ["A", "B"][trace], time(at));
        sandbox.write("data.csv", recordings(&format!("trace,{header},x"), 2, row));
        sandbox.write("events.csv", events);
        let summary = summary(
            &sandbox,
            &classify(json!({ "train": "data.csv", "window": window, "events": "events.csv" })),
        );
        let counts = summary["confusion"]["counts"][0].as_array().unwrap();
        assert_eq!(counts.iter().map(|it| it.as_u64().unwrap()).sum::<u64>(), leaks, "{events}");
        assert_eq!(warns(&summary, "labels both `A` and `B`"), events.starts_with("start"));
    }
    sandbox.write("events.csv", "start,end,label\n05/01/2025 08:00,05/01/2025 09:00,leak");
    let data = json!({ "train": "data.csv", "window": "1h", "events": "events.csv" });
    sandbox.run(&classify(data), &[]).fails(2, &["`05/01/2025 08:00` is ambiguous", "year first"]);
}

#[test]
fn a_shutdown_is_neither_learned_from_nor_labelled() {
    let sandbox = Sandbox::new();
    let row = |_, time, x, _| format!("{},{x}\n", if time < 200 { time } else { time + 9000 });
    sandbox.write("data.csv", recordings("time,x", 1, row));
    sandbox.write("events.csv", "start,end,label\n100,159,leak\n");
    let data = json!({ "train": "data.csv", "window": 20, "events": "events.csv" });
    assert_eq!(summary(&sandbox, &classify(data))["traces"], 30);
    assert_eq!(eval(&sandbox, "data.csv", &[]).len(), 30);
    let statement =
        summary(&sandbox, &envelope(json!({ "train": "data.csv" })))["statement"].to_string();
    assert!(statement.contains("of 200 healthy samples"), "{statement}");
}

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

#[test]
fn folds_keep_a_recording_s_windows_together() {
    // Each recording has a level of its own, which says nothing of another's label.
    let sandbox = Sandbox::new();
    let row = |trace: usize, time, x: f64, _| {
        format!("{trace},{time},{},{}\n", 100.0 * trace as f64 + x % 10.0, trace % 2)
    };
    sandbox.write("data.csv", recordings("trace,time,x,label", 10, row));
    let mut pipeline = in_folds(json!({ "train": "data.csv", "window": 20 }), 5);
    pipeline["classifier"] = json!({ "kind": "stl-forest", "trees": 20, "primitives": "first" });
    let summary = summary(&sandbox, &pipeline);
    assert!(
        summary["training_error"] == 0.0 && summary["error"].as_f64().unwrap() > 0.4,
        "{summary}"
    );
}

#[test]
fn a_brief_event_in_one_recording_is_learned() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::seed_from_u64(2));
    let row = |time: usize| {
        let is_spike = time % 97 < 2;
        format!(
            "{time},{},{}\n",
            rng.random_range(0..10) + 50 * u8::from(is_spike),
            if is_spike { "spike" } else { "ok" }
        )
    };
    sandbox.write("data.csv", format!("time,x,label\n{}", String::from_iter((0..4000).map(row))));
    let summary = summary(&sandbox, &in_folds(json!({ "train": "data.csv", "window": 30 }), 4));
    assert!(
        summary["error"].as_f64().unwrap() < 0.02 && warns(&summary, "one recording"),
        "{summary}"
    );
}

#[test]
fn a_model_of_short_traces_says_what_it_skips_and_slides() {
    let sandbox = Sandbox::new();
    let row = |at: usize| {
        format!("{},{},{},{}\n", at / 5, at % 5, 1 + 8 * usize::from(at % 10 == 7), at / 5 % 2)
    };
    sandbox
        .write("short.csv", format!("trace,time,x,label\n{}", String::from_iter((0..40).map(row))));
    let row = |time: usize| format!("{time},{}\n", 1 + 8 * usize::from(time == 61));
    sandbox.write("long.csv", format!("time,x\n{}", String::from_iter((0..100).map(row))));
    summary(&sandbox, &classify(json!({ "train": "short.csv" })));
    assert_eq!(sandbox.surmise(&["eval", MODEL, "short.csv"]).exits(0).stderr, "");
    assert!(sandbox.surmise(&["eval", MODEL, "long.csv"]).exits(0).stderr.contains("`--window 5`"));
    assert_eq!(
        times_of(&eval(&sandbox, "long.csv", &["--window", "5"]), "1"),
        [61, 62, 63, 64, 65]
    );
    assert!(
        sandbox
            .surmise(&["eval", MODEL, "long.csv", "--window", "500"])
            .exits(0)
            .stderr
            .contains("shorter than a window")
    );
    let too_long = sandbox.surmise(&["eval", MODEL, "long.csv", "--window", "50"]).exits(0);
    assert!(too_long.stderr.contains("later in each window"));
    // A peak between two samples is kept, as in training.
    sandbox.write("long.csv", sandbox.read("long.csv").replace("61,9\n", "61,1\n61.4,9\n"));
    assert!(!times_of(&eval(&sandbox, "long.csv", &["--window", "5"]), "1").is_empty());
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
fn a_column_of_labels_among_the_signals_is_pointed_out() {
    let sandbox = Sandbox::new();
    for column in ["anomaly", "z"] {
        for (file, is_broken) in
            [("ok/1", false), ("ok/2", false), ("broken/1", true), ("broken/2", true)]
        {
            let row = |_, time, x, is_faulty| {
                format!("{time},{x},{}\n", u8::from(is_faulty && is_broken))
            };
            sandbox.write(
                &format!("runs/{file}.csv"),
                recordings(&format!("time,x,{column}"), 1, row),
            );
        }
        assert!(warns(
            &summary(&sandbox, &classify(json!({ "train": "runs" }))),
            &format!("`{column}` looks like a label")
        ));
    }
}

#[test]
fn a_derived_signal_goes_wherever_its_model_does() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::seed_from_u64(3));
    let mut text = String::from("trace,time,volts,amps,label\n");
    for (trace, time) in (0..40).flat_map(|trace| (0..6).map(move |time| (trace, time))) {
        let volts = 2f64.powi(rng.random_range(-8..8));
        text += &format!(
            "{trace},{time},{volts},{},{}\n",
            if trace % 2 == 1 && time == 3 { 11.0 } else { 10.0 } / volts,
            trace % 2
        );
    }
    sandbox.write("data.csv", text);
    let with = |derived: Value| classify(json!({ "train": "data.csv", "derived": derived }));
    let summary = summary(
        &sandbox,
        &with(json!({ "odd power": "volts * amps", "unused": "\"odd power\" * 0" })),
    );
    let formula = summary["formulas"]["1"].as_str().unwrap();
    assert_eq!(formula, "\"odd power\" = volts * amps; eventually[0,5](\"odd power\" > 10.5)");
    let export = |format| sandbox.surmise(&["export", MODEL, "--to", format]).exits(0).stdout;
    assert_eq!(export("rtamt"), "// odd_power = volts * amps\neventually[0,5](odd_power > 10.5)\n");
    let labels = sandbox.surmise(&["eval", MODEL, "data.csv"]).exits(0).json_lines();
    for formula in [formula, &export("stl")] {
        let verdicts = sandbox.surmise(&["monitor", formula, "data.csv"]).exits(0).json_lines();
        assert!((0..40).all(|it| verdicts[it]["holds"] == (it % 2 == 1)
            && labels[it]["label"] == ["0", "1"][it % 2]));
    }
    for (derived, phrase) in [
        (json!({ "p": "volts * amp" }), "unknown signal `amp`"),
        (json!({ "p": "q", "q": "p" }), "depends on itself"),
        (json!({ "volts": "volts * 2" }), "has that name already"),
        (json!({ "p": "volts > 2" }), "not a number"),
        (json!({ "p": "1 / (volts - volts)" }), "undefined or infinite in `0`, at time 0"),
    ] {
        sandbox.run(&with(derived), &[]).fails(2, &[phrase]);
    }
}

#[test]
fn rare_faults_show_in_the_headline_and_costs_bring_them_out() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::seed_from_u64(4));
    let mut text = String::from("trace,time,x,label\n");
    for trace in 0..400 {
        // A tenth of the healthy traces are as high as the faulty ones.
        let level = rng.random_range(0.0..1.0) + f64::from(trace < 12 || trace % 10 == 0);
        (0..3).for_each(|time| {
            text += &format!("{trace},{time},{level},{}\n", if trace < 12 { "fault" } else { "ok" })
        });
    }
    sandbox.write("data.csv", text);
    let mut pipeline = in_folds(json!({ "train": "data.csv" }), 4);
    let plain = summary(&sandbox, &pipeline);
    let statement = plain["statement"].as_str().unwrap();
    assert!(
        statement.contains("Recall: `fault` ") && statement.contains("`ok` would misclassify 3.0%"),
        "{statement}"
    );
    assert!(
        plain["recall"]["fault"].as_f64().unwrap() < 0.5 && warns(&plain, "`evaluate.costs`"),
        "{plain}"
    );
    pipeline["evaluate"]["costs"] = json!({ "fault": 30 });
    for kind in ["stl-tree", "stl-forest"] {
        pipeline["classifier"] = json!({ "kind": kind });
        let weighed = summary(&sandbox, &pipeline);
        assert!(
            weighed["recall"]["fault"].as_f64().unwrap() > 0.8
                && weighed["error"].as_f64().unwrap() < 0.2,
            "{weighed}"
        );
    }
    pipeline["evaluate"]["costs"] = json!({ "faults": 30 });
    sandbox.run(&pipeline, &[]).fails(2, &["`faults`", "`fault`"]);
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
