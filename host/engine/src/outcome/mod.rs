//! What a job has to show, at its end or on its way.

pub mod classified;
pub mod learned;
pub mod mined;
pub mod traces;

use serde::Serialize;
use serde_json::{Value, json};
use surmise_sdk::files::Caveats;
use surmise_sdk::{Error, Result};

use self::traces::Traces;
use crate::model::Model;
use crate::secrets::Secrets;

pub struct Outcome {
    pub model: Option<Model>,
    pub caveats: Caveats,
    pub summary: Summary,
    /// The content of `summary.json`, with secrets taken out.
    pub summary_json: Value,
    pub traces: Traces,
    /// Why the job ended early, if it did.
    pub interruption: Option<Error>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Summary {
    Learned(learned::Summary),
    Classified(classified::Summary),
    Mined(mined::Summary),
}

impl Outcome {
    pub(crate) fn new(
        model: Option<Model>,
        caveats: Caveats,
        summary: Summary,
        secrets: &Secrets,
    ) -> Result<Self> {
        let mut summary_json = json!({ "format": "surmise-summary", "version": 1 });
        if let Value::Object(fields) = serde_json::to_value(&summary).map_err(Error::failed)? {
            for (key, mut value) in fields {
                // These hold our own words, which a short secret must not garble.
                if !["pipeline", "status"].contains(&key.as_str()) {
                    secrets.redact_json(&mut value);
                }
                summary_json[key] = value;
            }
        }
        Ok(Self {
            model,
            caveats,
            summary,
            summary_json,
            traces: Traces::default(),
            interruption: None,
        })
    }

    /// Whether the system has violated one of the pipeline's properties.
    pub fn has_violation(&self) -> bool {
        matches!(&self.summary, Summary::Learned(it) if it.properties.iter().any(|it| !it.holds))
    }

    pub fn is_finished(&self) -> bool {
        !self.caveats.unfinished && self.interruption.is_none()
    }
}
