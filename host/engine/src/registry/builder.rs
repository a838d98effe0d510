//! Checks a component's table and builds it. Components build their children through it too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;
use surmise_sdk::automata::saved::PluginName;
use surmise_sdk::host::{Host, Role, context, split_config};
use surmise_sdk::{
    Classifier, Context, DynAlgebra, Error, ErrorKind, Learner, Miner, Oracle, Result, Task, Tester,
};

use super::builtins;
use super::components::{Component, Registry};
use crate::control::Control;
use surmise_text::suggest;

/// How deeply components may stand inside one another.
const MAX_NESTING: usize = 16;

/// A config is a component's table. `null`, or a table without a `kind`, means the role's default.
#[derive(Clone)]
pub(crate) struct Builder {
    registry: Arc<Registry>,
    folder: PathBuf,
    seed: u64,
    /// The names of each input's arguments.
    arguments: BTreeMap<String, Vec<String>>,
    control: Arc<Control>,
    /// 0 for the host's own builder, 1 for the one lent to a pipeline's components, and so on.
    depth: usize,
    /// Only a pipeline's own learner, classifier or miner does: a learner's progress counts as the run's states.
    reports_progress: bool,
    algebra_plugins: Arc<Mutex<BTreeSet<PluginName>>>,
}

/// A component with the names that errors and summaries give it.
pub(crate) struct Built<T> {
    pub component: T,
    pub kind: String,
    /// Names the component and its plugin.
    pub label: String,
}

impl Builder {
    pub(crate) fn new(
        registry: &Arc<Registry>,
        folder: &Path,
        seed: u64,
        control: &Arc<Control>,
    ) -> Self {
        Self {
            registry: registry.clone(),
            folder: folder.into(),
            seed,
            arguments: BTreeMap::new(),
            control: control.clone(),
            depth: 0,
            reports_progress: false,
            algebra_plugins: Arc::default(),
        }
    }

    /// A builder for work outside a run.
    pub(crate) fn idle(registry: &Arc<Registry>) -> Self {
        Self::new(registry, Path::new("."), 0, &Arc::default())
    }

    pub(crate) fn with_arguments(self, arguments: BTreeMap<String, Vec<String>>) -> Self {
        Self { arguments, ..self }
    }

    pub(crate) fn with_seed(&self, seed: u64) -> Self {
        Self { seed, ..self.clone() }
    }

    pub(crate) fn algebra(&self, config: &Value) -> Result<DynAlgebra> {
        let built = self.build(
            Role::Algebra,
            config,
            Some(builtins::DEFAULT_ALGEBRA),
            |it, options, context| {
                let manifest = &it.plugin.manifest;
                let name =
                    PluginName { name: manifest.name.clone(), version: manifest.version.clone() };
                self.algebra_plugins.lock().unwrap_or_else(PoisonError::into_inner).insert(name);
                it.plugin.algebra(&it.kind, options, context)
            },
        );
        Ok(built?.component)
    }

    /// The plugins behind every algebra built so far, inner ones included.
    pub(crate) fn algebra_plugins(&self) -> Vec<PluginName> {
        self.algebra_plugins
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .cloned()
            .collect()
    }

    pub(crate) fn oracle(&self, config: &Value) -> Result<Built<Box<dyn Oracle>>> {
        self.build(Role::Oracle, config, None, |it, options, context| {
            it.plugin.oracle(&it.kind, options, context)
        })
    }

    pub(crate) fn learner(&self, config: &Value, task: &Task) -> Result<Built<Box<dyn Learner>>> {
        let default = builtins::default_learner(task.kind());
        self.build(Role::Learner, config, Some(default), |it, options, context| {
            it.plugin.learner(&it.kind, options, task, context)
        })
    }

    pub(crate) fn tester(
        &self,
        config: &Value,
        task: &Task,
        white_box: bool,
    ) -> Result<Built<Box<dyn Tester>>> {
        let defaults = builtins::default_testers(white_box);
        let fits = |kind: &&&str| {
            let mut keys = config.as_object().into_iter().flat_map(|table| table.keys());
            self.registry
                .find(Role::Tester, kind)
                .is_ok_and(|tester| keys.all(|key| tester.schema["properties"].get(key).is_some()))
        };
        let default = defaults.iter().find(fits).unwrap_or(&defaults[0]);
        self.build(Role::Tester, config, Some(default), |it, options, context| {
            it.plugin.tester(&it.kind, options, task, context)
        })
    }

    pub(crate) fn classifier(&self, config: &Value) -> Result<Built<Box<dyn Classifier>>> {
        let default = builtins::DEFAULT_CLASSIFIER;
        self.build(Role::Classifier, config, Some(default), |it, options, context| {
            it.plugin.classifier(&it.kind, options, context)
        })
    }

    pub(crate) fn miner(&self, config: &Value, task: &Task) -> Result<Built<Box<dyn Miner>>> {
        self.build(Role::Miner, config, Some(builtins::DEFAULT_MINER), |it, options, context| {
            it.plugin.miner(&it.kind, options, task, context)
        })
    }

    /// The context that this builder lends to a component.
    fn context(&self, role: Role) -> Context {
        let reports_progress =
            self.depth == 0 && matches!(role, Role::Learner | Role::Classifier | Role::Miner);
        context(Self { depth: self.depth + 1, reports_progress, ..self.clone() })
    }

    fn build<T>(
        &self,
        role: Role,
        config: &Value,
        default: Option<&str>,
        new: impl FnOnce(&Component, &Value, &Context) -> Result<T>,
    ) -> Result<Built<T>> {
        if self.depth >= MAX_NESTING {
            return Err(Error::invalid(format!(
                "components are nested more than {MAX_NESTING} deep"
            )));
        } else if !config.is_object() && !config.is_null() {
            return Err(Error::invalid(format!(
                "the {role} must be a table with a `kind`, not {config}"
            )));
        }
        let (kind, options) = split_config(config);
        let kind = kind.as_ref().map_or(default, Value::as_str).ok_or_else(|| {
            Error::invalid(format!("the {role} needs a `kind`, which is a name"))
                .with_help(suggest("", self.registry.kinds(role)))
                .at("kind")
        })?;
        let found = self.registry.find(role, kind)?;
        found.check_options(&options)?;
        let component = new(found, &options, &self.context(role)).map_err(|error| {
            // A child's or a panic's message names its component already, and a file's names the file.
            let named = Role::ALL.iter().any(|role| error.message().contains(&format!("{role} `")))
                || error.place().is_some();
            if named || error.kind() == ErrorKind::Stopped {
                error
            } else {
                error.context(format!("{role} `{kind}`"))
            }
        })?;
        Ok(Built { component, kind: kind.into(), label: found.label() })
    }
}

impl Host for Builder {
    fn folder(&self) -> PathBuf {
        self.folder.clone()
    }

    fn seed(&self) -> u64 {
        self.seed
    }

    fn arguments(&self) -> BTreeMap<String, Vec<String>> {
        self.arguments.clone()
    }

    fn cancelled(&self) -> Option<String> {
        self.control.cancelled().map(Into::into)
    }

    fn progress(&self, done: u64, total: Option<u64>) {
        if self.reports_progress {
            self.control.set_progress(done, total);
        }
    }

    fn algebra(&self, config: &Value) -> Result<DynAlgebra> {
        Builder::algebra(self, config)
    }

    fn learner(&self, config: &Value, task: &Task) -> Result<Box<dyn Learner>> {
        Ok(Builder::learner(self, config, task)?.component)
    }
}
