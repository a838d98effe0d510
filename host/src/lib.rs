//! The Surmise host: it loads plugins, and composes them as a pipeline file says.
//!
//! This library is only the body of the command. Plugins use `surmise-sdk`.

mod classify;
mod cli;
mod commands;
mod config;
mod control;
mod diff;
mod learn;
mod logging;
mod model;
mod output;
mod progress;
mod registry;
mod report;
mod secrets;
mod teacher;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use surmise_sdk::ErrorKind;
use surmise_sdk::host::{catch, install_panic_hook};

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Invalid = 2,
    /// `diff`, `verify` or `plugins test` found a difference or a fault.
    Found = 3,
    Stopped = 4,
}

/// Runs the command line.
#[doc(hidden)]
pub fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    logging::start(&cli.global);
    install_panic_hook();
    let exit =
        catch("Surmise", || commands::dispatch(cli.command, &cli.global)).unwrap_or_else(|error| {
            logging::report(&error, cli.global.log_format);
            match error.kind() {
                ErrorKind::Invalid => Exit::Invalid,
                ErrorKind::Stopped => Exit::Stopped,
                _ => Exit::Failed,
            }
        });
    ExitCode::from(exit as u8)
}
