//! Against RTAMT, a browser and published data.

use std::process::Command;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::Rng;
use surmise_sdk::stl::{Formula, Signature};
use surmise_tests::{Outcome, Sandbox, repository, shared};

use crate::{HOSTILE_LABELS, classify, hostile, pumps};

/// Checks that `monitor` and RTAMT give each formula the same robustness at each sample. Returns the share of
/// the traces that were compared: RTAMT has no answer for `iff` of two infinities.
fn agree_with_rtamt(sandbox: &Sandbox, formulas: &[String], data: &str, step: &str) -> f64 {
    let mut python = Command::new("python3");
    python.arg(repository().join("tests/tests/classify/rtamt_monitor.py")).arg("series");
    python.args([sandbox.write("formulas", formulas.join("\n")), sandbox.path(data)]).arg(step);
    let theirs = Outcome::from(python.output().unwrap()).exits(0).json_lines();
    assert_eq!(theirs.len(), formulas.len());
    let number =
        |value: &Value| value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap());
    let (mut compared, mut all) = (0.0, 0.0);
    for (formula, theirs) in formulas.iter().zip(theirs) {
        let lines = |flag| sandbox.surmise(&["monitor", formula, data, flag]).exits(0).json_lines();
        let (series, whole) = (lines("--series"), lines("--quiet"));
        let traces = Vec::from_iter(series.chunk_by(|a, b| a["trace"] == b["trace"]));
        let theirs = theirs["robustness"].as_array().unwrap();
        assert_eq!((traces.len(), whole.len()), (theirs.len(), theirs.len()));
        for ((ours, whole), theirs) in traces.into_iter().zip(whole).zip(theirs) {
            all += 1.0;
            assert_eq!(whole["robustness"], ours[0]["robustness"], "{formula}");
            if let Some(theirs) = theirs.as_array() {
                let ours = Vec::from_iter(ours.iter().map(|line| number(&line["robustness"])));
                assert_eq!(ours, Vec::from_iter(theirs.iter().map(number)), "{formula}");
                compared += 1.0;
            }
        }
    }
    compared / all
}

fn random_formula(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 {
        let term = ["x", "y", "x - y", "abs(x) * 2", "x - 1 + y", "-y / 4"].choose(rng).unwrap();
        if rng.random_bool(0.15) {
            return ["x - y", "abs(y - (prev x))"].choose(rng).unwrap().to_string();
        }
        let relation = ["<", "<=", ">", ">=", "==", "!=="].choose(rng).unwrap();
        return format!("{term} {relation} {}", f64::from(rng.random_range(-20..20)) / 10.0);
    }
    let (start, width) = (rng.random_range(0..6), rng.random_range(0..8));
    let window = if width == 7 {
        String::new()
    } else {
        format!("[{},{}]", f64::from(3 * start) / 10.0, f64::from(3 * (start + width)) / 10.0)
    };
    let (other_depth, operator) = (rng.random_range(0..depth), rng.random_range(0..19));
    let (a, b) = (random_formula(rng, depth - 1), random_formula(rng, other_depth));
    match operator {
        0 => format!("not({a})"),
        1 => format!("eventually{window}({a})"),
        2 => format!("always{window}({a})"),
        3 => format!("({a}) until{window} ({b})"),
        7 => format!("once{window}({a})"),
        8 => format!("historically{window}({a})"),
        9 => format!("({a}) since{window} ({b})"),
        10 => format!("({a}) unless{window} ({b})"),
        11 | 12 => format!("({a}) {} ({b})", ["iff", "xor"][operator - 11]),
        13.. => {
            format!("{}({a})", ["prev", "s_prev", "next", "s_next", "rise", "fall"][operator - 13])
        }
        _ => format!("({a}) {} ({b})", ["and", "or", "implies"][operator - 4]),
    }
}

