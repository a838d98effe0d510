//! Long recordings, their labels and events, and models that slide.

use rand::{RngExt, SeedableRng};
use serde_json::json;
use surmise_sdk::Rng;
use surmise_tests::Sandbox;

use crate::classify;
use crate::plants::{MODEL, envelope, eval, in_folds, recordings, summary, times_of, warns};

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

#[test]
fn a_window_too_short_for_the_models_formula_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "pumps"]).exits(0);
    sandbox.surmise(&["run", "pipeline.toml", "--out", "out"]).exits(0);
    let slide = |window| {
        sandbox.surmise(&["eval", "out/model.json", "pumps/today.csv", "--window", window])
    };
    slide("40").fails(0, &["as far as time 40", "at least 41"]);
    assert_eq!(slide("41").exits(0).stderr, "");
}
