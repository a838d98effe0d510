//! Rules that make inputs and outputs of a log's raw text, as an oracle's make outputs of replies.

use regex::{Regex, RegexBuilder};
use surmise_sdk::{Error, Result, parse_phrase};

use super::settings;
use crate::excerpt::bad_pattern;

enum Part {
    Text(String),
    Group(usize),
}

pub(super) struct Rule {
    pattern: Regex,
    input: Option<Vec<Part>>,
    output: Option<Vec<Part>>,
    /// Empty for any.
    pub inputs: Vec<String>,
}

/// What a rule makes of a text.
pub(super) struct Reading {
    /// The rule's position.
    pub rule: usize,
    pub input: Option<String>,
    pub output: Option<String>,
}

pub(super) fn compile(pattern: &str) -> Result<Regex> {
    let built = RegexBuilder::new(pattern).dot_matches_new_line(true).build();
    built.map_err(|cause| bad_pattern(&format!("`{pattern}`"), &cause))
}

impl Rule {
    pub(super) fn new(written: &settings::Rule) -> Result<Self> {
        let pattern = compile(&written.pattern).map_err(|error| error.at("pattern"))?;
        let group = |name: &str| {
            let mut names = pattern.capture_names().enumerate();
            let found =
                names.find(|&(number, own)| own == Some(name) || name.parse() == Ok(number));
            found.map(|(number, _)| Part::Group(number))
        };
        let phrase = |text: &Option<String>, key| {
            let parts = text.as_deref().map(|text| parse_phrase(text, Part::Text, group));
            parts.transpose().map_err(|error| error.at(key))
        };
        let (input, output) =
            (phrase(&written.input, "input")?, phrase(&written.output, "output")?);
        if input.is_none() && output.is_none() {
            return Err(Error::invalid("a rule needs an `input`, an `output` or both"));
        } else if input.is_some() && !written.inputs.is_empty() {
            return Err(
                Error::invalid("`inputs` is for a rule that gives only an output").at("inputs")
            );
        }
        Ok(Self { pattern, input, output, inputs: written.inputs.clone() })
    }

    pub(super) fn gives_input(&self) -> bool {
        self.input.is_some()
    }
}

/// What the first of the rules that are `eligible` and match makes of a text. `latest` is the input that it answers.
pub(super) fn apply(
    rules: &[Rule],
    eligible: impl Fn(&Rule) -> bool,
    text: &str,
    latest: Option<&str>,
) -> Option<Reading> {
    let fits =
        |rule: &Rule| rule.inputs.is_empty() || rule.inputs.iter().any(|it| Some(&**it) == latest);
    let at = rules.iter().position(|it| eligible(it) && fits(it) && it.pattern.is_match(text))?;
    let Rule { pattern, input, output, .. } = &rules[at];
    let has_groups = [input, output].into_iter().flatten().any(|parts| parts.len() > 1);
    let groups = has_groups.then(|| pattern.captures(text)).flatten();
    let expand = |parts: &Vec<Part>| {
        String::from_iter(parts.iter().map(|part| match part {
            Part::Text(text) => text,
            Part::Group(number) => {
                groups.as_ref().and_then(|it| it.get(*number)).map_or("", |it| it.as_str())
            }
        }))
    };
    Some(Reading {
        rule: at,
        input: input.as_ref().map(expand),
        output: output.as_ref().map(expand),
    })
}
