//! Random words that the hypothesis accepts, and near misses made from them.

use rand::RngExt;
use rand::seq::IndexedRandom;
use surmise_sdk::{Algebra, Letter, Pick, Rng, StateId, Word};

use super::chart::Chart;
use super::letters::distinct;

/// The longest run of one letter that an edit inserts.
const LONGEST_RUN: usize = 12;

pub(super) struct Walker<'a> {
    chart: &'a Chart<'a>,
    pub rng: &'a mut Rng,
    /// For each state, its edges to live states.
    edges: Vec<Vec<LiveEdge>>,
}

struct LiveEdge {
    /// Its place among the state's edges.
    index: usize,
    classes: Vec<Letter>,
    notable: Vec<Letter>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(chart: &'a Chart<'a>, rng: &'a mut Rng) -> Self {
        let edges_of = |state: StateId| {
            let targets =
                chart.sfa.states[state.index()].edges.iter().map(|edge| edge.to).enumerate();
            let edge = |(index, to)| {
                let taking = |letters: &[Letter]| {
                    letters
                        .iter()
                        .copied()
                        .filter(|&letter| chart.step(state, letter) == to)
                        .collect()
                };
                LiveEdge {
                    index,
                    classes: taking(&chart.classes),
                    notable: taking(&chart.alphabet.notable),
                }
            };
            targets.filter(|&(_, to)| chart.is_live(to)).map(edge).collect()
        };
        Self { chart, rng, edges: chart.states().map(edges_of).collect() }
    }

    /// A letter on which the state stays live, with each edge as likely as another.
    pub(super) fn live_letter(&mut self, state: StateId) -> Option<Letter> {
        let edge = self.edges[state.index()].choose(self.rng)?;
        let alphabet = self.chart.alphabet;
        match self.rng.random_range(0..6) {
            0 if !alphabet.is_listed => {
                let guard = self.chart.guards(state).nth(edge.index)?;
                alphabet.algebra.witness(guard, Pick::Random(self.rng.random()))
            }
            0..3 if !edge.notable.is_empty() => edge.notable.choose(self.rng).copied(),
            _ => edge.classes.choose(self.rng).copied(),
        }
    }

    /// Mostly a letter that means something in some state.
    pub(super) fn any_letter(&mut self) -> Letter {
        let Chart { alphabet, classes, live, .. } = self.chart;
        let letter = match self.rng.random_range(0..8) {
            0 if !alphabet.is_listed => {
                alphabet.algebra.witness(&alphabet.algebra.top(), Pick::Random(self.rng.random()))
            }
            0..2 => alphabet.notable.choose(self.rng).copied(),
            2..5 => live.choose(self.rng).and_then(|&state| self.live_letter(state)),
            _ => None,
        };
        letter.unwrap_or_else(|| classes[self.rng.random_range(..classes.len())])
    }

    /// A word that a live state accepts: some random steps, and then the shortest way to acceptance.
    pub(super) fn accepted_from(&mut self, mut state: StateId) -> Word {
        let mut word = Word::new();
        let mean = *[2, 6, 24].choose(self.rng).expect("the list is not empty");
        while !self.rng.random_ratio(1, mean) {
            let Some(letter) = self.live_letter(state) else { break };
            word.push(letter);
            state = self.chart.step(state, letter);
        }
        word.extend(self.chart.finish(state));
        word
    }

    /// An accepted word, which is as likely to pass through a deep state as through a shallow one.
    pub(super) fn accepted(&mut self) -> Word {
        let chart = self.chart;
        let state = match self.rng.random_range(0..10) {
            0 if let Some(example) = chart.alphabet.examples.accept.choose(self.rng) => {
                return example.clone();
            }
            0..5 => chart.sfa.initial,
            _ => chart.live.choose(self.rng).copied().unwrap_or(chart.sfa.initial),
        };
        [chart.access(state), &self.accepted_from(state)].concat()
    }

    /// A word that differs a little from those accepted, or from an example of a rejected one.
    pub(super) fn near_miss(&mut self) -> Word {
        let rejected = self
            .chart
            .alphabet
            .examples
            .reject
            .choose(self.rng)
            .filter(|_| self.rng.random_ratio(1, 5));
        let mut word = rejected.cloned().unwrap_or_else(|| self.accepted());
        loop {
            self.edit(&mut word);
            if self.rng.random_ratio(2, 3) {
                return word;
            }
        }
    }

    fn edit(&mut self, word: &mut Word) {
        let at = self.rng.random_range(..=word.len());
        let after = word.len() - at;
        let (removed, inserted) = match self.rng.random_range(0..8) {
            // The end of another word.
            0 | 1 => (after, self.tail()),
            // A letter, and then the end of another word.
            2 => (after, [vec![self.any_letter()], self.tail()].concat()),
            // A piece of another word.
            3 => {
                let mut piece = self.tail();
                piece.truncate(self.rng.random_range(1..=LONGEST_RUN));
                (0, piece)
            }
            4 => (self.rng.random_range(..=after), Word::new()),
            // A run of one letter, perhaps after a separator.
            5 => {
                let mut run = vec![self.any_letter(); self.rng.random_range(2..=LONGEST_RUN)];
                if self.rng.random() {
                    run[0] = self.any_letter();
                }
                (if self.rng.random() { after } else { 0 }, run)
            }
            _ => {
                let count = self.rng.random_range(1..=3);
                (
                    self.rng.random_range(..=count.min(after)),
                    (0..count).map(|_| self.any_letter()).collect(),
                )
            }
        };
        word.splice(at..at + removed, inserted);
    }

    fn tail(&mut self) -> Word {
        let mut word = self.accepted();
        word.split_off(self.rng.random_range(..=word.len()))
    }
}

/// The examples and a word through each edge, in upper case and in lower case.
pub(super) fn recased<'a>(chart: &'a Chart<'a>) -> impl Iterator<Item = Word> {
    let alphabet = chart.alphabet;
    let through_edges = chart.live.iter().flat_map(move |&state| {
        let onward = chart.classes.iter().map(move |&letter| (letter, chart.step(state, letter)));
        onward
            .filter(|&(_, to)| chart.is_live(to))
            .map(move |(letter, to)| [chart.access(state), &[letter], chart.finish(to)].concat())
    });
    let words = alphabet
        .examples
        .accept
        .iter()
        .chain(&alphabet.examples.reject)
        .cloned()
        .chain(through_edges);
    let cases = [char::to_ascii_uppercase, char::to_ascii_lowercase].map(|change| {
        let changed = |&letter: &Letter| {
            Some((letter, alphabet.letter(change(&alphabet.character(letter)?))?))
        };
        alphabet.notable.iter().filter_map(changed).collect::<rustc_hash::FxHashMap<_, _>>()
    });
    words.filter(|_| alphabet.algebra.words_are_strings()).flat_map(move |word| {
        distinct(cases.iter().map(|case| {
            word.iter().map(|letter| *case.get(letter).unwrap_or(letter)).collect::<Word>()
        }))
    })
}
