//! Runs a model or a formula on signals.

mod eval;
mod follower;
mod judge;
mod lines;
mod monitor;
mod notes;
pub(crate) mod reach;
mod sketch;
mod slider;
mod text;

pub use self::eval::Evaluation;
pub use self::judge::Wanted;
pub use self::lines::{Output, why};
pub use self::monitor::{Monitored, Monitoring};
pub use self::sketch::{Bucket, Sketch, Violation};
