//! Carries the SDK's plain traits across the ABI, in both directions.
//!
//! Invariant: every call into a component, and every drop of one, runs inside a panic guard that was
//! compiled into the component's own library.

#![allow(missing_docs)]

pub(crate) mod algebra;
mod classifier;
mod context;
pub mod export;
mod graph;
mod learning;
pub(crate) mod log;
mod miner;
mod oracle;
pub(crate) mod orphans;
pub(crate) mod panics;
pub(crate) mod plugin;
mod teacher;

use abi_stable::std_types::ROption;
use serde::Serialize;
use serde::de::DeserializeOwned;
use surmise_plugin_api::{Json, Outcome};

use crate::{Error, Result};

fn to_json(value: &impl Serialize) -> Result<Json> {
    serde_json::to_string(value).map(Json::from).map_err(Error::failed)
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|cause| Error::failed(format!("bad JSON crossed the plugin boundary: {cause}")))
}

#[inline]
fn to_outcome<T>(result: Result<T>) -> Outcome<T> {
    result.map_err(|error| to_json(&error).unwrap_or_default()).into()
}

#[inline]
fn from_outcome<T>(outcome: Outcome<T>) -> Result<T> {
    outcome.into_result().map_err(|json| from_json(&json).unwrap_or_else(|unreadable| unreadable))
}

/// For an appended method, which gives nothing if the other side was built before it.
fn from_appended<T>(outcome: Outcome<ROption<T>>) -> Result<T> {
    let too_old = || Error::invalid("it was built before Surmise had labels and arguments");
    from_outcome(outcome)?.into_option().ok_or_else(too_old)
}

/// For methods that cannot return an error: it unwinds to the nearest guard.
#[inline]
fn or_raise<T>(outcome: Outcome<T>) -> T {
    from_outcome(outcome).unwrap_or_else(|error| error.raise())
}
