//! A hypothesis of any kind, seen as one labelled machine: each step yields a label. A system that
//! answers at each step gives all the labels of a word, and one that answers for the word gives the last.
//!
//! Invariant: it is complete and deterministic over the run's symbols, whatever plugin made it.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use surmise_sdk::automata::sfa::Translation;
use surmise_sdk::automata::symbolic_mealy::Branch;
use surmise_sdk::{
    Algebra, Arguments, Automaton, DynAlgebra, Error, Guard, Labeller, Letter, Mealy, Output, Pick,
    Result, Sfa, StateId, SymbolicMealy, Word,
};

use super::cover;
use super::symbols::Symbols;

#[derive(Clone)]
pub(crate) struct Labelled {
    automaton: Automaton,
    algebra: Option<DynAlgebra>,
    arguments: Option<Arguments>,
}

/// The kinds that have algorithms and file formats of their own.
#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    Mealy(&'a Mealy),
    SymbolicMealy(&'a SymbolicMealy<Guard>, &'a Arguments),
    Acceptor(&'a Sfa<Guard>, &'a DynAlgebra),
    Labeller(&'a Labeller<Guard>, &'a DynAlgebra),
}

impl Labelled {
    pub(crate) fn new(automaton: Automaton, symbols: &Symbols) -> Result<Self> {
        if automaton.kind() != symbols.kind() {
            return Err(Error::failed("its automaton is of the wrong kind for the system"));
        }
        let (machine, known) = (Self::vouched(automaton, symbols), symbols.outputs().len());
        match machine.view() {
            View::Mealy(it) if it.input_count() != symbols.inputs().len() => Err(format!(
                "its machine has {} inputs, and the system has {}",
                it.input_count(),
                symbols.inputs().len()
            )),
            View::Mealy(it) => check_outputs(it.table().iter().map(|step| step.output), known),
            View::SymbolicMealy(it, arguments) => it
                .check(arguments.inputs(), |input| format!("{:?}", symbols.inputs()[input]))
                .and_then(|()| check_outputs(machine.step_outputs().into_iter(), known)),
            View::Acceptor(sfa, algebra) => sfa.check(algebra),
            View::Labeller(it, algebra) => {
                it.sfa().check(algebra).and(check_outputs(it.labels().iter().copied(), known))
            }
        }
        .map_err(Error::failed)?;
        Ok(machine)
    }

    /// A model of the user's or a mined one, which may have unknown outputs. A partial acceptor is a labeller.
    pub(crate) fn vouched(automaton: Automaton, symbols: &Symbols) -> Self {
        Self {
            automaton,
            algebra: symbols.algebra().cloned(),
            arguments: symbols.arguments.clone(),
        }
    }

