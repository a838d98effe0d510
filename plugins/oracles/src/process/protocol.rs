//! The options that every adapter has, however it is reached.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_sdk::child::Limits;
use surmise_sdk::{Description, Error, Kind, Result};

use crate::identity::incidental;
use crate::settings::{self, MAX_MS, millis};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct ProtocolOptions {
    /// The kind of system behind the program.
    #[serde(default)]
    #[schemars(transform = incidental)]
    machine: MachineKind,
    /// The names of a Mealy system's inputs.
    #[serde(default)]
    #[schemars(transform = incidental)]
    inputs: Vec<String>,
    /// The program also answers `script`, which holds the steps of a whole query in one request.
    #[serde(default)]
    #[schemars(transform = incidental)]
    scripts: bool,
    /// How long a reply may take, in milliseconds.
    #[serde(default = "settings::default_timeout_ms")]
    #[schemars(range(min = 1, max = MAX_MS))]
    #[schemars(transform = incidental)]
    pub timeout_ms: u64,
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

#[derive(Clone, Copy)]
pub(super) struct Protocol {
    pub limits: Limits,
    pub takes_scripts: bool,
}

impl ProtocolOptions {
    pub(super) fn describe(&self, identity: Value) -> Result<Description> {
        let mut description = match self.machine {
            MachineKind::Mealy if self.inputs.is_empty() => {
                return Err(Error::invalid("a Mealy system needs `inputs`")
                    .with_help("list the names of its inputs, or set `machine` to `\"acceptor\"` or `\"labeller\"`")
                    .at("inputs"));
            }
            MachineKind::Mealy => {
                settings::check_inputs(&self.inputs)?;
                let mut description = Description::mealy(&self.inputs, identity);
                description.takes_arguments = true;
                description
            }
            MachineKind::Acceptor if self.inputs.is_empty() => Description::acceptor(identity),
            MachineKind::Labeller if self.inputs.is_empty() => Description::labeller(identity),
            MachineKind::Acceptor => return Err(needless_inputs(Kind::Acceptor)),
            MachineKind::Labeller => return Err(needless_inputs(Kind::Labeller)),
        };
        description.deterministic = self.deterministic;
        Ok(description)
    }

    pub(super) fn protocol(&self) -> Protocol {
        let limits = Limits { time: millis(self.timeout_ms), bytes: self.max_reply_bytes };
        Protocol { limits, takes_scripts: self.scripts }
    }
}

fn needless_inputs(kind: Kind) -> Error {
    Error::invalid(format!("{} has no `inputs`", kind.noun()))
        .with_help("its letters come from the `[algebra]` table")
        .at("inputs")
}
