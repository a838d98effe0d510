//! The `process` oracle: a long-lived adapter that answers one JSON line with another.

mod served;
mod session;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::child::{Limits, Program};
use surmise_sdk::{Context, Description, Error, Kind, Oracle, Result, Session};

use self::served::{Served, Setting};
use self::session::Adapter;
use crate::identity::{self, incidental};
use crate::server::{RenewalOptions, ServerOptions};
use crate::settings::{self, MAX_MS, millis};

/// Interpreters and remote shells are slow to start, however fast they then answer.
const LEAST_DEFAULT_START_MS: u64 = 3000;

/// A program of yours that answers one JSON request a line on its standard input with one JSON
/// reply a line on its standard output. It is restarted if it dies.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Options {
    /// The program and its arguments, run in the pipeline's folder without a shell. Each worker
    /// starts its own copy, and `{worker}` stands for that worker's number, from 0.
    #[schemars(length(min = 1))]
    command: Vec<String>,
    /// The kind of system behind the program.
    #[serde(default)]
    #[schemars(transform = incidental)]
    machine: MachineKind,
    /// The names of a Mealy system's inputs.
    #[serde(default)]
    #[schemars(transform = incidental)]
    inputs: Vec<String>,
    /// Variables to add to the program's environment. `{worker}` works here too.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// A server to start for each copy of the program, whose `command` and `env` may then use its `{port}`
    /// and `{tmp}`. If one of the two dies, both are restarted.
    server: Option<ServerOptions>,
    /// What Surmise does before each query, ahead of the program's own reset.
    #[serde(default)]
    reset: Reset,
    /// How long a reply may take, in milliseconds.
    #[serde(default = "settings::default_timeout_ms")]
    #[schemars(range(min = 1, max = MAX_MS))]
    #[schemars(transform = incidental)]
    timeout_ms: u64,
    /// How long the first reply may take, start-up included. Default: `timeout_ms`, but at least 3000.
    #[schemars(range(min = 1, max = MAX_MS))]
    #[schemars(transform = incidental)]
    start_timeout_ms: Option<u64>,
    /// The size of the longest reply.
    #[serde(default = "settings::default_max_reply_bytes")]
    #[schemars(range(min = 1))]
    #[schemars(transform = incidental)]
    max_reply_bytes: usize,
    /// Promises that a word always gets the same answer. Nothing is then asked twice to confirm it,
    /// and a conflict is an error.
    #[serde(default)]
    #[schemars(transform = incidental)]
    deterministic: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Reset {
    #[serde(flatten)]
    renewal: RenewalOptions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum MachineKind {
    /// It is sent `reset` and `step`, and answers each input with an output. The step of an input that has
    /// `[arguments]` carries them.
    #[default]
    Mealy,
    /// It is sent `accepts`, and accepts or rejects whole words.
    Acceptor,
    /// It is sent `label`, and gives each whole word one of several labels.
    Labeller,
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
    limits: Limits,
    start_timeout: Duration,
}

impl Launch {
    /// `fill` puts in a server's port and folder.
    fn start(&self, worker: usize, fill: impl Fn(&str) -> String) -> Result<Adapter> {
        let program =
            self.program.filled(|text| fill(text).replace("{worker}", &worker.to_string()));
        Adapter::start(&program, self.limits, self.start_timeout)
    }
}

pub(crate) fn build(options: Options, context: &Context) -> Result<Process> {
    let program = settings::program(&options.command, &options.env, context)?;
    let identity = identity::of(&options);
    let setting = Setting::new(&options.server, &options.reset.renewal, context)?.map(Arc::new);
    let mut description = match options.machine {
        MachineKind::Mealy if options.inputs.is_empty() => {
            return Err(Error::invalid("a Mealy system needs `inputs`")
                .with_help("list the names of its inputs, or set `machine` to `\"acceptor\"` or `\"labeller\"`")
                .at("inputs"));
        }
        MachineKind::Mealy => {
            settings::check_inputs(&options.inputs)?;
            let mut description = Description::mealy(options.inputs, identity);
            description.takes_arguments = true;
            description
        }
        MachineKind::Acceptor if options.inputs.is_empty() => Description::acceptor(identity),
        MachineKind::Labeller if options.inputs.is_empty() => Description::labeller(identity),
        MachineKind::Acceptor => return Err(needless_inputs(Kind::Acceptor)),
        MachineKind::Labeller => return Err(needless_inputs(Kind::Labeller)),
    };
    description.copies = None;
    description.deterministic = options.deterministic;
    let launch = Arc::new(Launch {
        program,
        limits: Limits { time: millis(options.timeout_ms), bytes: options.max_reply_bytes },
        start_timeout: millis(
            options.start_timeout_ms.unwrap_or(options.timeout_ms.max(LEAST_DEFAULT_START_MS)),
        ),
    });
    Ok(Process { description, launch, setting })
}

fn needless_inputs(kind: Kind) -> Error {
    Error::invalid(format!("{} has no `inputs`", kind.noun()))
        .with_help("its letters come from the `[algebra]` table")
        .at("inputs")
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
