//! Finds the rest of a Unicode class, such as the digits of every script, once one member is known.

use surmise_sdk::Word;

use super::Survey;
use crate::notable::distinct;
use crate::unicode;

/// Where a state singles out a Unicode category, the bounds of all of that category's ranges.
pub(super) fn tests<'a>(survey: &'a Survey<'a>) -> impl Iterator<Item = Word> {
    let (chart, repertoire) = (survey.chart, survey.repertoire);
    let categories: Vec<_> = if repertoire.is_text() && !repertoire.is_listed {
        (unicode::CATEGORIES.iter())
            .filter_map(|ranges| Some((repertoire.letter(*ranges[0].start())?, ranges)))
            .collect()
    } else {
        Vec::new()
    };
    survey.live().flat_map(move |state| {
        // The last category holds the unassigned characters, which nothing singles out.
        let usual = categories.last().map(|&(letter, _)| chart.step(state, letter));
        let singled_out =
            categories.iter().filter(|&&(letter, _)| Some(chart.step(state, letter)) != usual);
        let bounds = singled_out.flat_map(|(_, ranges)| ranges.iter().flat_map(unicode::around));
        survey.each_of(repertoire.letters(distinct(bounds)), state)
    })
}
