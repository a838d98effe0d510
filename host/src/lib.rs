//! The `surmise` command: arguments, the terminal, signals and exit codes. The work is the engine's.
//!
//! This library is only the body of the command. Plugins use `surmise-sdk`.

mod cli;
mod commands;
mod concealed;
mod exit;
mod linked;
mod logging;
mod printer;
mod progress;
mod signals;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use surmise_sdk::ErrorKind;
use surmise_sdk::host::{catch, install_panic_hook};

use self::exit::Exit;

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
