//! The arguments of inputs, as `${arg:NAME}` writes them into requests.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;
use surmise_sdk::{Error, Result};

/// In hex, how a number is written: after the argument's name, its width in bytes, and whether the least byte is first.
const LAYOUTS: [(&str, usize, bool); 7] = [
    ("", 1, false),
    (":16", 2, false),
    (":32", 4, false),
    (":64", 8, false),
    (":16le", 2, true),
    (":32le", 4, true),
    (":64le", 8, true),
];

#[derive(Default)]
pub(crate) struct Arguments {
    /// Each input's.
    names: BTreeMap<String, Vec<String>>,
    /// Each name with each of the `layouts`.
    forms: Vec<String>,
    layouts: &'static [(&'static str, usize, bool)],
    is_hex: bool,
}

impl Arguments {
    pub(super) fn new(names: BTreeMap<String, Vec<String>>, is_hex: bool) -> Self {
        let layouts = if is_hex { &LAYOUTS[..] } else { &LAYOUTS[..1] };
        let distinct = IndexSet::<_>::from_iter(names.values().flatten());
        let forms = distinct
            .iter()
            .flat_map(|name| layouts.iter().map(move |it| format!("{name}{}", it.0)))
            .collect();
        Self { names, forms, layouts, is_hex }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub(super) fn written(&self, position: usize) -> &String {
        &self.forms[position]
    }

    fn name(&self, position: usize) -> &str {
        &self.forms[position - position % self.layouts.len()]
    }

    /// The position of what `written` stands for in a request of this input.
    pub(super) fn find(&self, input: Option<&str>, written: &str) -> Result<usize> {
        let input = input
            .ok_or_else(|| Error::invalid("only the request of an input can use an argument"))?;
        if let Some((name, _)) =
            written.split_once(':').filter(|_| !self.forms.iter().any(|it| it == written))
        {
            return Err(Error::invalid(format!("`{written}` is no form of an argument `{name}`"))
                .with_help(
                    "in hex alone, `:16`, `:32` or `:64` may follow the name, and `le` that",
                ));
        }
        let is_own = |&position: &usize| {
            self.names.get(input).is_some_and(|own| own.iter().any(|it| it == self.name(position)))
        };
        self.forms.iter().position(|form| form == written).filter(is_own).ok_or_else(|| {
            Error::invalid(format!("the input `{input}` has no argument `{written}`"))
                .with_help(format!("give it an algebra, as in `arguments.{input}.{written} = {{ domain = \"int\" }}`"))
        })
    }

    /// Refuses an input whose request leaves out one of its arguments, which could then have no effect.
    pub(crate) fn check_sent(&self, input: &str, request: &impl Serialize) -> Result<()> {
        let request = serde_json::json!(request).to_string();
        let is_sent = |name: &&String| {
            ["}", ":"].iter().any(|end| request.contains(&format!("${{arg:{name}{end}")))
        };
        match self.names.get(input).into_iter().flatten().find(|name| !is_sent(name)) {
            Some(name) => {
                Err(Error::invalid(format!("the request does not send its argument `{name}`"))
                    .with_help(format!("put `${{arg:{name}}}` where its value goes")))
            }
            None => Ok(()),
        }
    }

    /// Refuses a reset step that sends an input with arguments, for which it has no values.
    pub(crate) fn check_plain(&self, input: &str) -> Result<()> {
        let refusal = || {
            Error::invalid(format!(
                "the input `{input}` has arguments, so write the step's request out"
            ))
        };
        if self.names.contains_key(input) { Err(refusal().at("input")) } else { Ok(()) }
    }

    /// What each form stands for. A string is its text, and anything else its JSON. In hex, a number that does
    /// not fit gives something that is no hex, and so an error only if it is sent.
    pub(super) fn texts(&self, values: &Value) -> impl Iterator<Item = String> {
        (0..self.forms.len()).map(|position| {
            let value = &values[self.name(position)];
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            let (_, width, is_reversed) = self.layouts[position % self.layouts.len()];
            match value.as_number().and_then(|number| number.as_i128()) {
                _ if !self.is_hex => text,
                Some(number) if (-(1 << (8 * width - 1))..1 << (8 * width)).contains(&number) => {
                    let bytes = number.to_le_bytes().into_iter().take(width);
                    hex::encode(if is_reversed {
                        Vec::from_iter(bytes)
                    } else {
                        bytes.rev().collect()
                    })
                }
                Some(_) => "too wide".into(),
                None => hex::encode(text),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn in_hex_a_number_has_the_width_that_is_asked_for() {
        let arguments = Arguments::new([("A".into(), vec!["n".into()])].into(), true);
        let text = |written, value: Value| {
            arguments
                .texts(&json!({ "n": value }))
                .nth(arguments.find(Some("A"), written).unwrap())
                .unwrap()
        };
        assert_eq!(
            [text("n", json!(255)), text("n", json!(-1)), text("n", json!("hi"))],
            ["ff", "ff", "6869"]
        );
        assert_eq!([text("n:16", json!(258)), text("n:32le", json!(258))], ["0102", "02010000"]);
        assert!(hex::decode(text("n", json!(256))).is_err());
    }
}
