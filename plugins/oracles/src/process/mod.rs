//! The `process` oracle: a long-lived adapter that answers one JSON line with another.

mod session;

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::child::{Limits, Program};
use surmise_sdk::{Context, Description, Error, Oracle, Result, Session};

use crate::identity::Identity;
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
    machine: MachineKind,
    /// The names of a Mealy system's inputs.
    #[serde(default)]
    inputs: Vec<String>,
    /// Variables to add to the program's environment. `{worker}` works here too.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// How long a reply may take, in milliseconds.
    #[serde(default = "settings::default_timeout_ms")]
    #[schemars(range(min = 1, max = MAX_MS))]
    timeout_ms: u64,
    /// How long the first reply may take, start-up included. Default: `timeout_ms`, but at least 3000.
    #[schemars(range(min = 1, max = MAX_MS))]
    start_timeout_ms: Option<u64>,
    /// The size of the longest reply.
    #[serde(default = "settings::default_max_reply_bytes")]
    #[schemars(range(min = 1))]
    max_reply_bytes: usize,
    /// Promises that a word always gets the same answer. Nothing is then asked twice to confirm it,
    /// and a conflict is an error.
    #[serde(default)]
    deterministic: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum MachineKind {
    /// It is sent `reset` and `step`, and answers each input with an output.
    #[default]
    Mealy,
    /// It is sent `accepts`, and accepts or rejects whole words.
    Acceptor,
}

pub(crate) struct Process {
    program: Program,
    description: Description,
    limits: Limits,
    start_timeout: Duration,
}

pub(crate) fn build(options: Options, context: &Context) -> Result<Process> {
    let program = settings::program(&options.command, &options.env, context)?;
    let identity = Identity::default().with("command", &options.command).with("env", &options.env);
    let mut description = match options.machine {
        MachineKind::Mealy if options.inputs.is_empty() => {
            return Err(Error::invalid("a Mealy system needs `inputs`")
                .with_help("list the names of its inputs, or set `machine = \"acceptor\"`")
                .at("inputs"));
        }
        MachineKind::Mealy => {
            settings::check_inputs(&options.inputs)?;
            Description::mealy(options.inputs, identity)
        }
        MachineKind::Acceptor if options.inputs.is_empty() => Description::acceptor(identity),
        MachineKind::Acceptor => {
            return Err(Error::invalid("an acceptor has no `inputs`")
                .with_help("its letters come from the `[algebra]` table")
                .at("inputs"));
        }
    };
    description.copies = None;
    description.deterministic = options.deterministic;
    Ok(Process {
        program,
        description,
        limits: Limits { time: millis(options.timeout_ms), bytes: options.max_reply_bytes },
        start_timeout: millis(
            options.start_timeout_ms.unwrap_or(options.timeout_ms.max(LEAST_DEFAULT_START_MS)),
        ),
    })
}

impl Oracle for Process {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        let program = self.program.filled(|text| text.replace("{worker}", &worker.to_string()));
        Ok(Box::new(session::Adapter::start(&program, self.limits, self.start_timeout)?))
    }
}
