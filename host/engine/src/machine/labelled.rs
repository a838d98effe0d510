//! A hypothesis of any kind, seen as one labelled machine: each step yields a label. A system that
//! answers at each step gives all the labels of a word, and one that answers for the word gives the last.
//!
//! Invariant: it is complete and deterministic over the run's symbols, whatever plugin made it.

use rustc_hash::{FxHashMap, FxHashSet};
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::{
    Algebra, Alphabet, DynAlgebra, Error, Guard, Hypothesis, Letter, Mealy, Output, Pick, Result,
    Sfa, StateId, Word,
};

use super::cover;
use super::symbols::Symbols;

#[derive(Clone)]
pub(crate) struct Labelled {
    hypothesis: Hypothesis,
    algebra: Option<DynAlgebra>,
}

/// The kinds that have algorithms and file formats of their own.
pub(super) enum View<'a> {
    Mealy(&'a Mealy),
    Acceptor(&'a Sfa<Guard>, &'a DynAlgebra),
}

impl Labelled {
    pub(crate) fn new(hypothesis: Hypothesis, symbols: &Symbols) -> Result<Self> {
        match (&hypothesis, &symbols.alphabet) {
            (Hypothesis::Sfa(sfa), Alphabet::Symbolic(algebra)) => sfa.check(algebra),
            (Hypothesis::Mealy(machine), &Alphabet::Inputs(inputs)) => {
                check_mealy(machine, inputs, symbols.outputs().len())
            }
            _ => Err("its automaton is of the wrong kind for the system".into()),
        }
        .map_err(Error::failed)?;
        Ok(Self { hypothesis, algebra: symbols.algebra().cloned() })
    }

    /// A model of the user's, which may have outputs that stand for "unknown".
    pub(super) fn vouched(hypothesis: Hypothesis, symbols: &Symbols) -> Self {
        Self { hypothesis, algebra: symbols.algebra().cloned() }
    }

