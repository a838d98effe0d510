//! The Wp method for acceptors, complete and random, with harmonised identifiers.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use surmise_sdk::{Automaton, Letter, Result, Rng, StateId, Teacher, Tester, Verdict, Word};

use super::chart::Chart;
use super::repertoire::Repertoire;
use super::suffixes::Suffixes;
use super::trial::Trial;
use super::walk::Walker;
use crate::counted;
use crate::notable::distinct;
use crate::suite::words_of;

/// A layer of the suite is spelled with every notable letter while it has at most this many words.
const FULL_LAYER: usize = 50_000;

pub(super) struct Wp {
    pub repertoire: Repertoire,
    pub extra_states: usize,
}

impl Tester for Wp {
    fn test_any(&mut self, hypothesis: Automaton, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let chart = Chart::new(hypothesis, &self.repertoire)?;
        let suffixes = Suffixes::new(&chart);
        let identified = |word: Word| {
            let identifiers = suffixes.harmonised(chart.run(chart.sfa.initial, &word));
            identifiers.iter().map(move |identifier| [&word[..], identifier].concat())
        };
        let after = |state, middle: &[Letter]| [chart.access(state), middle].concat();

        let mut trial = Trial::new(&chart, teacher)?;
        trial.run(identified(Word::new()))?;
        for state in chart.states() {
            if !trial.has_failed() {
                trial.run(
                    chart
                        .letters_to_try(state)
                        .into_iter()
                        .flat_map(|letter| identified(after(state, &[letter]))),
                )?;
            }
        }
        let many = distinct([&chart.classes[..], &self.repertoire.notable].concat());
        let mut every_letter = self.repertoire.is_listed;
        for length in 2..=self.extra_states + 1 {
            let size =
                many.len().saturating_pow(length as u32).saturating_mul(chart.states().len());
            let letters = if size <= FULL_LAYER { &many } else { &chart.classes };
            every_letter &= letters.len() == many.len();
            let words = words_of(letters.clone(), length)
                .flat_map(|middle| chart.states().map(move |state| after(state, &middle)));
            trial.run(words.flat_map(identified))?;
        }
        let extra = counted(self.extra_states, "extra state");
        let statement = match (chart.has_every_class, every_letter) {
            _ if trial.too_long > 0 => format!(
                "the suite for {extra}, less {} too long for `word_length`, so it is not complete",
                counted(trial.too_long, "test")
            ),
            (true, true) => format!("complete for {extra}"),
            (true, false) => {
                format!(
                    "complete for {extra}, if the system treats alike the letters that the model does"
                )
            }
            (false, _) => format!(
                "the suite for {extra} on only {} of the model's many classes of letters, which proves nothing",
                chart.classes.len()
            ),
        };
        Ok(trial.verdict(statement))
    }
}

pub(super) struct RandomWp {
    pub repertoire: Repertoire,
    pub tests: usize,
    pub rng: Rng,
}

impl RandomWp {
    const MEAN_LETTERS: u32 = 11;
    /// How many draws each test may take, where some are longer than `word_length`.
    const DRAWS: usize = 20;
}

impl Tester for RandomWp {
    fn test_any(&mut self, hypothesis: Automaton, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let chart = Chart::new(hypothesis, &self.repertoire)?;
        let suffixes = Suffixes::new(&chart);
        let mut walker = Walker::new(&chart, Rng::from_rng(&mut self.rng));
        let draw = |_| {
            let mut state = StateId::new(walker.rng.random_range(0..chart.states().len()));
            let mut word = chart.access(state).to_vec();
            loop {
                // Uniform letters would end nearly every test in the dead state.
                let onward =
                    if walker.rng.random_ratio(3, 4) { walker.live_letter(state) } else { None };
                let letter = onward.unwrap_or_else(|| walker.any_letter());
                word.push(letter);
                state = chart.step(state, letter);
                let mean = if chart.is_live(state) { Self::MEAN_LETTERS } else { 2 };
                if walker.rng.random_ratio(1, mean) {
                    break;
                }
            }
            word.extend(suffixes.harmonised(state).choose(&mut walker.rng).into_iter().flatten());
            word
        };
        let mut trial = Trial::new(&chart, teacher)?;
        let draws = (0..self.tests.saturating_mul(Self::DRAWS)).map(draw);
        let fitting = draws.filter(|word| self.repertoire.allows(word)).take(self.tests);
        let mut tests = 0;
        trial.run(fitting.inspect(|_| tests += 1))?;
        Ok(trial.verdict(counted(tests, "random test")))
    }
}
