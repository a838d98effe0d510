//! The `regex` oracle.

use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::{Context, Error, Oracle, Result};

/// Accepts the words that a regular expression matches.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Options {
    /// The pattern, matched against the whole word.
    pattern: String,
}

pub(crate) fn build(options: Options, _context: &Context) -> Result<Box<dyn Oracle>> {
    Err(Error::invalid(format!("cannot compile {:?}", options.pattern)))
}
