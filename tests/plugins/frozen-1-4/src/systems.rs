//! An oracle of each kind that has a method of its own.

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RNone, ROk, ROption, RSome, RStr, RString, RVec};
use serde_json::json;

use crate::algebra::SharedAlgebra;
use crate::oracle::{Oracle, Session, SessionBox, WhiteBox};
use crate::{Json, Outcome, parsed, refuse, written};

#[derive(Clone)]
pub(crate) enum Machine {
    /// A plain Mealy machine, which takes its one input by number too.
    Toggle { is_on: bool },
    /// It pays up to 500.
    Till { argument: String },
    /// It labels a word by whether it starts with a digit.
    Initials,
    /// It rings at each input, but only in a script.
    Bell,
}

#[derive(Clone)]
pub(crate) struct System {
    pub machine: Machine,
    pub is_white: bool,
}

fn amounts() -> serde_json::Value {
    json!({ "PAY": { "amount": { "kind": "intervals", "domain": "int", "min": 0, "max": 1000 } } })
}

fn characters() -> serde_json::Value {
    json!({ "kind": "intervals", "domain": "char", "min": 48, "max": 122 })
}

impl Oracle for System {
    fn describe(&self) -> Outcome<Json> {
        let mut description = match self.machine {
            Machine::Toggle { .. } | Machine::Bell => {
                json!({ "machine": "mealy", "inputs": ["push"] })
            }
            Machine::Till { .. } => {
                json!({ "machine": "mealy", "inputs": ["PING", "PAY"], "takes_arguments": true, "arguments": amounts() })
            }
            Machine::Initials => {
                json!({ "machine": "acceptor", "has_labels": true, "algebra": characters() })
            }
        };
        description["identity"] = 1.into();
        description["deterministic"] = true.into();
        description["white_box"] = self.is_white.into();
        written(description)
    }

    fn open(&self, _worker: usize) -> Outcome<SessionBox> {
        ROk(SessionBox::from_value(self.machine.clone(), TD_Opaque))
    }

    fn check_algebra(&self, _algebra: SharedAlgebra) -> Outcome<()> {
        ROk(())
    }

    fn model(&self, _algebra: ROption<SharedAlgebra>) -> Outcome<WhiteBox> {
        refuse()
    }

    fn review(&self, mut outputs: RVec<RString>) -> Outcome<RVec<RString>> {
        outputs.sort();
        ROk(vec![format!("reviewed {outputs:?}").into()].into())
    }

    fn saved_model(&self, _algebra: ROption<SharedAlgebra>) -> Outcome<ROption<Json>> {
        let sink = |label, to| json!({ "label": label, "transitions": [{ "guard": [[48, 122]], "to": to }] });
        let model = match self.machine {
            Machine::Toggle { .. } | Machine::Bell => return refuse(),
            Machine::Till { .. } => json!({
                "inputs": ["PING", "PAY"], "arguments": amounts(), "initial": 0,
                "states": [{ "transitions": [
                    { "input": "PING", "output": "pong", "to": 0 },
                    { "input": "PAY", "guard": [[0, 500]], "output": "paid", "to": 0 },
                    { "input": "PAY", "guard": [[501, 1000]], "output": "refused", "to": 0 },
                ] }],
            }),
            Machine::Initials => json!({
                "algebra": characters(), "initial": 0,
                "states": [
                    { "label": "empty", "transitions": [{ "guard": [[48, 57]], "to": 1 }, { "guard": [[58, 122]], "to": 2 }] },
                    sink("number", 1),
                    sink("name", 2),
                ],
            }),
        };
        written(model).map(RSome)
    }
}

impl Machine {
    fn plain_step(&mut self) -> &'static str {
        let Self::Toggle { is_on } = self else { return "pong" };
        *is_on = !*is_on;
        if *is_on { "on" } else { "off" }
    }
}

impl Session for Machine {
    fn reset(&mut self) -> Outcome<()> {
        if let Self::Toggle { is_on } = self {
            *is_on = false;
        }
        ROk(())
    }

    fn step(&mut self, _input: RStr<'_>) -> Outcome<RString> {
        ROk(self.plain_step().into())
    }

    fn accepts(&mut self, _word: RStr<'_>) -> Outcome<bool> {
        refuse()
    }

    fn last_exchange(&self) -> Outcome<Json> {
        written(
            json!({ "sent": "ask", "received": "tell", "rule": null, "details": [["mood", "calm"]] }),
        )
    }

    fn step_by_number(&mut self, input: u32) -> Outcome<ROption<RStr<'_>>> {
        ROk(if input == 0 { RSome(self.plain_step().into()) } else { RNone })
    }

    fn step_with(&mut self, _input: RStr<'_>, arguments: RStr<'_>) -> Outcome<ROption<RString>> {
        let Self::Till { argument } = self else { return refuse() };
        let Some(amount) = parsed(&arguments)[&*argument].as_u64() else { return refuse() };
        ROk(RSome(if amount <= 500 { "paid" } else { "refused" }.into()))
    }

    fn play(&mut self, script: RStr<'_>) -> Outcome<ROption<RVec<RString>>> {
        let inputs = parsed(&script)["inputs"].as_array().map_or(0, Vec::len);
        ROk(matches!(self, Self::Bell).then(|| vec!["ring".into(); inputs].into()).into())
    }

    fn label(&mut self, word: RStr<'_>) -> Outcome<ROption<RString>> {
        let label = match parsed(&word).as_str().map(|word| word.chars().next()) {
            None => return refuse(),
            Some(None) => "empty",
            Some(Some('0'..='9')) => "number",
            Some(Some(_)) => "name",
        };
        ROk(RSome(label.into()))
    }
}
