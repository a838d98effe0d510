//! Checks a component against the contract of its role. A failure shows a small case.

mod algebra;
mod classifier;

pub use algebra::*;
pub use classifier::*;
