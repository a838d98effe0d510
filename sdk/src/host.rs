//! The host's side of the bridge. It is not part of the SDK's promise to plugin authors.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::bridge::log::Site;
pub use crate::bridge::panics::{catch, install_panic_hook};
pub use crate::bridge::plugin::OpenPlugin;
pub use crate::plugin::{options_schema, parse_options};
use crate::{Context, DynAlgebra, Kind, Learner, Result, Task};

/// What stands behind a [`Context`].
pub trait Host: Send + Sync + 'static {
    fn folder(&self) -> PathBuf;
    fn seed(&self) -> u64;
    fn arguments(&self) -> BTreeMap<String, Vec<String>> {
        BTreeMap::new()
    }
    /// Why the run must stop, once it must.
    fn cancelled(&self) -> Option<String>;
    fn progress(&self, done: u64, total: Option<u64>);
    fn algebra(&self, config: &Value) -> Result<DynAlgebra>;
    /// A `null` config asks for the default learner.
    fn learner(&self, config: &Value, task: &Task) -> Result<Box<dyn Learner>>;
}

/// The context that lends `host` to a component.
pub fn context(host: impl Host) -> Context {
    Context(Arc::new(host))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Algebra,
    Oracle,
    Learner,
    Tester,
    Classifier,
    Miner,
    /// A role from a later release, whose components this host passes over.
    #[serde(other)]
    Unknown,
}

impl Role {
    pub const ALL: [Self; 6] =
        [Self::Algebra, Self::Oracle, Self::Learner, Self::Tester, Self::Classifier, Self::Miner];

    pub fn name(self) -> &'static str {
        match self {
            Self::Algebra => "algebra",
            Self::Oracle => "oracle",
            Self::Learner => "learner",
            Self::Tester => "tester",
            Self::Classifier => "classifier",
            Self::Miner => "miner",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a plugin offers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub components: Vec<Offer>,
}

/// One component of a plugin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub role: Role,
    pub kind: String,
    /// The JSON Schema of its options, `kind` aside.
    pub schema: Value,
    /// The kinds of machine that a learner, tester or miner is offered.
    #[serde(default = "basic_kinds")]
    pub machines: Vec<Kind>,
    /// A classifier's.
    #[serde(default)]
    pub abilities: Vec<crate::Ability>,
}

fn basic_kinds() -> Vec<Kind> {
    Kind::BASIC.into()
}

/// Splits a component's table into its `kind`, if it has one, and its options.
pub fn split_config(config: &Value) -> (Option<Value>, Value) {
    let mut options = config.as_object().cloned().unwrap_or_default();
    (options.shift_remove("kind"), options.into())
}

/// The names of the arguments in an `[arguments]` table, for each input that has any.
pub fn argument_names(table: &Value) -> BTreeMap<String, Vec<String>> {
    let names = |(input, own): (&String, &Value)| {
        let own = own.as_object().filter(|own| !own.is_empty())?;
        Some((input.clone(), own.keys().cloned().collect()))
    };
    table.as_object().into_iter().flatten().filter_map(names).collect()
}
