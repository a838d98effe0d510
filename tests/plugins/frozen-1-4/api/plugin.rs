//! A plugin, which builds components, and the host, which lends them a context.

use abi_stable::sabi_trait;
use abi_stable::std_types::{RBox, RNone, ROk, ROption, RStr, RString, RVec};

use crate::algebra::SharedAlgebra;
use crate::classifier::ClassifierBox;
use crate::learning::{LearnerBox, Task, TesterBox};
use crate::miner::MinerBox;
use crate::oracle::OracleBox;
use crate::{Json, Outcome};

pub type HostBox = Host_TO<'static, RBox<()>>;

/// A config is a JSON table with a `kind`, or `null` for the default.
#[sabi_trait]
pub trait Host: Send + Sync {
    /// The pipeline's `folder`, the names of its inputs' `arguments`, and the component's `seed`.
    fn settings(&self) -> Outcome<Json>;
    /// Why the run must stop, once it must.
    fn cancelled(&self) -> Outcome<ROption<RString>>;
    fn progress(&self, done: u64, total: ROption<u64>) -> Outcome<()>;
    fn algebra(&self, config: RStr<'_>) -> Outcome<SharedAlgebra>;
    #[sabi(last_prefix_field)]
    fn learner(&self, config: RStr<'_>, task: Task) -> Outcome<LearnerBox>;
    /// Since 1.2. `inputs` has the algebra of each input's arguments.
    fn learner_with(
        &self,
        _config: RStr<'_>,
        _task: Task,
        _inputs: RVec<SharedAlgebra>,
    ) -> Outcome<ROption<LearnerBox>> {
        ROk(RNone)
    }
}

pub type PluginBox = Plugin_TO<'static, RBox<()>>;

/// Options are JSON that has passed the component's schema.
#[sabi_trait]
pub trait Plugin: Send + Sync {
    /// Its `name` and `version`, and the `role`, `kind`, `schema`, `machines` and `abilities` of its `components`.
    fn manifest(&self) -> Outcome<Json>;
    fn algebra(&self, kind: RStr<'_>, options: RStr<'_>, host: HostBox) -> Outcome<SharedAlgebra>;
    fn oracle(&self, kind: RStr<'_>, options: RStr<'_>, host: HostBox) -> Outcome<OracleBox>;
    fn learner(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        task: Task,
        host: HostBox,
    ) -> Outcome<LearnerBox>;
    fn tester(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        task: Task,
        host: HostBox,
    ) -> Outcome<TesterBox>;
    #[sabi(last_prefix_field)]
    fn classifier(
        &self,
        kind: RStr<'_>,
        options: RStr<'_>,
        host: HostBox,
    ) -> Outcome<ClassifierBox>;
    /// Since 1.2. `inputs` has the algebra of each input's arguments.
    fn learner_with(
        &self,
        _kind: RStr<'_>,
        _options: RStr<'_>,
        _task: Task,
        _inputs: RVec<SharedAlgebra>,
        _host: HostBox,
    ) -> Outcome<ROption<LearnerBox>> {
        ROk(RNone)
    }
    /// Since 1.2. `inputs` has the algebra of each input's arguments.
    fn tester_with(
        &self,
        _kind: RStr<'_>,
        _options: RStr<'_>,
        _task: Task,
        _inputs: RVec<SharedAlgebra>,
        _host: HostBox,
    ) -> Outcome<ROption<TesterBox>> {
        ROk(RNone)
    }
    /// Since 1.3.
    fn miner(
        &self,
        _kind: RStr<'_>,
        _options: RStr<'_>,
        _task: Task,
        _host: HostBox,
    ) -> Outcome<ROption<MinerBox>> {
        ROk(RNone)
    }
}
