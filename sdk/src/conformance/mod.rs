//! Checks a component against the contract of its role. A failure shows a small case.
//!
//! `surmise plugins test` runs the same checks on a built library. In a unit test, build the
//! component with a [`TestHost`](crate::testing::TestHost).

mod algebra;
mod classifier;
mod mealy;
mod miner;
mod oracle;
mod subject;
mod tester;

pub use algebra::{
    check_algebra, check_labeller_learner, check_symbolic_learner, check_symbolic_mealy_learner,
};
pub use classifier::{check_classifier, check_envelope};
pub use mealy::{check_mealy_learner, check_mealy_tester};
pub use miner::check_miner;
pub use oracle::{check_oracle, check_oracle_with_arguments};
pub use tester::{check_labeller_tester, check_symbolic_mealy_tester, check_symbolic_tester};
