//! Automata for people to read: the report page, Mermaid and compact DOT.

pub(crate) mod page;

use serde_json::Value;
use surmise_sdk::Result;

use crate::model::Automaton;

/// `summary` is the `summary.json` of the run that learned the model, if there is one.
pub(crate) fn automaton_page(model: &Automaton, _summary: Option<&Value>) -> Result<String> {
    Ok(page::frame(
        "Model",
        &format!("<p>{} states</p>", model.state_count()),
        "",
        &Value::Null,
        &[],
    ))
}

pub(crate) fn compact_dot(model: &Automaton) -> String {
    model.to_dot()
}

pub(crate) fn mermaid(_model: &Automaton) -> String {
    String::new()
}
