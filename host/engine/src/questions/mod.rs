//! Questions to a model: properties, shortcuts, words that match, and tests.

mod audit;
mod bounds;
mod comparisons;
mod cover;
mod find;
mod monitor;
mod property;
mod sample;
mod search;
mod shortcuts;
#[cfg(test)]
mod tests;

pub use self::audit::{Audit, Finding, Flow, audit, read_properties};
pub use self::find::{Found, find};
pub(crate) use self::property::Property;
pub use self::sample::{Amount, sample};
pub use self::shortcuts::Shortcut;
pub(crate) use self::shortcuts::bypasses;
