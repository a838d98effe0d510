//! Tests made from a model: words with their expected answers.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::{
    Algebra, DynAlgebra, Guard, Letter, Mealy, Pick, Result, Rng, Sfa, StateId, Word,
};
use surmise_text::count;

use super::bounds::Bounds;
use super::cover;
use crate::loaded::{Loaded, Wanted};
use crate::machine::{Readable, View};

struct Tuning {
    /// A random walk goes on for this many steps on average, and more for each word that came twice.
    mean_walk: usize,
    /// So many draws in a row that give nothing new show that there is little more.
    repeats: usize,
    /// The share of letters that are drawn from the whole guard. The rest are ones that can be typed.
    any_letter: f64,
}

const TUNING: Tuning = Tuning { mean_walk: 6, repeats: 1000, any_letter: 0.05 };

#[derive(Clone, Copy)]
pub enum Amount {
    /// This many different random words, from this seed.
    Random(usize, u64),
    /// Every transition.
    Cover,
}

/// Lines of `{"word", "answer"}`. Random whole words are `wanted` ones. A cover has all kinds, unless some are asked for.
pub fn sample(model: &Loaded, amount: Amount, wanted: Wanted<'_>) -> Result<Vec<Value>> {
    let longest = model.longest();
    let cut = |word: Word| word.into_iter().take(longest).collect();
    let words = match (model.acceptor(wanted)?, model.machine.view(), amount) {
        (Some((sfa, algebra)), _, Amount::Random(count, seed)) => {
            let chart = Chart::new(&sfa, algebra);
            draw(count, seed, |rng, mean| chart.random_word(mean, longest, rng))
        }
        (Some((sfa, algebra)), _, Amount::Cover) => {
            let whole = model
                .acceptor(Wanted::default())?
                .map(|(whole, _)| Chart::new(&whole, algebra).cover(longest));
            let takes_all = wanted.label.is_none() && !wanted.rejected;
            whole
                .into_iter()
                .flatten()
                .filter(|word| takes_all || sfa.accepts(algebra, word))
                .collect()
        }
        (None, View::SymbolicMealy(machine, arguments), amount) => {
            let bounds = Bounds::new(&model.machine, machine, arguments.inputs());
            let accesses = bounds.accesses();
            match amount {
                Amount::Cover => bounds.suite(longest),
                Amount::Random(count, seed) => {
                    draw(count, seed, |rng, mean| bounds.random_run(&accesses, mean, rng).map(cut))
                }
            }
        }
        (None, _, amount) => {
            let machine = model.machine.table(&[])?.machine;
            let accesses = Vec::from_iter(machine.access_words().into_iter().flatten());
            match amount {
                Amount::Cover => cover::suite(
                    &machine,
                    |state, input| machine.step(state, input).is_known(),
                    longest,
                ),
                Amount::Random(count, seed) => draw(count, seed, |rng, mean| {
                    Some(cut(random_run(&machine, &accesses, mean, rng)))
                }),
            }
        }
    };
    let line = |word: &Word| {
        let answer = model.symbols.answer_to_json(&model.machine.answer(word));
        json!({ "word": model.symbols.word_to_json(word), "answer": answer })
    };
    Ok(words.iter().map(line).filter(|line| !line["answer"].is_null()).collect())
}

/// `one` is given the mean length of a walk.
fn draw(wanted: usize, seed: u64, one: impl Fn(&mut Rng, usize) -> Option<Word>) -> Vec<Word> {
    let (mut rng, mut words, mut repeats) = (Rng::seed_from_u64(seed), IndexSet::new(), 0);
    while words.len() < wanted && repeats < TUNING.repeats {
        let is_new =
            one(&mut rng, TUNING.mean_walk + repeats).is_some_and(|word| words.insert(word));
        repeats = if is_new { 0 } else { repeats + 1 };
    }
    if words.len() < wanted {
        tracing::warn!("the model gave only {}", count(words.len(), "such word"));
    }
    words.into_iter().collect()
}

/// It starts in a random state, since few walks from the initial one get past a login.
fn random_run(machine: &Mealy, accesses: &[Word], mean: usize, rng: &mut Rng) -> Word {
    let mut word = accesses.choose(rng).cloned().unwrap_or_default();
    let mut state =
        machine.walk(machine.initial(), &word).last().map_or(machine.initial(), |it| it.to);
    loop {
        let known = || machine.inputs().filter(|&input| machine.step(state, input).is_known());
        let drawn = (known().next().is_some()).then(|| rng.random_range(0..known().count()));
        let Some(input) = drawn.and_then(|at| known().nth(at)) else { return word };
        word.push(input);
        state = machine.step(state, input).to;
        if rng.random_ratio(1, mean as u32) {
            return word;
        }
    }
}

