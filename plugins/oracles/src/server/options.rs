//! The options that every oracle of a live service has.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::address::PORT;
use crate::identity::incidental;
use crate::settings::{self, MAX_MS};
use crate::variables::Declarations;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Service {
    /// How to start the server. Each worker gets its own, which is restarted if it dies.
    pub(crate) server: Option<ServerOptions>,
    /// Lets all workers use one running server. Their queries must not affect each other, as when each
    /// touches only its own session or `fresh` keys.
    #[serde(default)]
    #[schemars(transform = incidental)]
    pub(crate) shared: bool,
    /// Each variable, with the value that it has before a query. A request uses it as `${var:NAME}`.
    #[serde(default)]
    pub(crate) variables: Declarations,
    /// How long resolving a name, connecting, a greeting or a whole reply may take, in milliseconds.
    #[serde(default = "settings::default_timeout_ms")]
    #[schemars(range(min = 1, max = MAX_MS), transform = incidental)]
    pub(crate) timeout_ms: u64,
    /// The size of the longest reply.
    #[serde(default = "settings::default_max_reply_bytes")]
    #[schemars(range(min = 1), transform = incidental)]
    pub(crate) max_reply_bytes: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ServerOptions {
    /// The program and its arguments, run in the pipeline's folder without a shell. It must stay in
    /// the foreground. `{port}` stands for a free port of 127.0.0.1, and `{tmp}` for a new folder
    /// that is removed when the server stops.
    #[schemars(length(min = 1))]
    pub(super) command: Vec<String>,
    /// Variables to add to its environment. `{port}` and `{tmp}` work here too.
    #[serde(default)]
    pub(super) env: BTreeMap<String, String>,
    /// Files to write into `{tmp}` first, by name. `{port}` and `{tmp}` work in their text.
    #[serde(default)]
    pub(super) files: BTreeMap<String, String>,
    /// A pattern that it prints once it is ready, if listening on its port is not enough.
    #[schemars(transform = incidental)]
    pub(super) ready: Option<String>,
    /// How long it may take to become ready, in milliseconds.
    #[serde(default = "settings::default_timeout_ms")]
    #[schemars(range(min = 1, max = MAX_MS), transform = incidental)]
    pub(super) start_timeout_ms: u64,
}

impl ServerOptions {
    pub(crate) fn takes_port(&self) -> bool {
        let mut texts = self.command.iter().chain(self.env.values()).chain(self.files.values());
        texts.any(|text| text.contains(PORT))
    }

    pub(crate) fn announces_itself(&self) -> bool {
        self.ready.is_some()
    }
}
