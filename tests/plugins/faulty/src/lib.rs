//! Components that break their contracts, each in the way that its option `fault` names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::*;

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct Faulty {
    fault: String,
}

impl Faulty {
    fn is(&self, fault: &str) -> bool {
        self.fault == fault
    }
}

/// Sets of the numbers below eight. By default, its `not` is wrong.
impl Algebra for Faulty {
    type Letter = u8;
    type Predicate = u8;

    fn top(&self) -> u8 {
        u8::MAX
    }

    fn and(&self, a: &u8, b: &u8) -> u8 {
        assert!(!self.is("panic"), "no intersections today");
        a & b
    }

    fn or(&self, a: &u8, b: &u8) -> u8 {
        a | b
    }

    fn not(&self, set: &u8) -> u8 {
        !set | u8::from(self.is(""))
    }

    fn contains(&self, set: &u8, letter: &u8) -> bool {
        set >> letter & 1 == 1
    }

    fn singleton(&self, letter: &u8) -> u8 {
        1 << letter
    }

    fn witness(&self, set: &u8, _: Pick) -> Option<u8> {
        (*set != 0).then(|| if self.is("witness") { 7 } else { set.trailing_zeros() as u8 })
    }

    fn letter_to_json(&self, letter: &u8) -> Value {
        (*letter).into()
    }

    fn letter_from_json(&self, json: &Value) -> Result<u8, String> {
        self.predicate_from_json(json).ok().filter(|&letter| letter < 8).ok_or("not below 8".into())
    }

    fn predicate_to_json(&self, set: &u8) -> Value {
        (*set).into()
    }

    fn predicate_from_json(&self, json: &Value) -> Result<u8, String> {
        u8::deserialize(json).map_err(|cause| cause.to_string())
    }

    fn describe(&self, set: &u8) -> String {
        format!("{set:08b}")
    }
}

impl AlgebraPlugin for Faulty {}

/// Accepts the words that end with 7. As a Mealy system, by default, its reset does nothing.
struct System {
    options: Faulty,
    steps: u32,
}

impl Oracle for Faulty {
    fn describe(&self) -> Description {
        if self.is("acceptor") { Description::acceptor(0) } else { Description::mealy(["a"], 0) }
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        let span = tracing::info_span!("connect", worker, ratio = tracing::field::Empty).entered();
        span.record("ratio", 0.5);
        let current = tracing::Span::current();
        let connect = move || {
            let _inherited = current.entered();
            tracing::info!(port = -7, secure = true, host = "here", "connected");
        };
        std::thread::spawn(connect).join().unwrap();
        Ok(Box::new(System { options: self.clone(), steps: 0 }))
    }
}

impl Session for System {
    fn reset(&mut self) -> Result<()> {
        if !self.options.is("") {
            self.steps = 0;
        }
        Ok(())
    }

    fn step(&mut self, _: &str) -> Result<String> {
        assert!(!self.options.is("panic"), "no steps today");
        self.steps += 1;
        Ok((self.steps % 3).to_string())
    }

    fn accepts(&mut self, word: &Value) -> Result<bool> {
        Ok(word.as_array().and_then(|word| word.last()).is_some_and(|last| last == 7))
    }
}

impl Drop for System {
    fn drop(&mut self) {
        assert!(!self.options.is("drop"), "no goodbyes today");
    }
}

/// By default, it never learns anything, and takes a prior on trust.
struct Pupil(Faulty, Task);

impl Learner for Pupil {
    fn conjecture(&mut self, teacher: &mut dyn Teacher) -> Result<Hypothesis> {
        match self.0.fault.as_str() {
            "panic" => panic!("no ideas today"),
            "letter" => drop(teacher.outputs(&[Letter(999)])?),
            "hang" => {
                tracing::info!("hanging");
                std::thread::sleep(std::time::Duration::from_secs(60));
            }
            _ => {}
        }
        if let Some(prior) = self.1.priors.first() {
            return Ok(Hypothesis::Mealy(prior.clone()));
        }
        Ok(match &self.1.alphabet {
            &Alphabet::Inputs(inputs) => {
                let output = if self.0.is("output") {
                    Output(999)
                } else {
                    teacher.outputs(&[Letter(0)])?[0]
                };
                let table = vec![automata::mealy::Transition { to: StateId(0), output }; inputs];
                Hypothesis::Mealy(Mealy::new(inputs, StateId(0), table).map_err(Error::failed)?)
            }
            Alphabet::Symbolic(algebra) => {
                let edges = vec![Edge {
                    guard: algebra.top(),
                    to: StateId(if self.0.is("state") { 5 } else { 0 }),
                }];
                Hypothesis::Sfa(Sfa {
                    initial: StateId(0),
                    states: vec![State { accepting: false, edges }],
                })
            }
        })
    }

    fn refine(&mut self, _: &[Letter], _: &mut dyn Teacher) -> Result<()> {
        Ok(())
    }
}

/// By default, its counterexample is none.
impl Tester for Faulty {
    fn test(&mut self, _: &Hypothesis, _: &mut dyn Teacher) -> Result<Verdict> {
        if self.is("proof") {
            return Ok(Verdict::Proved);
        }
        Ok(Verdict::Counterexample(vec![Letter(if self.is("letter") { 999 } else { 0 })]))
    }
}

/// It always predicts the first class, or one that does not exist.
impl Classifier for Faulty {
    fn train(&mut self, _: &TrainingSet) -> Result<Vec<stl::Tree>> {
        Ok(vec![stl::Tree::Leaf(if self.is("class") { 999 } else { 0 })])
    }
}

fn module() -> Plugin {
    Plugin::new("broken", "0.0.1")
        .algebra("faulty", |options: Faulty, _: &Context| Ok(options))
        .oracle("faulty", |options: Faulty, _: &Context| Ok(options))
        .learner("faulty", |options: Faulty, task: &Task, _: &Context| {
            Ok(Pupil(options, task.clone()))
        })
        .tester("faulty", |options: Faulty, _: &Task, _: &Context| Ok(options))
        .classifier("faulty", |options: Faulty, _: &Context| Ok(options))
}

export!(module);
