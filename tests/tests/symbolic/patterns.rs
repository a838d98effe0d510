//! Published patterns and nested targets, against the counts of the MAT* authors' library.

use serde_json::json;
use surmise_sdk::{Algebra, Pick};
use surmise_tests::shared;

use crate::{algebra, automaton, learn, pattern, state};

fn rows(name: &str) -> Vec<Vec<String>> {
    let table = std::fs::read_to_string(shared(&format!("data/regex/{name}.tsv"))).unwrap();
    table.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

#[test]
#[ignore = "needs the published patterns"]
fn shared_guards_needs_an_eighth_of_the_queries_and_a_quarter_of_the_rounds() {
    let algebra = algebra(&json!({"kind": "intervals", "max": 65535}));
    let mut gains = Vec::new();
    for row in rows("patterns") {
        let target = pattern(&algebra, &row[7]);
        assert_eq!(target.states.len().to_string(), row[1], "{}", row[0]);
        let cost = learn(&json!({"kind": "shared-guards"}), &algebra, &target, Pick::Random(0));
        if let (Ok(queries), Ok(rounds)) = (row[2].parse::<f64>(), row[4].parse::<f64>()) {
            gains.push([queries / cost.queries as f64, rounds / cost.rounds as f64]);
        }
    }
    let [queries, rounds] = [0, 1].map(|column| {
        (gains.iter().map(|gain| gain[column].ln()).sum::<f64>() / gains.len() as f64).exp()
    });
    assert!(
        queries >= 8.0 && rounds >= 4.0,
        "{queries:.1} times fewer queries, {rounds:.1} times fewer rounds"
    );
}

#[test]
#[ignore = "needs the published patterns"]
fn mat_star_learns_the_patterns_of_its_paper_with_equality() {
    let algebra = algebra(&json!({"kind": "equality", "max": 65535}));
    // The benchmark has the larger ones.
    for row in rows("patterns")
        .iter()
        .filter(|row| row[0].starts_with("RE.") && row[1].parse::<u32>().unwrap() < 100)
    {
        learn(&json!({"kind": "mat-star"}), &algebra, &pattern(&algebra, &row[7]), Pick::Random(0));
    }
}

#[test]
#[ignore = "needs the published nested targets"]
fn nested_targets_take_a_quarter_of_the_queries() {
    let algebra = algebra(&json!({"kind": "sfa", "inner": {"kind": "intervals", "max": 65535}}));
    for row in rows("nested") {
        let [n, k, theirs] = [0, 1, 2].map(|column| row[column].parse::<usize>().unwrap());
        let letter = algebra.singleton(&algebra.letter_from_json(&json!("a".repeat(k))).unwrap());
        let target =
            automaton((0..n + 2).map(|at| {
                state(&algebra, at == n, (at < n).then(|| (letter.clone(), at + 1)), n + 1)
            }));
        let cost = learn(&json!({"kind": "shared-guards"}), &algebra, &target, Pick::Random(0));
        assert!(cost.queries as usize * 4 <= theirs, "n = {n}, k = {k}: {cost:?}");
    }
}
