//! Oracles for models, patterns, programs and TCP servers.

mod model;
mod regex;

use surmise_sdk::Plugin;

/// The oracles.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .oracle("model", model::build)
        .oracle("regex", regex::build)
}
