//! `explore` for acceptors.
//!
//! Random words are almost never accepted, so every test stays close to a word that is. Cheap tests
//! come first, and each new hypothesis starts again from the top: what has not changed is cached.

use std::iter::repeat_with;

use surmise_sdk::{Algebra, Hypothesis, Result, Rng, Teacher, Tester, Verdict, Word};

use super::chart::Chart;
use super::letters::Alphabet;
use super::probes::Probes;
use super::suffixes::Suffixes;
use super::trial::Trial;
use super::variants::{beginnings, codes, detours, fields};
use super::walk::{Walker, recased};
use crate::counted;
use crate::suite::words_of;

/// At the default effort, how many tests of each kind a live state may get.
const TRANSITIONS: usize = 400;
const WALKS: usize = 40;
const PUMPS: usize = 60;
const LETTERS: usize = 2000;
const CATEGORIES: usize = 20_000;
const PAIRS: usize = 250;
const CODES: usize = 80;
const DETOURS: usize = 80;
const BEGINNINGS: usize = 80;
const NEAR_MISSES: usize = 200;
/// A small hypothesis is the likeliest to lack something, so it is tested as if it had this many.
const FEWEST_STATES: usize = 10;
/// How many tests look for an optional last field, whatever the number of states.
const FIELDS: usize = 1200;
/// How many short words are tried while all words get the same verdict.
const BLIND: usize = 20_000;
/// The longest run of one letter among them.
const BLIND_RUN: usize = 20;

pub(super) struct Explore {
    alphabet: Alphabet,
    effort: f64,
    rng: Rng,
}

impl Explore {
    pub(super) fn new(alphabet: Alphabet, effort: f64, rng: Rng) -> Self {
        Self { alphabet, effort, rng }
    }
}

impl Tester for Explore {
    fn test(&mut self, hypothesis: &Hypothesis, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let chart = Chart::new(hypothesis, &self.alphabet)?;
        let mut trial = Trial::new(&chart, teacher)?;
        let suffixes = Suffixes::new(&chart);
        let probes = Probes::new(&chart, &suffixes);
        let mut walker = Walker::new(&chart, &mut self.rng);
        let scaled = |tests: usize| (tests as f64 * self.effort).ceil() as usize;
        let budget = |each: usize| scaled(each * chart.live.len().max(FEWEST_STATES));
        let mut run =
            |kind: &str, limit: usize, tests: &mut dyn Iterator<Item = Word>| -> Result<bool> {
                if trial.has_failed() {
                    return Ok(false);
                }
                let finished = trial.run_new(limit, tests)?;
                tracing::debug!(
                    kind,
                    tests = trial.new_words(),
                    failed = trial.has_failed(),
                    "explored"
                );
                Ok(finished)
            };

        let mut every_letter = true;
        if chart.states().len() == 1 {
            every_letter = run("short words", scaled(BLIND), &mut short_words(&self.alphabet))?
                || scaled(BLIND) > self.alphabet.notable.len();
        }
        run("transitions", budget(TRANSITIONS), &mut probes.transitions())?;
        run("other case", budget(WALKS), &mut recased(&chart))?;
        run("walks", budget(WALKS), &mut repeat_with(|| walker.accepted()))?;
        run("cycles", budget(PUMPS), &mut probes.pumps())?;
        every_letter &= run("letters", budget(LETTERS), &mut probes.letters())?;
        run("categories", budget(CATEGORIES), &mut probes.categories())?;
        run("pairs", budget(PAIRS), &mut probes.pairs())?;
        run("fields", scaled(FIELDS), &mut fields(&chart))?;
        run("codes", budget(CODES), &mut codes(&chart))?;
        run("detours", budget(DETOURS), &mut detours(&chart))?;
        run("beginnings", budget(BEGINNINGS), &mut beginnings(&chart, &mut walker))?;
        run("near misses", budget(NEAR_MISSES), &mut repeat_with(|| walker.near_miss()))?;

        let statement = statement(&self.alphabet, trial.new_words(), every_letter);
        Ok(trial.verdict(statement))
    }
}

/// Runs of each notable letter, and then all words of two notable letters, of three, and so on.
fn short_words(alphabet: &Alphabet) -> impl Iterator<Item = Word> {
    let letters = &alphabet.notable;
    let runs = (0..=BLIND_RUN)
        .flat_map(move |length| letters.iter().map(move |&letter| vec![letter; length]));
    runs.chain((2..=BLIND_RUN).flat_map(|length| words_of(letters.clone(), length)))
}

fn statement(alphabet: &Alphabet, tests: usize, every_letter: bool) -> String {
    let mut statement = counted(tests, "word");
    if every_letter && alphabet.is_listed {
        statement += ", among them every letter from every state that can accept";
    } else if every_letter {
        let letters = counted(alphabet.notable.len(), "chosen letter");
        statement += &format!(
            ", among them {letters} and each guard's bounds from every state that can accept"
        );
    }
    if alphabet.algebra.words_are_strings() {
        statement += "; a keyword that no example hints at would be missed";
    }
    statement
}
