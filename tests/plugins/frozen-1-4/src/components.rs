//! The manifest and the constructors.

use abi_stable::rtry;
use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{ROk, ROption, RSome, RStr, RVec};
use serde_json::{Value, json};

use crate::algebra::SharedAlgebra;
use crate::classifier::ClassifierBox;
use crate::learning::{LearnerBox, Task, TesterBox};
use crate::log::SinkBox;
use crate::miner::MinerBox;
use crate::oracle::OracleBox;
use crate::passive::{Dearest, OneStep};
use crate::plugin::{HostBox, Plugin, PluginBox};
use crate::relay::Relay;
use crate::systems::{Machine, System};
use crate::witnesses::Witnesses;
use crate::{Json, Outcome, parsed, refuse, written};

pub(crate) extern "C" fn open(_sink: ROption<SinkBox>) -> Outcome<PluginBox> {
    ROk(PluginBox::from_value(Components, TD_Opaque))
}

struct Components;

impl Plugin for Components {
    fn manifest(&self) -> Outcome<Json> {
        let schema = json!({ "type": "object", "properties": { "white": { "type": "boolean" } } });
        written(json!({ "name": "appended", "version": "1.4.0", "components": [
            { "role": "oracle", "kind": "toggle", "schema": schema },
            { "role": "oracle", "kind": "till", "schema": schema },
            { "role": "oracle", "kind": "bell", "schema": schema },
            { "role": "oracle", "kind": "initials", "schema": schema },
            { "role": "learner", "kind": "relay", "schema": schema, "machines": ["mealy", "labeller", "symbolic-mealy"] },
            { "role": "tester", "kind": "witnesses", "schema": schema, "machines": ["labeller", "symbolic-mealy"] },
            { "role": "miner", "kind": "one-step", "schema": schema, "machines": ["mealy", "labeller"] },
            { "role": "classifier", "kind": "dearest", "schema": schema, "abilities": ["weigh-costs"] },
        ] }))
    }

    fn algebra(&self, _: RStr<'_>, _: RStr<'_>, _: HostBox) -> Outcome<SharedAlgebra> {
        refuse()
    }

    fn oracle(&self, kind: RStr<'_>, options: RStr<'_>, host: HostBox) -> Outcome<OracleBox> {
        let arguments = parsed(&rtry!(host.settings()))["arguments"].take();
        let machine = match kind.as_str() {
            "toggle" => Machine::Toggle { is_on: false },
            "initials" => Machine::Initials,
            "bell" => Machine::Bell,
            _ => {
                Machine::Till { argument: arguments["PAY"][0].as_str().unwrap_or("amount").into() }
            }
        };
        ROk(OracleBox::from_value(System { machine, is_white: is_white(options) }, TD_Opaque))
    }

    fn learner(&self, _: RStr<'_>, _: RStr<'_>, task: Task, host: HostBox) -> Outcome<LearnerBox> {
        host.learner("null".into(), task).map(relayed)
    }

    fn learner_with(
        &self,
        _: RStr<'_>,
        _: RStr<'_>,
        task: Task,
        inputs: RVec<SharedAlgebra>,
        host: HostBox,
    ) -> Outcome<ROption<LearnerBox>> {
        host.learner_with("null".into(), task, inputs).map(|learner| learner.map(relayed))
    }

    fn tester(&self, _: RStr<'_>, options: RStr<'_>, task: Task, _: HostBox) -> Outcome<TesterBox> {
        match task.algebra {
            RSome(algebra) if parsed(&task.details)["has_labels"] == true => {
                ROk(witnesses(vec![algebra], options))
            }
            _ => refuse(),
        }
    }

    fn tester_with(
        &self,
        _: RStr<'_>,
        options: RStr<'_>,
        _: Task,
        inputs: RVec<SharedAlgebra>,
        _: HostBox,
    ) -> Outcome<ROption<TesterBox>> {
        ROk(RSome(witnesses(inputs.into(), options)))
    }

    fn classifier(&self, _: RStr<'_>, _: RStr<'_>, _: HostBox) -> Outcome<ClassifierBox> {
        ROk(ClassifierBox::from_value(Dearest, TD_Opaque))
    }

    fn miner(
        &self,
        _: RStr<'_>,
        _: RStr<'_>,
        task: Task,
        _: HostBox,
    ) -> Outcome<ROption<MinerBox>> {
        let inputs = parsed(&task.details)["inputs"].as_u64().unwrap_or(0) as usize;
        ROk(RSome(MinerBox::from_value(OneStep { inputs, algebra: task.algebra }, TD_Opaque)))
    }
}

fn is_white(options: RStr<'_>) -> bool {
    parsed(&options)["white"] == Value::Bool(true)
}

fn relayed(learner: LearnerBox) -> LearnerBox {
    LearnerBox::from_value(Relay(learner), TD_Opaque)
}

fn witnesses(algebras: Vec<SharedAlgebra>, options: RStr<'_>) -> TesterBox {
    let tester = Witnesses { algebras, needs_model: is_white(options), model: None };
    TesterBox::from_value(tester, TD_Opaque)
}
