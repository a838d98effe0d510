//! Automata as `model.json` stores them. A saved model describes itself, so it can be drawn
//! without the algebra that made it.

mod labeller;
mod partial;
mod symbolic_mealy;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::labeller::{LabelledState, SavedLabeller};
#[doc(hidden)]
pub use self::partial::{PartialState, SavedPartial};
pub use self::symbolic_mealy::{SavedBranch, SavedRow, SavedSymbolicMealy};
use crate::dot::MAX_TRANSITIONS;
use crate::mealy::Transition;
use crate::sfa::{Edge, State};
use crate::{Algebra, Mealy, NamedMealy, Output, Pick, Sfa, StateId};

/// The body of a Mealy machine's model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct SavedMealy {
    inputs: Vec<String>,
    initial: StateId,
    states: Vec<MealyState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MealyState {
    transitions: Vec<MealyTransition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MealyTransition {
    input: String,
    output: String,
    to: StateId,
}

impl SavedMealy {
    /// Spells out every known transition of `model`.
    pub fn new(model: &NamedMealy) -> Self {
        let spell = |(transition, input): (&Transition, &String)| {
            let output = model.outputs.get(transition.output.index())?.clone();
            Some(MealyTransition { input: input.clone(), output, to: transition.to })
        };
        let row = |state| MealyState {
            transitions: model
                .machine
                .row(state)
                .iter()
                .zip(&model.inputs)
                .filter_map(spell)
                .collect(),
        };
        Self {
            inputs: model.inputs.clone(),
            initial: model.machine.initial(),
            states: model.machine.states().map(row).collect(),
        }
    }

    /// The machine, or the reason why it is not complete and deterministic.
    pub fn load(self) -> Result<NamedMealy, String> {
        self.load_as(false)
    }

    /// If it `is_partial`, a transition that it lacks is [unknown](Transition::unknown).
    pub fn load_as(self, is_partial: bool) -> Result<NamedMealy, String> {
        if is_partial && self.states.len().saturating_mul(self.inputs.len()) > MAX_TRANSITIONS {
            return Err(format!("the machine has more than {MAX_TRANSITIONS} transitions"));
        }
        let mut inputs = IndexSet::new();
        if let Some(twice) = self.inputs.iter().find(|&input| !inputs.insert(input)) {
            return Err(format!("input {twice:?} is listed twice"));
        }
        let mut outputs = IndexSet::new();
        let mut table = Vec::new();
        for (number, state) in self.states.into_iter().enumerate() {
            let mut row = vec![None; inputs.len()];
            for MealyTransition { input, output, to } in state.transitions {
                let column = inputs
                    .get_index_of(&input)
                    .ok_or_else(|| format!("state {number}: {input:?} is not in `inputs`"))?;
                let output = Output::new(outputs.insert_full(output).0);
                if row[column].replace(Transition { to, output }).is_some() {
                    return Err(format!("state {number} has two transitions on {input:?}"));
                }
            }
            for (transition, input) in row.into_iter().zip(&inputs) {
                table.push(
                    transition
                        .or(is_partial.then(|| Transition::unknown(StateId::new(number))))
                        .ok_or_else(|| format!("state {number} has no transition on {input:?}"))?,
                );
            }
        }
        let machine = Mealy::new(inputs.len(), self.initial, table)?;
        Ok(NamedMealy { machine, inputs: self.inputs, outputs: outputs.into_iter().collect() })
    }
}

/// The body of a symbolic automaton's model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedSfa {
    /// The state that every word starts from.
    pub initial: StateId,
    /// The algebra's `kind` and options, with defaults filled in.
    pub algebra: Value,
    /// The plugins that supplied the algebra and those inside it.
    #[serde(default)]
    pub plugins: Vec<PluginName>,
    /// Whether a word is written as a string of characters, and not as a list of letters.
    #[serde(default)]
    pub words_are_strings: bool,
    /// The states, indexed by [`StateId`].
    pub states: Vec<SavedState>,
}

/// Names a plugin.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PluginName {
    /// The plugin's own name, not its file's.
    pub name: String,
    /// Its version.
    pub version: String,
}

/// A state of a [`SavedSfa`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedState {
    /// Whether a word may end here.
    pub accepting: bool,
    /// The transitions that leave it.
    pub transitions: Vec<SavedEdge>,
}

/// A transition of a [`SavedSfa`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedEdge {
    /// The guard in its algebra's JSON form.
    pub guard: Value,
    /// The state entered.
    pub to: StateId,
    /// The guard as people write it. A file written by hand may leave it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// A letter that the guard holds. A file written by hand may leave it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
}

impl SavedEdge {
    /// The guard's text, or its JSON form if the file gives none.
    #[doc(hidden)]
    pub fn label(&self) -> String {
        self.text.clone().unwrap_or_else(|| self.guard.to_string())
    }
}

impl SavedSfa {
    /// Spells out `sfa`, whose algebra is built from `config` by `plugins`.
    pub fn new<A: Algebra>(
        sfa: &Sfa<A::Predicate>,
        algebra: &A,
        config: Value,
        plugins: Vec<PluginName>,
    ) -> Self {
        let edge = |edge: &Edge<A::Predicate>| SavedEdge {
            guard: algebra.predicate_to_json(&edge.guard),
            to: edge.to,
            text: Some(algebra.describe(&edge.guard)),
            example: algebra
                .witness(&edge.guard, Pick::Least)
                .map(|letter| algebra.letter_to_json(&letter)),
        };
        let state = |state: &State<A::Predicate>| SavedState {
            accepting: state.accepting,
            transitions: state.edges.iter().map(edge).collect(),
        };
        let states = sfa.states.iter().map(state).collect();
        Self {
            initial: sfa.initial,
            algebra: config,
            plugins,
            words_are_strings: algebra.words_are_strings(),
            states,
        }
    }

    /// Checks what can be checked without the algebra: that every state named exists.
    #[doc(hidden)]
    pub fn check_states(&self) -> Result<(), String> {
        let targets = self.states.iter().flat_map(|state| &state.transitions).map(|edge| edge.to);
        targets.fold(self.initial, StateId::max).check_among(self.states.len())
    }

    /// The automaton over `algebra`, or the reason why it is not complete and deterministic.
    pub fn load<A: Algebra>(&self, algebra: &A) -> Result<Sfa<A::Predicate>, String> {
        let sfa = self.unchecked(algebra)?;
        sfa.check(algebra)?;
        Ok(sfa)
    }

    fn unchecked<A: Algebra>(&self, algebra: &A) -> Result<Sfa<A::Predicate>, String> {
        let state = |(number, state): (usize, &SavedState)| {
            let edge = |edge: &SavedEdge| match algebra.predicate_from_json(&edge.guard) {
                Ok(guard) => Ok(Edge { guard, to: edge.to }),
                Err(cause) => Err(format!("state {number}: bad guard: {cause}")),
            };
            Ok(State {
                accepting: state.accepting,
                edges: state.transitions.iter().map(edge).collect::<Result<_, _>>()?,
            })
        };
        let states = self.states.iter().enumerate().map(state).collect::<Result<_, String>>()?;
        Ok(Sfa { initial: self.initial, states })
    }
}