    pub(crate) fn view(&self) -> View<'_> {
        match (&self.automaton, &self.algebra, &self.arguments) {
            (Automaton::Mealy(machine), ..) => View::Mealy(machine),
            (Automaton::SymbolicMealy(it), _, Some(arguments)) => {
                View::SymbolicMealy(it, arguments)
            }
            (Automaton::Acceptor(sfa), Some(algebra), _) => View::Acceptor(sfa, algebra),
            (Automaton::Labeller(labeller), Some(algebra), _) => View::Labeller(labeller, algebra),
            _ => unreachable!("a machine is made with the symbols of its kind"),
        }
    }

    fn with(&self, automaton: Automaton) -> Self {
        Self { automaton, algebra: self.algebra.clone(), arguments: self.arguments.clone() }
    }

    /// As plugins know it.
    pub(crate) fn automaton(&self) -> Automaton {
        self.automaton.clone()
    }

    /// Its table, if its letters are listed.
    pub(crate) fn listed(&self) -> Option<&Mealy> {
        match self.view() {
            View::Mealy(machine) => Some(machine),
            _ => None,
        }
    }

    /// As a labeller, if it answers whole words.
    pub(crate) fn as_labeller(&self) -> Option<(Labeller<Guard>, &DynAlgebra)> {
        match self.view() {
            View::Acceptor(sfa, algebra) => Some((sfa.clone().into(), algebra)),
            View::Labeller(labeller, algebra) => Some((labeller.clone(), algebra)),
            View::Mealy(_) | View::SymbolicMealy(..) => None,
        }
    }

    pub(crate) fn state_count(&self) -> usize {
        self.automaton.state_count()
    }

    pub(crate) fn transition_count(&self) -> usize {
        let edges = |sfa: &Sfa<Guard>| sfa.states.iter().map(|state| state.edges.len()).sum();
        match self.view() {
            View::Mealy(machine) => machine.table().len(),
            View::SymbolicMealy(machine, _) => machine.branches().count(),
            View::Acceptor(sfa, _) => edges(sfa),
            View::Labeller(labeller, _) => edges(labeller.sfa()),
        }
    }

    /// The outputs on its transitions.
    pub(crate) fn step_outputs(&self) -> FxHashSet<Output> {
        match self.view() {
            View::Mealy(machine) => machine
                .table()
                .iter()
                .filter(|step| step.is_known())
                .map(|step| step.output)
                .collect(),
            View::SymbolicMealy(it, _) => {
                it.branches().map(|(.., it)| it.transition.output).collect()
            }
            View::Acceptor(..) | View::Labeller(..) => FxHashSet::default(),
        }
    }

    /// The initial state, and the label of the empty word: `UNKNOWN` if it has none.
    pub(crate) fn start(&self) -> (StateId, Output) {
        match self.view() {
            View::Mealy(machine) => (machine.initial(), Output::UNKNOWN),
            View::SymbolicMealy(machine, _) => (machine.initial, Output::UNKNOWN),
            View::Acceptor(sfa, _) => {
                (sfa.initial, sfa.states[sfa.initial.index()].accepting.into())
            }
            View::Labeller(it, _) => (it.sfa().initial, it.labels()[it.sfa().initial.index()]),
        }
    }

    /// Takes a state and a letter to the next state and the label. It remembers what guards have said.
    pub(crate) fn stepper(&self) -> impl FnMut(StateId, Letter) -> (StateId, Output) {
        let (view, mut known) = (self.view(), FxHashMap::default());
        move |state, letter| match view {
            View::Mealy(_) => view.step(state, letter),
            _ => *known.entry((state, letter)).or_insert_with(|| view.step(state, letter)),
        }
    }

    /// All that follows an unknown output is unknown.
    pub(crate) fn answer(&self, word: &[Letter]) -> Vec<Output> {
        match self.view() {
            View::Mealy(machine) => {
                let known = machine.walk(machine.initial(), word).take_while(|it| it.is_known());
                let mut outputs = Vec::with_capacity(word.len());
                outputs.extend(known.map(|step| step.output));
                outputs.resize(word.len(), Output::UNKNOWN);
                outputs
            }
            View::SymbolicMealy(machine, arguments) => machine.run(arguments.inputs(), word),
            View::Acceptor(sfa, algebra) => vec![sfa.accepts(algebra, word).into()],
            View::Labeller(labeller, algebra) => vec![labeller.label(algebra, word)],
        }
    }

    /// A shortest word whose last step is unknown, if it is a Mealy machine.
    pub(crate) fn first_unknown(&self) -> Option<Word> {
        let machine = self.listed()?;
        let gaps = machine.states().zip(machine.access_words()).filter_map(|(state, access)| {
            let input = machine.row(state).iter().position(|step| !step.is_known())?;
            Some([access?, vec![Letter::new(input)]].concat())
        });
        gaps.min_by_key(Vec::len)
    }

    /// A shortest word on which two machines of one run differ.
    pub(crate) fn shortest_difference(&self, other: &Self) -> Option<Word> {
        let least = || Pick::Least;
        match (self.view(), other.view()) {
            (View::Mealy(ours), View::Mealy(theirs)) => ours.shortest_difference(theirs),
            (View::SymbolicMealy(ours, arguments), View::SymbolicMealy(theirs, _)) => {
                ours.shortest_difference(theirs, arguments.inputs(), least)
            }
            (View::Acceptor(ours, algebra), View::Acceptor(theirs, _)) => {
                ours.shortest_difference(theirs, algebra, least)
            }
            (View::Labeller(ours, algebra), View::Labeller(theirs, _)) => {
                ours.shortest_difference(theirs, algebra, least)
            }
            _ => unreachable!("a run has machines of one kind"),
        }
    }

    /// With states numbered breadth first.
    pub(crate) fn minimised(&self) -> Self {
        self.with(match self.view() {
            View::Mealy(machine) => Automaton::Mealy(machine.minimised()),
            View::SymbolicMealy(it, arguments) => {
                Automaton::SymbolicMealy(it.minimised(arguments.inputs()))
            }
            View::Acceptor(sfa, algebra) => Automaton::Acceptor(sfa.minimised(algebra)),
            View::Labeller(labeller, algebra) => Automaton::Labeller(labeller.minimised(algebra)),
        })
    }

    /// The smallest machine that agrees with this one on words of up to `length` letters.
    pub(crate) fn cover(&self, length: usize) -> Self {
        let redirected = match self.minimised().view() {
            View::Mealy(machine) => Automaton::Mealy(cover::mealy(machine, length)),
            View::SymbolicMealy(it, arguments) => {
                Automaton::SymbolicMealy(cover::symbolic_mealy(it, arguments.inputs(), length))
            }
            View::Acceptor(sfa, algebra) => {
                Automaton::Acceptor(cover::labeller(&sfa.clone().into(), algebra, length))
            }
            View::Labeller(it, algebra) => relabelled(cover::labeller(it, algebra, length), it),
        };
        self.with(redirected).minimised()
    }

    /// A copy in algebras of its own, if it has any. Spelling a machine out gives letters their handles,
    /// which a run that is still going on would notice.
    pub(crate) fn detached(
        &self,
        symbols: &Symbols,
        build: impl Fn(&Value) -> Result<DynAlgebra>,
    ) -> Result<Option<Self>> {
        let unreadable = || Error::failed("the algebra cannot read its own guards");
        let copy = |sfa, shared: &DynAlgebra| {
            let own = build(&shared.config())?;
            Ok::<_, Error>((
                Translation::new(shared, &own).copy(sfa).ok_or_else(unreadable)?,
                Some(own),
            ))
        };
        let (automaton, algebra, arguments) = match self.view() {
            View::Mealy(_) => return Ok(None),
            View::SymbolicMealy(machine, shared) => {
                let own = Arguments::new(&symbols.input_names(), shared.table(), &build)?;
                let mut copy = machine.clone();
                let algebras = shared.inputs().algebras().iter().zip(own.inputs().algebras());
                for row in &mut copy.states {
                    for (branches, (from, to)) in row.iter_mut().zip(algebras.clone()) {
                        for Branch { guard, .. } in branches {
                            let json = from.predicate_to_json(guard);
                            *guard = to.predicate_from_json(&json).map_err(Error::failed)?;
                        }
                    }
                }
                (Automaton::SymbolicMealy(copy), None, Some(own))
            }
            View::Acceptor(sfa, shared) => {
                copy(sfa, shared).map(|(sfa, own)| (Automaton::Acceptor(sfa), own, None))?
            }
            View::Labeller(it, shared) => {
                copy(it.sfa(), shared).map(|(sfa, own)| (relabelled(sfa, it), own, None))?
            }
        };
        Ok(Some(Self { automaton, algebra, arguments }))
    }
}

