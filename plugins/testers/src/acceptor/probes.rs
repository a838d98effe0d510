//! The systematic tests of `explore`. Each kind comes most telling first, so a budget can cut it short.

use std::cell::OnceCell;

use surmise_sdk::{Algebra, Letter, StateId, Word};

use super::chart::Chart;
use super::letters::{distinct, scattered};
use super::suffixes::Suffixes;
use super::unicode;

/// How often a cycle is repeated, to find counts and length limits up to the last.
const PUMPS: [usize; 10] = [2, 3, 4, 5, 7, 11, 18, 36, 70, 300];
/// How many arbitrary members of a guard are tried when the alphabet is too big to list.
const SAMPLES: u64 = 8;

/// The letters to try one by one from a state: notable ones, and those on both sides of its guards' bounds.
pub(super) fn letters_for(chart: &Chart<'_>, state: StateId) -> Vec<Letter> {
    let alphabet = chart.alphabet;
    let mut letters = [&chart.classes[..], &alphabet.notable].concat();
    for guard in chart.guards(state).filter(|_| !alphabet.is_listed) {
        letters.extend(alphabet.ends(guard));
        letters.extend(
            (1..=SAMPLES).filter_map(|number| alphabet.algebra.witness(guard, scattered(number))),
        );
    }
    distinct(letters)
}

pub(super) struct Probes<'a> {
    chart: &'a Chart<'a>,
    suffixes: &'a Suffixes,
    cover: Vec<&'a [Letter]>,
    identifiers: Vec<OnceCell<Vec<&'a [Letter]>>>,
}

impl<'a> Probes<'a> {
    pub(super) fn new(chart: &'a Chart<'a>, suffixes: &'a Suffixes) -> Self {
        let identifiers = chart.states().map(|_| OnceCell::new()).collect();
        Self { chart, suffixes, cover: suffixes.cover(chart), identifiers }
    }

    /// Each class of letters from each live state. Where that should be a dead end, it may really
    /// lead to any live state.
    pub(super) fn transitions(&self) -> impl Iterator<Item = Word> {
        let chart = self.chart;
        self.live().flat_map(move |state| {
            let dead_ends = distinct([self.nearby(state), self.cover.clone()].concat());
            chart.classes.iter().flat_map(move |&letter| self.ended(state, &[letter], &dead_ends))
        })
    }

    /// Each edge's shortest cycle, repeated more and more often.
    pub(super) fn pumps(&self) -> impl Iterator<Item = Word> {
        let chart = self.chart;
        let mut cycles = Vec::new();
        for target in self.live() {
            let paths = chart.paths_from(target);
            for state in self.live().filter(|&state| chart.successors(state).any(|to| to == target))
            {
                let letter =
                    chart.classes.iter().find(|&&letter| chart.step(state, letter) == target);
                if let Some((letter, back)) = letter.zip(paths[state.index()].as_ref()) {
                    cycles.push((state, [&[*letter][..], back].concat()));
                }
            }
        }
        let count = cycles.len();
        (0..PUMPS.len() * count).map(move |number| {
            let (state, cycle) = &cycles[number % count];
            [chart.access(*state), &cycle.repeat(PUMPS[number / count]), chart.finish(*state)]
                .concat()
        })
    }

    /// Every letter, or every notable one, from each live state.
    pub(super) fn letters(&self) -> impl Iterator<Item = Word> {
        self.live().flat_map(|state| self.each_of(letters_for(self.chart, state), state))
    }

