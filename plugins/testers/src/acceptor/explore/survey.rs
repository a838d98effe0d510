//! What the generators share: a hypothesis, with the words that begin and end tests of it.

use std::cell::OnceCell;

use surmise_sdk::{Letter, StateId, Word};

use super::bounds::Bounds;
use super::specimens::{Specimen, specimens};
use crate::acceptor::chart::Chart;
use crate::acceptor::repertoire::Repertoire;
use crate::acceptor::suffixes::Suffixes;
use crate::notable::distinct;

pub(super) struct Survey<'a> {
    pub chart: &'a Chart<'a>,
    pub repertoire: &'a Repertoire,
    pub suffixes: &'a Suffixes,
    pub bounds: Bounds<'a>,
    /// A few words of which every live state accepts one: the initial state's first, and then the most widely accepted.
    pub cover: Vec<&'a [Letter]>,
    identifiers: Vec<OnceCell<Vec<&'a [Letter]>>>,
    specimens: OnceCell<Vec<Specimen>>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(chart: &'a Chart<'a>, suffixes: &'a Suffixes) -> Self {
        Self {
            chart,
            repertoire: chart.repertoire,
            suffixes,
            bounds: Bounds::new(chart),
            cover: distinct(
                [chart.finish(chart.sfa.initial)].into_iter().chain(suffixes.cover(chart)),
            ),
            identifiers: chart.states().map(|_| OnceCell::new()).collect(),
            specimens: OnceCell::new(),
        }
    }

    pub(super) fn live(&self) -> impl Iterator<Item = StateId> + Clone + use<'a> {
        self.chart.live.iter().copied()
    }

    /// A few words that tell a live state from every other, its finish first.
    pub(super) fn identifiers(&self, state: StateId) -> &[&'a [Letter]] {
        self.identifiers[state.index()].get_or_init(|| self.suffixes.identifiers(state, self.chart))
    }

    /// What would be accepted if a letter that should be a dead end were skipped, or were like another.
    pub(super) fn nearby(&self, state: StateId) -> Vec<&'a [Letter]> {
        let chart = self.chart;
        let finishes = chart.successors(state).chain([state]).map(|near| chart.finish(near));
        // One letter alone often stands for a special value, such as `*` or `-`.
        distinct(finishes.chain((state == chart.sfa.initial).then_some(&[][..])))
    }

    /// The words that show whether the system too has `reached` this state.
    pub(super) fn endings<'s>(
        &'s self,
        reached: StateId,
        dead_ends: &'s [&'a [Letter]],
    ) -> &'s [&'a [Letter]] {
        if self.chart.is_live(reached) { self.identifiers(reached) } else { dead_ends }
    }

    /// The tests that `middle` leads from `state` to where it should.
    pub(super) fn ended(
        &self,
        state: StateId,
        middle: &[Letter],
        dead_ends: &[&'a [Letter]],
    ) -> Vec<Word> {
        let endings = self.endings(self.chart.run(state, middle), dead_ends);
        endings.iter().map(|ending| [self.chart.access(state), middle, ending].concat()).collect()
    }

    /// The tests of each of the letters from `state`.
    pub(super) fn each_of(
        &self,
        letters: Vec<Letter>,
        state: StateId,
    ) -> impl Iterator<Item = Word> {
        let dead_ends = self.nearby(state);
        letters.into_iter().flat_map(move |letter| self.ended(state, &[letter], &dead_ends))
    }

    pub(super) fn specimens(&self) -> &[Specimen] {
        self.specimens.get_or_init(|| specimens(self.chart))
    }

    /// The specimens that the user gave.
    pub(super) fn examples(&self) -> impl Iterator<Item = &Specimen> {
        self.specimens().iter().take_while(|specimen| specimen.is_example)
    }

    /// One place in a specimen for each live edge, and one for each accepting state.
    pub(super) fn places(&self) -> impl Iterator<Item = (&Specimen, usize)> {
        self.specimens().iter().flat_map(|it| it.places.iter().map(move |&at| (it, at)))
    }
}
