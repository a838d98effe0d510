//! The jobs. Each takes an [`Assignment`] and returns an outcome, which the caller writes and shows.

mod catalogue;
mod classify;
mod job;
mod learn;
mod mine;
mod reference;

pub use self::catalogue::{job_of, schema};
pub use self::job::{Assignment, Gauge, Job, Observer, Plan, Progress};
pub use self::learn::{
    Exchanged, Replay, Trial, Verdict, Verification, answers, query, replay, verify,
};
pub use self::mine::{Departures, departures};
pub use self::reference::reference;
