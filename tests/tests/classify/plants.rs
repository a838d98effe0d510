//! What the tests of plants' recordings share.

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::Rng;
use surmise_tests::Sandbox;

pub(crate) const MODEL: &str = "out/model.json";

pub(crate) fn summary(sandbox: &Sandbox, pipeline: &Value) -> Value {
    sandbox.run(pipeline, &[]).exits(0);
    sandbox.json("out/summary.json")
}

pub(crate) fn envelope(data: Value) -> Value {
    json!({ "pipeline": "classify", "data": data, "classifier": { "kind": "stl-envelope" } })
}

pub(crate) fn in_folds(data: Value, folds: usize) -> Value {
    json!({ "pipeline": "classify", "data": data, "evaluate": { "folds": folds } })
}

pub(crate) fn warns(summary: &Value, phrase: &str) -> bool {
    summary["warnings"].as_array().unwrap().iter().any(|it| it.as_str().unwrap().contains(phrase))
}

/// The lines for a file, which must be those for the same rows on a stream.
pub(crate) fn eval(sandbox: &Sandbox, file: &str, flags: &[&str]) -> Vec<Value> {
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

pub(crate) fn times_of(lines: &[Value], label: &str) -> Vec<u64> {
    lines.iter().filter(|it| it["label"] == label).map(|it| it["time"].as_u64().unwrap()).collect()
}

/// Recordings of 300 rows in which `x` is raised from row 100 to 159. `row` writes one, or leaves it out.
pub(crate) fn recordings(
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
