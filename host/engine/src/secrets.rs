//! `${env:NAME}`: takes secrets from the environment, and keeps their values out of files and logs.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use surmise_sdk::{Error, Result};

const OPENING: &str = "${env:";
/// A piece or an encoding of a secret that is shorter than this would be found in innocent text.
const SHORTEST_PIECE: usize = 4;

/// The secrets of one pipeline.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Each form of each secret with its placeholder, longest first.
    forms: Vec<(String, String)>,
    /// The pipeline's own texts that happen to hold a secret, which are no secrets for that. Each stands
    /// under itself, and under the garbled form that release 1 saved.
    own: FxHashMap<String, String>,
    /// Its keys, which no secret is ever put into.
    keys: FxHashSet<String>,
}

impl Secrets {
    /// Replaces each placeholder in the strings of `value`, and remembers what it stood for.
    /// `$${env:` stands for `${env:` itself.
    pub(crate) fn expand(value: &mut Value) -> Result<Self> {
        let (mut secrets, mut written, mut filled) =
            (Self::default(), Vec::new(), FxHashSet::default());
        each_string(value, &mut |text| {
            if !text.contains(OPENING) {
                written.push(text.clone());
                return Ok(());
            }
            let (mut expanded, mut rest) = (String::new(), text.as_str());
            while let Some((before, after)) = rest.split_once(OPENING) {
                if let Some(before) = before.strip_suffix('$') {
                    expanded.extend([before, OPENING]);
                    rest = after;
                    continue;
                }
                let name;
                (name, rest) = after.split_once('}').ok_or_else(|| {
                    Error::invalid("`${env:` has no closing `}`")
                        .with_help("write `$${env:` for the text itself")
                })?;
                let secret = std::env::var(name).map_err(|cause| {
                    let cause = if cause == std::env::VarError::NotPresent {
                        "is not set"
                    } else {
                        "is not UTF-8 text"
                    };
                    Error::invalid(format!("the environment variable `{name}` {cause}"))
                })?;
                secrets.remember(name, &secret);
                expanded.extend([before, &secret]);
            }
            *text = expanded + rest;
            filled.insert(text.clone());
            Ok(())
        })?;
        if secrets.any() {
            collect_keys(value, &mut secrets.keys);
            filled.extend(secrets.forms.iter().map(|(form, _)| form.clone()));
            for text in written.iter().chain(&secrets.keys).filter(|text| !filled.contains(*text)) {
                let garbled = secrets.redact_anywhere(text);
                if garbled != *text {
                    secrets.own.extend([(garbled, text.clone()), (text.clone(), text.clone())]);
                }
            }
        }
        Ok(secrets)
    }

    fn remember(&mut self, name: &str, secret: &str) {
        let forms = derivatives(secret).chain([secret.into()]).flat_map(|text| quotations(&text));
        let secrets = &mut self.forms;
        for form in forms {
            if !form.is_empty() && secrets.iter().all(|(known, _)| *known != form) {
                secrets.push((form, format!("{OPENING}{name}}}")));
            }
        }
        secrets.sort_by_key(|(form, _)| std::cmp::Reverse(form.len()));
    }

    /// Whether there is anything to redact.
    pub fn any(&self) -> bool {
        !self.forms.is_empty()
    }

    /// Puts each secret's placeholder back in its place. Doing so twice changes nothing more.
    pub fn redact(&self, text: &str) -> String {
        self.own.get(text).cloned().unwrap_or_else(|| self.redact_anywhere(text))
    }

    /// An input's name for files and messages.
    pub(crate) fn redact_input(&self, name: &str) -> String {
        if self.keys.contains(name) { name.into() } else { self.redact(name) }
    }

