//! The JSON Schema of pipelines, put together from the host's settings and the components' options.

use schemars::JsonSchema;
use serde_json::{Value, json};
use surmise_sdk::host::{Role, options_schema};

use super::{Job, Table};
use crate::registry::Registry;
use crate::{classify, learn};

/// Marks a place in a schema where a component of some role stands.
pub(crate) const ROLE_MARK: &str = "x-surmise-role";

/// The keys that every pipeline has, whatever its job.
pub(super) const COMMON_KEYS: [&str; 4] = ["pipeline", "seed", "plugins", "$schema"];

/// The schema of one job's pipelines, whose own keys are the fields of `T`.
pub(super) fn of_job<T: JsonSchema>(job: Job) -> Value {
    let name = if job == Job::Learn { "learn" } else { "classify" };
    let common = [
        json!({ "description": "The job to do.", "const": name }),
        json!({ "description": "All randomness comes from it.", "type": "integer", "minimum": 0, "default": 0 }),
        json!({ "description": "Plugin libraries to load, or folders of them.", "type": "array", "items": { "type": "string" } }),
        json!({ "description": "Where an editor finds this schema. Surmise ignores it.", "type": "string" }),
    ];
    let common = COMMON_KEYS.map(String::from).into_iter().zip(common).collect();
    with_keys(closed(options_schema::<T>()), common, "pipeline")
}

/// Makes unknown keys errors, even where a plugin's author did not ask for that.
pub(crate) fn closed(mut schema: Value) -> Value {
    if let Some(table) = schema.as_object_mut()
        && ["oneOf", "anyOf", "allOf", "$ref"].iter().all(|key| !table.contains_key(*key))
    {
        table.entry("properties").or_insert(json!({}));
        table.entry("additionalProperties").or_insert(false.into());
    }
    schema
}

/// Puts `keys` before an object's own, and requires one of them.
fn with_keys(schema: Value, mut keys: Table, required: &str) -> Value {
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.retain(|key, _| key != "$schema" && key != "title");
    keys.extend(schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default());
    schema.insert("properties".into(), keys.into());
    if let Some(list) = schema
        .entry("required")
        .or_insert(json!([]))
        .as_array_mut()
        .filter(|_| !required.is_empty())
    {
        list.insert(0, required.into());
    }
    schema.into()
}

/// Each job's name and schema.
pub(super) fn jobs() -> [(&'static str, Value); 2] {
    [
        ("learn", of_job::<learn::Settings>(Job::Learn)),
        ("classify", of_job::<classify::Settings>(Job::Classify)),
    ]
}

/// The schema of every pipeline that these components allow.
pub(crate) fn of_pipelines(registry: &Registry) -> Value {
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
        "oneOf": jobs().map(|(_, schema)| schema),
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
