//! Runs components in a unit test, without the `surmise` binary or any file.

mod simulator;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

pub use self::simulator::Simulator;
use crate::host::{Host, OpenPlugin, Role, argument_names, context, split_config};
use crate::{
    Classifier, Context, DynAlgebra, Error, Learner, Oracle, Plugin, Result, Task, Tester,
};

/// Builds the components of some plugins from their tables, such as `json!({"kind": "wp"})`,
/// through the same ABI as the real host. A table without a `kind` takes the role's first component.
#[derive(Clone)]
pub struct TestHost {
    plugins: Arc<[OpenPlugin]>,
    seed: u64,
    arguments: BTreeMap<String, Vec<String>>,
}

impl TestHost {
    /// A host with these plugins, seed 0 and the current folder.
    pub fn new(plugins: impl IntoIterator<Item = Plugin>) -> Self {
        let open =
            |plugin| OpenPlugin::linked(plugin).expect("a manifest survives its trip through JSON");
        Self {
            plugins: plugins.into_iter().map(open).collect(),
            seed: 0,
            arguments: BTreeMap::new(),
        }
    }

    /// The same host with another seed.
    pub fn with_seed(&self, seed: u64) -> Self {
        Self { seed, ..self.clone() }
    }

    /// The same host for a pipeline with this `[arguments]` table, whose names its oracles are told.
    pub fn with_arguments(&self, table: &Value) -> Self {
        Self { arguments: argument_names(table), ..self.clone() }
    }

    /// The context that it lends to components.
    pub fn context(&self) -> Context {
        context(self.clone())
    }

    /// Builds an algebra.
    pub fn algebra(&self, config: &Value) -> Result<DynAlgebra> {
        let (plugin, kind, options) = self.find(Role::Algebra, config)?;
        plugin.algebra(kind, &options, &self.context())
    }

    /// Builds an oracle.
    pub fn oracle(&self, config: &Value) -> Result<Box<dyn Oracle>> {
        let (plugin, kind, options) = self.find(Role::Oracle, config)?;
        plugin.oracle(kind, &options, &self.context())
    }

    /// Builds a learner.
    pub fn learner(&self, config: &Value, task: &Task) -> Result<Box<dyn Learner>> {
        let (plugin, kind, options) = self.find(Role::Learner, config)?;
        plugin.learner(kind, &options, task, &self.context())
    }

    /// Builds a tester.
    pub fn tester(&self, config: &Value, task: &Task) -> Result<Box<dyn Tester>> {
        let (plugin, kind, options) = self.find(Role::Tester, config)?;
        plugin.tester(kind, &options, task, &self.context())
    }

    /// Builds a classifier.
    pub fn classifier(&self, config: &Value) -> Result<Box<dyn Classifier>> {
        let (plugin, kind, options) = self.find(Role::Classifier, config)?;
        plugin.classifier(kind, &options, &self.context())
    }

    /// Builds a miner.
    pub fn miner(&self, config: &Value, task: &Task) -> Result<Box<dyn crate::Miner>> {
        let (plugin, kind, options) = self.find(Role::Miner, config)?;
        plugin.miner(kind, &options, task, &self.context())
    }

    fn find(&self, role: Role, config: &Value) -> Result<(&OpenPlugin, &str, Value)> {
        let (kind, options) = split_config(config);
        let mut offers = self
            .plugins
            .iter()
            .flat_map(|plugin| plugin.manifest.components.iter().map(move |offer| (plugin, offer)));
        let (plugin, offer) = offers
            .find(|(_, offer)| {
                offer.role == role && kind.as_ref().is_none_or(|kind| *kind == offer.kind)
            })
            .ok_or_else(|| Error::invalid(format!("no plugin offers the {role} {config}")))?;
        Ok((plugin, &offer.kind, options))
    }
}

impl Host for TestHost {
    fn folder(&self) -> PathBuf {
        ".".into()
    }

    fn seed(&self) -> u64 {
        self.seed
    }

    fn arguments(&self) -> BTreeMap<String, Vec<String>> {
        self.arguments.clone()
    }

    fn cancelled(&self) -> Option<String> {
        None
    }

    fn progress(&self, _done: u64, _total: Option<u64>) {}

    fn algebra(&self, config: &Value) -> Result<DynAlgebra> {
        TestHost::algebra(self, config)
    }

    fn learner(&self, config: &Value, task: &Task) -> Result<Box<dyn Learner>> {
        TestHost::learner(self, config, task)
    }
}
