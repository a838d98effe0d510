//! What a model gives a label to.

use serde_json::Value;
use surmise_sdk::stl::Formula;
use surmise_sdk::stl::host::Specification;
use surmise_sdk::{Error, Result};

/// The most samples in a window.
pub(crate) const MAX_WINDOW: usize = 10_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Whole traces. Those that it learned from had up to so many samples, which release 1 did not record.
    Traces {
        samples: Option<usize>,
    },
    Windows(Windows),
    /// Each sample, by an envelope.
    Samples,
}

/// In samples.
#[derive(Clone, Copy, PartialEq)]
pub struct Windows {
    pub length: usize,
    pub stride: usize,
}

/// The samples in a span of time, which is a number in the data's unit or a text such as `10min`.
pub(crate) fn samples_in(span: &Value, step: f64, seconds_per_unit: Option<f64>) -> Result<usize> {
    let text = span.as_str().map_or_else(|| span.to_string(), String::from);
    let window = Specification::parse(
        &format!("always[0,{text}] true"),
        &[],
        seconds_per_unit.unwrap_or(1.0),
    );
    let Some(Formula::Always(window, _)) = window.ok().and_then(|it| it.on_grid(step).ok()) else {
        return Err(Error::invalid(format!("`{text}` is not a span of time"))
            .with_help("give a number in the data's unit of time, or one with a unit, such as `90s` or `10min`"));
    };
    if seconds_per_unit.is_none() && text.trim().parse::<f64>().is_err() {
        tracing::warn!("the data's times name no unit, and are taken as seconds for `{text}`");
    }
    match window.end {
        0 => Err(Error::invalid(format!(
            "{text} is shorter than the step between samples, which is {step}"
        ))),
        samples @ ..=MAX_WINDOW => Ok(samples),
        _ => Err(Error::invalid(format!("{text} is over 10 million samples, at a step of {step}"))),
    }
}