    /// Where a state singles out a Unicode category, the bounds of all of that category's ranges.
    pub(super) fn categories(&self) -> impl Iterator<Item = Word> {
        let (chart, alphabet) = (self.chart, self.chart.alphabet);
        let first_of =
            |ranges: &[std::ops::RangeInclusive<char>]| alphabet.letter(*ranges[0].start());
        let categories: Vec<_> = if alphabet.algebra.words_are_strings() && !alphabet.is_listed {
            unicode::CATEGORIES
                .iter()
                .filter_map(|ranges| Some((first_of(ranges)?, ranges)))
                .collect()
        } else {
            Vec::new()
        };
        self.live().flat_map(move |state| {
            // The last category holds the unassigned characters, which nothing singles out.
            let usual = categories.last().map(|&(letter, _)| chart.step(state, letter));
            let singled_out =
                categories.iter().filter(|&&(letter, _)| Some(chart.step(state, letter)) != usual);
            let bounds =
                singled_out.flat_map(|(_, ranges)| ranges.iter().flat_map(unicode::around));
            self.each_of(distinct(bounds.filter_map(|character| alphabet.letter(character))), state)
        })
    }

    /// Each pair of classes from each live state: with its first suffix, then with its second, and so on.
    /// Those whose first class should be a dead end seldom tell, and go at half the pace.
    pub(super) fn pairs(&self) -> impl Iterator<Item = Word> {
        let chart = self.chart;
        let dead_ends_of = |state| {
            let onward =
                chart.successors(state).map(|to| chart.finish(to)).min_by_key(|it| it.len());
            let near = [&[][..]].into_iter().chain(onward).chain([chart.finish(state)]);
            distinct(near.chain(self.cover.iter().copied()))
        };
        let dead_ends: Vec<Vec<&[Letter]>> = chart.states().map(dead_ends_of).collect();
        let ranks = self
            .live()
            .map(|state| dead_ends[state.index()].len().max(self.identifiers(state).len()))
            .max();
        let starts = (0..2 * ranks.unwrap_or(0)).flat_map(move |turn| {
            self.live()
                .flat_map(move |state| chart.classes.iter().map(move |&first| (turn, state, first)))
        });
        starts.flat_map(move |(turn, state, first)| {
            let middle = chart.step(state, first);
            let (rank, last_live) = match chart.is_live(middle) {
                true => (turn, middle),
                false if turn % 2 == 1 => (turn / 2, state),
                false => return Vec::new(),
            };
            let dead_ends = &dead_ends[last_live.index()];
            let test = |&second: &Letter| {
                let suffix = self.endings(chart.step(middle, second), dead_ends).get(rank)?;
                Some([chart.access(state), &[first, second], suffix].concat())
            };
            chart.classes.iter().filter_map(test).collect::<Vec<_>>()
        })
    }

    fn live(&self) -> impl Iterator<Item = StateId> + use<'a> {
        self.chart.live.iter().copied()
    }

    fn identifiers(&self, state: StateId) -> &[&'a [Letter]] {
        self.identifiers[state.index()].get_or_init(|| self.suffixes.identifiers(state, self.chart))
    }

    /// What would be accepted if a letter that should be a dead end were skipped, or were like another.
    fn nearby(&self, state: StateId) -> Vec<&'a [Letter]> {
        let chart = self.chart;
        let finishes = chart.successors(state).chain([state]).map(|near| chart.finish(near));
        // One letter alone often stands for a special value, such as `*` or `-`.
        distinct(finishes.chain((state == chart.sfa.initial).then_some(&[][..])))
    }

    fn each_of(&self, letters: Vec<Letter>, state: StateId) -> impl Iterator<Item = Word> {
        let dead_ends = self.nearby(state);
        letters.into_iter().flat_map(move |letter| self.ended(state, &[letter], &dead_ends))
    }

    fn endings<'s>(
        &'s self,
        reached: StateId,
        dead_ends: &'s [&'a [Letter]],
    ) -> &'s [&'a [Letter]] {
        if self.chart.is_live(reached) { self.identifiers(reached) } else { dead_ends }
    }

    /// The tests that `middle` leads from `state` to where it should.
    fn ended(&self, state: StateId, middle: &[Letter], dead_ends: &[&'a [Letter]]) -> Vec<Word> {
        let endings = self.endings(self.chart.run(state, middle), dead_ends);
        endings.iter().map(|ending| [self.chart.access(state), middle, ending].concat()).collect()
    }
}
