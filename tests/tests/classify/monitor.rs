//! `monitor` on files and streams: series, violations, readings off the grid, gaps and the report.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::Rng;
use surmise_tests::{Outcome, Sandbox};

use crate::classify;

/// Monitors a table as a file called `-` and as a stream, which must print the same. Returns the stream's outcome.
#[track_caller]
fn both(table: &str, arguments: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("-", table);
    let file = sandbox.surmise(&[&["monitor"], arguments, &["./-"]].concat());
    let stream = sandbox.surmise_with_input(&[&["monitor"], arguments, &["-"]].concat(), table);
    assert_eq!(
        (&stream.stdout, stream.status),
        (&file.stdout, file.status),
        "{arguments:?} on\n{table}"
    );
    assert_eq!(stream.stderr.contains("a long gap"), file.stderr.contains("a long gap"));
    stream
}

fn column(outcome: &Outcome, field: &str) -> Value {
    outcome.json_lines().iter().map(|line| line[field].clone()).collect()
}

#[test]
fn a_series_has_a_verdict_for_each_sample_at_the_file_s_own_times() {
    let table = "time,x\n100.1,1\n100.2,5\n100.3,2\n100.4,4\n100.5,3\n";
    let series = both(table, &["always[0.1s,200ms](x <= 4)", "--series"]).exits(0);
    assert_eq!(column(&series, "time"), json!([100.1, 100.2, 100.3, 100.4, 100.5]));
    assert_eq!(column(&series, "robustness"), json!([-1.0, 0.0, 0.0, 1.0, "inf"]));
    assert_eq!(column(&series, "holds"), json!([false, true, true, true, true]));
    series.fails(0, &["taken as seconds", "empty window"]);
}

#[test]
fn a_violation_says_when_and_why() {
    let table = "time,x\n2025-05-01T10:00:00Z,1\n2025-05-01T10:01:00Z,6\n2025-05-01T10:02:00Z,9\n2025-05-01T10:03:00Z,2\n";
    let date = |minute| format!("2025-05-01T10:0{minute}:00Z");
    assert_eq!(
        both(table, &["always(x < 5)", "--violations"]).exits(3).json_lines(),
        [
            json!({ "trace": "-", "start": 60, "start_date": date(1), "because": "x < 5", "value": 6.0, "at": 60, "at_date": date(1) }),
            json!({
                "trace": "-", "start": 60, "start_date": date(1), "end": 120, "end_date": date(2), "robustness": -4.0,
                "because": "x < 5", "value": 9.0, "at": 120, "at_date": date(2),
            }),
        ]
    );
    assert_eq!(both(table, &["always(x < 10)", "--violations"]).exits(0).stdout, "");
    assert_eq!(both(table, &["always[0,0.5min](x < 5)", "--violations"]).exits(0).stdout, "");
    assert_eq!(both(table, &["always(x < 5)"]).exits(0).json()["holds"], false);
}

#[test]
fn a_bad_row_in_a_stream_is_reported_after_the_verdicts_before_it() {
    for (row, cause) in [
        ("3,oops", "not a number"),
        ("1.5,1", "time"),
        ("3,1,1", "3 cells"),
        ("1e12,1", "50 million"),
    ] {
        let table = format!("time,x\n0,1\n1,9\n2,1\n{row}\n");
        for (flag, lines) in [("--series", 3), ("--violations", 2), ("--quiet", 1)] {
            let outcome =
                Sandbox::new().surmise_with_input(&["monitor", "x < 5", "-", flag], &table);
            assert_eq!(outcome.fails(2, &["<stdin>:5", cause]).json_lines().len(), lines);
        }
    }
}

#[test]
fn files_and_streams_agree_on_ragged_data() {
    let mut rng = Rng::seed_from_u64(1);
    for _ in 0..12 {
        let (mut table, mut time) = (String::from("time,x,y\n"), 0);
        for row in 0..40 {
            let mut cell = || {
                if row == 7 || rng.random_bool(0.8) {
                    rng.random_range(0..9).to_string()
                } else {
                    "".into()
                }
            };
            table += &format!("{time},{},{}\n", cell(), cell());
            time += [10, 10, 10, 10, 10, 10, 3, 11, 30, 80].choose(&mut rng).unwrap();
        }
        let rule = ["linear", "hold"].choose(&mut rng).unwrap();
        let formula = "always(rise(x > 4) -> (mean(y, 20) < 7 until[10,30] y > 5))";
        let [whole, violations, _] = ["--verbose", "--violations", "--series"]
            .map(|flag| both(&table, &[formula, flag, "--interpolation", rule]));
        assert_eq!(whole.json()["holds"], violations.stdout.is_empty());
    }
}

