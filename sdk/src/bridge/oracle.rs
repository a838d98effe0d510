//! Oracles and their sessions across the ABI.

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{ROption, RStr, RString, RVec};
use serde_json::Value;
use surmise_automata::{Letter, NamedMealy};
use surmise_plugin_api::algebra::SharedAlgebra;
use surmise_plugin_api::oracle as abi;
use surmise_plugin_api::{Json, Outcome};

use super::learning::{export_mealy, export_sfa, import_hypothesis};
use super::panics::Guarded;
use super::{from_appended, from_json, from_outcome, or_raise, to_json};
use crate::{
    Description, DynAlgebra, Exchange, Hypothesis, Oracle, Result, Script, Session, WhiteBox,
};

impl abi::Oracle for Guarded<Box<dyn Oracle>> {
    fn describe(&self) -> Outcome<Json> {
        self.call(|oracle| to_json(&oracle.describe()))
    }

    fn open(&self, worker: usize) -> Outcome<abi::SessionBox> {
        self.call(|oracle| {
            Ok(abi::SessionBox::from_value(
                Guarded::new(oracle.open(worker)?, self.label().clone()),
                TD_Opaque,
            ))
        })
    }

    fn check_algebra(&self, algebra: SharedAlgebra) -> Outcome<()> {
        self.call(|oracle| oracle.check_algebra(&DynAlgebra(algebra)))
    }

    fn model(&self, algebra: ROption<SharedAlgebra>) -> Outcome<abi::WhiteBox> {
        let names = |names: Vec<String>| names.into_iter().map(RString::from).collect();
        self.call(|oracle| {
            Ok(match oracle.model(algebra.into_option().map(DynAlgebra).as_ref())? {
                WhiteBox::Mealy(model) => abi::WhiteBox {
                    automaton: export_mealy(model.machine),
                    inputs: names(model.inputs),
                    outputs: names(model.outputs),
                },
                WhiteBox::Sfa(sfa) => abi::WhiteBox {
                    automaton: export_sfa(&sfa),
                    inputs: RVec::new(),
                    outputs: RVec::new(),
                },
            })
        })
    }

    fn review(&self, outputs: RVec<RString>) -> Outcome<RVec<RString>> {
        let outputs: Vec<&str> = outputs.iter().map(RString::as_str).collect();
        self.call(|oracle| Ok(oracle.review(&outputs)?.into_iter().map(RString::from).collect()))
    }

    fn saved_model(&self, algebra: ROption<SharedAlgebra>) -> Outcome<ROption<Json>> {
        let algebra = algebra.into_option().map(DynAlgebra);
        self.call(|oracle| to_json(&oracle.saved_model(algebra.as_ref())?).map(ROption::RSome))
    }
}

pub(super) struct ForeignOracle(pub abi::OracleBox);

impl Oracle for ForeignOracle {
    fn describe(&self) -> Description {
        from_json(&or_raise(self.0.describe())).unwrap_or_else(|error| error.raise())
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(ForeignSession(from_outcome(self.0.open(worker))?)))
    }

    fn check_algebra(&self, algebra: &DynAlgebra) -> Result<()> {
        from_outcome(self.0.check_algebra(algebra.0.clone()))
    }

    fn model(&self, algebra: Option<&DynAlgebra>) -> Result<WhiteBox> {
        let model = from_outcome(self.0.model(algebra.map(|algebra| algebra.0.clone()).into()))?;
        let names = |names: RVec<RString>| names.into_iter().map(String::from).collect();
        Ok(match import_hypothesis(model.automaton)? {
            Hypothesis::Mealy(machine) => WhiteBox::Mealy(NamedMealy {
                machine,
                inputs: names(model.inputs),
                outputs: names(model.outputs),
            }),
            Hypothesis::Sfa(sfa) => WhiteBox::Sfa(sfa),
        })
    }

    fn review(&self, outputs: &[&str]) -> Result<Vec<String>> {
        let outputs = outputs.iter().copied().map(RString::from).collect();
        Ok(from_outcome(self.0.review(outputs))?.into_iter().map(String::from).collect())
    }

    fn saved_model(&self, algebra: Option<&DynAlgebra>) -> Result<Value> {
        from_json(&from_appended(self.0.saved_model(algebra.map(|it| it.0.clone()).into()))?)
    }
}

impl abi::Session for Guarded<Box<dyn Session>> {
    fn reset(&mut self) -> Outcome<()> {
        self.call_mut(|session| session.reset())
    }

    fn step(&mut self, input: RStr<'_>) -> Outcome<RString> {
        self.call_mut(|session| session.step(input.as_str()).map(RString::from))
    }

    fn step_by_number(&mut self, input: u32) -> Outcome<ROption<RStr<'_>>> {
        self.call_mut(|session| Ok(session.step_by_number(Letter(input))?.map(RStr::from).into()))
    }

    fn accepts(&mut self, word: RStr<'_>) -> Outcome<bool> {
        self.call_mut(|session| session.accepts(&from_json(&word)?))
    }

    fn last_exchange(&self) -> Outcome<Json> {
        self.call(|session| to_json(&session.last_exchange()))
    }

    fn step_with(&mut self, input: RStr<'_>, arguments: RStr<'_>) -> Outcome<ROption<RString>> {
        self.call_mut(|it| {
            Ok(ROption::RSome(it.step_with(&input, &from_json(&arguments)?)?.into()))
        })
    }

    fn label(&mut self, word: RStr<'_>) -> Outcome<ROption<RString>> {
        self.call_mut(|session| Ok(ROption::RSome(session.label(&from_json(&word)?)?.into())))
    }

    fn play(&mut self, script: RStr<'_>) -> Outcome<ROption<RVec<RString>>> {
        self.call_mut(|session| {
            let outputs = session.play(&from_json(&script)?)?;
            Ok(outputs.map(|outputs| outputs.into_iter().map(RString::from).collect()).into())
        })
    }
}

struct ForeignSession(abi::SessionBox);

impl Session for ForeignSession {
    fn reset(&mut self) -> Result<()> {
        from_outcome(self.0.reset())
    }

    fn step(&mut self, input: &str) -> Result<String> {
        from_outcome(self.0.step(input.into())).map(String::from)
    }

    fn step_by_number(&mut self, input: Letter) -> Result<Option<&str>> {
        Ok(from_outcome(self.0.step_by_number(input.0))?.into_option().map(|name| name.as_str()))
    }

    fn play(&mut self, script: &Script) -> Result<Option<Vec<String>>> {
        let outputs = from_outcome(self.0.play(to_json(script)?.as_rstr()))?.into_option();
        Ok(outputs.map(|outputs| outputs.into_iter().map(String::from).collect()))
    }

    fn accepts(&mut self, word: &Value) -> Result<bool> {
        from_outcome(self.0.accepts(to_json(word)?.as_rstr()))
    }

    fn last_exchange(&self) -> Option<Exchange> {
        // A session that panicked has nothing to add to its error.
        from_json(&from_outcome(self.0.last_exchange()).ok()?).ok()?
    }

    fn step_with(&mut self, input: &str, arguments: &Value) -> Result<String> {
        from_appended(self.0.step_with(input.into(), to_json(arguments)?.as_rstr()))
            .map(String::from)
    }

    fn label(&mut self, word: &Value) -> Result<String> {
        from_appended(self.0.label(to_json(word)?.as_rstr())).map(String::from)
    }
}
