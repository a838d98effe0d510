//! Mealy machines whose inputs carry arguments, and whose transitions have guards on them.
//!
//! Every algorithm takes a machine that passes [`SymbolicMealy::check`], and returns one that does.

mod compare;
mod inputs;

use indexmap::IndexMap;

pub use self::inputs::Inputs;
use crate::mealy::Transition;
use crate::sfa::check_partition;
use crate::{Algebra, Letter, Mealy, Output, StateId};

/// What a state does on those letters of one input that a guard holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch<P> {
    /// A predicate of the input's algebra.
    pub guard: P,
    /// The output and the state entered.
    pub transition: Transition,
}

/// A symbolic Mealy machine with guards of type `P`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolicMealy<P> {
    /// The state that every word starts from.
    pub initial: StateId,
    /// For each state, and in it for each input, branches whose guards partition the input's algebra.
    pub states: Vec<Vec<Vec<Branch<P>>>>,
}

impl<P: Clone> Branch<P> {
    /// Takes `transition` on the letters that `guard` holds.
    pub fn new(guard: P, transition: Transition) -> Self {
        Self { guard, transition }
    }

    /// One branch for each transition, leaving out those that hold no letter.
    pub fn merged<A: Algebra<Predicate = P>>(
        algebra: &A,
        branches: impl IntoIterator<Item = Self>,
    ) -> Vec<Self> {
        let mut guards = IndexMap::<Transition, P>::new();
        for Self { guard, transition } in branches {
            let slot = guards.entry(transition);
            slot.and_modify(|known| *known = algebra.or(known, &guard)).or_insert(guard);
        }
        let taken = guards.into_iter().filter(|(_, guard)| !algebra.is_empty(guard));
        taken.map(|(transition, guard)| Self { guard, transition }).collect()
    }
}

impl<P> SymbolicMealy<P> {
    /// A machine of these [`states`](Self::states), which is not checked.
    pub fn new(initial: StateId, states: Vec<Vec<Vec<Branch<P>>>>) -> Self {
        Self { initial, states }
    }

    /// Every branch, with its state and its input.
    pub fn branches(&self) -> impl Iterator<Item = (StateId, usize, &Branch<P>)> {
        self.states.iter().enumerate().flat_map(|(state, row)| {
            let of_input = move |(input, branches)| {
                <&Vec<_>>::into_iter(branches).map(move |it| (StateId::new(state), input, it))
            };
            row.iter().enumerate().flat_map(of_input)
        })
    }

    /// Checks that every state named exists, and that each state's guards partition each input's algebra.
    /// An error calls an input by `name`.
    pub fn check<A>(&self, inputs: &Inputs<A>, name: impl Fn(usize) -> String) -> Result<(), String>
    where
        A: Algebra<Letter = Letter, Predicate = P>,
    {
        let targets = self.branches().map(|(_, _, branch)| branch.transition.to);
        targets.fold(self.initial, StateId::max).check_among(self.states.len())?;
        for (state, row) in self.states.iter().enumerate() {
            let count = inputs.algebras().len();
            if row.len() != count {
                return Err(format!("state {state} has {} inputs, and not {count}", row.len()));
            }
            for (input, (branches, algebra)) in row.iter().zip(inputs.algebras()).enumerate() {
                check_partition(algebra, branches.iter().map(|branch| &branch.guard))
                    .map_err(|fault| format!("for {}, state {state} has {fault}", name(input)))?;
            }
        }
        Ok(())
    }

    /// What `state` does on `letter`.
    pub fn step<A>(&self, inputs: &Inputs<A>, state: StateId, letter: Letter) -> Transition
    where
        A: Algebra<Letter = Letter, Predicate = P>,
    {
        let (input, arguments) = inputs.split(letter);
        let (last, others) =
            self.states[state.index()][input].split_last().expect("the machine is complete");
        let holds =
            |branch: &&Branch<P>| inputs.algebras()[input].contains(&branch.guard, &arguments);
        others.iter().find(holds).unwrap_or(last).transition
    }

    /// The outputs that `word` gives from the initial state.
    pub fn run<A>(&self, inputs: &Inputs<A>, word: &[Letter]) -> Vec<Output>
    where
        A: Algebra<Letter = Letter, Predicate = P>,
    {
        let step = |state: &mut StateId, &letter: &Letter| {
            let Transition { to, output } = self.step(inputs, *state, letter);
            *state = to;
            Some(output)
        };
        word.iter().scan(self.initial, step).collect()
    }

    /// The plain machine, with the same states, whose input `i` is `letters[i]`. There must be some.
    pub fn over<A>(&self, inputs: &Inputs<A>, letters: &[Letter]) -> Mealy
    where
        A: Algebra<Letter = Letter, Predicate = P>,
    {
        let states = (0..self.states.len()).map(StateId::new);
        let row = |state| letters.iter().map(move |&letter| self.step(inputs, state, letter));
        Mealy::new(letters.len(), self.initial, states.flat_map(row).collect())
            .expect("the machine is complete, and there are letters")
    }

    /// The guards on one input, in all states.
    pub fn guards(&self, input: usize) -> impl Iterator<Item = &P> {
        self.states.iter().flat_map(move |row| &row[input]).map(|branch| &branch.guard)
    }
}
