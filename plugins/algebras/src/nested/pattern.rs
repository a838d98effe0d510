//! Writes a small automaton as a regular expression, by eliminating its states one by one.

use std::collections::BTreeMap;

use surmise_sdk::DynAlgebra;
use surmise_sdk::automata::{Algebra, Pick};

use super::{Language, constant, is_sink};
use crate::{ANY, NONE};

/// Past this many bytes, an example says more than the expression does.
const LONGEST_PATTERN: usize = 120;
const MOST_STATES: usize = 200;

/// Factors in sequence, each of which needs no brackets there. Empty for the empty word.
type Pattern = Vec<String>;

pub(super) fn describe(inner: &DynAlgebra, language: &Language) -> String {
    if let Some(verdict) = constant(language) {
        return if verdict { ANY } else { NONE }.into();
    }
    let negated = expression(inner, &language.complement()).map(|others| format!("not {others}"));
    [expression(inner, language), negated]
        .into_iter()
        .flatten()
        .min_by_key(String::len)
        .unwrap_or_else(|| {
            let example = language.shortest_accepted(inner, || Pick::Least).unwrap_or_default();
            format!(
                "words like {} ({} states)",
                inner.word_to_json(&example),
                language.states.len()
            )
        })
}

fn expression(inner: &DynAlgebra, language: &Language) -> Option<String> {
    let count = Some(language.states.len()).filter(|&count| count <= MOST_STATES)?;
    let (start, end) = (count, count + 1);
    let mut paths = BTreeMap::from([((start, language.initial.index()), Pattern::new())]);
    for (from, state) in language.states.iter().enumerate() {
        for edge in state.edges.iter().filter(|edge| !is_sink(language, edge.to)) {
            paths.insert((from, edge.to.index()), vec![atom(inner.describe(&edge.guard))]);
        }
        paths.extend(state.accepting.then_some(((from, end), Pattern::new())));
    }
    for state in (0..count).rev() {
        let around = paths.remove(&(state, state));
        let entering: Vec<_> = paths.extract_if(.., |&(_, to), _| to == state).collect();
        let leaving: Vec<_> = paths.extract_if(.., |&(from, _), _| from == state).collect();
        for ((from, _), before) in entering {
            let before = match &around {
                Some(around) => match before.strip_suffix(&around[..]) {
                    Some(rest) => [rest, &[repeated(around, '+')]].concat(),
                    None => [before, vec![repeated(around, '*')]].concat(),
                },
                None => before,
            };
            for ((_, to), after) in &leaving {
                let through = [&before[..], after].concat();
                let path = match paths.remove(&(from, *to)) {
                    Some(direct) => either(&direct, &through),
                    None => through,
                };
                if path.concat().len() > LONGEST_PATTERN {
                    return None;
                }
                paths.insert((from, *to), path);
            }
        }
    }
    paths.remove(&(start, end)).map(|pattern| format!("/{}/", pattern.concat()))
}

/// A guard's text in a form that an operator can follow.
fn atom(text: String) -> String {
    match text {
        _ if text == ANY => ".".into(),
        _ if text.chars().count() == 1 || text.starts_with('[') => text,
        _ => format!("({text})"),
    }
}

fn repeated(pattern: &[String], operator: char) -> String {
    match pattern {
        [atom] if !atom.ends_with(['*', '+', '?']) => format!("{atom}{operator}"),
        _ => format!("({}){operator}", pattern.concat()),
    }
}

fn either(a: &[String], b: &[String]) -> Pattern {
    match (a, b) {
        ([], other) | (other, []) => vec![repeated(other, '?')],
        _ => vec![format!("({}|{})", a.concat(), b.concat())],
    }
}
