//! Surmise's own learner for symbolic automata, and for labellers.
//!
//! It keeps every answer in a prefix tree, as L# does, and its states are words that those answers
//! prove pairwise apart. All else is a guess that stands until an answer contradicts it:
//!
//! - a state's guards are a [`router`](crate::router), mended where a counterexample shows a fault ([`mend`]);
//! - guards are widened over the [`classes`](crate::classes) of letters that other states have shown ([`widen`]);
//! - a transition's target is the likeliest state that it is not apart from ([`identify`]);
//! - before each equivalence query, it tries the transitions that similar states have ([`hunches`]),
//!   for as long as the [`ledger`](crate::ledger) shows that this pays.

mod horizon;
mod hunches;
mod identify;
mod mend;
mod observations;
mod replay;
mod widen;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::automata::sfa;
use surmise_sdk::{
    Automaton, Context, DynAlgebra, Labeller, Learner, Letter, Output, Result, Sfa, StateId, Task,
    Teacher, Word,
};

use self::observations::{NodeId, Observations};
use self::replay::Replay;
use crate::classes::Classes;
use crate::least_letter;
use crate::ledger::Ledger;
use crate::router::{Leaf, Router, TestId};

/// Surmise's own learner, which most often needs the fewest queries. What it learns about letters in one state,
/// it tries first in the others.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// How many queries it may spend looking for a mistake of its own, to save one equivalence
    /// query. With 0, it leaves every mistake for the tester to find.
    queries_per_round_saved: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { queries_per_round_saved: 20 }
    }
}

pub(crate) struct SharedGuards {
    algebra: DynAlgebra,
    context: Context,
    examples: Vec<Word>,
    observations: Observations,
    replay: Replay,
    states: Vec<State>,
    classes: Classes,
    ledger: Ledger,
    has_labels: bool,
    /// The source, letter and target of each transition that has been tried on a hunch.
    tried: FxHashSet<(StateId, Letter, StateId)>,
}

struct State {
    access: NodeId,
    label: Output,
    router: Router,
}

impl SharedGuards {
    pub(crate) fn new(options: Options, task: &Task, context: &Context) -> Result<Self> {
        let algebra = task.algebra()?.clone();
        Ok(Self {
            context: context.clone(),
            examples: [&task.examples.accept[..], &task.examples.reject, &task.examples.words]
                .concat(),
            observations: Observations::new(task.word_length, task.has_labels),
            replay: Replay::default(),
            states: Vec::new(),
            classes: Classes::new(&algebra),
            ledger: Ledger::new(options.queries_per_round_saved.into()),
            has_labels: task.has_labels,
            tried: FxHashSet::default(),
            algebra,
        })
    }

    fn start(&mut self, teacher: &mut dyn Teacher) -> Result<()> {
        let letter = least_letter(&self.algebra)?;
        teacher.outputs(&[])?;
        self.observations.common = teacher.outputs(&[letter])?.pop().unwrap_or(Output::REJECT);
        let label = self.observations.ask(Observations::ROOT, &[], teacher)?;
        self.observations.ask(Observations::ROOT, &[letter], teacher)?;
        let router = Router::new(Leaf { letter, target: StateId(0) });
        self.states.push(State { access: Observations::ROOT, label, router });
        self.context.progress(1, None);
        std::mem::take(&mut self.examples)
            .iter()
            .try_for_each(|example| self.refine(example, teacher))
    }

    fn state(&self, id: StateId) -> &State {
        &self.states[id.index()]
    }

    fn router_mut(&mut self, id: StateId) -> &mut Router {
        &mut self.states[id.index()].router
    }

    fn state_ids(&self) -> impl Iterator<Item = StateId> + use<> {
        (0..self.states.len()).map(StateId::new)
    }

    fn step(&self, state: StateId, letter: Letter) -> StateId {
        let router = &self.state(state).router;
        router.leaf(router.route(&self.algebra, letter)).target
    }

    fn predicts(&self, state: StateId, word: &[Letter]) -> Output {
        self.state(word.iter().fold(state, |state, &letter| self.step(state, letter))).label
    }

    /// The system's answer to the state's access word, then `letter`, then `suffix`.
    fn ask_after(
        &mut self,
        state: StateId,
        letter: Letter,
        suffix: &[Letter],
        teacher: &mut dyn Teacher,
    ) -> Result<Output> {
        let prefix = self.observations.reach(self.state(state).access, &[letter]);
        self.observations.ask(prefix, suffix, teacher)
    }

    /// Whether the test's true guard holds the letter.
    fn passes(
        &mut self,
        state: StateId,
        id: TestId,
        letter: Letter,
        teacher: &mut dyn Teacher,
    ) -> Result<bool> {
        let test = self.state(state).router.test(id);
        let (suffix, label) = (test.suffix.clone(), test.label);
        Ok(self.ask_after(state, letter, &suffix, teacher)? == label)
    }

    /// A shortest suffix known to get a rare answer after this state. A sink has none.
    fn marker(&self, state: StateId) -> Option<Word> {
        self.observations.shortest_rare(self.state(state).access)
    }

    fn is_live(&self, state: StateId) -> bool {
        self.observations.has_rare_below(self.state(state).access)
    }

    /// The observations below `node` that the hypothesis gets wrong if `node` is in `state`.
    fn conflicts(&self, node: NodeId, state: StateId) -> Vec<NodeId> {
        self.observations.conflicts(
            node,
            state,
            |state, letter| self.step(state, letter),
            |state| self.state(state).label,
        )
    }

    /// The observations that the hypothesis gets wrong, shortest first.
    fn all_conflicts(&mut self) -> Vec<NodeId> {
        self.replay.conflicts(&self.observations, &self.states, &self.algebra)
    }

    /// Treats every answer that the hypothesis contradicts as a counterexample, which is free.
    fn agree_with_observations(&mut self, teacher: &mut dyn Teacher) -> Result<()> {
        loop {
            let conflicts = self.all_conflicts();
            if conflicts.is_empty() {
                return Ok(());
            }
            for node in conflicts {
                if teacher.wants_guess() {
                    teacher.offer_guess(self.hypothesis());
                }
                self.mend(StateId(0), self.observations.path(Observations::ROOT, node), teacher)?;
            }
        }
    }

    fn hypothesis(&self) -> Automaton {
        let state = |State { label, router, .. }: &State| sfa::State {
            accepting: *label == Output::ACCEPT,
            edges: router.edges(&self.algebra).into(),
        };
        let sfa = Sfa { initial: StateId(0), states: self.states.iter().map(state).collect() };
        if !self.has_labels {
            return Automaton::Acceptor(sfa);
        }
        let labels = self.states.iter().map(|state| state.label).collect();
        Automaton::Labeller(Labeller::new(sfa, labels).expect("each state has a label"))
    }
}

impl Learner for SharedGuards {
    fn conjecture_any(&mut self, teacher: &mut dyn Teacher) -> Result<Automaton> {
        if self.states.is_empty() {
            self.start(teacher)?;
        }
        self.agree_with_observations(teacher)?;
        while self.follow_hunches(teacher)? {
            self.agree_with_observations(teacher)?;
        }
        Ok(self.hypothesis())
    }

    fn refine(&mut self, counterexample: &[Letter], teacher: &mut dyn Teacher) -> Result<()> {
        self.observations.ask(Observations::ROOT, counterexample, teacher)?;
        self.mend(StateId(0), counterexample.into(), teacher)
    }

    fn best_guess_any(&mut self) -> Option<Automaton> {
        (!self.states.is_empty()).then(|| self.hypothesis())
    }
}
