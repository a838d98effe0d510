//! Tests for the special cases that formats tend to have: an optional last field, one more entry in a
//! list of codes, and something that is allowed after only one of the ways into a state.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use surmise_sdk::{Algebra, Letter, Pick, StateId, Word};

use super::chart::Chart;
use super::letters::distinct;
use super::walk::Walker;
use crate::suite::words_of;

/// The characters that codes are made of, and on how many edges a state must take some of them to
/// look like the start of a list. A lone letter is more often part of a keyword.
const KINDS: [(RangeInclusive<char>, usize); 3] = [('0'..='9', 1), ('a'..='z', 2), ('A'..='Z', 2)];
/// What an optional last field may hold, likeliest first.
const FIELDS: [&str; 8] = ["0", "a", "00", "000", "A", "0000", "aa", "aaa"];
/// Paths that meet no dead end make no tests, so no budget would stop them.
const MOST_PATHS: usize = 10_000;

/// After each accepting state, each separator and then a short field.
pub(super) fn fields<'a>(chart: &'a Chart<'a>) -> impl Iterator<Item = Word> {
    let separators = (' '..='~').filter(|character| !character.is_ascii_alphanumeric());
    let tails = FIELDS.into_iter().flat_map(move |field| {
        separators.clone().filter_map(move |separator| {
            let text = [separator].into_iter().chain(field.chars());
            text.map(|character| chart.alphabet.letter(character)).collect::<Option<Word>>()
        })
    });
    tails.flat_map(move |tail| {
        let accepting = chart.states().filter(|&state| chart.is_accepting(state));
        accepting.map(move |state| [chart.access(state), &tail].concat())
    })
}

/// Where a state takes only some characters of a kind, every two of that kind, in the place of two
/// that it takes.
pub(super) fn codes<'a>(chart: &'a Chart<'a>) -> impl Iterator<Item = Word> {
    KINDS.into_iter().flat_map(move |(characters, fewest_edges)| {
        let kind: Vec<Letter> = characters.filter_map(|it| chart.alphabet.letter(it)).collect();
        chart.live.iter().flat_map(move |&state| {
            let onward = |state| {
                let targets = kind.iter().map(|&letter| chart.step(state, letter));
                distinct(targets.filter(|&to| chart.is_live(to)))
            };
            let middles = onward(state);
            let is_picky = middles.len() >= fewest_edges
                && kind.iter().any(|&letter| !chart.is_live(chart.step(state, letter)));
            let ends = middles.into_iter().filter(|_| is_picky).flat_map(onward);
            let mut tests = Vec::new();
            for ending in distinct(ends.map(|end| chart.finish(end))) {
                let test = |code: Word| [chart.access(state), &code, ending].concat();
                tests.extend(words_of(kind.clone(), 2).map(test));
            }
            tests
        })
    })
}

/// Every path between live states, shortest first; then a letter that should be a dead end, and the
/// shortest word that finishes from each letter that is of use anywhere.
pub(super) fn detours<'a>(chart: &'a Chart<'a>) -> impl Iterator<Item = Word> {
    let steps: Vec<Vec<(Letter, StateId)>> =
        chart.states().map(|state| chart.live_steps(state)).collect();
    let mut endings: Vec<Word> = steps
        .iter()
        .flatten()
        .map(|&(letter, to)| [&[letter], chart.finish(to)].concat())
        .collect();
    endings.sort_by_key(Vec::len);
    let useful = distinct(endings.iter().map(|ending| ending[0]));
    let shortest = |&letter: &Letter| endings.iter().find(|ending| ending[0] == letter).cloned();
    let endings: Vec<Word> = useful.iter().filter_map(shortest).collect();

    paths(chart, steps).flat_map(move |(path, state)| {
        let dead_ends = useful.iter().filter(|&&letter| !chart.is_live(chart.step(state, letter)));
        let tests = |&letter: &Letter| {
            let path = &path;
            endings.iter().map(move |ending| [path, &[letter][..], ending].concat())
        };
        dead_ends.flat_map(tests).collect::<Vec<_>>()
    })
}

/// Every beginning of an accepted word that the classes and the guards' last letters spell, shortest
/// first, with a random end. The exceptions that matter, such as the 29th of February,
/// take several letters together.
pub(super) fn beginnings(chart: &Chart<'_>, walker: &mut Walker<'_>) -> impl Iterator<Item = Word> {
    let steps = |state| {
        let last = |guard| chart.alphabet.algebra.witness(guard, Pick::Greatest);
        let letters = chart.classes.iter().copied().chain(chart.guards(state).filter_map(last));
        let all = distinct(letters).into_iter().map(|letter| (letter, chart.step(state, letter)));
        all.filter(|&(_, to)| chart.is_live(to)).collect()
    };
    paths(chart, chart.states().map(steps).collect())
        .map(|(path, state)| [path, walker.accepted_from(state)].concat())
}

/// The words that each state's `steps` make, shortest first, and where they lead.
fn paths(
    chart: &Chart<'_>,
    steps: Vec<Vec<(Letter, StateId)>>,
) -> impl Iterator<Item = (Word, StateId)> {
    let (mut queue, mut room) = (VecDeque::from([(Word::new(), chart.sfa.initial)]), MOST_PATHS);
    std::iter::from_fn(move || {
        let (path, state) = queue.pop_front()?;
        for &(letter, to) in steps[state.index()].iter().take(room) {
            queue.push_back(([&path[..], &[letter]].concat(), to));
            room -= 1;
        }
        Some((path, state))
    })
}