const PEAK: &str = "time,x\n0,2\n5,2\n10,2\n11,70\n15,2\n20,2\n25,2\n";

#[test]
fn a_reading_off_the_grid_counts_at_its_own_time() {
    for (formula, robustness) in [
        ("always(x < 20)", -50.0),
        ("always[0,10](x < 20)", 18.0),
        ("always[0,12](x < 20)", -50.0),
        ("eventually[10.5,14](x > 20)", 50.0),
        ("always[15,25](x < 20)", 18.0),
    ] {
        assert_eq!(both(PEAK, &[formula]).exits(0).json()["robustness"], robustness, "{formula}");
    }
    assert_eq!(both(PEAK, &["always(x < 20)", "--step", "20"]).json()["robustness"], -50.0);
    assert_eq!(both(PEAK, &["x < 20", "--violations"]).exits(3).json_lines()[0]["start"], 11);
}

#[test]
fn jitter_adds_no_sample_and_hides_no_change() {
    let table = "time,x\n0,0\n1.03,0\n1.98,0\n3.04,5\n4,5\n5.01,5\n";
    let series =
        both(table, &["change(x, 1) < 3 and (x < 1 -> eventually[1,1](x < 9))", "--series"]);
    assert_eq!(column(&series, "robustness"), json!([3.0, 3.0, 3.0, -2.0, 3.0, 3.0]));
}

#[test]
fn a_model_sees_a_peak_between_its_samples() {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", "trace,time,x,label\na,0,2,calm\na,5,2,calm\na,10,2,calm\nb,0,2,peak\nb,5,2,peak\nb,10,60,peak\n");
    sandbox.write("new.csv", PEAK);
    sandbox.run(&classify(json!({ "train": "train.csv" })), &[]).exits(0);
    let outcome =
        sandbox.surmise(&["eval", "out/model.json", "new.csv"]).fails(0, &["moved a peak"]);
    assert_eq!(outcome.json()["label"], "peak");
}

#[test]
fn a_long_gap_is_reported_and_a_slow_sensor_only_once() {
    let table = |x: fn(u32) -> &'static str| {
        String::from_iter(
            ["time,x,y\n".into()]
                .into_iter()
                .chain((0..60).map(|at| format!("{at},{},1\n", x(at)))),
        )
    };
    for formula in ["always(x < 5)", "always(x < 5 and y < 5)"] {
        both(&table(|at| if at < 4 { "1" } else { "" }), &[formula])
            .fails(0, &["`x` since 3", "`x` between 3 and 59"]);
    }
    both("time,x,y\n0,1,1\n1,1,1\n2,1,1\n30,1,1\n", &["always(x < y)"])
        .fails(0, &["`x`, `y` between 2 and 30"]);
    let slow = both(&table(|at| if at % 10 == 0 { "1" } else { "" }), &["always(x < 5)"]);
    assert_eq!(slow.stderr.matches("`x` between").count(), 1, "{}", slow.stderr);
    assert!(
        !both(&table(|at| if at == 5 { "" } else { "1" }), &["x < 5"]).stderr.contains("long gap")
    );
}

#[test]
fn the_padding_of_a_short_ucr_trace_is_no_gap() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tsv", format!("1\t1\t2{}\n", "\tNaN".repeat(9)));
    let outcome = sandbox.surmise(&["monitor", "always(x0 < 5)", "a.tsv", "--format", "ucr"]);
    assert_eq!((outcome.json()["robustness"].clone(), &outcome.stderr[..]), (json!(3.0), ""));
}

#[test]
fn a_gap_is_long_by_its_own_trace_s_pace() {
    let slow = String::from_iter((0..30).map(|at| format!("slow,{},1\n", at * 60)));
    for (times, gap) in [
        ([0, 1, 2, 3, 4, 100], "between 4 and 100"),
        ([0, 100, 101, 102, 103, 104], "between 0 and 100"),
    ] {
        let fast = String::from_iter(times.map(|at| format!("fast,{at},1\n")));
        let outcome = both(&format!("trace,time,x\n{slow}{fast}"), &["always(x < 5)"]);
        assert_eq!(outcome.fails(0, &["`fast`", gap]).stderr.matches("a long gap").count(), 1);
    }
}