/// An acceptor, with each state's distance from acceptance.
struct Chart<'a> {
    sfa: &'a Sfa<Guard>,
    algebra: &'a DynAlgebra,
    /// For each state and edge, the letters that can be typed, best first, or else any one.
    letters: Vec<Vec<Vec<Letter>>>,
    distances: Vec<Option<usize>>,
}

impl<'a> Chart<'a> {
    fn new(sfa: &'a Sfa<Guard>, algebra: &'a DynAlgebra) -> Self {
        let readable = Readable::new(algebra);
        let letters = Vec::from_iter(sfa.states.iter().map(|state| {
            Vec::from_iter(state.edges.iter().map(|edge| readable.letters(&edge.guard)))
        }));
        let mut chart = Self { sfa, algebra, letters, distances: vec![None; sfa.states.len()] };
        let mut sources = vec![Vec::new(); sfa.states.len()];
        for from in (0..sfa.states.len()).map(StateId::new) {
            chart.edges(from).for_each(|(_, to)| sources[to.index()].push(from.index()));
        }
        let ends = sfa.states.iter().enumerate().filter(|(_, state)| state.accepting);
        let mut queue = VecDeque::from_iter(ends.map(|(state, _)| (state, 0)));
        while let Some((state, distance)) = queue.pop_front() {
            if chart.distances[state].is_none() {
                chart.distances[state] = Some(distance);
                queue.extend(sources[state].iter().map(|&source| (source, distance + 1)));
            }
        }
        chart
    }

    /// The position and target of each edge that has a letter.
    fn edges(&self, state: StateId) -> impl Iterator<Item = (usize, StateId)> {
        let edges = self.sfa.states[state.index()].edges.iter().map(|edge| edge.to).enumerate();
        edges.filter(move |&(edge, _)| !self.letters[state.index()][edge].is_empty())
    }

    fn distance(&self, state: StateId) -> Option<usize> {
        self.distances[state.index()]
    }

    /// A walk among the states that can still accept, and then a shortest way to acceptance.
    fn random_word(&self, mean: usize, longest: usize, rng: &mut Rng) -> Option<Word> {
        let (mut word, mut state) = (Word::new(), self.sfa.initial);
        let mut distance = self.distance(state).filter(|&it| it <= longest)?;
        let mut free_steps = rng.random_range(0..=2 * (mean + distance));
        while free_steps > 0 || distance > 0 {
            let within = if free_steps > 0 { longest - word.len() } else { distance };
            let ways = self
                .edges(state)
                .filter(|(_, to)| self.distance(*to).is_some_and(|it| it < within));
            let Some(&(edge, to)) = Vec::from_iter(ways).choose(rng) else { break };
            let guard = &self.sfa.states[state.index()].edges[edge].guard;
            let is_any = !self.algebra.words_are_strings() || rng.random_bool(TUNING.any_letter);
            word.push(match is_any {
                true => self.algebra.witness(guard, Pick::Random(rng.random()))?,
                false => *self.letters[state.index()][edge].choose(rng)?,
            });
            (state, distance, free_steps) = (to, self.distance(to)?, free_steps.saturating_sub(1));
        }
        Some(word)
    }

    /// A shortest way to acceptance, or nothing if there is none.
    fn completion(&self, mut state: StateId) -> Word {
        let step = || {
            let nearer = self.distance(state)?.checked_sub(1)?;
            let (edge, to) =
                self.edges(state).find(|(_, to)| self.distance(*to) == Some(nearer))?;
            Some(self.letters[std::mem::replace(&mut state, to).index()][edge][0])
        };
        std::iter::from_fn(step).collect()
    }

    /// Each state's verdict, and each edge followed by what shows where it leads. After one that leads
    /// nowhere comes the ending of a sibling's, so that the word is wrong in that letter alone.
    fn cover(&self, longest: usize) -> Vec<Word> {
        let (mut words, mut seen) = (IndexSet::new(), vec![false; self.sfa.states.len()]);
        let mut queue = VecDeque::from([(self.sfa.initial, Word::new())]);
        seen[self.sfa.initial.index()] = true;
        while let Some((state, access)) = queue.pop_front() {
            let near_miss = Vec::from_iter(self.completion(state).into_iter().skip(1));
            for (edge, to) in self.edges(state).filter(|_| access.len() < longest) {
                let start = [&access[..], &self.letters[state.index()][edge][..1]].concat();
                let ending = if self.distance(to).is_some() {
                    self.completion(to)
                } else {
                    near_miss.clone()
                };
                words.insert(Vec::from_iter(start.iter().copied().chain(ending).take(longest)));
                if !std::mem::replace(&mut seen[to.index()], true) {
                    queue.push_back((to, start));
                }
            }
            words.insert(access);
        }
        words.sort_by_key(Vec::len);
        words.into_iter().collect()
    }
}
