//! `surmise export`: a model in another format. It needs no plugin.

use std::path::Path;

use serde_json::Value;
use surmise_sdk::files::{parse_json, read_text};
use surmise_sdk::{Error, Result};

use crate::cli::Format;
use crate::model::Model;
use crate::{classify, report};

pub(super) fn text(path: &Path, format: Format) -> Result<String> {
    let model = match Model::read(path)? {
        Model::Automaton(model) => model,
        Model::Stl(model) => {
            return classify::export(&model, format, summary_beside(path).as_ref())
                .map_err(|error| error.in_file(path.display()));
        }
    };
    match format {
        Format::Json => model.to_json(),
        Format::Dot => Ok(model.to_dot()),
        Format::CompactDot => Ok(report::compact_dot(&model)),
        Format::Mermaid => Ok(report::mermaid(&model)),
        Format::Html => report::automaton_page(
            &model,
            summary_beside(path)
                .filter(|summary| summary["states"] == model.state_count())
                .as_ref(),
        ),
        Format::Stl | Format::Rtamt => Err(Error::invalid("an automaton has no formula")
            .in_file(path.display())
            .with_help("choose from `dot`, `compact-dot`, `json`, `mermaid` and `html`")),
    }
}

/// The summary of the run that wrote the model, if the model is still in its output folder.
fn summary_beside(model: &Path) -> Option<Value> {
    let path = Some(model.with_file_name("summary.json"))
        .filter(|_| model.file_stem().is_some_and(|stem| stem == "model"))?;
    parse_json(&read_text(&path).ok()?, &path).ok()
}
