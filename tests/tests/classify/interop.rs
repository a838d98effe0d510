//! Against RTAMT, a browser and published data.

use std::process::Command;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::Rng;
use surmise_sdk::stl::{Formula, Signature};
use surmise_tests::{Outcome, Sandbox, repository, shared};

use crate::{HOSTILE_LABELS, classify, hostile, pumps};

/// Checks that `monitor` and RTAMT give each formula the same robustness on each trace.
fn agree_with_rtamt(sandbox: &Sandbox, formulas: &[String], data: &str, step_ms: &str) {
    let mut python = Command::new("python3");
    python.arg(repository().join("tests/tests/classify/rtamt_monitor.py"));
    python.args([sandbox.write("formulas", formulas.join("\n")), sandbox.path(data)]).arg(step_ms);
    let theirs = Outcome::from(python.output().unwrap()).exits(0).json_lines();
    assert_eq!(theirs.len(), formulas.len());
    let number =
        |value: &Value| value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap());
    for (formula, theirs) in formulas.iter().zip(theirs) {
        let ours = sandbox.surmise(&["monitor", formula, data]).exits(0).json_lines();
        let ours: Vec<f64> = ours.iter().map(|line| number(&line["robustness"])).collect();
        assert_eq!(
            ours,
            theirs["robustness"].as_array().unwrap().iter().map(number).collect::<Vec<_>>(),
            "{formula}"
        );
    }
}

fn random_formula(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 {
        let term = ["x", "y", "x - y", "abs(x) * 2", "x - 1 + y", "-y / 4"].choose(rng).unwrap();
        let relation = ["<", "<=", ">", ">=", "==", "!=="].choose(rng).unwrap();
        return format!("{term} {relation} {}", f64::from(rng.random_range(-20..20)) / 10.0);
    }
    let (start, width) = (rng.random_range(0..6), rng.random_range(0..8));
    let window = if width == 7 {
        String::new()
    } else {
        format!("[{},{}]", f64::from(3 * start) / 10.0, f64::from(3 * (start + width)) / 10.0)
    };
    let (other_depth, operator) = (rng.random_range(0..depth), rng.random_range(0..12));
    let (a, b) = (random_formula(rng, depth - 1), random_formula(rng, other_depth));
    match operator {
        0 => format!("not({a})"),
        1 => format!("eventually{window}({a})"),
        2 => format!("always{window}({a})"),
        3 => format!("({a}) until{window} ({b})"),
        7 => format!("once{window}({a})"),
        8 => format!("historically{window}({a})"),
        9 => format!("({a}) since{window} ({b})"),
        10 => format!("prev({a})"),
        11 => format!("s_prev({a})"),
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
        (0..200).map(|index| random_formula(&mut rng, 1 + index % 4)).collect();
    formulas.extend(["true".into(), "false".into()]);
    formulas
        .iter_mut()
        .for_each(|text| *text = Formula::parse(text, &signature).unwrap().to_rtamt(&signature));
    // Without parentheses, to compare precedence.
    formulas.extend(
        ["x > 0 -> y > 1 -> x < 1", "G x > 0 or F[0:0.9] y > 0 and not x > 1 until y < 0"]
            .map(String::from),
    );
    agree_with_rtamt(&sandbox, &formulas, "data.csv", "300");
}

#[test]
#[ignore = "needs python3 with rtamt"]
fn exported_formulas_agree_with_rtamt() {
    for level in ["classifier.primitives=first", "classifier.primitives=second"] {
        let (sandbox, _) = pumps(&["--set", level]);
        let formula =
            sandbox.surmise(&["export", "out/model.json", "--to", "rtamt"]).exits(0).stdout;
        agree_with_rtamt(&sandbox, &[formula.trim().into()], "pumps/recordings.csv", "1000");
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
    assert_eq!(page.matches("class=\"threshold\"").count(), 4);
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
