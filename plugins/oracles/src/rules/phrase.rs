//! Text in which `${1}` or `${name}` stands for a group of a pattern, and `$$` for `$`.

use regex::Regex;
use surmise_sdk::{Error, Result};

use crate::pattern::Pattern;

#[derive(Clone, PartialEq)]
pub(super) enum Part {
    Text(String),
    Group(usize),
    /// An HTTP reply's status.
    Status,
}

/// An unknown group is refused, since expanding it to nothing would hide a slip such as `$1_rc`.
pub(super) fn parse(phrase: &str, pattern: &Pattern, has_status: bool) -> Result<Vec<Part>> {
    let reference = Regex::new(r"\$(?:\$|\{([^}]*)\}|([0-9A-Za-z_]+))").expect("it is valid");
    let (mut parts, mut done) = (Vec::new(), 0);
    for found in reference.captures_iter(phrase) {
        parts.push(Part::Text(phrase[done..found.get_match().start()].into()));
        done = found.get_match().end();
        let Some(name) = found.get(1).or(found.get(2)).map(|name| name.as_str()) else {
            parts.push(Part::Text("$".into()));
            continue;
        };
        parts.push(match pattern.group(name) {
            Some(number) => Part::Group(number),
            None if has_status && name == "status" => Part::Status,
            None => {
                return Err(Error::invalid(format!("the pattern has no group `{name}`")).with_help(
                    "put a group's number or name in braces, as in `${1}_x`, and write `$$` for `$`",
                ));
            }
        });
    }
    parts.push(Part::Text(phrase[done..].into()));
    Ok(parts)
}
