//! Forwards a loaded library's spans and events to the host. Linked-in plugins need none of this.

use std::sync::{Mutex, PoisonError};

use abi_stable::std_types::ROption;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use surmise_plugin_api::log::{SinkBox, Value};
use tracing::callsite::{DefaultCallsite, Identifier};
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::metadata::Kind;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};
use tracing_core::span::Current;

/// A place in a plugin's code that makes spans or events.
#[derive(Serialize, Deserialize)]
pub struct Site {
    pub name: String,
    pub target: String,
    pub level: u8,
    pub fields: Vec<String>,
    pub is_span: bool,
}

impl Site {
    const LEVELS: [Level; 5] = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE];

    /// The number that stands for `level` in the ABI.
    pub fn level_number(level: Level) -> u8 {
        Self::LEVELS.iter().filter(|&&other| other <= level).count() as u8
    }

    /// The level that `number` stands for.
    pub fn level_of(number: u8) -> Level {
        Self::LEVELS[usize::from(number.clamp(1, 5)) - 1]
    }
}

pub(super) fn forward_to(sink: SinkBox) {
    let forwarder =
        Forwarder { max_level: Site::level_of(sink.max_level()), sink, sites: Mutex::default() };
    // This fails only if the library is opened twice, and then the first forwarder serves.
    let _ = tracing::subscriber::set_global_default(forwarder);
}

struct Forwarder {
    sink: SinkBox,
    max_level: Level,
    /// The host's number for each call site.
    sites: Mutex<FxHashMap<Identifier, u64>>,
}

impl Forwarder {
    fn site(&self, metadata: &Metadata<'_>) -> u64 {
        let mut sites = self.sites.lock().unwrap_or_else(PoisonError::into_inner);
        *sites.entry(metadata.callsite()).or_insert_with(|| {
            let site = Site {
                name: metadata.name().into(),
                target: metadata.target().into(),
                level: Site::level_number(*metadata.level()),
                fields: metadata.fields().iter().map(|field| field.name().into()).collect(),
                is_span: metadata.is_span(),
            };
            self.sink.register(super::to_json(&site).unwrap_or_default().as_rstr())
        })
    }
}

fn parent(is_contextual: bool, explicit: Option<&Id>) -> ROption<u64> {
    (!is_contextual).then(|| explicit.map_or(0, Id::into_u64)).into()
}

/// Stands for the current span's call site, which may be the host's. It is enough to enter the span
/// on another thread, but has no fields to record.
static CURRENT: Metadata<'static> = tracing_core::metadata! {
    name: "current",
    target: module_path!(),
    level: Level::ERROR,
    fields: &[],
    callsite: &CURRENT_SITE,
    kind: Kind::SPAN,
};
static CURRENT_SITE: DefaultCallsite = DefaultCallsite::new(&CURRENT);

impl Subscriber for Forwarder {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() <= self.max_level
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.max_level.into())
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let values = collect(|visitor| span.record(visitor));
        let parent = parent(span.is_contextual(), span.parent());
        Id::from_u64(self.sink.new_span(
            self.site(span.metadata()),
            parent,
            values.as_slice().into(),
        ))
    }

    fn record(&self, span: &Id, record: &Record<'_>) {
        self.sink
            .record(span.into_u64(), collect(|visitor| record.record(visitor)).as_slice().into());
    }

    fn record_follows_from(&self, _span: &Id, _follows: &Id) {}

    fn event(&self, event: &Event<'_>) {
        self.sink.event(
            self.site(event.metadata()),
            parent(event.is_contextual(), event.parent()),
            collect(|visitor| event.record(visitor)).as_slice().into(),
        );
    }

    fn current_span(&self) -> Current {
        match self.sink.current_span() {
            0 => Current::none(),
            span => Current::new(Id::from_u64(span), &CURRENT),
        }
    }

    fn enter(&self, span: &Id) {
        self.sink.enter(span.into_u64());
    }

    fn exit(&self, span: &Id) {
        self.sink.exit(span.into_u64());
    }

    fn clone_span(&self, span: &Id) -> Id {
        self.sink.clone_span(span.into_u64());
        span.clone()
    }

    fn try_close(&self, span: Id) -> bool {
        self.sink.drop_span(span.into_u64());
        false
    }
}

/// Field values by position; those at the end that are unset are left off.
struct Values(Vec<Value>);

fn collect(record: impl FnOnce(&mut Values)) -> Vec<Value> {
    let mut values = Values(Vec::new());
    record(&mut values);
    values.0
}

impl Values {
    fn set(&mut self, field: &Field, value: Value) {
        self.0.resize(self.0.len().max(field.index() + 1), Value::Unset);
        self.0[field.index()] = value;
    }
}

impl Visit for Values {
    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field, Value::Bool(value));
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field, Value::Signed(value));
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, Value::Unsigned(value));
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field, Value::Float(value));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, Value::Text(value.into()));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn std::fmt::Debug) {
        self.set(field, Value::Formatted(format!("{value:?}").into()));
    }
}
