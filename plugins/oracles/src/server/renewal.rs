//! The parts of a reset that are not requests: restarting the server, and running a command.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::child::{Limits, Program};
use surmise_sdk::{Context, Error, Result};

use crate::identity::incidental;
use crate::settings::{self, MAX_MS, millis};
use crate::variables::{Template, Values, Variables};

/// Restoring a database takes longer than a reply.
const DEFAULT_TIMEOUT_MS: u64 = 60_000;
const MAX_PRINTED_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct RenewalOptions {
    /// Starts the `server` anew before each query, with a new `{tmp}`.
    pub(crate) restart: bool,
    /// A program and its arguments, run to its end before each query, after a restart and before the steps.
    /// It may use `{port}`, `{tmp}`, `{worker}` and, if the oracle has them, `variables`. It must exit with status 0.
    #[schemars(length(min = 1))]
    pub(crate) command: Option<Vec<String>>,
    /// How long the command may take, in milliseconds. Default: 60000.
    #[schemars(range(min = 1, max = MAX_MS), transform = incidental)]
    timeout_ms: Option<u64>,
}

pub(crate) struct Renewal {
    pub(crate) restart: bool,
    command: Option<Program>,
    /// Each word of the command, as it is written and as it is filled.
    words: FxHashMap<String, Template>,
    limits: Limits,
}

impl Renewal {
    pub(crate) fn new(
        options: &RenewalOptions,
        has_server: bool,
        variables: &Variables,
        context: &Context,
    ) -> Result<Self> {
        if options.restart && !has_server {
            let error = Error::invalid("Surmise can restart only a `server` that it starts")
                .with_help("add a `server` table, or restart it in `reset.command`");
            return Err(error.at("restart").at("reset"));
        }
        let blame = |error: Error| error.at("command").at("reset");
        let words = settings::each(options.command.as_deref().unwrap_or_default(), |_, word| {
            if word.contains("{tmp}") && !has_server {
                return Err(Error::invalid(
                    "`{tmp}` is the folder of a `server`, and there is none",
                ));
            }
            Ok((word.clone(), Template::quiet(word, variables)?))
        });
        let command = options.command.as_ref().map(|words| Program::new(words, context));
        let time = millis(options.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS));
        Ok(Self {
            restart: options.restart,
            command: command.transpose().map_err(blame)?,
            words: words.map_err(blame)?.into_iter().collect(),
            limits: Limits { time, bytes: MAX_PRINTED_BYTES },
        })
    }

    pub(crate) fn is_idle(&self) -> bool {
        !self.restart && self.command.is_none()
    }

    /// `fill` puts in the server's port and folder.
    pub(crate) fn run_command(
        &self,
        worker: usize,
        values: &Values,
        fill: impl Fn(&str) -> String,
    ) -> Result<()> {
        let Some(command) = &self.command else { return Ok(()) };
        let command = command.filled(|word| {
            let word = self.words[word].fill(values);
            fill(&String::from_utf8_lossy(&word)).replace("{worker}", &worker.to_string())
        });
        let finished = command.run(&[], self.limits);
        let finished =
            finished.map_err(|error| settings::within(error, "in `reset.command`".into()))?;
        if finished.status.success() {
            return Ok(());
        }
        let (name, status) = (command.name(), finished.status);
        Err(Error::failed(
            finished.explain(format!("the reset command `{name}` failed ({status})")),
        ))
    }
}

/// The error for a reset step that gave another output than it should. The query is then asked again.
pub(crate) fn unexpected(output: &str, expected: &Option<String>) -> Option<Error> {
    let expected = expected.as_ref().filter(|expected| *expected != output)?;
    let error = Error::lost(format!("the output was `{output}`, not `{expected}`"));
    Some(error.with_help("`expect` is the output after the rules, as `surmise query` shows it"))
}
