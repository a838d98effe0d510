//! Both classifiers through the ABI, on data labelled by known formulas.

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::conformance::{check_classifier, check_envelope};
use surmise_sdk::stl::{Formula, Signature, Trace, Tree, vote};
use surmise_sdk::testing::TestHost;
use surmise_sdk::{Rng, TrainingSet};

fn host() -> TestHost {
    TestHost::new([surmise_stl_trees::module()])
}

fn signature() -> Signature {
    Signature::new(vec!["x".into(), "y".into()], 1.0)
}

/// Random walks, each in the class that counts how many of the rules it satisfies.
fn walks(rules: &[&str], count: usize, seed: u64) -> Vec<(Trace, usize)> {
    let rules: Vec<_> =
        rules.iter().map(|rule| Formula::parse(rule, &signature()).unwrap()).collect();
    let mut rng = Rng::seed_from_u64(seed);
    let mut example = |_| {
        let walk = (0..60).scan(0.0, |value, _| {
            *value = 0.8 * *value + rng.random_range(-1.0..1.0);
            Some(*value)
        });
        let trace = Trace::new(2, walk.collect::<Vec<f64>>()).unwrap();
        let class = rules.iter().filter(|rule| rule.holds(&trace)).count();
        (trace, class)
    };
    (0..count).map(&mut example).collect()
}

fn train(config: &Value, examples: Vec<(Trace, usize)>) -> Vec<Tree> {
    let labels = (0..=examples.iter().map(|example| example.1).max().unwrap())
        .map(|class| class.to_string())
        .collect();
    host()
        .classifier(config)
        .unwrap()
        .train(&TrainingSet::new(signature(), labels, examples).unwrap())
        .unwrap()
}

fn error(trees: &[Tree], examples: &[(Trace, usize)]) -> f64 {
    examples.iter().filter(|(trace, class)| vote(trees, trace, 3).0 != *class).count() as f64
        / examples.len() as f64
}

const BOTH: &str = "F[3,12](x > 0.5) and G[15,25](y > -1.5)";

#[test]
fn every_variant_conforms() {
    for config in [
        json!({"kind": "stl-tree"}),
        json!({"kind": "stl-tree", "primitives": "second", "impurity": "information"}),
        json!({"kind": "stl-tree", "robustness_weighted": true, "impurity": "misclassification"}),
        json!({"kind": "stl-forest", "trees": 25}),
    ] {
        check_classifier(|| host().classifier(&config)).unwrap();
    }
    check_envelope(|| host().classifier(&json!({"kind": "stl-envelope"}))).unwrap();
}

#[test]
fn a_tree_recovers_planted_formulas() {
    for (rules, primitives, config) in [
        (&[BOTH][..], 2, json!({"kind": "stl-tree"})),
        (&[BOTH], 2, json!({"kind": "stl-tree", "robustness_weighted": true})),
        (&["F[2,20] G[0,5] (x < -0.3)"], 1, json!({"kind": "stl-tree", "primitives": "second"})),
        (&["F[3,12](x > 0.5)", "F[3,12](x > 1.4)"], 2, json!({"kind": "stl-tree"})),
    ] {
        let trees = train(&config, walks(rules, 300, 1));
        assert_eq!(
            trees[0].primitives(),
            primitives,
            "{config}: {}",
            trees[0].formula(1).to_text(&signature())
        );
        assert!(error(&trees, &walks(rules, 1000, 2)) < 0.03, "{rules:?}");
    }
}

#[test]
fn wrong_labels_add_no_primitives() {
    for seed in 0..8 {
        let mut examples = walks(&[BOTH], 400, seed);
        examples.iter_mut().step_by(if seed < 4 { 25 } else { 12 }).for_each(|it| it.1 ^= 1);
        assert_eq!(train(&json!({"kind": "stl-tree"}), examples)[0].primitives(), 2, "seed {seed}");
    }
}

/// Two signals that wander together. In every other trace, `fault` moves them by the time since a random one.
fn wandering(count: usize, seed: u64, fault: fn(i32) -> [f64; 2]) -> Vec<(Trace, usize)> {
    let mut rng = Rng::seed_from_u64(seed);
    let example = |index: usize| {
        let (mut level, start) = (rng.random_range(0.0..100.0), rng.random_range(10..50));
        let (mut x, mut y) = (Vec::new(), Vec::new());
        for time in 0..80 {
            level += rng.random_range(-0.5..0.5);
            let [own, other] = if index % 2 == 1 { fault(time - start) } else { [0.0; 2] };
            x.push(level + own + rng.random_range(-0.3..0.3));
            y.push(level + other + rng.random_range(-0.3..0.3));
        }
        (Trace::new(2, [x, y].concat()).unwrap(), index % 2)
    };
    (0..count).map(example).collect()
}