    /// Even in the pipeline's own texts.
    pub(crate) fn redact_anywhere(&self, text: &str) -> String {
        let secrets = &self.forms;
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
                .find_map(|(form, shown)| Some((extent(form, rest)?, shown.as_str())));
            let (length, shown) =
                placeholder().or(secret).unwrap_or((first.len_utf8(), &rest[..first.len_utf8()]));
            redacted.push_str(shown);
            rest = &rest[length..];
        }
        redacted
    }

    /// Redacts an oracle's identity. That leaves out ports, so it may hold just the host of a secret address.
    pub(crate) fn redact_identity(&self, identity: &mut Value) {
        self.redact_json(identity);
        let secrets = &self.forms;
        let _never_fails = each_string(identity, &mut |text| {
            let hidden = secrets.iter().find_map(|(form, shown)| {
                let (host, port) = form.rsplit_once(':')?;
                let start = text
                    .strip_suffix(host)
                    .filter(|_| !host.is_empty() && port.parse::<u16>().is_ok())?;
                Some(format!("{start}{shown}"))
            });
            *text = hidden.unwrap_or_else(|| std::mem::take(text));
            Ok(())
        });
    }

    /// Redacts every string in `value`, and leaves its keys and numbers alone.
    pub fn redact_json(&self, value: &mut Value) {
        let _never_fails = each_string(value, &mut |text| {
            *text = self.redact(text);
            Ok(())
        });
    }
}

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

fn collect_keys(value: &Value, keys: &mut FxHashSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_keys(item, keys)),
        Value::Object(table) => {
            keys.extend(table.keys().cloned());
            table.values().for_each(|item| collect_keys(item, keys));
        }
        _ => {}
    }
}

/// Whether any string in `value` asks for a secret.
pub(crate) fn mentioned_in(value: &Value) -> bool {
    value.to_string().replace(&format!("${OPENING}"), "").contains(OPENING)
}

/// The ways in which messages and outputs quote text.
fn quotations(text: &str) -> [String; 6] {
    let json = Value::from(text).to_string();
    let as_reply = |letter: char| match letter {
        _ if letter != '\\' && !letter.is_control() => letter.to_string(),
        _ if letter.is_ascii() => (letter as u8).escape_ascii().to_string(),
        _ => letter.escape_unicode().to_string(),
    };
    [
        text.into(),
        json[1..json.len() - 1].into(),
        text.escape_debug().to_string(),
        text.as_bytes().escape_ascii().to_string(),
        text.chars().map(as_reply).collect(),
        text.replace(char::is_control, " "),
    ]
}

/// What else a system may make of a secret: its lines, its hex, or what its hex stands for.
fn derivatives(secret: &str) -> impl Iterator<Item = String> {
    let mut forms: Vec<String> = secret.lines().map(|line| line.trim().into()).collect();
    forms.extend([hex::encode(secret), hex::encode_upper(secret)]);
    if let Ok(bytes) = hex::decode(secret.split_whitespace().collect::<String>()) {
        forms.extend([hex::encode(&bytes), hex::encode_upper(&bytes)]);
        if bytes.len() >= SHORTEST_PIECE {
            forms.push(
                String::from_utf8(bytes)
                    .unwrap_or_else(|bad| bad.as_bytes().escape_ascii().to_string()),
            );
        }
    }
    forms.into_iter().filter(|form| form.len() >= SHORTEST_PIECE)
}

/// How much of the start of `text` is `form`, whole or up to where an excerpt cuts it off. Any of its
/// bytes may be escaped as in a URL.
fn extent(form: &str, text: &str) -> Option<usize> {
    let (mut shared, mut length) = (0, 0);
    for byte in form.bytes() {
        length += match &text.as_bytes()[length..] {
            [b'%', high, low, ..] if hex::decode([*high, *low]).is_ok_and(|it| it == [byte]) => 3,
            [same, ..] if *same == byte => 1,
            _ => break,
        };
        shared += 1;
    }
    let rest = text.get(length..)?;
    if shared == form.len() || shared >= SHORTEST_PIECE && rest.starts_with('…') {
        return Some(length);
    }
    // The secret itself may hold what looks like an escape.
    text.starts_with(form).then_some(form.len())
}
