//! A plugin's constructors across the ABI. Linked-in and loaded plugins both pass through here.

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{ROption, RStr, RVec};
use serde_json::Value;
use surmise_plugin_api::algebra::SharedAlgebra;
use surmise_plugin_api::classifier::ClassifierBox;
use surmise_plugin_api::learning::{LearnerBox, TesterBox};
use surmise_plugin_api::miner::MinerBox;
use surmise_plugin_api::oracle::OracleBox;
use surmise_plugin_api::{Json, Outcome, learning, plugin as abi};

use super::classifier::ForeignClassifier;
use super::learning::{ForeignLearner, ForeignTester, export_inputs, export_task, import_task};
use super::miner::ForeignMiner;
use super::oracle::ForeignOracle;
use super::panics::{Guarded, catch};
use super::{context, from_appended, from_json, from_outcome, to_json, to_outcome};
use crate::host::{Manifest, Role};
use crate::plugin::Constructor;
use crate::{
    Classifier, Context, DynAlgebra, Error, Learner, Miner, Oracle, Plugin, Result, Task, Tester,
};

pub(super) fn export(plugin: Plugin) -> abi::PluginBox {
    abi::PluginBox::from_value(Exported(plugin), TD_Opaque)
}

struct Exported(Plugin);

impl Exported {
    /// Runs `build` on the constructor of this role and kind; it gives `None` for one of another role.
    fn build<T>(
        &self,
        (role, kind): (Role, RStr<'_>),
        options: RStr<'_>,
        host: abi::HostBox,
        build: impl FnOnce(&Constructor, &Value, &Context, &str) -> Result<Option<T>>,
    ) -> Outcome<T> {
        let Plugin { manifest, constructors } = &self.0;
        let label = manifest.label(role, &kind);
        to_outcome(catch(&label, || {
            let missing = || Error::invalid(format!("there is no {label}"));
            let index = manifest
                .components
                .iter()
                .position(|offer| offer.role == role && offer.kind == kind.as_str());
            build(
                &constructors[index.ok_or_else(missing)?],
                &from_json(&options)?,
                &context::import(host)?,
                &label,
            )?
            .ok_or_else(missing)
        }))
    }
}

impl Manifest {
    /// How errors name one of this plugin's components.
    pub fn label(&self, role: Role, kind: &str) -> String {
        format!("{role} `{kind}` of plugin `{}`", self.name)
    }
}

impl abi::Plugin for Exported {
    fn manifest(&self) -> Outcome<Json> {
        to_outcome(to_json(&self.0.manifest))
    }

    fn algebra(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        host: abi::HostBox,
    ) -> Outcome<SharedAlgebra> {
        self.build((Role::Algebra, kind), options, host, |constructor, options, context, label| {
            let Constructor::Algebra(new) = constructor else { return Ok(None) };
            Ok(Some(new(options, context, label)?.0))
        })
    }

    fn oracle(&self, kind: RStr<'_>, options: RStr<'_>, host: abi::HostBox) -> Outcome<OracleBox> {
        self.build((Role::Oracle, kind), options, host, |constructor, options, context, label| {
            let Constructor::Oracle(new) = constructor else { return Ok(None) };
            Ok(Some(OracleBox::from_value(
                Guarded::new(new(options, context, label)?, label),
                TD_Opaque,
            )))
        })
    }

    fn learner(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        task: learning::Task,
        host: abi::HostBox,
    ) -> Outcome<LearnerBox> {
        self.learner_with(kind, options, task, RVec::new(), host).map(ROption::unwrap)
    }

    fn learner_with(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        task: learning::Task,
        inputs: RVec<SharedAlgebra>,
        host: abi::HostBox,
    ) -> Outcome<ROption<LearnerBox>> {
        self.build((Role::Learner, kind), options, host, |constructor, options, context, label| {
            let Constructor::Learner(new) = constructor else { return Ok(None) };
            let learner = Guarded::new(new(options, &import_task(task, inputs)?, context)?, label);
            Ok(Some(ROption::RSome(LearnerBox::from_value(learner, TD_Opaque))))
        })
    }

    fn tester(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        task: learning::Task,
        host: abi::HostBox,
    ) -> Outcome<TesterBox> {
        self.tester_with(kind, options, task, RVec::new(), host).map(ROption::unwrap)
    }

    fn tester_with(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        task: learning::Task,
        inputs: RVec<SharedAlgebra>,
        host: abi::HostBox,
    ) -> Outcome<ROption<TesterBox>> {
        self.build((Role::Tester, kind), options, host, |constructor, options, context, label| {
            let Constructor::Tester(new) = constructor else { return Ok(None) };
            let tester = Guarded::new(new(options, &import_task(task, inputs)?, context)?, label);
            Ok(Some(ROption::RSome(TesterBox::from_value(tester, TD_Opaque))))
        })
    }

