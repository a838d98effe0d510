//! Finds a form whose separators must all change together, such as `00-1b-44` from `00:1b:44`.

use surmise_sdk::{Letter, Word};

use super::Survey;
use crate::notable::distinct;

/// Each specimen with every occurrence of a separator left out, or replaced by another. Then the same
/// for each letter that an example repeats, and each ordinary letter in its place.
pub(super) fn tests<'a>(survey: &'a Survey<'a>) -> impl Iterator<Item = Word> {
    let repertoire = survey.repertoire;
    let is_separator = move |&letter: &Letter| {
        !repertoire.character(letter).is_some_and(|character| character.is_alphanumeric())
    };
    let others = distinct([&repertoire.separators[..], &survey.chart.classes].concat());
    let likely = [None].into_iter().chain(others.into_iter().map(Some)).flat_map(move |new| {
        survey.specimens().iter().flat_map(move |specimen| {
            let olds = distinct(specimen.word.iter().copied().filter(is_separator));
            // A basic form often drops every separator, as `20240229T1200` does.
            let choices = olds.chunks(1).chain([&olds[..]]);
            choices.map(|olds| replaced(&specimen.word, olds, new)).collect::<Vec<_>>()
        })
    });
    let rest = survey.examples().flat_map(move |example| {
        let word = &example.word;
        let repeated = (0..word.len()).filter(|&at| word[at + 1..].contains(&word[at]));
        distinct(repeated.map(|at| word[at])).into_iter().flat_map(move |old| {
            let news = [None].into_iter().chain(repertoire.ordinary.iter().copied().map(Some));
            news.map(move |new| replaced(word, &[old], new))
        })
    });
    likely.chain(rest)
}

fn replaced(word: &[Letter], olds: &[Letter], new: Option<Letter>) -> Word {
    word.iter()
        .filter_map(|letter| if olds.contains(letter) { new } else { Some(*letter) })
        .collect()
}
