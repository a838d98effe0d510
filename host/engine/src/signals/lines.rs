//! The JSON lines of a monitor and of `eval`. They are put together by hand, since a stream has millions.

use serde::Serialize;
use serde_json::Value;
use surmise_data::{Origin, own_time};
use surmise_sdk::Result;
use surmise_sdk::stl::host::{Cause, Event, Verdict};
use surmise_text::defused;

const CHUNK_BYTES: usize = 1 << 16;

/// Takes whole lines, and says whether anyone still reads them.
pub type Output<'a> = &'a mut dyn FnMut(&[u8]) -> Result<bool>;

/// What the lines of one trace share.
pub(super) struct Subject {
    pub name: String,
    pub origin: Origin,
    opening: String,
    /// `origin.number()`, which is too slow to ask on each line.
    start: f64,
}

impl Subject {
    pub(super) fn new(name: &str, origin: Origin) -> Self {
        let opening = format!("{{\"trace\":{}", quoted(name));
        Self { name: name.into(), origin, opening, start: origin.number() }
    }
}

/// A label for the samples from `start` to `time`.
pub(super) struct Labelled {
    pub start: Option<f64>,
    pub time: f64,
    pub class: usize,
    pub because: Option<String>,
    /// A further field of its line.
    pub detail: Option<(&'static str, Value)>,
}

/// JSON has no infinities.
pub(super) fn number(value: f64) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().into() }
}

fn quoted(text: &str) -> String {
    defused(&Value::from(text).to_string()).into()
}

/// What failed, in words.
pub fn why(cause: &Cause) -> &str {
    match cause {
        Cause::Comparison(seen) => &seen.condition,
        Cause::Outside => "it needs a sample from outside the trace",
        _ => "false",
    }
}

pub(super) struct Lines<'a> {
    output: Output<'a>,
    text: Vec<u8>,
    /// What the output last said.
    state: Result<bool>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(output: Output<'a>) -> Self {
        Self { output, text: Vec::new(), state: Ok(true) }
    }

    /// Hands over all lines, and says whether anyone still reads them.
    pub(super) fn flush(&mut self) -> Result<bool> {
        self.hand_over();
        std::mem::replace(&mut self.state, Ok(false)).inspect(|&it| self.state = Ok(it))
    }

    fn hand_over(&mut self) {
        if matches!(self.state, Ok(true)) && !self.text.is_empty() {
            self.state = (self.output)(&self.text);
        }
        self.text.clear();
    }

    #[inline]
    pub(super) fn verdict(&mut self, subject: &Subject, time: Option<f64>, verdict: Verdict) {
        self.put(&subject.opening);
        if let Some(time) = time {
            self.time(",\"time\":", ",\"date\":", subject, time);
        }
        self.put(if verdict.holds { ",\"holds\":true" } else { ",\"holds\":false" });
        self.number(",\"robustness\":", verdict.robustness);
        self.end();
    }

    pub(super) fn value(&mut self, line: &Value) {
        self.put(&defused(&line.to_string()));
        self.put("\n");
    }

    pub(super) fn label(&mut self, subject: &Subject, label: &str, labelled: &Labelled) {
        self.put(&subject.opening);
        self.time(",\"time\":", ",\"date\":", subject, labelled.time);
        self.put(",\"label\":");
        self.put(&quoted(label));
        self.put(",\"because\":");
        self.put(&labelled.because.as_deref().map_or("null".into(), quoted));
        if let Some(start) = labelled.start {
            self.time(",\"start\":", ",\"start_date\":", subject, start);
        }
        if let Some((key, value)) = &labelled.detail {
            self.put(&format!(",\"{key}\":{}", defused(&value.to_string())));
        }
        self.end();
    }

    pub(super) fn event(&mut self, subject: &Subject, event: &Event) {
        let (Event::Began { start, cause } | Event::Ended { start, cause, .. }) = event else {
            return;
        };
        self.put(&subject.opening);
        self.time(",\"start\":", ",\"start_date\":", subject, *start);
        if let Event::Ended { end, robustness, .. } = event {
            self.time(",\"end\":", ",\"end_date\":", subject, *end);
            self.number(",\"robustness\":", *robustness);
        }
        self.put(",\"because\":");
        self.put(&quoted(why(cause)));
        if let Cause::Comparison(seen) = cause {
            self.number(",\"value\":", seen.value);
            seen.against.into_iter().for_each(|against| self.number(",\"against\":", against));
            self.time(",\"at\":", ",\"at_date\":", subject, seen.time);
        }
        self.end();
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn json(&mut self, key: &str, value: impl Serialize) {
        self.put(key);
        serde_json::to_writer(&mut self.text, &value).expect("memory takes any number or string");
    }

    #[inline]
    fn number(&mut self, key: &str, value: f64) {
        if value.is_finite() { self.json(key, value) } else { self.json(key, number(value)) }
    }

    #[inline]
    fn time(&mut self, key: &str, date_key: &str, subject: &Subject, time: f64) {
        match own_time(subject.start, time) {
            own if own as i64 as f64 == own && own.abs() < 9e18 => self.json(key, own as i64),
            own => self.number(key, own),
        }
        if let Some(date) = subject.origin.date(time) {
            self.json(date_key, date);
        }
    }

    #[inline]
    fn end(&mut self) {
        self.put("}\n");
        if self.text.len() >= CHUNK_BYTES {
            self.hand_over();
        }
    }
}
