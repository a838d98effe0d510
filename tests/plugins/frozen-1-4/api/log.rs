//! Carries a loaded library's `tracing` spans and events to the host, whose dispatcher it cannot see.
//!
//! Levels run from 1 (error) to 5 (trace).

use abi_stable::std_types::{RBox, ROption, RSlice, RStr, RString};
use abi_stable::{StableAbi, sabi_trait};

/// The value of a field, with its type.
#[repr(u8)]
#[derive(StableAbi, Clone)]
pub enum Value {
    Unset,
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(RString),
    /// The result of formatting a value, as for an event's message.
    Formatted(RString),
}

pub type SinkBox = Sink_TO<'static, RBox<()>>;

/// Values come in the order of their call site's fields. A `parent` is a span's id, or 0 for no
/// span; without one, the thread's current span is meant.
#[sabi_trait]
pub trait Sink: Send + Sync {
    /// The most verbose level that the host records.
    fn max_level(&self) -> u8;
    /// Registers a call site from JSON with its `name`, `target`, `level`, `fields` and `is_span`.
    fn register(&self, site: RStr<'_>) -> u64;
    fn event(&self, site: u64, parent: ROption<u64>, values: RSlice<'_, Value>);
    /// Opens a span, and returns its id, which is never 0.
    fn new_span(&self, site: u64, parent: ROption<u64>, values: RSlice<'_, Value>) -> u64;
    /// The id of the thread's current span, which may be the host's, or 0.
    fn current_span(&self) -> u64;
    fn record(&self, span: u64, values: RSlice<'_, Value>);
    fn enter(&self, span: u64);
    fn exit(&self, span: u64);
    fn clone_span(&self, span: u64);
    #[sabi(last_prefix_field)]
    fn drop_span(&self, span: u64);
}