#[test]
fn what_a_formula_cannot_see_is_said() {
    let table = "time,x,limit\n0,0,1\n1,9,1\n2,0,1\n3.5,0,1\n";
    for (formula, status, warning) in [
        ("always[0.6,0.7](x < 5)", 3, "takes the nearest"),
        ("always[0.2,0.3](x < 5)", 0, "takes the nearest"),
        ("always[7,8](x < 5)", 0, "empty window"),
        ("always(spread(x, 0.5) < 5)", 0, "sees one sample"),
        ("always(not(x / x > 2))", 0, "undefined value"),
        ("const float limit = 10 always(x < limit)", 0, "the column `limit` is not read"),
        ("input float z = 0 always(x * z < 1)", 2, "unknown signal `z`"),
    ] {
        both(table, &[formula, "--violations"]).fails(status, &[warning]);
    }
    both(table, &["always(eventually(x < 5))"]).fails(0, &["memory grows"]);
    assert!(!both(table, &["always(x < 5) or eventually(x > 5)"]).stderr.contains("memory grows"));
    assert_eq!(both(table, &["abs(x > 2) > 0"]).json()["robustness"], 2.0);
}

#[test]
fn a_stream_that_breaks_off_keeps_its_readings_and_its_report() {
    let (sandbox, table) = (Sandbox::new(), "time,x,y\n0,1,1\n1,1,\n2,9,\n3,oops,1\n");
    let arguments = ["monitor", "always(x < 5 and y < 5)", "-", "--violations", "--report"];
    let outcome = sandbox.surmise_with_input(&arguments, table).fails(2, &["<stdin>:5"]);
    assert_eq!(outcome.json()["start"], 2);
    let page = sandbox.read("monitor.html");
    for part in ["1 violation in", "not over", "not read to its end"] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn interleaved_traces_of_a_stream_are_judged_apart() {
    let table = "trace,time,x\na,0,1\nb,7,9\na,1,2\nb,8,1\na,2,3\n";
    assert_eq!(column(&both(table, &["always(x < 5)"]), "robustness"), json!([2.0, -4.0]));
    assert_eq!(column(&both(table, &["x < 5", "--violations"]), "start"), json!([7, 7]));
}

#[test]
fn a_specification_may_be_a_file_and_what_it_leaves_unchecked_is_said() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", "Time (ms),req,ack,note\n0,1,0,a\n500,0,0,b\n1000,0,1,c\n");
    let text = "specification Door\n  input bool req\n  spare = req > 5\n  soon = eventually[0:1s](ack)\n  out = req -> soon\n";
    sandbox.write("door.stl", text);
    let monitor = |formula: &str| sandbox.surmise(&["monitor", formula, "data.csv"]);
    assert_eq!(monitor("door.stl").fails(0, &["`spare` is not checked"]).json()["holds"], true);
    assert_eq!(monitor(&text.replace("1s", "0.9s")).exits(0).json()["holds"], false);
    sandbox.write("typo.stl", text.replace("(ack)", "(akc)"));
    monitor("typo.stl").fails(2, &["typo.stl:4:27", "unknown signal `akc`"]);
    sandbox.write("door", text);
    monitor("door").fails(2, &["write `./door`"]);
    monitor("none.stl").fails(2, &["none.stl"]);
    monitor("historically(ack < 1)").fails(0, &["judged at the first sample"]);
}

#[test]
fn the_report_shades_violations_and_replaces_only_a_report() {
    let sandbox = Sandbox::new();
    let rows = (0..50_000).map(|at| format!("<b>,{at},{}\n", if at == 31_234 { 1000 } else { 1 }));
    let table = format!("trace,time,<i>\n{}", String::from_iter(rows));
    sandbox.write("data.csv", &table);
    let monitor =
        |page| sandbox.surmise(&["monitor", "always(\"<i>\" < 5)", "data.csv", "--report", page]);
    for _ in 0..2 {
        assert_eq!(monitor("page.html").exits(0).json()["holds"], false);
    }
    let page = sandbox.read("page.html");
    assert!(page.len() < 100_000 && !page.contains("<b>") && !page.contains("<i>"));
    for part in
        ["1 violation in 1 of 1 trace", "class=\"violation\"", ">1000</text>", "<td>31234<td>31234"]
    {
        assert!(page.contains(part), "{part}");
    }
    monitor("data.csv").fails(2, &["not a report"]);
    monitor("nowhere/page.html").fails(2, &["does not exist"]);
    assert_eq!(sandbox.read("data.csv"), table);
}
