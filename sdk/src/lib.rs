//! Write Surmise plugins in safe Rust.
//!
//! This is a whole plugin. Built as a `cdylib`, it lets a pipeline say `[oracle] kind = "counter"`.
//!
//! ```
//! use surmise_sdk::{Context, Description, Oracle, Plugin, Result, Session};
//!
//! /// A counter that wraps around.
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! #[serde(deny_unknown_fields)]
//! struct Options {
//!     /// The count at which it wraps.
//!     period: std::num::NonZeroU32,
//! }
//!
//! #[derive(Clone)]
//! struct Counter {
//!     period: u32,
//!     count: u32,
//! }
//!
//! impl Oracle for Counter {
//!     fn describe(&self) -> Description {
//!         Description::mealy(["tick"], self.period)
//!     }
//!
//!     fn open(&self, _worker: usize) -> Result<Box<dyn Session>> {
//!         Ok(Box::new(self.clone()))
//!     }
//! }
//!
//! impl Session for Counter {
//!     fn reset(&mut self) -> Result<()> {
//!         self.count = 0;
//!         Ok(())
//!     }
//!
//!     fn step(&mut self, _input: &str) -> Result<String> {
//!         self.count = (self.count + 1) % self.period;
//!         Ok(if self.count == 0 { "wrap" } else { "ok" }.into())
//!     }
//! }
//!
//! fn module() -> Plugin {
//!     Plugin::new("counter", "0.1.0").oracle("counter", |options: Options, _: &Context| {
//!         Ok(Counter { period: options.period.get(), count: 0 })
//!     })
//! }
//!
//! surmise_sdk::export!(module);
//! ```
//!
//! | Role | Implement | Register with |
//! |---|---|---|
//! | Algebra | [`Algebra`] and [`AlgebraPlugin`] | [`Plugin::algebra`] |
//! | Oracle | [`Oracle`] and [`Session`] | [`Plugin::oracle`] |
//! | Learner | [`Learner`] | [`Plugin::learner`] |
//! | Tester | [`Tester`] | [`Plugin::tester`] |
//! | Classifier | [`Classifier`] | [`Plugin::classifier`] |
//! | Miner | [`Miner`] | [`Plugin::miner`] |
//!
//! A panic in any of them becomes an error that names the plugin. [`conformance`] checks a component
//! against its role's contract, and [`testing`] runs components without the host. Items hidden from
//! these docs serve the host, and may change in any release.

#![warn(missing_docs)]

mod algebra;
mod arguments;
mod automaton;
#[doc(hidden)]
pub mod bridge;
pub mod child;
mod classifier;
pub mod conformance;
mod context;
mod error;
pub mod files;
#[doc(hidden)]
pub mod host;
mod learning;
mod miner;
mod oracle;
mod phrase;
mod plugin;
mod teacher;
pub mod testing;

pub use algebra::*;
pub use arguments::Arguments;
pub use automaton::{Automaton, Kind};
pub use bridge::algebra::{DynAlgebra, Guard};
pub use classifier::*;
pub use context::{AlgebraConfig, Context, LearnerConfig, Rng};
pub use error::{Error, ErrorKind, Result};
pub use learning::{Alphabet, Examples, Hypothesis, Learner, Task, Tester, Verdict};
pub use miner::Miner;
pub use oracle::{Description, Exchange, Machine, Oracle, Script, Session, WhiteBox};
#[doc(hidden)]
pub use phrase::parse_phrase;
pub use plugin::Plugin;
/// The traits that draw numbers from an [`Rng`].
pub use rand;
pub use surmise_automata as automata;
pub use surmise_automata::{
    Algebra, Labeller, Letter, Mealy, NamedMealy, Output, Pick, Sfa, StateId, SymbolicMealy, Word,
};
pub use surmise_stl as stl;
pub use teacher::{Query, Teacher};