impl View<'_> {
    #[inline]
    fn step(self, state: StateId, letter: Letter) -> (StateId, Output) {
        let target = |sfa: &Sfa<Guard>, algebra| sfa.step(algebra, state, &letter).unwrap_or(state);
        let transition = match self {
            Self::Mealy(machine) => machine.step(state, letter),
            Self::SymbolicMealy(machine, arguments) => {
                machine.step(arguments.inputs(), state, letter)
            }
            Self::Acceptor(sfa, algebra) => {
                let to = target(sfa, algebra);
                return (to, sfa.states[to.index()].accepting.into());
            }
            Self::Labeller(labeller, algebra) => {
                let to = target(labeller.sfa(), algebra);
                return (to, labeller.labels()[to.index()]);
            }
        };
        (transition.to, transition.output)
    }
}

/// `sfa` has the states of `like`, and gets their labels.
fn relabelled(sfa: Sfa<Guard>, like: &Labeller<Guard>) -> Automaton {
    Automaton::Labeller(Labeller::new(sfa, like.labels().into()).expect("the states are the same"))
}

fn check_outputs(used: impl Iterator<Item = Output>, known: usize) -> Result<(), String> {
    match used.fold(0, |highest, output| output.0.max(highest)) {
        highest if (highest as usize) < known => Ok(()),
        highest => Err(format!("its machine has output {highest}, which the teacher never gave")),
    }
}