#[test]
#[ignore = "needs python3 with rtamt"]
fn random_formulas_agree_with_rtamt() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::seed_from_u64(1));
    let mut data = String::from("trace,time,x,y\n");
    for (trace, sample) in [2, 5, 12, 30]
        .into_iter()
        .flat_map(|samples| (0..samples).map(move |sample| (samples, sample)))
    {
        data += &format!(
            "{trace},{},{},{}\n",
            f64::from(sample) * 0.3,
            rng.random_range(-3.0..3.0),
            rng.random_range(-3.0..3.0)
        );
    }
    sandbox.write("data.csv", data);
    let signature = Signature::new(vec!["x".into(), "y".into()], 0.3);
    let mut formulas: Vec<String> =
        (0..400).map(|index| random_formula(&mut rng, 1 + index % 4)).collect();
    formulas.extend(["true".into(), "false".into()]);
    formulas
        .iter_mut()
        .for_each(|text| *text = Formula::parse(text, &signature).unwrap().to_rtamt(&signature));
    // As people write them, to compare precedence, units and statements.
    formulas.extend(
        [
            "x > 0 -> y > 1 -> x < 1",
            "G x > 0 or F[0:0.9] y > 0 and not x > 1 until y < 0",
            "x > 1 xor y > 0 <-> x < 0 -> y > 1 iff X x > y",
            "x > -2 S y > 1 W[0:0.6] x > 0 U y < 0",
            "out = (x >= 1) implies eventually[300:900ms](y > 0) or once[0s:0.6s] y",
            "specification S1 float d const float k = 0.6 d = x * k p = H[0:k s] d > -1 /* c */ p or not y // d",
        ]
        .map(String::from),
    );
    assert!(agree_with_rtamt(&sandbox, &formulas, "data.csv", "0.3") > 0.95);
}

#[test]
#[ignore = "needs python3 with rtamt"]
fn exported_formulas_agree_with_rtamt() {
    for level in ["classifier.primitives=first", "classifier.primitives=second"] {
        let (sandbox, _) = pumps(&["--set", level]);
        let formula =
            sandbox.surmise(&["export", "out/model.json", "--to", "rtamt"]).exits(0).stdout;
        let formulas = [formula.trim().into()];
        assert_eq!(agree_with_rtamt(&sandbox, &formulas, "pumps/recordings.csv", "1"), 1.0);
    }
}

#[test]
#[ignore = "needs python3 with rtamt"]
fn rtamt_judges_an_envelope_as_surmise_does_once_it_has_the_variables() {
    let (sandbox, today) = (Sandbox::new(), "compressor/today.csv");
    sandbox.surmise(&["init", "compressor"]).exits(0);
    sandbox.surmise(&["run", "pipeline.toml", "--out", "out"]).exits(0);
    let export = |to| sandbox.surmise(&["export", "out/model.json", "--to", to]).exits(0).stdout;
    let robustness = |formula: &str, data, flag| {
        let lines = sandbox.surmise(&["monitor", formula, data, flag]).exits(0).json_lines();
        Vec::from_iter(lines.into_iter().map(|line| line["robustness"].to_string()))
    };
    let text = export("rtamt");
    let defined = text.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(" = "));
    let variables =
        Vec::from_iter(defined.chain(["flow", "current", "vibration"].map(|it| (it, it))));
    assert!(variables.len() > 3, "{text}");
    let mut rows =
        Vec::from_iter(["time".into()].into_iter().chain((0..600).map(|it| it.to_string())));
    for (name, term) in variables {
        let column = [name.into()].into_iter().chain(robustness(term, today, "--series"));
        rows.iter_mut()
            .zip(column)
            .for_each(|(row, cell): (_, String)| *row += &format!(",{cell}"));
    }
    sandbox.write("data.csv", rows.join("\n"));
    let formula = text.lines().last().unwrap();
    assert_eq!(agree_with_rtamt(&sandbox, &[formula.into()], "data.csv", "1"), 1.0);
    assert_eq!(robustness(formula, "data.csv", "-q"), robustness(&export("stl"), today, "-q"));
}

