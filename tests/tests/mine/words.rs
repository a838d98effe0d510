//! Acceptors and labellers, and the guards that their letters are generalised into.

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::Rng;
use surmise_tests::Sandbox;

use crate::{eval, lines, mine, mine_with, right};

fn random(count: usize, seed: u64, trace: impl Fn(&mut Rng) -> Value) -> Vec<Value> {
    let mut rng = Rng::seed_from_u64(seed);
    (0..count).map(|_| trace(&mut rng)).collect()
}

#[test]
fn a_log_that_never_contradicts_itself_is_reproduced_whichever_letter_decides() {
    let sandbox = Sandbox::new();
    for seed in 0..12 {
        let trace = |rng: &mut Rng| {
            let word = Vec::from_iter((0..rng.random_range(1..4)).map(|_| rng.random_range(0..6)));
            json!({ "answer": word[seed % 3 % word.len()] == seed / 3, "word": word })
        };
        let log = random(40, seed as u64, trace);
        mine(&sandbox, &log);
        assert_eq!(right(&sandbox, &log), 40, "seed {seed}");
    }
}

#[test]
fn thresholds_are_found_among_numbers_that_never_repeat() {
    let trace = |rng: &mut Rng| {
        let word =
            Vec::from_iter((0..rng.random_range(0..8)).map(|_| rng.random_range(0..1_000_000)));
        // A high number arms it, and a low one then disarms it.
        let is_armed =
            word.iter().fold(false, |armed, &it| it >= if armed { 250_000 } else { 700_000 });
        json!({ "word": word, "answer": is_armed })
    };
    let (sandbox, log) = (Sandbox::new(), random(600, 0, trace));
    assert_eq!(mine(&sandbox, &log)["states"], 2);
    assert_eq!(right(&sandbox, &log), 600);
    assert!(right(&sandbox, &random(500, 1, trace)) >= 480);
    assert_eq!(eval(&sandbox, "[-5]\n[2000000]"), [Value::Null, Value::Null]);
}

#[test]
fn a_labeller_of_text_gets_ranges_of_characters() {
    let trace = |rng: &mut Rng| {
        let letter = |_| {
            if rng.random() { rng.random_range('0'..='9') } else { rng.random_range('a'..='z') }
        };
        let word = String::from_iter((0..5).map(letter).take(5));
        let word = &word[rng.random_range(0..5)..];
        let label = match word.find(|it: char| it.is_alphabetic()) {
            None => "number",
            Some(0) => "name",
            Some(_) => "error",
        };
        json!({ "word": word, "answer": label })
    };
    let sandbox = Sandbox::new();
    mine(&sandbox, &random(300, 0, trace));
    assert!(right(&sandbox, &random(300, 1, trace)) >= 285);
    assert_eq!(eval(&sandbox, "a+"), [Value::Null]);
    let found = sandbox
        .surmise(&["find", "out/model.json", "", "--label", "error", "--json"])
        .exits(0)
        .json();
    assert_eq!(found["word"], "0a");
}

#[test]
fn an_abbadingo_file_gives_an_acceptor_that_every_command_takes() {
    let words = (0..=6).flat_map(|length| (0..1u32 << length).map(move |bits| (length, bits)));
    let line = |(length, bits): (u32, u32)| {
        let letters = String::from_iter((0..length).map(|at| format!(" {}", bits >> at & 1)));
        format!("{} {length}{letters}\n", u8::from(bits.count_ones() % 2 == 0))
    };
    let (sandbox, log) =
        (Sandbox::new(), format!("128 3\n0 1 2\n{}", String::from_iter(words.map(line))));
    mine_with(&sandbox, &log, json!({}), &[]).exits(0);
    assert_eq!(
        eval(&sandbox, "[1,1,0,1,0,0,0,0,1]\n1 0\n[7]"),
        [json!(true), json!(false), Value::Null]
    );
    let dfa = |accepting: &str| {
        let edges = r#"e -> e [label=0]; e -> o [label=1]; o -> o [label=0]; o -> e [label=1]"#;
        sandbox.write(
            "dfa.dot",
            format!("digraph {{ e; {accepting} [shape=doublecircle]; {edges} }}"),
        );
        sandbox.surmise(&["diff", "out/model.json", "dfa.dot", "--json"])
    };
    dfa("e").exits(0);
    assert_eq!(dfa("o").exits(3).json()["differences"][0]["word"], json!([]));
    for wanted in ["--cover", "--rejected", "--count=9"] {
        let tests = sandbox.surmise(&["sample", "out/model.json", wanted]).exits(0).json_lines();
        assert!(tests.iter().all(|it| it["answer"].is_boolean()) && tests.len() > 3);
        sandbox.write("tests", lines(&tests));
        sandbox.surmise(&["departures", "out/model.json", "tests", "--strict"]).exits(0);
    }
    assert_eq!(
        sandbox.surmise(&["export", "out/model.json", "--to", "json"]).stdout,
        sandbox.read("out/model.json")
    );
}

#[test]
fn an_algebra_without_an_order_generalises_by_its_own_partition() {
    let trace = |name: String| json!({ "word": [name], "answer": name == "root" });
    let log =
        Vec::from_iter((0..30).map(|id| format!("user{id}")).chain(["root".into()]).map(trace));
    let sandbox = Sandbox::new();
    mine_with(
        &sandbox,
        &lines(&log),
        json!({}),
        &["--set", "algebra={kind='equality',domain='string'}"],
    )
    .exits(0);
    assert_eq!(eval(&sandbox, "root\nguest"), [true, false]);
}
