//! Checks and defaults that the options of the live oracles share.

use std::collections::BTreeMap;
use std::time::Duration;

use regex::bytes::{Regex, RegexBuilder};
use surmise_sdk::child::Program;
use surmise_sdk::{Context, Error, Result};

/// The longest time-out: a day.
pub(crate) const MAX_MS: u64 = 86_400_000;

pub(crate) fn default_timeout_ms() -> u64 {
    10_000
}

pub(crate) fn default_max_reply_bytes() -> usize {
    1 << 20
}

pub(crate) fn millis(count: u64) -> Duration {
    Duration::from_millis(count.min(MAX_MS))
}

/// The program that the options `command` and `env` describe.
pub(crate) fn program(
    command: &[String],
    env: &BTreeMap<String, String>,
    context: &Context,
) -> Result<Program> {
    let program = Program::new(command, context).map_err(|error| error.at("command"))?;
    for (name, value) in env {
        if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
            let message = "a variable needs a name without `=`, and cannot hold U+0000";
            return Err(Error::invalid(message).at(name).at("env"));
        }
    }
    Ok(program.with_environment(env.clone()))
}

/// Compiles a pattern for what a system sends. `.` matches line ends too.
pub(crate) fn pattern(source: &str) -> Result<Regex> {
    RegexBuilder::new(source).dot_matches_new_line(true).build().map_err(|cause| {
        // The library draws the pattern over several lines, and gives the cause on the last.
        let cause = cause.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::invalid(format!("invalid pattern `{source}`: {cause}"))
    })
}

/// Refuses an alphabet that is empty, or has a blank or repeated name.
pub(crate) fn check_inputs<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = rustc_hash::FxHashSet::default();
    for name in names {
        if name.is_empty() {
            return Err(Error::invalid("an input needs a name").at("inputs"));
        }
        if !seen.insert(name) {
            return Err(Error::invalid(format!("the input `{name}` is listed twice")).at("inputs"));
        }
    }
    if seen.is_empty() {
        return Err(
            Error::invalid("a Mealy system needs at least one input in `inputs`").at("inputs")
        );
    }
    Ok(())
}