#[test]
#[ignore = "needs python3 with rtamt"]
fn rtamt_takes_the_export_of_a_model_at_30_hertz() {
    let sandbox = Sandbox::new();
    let row = |trace: u32, at: u32| {
        let x = u32::from(at == if trace % 2 == 1 { 47 } else { 11 });
        format!("{trace},{:.6},{x},{}\n", f64::from(at) / 30.0, trace % 2)
    };
    let rows = (0..6).flat_map(|trace| (0..60).map(move |at| row(trace, at)));
    sandbox.write("data.csv", format!("trace,time,x,label\n{}", String::from_iter(rows)));
    for data in [json!({ "train": "data.csv" }), json!({ "train": "data.csv", "step": 1.0 / 30.0 })]
    {
        sandbox.run(&classify(data), &[]).exits(0);
        let export = sandbox.surmise(&["export", "out/model.json", "--to", "rtamt"]).exits(0);
        let step = export.stderr.split("Fraction('").nth(1).unwrap().split('\'').next().unwrap();
        assert!(export.stdout.contains('['), "{}", export.stdout);
        assert_eq!(
            agree_with_rtamt(&sandbox, &[export.stdout.trim().into()], "data.csv", step),
            1.0
        );
    }
}

/// The page once its scripts have run. A script error or a request, which the page's policy would
/// refuse, shows on the console.
fn open_report(sandbox: &Sandbox) -> String {
    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]);
    browser
        .args(["--enable-logging=stderr", "--dump-dom"])
        .arg(format!("--user-data-dir={}", sandbox.path("browser").display()));
    let outcome =
        Outcome::from(browser.arg(sandbox.path("out/report.html")).output().unwrap()).exits(0);
    assert!(!outcome.stderr.contains(":CONSOLE"), "{}", outcome.stderr);
    assert!(outcome.stdout.contains("default-src 'none'"));
    outcome.stdout.split_once("<main>").unwrap().1.split_once("</main>").unwrap().0.into()
}

#[test]
#[ignore = "needs chromium"]
fn reports_open_offline_and_without_errors() {
    let page = open_report(&pumps(&[]).0);
    let questions = page.split_once("Each question").unwrap().1;
    assert_eq!(questions.matches("class=\"threshold\"").count(), 4);
    assert!(
        page.contains("<polyline")
            && page.contains("id=\"confusion\"")
            && page.contains("stays at or")
    );
    assert!(
        open_report(&pumps(&["--set", "classifier={kind='stl-forest',trees=5}"]).0)
            .contains("5 trees that vote")
    );

    let page = open_report(&hostile());
    assert!(
        page.contains(&HOSTILE_LABELS[0].replace('<', "&lt;").replace('>', "&gt;"))
            && page.contains("&lt;img src=x11&gt;")
    );
    assert!(!page.contains("<script") && !page.contains("<img"));
}

#[test]
#[ignore = "needs the published data"]
fn published_formats_and_their_tables_give_the_same_model() {
    let sandbox = Sandbox::new();
    for (published, table) in [
        ("fuel/FCdata.mat", "fuel/fuel.csv"),
        ("GunPoint/GunPoint_TRAIN.tsv", "GunPoint/GunPoint_TRAIN.csv"),
        ("Coffee/Coffee_TRAIN.txt", "Coffee/Coffee_TRAIN.csv"),
        ("JapaneseVowels/JapaneseVowels_TRAIN.ts", "JapaneseVowels/JapaneseVowels_TRAIN.csv"),
    ] {
        let [a, b] = [published, table].map(|file| {
            let pipeline = classify(json!({ "train": shared(&format!("data/signals/{file}")) }));
            sandbox
                .run(
                    &pipeline,
                    &["--set", "classifier={kind='stl-forest',trees=3,primitives='first'}"],
                )
                .exits(0);
            sandbox.read("out/model.json")
        });
        assert_eq!(a, b, "{published}");
    }
}
