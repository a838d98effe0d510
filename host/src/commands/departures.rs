//! `surmise departures`: holds a log to a model.

use serde_json::json;
use surmise_engine::jobs;
use surmise_engine::loaded::Loaded;
use surmise_engine::model::SavedMachine;
use surmise_engine::registry::{Registry, Sources};
use surmise_sdk::Result;

use crate::cli::DeparturesArgs;
use crate::concealed::{read_pipeline, redact};
use crate::exit::Exit;
use crate::printer;
use crate::terminal::println;

pub(super) fn run(arguments: &DeparturesArgs, sources: &Sources) -> Result<Exit> {
    let DeparturesArgs { model, log, pipeline, strict, json } = arguments;
    let pipeline = pipeline.as_deref().map(|path| read_pipeline(path, &[])).transpose()?;
    let plugins = pipeline.as_ref().map(|it| it.plugins()).unwrap_or_default();
    let model =
        Loaded::new(SavedMachine::read(model)?, model, || Registry::load(sources, &plugins))?;
    let found = jobs::departures(&model, log, pipeline.as_ref())?;
    println(match json {
        true => redact(&format!("{:#}", json!(found))),
        false => printer::mined::departures(&found),
    })?;
    Ok(Exit::found_unless(found.differing == 0 && !(*strict && found.unknown > 0)))
}
