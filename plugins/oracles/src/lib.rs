//! Oracles for models, patterns, programs and servers.
//!
//! The oracles of live services share four parts: `transport`, `variables`, `rules` and `server`.

mod command;
mod http;
mod identity;
mod messages;
mod model;
mod pattern;
mod process;
mod readable;
mod regex;
mod rules;
mod server;
mod settings;
mod transport;
mod variables;

use surmise_sdk::Plugin;

/// The oracles.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .oracle("model", model::build)
        .oracle("regex", regex::build)
        .oracle("process", process::build)
        .oracle("socket", process::socket::build)
        .oracle("command", command::build)
        .oracle("tcp", messages::tcp::build)
        .oracle("udp", messages::udp::build)
        .oracle("http", http::build)
}
