//! Finds something that is allowed after only one of the ways into a state.

use std::collections::VecDeque;

use surmise_sdk::{Letter, StateId, Word};

use super::{Survey, TUNING};
use crate::notable::distinct;

/// Every path between live states, shortest first; then a letter that should be a dead end, and the
/// shortest word that finishes from each letter that is of use anywhere.
pub(super) fn tests<'a>(survey: &'a Survey<'a>) -> impl Iterator<Item = Word> {
    let chart = survey.chart;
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

    paths(chart.sfa.initial, steps).flat_map(move |(path, state)| {
        let dead_ends = useful.iter().filter(|&&letter| !chart.is_live(chart.step(state, letter)));
        let tests = |&letter: &Letter| {
            let path = &path;
            endings.iter().map(move |ending| [path, &[letter][..], ending].concat())
        };
        dead_ends.flat_map(tests).collect::<Vec<_>>()
    })
}

/// The words that each state's `steps` make from `start`, shortest first, and where they lead.
fn paths(
    start: StateId,
    steps: Vec<Vec<(Letter, StateId)>>,
) -> impl Iterator<Item = (Word, StateId)> {
    let mut queue = VecDeque::from([(Word::new(), start)]);
    let mut room = TUNING.most_paths;
    std::iter::from_fn(move || {
        let (path, state) = queue.pop_front()?;
        for &(letter, to) in steps[state.index()].iter().take(room) {
            queue.push_back(([&path[..], &[letter]].concat(), to));
            room -= 1;
        }
        Some((path, state))
    })
}
