//! A journal's first line, which names the system and its alphabet.

use serde_json::{Value, json};
use surmise_sdk::{Error, Result};

use crate::machine::Symbols;

const FORMAT: &str = "surmise-journal";
const VERSION: u64 = 1;

pub(super) fn new(identity: Value, symbols: &Symbols) -> Value {
    json!({ "format": FORMAT, "version": VERSION, "oracle": identity, "alphabet": symbols.describe() })
}

pub(super) fn damaged(expected: &Value) -> Error {
    Error::invalid("the journal is damaged: its first line is no header").with_help(format!(
        "discard it with `--fresh`; or, if its answers are this pipeline's, keep their lines and make this the first:\n{expected}"
    ))
}

pub(super) fn check(mut found: Value, expected: &Value, symbols: &Symbols) -> Result<()> {
    if found["format"] != FORMAT {
        return Err(damaged(expected));
    } else if found["version"] != VERSION {
        return Err(Error::invalid(format!("the journal has format version {}", found["version"]))
            .with_help("use a newer release of Surmise"));
    }
    if let Some(identity) = found.pointer_mut("/oracle/identity") {
        symbols.secrets.redact_json(identity);
    }
    if let Some(inputs) = found
        .pointer_mut("/alphabet/inputs")
        .filter(|_| symbols.secrets.any() && symbols.arguments.is_none())
        && let Ok(known) = symbols.word_from_json(inputs)
    {
        *inputs = symbols.word_to_json(&known);
    }
    let mut expected = expected.clone();
    // Deeper in an identity, keys may be the user's own, such as the names of variables.
    for (path, nested) in [("/oracle/identity", false), ("/alphabet/algebra", true)] {
        if let Some((then, now)) = found.pointer(path).zip(expected.pointer_mut(path)) {
            drop_later_keys(then, now, nested);
        }
    }
    for (key, what) in [("oracle", "system"), ("alphabet", "alphabet")] {
        if let Some(difference) = first_difference(key, &found[key], &expected[key]) {
            return Err(Error::invalid(format!("the journal is of another {what}: {difference}"))
                .with_help("restore the pipeline, discard the journal with `--fresh`, or name another folder with `--out`"));
        }
    }
    Ok(())
}

/// Takes out of `now` the keys that a release after the journal's has added.
fn drop_later_keys(then: &Value, now: &mut Value, nested: bool) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => now.retain(|key, value| {
            let then = then.get(key);
            if let Some(then) = then.filter(|_| nested) {
                drop_later_keys(then, value, nested);
            }
            then.is_some()
        }),
        (Value::Array(then), Value::Array(now)) if nested => {
            then.iter().zip(now).for_each(|(then, now)| drop_later_keys(then, now, nested));
        }
        _ => {}
    }
}

/// A missing key is the same as a null one.
fn first_difference(name: &str, then: &Value, now: &Value) -> Option<String> {
    let shown = |value: &Value| if value.is_null() { "not set".into() } else { value.to_string() };
    let alike = |(then, now)| first_difference(name, then, now).is_none();
    match (then, now) {
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).find_map(|key| first_difference(key, &then[key], &now[key]))
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() && a.iter().zip(b).all(alike) => {
            None
        }
        _ => (then != now).then(|| {
            format!("its `{name}` is {}, and the pipeline's is {}", shown(then), shown(now))
        }),
    }
}
