//! `surmise audit`, `find` and `sample`: questions to a saved automaton.

use std::path::Path;

use serde_json::json;
use surmise_engine::loaded::{Loaded, Wanted};
use surmise_engine::model::SavedMachine;
use surmise_engine::questions::{self, Amount, read_properties};
use surmise_engine::registry::{Registry, Sources};
use surmise_sdk::Result;

use crate::cli::{AuditArgs, FindArgs, SampleArgs, WantedArgs};
use crate::exit::Exit;
use crate::printer::findings;
use crate::terminal::{print_lines, println};

impl<'a> From<&'a WantedArgs> for Wanted<'a> {
    fn from(WantedArgs { label, rejected }: &'a WantedArgs) -> Self {
        Self { label: label.as_deref(), rejected: *rejected }
    }
}

fn load(path: &Path, sources: &Sources) -> Result<Loaded> {
    Loaded::new(SavedMachine::read(path)?, path, || Registry::load(sources, &[]))
}

pub(super) fn audit(arguments: &AuditArgs, sources: &Sources) -> Result<Exit> {
    let AuditArgs { model, formulas, files, flows, json } = arguments;
    let files = files.iter().map(|file| read_properties(file)).collect::<Result<Vec<_>>>()?;
    let audit = questions::audit(&load(model, sources)?, &files, formulas, flows)?;
    println(if *json { format!("{:#}", json!(audit)) } else { findings::audit(&audit) })?;
    Ok(Exit::found_unless(audit.is_clean()))
}

pub(super) fn find(
    FindArgs { model, query, wanted, json }: &FindArgs,
    sources: &Sources,
) -> Result<()> {
    let registry = Registry::load(sources, &[])?;
    let model = Loaded::new(SavedMachine::read(model)?, model, || Ok(registry.clone()))?;
    let found = questions::find(&model, query, wanted.into(), &registry)?;
    println(if *json { json!(found).to_string() } else { findings::found(&found) })
}

pub(super) fn sample(arguments: &SampleArgs, sources: &Sources) -> Result<()> {
    let SampleArgs { model, count, cover, wanted, seed } = arguments;
    let amount = if *cover { Amount::Cover } else { Amount::Random(*count as usize, *seed) };
    print_lines(questions::sample(&load(model, sources)?, amount, wanted.into())?)
}
