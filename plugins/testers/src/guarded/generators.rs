//! Tests of a hypothesis's guards. Each function says which fault it finds.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use surmise_sdk::automata::guards::runs;
use surmise_sdk::automata::mealy::Separators;
use surmise_sdk::automata::symbolic_mealy::Inputs;
use surmise_sdk::{Algebra, DynAlgebra, Guard, Letter, Pick, Rng, StateId, SymbolicMealy, Word};

use super::values::Values;
use super::{TUNING, fields};
use crate::notable::{distinct, scattered};
use crate::scheduler::Generator;

/// A minimal hypothesis, laid out for making tests.
pub(super) struct Survey<'a> {
    machine: &'a SymbolicMealy<Guard>,
    inputs: &'a Inputs<DynAlgebra>,
    values: &'a Values,
    /// Each state with each input that has arguments.
    pub places: Vec<(StateId, usize)>,
    access: Vec<Word>,
    /// For each state, words that tell it from every other. There is always one.
    identifiers: Vec<Vec<Word>>,
    /// For each input, the numbers in all its guards.
    bounds: Vec<Vec<i64>>,
}

pub(super) fn all<'a>(
    survey: &'a Survey<'a>,
    examples: &'a [Word],
    rng: &mut Rng,
) -> Vec<Generator<'a>> {
    let mut endless = |name, share, draw: fn(&Survey<'a>, &mut Rng) -> Option<Word>| {
        let mut rng = Rng::from_rng(rng);
        Generator::endless(name, share, move || draw(survey, &mut rng).unwrap_or_default())
    };
    vec![
        Generator::new("examples", 3.0, examples.iter().cloned()).required(),
        Generator::new("bounds", 2.0, survey.own_bounds()).required(),
        Generator::new("notable", 1.5, survey.notable()).required(),
        Generator::new("twins", 1.0, survey.twins()),
        endless("probes", 1.0, Survey::probe),
        endless("walks", 1.5, Survey::walk),
        endless("echoes", 0.5, Survey::echo),
    ]
}

impl<'a> Survey<'a> {
    /// `letters` take every transition.
    pub(super) fn new(
        machine: &'a SymbolicMealy<Guard>,
        inputs: &'a Inputs<DynAlgebra>,
        letters: &[Letter],
        values: &'a Values,
    ) -> Self {
        let plain = machine.over(inputs, letters);
        let (separators, spell) = (Separators::new(&plain), |word: &[Letter]| {
            Word::from_iter(word.iter().map(|it| letters[it.index()]))
        });
        let identifiers = |state| {
            let words = Vec::from_iter(separators.identifiers(state).map(spell));
            if words.is_empty() { vec![Word::new()] } else { words }
        };
        let varied =
            Vec::from_iter((0..inputs.algebras().len()).filter(|&input| inputs.varies(input)));
        let bounds = |(input, algebra)| {
            distinct(machine.guards(input).flat_map(|guard| fields::bounds(algebra, guard)))
        };
        Self {
            machine,
            inputs,
            values,
            places: plain
                .states()
                .flat_map(|state| varied.iter().map(move |&input| (state, input)))
                .collect(),
            access: plain
                .access_words()
                .iter()
                .map(|word| spell(word.as_deref().unwrap_or_default()))
                .collect(),
            identifiers: plain.states().map(identifiers).collect(),
            bounds: inputs.algebras().iter().enumerate().map(bounds).collect(),
        }
    }

    fn state_after(&self, word: &[Letter]) -> StateId {
        word.iter().fold(self.machine.initial, |state, &letter| {
            self.machine.step(self.inputs, state, letter).to
        })
    }

    fn through(&self, state: StateId, letters: &[Letter]) -> Word {
        [&self.access[state.index()], letters].concat()
    }

    /// The word with each ending that shows where it has led.
    fn identified(&self, word: Word) -> impl Iterator<Item = Word> {
        self.identifiers[self.state_after(&word).index()]
            .iter()
            .map(move |ending| [&word[..], ending].concat())
    }

    /// The word with one of those endings.
    fn ended(&self, word: Word, choice: usize) -> Word {
        let endings = &self.identifiers[self.state_after(&word).index()];
        [&word[..], &endings[choice % endings.len()]].concat()
    }

    /// The first and last values of each range of one state's guards on one input.
    fn ends(&self, (state, input): (StateId, usize)) -> Vec<Letter> {
        let (algebra, branches) =
            (&self.inputs.algebras()[input], &self.machine.states[state.index()][input]);
        let ends = branches
            .iter()
            .flat_map(|branch| runs(algebra, &branch.guard).take(TUNING.ranges).flatten());
        ends.map(|end| self.inputs.letter(input, end)).collect()
    }

    /// A bound that is a little off, or that holds for one argument only where another has certain values.
    fn own_bounds(&self) -> impl Iterator<Item = Word> {
        self.places.iter().flat_map(move |&(state, input)| {
            let (algebra, mut letters) =
                (&self.inputs.algebras()[input], self.ends((state, input)));
            for guard in
                self.machine.states[state.index()][input].iter().map(|branch| &branch.guard)
            {
                let bounds = fields::bounds(algebra, guard);
                for base in [Pick::Least, Pick::Greatest, scattered(1)]
                    .into_iter()
                    .filter_map(|it| algebra.witness(guard, it))
                {
                    for position in 0..fields::of_letter(algebra, base).len() {
                        let moved = bounds.iter().take(TUNING.ranges).filter_map(|&bound| {
                            fields::changed(algebra, base, [(position, bound.into())])
                        });
                        letters.extend(moved.map(|it| self.inputs.letter(input, it)));
                    }
                }
            }
            distinct(letters)
                .into_iter()
                .flat_map(move |letter| self.identified(self.through(state, &[letter])))
        })
    }

