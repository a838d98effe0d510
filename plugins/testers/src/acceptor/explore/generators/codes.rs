//! Finds one more entry in a list of two-character codes, such as units or countries.

use std::ops::RangeInclusive;

use surmise_sdk::{Letter, Word};

use super::Survey;
use crate::notable::distinct;
use crate::suite::words_of;

/// The characters that codes are made of, and on how many edges a state must take some of them to
/// look like the start of a list. A lone letter is more often part of a keyword.
const KINDS: [(RangeInclusive<char>, usize); 3] = [('0'..='9', 1), ('a'..='z', 2), ('A'..='Z', 2)];

/// Where a state takes only some characters of a kind, every two of that kind, in the place of two
/// that it takes.
pub(super) fn tests<'a>(survey: &'a Survey<'a>) -> impl Iterator<Item = Word> {
    let chart = survey.chart;
    KINDS.into_iter().flat_map(move |(characters, fewest_edges)| {
        let kind: Vec<Letter> = survey.repertoire.letters(characters);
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
