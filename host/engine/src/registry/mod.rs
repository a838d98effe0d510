//! The components that a pipeline can name: loading their libraries, and building them.

mod builder;
mod builtins;
mod c_oracle;
mod components;
mod handshake;
mod loader;
mod log_sink;
mod refusal;

pub(crate) use self::builder::{Builder, Built};
pub(crate) use self::builtins::{
    HEALTHY_CLASSIFIER, integer_algebra, listing_algebra, lists_letters, noise_option,
    pattern_oracle, pruning_option, sample_algebra, thoroughness_option,
};
pub use self::components::{Component, Registry, Sources};