    /// A range around a value that systems single out, or at the bound of another state. Every place gets its
    /// likeliest values first.
    fn notable(&self) -> impl Iterator<Item = Word> {
        let lists =
            Vec::from_iter(self.inputs.algebras().iter().enumerate().map(|(input, algebra)| {
                let bounds = self.bounds[input]
                    .iter()
                    .filter_map(|&bound| algebra.letter_from_json(&bound.into()).ok());
                distinct(
                    self.values.notable(input).iter().copied().chain(bounds.take(TUNING.ranges)),
                )
            }));
        let (size, longest) =
            (TUNING.values_in_a_test, lists.iter().map(Vec::len).max().unwrap_or(0));
        (0..longest.div_ceil(size)).flat_map(move |round| {
            let tests = |&(state, input): &(StateId, usize)| {
                let values = lists[input].chunks(size).nth(round).unwrap_or_default();
                let letters =
                    Vec::from_iter(values.iter().map(|&it| self.inputs.letter(input, it)));
                let runs = letters
                    .split_inclusive(|&it| self.machine.step(self.inputs, state, it).to != state);
                Vec::from_iter(runs.map(|run| self.ended(self.through(state, run), round)))
            };
            Vec::from_iter(self.places.iter().flat_map(tests))
        })
    }

    /// A state that differs from a known one only in where a bound lies: each transition, and then each end
    /// of its target's guards.
    fn twins(&self) -> impl Iterator<Item = Word> {
        self.machine.branches().flat_map(move |(state, input, branch)| {
            let first = self.inputs.algebras()[input]
                .witness(&branch.guard, scattered(2))
                .map(|it| self.inputs.letter(input, it));
            let places = self.places.iter().filter(|place| place.0 == branch.transition.to);
            let seconds = places.flat_map(|&place| self.ends(place)).enumerate();
            seconds.filter_map(move |(choice, second)| {
                Some(self.ended(self.through(state, &[first?, second]), choice))
            })
        })
    }

    /// A range that nothing hints at.
    fn probe(&self, rng: &mut Rng) -> Option<Word> {
        let &(state, input) = self.places.choose(rng)?;
        let word = self.through(state, &[self.draw(state, input, rng)?]);
        Some(self.ended(word, rng.random::<u32>() as usize))
    }

    /// The same at less cost for each value, and states that only certain values lead to.
    fn walk(&self, rng: &mut Rng) -> Option<Word> {
        let mut state = StateId::new(rng.random_range(0..self.access.len()));
        let mut word = self.through(state, &[]);
        loop {
            let input = if rng.random() {
                self.places.choose(rng)?.1
            } else {
                rng.random_range(0..self.bounds.len())
            };
            word.push(self.draw(state, input, rng)?);
            state = self.machine.step(self.inputs, state, word[word.len() - 1]).to;
            if rng.random_ratio(1, TUNING.walk_steps) {
                return Some(self.ended(word, rng.random::<u32>() as usize));
            }
        }
    }

    /// A system that remembers a value: a few steps that all carry the same one, where they can.
    fn echo(&self, rng: &mut Rng) -> Option<Word> {
        let &(state, input) = self.places.choose(rng)?;
        let first = self.draw(state, input, rng)?;
        let value: Value =
            fields::of_letter(&self.inputs.algebras()[input], self.inputs.split(first).1)
                .choose(rng)?
                .clone();
        let mut word = self.through(state, &[first]);
        for _ in 0..rng.random_range(1..=4) {
            let input = if rng.random_ratio(2, 3) {
                self.places.choose(rng)?.1
            } else {
                rng.random_range(0..self.bounds.len())
            };
            let (algebra, base) =
                (&self.inputs.algebras()[input], self.draw(self.state_after(&word), input, rng)?);
            let values = self.inputs.split(base).1;
            let position = rng.random_range(0..fields::of_letter(algebra, values).len().max(1));
            word.push(
                fields::changed(algebra, values, [(position, value.clone())])
                    .map_or(base, |it| self.inputs.letter(input, it)),
            );
        }
        Some(self.ended(word, rng.random::<u32>() as usize))
    }

    /// Any value, a notable one or one of a guard of the state's, and as often as not with one field changed.
    fn draw(&self, state: StateId, input: usize, rng: &mut Rng) -> Option<Letter> {
        let algebra = &self.inputs.algebras()[input];
        let mut letter = match rng.random_range(0..8) {
            0 => *self.values.notable(input).choose(rng)?,
            1..4 => {
                let (branch, anywhere) = (
                    self.machine.states[state.index()][input].choose(rng)?,
                    Pick::Random(rng.random()),
                );
                algebra.witness(
                    &branch.guard,
                    *[Pick::Least, Pick::Greatest, anywhere, anywhere].choose(rng)?,
                )?
            }
            _ => algebra.witness(&algebra.top(), Pick::Random(rng.random()))?,
        };
        let count = fields::of_letter(algebra, letter).len();
        for position in 0..count {
            // A field that cannot take the value keeps its own.
            if rng.random_ratio(2, 5) {
                let bound =
                    self.bounds[input].choose(rng).filter(|_| count > 1 && rng.random()).copied();
                let value =
                    bound.map_or_else(|| self.values.for_field(input, position, rng), Value::from);
                letter = fields::changed(algebra, letter, [(position, value)]).unwrap_or(letter);
            }
        }
        Some(self.inputs.letter(input, letter))
    }
}
