//! L# for Mealy machines whose inputs carry arguments.
//!
//! As in L# (Vaandrager, Garhewal, Rot and Wißmann, 2022), every answer stands in one tree of
//! [`observations`], states are nodes that it proves pairwise apart, and a transition leads to the one state
//! that it is not apart from ([`identify`]). As in `shared-guards`, each state sorts the values of each input
//! with a [`Router`] whose tests are fixed sets, and its guards are tried in the other states ([`mend`]).
//!
//! So a boundary costs one search by the algebra's own learner, on a single output, and two more questions
//! in each further state that has it.

mod identify;
mod mend;
mod observations;
mod probes;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::automata::symbolic_mealy::{Branch, Inputs};
use surmise_sdk::automata::tree::NodeId;
use surmise_sdk::{
    Automaton, Context, DynAlgebra, Error, Learner, Letter, Output, Result, StateId, SymbolicMealy,
    Task, Teacher, Word,
};

use self::observations::Observations;
use crate::classes::Classes;
use crate::least_letter;
use crate::ledger::Ledger;
use crate::router::{Leaf, LeafId, Router};

struct Tuning {
    /// How many questions a boundary of another state may cost, for each time that one was found here too.
    price_of_sharing: u64,
    /// How many of a guard's ranges have their ends checked before a conjecture.
    ranges_checked: usize,
    /// A conjecture comes after this many mends, and as many again as all before it took. The host then sees
    /// the guards of an argument that none can describe, which would never be done.
    first_mends: usize,
    /// The pairs of candidates whose witnesses are weighed for the next question.
    witnesses_weighed: usize,
}

const TUNING: Tuning =
    Tuning { price_of_sharing: 12, ranges_checked: 64, first_mends: 40, witnesses_weighed: 8 };

/// L# for inputs that have `[arguments]`. It searches for each guard's bounds, and tries those of one state
/// in the others.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Options {}

pub(crate) struct SymbolicLSharp {
    inputs: Inputs<DynAlgebra>,
    context: Context,
    examples: Vec<Word>,
    observations: Observations,
    states: Vec<State>,
    /// The leaves whose targets are in doubt.
    frontier: VecDeque<(Place, LeafId)>,
    /// For each input, what the states share.
    classes: Vec<Classes>,
    ledger: Ledger,
    /// The states and letters that have been tried without a counterexample.
    probed: FxHashSet<(StateId, Letter)>,
    mends: usize,
}

struct State {
    access: NodeId,
    /// One for each input.
    routers: Vec<Router>,
}

/// One input of one state.
#[derive(Clone, Copy)]
struct Place {
    state: StateId,
    input: usize,
}

impl SymbolicLSharp {
    pub(crate) fn new(_: Options, task: &Task, context: &Context) -> Result<Self> {
        let inputs =
            task.arguments.clone().ok_or_else(|| Error::invalid("it needs `[arguments]`"))?;
        Ok(Self {
            context: context.clone(),
            examples: task.examples.words.clone(),
            observations: Observations::default(),
            states: Vec::new(),
            frontier: VecDeque::new(),
            classes: inputs.algebras().iter().map(Classes::new).collect(),
            ledger: Ledger::new(TUNING.price_of_sharing),
            probed: FxHashSet::default(),
            mends: 0,
            inputs,
        })
    }

    fn add_state(&mut self, access: NodeId) -> Result<StateId> {
        let state = StateId::new(self.states.len());
        let router =
            |algebra| Ok(Router::new(Leaf { letter: least_letter(algebra)?, target: state }));
        let routers: Vec<_> = self.inputs.algebras().iter().map(router).collect::<Result<_>>()?;
        self.frontier
            .extend((0..routers.len()).map(|input| (Place { state, input }, LeafId::FIRST)));
        self.states.push(State { access, routers });
        self.context.progress(self.states.len() as u64, None);
        Ok(state)
    }

    fn access(&self, state: StateId) -> NodeId {
        self.states[state.index()].access
    }

    fn places(&self) -> impl Iterator<Item = Place> + use<> {
        let (states, inputs) = (self.states.len(), self.classes.len());
        (0..states)
            .map(StateId::new)
            .flat_map(move |state| (0..inputs).map(move |input| Place { state, input }))
    }

    fn router(&self, place: Place) -> &Router {
        &self.states[place.state.index()].routers[place.input]
    }

    fn router_mut(&mut self, place: Place) -> &mut Router {
        &mut self.states[place.state.index()].routers[place.input]
    }

    fn algebra(&self, place: Place) -> &DynAlgebra {
        &self.inputs.algebras()[place.input]
    }

    /// The node that these values of the input lead to, if they have been sent.
    fn node(&self, place: Place, values: Letter) -> Option<NodeId> {
        self.observations.child(self.access(place.state), self.inputs.letter(place.input, values))
    }

    /// Until the leaf's letter has been sent, any output will do.
    fn transition(&self, place: Place, leaf: Leaf) -> Transition {
        let node = self.node(place, leaf.letter).unwrap_or(NodeId::new(1));
        Transition { to: leaf.target, output: self.observations.output(node) }
    }

    fn step(&self, state: StateId, letter: Letter) -> Transition {
        let (input, values) = self.inputs.split(letter);
        let place = Place { state, input };
        self.transition(
            place,
            self.router(place).leaf(self.router(place).route(self.algebra(place), values)),
        )
    }

    /// The system's last output on the state's access word, these values of the input, and `suffix`.
    fn ask_after(
        &mut self,
        place: Place,
        values: Letter,
        suffix: &[Letter],
        teacher: &mut dyn Teacher,
    ) -> Result<Output> {
        let word = [&[self.inputs.letter(place.input, values)], suffix].concat();
        let end = self.observations.ask(self.access(place.state), &word, teacher)?;
        Ok(self.observations.output(end))
    }

    fn hypothesis(&self) -> Automaton {
        let mut states = vec![Vec::new(); self.states.len()];
        for place in self.places() {
            let regions = self.router(place).leaf_regions(self.algebra(place));
            let branches =
                regions.map(|(leaf, guard)| Branch::new(guard, self.transition(place, leaf)));
            states[place.state.index()].push(Branch::merged(self.algebra(place), branches));
        }
        Automaton::SymbolicMealy(SymbolicMealy::new(StateId(0), states))
    }
}

impl Learner for SymbolicLSharp {
    fn conjecture_any(&mut self, teacher: &mut dyn Teacher) -> Result<Automaton> {
        if self.states.is_empty() {
            self.add_state(NodeId::ROOT)?;
            for example in std::mem::take(&mut self.examples) {
                self.observations.ask(NodeId::ROOT, &example, teacher)?;
            }
        }
        self.identify_frontier(teacher)?;
        let last_mend = 2 * self.mends + TUNING.first_mends;
        while self.mends < last_mend {
            let conflicts = self.observations.conflicts(|state, letter| self.step(state, letter));
            if conflicts.is_empty() && !self.probe(last_mend, teacher)? {
                break;
            }
            for conflict in conflicts {
                if self.mends < last_mend {
                    self.mend(&self.observations.word(conflict), teacher)?;
                }
            }
        }
        Ok(self.hypothesis())
    }

    fn refine(&mut self, counterexample: &[Letter], teacher: &mut dyn Teacher) -> Result<()> {
        self.observations.ask(NodeId::ROOT, counterexample, teacher)?;
        self.mend(counterexample, teacher)
    }

    fn best_guess_any(&mut self) -> Option<Automaton> {
        (!self.observations.is_empty()).then(|| self.hypothesis())
    }
}
