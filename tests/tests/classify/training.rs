//! Derived signals, rare faults, and labels among the signals.

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::Rng;
use surmise_tests::Sandbox;

use crate::classify;
use crate::plants::{MODEL, in_folds, recordings, summary, warns};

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
