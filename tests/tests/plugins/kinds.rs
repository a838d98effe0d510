//! The conformance kit on labellers and on Mealy machines with arguments.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use surmise_sdk::conformance::{
    check_labeller_learner, check_labeller_tester, check_oracle, check_oracle_with_arguments,
    check_symbolic_mealy_learner, check_symbolic_mealy_tester,
};
use surmise_sdk::testing::TestHost;
use surmise_sdk::{
    Arguments, Automaton, Context, Description, DynAlgebra, Oracle, Plugin, Result, Session,
    Teacher, Tester, Verdict,
};
use surmise_tests::Sandbox;

use crate::library_path;

fn host() -> TestHost {
    let own = Plugin::new("test", "0").oracle("meter", |meter: Meter, _: &Context| Ok(meter));
    TestHost::new([
        surmise_algebras::module(),
        surmise_sfa_learners::module(),
        surmise_testers::module(),
        own,
    ])
}

fn numbers() -> Value {
    json!({ "kind": "intervals", "domain": "int", "min": 0, "max": 1000 })
}

#[test]
fn the_built_in_learners_and_testers_pass() {
    let (host, algebra) = (host(), host().algebra(&numbers()).unwrap());
    check_labeller_learner(&algebra, |task| {
        host.learner(&json!({ "kind": "shared-guards" }), task)
    })
    .unwrap();
    check_symbolic_mealy_learner(&algebra, |task| {
        host.learner(&json!({ "kind": "symbolic-lsharp" }), task)
    })
    .unwrap();
    for kind in ["exact", "wp", "random-wp", "explore"] {
        let new = |task: &_| host.tester(&json!({ "kind": kind }), task);
        check_labeller_tester(&algebra, new).expect(kind);
        check_symbolic_mealy_tester(&algebra, new).expect(kind);
    }
}

struct Lenient;

impl Tester for Lenient {
    fn test_any(&mut self, _: Automaton, _: &mut dyn Teacher) -> Result<Verdict> {
        Ok(Verdict::Passed { statement: "no tests".into(), warnings: Vec::new() })
    }
}

#[test]
fn a_tester_that_passes_everything_fails() {
    let algebra = host().algebra(&numbers()).unwrap();
    for (checked, shown) in [
        (check_labeller_tester(&algebra, |_| Ok(Box::new(Lenient))), "state 1 (label 1)"),
        (check_symbolic_mealy_tester(&algebra, |_| Ok(Box::new(Lenient))), "1(x <= "),
    ] {
        let error = checked.unwrap_err().to_string();
        assert!(error.contains("hypothesis that is wrong") && error.contains(shown), "{error}");
    }
}

/// Says whether a number is over 500. Its model says the same of `claimed`.
#[derive(Clone, Deserialize, JsonSchema)]
struct Meter {
    labels: bool,
    claimed: i64,
}

fn reading(number: &Value) -> String {
    if number.as_i64() > Some(500) { "high" } else { "low" }.into()
}

impl Oracle for Meter {
    fn describe(&self) -> Description {
        let mut description = match self.labels {
            true => Description::labeller("meter"),
            false => Description::mealy(["PING", "READ"], "meter"),
        };
        (description.white_box, description.takes_arguments) = (true, !self.labels);
        description
    }

    fn open(&self, _: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(self.clone()))
    }

    fn saved_model(&self, _: Option<&DynAlgebra>) -> Result<Value> {
        let (low, high) = (json!([[0, self.claimed]]), json!([[self.claimed + 1, 1000]]));
        if self.labels {
            let edges = json!([{ "guard": low, "to": 0 }, { "guard": high, "to": 1 }]);
            let states = ["low", "high"].map(|it| json!({ "label": it, "transitions": edges }));
            return Ok(json!({ "initial": 0, "algebra": numbers(), "states": states }));
        }
        Ok(json!({
            "inputs": ["PING", "READ"], "arguments": { "READ": { "level": numbers() } }, "initial": 0,
            "states": [{ "transitions": [
                { "input": "PING", "output": "pong", "to": 0 },
                { "input": "READ", "guard": low, "output": "low", "to": 0 },
                { "input": "READ", "guard": high, "output": "high", "to": 0 },
            ] }],
        }))
    }
}

impl Session for Meter {
    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    fn step(&mut self, _: &str) -> Result<String> {
        Ok("pong".into())
    }

    fn step_with(&mut self, _: &str, arguments: &Value) -> Result<String> {
        Ok(reading(&arguments["level"]))
    }

    fn label(&mut self, word: &Value) -> Result<String> {
        Ok(reading(word.as_array().and_then(|word| word.last()).unwrap_or(&Value::Null)))
    }
}

#[test]
fn a_white_box_must_agree_with_its_saved_model() {
    let (host, table) = (host(), json!({ "READ": { "level": numbers() } }));
    let algebra = host.algebra(&numbers()).unwrap();
    let arguments = Arguments::new(&["PING", "READ"], &table, |it| host.algebra(it)).unwrap();
    for labels in [true, false] {
        let check = |claimed: i64| {
            let config = json!({ "kind": "meter", "labels": labels, "claimed": claimed });
            let oracle = host.with_arguments(&table).oracle(&config)?;
            match labels {
                true => check_oracle(&oracle, Some(&algebra)),
                false => check_oracle_with_arguments(&oracle, &arguments),
            }
        };
        check(500).unwrap();
        let error = check(700).unwrap_err();
        assert!(error.message().ends_with("in its model"), "{error}");
    }
}

#[test]
fn plugins_test_takes_an_oracle_s_kind_from_its_description() {
    let sandbox = Sandbox::new();
    let meter = Meter { labels: false, claimed: 500 };
    let mut model = meter.saved_model(None).unwrap();
    (model["format"], model["version"]) = ("surmise-model".into(), 1.into());
    model["kind"] = "symbolic-mealy".into();
    sandbox.write("meter.json", model.to_string());
    for (oracle, finding) in [
        (
            json!({ "kind": "model", "path": "meter.json" }),
            "determinism and reset, with arguments\n",
        ),
        (json!({ "kind": "regex", "patterns": { "INT": "[0-9]+" } }), "determinism and reset\n"),
    ] {
        sandbox.write("it.json", json!({ "pipeline": "learn", "oracle": oracle }).to_string());
        let command = ["plugins", "test", &library_path("oracles"), "--pipeline", "it.json"];
        let report = sandbox.surmise(&command).exits(0).stdout;
        assert!(
            report.contains(&format!("ok      oracle {oracle}\n        {finding}")),
            "{report}"
        );
    }
}

#[test]
fn plugins_test_checks_a_learner_on_just_the_kinds_that_it_supports() {
    let command = ["plugins", "test", &library_path("sfa-learners")];
    let report = Sandbox::new().surmise(&command).exits(0).stdout;
    for (learner, finding) in [
        ("shared-guards", "random symbolic automata; random labellers"),
        ("symbolic-lsharp", "random Mealy machines with arguments"),
        ("mat-star", "random symbolic automata"),
    ] {
        assert!(report.contains(&format!("\"{learner}\"}}\n        {finding}\n")), "{report}");
    }
}

#[test]
fn plugins_test_checks_a_miner_on_each_kind_of_log() {
    let report = Sandbox::new()
        .surmise(&["plugins", "test", &library_path("state-merging")])
        .exits(0)
        .stdout;
    assert!(
        report.contains("a Mealy machine's log; an acceptor's log; a labeller's log"),
        "{report}"
    );
}
