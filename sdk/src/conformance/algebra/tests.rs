use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::*;
use crate::testing::TestHost;
use crate::{AlgebraPlugin, Context, Hypothesis, Learner, Plugin, Sfa, Teacher};

/// Sets of the letters 0 to 15, with a fault in the method named.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Nibbles {
    fault: String,
}

impl Nibbles {
    fn slip(&self, method: &str) -> u16 {
        if self.fault == method { 1 << 15 } else { 0 }
    }
}

impl AlgebraPlugin for Nibbles {}

impl Algebra for Nibbles {
    type Letter = u16;
    type Predicate = u16;

    fn top(&self) -> u16 {
        u16::MAX
    }
    fn and(&self, a: &u16, b: &u16) -> u16 {
        a & b & !self.slip("and")
    }
    fn or(&self, a: &u16, b: &u16) -> u16 {
        a | b | self.slip("or")
    }
    fn not(&self, set: &u16) -> u16 {
        !set & !self.slip("not")
    }
    fn contains(&self, set: &u16, letter: &u16) -> bool {
        set >> letter & 1 == 1
    }
    fn singleton(&self, letter: &u16) -> u16 {
        1 << letter | self.slip("singleton")
    }
    fn witness(&self, set: &u16, pick: Pick) -> Option<u16> {
        let mut members =
            (0..16).filter(|letter| self.contains(&(set | self.slip("witness")), letter));
        if pick == Pick::Greatest { members.next_back() } else { members.next() }
    }
    fn letter_to_json(&self, letter: &u16) -> Value {
        json!(letter)
    }
    fn letter_from_json(&self, json: &Value) -> Result<u16, String> {
        u16::deserialize(json).map_err(|cause| cause.to_string())
    }
    fn predicate_to_json(&self, set: &u16) -> Value {
        json!(set | self.slip("JSON"))
    }
    fn predicate_from_json(&self, json: &Value) -> Result<u16, String> {
        self.letter_from_json(json)
    }
    fn describe(&self, set: &u16) -> String {
        if self.fault == "describe" { "nibbles".into() } else { format!("{set:#06x}") }
    }
    fn between(&self, low: &u16, high: &u16) -> Option<u16> {
        let least_gap = if self.fault == "between" { 3 } else { 2 };
        (high.saturating_sub(*low) >= least_gap).then(|| low.midpoint(*high))
    }
    fn range(&self, low: &u16, high: &u16) -> Option<u16> {
        Some((*low..=*high).map(|letter| 1 << letter).sum())
    }
}

fn nibbles(fault: &str) -> DynAlgebra {
    let plugin =
        Plugin::new("test", "0").algebra("nibbles", |algebra: Nibbles, _: &Context| Ok(algebra));
    TestHost::new([plugin]).algebra(&json!({ "fault": fault })).unwrap()
}

#[test]
fn a_fault_is_blamed_on_its_method() {
    check_algebra(&nibbles("")).unwrap();
    for fault in ["not", "and", "or", "singleton", "witness", "JSON", "describe", "between"] {
        let error = check_algebra(&nibbles(fault)).expect_err(fault);
        assert!(error.message().contains(fault), "{fault}: {error}");
    }
}

struct Stubborn(DynAlgebra);

impl Learner for Stubborn {
    fn conjecture(&mut self, _: &mut dyn Teacher) -> Result<Hypothesis> {
        Ok(Hypothesis::Sfa(Sfa::constant(&self.0, false)))
    }

    fn refine(&mut self, _: &[Letter], _: &mut dyn Teacher) -> Result<()> {
        Ok(())
    }
}

#[test]
fn a_learner_that_ignores_counterexamples_fails_on_one_state() {
    let error = check_symbolic_learner(&nibbles(""), |task| {
        Ok(Box::new(Stubborn(task.algebra()?.clone())))
    })
    .unwrap_err();
    assert!(
        error.message().ends_with(
            "counterexample [], while learning this automaton:\n  state 0 (accepting): 0xffff -> 0"
        ),
        "{error}"
    );
}
