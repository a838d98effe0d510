//! Checks and defaults that the options of the live oracles share.

use std::collections::BTreeMap;
use std::time::Duration;

use surmise_sdk::child::Program;
use surmise_sdk::{Context, Error, ErrorKind, Result};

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

/// Compiles each entry of a list. An error blames its entry.
pub(crate) fn each<'a, T, U>(
    entries: &'a [T],
    mut compile: impl FnMut(usize, &'a T) -> Result<U>,
) -> Result<Vec<U>> {
    let entries = entries.iter().enumerate();
    entries.map(|(index, entry)| compile(index, entry).map_err(|error| error.at(index))).collect()
}

/// For `skip_serializing_if`, which keeps a later option out of the entries that journals record.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Says during which request an error came.
pub(crate) fn within(error: Error, place: String) -> Error {
    if error.kind() == ErrorKind::Stopped { error } else { error.context(place) }
}

/// Refuses an option that the choice beside it would ignore.
pub(crate) fn only_with<T>(
    option: &Option<T>,
    key: &str,
    applies: bool,
    choice: &str,
) -> Result<()> {
    if option.is_some() && !applies {
        return Err(Error::invalid(format!("`{key}` works only with `{choice}`")).at(key));
    }
    Ok(())
}

pub(crate) fn required<'a, T>(option: &'a Option<T>, key: &str, chooser: &str) -> Result<&'a T> {
    option
        .as_ref()
        .ok_or_else(|| Error::invalid(format!("this `{chooser}` needs `{key}`")).at(chooser))
}
