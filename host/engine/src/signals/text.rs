//! The text of a monitor's formula, and what is said about places in it.

use std::path::Path;

use surmise_data::Pace;
use surmise_sdk::files::read_text;
use surmise_sdk::stl::{ParseError, Specification};
use surmise_sdk::{Error, Result};

use super::point_at;

#[derive(Clone)]
pub(super) struct Text {
    pub formula: String,
    place: String,
}

impl Text {
    /// A bare word may be a signal, so only what looks like a path is tried as one.
    pub(super) fn of(argument: &str) -> Result<Self> {
        let path = Path::new(argument);
        let is_file = path.exists() && !path.is_dir() && argument.contains(['.', '/']);
        if is_file || argument.ends_with(".stl") {
            return Ok(Self { formula: read_text(path)?, place: argument.into() });
        }
        Ok(Self { formula: argument.into(), place: "formula".into() })
    }

    pub(super) fn refuse(&self, error: &ParseError) -> Error {
        point_at(&self.formula, &self.place, error)
    }

    pub(super) fn parse(
        &self,
        signals: &[String],
        seconds_per_unit: Option<f64>,
    ) -> Result<Specification> {
        Specification::parse(&self.formula, signals, seconds_per_unit.unwrap_or(1.0))
            .map_err(|error| self.refuse(&error))
    }

    pub(super) fn narrow_window(&self, error: &ParseError, Pace { step, .. }: Pace) -> String {
        let window = &self.formula[error.span.clone()];
        format!(
            "at a step of {step}, no sample lies in the window {window}, so it takes the nearest"
        )
    }
}
