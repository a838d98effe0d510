//! Symbolic pipelines, as a user runs them.

use serde_json::{Value, json};
use surmise_tests::{Sandbox, repository};

use crate::LEARNERS;

fn pipeline(pattern: &str, algebra: Value) -> Value {
    json!({"pipeline": "learn", "oracle": {"kind": "regex", "pattern": pattern}, "algebra": algebra})
}

fn example(name: &str) -> String {
    repository().join(format!("examples/{name}.toml")).display().to_string()
}

#[test]
fn each_algebra_has_an_example_that_all_its_learners_save_alike() {
    let sandbox = Sandbox::new();
    for (name, states) in
        [("intervals", 14), ("equality", 12), ("bdd", 5), ("sfa", 3), ("product", 5), ("union", 4)]
    {
        let learn = |kind: &&str| {
            let choice = format!("learner.kind={kind}");
            let summary = sandbox
                .surmise(&[
                    "run",
                    &example(name),
                    "--out",
                    "out",
                    "--json",
                    "--fresh",
                    "--set",
                    &choice,
                ])
                .exits(0)
                .json();
            assert_eq!(
                (&summary["status"], &summary["states"]),
                (&json!("exact"), &json!(states)),
                "{name}, {kind}"
            );
            sandbox.json("out/model.json")["states"].take()
        };
        let models: Vec<_> =
            LEARNERS[..if name == "sfa" { 2 } else { 3 }].iter().map(learn).collect();
        assert!(models.iter().all(|model| *model == models[0]), "{name}");
    }
}

#[test]
fn a_nested_algebra_works_across_loaded_libraries() {
    let sandbox = Sandbox::new();
    let run = |more: &[&str]| {
        let mut summary = sandbox
            .surmise(
                &[&["run", &example("sfa"), "--out", "out", "--json", "--fresh"], more].concat(),
            )
            .exits(0)
            .json();
        (summary["queries"].take(), sandbox.json("out/model.json"))
    };
    assert_eq!(run(&["--no-builtins", "--plugin", sandbox.plugin_folder()]), run(&[]));
}

#[test]
fn a_limit_that_is_met_inside_a_nested_learner_stops_the_run() {
    let sandbox = Sandbox::new();
    for limit in [10, 25, 40] {
        let limit = format!("limits.queries={limit}");
        let summary = sandbox
            .surmise(&[
                "run",
                &example("sfa"),
                "--out",
                "out",
                "--json",
                "--fresh",
                "--set",
                &limit,
            ])
            .exits(4)
            .json();
        assert_eq!(summary["status"], "stopped");
    }
}

#[test]
fn a_pattern_keeps_to_the_bounds_of_its_algebra() {
    let sandbox = Sandbox::new();
    for kind in ["intervals", "equality"] {
        sandbox
            .run(&pipeline(r"\d[^5]|é", json!({"kind": kind, "min": 52, "max": 65})), &["--fresh"])
            .exits(0);
        let texts = |state: usize| {
            let model = sandbox.json("out/model.json");
            model["states"][state]["transitions"]
                .as_array()
                .unwrap()
                .iter()
                .map(|edge| edge["text"].clone())
                .collect::<Value>()
        };
        assert_eq!([texts(0), texts(1)], [json!(["[4-9]", "[^4-9]"]), json!(["[^5]", "5"])]);
    }
}

#[test]
fn a_saved_model_is_an_oracle_under_its_own_algebra_or_a_narrower_one() {
    let sandbox = Sandbox::new();
    sandbox.run(&pipeline("[a-cé]+x|é", json!({"kind": "intervals", "max": 9999})), &[]).exits(0);
    sandbox.write("saved.json", sandbox.read("out/model.json"));
    let mut again = json!({"pipeline": "learn", "oracle": {"kind": "model", "path": "saved.json"}});
    sandbox.run(&again, &["--fresh"]).exits(0);
    assert_eq!(sandbox.json("out/model.json")["states"], sandbox.json("saved.json")["states"]);
    let others = [
        (json!({"kind": "intervals", "max": 127}), 4),
        (json!({"kind": "equality", "max": 5000}), 5),
        (json!({"kind": "equality", "values": ["a", "b"]}), 1),
    ];
    for (algebra, states) in others {
        again["algebra"] = algebra;
        assert_eq!(sandbox.run(&again, &["--fresh"]).exits(0).json()["states"], states);
    }
    again["algebra"] = json!({"kind": "intervals"});
    sandbox.run(&again, &["--fresh"]).fails(2, &["does not fit", "outside the alphabet"]);
}

#[test]
fn what_cannot_work_is_refused_with_its_cause() {
    let chars = || json!({"kind": "intervals"});
    let with_learner = |mut pipeline: Value, kind: &str| {
        pipeline["learner"] = json!({"kind": kind});
        pipeline
    };
    let saved = |file: &str| json!({"pipeline": "learn", "oracle": {"kind": "model", "path": repository().join("examples").join(file)}});
    let mut cases = vec![
        (pipeline("a(b", chars()), "unclosed group"),
        (pipeline("a(?!b)", chars()), "look-around"),
        (pipeline(".*a.{40}", chars()), "limit of 20000 states"),
        (pipeline("a", json!({"kind": "bdd", "variables": ["a"]})), "a pattern matches text"),
        (pipeline("a", json!({"kind": "intervals", "min": 9, "max": 3})), "no letters"),
        (pipeline("a", json!({"kind": "intervals", "max": -1})), "code points"),
        (pipeline("a", json!({"kind": "equality", "values": ["a", "a"]})), "listed twice"),
        (pipeline("a", json!({"kind": "product", "of": []})), "1 to 64 algebras"),
        (with_learner(pipeline("a", chars()), "lsharp"), "the oracle is an acceptor"),
        (with_learner(saved("sfa/arguments.json"), "lambda-star"), "no partition function"),
    ];
    cases.extend(
        LEARNERS.map(|kind| (with_learner(saved("quickstart/file-server.dot"), kind), "Mealy")),
    );
    for (pipeline, cause) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("pipeline.json", pipeline.to_string());
        sandbox.surmise(&["check", "pipeline.json"]).fails(2, &[cause]);
    }
}
