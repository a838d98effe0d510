//! What a journal records of an oracle's options: all that are not marked as [`incidental`].
//!
//! Invariant: each key is always present, and is null at its default. So a journal outlives new
//! options, and a key that it lacks is one that came later. Renaming an option would orphan journals.

use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::{Map, Value, json};
use surmise_sdk::host::options_schema;

const MARK: &str = "x-incidental";

/// Marks an option that may change between a run and its resumption, such as a port or a time-out.
pub(crate) fn incidental(schema: &mut Schema) {
    schema.insert(MARK.into(), true.into());
}

/// The options by their dotted names. Lists, and tables whose keys are the user's, stay whole.
pub(crate) fn of<O: Serialize + JsonSchema>(options: &O) -> Value {
    let mut identity = Map::new();
    collect(&options_schema::<O>(), &json!(options), "", &mut identity);
    identity.into()
}

fn collect(schema: &Value, table: &Value, prefix: &str, identity: &mut Map<String, Value>) {
    for (key, option) in schema["properties"].as_object().into_iter().flatten() {
        let (name, value) = (format!("{prefix}{key}"), &table[key]);
        if option[MARK] == true {
            continue;
        } else if option["properties"].is_object() {
            collect(option, value, &format!("{name}."), identity);
        } else {
            let is_default = *value == option["default"];
            identity.insert(name, if is_default { Value::Null } else { value.clone() });
        }
    }
}
