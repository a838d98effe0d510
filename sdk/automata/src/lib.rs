//! Mealy machines, Boolean algebras and symbolic automata, with their algorithms and file formats.
//!
//! This crate knows nothing of plugins, pipelines or the terminal. Items hidden from these docs serve
//! the host, and may change in any release.

#![warn(missing_docs)]

mod algebra;
#[doc(hidden)]
pub mod dot;
pub mod guards;
mod ids;
pub mod mealy;
pub mod saved;
pub mod sfa;
pub mod symbolic_mealy;
#[doc(hidden)]
pub mod tree;

pub use algebra::{Algebra, Pick};
pub use ids::{Letter, Output, StateId, Word};
pub use mealy::{Mealy, NamedMealy};
pub use sfa::{Labeller, Sfa};
pub use symbolic_mealy::SymbolicMealy;
