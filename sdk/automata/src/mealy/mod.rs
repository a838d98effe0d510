//! Mealy machines.
//!
//! Invariant: a machine is complete and deterministic, and every state it names exists.

mod difference;
mod minimise;
mod separators;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::{Letter, Output, StateId, Word};

pub use separators::Separators;

/// What a state does on one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Transition {
    /// The state entered.
    pub to: StateId,
    /// The output given.
    pub output: Output,
}

impl Transition {
    /// Stands where nothing is known of what `state` does on an input. It loops, so it adds no state.
    pub fn unknown(state: StateId) -> Self {
        Self { to: state, output: Output::UNKNOWN }
    }

    /// Whether its output is known. Nothing is known of what follows one that is not.
    #[inline]
    pub fn is_known(&self) -> bool {
        self.output != Output::UNKNOWN
    }
}

/// A Mealy machine over the inputs `0..inputs`, whose outputs are handles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mealy {
    inputs: usize,
    initial: StateId,
    table: Vec<Transition>,
}

impl Mealy {
    /// Builds a machine from its table, which holds one row of `inputs` transitions a state.
    pub fn new(inputs: usize, initial: StateId, table: Vec<Transition>) -> Result<Self, String> {
        if inputs == 0 || table.is_empty() || !table.len().is_multiple_of(inputs) {
            return Err(format!(
                "{} transitions do not make whole rows of {inputs} inputs",
                table.len()
            ));
        }
        let states = table.len() / inputs;
        let last = StateId::new(states - 1);
        // With no early exit, this is vectorised.
        if table.iter().fold(initial > last, |stray, step| stray | (step.to > last)) {
            table.iter().map(|step| step.to).fold(initial, StateId::max).check_among(states)?;
        }
        Ok(Self { inputs, initial, table })
    }

    /// The number of inputs.
    pub fn input_count(&self) -> usize {
        self.inputs
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.table.len() / self.inputs
    }

    /// The inputs, in order.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Letter> + Clone + use<> {
        (0..self.inputs).map(Letter::new)
    }

    /// The states, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.state_count()).map(StateId::new)
    }

    /// The state that every word starts from.
    pub fn initial(&self) -> StateId {
        self.initial
    }

    /// Every transition, row by row.
    pub fn table(&self) -> &[Transition] {
        &self.table
    }

    /// The same, without a copy.
    #[doc(hidden)]
    pub fn into_table(self) -> Vec<Transition> {
        self.table
    }

    /// The transitions of one state, by input.
    #[inline]
    pub fn row(&self, state: StateId) -> &[Transition] {
        &self.table[state.index() * self.inputs..][..self.inputs]
    }

    /// What `state` does on `input`.
    #[inline]
    pub fn step(&self, state: StateId, input: Letter) -> Transition {
        self.row(state)[input.index()]
    }

    /// The transitions that `word` takes from `state`.
    pub fn walk(&self, mut state: StateId, word: &[Letter]) -> impl Iterator<Item = Transition> {
        word.iter().map(move |&input| {
            let transition = self.step(state, input);
            state = transition.to;
            transition
        })
    }

    /// The outputs that `word` gives from the initial state.
    pub fn run(&self, word: &[Letter]) -> Vec<Output> {
        self.walk(self.initial, word).map(|transition| transition.output).collect()
    }

    /// A shortest word to each state, or `None` where no word leads.
    pub fn access_words(&self) -> Vec<Option<Word>> {
        let mut words = vec![None; self.state_count()];
        words[self.initial.index()] = Some(Word::new());
        let mut queue = std::collections::VecDeque::from([self.initial]);
        while let Some(state) = queue.pop_front() {
            for (input, step) in self.inputs().zip(self.row(state)) {
                if words[step.to.index()].is_none() {
                    words[step.to.index()] =
                        words[state.index()].as_ref().map(|word| [word, &[input][..]].concat());
                    queue.push_back(step.to);
                }
            }
        }
        words
    }
}

/// A Mealy machine with the names of its inputs and outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedMealy {
    /// The machine, whose handles index the two lists.
    pub machine: Mealy,
    /// The distinct name of each input.
    pub inputs: Vec<String>,
    /// The distinct name of each output.
    pub outputs: Vec<String>,
}
