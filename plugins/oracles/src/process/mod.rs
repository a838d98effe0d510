//! The `process` oracle: a long-lived adapter that answers one JSON line with another.

mod adapter;
mod protocol;
mod served;
pub(crate) mod socket;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::child::Program;
use surmise_sdk::{Context, Description, Oracle, Result, Session};

use self::adapter::Adapter;
use self::protocol::{Protocol, ProtocolOptions};
use self::served::{Served, Setting};
use crate::identity::{self, incidental};
use crate::server::{RenewalOptions, ServerOptions};
use crate::settings::{self, MAX_MS, millis};

/// Interpreters and remote shells are slow to start, however fast they then answer.
const LEAST_DEFAULT_START_MS: u64 = 3000;

/// A program of yours that answers one JSON request a line on its standard input with one JSON
/// reply a line on its standard output. It is restarted if it dies.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Options {
    /// The program and its arguments, run in the pipeline's folder without a shell. Each worker
    /// starts its own copy, and `{worker}` stands for that worker's number, from 0.
    #[schemars(length(min = 1))]
    command: Vec<String>,
    #[serde(flatten)]
    protocol: ProtocolOptions,
    /// Variables to add to the program's environment. `{worker}` works here too.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// A server to start for each copy of the program, whose `command` and `env` may then use its `{port}`
    /// and `{tmp}`. If one of the two dies, both are restarted.
    server: Option<ServerOptions>,
    /// What Surmise does before each query, ahead of the program's own reset.
    #[serde(default)]
    reset: Reset,
    /// How long the first reply may take, start-up included. Default: `timeout_ms`, but at least 3000.
    #[schemars(range(min = 1, max = MAX_MS))]
    #[schemars(transform = incidental)]
    start_timeout_ms: Option<u64>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Reset {
    #[serde(flatten)]
    renewal: RenewalOptions,
}

pub(crate) struct Process {
    description: Description,
    launch: Arc<Launch>,
    /// `None` if there is nothing but the program.
    setting: Option<Arc<Setting>>,
}

/// How to start an adapter.
struct Launch {
    program: Program,
    protocol: Protocol,
    start_timeout: Duration,
}

impl Launch {
    /// `fill` puts in a server's port and folder.
    fn start(&self, worker: usize, fill: impl Fn(&str) -> String) -> Result<Adapter> {
        let program =
            self.program.filled(|text| fill(text).replace("{worker}", &worker.to_string()));
        let name = program.name().to_owned();
        Ok(Adapter::new(program.converse()?, name, self.protocol, Some(self.start_timeout)))
    }
}

pub(crate) fn build(options: Options, context: &Context) -> Result<Process> {
    let program = settings::program(&options.command, &options.env, context)?;
    let setting = Setting::new(&options.server, &options.reset.renewal, context)?.map(Arc::new);
    let mut description = options.protocol.describe(identity::of(&options))?;
    description.copies = None;
    let usual_start_ms = options.protocol.timeout_ms.max(LEAST_DEFAULT_START_MS);
    let launch = Arc::new(Launch {
        program,
        protocol: options.protocol.protocol(),
        start_timeout: millis(options.start_timeout_ms.unwrap_or(usual_start_ms)),
    });
    Ok(Process { description, launch, setting })
}

impl Oracle for Process {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        Ok(match &self.setting {
            None => Box::new(self.launch.start(worker, str::to_owned)?),
            Some(setting) => Box::new(Served::start(&self.launch, setting, worker)?),
        })
    }
}
