//! Words to end a test with, which show what state the system is in.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use surmise_sdk::automata::mealy::{Separators, Transition};
use surmise_sdk::{Letter, Mealy, StateId, Word};

use super::chart::Chart;
use crate::notable::distinct;

pub(super) struct Suffixes {
    /// For each state, words that tell it from every other. Any two states share one that tells them apart.
    harmonised: Vec<Vec<Word>>,
    /// Those words and each state's finish, shortest first, each with the states that accept it. A
    /// labeller's word stands once for each label, with the states after which it gets that one.
    pool: Vec<(Word, FixedBitSet)>,
}

impl Suffixes {
    pub(super) fn new(chart: &Chart<'_>) -> Self {
        let harmonised = harmonised(chart);
        let finishes = chart.states().map(|state| chart.finish(state));
        let mut words = distinct(finishes.chain(harmonised.iter().flatten().map(Vec::as_slice)));
        words.sort_by_key(|word| word.len());

        let (mut ends, mut pool) = (FxHashMap::<&[Letter], Vec<StateId>>::default(), Vec::new());
        for &word in &words {
            let tail = word.get(1..).and_then(|tail| ends.get(tail));
            let end = |state| {
                tail.map_or_else(
                    || chart.run(state, word),
                    |it| it[chart.step(state, word[0]).index()],
                )
            };
            let (own, mut by_label) = (Vec::from_iter(chart.states().map(end)), IndexMap::new());
            let none = || FixedBitSet::with_capacity(own.len());
            for (state, &end) in own.iter().enumerate().filter(|(_, end)| chart.is_accepting(**end))
            {
                by_label.entry(chart.label(end)).or_insert_with(none).insert(state);
            }
            pool.extend(by_label.is_empty().then(|| (word.to_vec(), none())));
            pool.extend(by_label.into_values().map(|states| (word.to_vec(), states)));
            ends.insert(word, own);
        }
        Self { harmonised, pool }
    }

    pub(super) fn harmonised(&self, state: StateId) -> &[Word] {
        &self.harmonised[state.index()]
    }

    /// A few words that tell a live state from every other, its finish first.
    pub(super) fn identifiers(&self, state: StateId, chart: &Chart<'_>) -> Vec<&[Letter]> {
        let mut alike = FixedBitSet::with_capacity(chart.states().len());
        alike.insert_range(..);
        let finishes = self.pool.iter().filter(|(word, _)| word == chart.finish(state));
        let mut next = finishes.max_by_key(|(_, accepting)| accepting[state.index()]);
        let mut words = Vec::new();
        while let Some((word, accepting)) = next {
            words.push(word.as_slice());
            if accepting[state.index()] {
                alike.intersect_with(accepting)
            } else {
                alike.difference_with(accepting)
            }
            next = self.best(|accepting| {
                if accepting[state.index()] {
                    alike.difference_count(accepting)
                } else {
                    alike.intersection_count(accepting)
                }
            });
        }
        words
    }

    /// A few words of which every live state accepts one, the most widely accepted first.
    pub(super) fn cover(&self, chart: &Chart<'_>) -> Vec<&[Letter]> {
        let mut uncovered: FixedBitSet = chart.live.iter().map(|state| state.index()).collect();
        let mut words = Vec::new();
        while let Some((word, accepting)) =
            self.best(|accepting| uncovered.intersection_count(accepting))
        {
            words.push(word.as_slice());
            uncovered.difference_with(accepting);
        }
        words
    }

    /// For each state, which of the suffixes it accepts.
    pub(super) fn profiles(&self, chart: &Chart<'_>) -> Vec<FixedBitSet> {
        let mut profiles = vec![FixedBitSet::with_capacity(self.pool.len()); chart.states().len()];
        for (number, (_, accepting)) in self.pool.iter().enumerate() {
            accepting.ones().for_each(|state| profiles[state].insert(number));
        }
        profiles
    }

    /// The shortest word with the highest gain, if any gains.
    fn best(&self, gain: impl Fn(&FixedBitSet) -> usize) -> Option<&(Word, FixedBitSet)> {
        let scored = self.pool.iter().rev().map(|entry| (gain(&entry.1), entry));
        scored.filter(|&(gain, _)| gain > 0).max_by_key(|&(gain, _)| gain).map(|(_, entry)| entry)
    }
}

/// Reads the acceptor as a Mealy machine that outputs each next state's verdict. Its separating words
/// are shortest, so it is their last outputs that differ, and the acceptor's verdicts with them.
fn harmonised(chart: &Chart<'_>) -> Vec<Vec<Word>> {
    let transition = |state, letter| {
        let to = chart.step(state, letter);
        Transition { to, output: chart.label(to) }
    };
    let table = chart
        .states()
        .flat_map(|state| chart.classes.iter().map(move |&letter| transition(state, letter)));
    let machine = Mealy::new(chart.classes.len(), chart.sfa.initial, table.collect())
        .expect("the table is whole");
    let separators = Separators::new(&machine);
    let spelled = |word: &[Letter]| word.iter().map(|class| chart.classes[class.index()]).collect();
    chart
        .states()
        .map(|state| {
            [Word::new()].into_iter().chain(separators.identifiers(state).map(spelled)).collect()
        })
        .collect()
}
