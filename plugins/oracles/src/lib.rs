//! Oracles for models, patterns, programs and TCP servers.

mod command;
mod identity;
mod model;
mod process;
mod readable;
mod regex;
mod settings;
mod tcp;

use surmise_sdk::Plugin;

/// The oracles.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .oracle("model", model::build)
        .oracle("regex", regex::build)
        .oracle("process", process::build)
        .oracle("command", command::build)
        .oracle("tcp", tcp::build)
}
