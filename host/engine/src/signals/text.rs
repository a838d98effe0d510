//! The text of a monitor's formula, and what is said about places in it.

use std::path::Path;

use surmise_sdk::files::read_text;
use surmise_sdk::stl::ParseError;
use surmise_sdk::stl::host::Specification;
use surmise_sdk::{Error, Result};

use crate::excerpt::point_at;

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
        let refusal = point_at(&self.formula, &self.place, error);
        if Path::new(&self.formula).is_file() {
            return refusal.with_help(format!("to read the file, write `./{}`", self.formula));
        }
        refusal
    }

    pub(super) fn parse(
        &self,
        signals: &[String],
        seconds_per_unit: Option<f64>,
    ) -> Result<Specification> {
        Specification::parse(&self.formula, signals, seconds_per_unit.unwrap_or(1.0))
            .map_err(|error| self.refuse(&error))
    }

    /// What the formula cannot see in samples that are `step` apart.
    pub(super) fn blind_spots(&self, specification: &Specification, step: f64) -> Vec<String> {
        let window = specification.on_grid(step).err().map(|error| {
            let window = &self.formula[error.span];
            format!("no sample lies in the window {window}, so it takes the nearest")
        });
        let spread = specification
            .has_blind_spread(step)
            .then(|| "a `spread` is so narrow that it sees one sample, and is 0".into());
        window.into_iter().chain(spread).map(|it| format!("at a step of {step}, {it}")).collect()
    }
}
