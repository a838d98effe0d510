//! `${env:NAME}`: takes secrets from the environment, and keeps their values out of files and logs.

use std::sync::{PoisonError, RwLock};

use serde_json::Value;
use surmise_sdk::{Error, Result};

/// Each form of each secret with its placeholder, longest first. It is global because the log is.
static SECRETS: RwLock<Vec<(String, String)>> = RwLock::new(Vec::new());

const OPENING: &str = "${env:";

/// Applies `change` to every string in `value`; an error gets the path to its string.
fn each_string(
    value: &mut Value,
    change: &mut impl FnMut(&mut String) -> Result<()>,
) -> Result<()> {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().enumerate().try_for_each(|(index, item)| {
            each_string(item, change).map_err(|error| error.at(index))
        }),
        Value::Object(table) => table
            .iter_mut()
            .try_for_each(|(key, item)| each_string(item, change).map_err(|error| error.at(key))),
        _ => Ok(()),
    }
}

/// Whether any string in `value` asks for a secret.
pub(crate) fn mentioned_in(value: &Value) -> bool {
    value.to_string().contains(OPENING)
}

/// Replaces each placeholder in the strings of `value`, and remembers what it stood for.
pub(crate) fn expand(value: &mut Value) -> Result<()> {
    each_string(value, &mut |text| {
        let mut pieces = text.split(OPENING);
        let mut expanded = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (name, rest) = piece
                .split_once('}')
                .ok_or_else(|| Error::invalid("`${env:` has no closing `}`"))?;
            let secret = std::env::var(name).map_err(|cause| {
                let cause = if cause == std::env::VarError::NotPresent {
                    "is not set"
                } else {
                    "is not UTF-8 text"
                };
                Error::invalid(format!("the environment variable `{name}` {cause}"))
            })?;
            remember(name, &secret);
            expanded.extend([&secret, rest]);
        }
        *text = expanded;
        Ok(())
    })
}

fn remember(name: &str, secret: &str) {
    let json = Value::from(secret).to_string();
    // Messages quote text in each of these ways.
    let forms = [
        secret.into(),
        json[1..json.len() - 1].into(),
        secret.escape_debug().to_string(),
        secret.as_bytes().escape_ascii().to_string(),
    ];
    let mut secrets = SECRETS.write().unwrap_or_else(PoisonError::into_inner);
    for form in forms {
        if !form.is_empty() && secrets.iter().all(|(known, _)| *known != form) {
            secrets.push((form, format!("{OPENING}{name}}}")));
        }
    }
    secrets.sort_by_key(|(form, _)| std::cmp::Reverse(form.len()));
}

/// Whether there is anything to redact.
pub(crate) fn any() -> bool {
    !SECRETS.read().unwrap_or_else(PoisonError::into_inner).is_empty()
}

/// Puts each secret's placeholder back in its place. Doing so twice changes nothing more.
pub(crate) fn redact(text: &str) -> String {
    let secrets = SECRETS.read().unwrap_or_else(PoisonError::into_inner);
    let mut redacted = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let placeholder = || {
            secrets
                .iter()
                .find(|(_, shown)| rest.starts_with(shown))
                .map(|(_, shown)| (shown.len(), shown.as_str()))
        };
        let secret = secrets
            .iter()
            .find(|(form, _)| rest.starts_with(form))
            .map(|(form, shown)| (form.len(), shown.as_str()));
        let (length, shown) =
            placeholder().or(secret).unwrap_or((first.len_utf8(), &rest[..first.len_utf8()]));
        redacted.push_str(shown);
        rest = &rest[length..];
    }
    redacted
}

/// Redacts every string in `value`, and leaves its keys and numbers alone.
pub(crate) fn redact_json(value: &mut Value) {
    let _never_fails = each_string(value, &mut |text| {
        *text = redact(text);
        Ok(())
    });
}
