//! Surmise without its terminal: pipelines, the registry of components, the teacher and the jobs.
//!
//! It never prints, installs a signal handler or keeps a global, so jobs can share a process. It is no
//! promised API: plugins use `surmise-sdk`.

pub mod config;
pub mod conformance;
mod control;
pub mod diff;
pub mod disk;
mod excerpt;
#[cfg(test)]
mod fixtures;
pub mod jobs;
pub mod loaded;
mod machine;
pub mod model;
pub mod outcome;
pub mod questions;
pub mod registry;
mod secrets;
pub mod signals;
mod teacher;

pub use control::Cancel;
pub use secrets::Secrets;
pub use teacher::{Cost, Existing, JournalFile};
