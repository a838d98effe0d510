//! Finds where the keywords in `[examples] tokens` may stand.

use surmise_sdk::Word;

use super::Survey;
use crate::notable::distinct;

/// Each token after each live state.
pub(super) fn after_states<'a>(survey: &'a Survey<'a>) -> impl Iterator<Item = Word> {
    let examples = &survey.repertoire.examples;
    let tests = survey.live().flat_map(move |state| {
        let endings = distinct([&[&[][..]], &survey.nearby(state)[..]].concat());
        examples.tokens.iter().flat_map(move |token| survey.ended(state, token, &endings))
    });
    tests.filter(|word| survey.repertoire.allows(word))
}

/// Each token in the place of each part of an example, and then between any two states.
pub(super) fn in_words<'a>(survey: &'a Survey<'a>) -> impl Iterator<Item = Word> {
    let (chart, examples) = (survey.chart, &survey.repertoire.examples);
    let in_examples = examples.tokens.iter().flat_map(move |token| {
        survey.examples().flat_map(move |example| {
            example.stretches(survey.repertoire).into_iter().map(|it| example.with(it, token))
        })
    });
    let before_others = survey.cover.iter().flat_map(move |&ending| {
        survey.live().flat_map(move |state| {
            examples.tokens.iter().map(move |token| [chart.access(state), token, ending].concat())
        })
    });
    in_examples.chain(before_others)
}

/// Each token after each live state, with a separator before it or after it.
pub(super) fn separated<'a>(survey: &'a Survey<'a>) -> impl Iterator<Item = Word> {
    let (chart, repertoire) = (survey.chart, survey.repertoire);
    let number = repertoire.letters(['1']);
    repertoire.separators.iter().flat_map(move |&separator| {
        let number = number.clone();
        survey.live().flat_map(move |state| {
            let mut tests = Vec::new();
            for ending in distinct([&[], chart.finish(state), &number]) {
                for token in &repertoire.examples.tokens {
                    tests.push([chart.access(state), &[separator], token, ending].concat());
                    tests.push([chart.access(state), token, &[separator], ending].concat());
                }
            }
            tests
        })
    })
}
