//! Rules that make an output of a reply, and capture values from it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use surmise_sdk::{Error, Result, parse_phrase};

use crate::pattern::Pattern;
use crate::variables::{Values, Variable, Variables, Watch};
use crate::{readable, settings};

/// An input's position among the oracle's.
pub(crate) type Input = usize;

/// A rule as the pipeline gives it.
pub(crate) struct Written<'a> {
    /// Its position among the rules.
    pub(crate) index: usize,
    pub(crate) pattern: &'a str,
    pub(crate) output: &'a str,
    pub(crate) capture: &'a BTreeMap<String, String>,
    pub(crate) inputs: &'a [String],
    pub(crate) has_status: bool,
}

pub(crate) struct Rule {
    pub(crate) pattern: Pattern,
    /// Empty for any request.
    inputs: Vec<Input>,
    output: Output,
    captures: Vec<(Variable, Watch, Vec<Part>)>,
}

enum Output {
    Dropped,
    Fixed(String),
    Phrase(Vec<Part>),
}

#[derive(Clone, PartialEq)]
enum Part {
    Text(String),
    Group(usize),
    /// An HTTP reply's status.
    Status,
}

/// What a pattern is looked for in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Subject<'a> {
    pub(crate) text: &'a [u8],
    /// Whether a value in it has its characters escaped as in a page.
    pub(crate) is_html: bool,
    pub(crate) status: &'a str,
}

/// An output that may still hold values. They are concealed once the whole reply has been captured from.
pub(crate) enum Draft {
    Fixed(String),
    Pieces(Vec<Piece>),
}

pub(crate) enum Piece {
    Own(String),
    Quoted(Vec<u8>),
}

impl Rule {
    pub(crate) fn new(
        rule: &Written<'_>,
        names: &[&str],
        variables: &mut Variables,
    ) -> Result<Self> {
        let pattern = Pattern::new(rule.pattern).map_err(|error| error.at("pattern"))?;
        let inputs = settings::each(rule.inputs, |_, name| find_input(name, names));
        let group = |name: &str| match pattern.group(name) {
            Some(number) => Some(Part::Group(number)),
            None => (rule.has_status && name == "status").then_some(Part::Status),
        };
        let mut captures = Vec::new();
        for (name, value) in rule.capture {
            let blame = |error: Error| error.at(name).at("capture");
            let place = format!("rules[{}]", rule.index);
            let (variable, watch) = variables.capture(name, &place).map_err(blame)?;
            let parts = parse_phrase(value, Part::Text, group).map_err(blame)?;
            captures.push((variable, watch, parts));
        }
        let output = match rule.output {
            "" => Output::Dropped,
            text if !text.contains('$') => Output::Fixed(text.into()),
            text => {
                Output::Phrase(parse_phrase(text, Part::Text, group).map_err(|it| it.at("output"))?)
            }
        };
        Ok(Self { pattern, inputs: inputs.map_err(|error| error.at("inputs"))?, output, captures })
    }

    /// `input` is `None` for a request that is none of the inputs.
    pub(crate) fn matches(&self, input: Option<Input>, text: &[u8]) -> bool {
        (self.inputs.is_empty() || input.is_some_and(|input| self.inputs.contains(&input)))
            && self.pattern.is_match(text)
    }

    /// Captures from a subject that matches, and returns its output unless it is dropped.
    pub(crate) fn apply(&self, subject: Subject<'_>, values: &mut Values) -> Option<Draft> {
        let needs_groups = !self.captures.is_empty() || matches!(self.output, Output::Phrase(_));
        let groups = needs_groups.then(|| self.pattern.captures(subject.text)).flatten();
        let group = |number| Some(groups.as_ref()?.get(number)?.as_bytes());
        for (variable, watch, parts) in &self.captures {
            let pieces = parts.iter().map(|part| match part {
                Part::Text(text) => Some(text.as_bytes().into()),
                Part::Group(number) => Some(subject.admit(group(*number)?, *variable, values)),
                Part::Status => Some(subject.status.into()),
            });
            if let Some(pieces) = pieces.collect::<Option<Vec<Vec<u8>>>>() {
                values.set(*variable, pieces.concat(), *watch);
            }
        }
        let piece = |part: &Part| match (part, self.captures.iter().find(|it| it.2.contains(part)))
        {
            (Part::Text(text), _) => Piece::Own(text.clone()),
            (Part::Status, _) => Piece::Own(subject.status.into()),
            // However short it is, this one is known to be the value.
            (Part::Group(number), Some((variable, ..)))
                if let Some(name) =
                    group(*number).and_then(|it| values.stand_in(*variable, it)) =>
            {
                Piece::Own(name)
            }
            (Part::Group(number), _) => Piece::Quoted(group(*number).unwrap_or_default().into()),
        };
        match &self.output {
            Output::Dropped => None,
            Output::Fixed(text) => Some(Draft::Fixed(text.clone())),
            Output::Phrase(parts) => Some(Draft::Pieces(parts.iter().map(piece).collect())),
        }
    }
}

