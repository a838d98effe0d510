//! Supervised child processes, for oracles that run programs.
//!
//! A [`Program`] is an argument list, never a shell line. It runs in the pipeline's folder and in a
//! process group of its own, which is killed when its handle is dropped or Surmise dies. Every wait
//! has a time-out and notices an interrupt, and every reply has a size limit.
//!
//! | To | Call |
//! |---|---|
//! | run a program to its end | [`Program::run`] |
//! | exchange lines with it | [`Program::converse`] |
//! | keep it running, as a server | [`Program::start`] |
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use surmise_sdk::child::{Limits, Program};
//! use surmise_sdk::{Context, Result};
//!
//! fn is_valid_json(text: &str, context: &Context) -> Result<bool> {
//!     let limits = Limits { time: Duration::from_secs(5), bytes: 1 << 20 };
//!     let finished = Program::new(["jq", "empty"], context)?.run(text.as_bytes(), limits)?;
//!     Ok(finished.status.success())
//! }
//! ```

mod dialogue;
mod group;
pub mod nonblocking;
mod once;
mod program;
mod quote;
mod running;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use dialogue::Dialogue;
pub use once::Finished;
pub use program::Program;
pub use running::Running;

/// Bounds on one exchange with a child.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How long it may take.
    pub time: Duration,
    /// How many bytes the child may print.
    pub bytes: usize,
}
