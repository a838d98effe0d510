//! A pattern's automaton over the pipeline's algebra, whichever that is.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::{Algebra, DynAlgebra, Error, Guard, Letter, Pick, Result, Sfa, StateId};

use super::dfa::Dfa;

/// The most letters that an algebra without ranges of characters may have.
const MOST_LISTED: usize = 4096;

/// How an algebra's letters stand for text.
pub(super) enum Letters {
    /// They are the characters from the first to the second.
    Range(char, char),
    /// Each is a string, and a word is matched as their concatenation.
    Listed(Vec<(Letter, String)>),
}

impl Letters {
    pub(super) fn of(algebra: &DynAlgebra) -> Result<Self> {
        let text = |letter: &Letter| algebra.letter_to_json(letter).as_str().map(String::from);
        let end = |pick| {
            let letter = algebra
                .witness(&algebra.top(), pick)
                .filter(|letter| algebra.range(letter, letter).is_some())?;
            text(&letter)?.parse().ok()
        };
        let range = || {
            Some(Self::Range(end(Pick::Least)?, end(Pick::Greatest)?))
                .filter(|_| algebra.words_are_strings())
        };
        let listed = || {
            algebra
                .letters(MOST_LISTED)?
                .into_iter()
                .map(|letter| Some((letter, text(&letter)?)))
                .collect::<Option<_>>()
        };
        range().or_else(|| listed().map(Self::Listed)).ok_or_else(|| {
            Error::invalid("a pattern matches text, but the algebra's letters are neither characters nor a short list of strings")
                .with_help("use `intervals` or `equality` with `domain = \"char\"`")
        })
    }
}

/// It has the states of `dfa`, and accepts where any pattern matches.
pub(super) fn automaton(dfa: &Dfa, algebra: &DynAlgebra) -> Result<Sfa<Guard>> {
    let (columns, rows) = match Letters::of(algebra)? {
        Letters::Range(first, last) => (class_guards(dfa, algebra, first, last)?, dfa.rows.clone()),
        Letters::Listed(letters) => {
            let row = |state| letters.iter().map(|(_, text)| dfa.run(state, text)).collect();
            (
                letters.iter().map(|(letter, _)| algebra.singleton(letter)).collect(),
                (0..dfa.rows.len()).map(row).collect(),
            )
        }
    };
    // Few distinct guards serve all the states.
    let mut unions = FxHashMap::default();
    let mut union = |members: Vec<usize>| {
        let join = |members: &Vec<usize>| {
            members.iter().fold(algebra.bottom(), |all, &column| algebra.or(&all, &columns[column]))
        };
        unions.entry(members).or_insert_with_key(join).clone()
    };
    let states = rows.iter().zip(&dfa.matched).map(|(row, matched)| {
        let mut by_target: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        row.iter()
            .enumerate()
            .for_each(|(column, &target)| by_target.entry(target).or_default().push(column));
        let edges = by_target
            .into_iter()
            .map(|(target, members)| Edge { guard: union(members), to: StateId::new(target) });
        State { accepting: matched.is_some(), edges: edges.collect() }
    });
    Ok(Sfa { initial: StateId::new(Dfa::START), states: states.collect() })
}

/// Each class's characters from `first` to `last`.
fn class_guards(dfa: &Dfa, algebra: &DynAlgebra, first: char, last: char) -> Result<Vec<Guard>> {
    let letter =
        |letter: char| algebra.letter_from_json(&letter.to_string().into()).map_err(Error::invalid);
    let mut guards = vec![algebra.bottom(); dfa.classes.count];
    for (low, high, class) in
        dfa.classes.runs().filter(|&(low, high, _)| low <= last && first <= high)
    {
        let run = algebra.range(&letter(low.max(first))?, &letter(high.min(last))?);
        guards[class] = algebra.or(
            &guards[class],
            &run.ok_or_else(|| Error::failed("the algebra has only some ranges"))?,
        );
    }
    Ok(guards)
}
