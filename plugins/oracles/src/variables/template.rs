//! Text of a request in which `${var:NAME}` or `${arg:NAME}` stands for a value. `$${var:` stands for
//! `${var:` itself, and `$${arg:` likewise.

use surmise_sdk::{Error, Result};

use super::{Values, Variable, Variables, is_name};

const VARIABLE: &str = "${var:";
const ARGUMENT: &str = "${arg:";

#[derive(Clone, Debug, Default)]
pub(crate) struct Template(Vec<Piece>);

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(String),
    Value(Variable),
}

impl Template {
    pub(crate) fn new(written: &str, variables: &Variables) -> Result<Self> {
        warn_of_lookalikes(written, variables);
        Self::quiet(written, variables)
    }

    /// For text in which `${NAME}` is no slip, such as a script.
    pub(crate) fn quiet(written: &str, variables: &Variables) -> Result<Self> {
        let (mut pieces, mut rest) = (Vec::new(), written);
        // Each is plain text in a pipeline that release 1 could run.
        let openings =
            [(VARIABLE, !variables.switched_off), (ARGUMENT, !variables.arguments.is_empty())];
        let next = |text: &str| {
            openings.iter().filter(|it| it.1).filter_map(|it| Some((text.find(it.0)?, it.0))).min()
        };
        while let Some((at, opening)) = next(rest) {
            let (before, after) = (&rest[..at], &rest[at + opening.len()..]);
            if let Some(before) = before.strip_suffix('$') {
                pieces.push(Piece::Text(format!("{before}{opening}")));
                rest = after;
                continue;
            }
            let name;
            (name, rest) = after.split_once('}').ok_or_else(|| {
                Error::invalid(format!("`{opening}` has no closing `}}`"))
                    .with_help(format!("write `${opening}` for the text itself"))
            })?;
            let value = if opening == VARIABLE {
                variables.find(name)
            } else {
                variables.find_argument(name)
            };
            pieces.extend([Piece::Text(before.into()), Piece::Value(value?)]);
        }
        pieces.push(Piece::Text(rest.into()));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(Self(pieces))
    }

    pub(crate) fn pieces(&self) -> &[Piece] {
        &self.0
    }

    /// The text with each value left out.
    pub(crate) fn fixed_text(&self) -> String {
        let texts = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Value(_) => "",
        });
        texts.collect()
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Text(_) => None,
            Piece::Value(variable) => Some(*variable),
        })
    }

    /// The text with each value as it is.
    pub(crate) fn fill(&self, values: &Values) -> Vec<u8> {
        self.fill_with(values, <[u8]>::to_vec)
    }

    /// The text with each value as `encode` writes it.
    pub(crate) fn fill_with(&self, values: &Values, encode: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
        let mut filled = Vec::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => filled.extend_from_slice(text.as_bytes()),
                Piece::Value(variable) => filled.extend(encode(values.get(*variable))),
            }
        }
        filled
    }
}

/// `${cas}` is text to send, but is far more often a slip.
fn warn_of_lookalikes(written: &str, variables: &Variables) {
    let enclosed = written.split("${").skip(1).filter_map(|after| Some(after.split_once('}')?.0));
    for inside in enclosed {
        match inside.strip_prefix("var:") {
            Some(name) if variables.switched_off && is_name(name) => tracing::warn!(
                "`${{{inside}}}` is sent as it stands, because the variable `{name}` is not declared in `variables`"
            ),
            None if inside.starts_with("arg:") && variables.arguments.is_empty() => {
                tracing::warn!(
                    "`${{{inside}}}` is sent as it stands, because the pipeline has no `[arguments]`"
                );
            }
            None if is_name(inside) => tracing::warn!(
                "`${{{inside}}}` is sent as it stands; write `${{var:{inside}}}` for a variable, or `${{env:{inside}}}` for a secret"
            ),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::variables::{First, Notation};

    const PIECES: [&str; 12] =
        [VARIABLE, ARGUMENT, "${var:v}", "${arg:n}", "$", "{", "}", "v", "n", ":", ":16le", "é"];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_jumble_is_refused_or_filled_and_comes_back_once_escaped(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..8), hex_requests: bool) {
            let (text, notation) = (pieces.concat(), Notation { hex_requests, hex_replies: false });
            let variables = Variables::new(&[("v".into(), First::Number(7))].into(), notation).unwrap();
            let mut variables = variables.with_arguments([("A".into(), vec!["n".into()])].into());
            variables.input = Some("A".into());
            let mut values = Values::new(&variables.into());
            values.begin_query().unwrap();
            values.set_arguments(&json!({ "n": 7 }));
            if let Ok(template) = Template::new(&text, values.variables()) {
                let mut filled = template.fill(&values);
                prop_assert_eq!(filled.iter().filter(|&&byte| byte == b'7').count(), template.variables().count());
                filled.retain(|byte| !b"07".contains(byte));
                prop_assert_eq!(filled, template.fixed_text().into_bytes());
            }
            let escaped = text.replace(VARIABLE, "$${var:").replace(ARGUMENT, "$${arg:");
            prop_assert_eq!(Template::new(&escaped, values.variables()).unwrap().fill(&values), text.into_bytes());
        }
    }
}
