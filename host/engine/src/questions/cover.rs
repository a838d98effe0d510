//! A small suite of words that between them take every transition.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use surmise_sdk::{Letter, Mealy, StateId, Word};

struct Tuning {
    /// A word takes on nothing new past this length, so that a failing one can still be read.
    length: usize,
    /// How many states a word searches for an untaken transition, before it ends and leaves that to another.
    states_searched: usize,
}

const TUNING: Tuning = Tuning { length: 40, states_searched: 64 };

/// Takes each transition that is `wanted`, unless no word of at most `longest` inputs can.
pub(super) fn suite(
    machine: &Mealy,
    wanted: impl Fn(StateId, Letter) -> bool,
    longest: usize,
) -> Vec<Word> {
    // Loops come off the end first, while the word is there.
    let inputs_of = |state| {
        let mut inputs = Vec::from_iter(machine.inputs().filter(|&input| wanted(state, input)));
        inputs.reverse();
        inputs.sort_by_key(|&input| machine.step(state, input).to == state);
        inputs
    };
    let mut tour = Tour { machine, untaken: machine.states().map(inputs_of).collect() };
    let accesses = machine.states().zip(machine.access_words());
    let mut accesses =
        Vec::from_iter(accesses.filter_map(|(state, access)| Some((access?, state))));
    accesses.retain(|(access, _)| access.len() < longest);
    // The way to a deep state takes transitions of the shallow ones.
    accesses.sort_by_key(|(access, _)| std::cmp::Reverse(access.len()));
    let mut words = Vec::new();
    for (access, state) in accesses {
        while !tour.untaken[state.index()].is_empty() {
            words.push(tour.word(&access, TUNING.length.max(2 * access.len()).min(longest)));
        }
    }
    words.sort_by_key(Vec::len);
    words
}

struct Tour<'a> {
    machine: &'a Mealy,
    /// For each state.
    untaken: Vec<Vec<Letter>>,
}

impl Tour<'_> {
    fn word(&mut self, access: &[Letter], longest: usize) -> Word {
        let (mut word, mut state, mut way) =
            (Word::new(), self.machine.initial(), Some(access.to_vec()));
        while let Some(inputs) = way {
            for input in inputs {
                self.untaken[state.index()].retain(|&other| other != input);
                word.push(input);
                state = self.machine.step(state, input).to;
            }
            way = self.onward(state).filter(|way| word.len() + way.len() <= longest);
        }
        word
    }

    /// A shortest way through an untaken transition.
    fn onward(&self, start: StateId) -> Option<Word> {
        let (mut ways, mut queue) = (FxHashMap::default(), VecDeque::from([start]));
        for _ in 0..TUNING.states_searched {
            let mut state = queue.pop_front()?;
            if let Some(&input) = self.untaken[state.index()].last() {
                let mut way = vec![input];
                while let Some(&(before, input)) = ways.get(&state) {
                    way.push(input);
                    state = before;
                }
                way.reverse();
                return Some(way);
            }
            for (input, step) in self.machine.inputs().zip(self.machine.row(state)) {
                if step.to != start && !ways.contains_key(&step.to) {
                    ways.insert(step.to, (state, input));
                    queue.push_back(step.to);
                }
            }
        }
        None
    }
}
