use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use surmise_tests::{read_mealy, repository, shared};

use crate::{diff, differences, sandbox, seeded, words};

#[derive(Clone, Debug)]
struct Machine {
    inputs: Vec<String>,
    /// The target and output of each transition, by state and input. State 0 is initial.
    rows: Vec<Vec<(usize, String)>>,
}

impl Machine {
    fn new(inputs: &[&str], rows: impl IntoIterator<Item = Vec<(usize, &'static str)>>) -> Self {
        let row = |row: Vec<(usize, &str)>| {
            row.into_iter().map(|(to, output)| (to, output.into())).collect()
        };
        Self {
            inputs: inputs.iter().map(|&input| input.into()).collect(),
            rows: rows.into_iter().map(row).collect(),
        }
    }

    fn read(path: &std::path::Path) -> Self {
        let model = read_mealy(path);
        let machine = model.machine.minimised();
        let row = |state| {
            machine
                .row(state)
                .iter()
                .map(|step| (step.to.index(), model.outputs[step.output.index()].clone()))
                .collect()
        };
        Self { rows: machine.states().map(row).collect(), inputs: model.inputs.clone() }
    }

    fn json(&self) -> Value {
        let transition = |((to, output), input): (&(usize, String), &String)| json!({ "input": input, "output": output, "to": to });
        let states: Value = self.rows.iter().map(|row| json!({ "transitions": row.iter().zip(&self.inputs).map(transition).collect::<Value>() })).collect();
        json!({ "format": "surmise-model", "version": 1, "kind": "mealy", "inputs": self.inputs, "initial": 0, "states": states })
    }

    fn run(&self, word: &[usize]) -> Vec<&str> {
        let mut state = 0;
        let step = |&input: &usize| {
            let (to, output) = &self.rows[state][input];
            state = *to;
            output.as_str()
        };
        word.iter().map(step).collect()
    }

    fn renamed(&self, rename: impl Fn(&str) -> String) -> Self {
        let mut renamed = self.clone();
        renamed.rows.iter_mut().flatten().for_each(|(_, output)| *output = rename(output));
        renamed
    }

    fn outputs(&self) -> Vec<&str> {
        let outputs: std::collections::BTreeSet<_> =
            self.rows.iter().flatten().map(|(_, output)| output.as_str()).collect();
        outputs.into_iter().collect()
    }

    /// Gives every output the name of another.
    fn rotated(&self) -> Self {
        let outputs = self.outputs();
        self.renamed(|output| {
            outputs[(outputs.binary_search(&output).unwrap() + 1) % outputs.len()].into()
        })
    }
}

fn primed(output: &str) -> String {
    format!("{output}'")
}

fn file_server() -> Machine {
    Machine::read(&repository().join("examples/quickstart/file-server.dot"))
}

fn machines(states: usize) -> impl Strategy<Value = Machine> {
    let output = prop::sample::select(vec!["x", "x", "x", "y", "z"]);
    vec(vec((0..states, output), 2), states).prop_map(|rows| Machine::new(&["0", "1"], rows))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_group_is_found_once_with_a_shortest_word(a in machines(3), b in machines(4), prime: bool) {
        let b = if prime { b.renamed(primed) } else { b };
        let found = diff(&a.json(), &b.json());
        let renamed: BTreeMap<String, String> = serde_json::from_value(found["renamed"].clone()).unwrap();
        let agree = |ours: &str, theirs: &str| match renamed.get(ours) {
            Some(partner) => partner == theirs,
            None => ours == theirs && renamed.values().all(|taken| taken != theirs),
        };
        let group_of = |word: &[usize]| {
            let (ours, theirs) = (a.run(word), b.run(word));
            let first = (0..word.len()).find(|&at| !agree(ours[at], theirs[at]))?;
            (first + 1 == word.len()).then(|| (word[first], ours[first].to_owned(), theirs[first].to_owned()))
        };
        // The product has 12 states, so no group needs a longer word.
        let all = words(2, 12);
        let mut expected = BTreeMap::new();
        for word in &all {
            group_of(word).map(|group| expected.entry(group).or_insert(word.len()));
        }
        let mut reported = BTreeMap::new();
        for difference in differences(&found) {
            let word: Vec<usize> = difference["word"].as_array().unwrap().iter().map(|input| input.as_str().unwrap().parse().unwrap()).collect();
            let group = group_of(&word).expect("the word diverges at its end");
            prop_assert!(difference["a"] == group.1 && difference["b"] == group.2);
            prop_assert!(reported.insert(group, word.len()).is_none());
        }
        prop_assert_eq!(reported, expected);
        prop_assert_eq!(&found["equivalent"], all.iter().all(|word| a.run(word) == b.run(word)));
    }

    #[test]
    fn a_mere_renaming_is_no_change_of_behaviour(a in machines(6), rotate: bool) {
        let found = diff(&a.json(), &if rotate { a.rotated() } else { a.renamed(primed) }.json());
        prop_assert!(differences(&found).is_empty(), "{}", found);
    }
}

/// Changes each transition in turn, and counts the changes whose words differ once outputs are renamed too.
fn misled_by_renaming(original: &Machine, stride: usize) -> (usize, usize) {
    let outputs = original.outputs();
    let words_of = |changed: &Machine| -> Vec<Value> {
        differences(&diff(&original.json(), &changed.json()))
            .iter()
            .map(|it| it["word"].clone())
            .collect()
    };
    let (mut misled, mut tried) = (0, 0);
    for at in (0..original.rows.len() * original.inputs.len()).step_by(stride) {
        let mut changed = original.clone();
        let (to, output) =
            &mut changed.rows[at / original.inputs.len()][at % original.inputs.len()];
        if tried % 2 == 0 {
            *output = outputs
                [(outputs.binary_search(&output.as_str()).unwrap() + 1) % outputs.len()]
            .into();
        } else {
            *to = (*to + 1 + at % (original.rows.len() - 1)) % original.rows.len();
        }
        misled += usize::from(words_of(&changed) != words_of(&changed.renamed(primed)));
        tried += 1;
    }
    (misled, tried)
}

#[test]
fn a_change_that_is_met_first_is_not_taken_for_a_renaming() {
    let original = file_server();
    let mut changed = original.clone();
    changed.rows[0][1].1 = "out of order".into();
    for renamed in [changed.renamed(primed), changed.rotated()] {
        let found = diff(&original.json(), &renamed.json());
        assert_eq!(
            found["differences"],
            json!([{ "word": ["GOOD_PASS"], "a": "login first", "b": renamed.rows[0][1].1, "count": 1 }])
        );
        assert_eq!(found["renamed"].as_object().unwrap().len(), original.outputs().len());
    }
}

#[test]
fn a_new_wording_does_not_hide_the_change_behind_it() {
    let mut changed = file_server().renamed(|output| output.replace("welcome", "hello"));
    let listing =
        changed.rows.iter_mut().flatten().find(|(_, output)| output == "listing").unwrap();
    listing.1 = "denied".into();
    let text = sandbox(&file_server().json(), &changed.json())
        .surmise(&["diff", "a.json", "b.json"])
        .exits(3)
        .stdout;
    assert!(text.contains("1 output renamed from a to b:\n  welcome -> hello\n"), "{text}");
    assert!(text.ends_with("1 difference in behaviour, shortest first:\n  USER GOOD_PASS LIST\n    a: listing\n    b: denied\n"), "{text}");
}

#[test]
fn inputs_are_matched_by_name_and_the_rest_are_named() {
    let a = Machine::new(&["p", "q", "r"], [vec![(0, "x"), (0, "y"), (0, "z")]]).json();
    let found =
        diff(&a, &Machine::new(&["s", "q", "p"], [vec![(0, "w"), (0, "y"), (0, "x")]]).json());
    assert_eq!(
        (&found["equivalent"], &found["only_in_a"], &found["only_in_b"]),
        (&json!(true), &json!(["r"]), &json!(["s"]))
    );

    let stranger = Machine::new(&["P"], [vec![(0, "x")]]).json();
    sandbox(&a, &stranger)
        .surmise(&["diff", "a.json", "b.json"])
        .fails(2, &["a.json", "b.json", "no input in common"]);
}

#[test]
fn symbols_cannot_drive_the_terminal() {
    let machine = |last| Machine::new(&["\u{1b}[2J\n"], [vec![(1, "x")], vec![(1, last)]]).json();
    let text = sandbox(&machine("x"), &machine("\u{7}"))
        .surmise(&["diff", "a.json", "b.json"])
        .exits(3)
        .stdout;
    assert!(
        text.contains(r"\u{1b}[2J\n \u{1b}[2J\n") && !text.contains(['\u{1b}', '\u{7}']),
        "{text}"
    );
}

#[test]
fn a_product_past_the_limit_still_gives_a_difference() {
    // Each counts its own input, and speaks up only at the end, far beyond the pairs that fit.
    let counter = |counted: usize| {
        let step = move |state: usize, input| {
            if input != counted {
                (state, "x")
            } else if state == 2_499 {
                (0, "y")
            } else {
                (state + 1, "x")
            }
        };
        Machine::new(&["0", "1"], (0..2_500).map(|state| vec![step(state, 0), step(state, 1)]))
            .json()
    };
    let found = diff(&counter(0), &counter(1));
    assert_eq!(found["complete"], false);
    assert_eq!(differences(&found)[0]["word"].as_array().unwrap().len(), 2_500);
}

#[test]
#[ignore = "needs the published models"]
fn redis_commits_what_valkey_aborts_under_any_names() {
    let [redis, valkey] =
        ["redis", "valkey"].map(|name| Machine::read(&shared(&format!("data/systems/{name}.dot"))));
    for other in [valkey.clone(), valkey.renamed(primed), valkey.rotated()] {
        for found in [diff(&redis.json(), &other.json()), diff(&other.json(), &redis.json())] {
            assert_eq!(differences(&found).len(), 2, "{found}");
            assert_eq!(differences(&found)[0]["word"], json!(["MULTI", "MULTI", "EXEC"]));
        }
    }
}

#[test]
#[ignore = "needs the published models"]
fn renaming_seldom_alters_what_is_found_in_real_systems() {
    let paths = [
        "systems/redis",
        "systems/mqtt",
        "systems/smtp",
        "mealy/tls/OpenSSL_1.0.1g_server_regular",
        "mealy/tcp/TCP_Linux_Client",
        "mealy/ssh/DropBear",
    ];
    let counts = paths
        .map(|path| misled_by_renaming(&Machine::read(&shared(&format!("data/{path}.dot"))), 5));
    let (misled, tried) =
        counts.iter().fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));
    println!("{misled} of {tried}: {counts:?}");
    assert!(20 * misled <= tried, "{counts:?}");
}
