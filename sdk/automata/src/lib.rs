//! Mealy machines, Boolean algebras and symbolic automata, with their algorithms and file formats.
//!
//! This crate knows nothing of plugins, pipelines or the terminal.

mod algebra;
pub mod dot;
pub mod guards;
mod ids;
pub mod mealy;
pub mod saved;
pub mod sfa;

pub use algebra::{Algebra, Pick};
pub use ids::{Letter, Output, StateId, Word};
pub use mealy::{Mealy, NamedMealy};
pub use sfa::Sfa;
