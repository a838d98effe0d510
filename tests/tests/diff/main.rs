//! `surmise diff`, against brute force and on cases made to mislead it.

mod acceptors;
mod mealy;

use serde_json::Value;
use surmise_tests::Sandbox;

/// Compares two models, and checks that the exit status matches the verdict.
fn diff(a: &Value, b: &Value) -> Value {
    let outcome = sandbox(a, b).surmise(&["diff", "a.json", "b.json", "--json"]);
    let found = outcome.json();
    outcome.exits(if found["equivalent"] == true { 0 } else { 3 });
    found
}

fn sandbox(a: &Value, b: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", a.to_string());
    sandbox.write("b.json", b.to_string());
    sandbox
}

fn differences(found: &Value) -> &[Value] {
    found["differences"].as_array().unwrap()
}

/// Every word over `0..letters` of at most `length` letters, shortest first.
fn words(letters: usize, length: usize) -> Vec<Vec<usize>> {
    let mut words = vec![Vec::new()];
    let mut at = 0;
    while words[at].len() < length {
        let prefix = words[at].clone();
        words.extend((0..letters).map(|letter| [&prefix[..], &[letter]].concat()));
        at += 1;
    }
    words
}

fn seeded() -> proptest::test_runner::Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(100, |cases| cases.parse().unwrap());
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
