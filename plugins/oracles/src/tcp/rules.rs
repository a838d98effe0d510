//! Ordered rules that turn a message into an output.

use regex::bytes::Regex;
use surmise_sdk::{Error, Result};

use super::options;
use crate::{readable, settings};

pub(super) struct Rules(Vec<Rule>);

struct Rule {
    pattern: Regex,
    output: String,
}

/// What the rules made of a message.
pub(super) struct Ruling {
    /// The position of the rule that matched, if one did.
    pub(super) rule: Option<usize>,
    /// `None` if the message is dropped.
    pub(super) output: Option<String>,
}

impl Rules {
    pub(super) fn new(rules: &[options::Rule]) -> Result<Self> {
        let compiled = rules
            .iter()
            .enumerate()
            .map(|(index, rule)| Rule::new(rule).map_err(|error| error.at(index)));
        compiled.collect::<Result<_>>().map(Self)
    }

    pub(super) fn apply(&self, message: &[u8]) -> Ruling {
        let index = self.0.iter().position(|rule| rule.pattern.is_match(message));
        let output = index
            .map_or_else(|| Some(readable::text(message)), |index| self.0[index].output(message));
        Ruling { rule: index, output }
    }

    /// Names the rule of a [`Ruling`] for people.
    pub(super) fn describe(&self, rule: Option<usize>) -> String {
        rule.map_or_else(
            || "no rule matched".into(),
            |index| format!("rules[{index}] `{}`", self.0[index].pattern),
        )
    }
}

impl Rule {
    fn new(rule: &options::Rule) -> Result<Self> {
        let pattern = settings::pattern(&rule.pattern).map_err(|error| error.at("pattern"))?;
        check_groups(&rule.output, &pattern).map_err(|error| error.at("output"))?;
        Ok(Self { pattern, output: rule.output.clone() })
    }

    fn output(&self, message: &[u8]) -> Option<String> {
        if !self.output.contains('$') {
            return (!self.output.is_empty()).then(|| self.output.clone());
        }
        let mut expanded = Vec::new();
        self.pattern.captures(message)?.expand(self.output.as_bytes(), &mut expanded);
        Some(readable::text(&expanded))
    }
}

/// The library expands an unknown group to nothing, which would hide a slip such as `$1_rc`.
fn check_groups(template: &str, pattern: &Regex) -> Result<()> {
    let reference =
        regex::Regex::new(r"\$(?:\$|\{([^}]*)\}|([0-9A-Za-z_]+))").expect("the pattern is valid");
    for found in reference.captures_iter(template) {
        let Some(name) = found.get(1).or(found.get(2)).map(|name| name.as_str()) else { continue };
        let known = match name.parse::<usize>() {
            Ok(number) => number < pattern.captures_len(),
            Err(_) => pattern.capture_names().any(|group| group == Some(name)),
        };
        if !known {
            return Err(Error::invalid(format!("the pattern has no group `{name}`")).with_help(
                "put a group's number or name in braces, as in `${1}_x`, and write `$$` for `$`",
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(pairs: &[(&str, &str)]) -> Result<Rules> {
        let rule = |&(pattern, output): &(&str, &str)| options::Rule {
            pattern: pattern.into(),
            output: output.into(),
        };
        Rules::new(&pairs.iter().map(rule).collect::<Vec<_>>())
    }

    #[test]
    fn the_first_matching_rule_decides() {
        let rules =
            rules(&[("^PING", ""), (r"^(\d+) (?<word>.*)", "${word}_${1}$$"), (r"^\d", "DIGIT")])
                .unwrap();
        let apply = |message: &[u8]| {
            let Ruling { rule, output } = rules.apply(message);
            (rule, output)
        };
        assert_eq!(apply(b"PING 1"), (Some(0), None));
        assert_eq!(apply(b"250 a\r\nb"), (Some(1), Some(r"a\r\nb_250$".into())));
        assert_eq!(apply(b"250"), (Some(2), Some("DIGIT".into())));
        assert_eq!(apply(b"what\xff"), (None, Some(r"what\xff".into())));
    }

    #[test]
    fn refuses_groups_that_the_pattern_lacks() {
        for output in ["$1_rc", "${2}", "$name"] {
            let error = rules(&[("a", "A"), ("(a)", output)]).err().unwrap();
            assert_eq!(error.option(), ["1", "output"], "{output}");
        }
    }
}