#[test]
fn a_fault_in_a_relation_or_a_jump_takes_one_primitive() {
    let relation: fn(i32) -> [f64; 2] = |since| [2.0 * f64::from((0..9).contains(&since)), 0.0];
    let jump: fn(i32) -> [f64; 2] = |since| [5.0 * f64::from(since >= 0); 2];
    let slow_parting: fn(i32) -> [f64; 2] = |since| [f64::from(since.max(0)) / 15.0, 0.0];
    for (fault, words) in [(relation, ""), (slow_parting, "x - y"), (jump, "(x, 1)|(y, 1)")] {
        let trees = train(&json!({"kind": "stl-tree"}), wandering(60, 1, fault));
        let text = trees[0].formula(1).to_text(&signature());
        assert!(
            trees[0].primitives() == 1 && words.split('|').any(|it| text.contains(it)),
            "{text}"
        );
        assert!(error(&trees, &wandering(500, 2, fault)) < 0.03, "{text}");
        let plain =
            train(&json!({"kind": "stl-tree", "primitives": "second"}), wandering(60, 1, fault));
        assert!(error(&plain, &wandering(500, 2, fault)) > 0.2);
    }
}

#[test]
fn few_traces_do_not_hide_a_jump_behind_a_chance_fit() {
    let jump: fn(i32) -> [f64; 2] = |since| [5.0 * f64::from(since >= 0); 2];
    for seed in 0..6 {
        let trees = train(&json!({"kind": "stl-tree"}), wandering(20, seed, jump));
        let (text, error) =
            (trees[0].formula(1).to_text(&signature()), error(&trees, &wandering(200, 9, jump)));
        // Ten jumps do not show every time at which one may come.
        assert!(trees[0].primitives() == 1 && error < 0.1, "seed {seed}: {text} errs on {error}");
    }
}

#[test]
fn a_tree_asks_about_a_share_where_nothing_else_tells() {
    // The classes have the same mean and the same extremes, but one is skewed up and the other down.
    let examples = |seed| {
        let mut rng = Rng::seed_from_u64(seed);
        let mut example = |index: usize| {
            let sign = [1.0, -1.0][index % 2];
            let mut x = Vec::from_iter(
                (0..120).map(|_| sign * if rng.random_bool(0.25) { 3.0 } else { -1.0 }),
            );
            (0..20).for_each(|spike| x[rng.random_range(0..120)] = [50.0, -50.0][spike % 2]);
            (Trace::new(2, [x, vec![0.0; 120]].concat()).unwrap(), index % 2)
        };
        Vec::from_iter((0..80).map(&mut example))
    };
    let trees = train(&json!({"kind": "stl-tree"}), examples(1));
    assert!(trees[0].formula(1).to_sentence(&signature()).contains("% of the samples"));
    assert!(error(&trees, &examples(2)) < 0.05);
}

#[test]
fn one_long_trace_among_many_short_ones_is_no_burden() {
    let trace = |samples: usize, class: usize| {
        (Trace::new(2, vec![class as f64; 2 * samples]).unwrap(), class)
    };
    let examples = Vec::from_iter(
        (0..9000).map(|index| trace(if index == 0 { 100_000 } else { 2 }, index % 2)),
    );
    for config in [json!({"kind": "stl-tree"}), json!({"kind": "stl-forest", "trees": 5})] {
        assert_eq!(error(&train(&config, examples.clone()), &examples), 0.0);
    }
}

#[test]
fn a_forest_generalises() {
    let trees = train(&json!({"kind": "stl-forest", "trees": 60}), walks(&[BOTH], 300, 1));
    let error = error(&trees, &walks(&[BOTH], 500, 2));
    assert!(error < 0.12, "{error}");
}

#[test]
fn growth_stops_where_it_is_told_to() {
    for (option, value, primitives) in
        [("max_depth", json!(1), 1), ("min_node_size", json!(301), 0), ("purity", json!(0.5), 0)]
    {
        assert_eq!(
            train(&json!({"kind": "stl-tree", option: value}), walks(&[BOTH], 300, 1))[0]
                .primitives(),
            primitives
        );
    }
}

#[test]
fn two_traces_are_told_apart_whatever_their_scale_or_length() {
    let trace = |values: &[f64]| Trace::new(2, values.repeat(2)).unwrap();
    for (first, second) in [
        (trace(&[1e9]), trace(&[1e9 + 1e-3])),
        (trace(&[1e-200]), trace(&[2e-200])),
        (trace(&[-1e300]), trace(&[1e300])),
        (trace(&[5.0]), trace(&[5.0, 5.0])),
    ] {
        let examples = vec![(first, 0), (second, 1)];
        for kind in ["stl-tree", "stl-forest"] {
            assert_eq!(
                error(&train(&json!({"kind": kind}), examples.clone()), &examples),
                0.0,
                "{kind} {examples:?}"
            );
        }
    }
}
