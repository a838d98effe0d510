//! What only the host needs. It is not part of the SDK's promise to plugin authors.
//!
//! Samples that arrive one by one, at any times, go to a [`Monitor`] of a [`Specification`].

pub use crate::atom::{Atom, Side, Test};
pub use crate::logic::{Doubt, Verdict};
pub use crate::monitor::{Cause, Event, Monitor, Seen, Violations};
pub use crate::rtamt::RtamtWriter;
pub use crate::sliding::Moment;
pub use crate::specification::Specification;
pub use crate::tree::routes;
