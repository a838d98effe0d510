//! What the host lends a component when it builds it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rand::SeedableRng;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::Host;
use crate::{DynAlgebra, Error, Learner, Result, Task};

/// A random number generator that gives the same numbers on every platform.
pub type Rng = rand_chacha::ChaCha8Rng;

/// The pipeline's folder and seed, the cancel flag, the progress sink, and a way to build children.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<dyn Host>);

impl Context {
    /// The folder that the pipeline's paths are relative to.
    pub fn folder(&self) -> PathBuf {
        self.0.folder()
    }

    /// The names of the arguments that the pipeline's `[arguments]` give each input.
    pub fn arguments(&self) -> BTreeMap<String, Vec<String>> {
        self.0.arguments()
    }

    /// This component's seed. All of its randomness must come from here.
    pub fn seed(&self) -> u64 {
        self.0.seed()
    }

    /// A new generator, started from the [seed](Self::seed).
    pub fn rng(&self) -> Rng {
        Rng::seed_from_u64(self.seed())
    }

    /// Fails with `Stopped` once the user has interrupted the run or its time is up.
    /// Call it during long work that asks no queries.
    pub fn check_cancelled(&self) -> Result<()> {
        self.0.cancelled().map_or(Ok(()), |reason| Err(Error::stopped(reason)))
    }

    /// Reports progress: a learner's states so far, or a classifier's or miner's steps out of a total.
    pub fn progress(&self, done: u64, total: Option<u64>) {
        self.0.progress(done, total);
    }

    /// Has the host check and build an algebra. Blame the option that held it with [`Error::at`].
    pub fn algebra(&self, config: &AlgebraConfig) -> Result<DynAlgebra> {
        self.0.algebra(&config.0)
    }

    /// Has the host check and build a learner; without a config, its default for the task.
    pub fn learner(&self, config: Option<&LearnerConfig>, task: &Task) -> Result<Box<dyn Learner>> {
        self.0.learner(config.map_or(&Value::Null, |config| &config.0), task)
    }
}

macro_rules! child_config {
    ($(#[$doc:meta])* $name:ident, $role:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct $name(pub Value);

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                $role.into()
            }

            fn inline_schema() -> bool {
                true
            }

            // Only the host knows which kinds exist; `surmise schema` fills them in at this mark.
            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "object", "x-surmise-role": $role })
            }
        }
    };
}

child_config! {
    /// An option that holds an algebra's table: its `kind` and its own options.
    AlgebraConfig, "algebra"
}
child_config! {
    /// An option that holds a learner's table: its `kind` and its own options.
    LearnerConfig, "learner"
}