    fn miner(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        task: learning::Task,
        host: abi::HostBox,
    ) -> Outcome<ROption<MinerBox>> {
        self.build((Role::Miner, kind), options, host, |constructor, options, context, label| {
            let Constructor::Miner(new) = constructor else { return Ok(None) };
            let miner = new(options, &import_task(task, RVec::new())?, context)?;
            Ok(Some(ROption::RSome(MinerBox::from_value(Guarded::new(miner, label), TD_Opaque))))
        })
    }

    fn classifier(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        host: abi::HostBox,
    ) -> Outcome<ClassifierBox> {
        self.build(
            (Role::Classifier, kind),
            options,
            host,
            |constructor, options, context, label| {
                let Constructor::Classifier(new) = constructor else { return Ok(None) };
                Ok(Some(ClassifierBox::from_value(
                    Guarded::new(new(options, context, label)?, label),
                    TD_Opaque,
                )))
            },
        )
    }
}

/// A plugin as the host holds it.
pub struct OpenPlugin {
    plugin: abi::PluginBox,
    pub manifest: Manifest,
}

impl OpenPlugin {
    /// Opens a plugin that is linked into this program.
    pub fn linked(plugin: Plugin) -> Result<Self> {
        Self::loaded(Outcome::ROk(export(plugin)))
    }

    /// Takes what a library's `open` returned.
    pub fn loaded(opened: Outcome<abi::PluginBox>) -> Result<Self> {
        let plugin = from_outcome(opened)?;
        Ok(Self { manifest: from_json(&from_outcome(plugin.manifest())?)?, plugin })
    }

    pub fn algebra(&self, kind: &str, options: &Value, context: &Context) -> Result<DynAlgebra> {
        from_outcome(self.plugin.algebra(
            kind.into(),
            to_json(options)?.as_rstr(),
            context::export(context),
        ))
        .map(DynAlgebra)
    }

    pub fn oracle(
        &self,
        kind: &str,
        options: &Value,
        context: &Context,
    ) -> Result<Box<dyn Oracle>> {
        let oracle =
            self.plugin.oracle(kind.into(), to_json(options)?.as_rstr(), context::export(context));
        Ok(Box::new(ForeignOracle(from_outcome(oracle)?)))
    }

    /// Refuses a component that has not said that it works on the task's kind of machine.
    fn check_kind(&self, role: Role, kind: &str, task: &Task) -> Result<()> {
        let mut offers = self.manifest.components.iter();
        match offers.find(|offer| offer.role == role && offer.kind == kind) {
            Some(offer) if !offer.machines.contains(&task.kind()) => {
                let (label, machine) = (self.manifest.label(role, kind), task.kind().noun());
                Err(Error::invalid(format!("{label} does not work on {machine}"))
                    .with_help(match role {
                        Role::Miner => "leave this table out to get the default",
                        _ => "leave this table out to get the default for the oracle",
                    })
                    .at("kind"))
            }
            _ => Ok(()),
        }
    }

    pub fn learner(
        &self,
        kind: &str,
        options: &Value,
        task: &Task,
        context: &Context,
    ) -> Result<Box<dyn Learner>> {
        self.check_kind(Role::Learner, kind, task)?;
        let (options, basics, host) =
            (to_json(options)?, export_task(task)?, context::export(context));
        let (kind, options) = (kind.into(), options.as_rstr());
        let learner = match task.arguments.as_ref().map(export_inputs) {
            None => from_outcome(self.plugin.learner(kind, options, basics, host)),
            Some(inputs) => {
                from_appended(self.plugin.learner_with(kind, options, basics, inputs, host))
            }
        };
        Ok(Box::new(ForeignLearner(learner?, task.kind())))
    }

    pub fn tester(
        &self,
        kind: &str,
        options: &Value,
        task: &Task,
        context: &Context,
    ) -> Result<Box<dyn Tester>> {
        self.check_kind(Role::Tester, kind, task)?;
        let (options, basics, host) =
            (to_json(options)?, export_task(task)?, context::export(context));
        let (kind, options) = (kind.into(), options.as_rstr());
        let tester = match task.arguments.as_ref().map(export_inputs) {
            None => from_outcome(self.plugin.tester(kind, options, basics, host)),
            Some(inputs) => {
                from_appended(self.plugin.tester_with(kind, options, basics, inputs, host))
            }
        };
        Ok(Box::new(ForeignTester(tester?)))
    }

    pub fn miner(
        &self,
        kind: &str,
        options: &Value,
        task: &Task,
        context: &Context,
    ) -> Result<Box<dyn Miner>> {
        self.check_kind(Role::Miner, kind, task)?;
        let (options, host) = (to_json(options)?, context::export(context));
        let miner = self.plugin.miner(kind.into(), options.as_rstr(), export_task(task)?, host);
        Ok(Box::new(ForeignMiner(from_appended(miner)?)))
    }

    pub fn classifier(
        &self,
        kind: &str,
        options: &Value,
        context: &Context,
    ) -> Result<Box<dyn Classifier>> {
        let classifier = self.plugin.classifier(
            kind.into(),
            to_json(options)?.as_rstr(),
            context::export(context),
        );
        Ok(Box::new(ForeignClassifier(from_outcome(classifier)?)))
    }
}