    pub(super) fn view(&self) -> View<'_> {
        match (&self.hypothesis, &self.algebra) {
            (Hypothesis::Mealy(machine), _) => View::Mealy(machine),
            (Hypothesis::Sfa(sfa), Some(algebra)) => View::Acceptor(sfa, algebra),
            (Hypothesis::Sfa(_), None) => unreachable!("an acceptor is made with its algebra"),
        }
    }

    fn with(&self, hypothesis: Hypothesis) -> Self {
        Self { hypothesis, algebra: self.algebra.clone() }
    }

    /// As plugins know it.
    pub(crate) fn hypothesis(&self) -> &Hypothesis {
        &self.hypothesis
    }

    /// Its table, if its letters are listed.
    pub(crate) fn listed(&self) -> Option<&Mealy> {
        match self.view() {
            View::Mealy(machine) => Some(machine),
            View::Acceptor(..) => None,
        }
    }

    /// Its guards and their algebra, if its letters are symbolic.
    pub(crate) fn symbolic(&self) -> Option<(&Sfa<Guard>, &DynAlgebra)> {
        match self.view() {
            View::Mealy(_) => None,
            View::Acceptor(sfa, algebra) => Some((sfa, algebra)),
        }
    }

    pub(crate) fn state_count(&self) -> usize {
        self.hypothesis.state_count()
    }

    pub(crate) fn transition_count(&self) -> usize {
        match self.view() {
            View::Mealy(machine) => machine.table().len(),
            View::Acceptor(sfa, _) => sfa.states.iter().map(|state| state.edges.len()).sum(),
        }
    }

    /// The outputs on its transitions.
    pub(crate) fn step_outputs(&self) -> FxHashSet<Output> {
        self.listed().iter().flat_map(|machine| machine.table()).map(|step| step.output).collect()
    }

    /// The initial state, and the label of the empty word: `UNKNOWN` if it has none.
    pub(crate) fn start(&self) -> (StateId, Output) {
        match self.view() {
            View::Mealy(machine) => (machine.initial(), Output::UNKNOWN),
            View::Acceptor(sfa, _) => verdict(sfa, sfa.initial),
        }
    }

    /// Takes a state and a letter to the next state and the label. It remembers what guards have said.
    pub(crate) fn stepper(&self) -> impl FnMut(StateId, Letter) -> (StateId, Output) {
        let (view, mut targets) = (self.view(), FxHashMap::default());
        move |state, letter| match view {
            View::Mealy(machine) => {
                let step = machine.step(state, letter);
                (step.to, step.output)
            }
            View::Acceptor(sfa, algebra) => {
                let step = || sfa.step(algebra, state, &letter).unwrap_or(state);
                verdict(sfa, *targets.entry((state, letter)).or_insert_with(step))
            }
        }
    }

    pub(crate) fn answer(&self, word: &[Letter]) -> Vec<Output> {
        match self.view() {
            View::Mealy(machine) => machine.run(word),
            View::Acceptor(sfa, algebra) => vec![sfa.accepts(algebra, word).into()],
        }
    }

    /// A shortest word on which two machines of one run differ.
    pub(crate) fn shortest_difference(&self, other: &Self) -> Option<Word> {
        match (self.view(), other.view()) {
            (View::Mealy(ours), View::Mealy(theirs)) => ours.shortest_difference(theirs),
            (View::Acceptor(ours, algebra), View::Acceptor(theirs, _)) => {
                ours.shortest_difference(theirs, algebra, || Pick::Least)
            }
            _ => unreachable!("a run has machines of one kind"),
        }
    }

    /// With states numbered breadth first.
    pub(crate) fn minimised(&self) -> Self {
        self.with(match self.view() {
            View::Mealy(machine) => Hypothesis::Mealy(machine.minimised()),
            View::Acceptor(sfa, algebra) => Hypothesis::Sfa(sfa.minimised(algebra)),
        })
    }

    /// The smallest machine that agrees with this one on words of up to `length` letters.
    pub(crate) fn cover(&self, length: usize) -> Self {
        self.with(match self.minimised().view() {
            View::Mealy(machine) => Hypothesis::Mealy(cover::mealy(machine, length)),
            View::Acceptor(sfa, algebra) => Hypothesis::Sfa(cover::acceptor(sfa, algebra, length)),
        })
    }

    /// A copy in an algebra of its own, if it has one. Spelling a machine out gives letters their handles,
    /// which a run that is still going on would notice.
    pub(crate) fn detached(
        &self,
        build: impl FnOnce(&serde_json::Value) -> Result<DynAlgebra>,
    ) -> Result<Option<Self>> {
        let View::Acceptor(sfa, shared) = self.view() else { return Ok(None) };
        let own = build(&shared.config())?;
        let mut states = Vec::new();
        for state in &sfa.states {
            let mut edges = Vec::new();
            for edge in &state.edges {
                let guard = own.predicate_from_json(&shared.predicate_to_json(&edge.guard));
                edges.push(Edge { guard: guard.map_err(Error::failed)?, to: edge.to });
            }
            states.push(State { accepting: state.accepting, edges });
        }
        let hypothesis = Hypothesis::Sfa(Sfa { initial: sfa.initial, states });
        Ok(Some(Self { hypothesis, algebra: Some(own) }))
    }
}

fn verdict(sfa: &Sfa<Guard>, state: StateId) -> (StateId, Output) {
    (state, sfa.states[state.index()].accepting.into())
}

fn check_mealy(machine: &Mealy, inputs: usize, outputs: usize) -> Result<(), String> {
    let used = || machine.table().iter().map(|transition| transition.output.0);
    if machine.input_count() != inputs {
        let own = machine.input_count();
        Err(format!("its machine has {own} inputs, and the system has {inputs}"))
    } else if used().fold(false, |stray, output| stray | (output >= outputs as u32)) {
        let highest = used().fold(0, u32::max);
        Err(format!("its machine has output {highest}, which the teacher never gave"))
    } else {
        Ok(())
    }
}
