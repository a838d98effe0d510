//! The jobs that a pipeline can name, and the JSON Schema of all pipelines.

use serde_json::{Value, json};
use surmise_sdk::host::Role;
use surmise_sdk::{Error, Result};
use surmise_text::suggest;

use super::job::Job;
use super::{classify, learn, mine};
use crate::config::schema::{ROLE_MARK, with_keys};
use crate::config::{Pipeline, Table};
use crate::registry::Registry;

pub(super) const JOBS: [Job; 3] = [learn::JOB, classify::JOB, mine::JOB];

/// The job that the pipeline names.
pub fn job_of(pipeline: &Pipeline) -> Result<Job> {
    let (named, names) = (&pipeline.document["pipeline"], JOBS.map(|job| job.name));
    JOBS.into_iter().find(|job| named == job.name).ok_or_else(|| {
        let error = if named.is_null() {
            let lines = names.map(|name| format!("`pipeline = \"{name}\"`")).join(" or ");
            Error::invalid("the key `pipeline` is missing")
                .with_help(format!("start the file with {lines}"))
        } else {
            Error::invalid(format!("unknown pipeline {named}"))
                .with_help(suggest(named.as_str().unwrap_or_default(), names))
        };
        error.at("pipeline")
    })
}

/// The schema of every pipeline that these components allow.
pub fn schema(registry: &Registry) -> Value {
    let mut definitions = Table::new();
    for role in Role::ALL {
        let with_kind = |component: &crate::registry::Component| {
            let kind = Table::from_iter([("kind".into(), json!({ "const": component.kind }))]);
            // Every role but the oracle has a default, so its table may leave `kind` out.
            with_keys(
                component.schema.clone(),
                kind,
                if role == Role::Oracle { "kind" } else { "" },
            )
        };
        let kinds: Vec<Value> = registry
            .components()
            .filter(|component| component.role == role)
            .map(with_kind)
            .collect();
        definitions.insert(
            role.name().into(),
            if kinds.is_empty() { false.into() } else { json!({ "anyOf": kinds }) },
        );
    }
    let mut schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Surmise pipeline",
        "oneOf": JOBS.map(|job| (job.schema)()),
        "$defs": definitions,
    });
    link_roles(&mut schema);
    schema
}

fn link_roles(schema: &mut Value) {
    match schema {
        Value::Object(table) => {
            table.values_mut().for_each(link_roles);
            if let Some(Value::String(role)) = table.shift_remove(ROLE_MARK) {
                table.insert("$ref".into(), format!("#/$defs/{role}").into());
            }
        }
        Value::Array(items) => items.iter_mut().for_each(link_roles),
        _ => {}
    }
}