impl Subject<'_> {
    /// The value that a piece of the subject stands for, which is hidden from now on.
    pub(crate) fn admit(&self, found: &[u8], variable: Variable, values: &mut Values) -> Vec<u8> {
        values.hide(variable, found);
        match str::from_utf8(found).map(html_escape::decode_html_entities) {
            Ok(Cow::Owned(decoded)) if self.is_html => values.admit(variable, decoded.as_bytes()),
            _ => values.admit(variable, found),
        }
    }
}

impl Draft {
    /// A message that no rule matches is its own output.
    pub(crate) fn quoting(message: &[u8]) -> Self {
        Self::Pieces(vec![Piece::Quoted(message.into())])
    }

    pub(crate) fn finish(&self, values: &Values) -> String {
        let bytes = |piece: &Piece| match piece {
            Piece::Own(text) => text.as_bytes().into(),
            Piece::Quoted(bytes) => values.conceal_output(bytes),
        };
        match self {
            Self::Fixed(text) => text.clone(),
            Self::Pieces(pieces) => readable::text(&Vec::from_iter(pieces.iter().flat_map(bytes))),
        }
    }
}

pub(crate) fn find_input(name: &str, names: &[&str]) -> Result<Input> {
    let position = names.iter().position(|known| *known == name);
    position.ok_or_else(|| Error::invalid(format!("there is no input `{name}`")))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::variables::{First, Notation};

    /// The output, and the value of `id`.
    fn apply(pattern: &str, output: &str, id: Option<&str>, text: &[u8]) -> Result<[String; 2]> {
        let declarations = [("id".to_owned(), First::Number(0))].into();
        let mut variables = Variables::new(&declarations, Notation::default())?;
        let capture = &id.map(|it| ("id".into(), it.into())).into_iter().collect();
        let written =
            Written { index: 0, pattern, output, capture, inputs: &[], has_status: false };
        let rule = Rule::new(&written, &[], &mut variables)?;
        let mut values = Values::new(&Arc::new(variables));
        values.begin_query()?;
        let draft = rule.apply(Subject { text, ..Subject::default() }, &mut values).unwrap();
        Ok([draft.finish(&values), readable::text(values.get(values.variables().find("id")?))])
    }

    #[test]
    fn groups_go_into_the_output() {
        let found = apply(r"^(\d+) (?<word>.*)", "${word}_$1$$ $", None, b"250 a\r\nb\xff");
        assert_eq!(found.unwrap(), [r"a\r\nb\xff_250$ $", "0"]);
    }

    #[test]
    fn a_captured_group_is_concealed_however_short() {
        let found = apply(r"(\d) (\d)", "${1}/${2}", Some("#${1}"), b"7 7");
        assert_eq!(found.unwrap(), ["${var:id}/7", "#7"]);
    }

    #[test]
    fn a_group_that_took_no_part_captures_nothing() {
        assert_eq!(apply(r"OK( \d)?", "OK$1", Some("$1"), b"OK").unwrap(), ["OK", "0"]);
    }

    #[test]
    fn refuses_groups_that_the_pattern_lacks() {
        for phrase in ["$1_rc", "${2}", "$name", "${status}"] {
            assert_eq!(apply("(a)", phrase, None, b"a").unwrap_err().option(), ["output"]);
            assert_eq!(
                apply("(a)", "A", Some(phrase), b"a").unwrap_err().option(),
                ["capture", "id"]
            );
        }
    }
}
