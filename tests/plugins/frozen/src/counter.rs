//! An oracle and a tester on the bare ABI, with the JSON of version 1.0.0 spelt out.

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RErr, RNone, ROk, ROption, RStr, RString};

use crate::algebra::SharedAlgebra;
use crate::classifier::ClassifierBox;
use crate::learning::{Automaton, LearnerBox, Query, Task, TeacherRef, Tester, TesterBox};
use crate::log::SinkBox;
use crate::oracle::{Oracle, OracleBox, Session, SessionBox, WhiteBox};
use crate::plugin::{HostBox, Plugin, PluginBox};
use crate::{Json, Outcome};

pub(crate) extern "C" fn open(_sink: ROption<SinkBox>) -> Outcome<PluginBox> {
    ROk(PluginBox::from_value(Counter(0), TD_Opaque))
}

/// Counts its inputs modulo three.
struct Counter(u32);

fn refuse<T>() -> Outcome<T> {
    RErr(r#"{"kind": "invalid", "message": "not offered"}"#.into())
}

impl Plugin for Counter {
    fn manifest(&self) -> Outcome<Json> {
        ROk(r#"{"name": "counter", "version": "1.0.0", "components": [
            {"role": "oracle", "kind": "counter", "schema": {"type": "object"}},
            {"role": "tester", "kind": "one-word", "schema": {"type": "object"}}]}"#
            .into())
    }

    fn algebra(
        &self,
        _kind: RStr<'_>,
        _options: RStr<'_>,
        _host: HostBox,
    ) -> Outcome<SharedAlgebra> {
        refuse()
    }

    fn oracle(&self, _kind: RStr<'_>, _options: RStr<'_>, host: HostBox) -> Outcome<OracleBox> {
        host.settings().map(|_| OracleBox::from_value(Counter(0), TD_Opaque))
    }

    fn learner(
        &self,
        _kind: RStr<'_>,
        _options: RStr<'_>,
        _task: Task,
        _host: HostBox,
    ) -> Outcome<LearnerBox> {
        refuse()
    }

    fn tester(
        &self,
        _kind: RStr<'_>,
        _options: RStr<'_>,
        _task: Task,
        _host: HostBox,
    ) -> Outcome<TesterBox> {
        ROk(TesterBox::from_value(Counter(0), TD_Opaque))
    }

    fn classifier(
        &self,
        _kind: RStr<'_>,
        _options: RStr<'_>,
        _host: HostBox,
    ) -> Outcome<ClassifierBox> {
        refuse()
    }
}

impl Oracle for Counter {
    fn describe(&self) -> Outcome<Json> {
        ROk(r#"{"machine": "mealy", "inputs": ["tick"], "identity": 3, "deterministic": true, "copies": 1}"#.into())
    }

    fn open(&self, _worker: usize) -> Outcome<SessionBox> {
        ROk(SessionBox::from_value(Counter(0), TD_Opaque))
    }

    fn check_algebra(&self, _algebra: SharedAlgebra) -> Outcome<()> {
        refuse()
    }

    fn model(&self, _algebra: ROption<SharedAlgebra>) -> Outcome<WhiteBox> {
        refuse()
    }
}

impl Session for Counter {
    fn reset(&mut self) -> Outcome<()> {
        self.0 = 0;
        ROk(())
    }

    fn step(&mut self, _input: RStr<'_>) -> Outcome<RString> {
        self.0 = (self.0 + 1) % 3;
        ROk(if self.0 == 0 { "wrap" } else { "ok" }.into())
    }

    fn accepts(&mut self, _word: RStr<'_>) -> Outcome<bool> {
        refuse()
    }

    fn last_exchange(&self) -> Outcome<Json> {
        ROk(r#"{"sent": "tick", "received": "tock", "rule": null}"#.into())
    }
}

impl Tester for Counter {
    fn test(&mut self, hypothesis: Automaton, mut teacher: TeacherRef<'_>) -> Outcome<Json> {
        let Automaton::Mealy(machine) = hypothesis else { return refuse() };
        let mut state = machine.initial;
        let expected = [(); 9].map(|()| {
            let [to, output] = machine.table[state as usize];
            state = to;
            output
        });
        let query = Query { word: [0; 9][..].into(), expected: expected[..].into() };
        teacher.test([query][..].into()).map(|found| match found {
            RNone => r#"{"verdict": "passed", "statement": "nine ticks"}"#.into(),
            ROption::RSome(word) => {
                format!(r#"{{"verdict": "counterexample", "word": {word:?}}}"#).into()
            }
        })
    }

    fn needs_model(&self) -> Outcome<bool> {
        ROk(false)
    }

    fn receive_model(&mut self, _model: Automaton) -> Outcome<()> {
        refuse()
    }
}
