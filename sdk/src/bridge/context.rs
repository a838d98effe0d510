//! The host's services across the ABI.

use std::collections::BTreeMap;
use std::path::PathBuf;

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{ROption, RStr, RString, RVec};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_plugin_api::algebra::SharedAlgebra;
use surmise_plugin_api::learning::LearnerBox;
use surmise_plugin_api::{Json, Outcome, learning, plugin as abi};

use super::learning::{ForeignLearner, export_inputs, export_task, import_task};
use super::panics::Guarded;
use super::{from_appended, from_json, from_outcome, or_raise, to_json};
use crate::host::{Host, context};
use crate::{Context, DynAlgebra, Learner, Result, Task};

#[derive(Serialize, Deserialize)]
struct Settings {
    folder: PathBuf,
    seed: u64,
    #[serde(default)]
    arguments: BTreeMap<String, Vec<String>>,
}

pub(super) fn export(context: &Context) -> abi::HostBox {
    abi::HostBox::from_value(Guarded::new(context.clone(), "the host"), TD_Opaque)
}

pub(super) fn import(host: abi::HostBox) -> Result<Context> {
    let settings = from_json(&from_outcome(host.settings())?)?;
    Ok(context(ForeignHost { host, settings }))
}

impl abi::Host for Guarded<Context> {
    fn settings(&self) -> Outcome<Json> {
        self.call(|context| {
            to_json(&Settings {
                folder: context.folder(),
                seed: context.seed(),
                arguments: context.arguments(),
            })
        })
    }

    fn cancelled(&self) -> Outcome<ROption<RString>> {
        self.call(|context| Ok(context.0.cancelled().map(RString::from).into()))
    }

    fn progress(&self, done: u64, total: ROption<u64>) -> Outcome<()> {
        self.call(|context| {
            context.progress(done, total.into());
            Ok(())
        })
    }

    fn algebra(&self, config: RStr<'_>) -> Outcome<SharedAlgebra> {
        self.call(|context| Ok(context.0.algebra(&from_json(&config)?)?.0))
    }

    fn learner(&self, config: RStr<'_>, task: learning::Task) -> Outcome<LearnerBox> {
        self.learner_with(config, task, RVec::new()).map(ROption::unwrap)
    }

    fn learner_with(
        &self,
        config: RStr<'_>,
        task: learning::Task,
        inputs: RVec<SharedAlgebra>,
    ) -> Outcome<ROption<LearnerBox>> {
        self.call(|context| {
            let learner = context.0.learner(&from_json(&config)?, &import_task(task, inputs)?)?;
            Ok(ROption::RSome(LearnerBox::from_value(
                Guarded::new(learner, self.label().clone()),
                TD_Opaque,
            )))
        })
    }
}

struct ForeignHost {
    host: abi::HostBox,
    settings: Settings,
}

impl Host for ForeignHost {
    fn folder(&self) -> PathBuf {
        self.settings.folder.clone()
    }

    fn seed(&self) -> u64 {
        self.settings.seed
    }

    fn arguments(&self) -> BTreeMap<String, Vec<String>> {
        self.settings.arguments.clone()
    }

    fn cancelled(&self) -> Option<String> {
        or_raise(self.host.cancelled()).into_option().map(String::from)
    }

    fn progress(&self, done: u64, total: Option<u64>) {
        or_raise(self.host.progress(done, total.into()));
    }

    fn algebra(&self, config: &Value) -> Result<DynAlgebra> {
        from_outcome(self.host.algebra(to_json(config)?.as_rstr())).map(DynAlgebra)
    }

    fn learner(&self, config: &Value, task: &Task) -> Result<Box<dyn Learner>> {
        let (config, basics) = (to_json(config)?, export_task(task)?);
        let learner = match task.arguments.as_ref().map(export_inputs) {
            None => from_outcome(self.host.learner(config.as_rstr(), basics)),
            Some(inputs) => from_appended(self.host.learner_with(config.as_rstr(), basics, inputs)),
        };
        Ok(Box::new(ForeignLearner(learner?, task.kind())))
    }
}
