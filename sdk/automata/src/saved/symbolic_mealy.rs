//! A symbolic Mealy machine as `model.json` stores it.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::PluginName;
use crate::mealy::Transition;
use crate::symbolic_mealy::{Branch, Inputs, SymbolicMealy};
use crate::{Algebra, Letter, Output, StateId};

/// The body of a symbolic Mealy machine's model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SavedSymbolicMealy {
    /// The distinct name of each input.
    pub inputs: Vec<String>,
    /// The pipeline's `[arguments]`, with defaults filled in, and each input's in the order of their names.
    pub arguments: Value,
    /// The plugins that supplied their algebras.
    #[serde(default)]
    pub plugins: Vec<PluginName>,
    /// The state that every word starts from.
    pub initial: StateId,
    /// The states, indexed by [`StateId`].
    pub states: Vec<SavedRow>,
}

/// A state of a [`SavedSymbolicMealy`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SavedRow {
    /// The transitions that leave it.
    pub transitions: Vec<SavedBranch>,
}

/// A transition of a [`SavedSymbolicMealy`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SavedBranch {
    /// The name of its input.
    pub input: String,
    /// The guard in its algebra's JSON form. Without one, it takes the input whatever its arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<Value>,
    /// The guard as people write it. A file written by hand may leave it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Arguments, by name, that the guard holds. A file written by hand may leave them out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
    /// The output given.
    pub output: String,
    /// The state entered.
    pub to: StateId,
}

impl SavedBranch {
    /// One with no guard.
    #[doc(hidden)]
    pub fn new(input: String, output: String, to: StateId) -> Self {
        Self { input, guard: None, text: None, example: None, output, to }
    }

    /// Such as `WITHDRAW(20 <= amount <= 500)`, or the bare input if there is no guard.
    #[doc(hidden)]
    pub fn label(&self) -> String {
        match self.text.clone().or_else(|| self.guard.as_ref().map(Value::to_string)) {
            Some(guard) => format!("{}({guard})", self.input),
            None => self.input.clone(),
        }
    }
}

impl SavedSymbolicMealy {
    /// `rows` has the transitions of each state.
    #[doc(hidden)]
    pub fn new(
        inputs: Vec<String>,
        arguments: Value,
        plugins: Vec<PluginName>,
        initial: StateId,
        rows: Vec<Vec<SavedBranch>>,
    ) -> Self {
        let states = rows.into_iter().map(|transitions| SavedRow { transitions }).collect();
        Self { inputs, arguments, plugins, initial, states }
    }

    /// The distinct outputs, in the order of the transitions.
    #[doc(hidden)]
    pub fn outputs(&self) -> Vec<&str> {
        let transitions = self.states.iter().flat_map(|state| &state.transitions);
        IndexSet::<_>::from_iter(transitions.map(|it| it.output.as_str())).into_iter().collect()
    }

    /// Checks what can be checked without the algebras: that every state and input named exists, and that
    /// every state has every input.
    #[doc(hidden)]
    pub fn check_names(&self) -> Result<(), String> {
        let mut inputs = IndexSet::new();
        if let Some(twice) = self.inputs.iter().find(|&input| !inputs.insert(input)) {
            return Err(format!("input {twice:?} is listed twice"));
        } else if inputs.is_empty() {
            return Err("the model has no inputs".into());
        }
        for (input, own) in self.arguments.as_object().into_iter().flatten() {
            if own.as_object().is_some_and(|own| !own.keys().is_sorted()) {
                return Err(format!(
                    "the arguments of {input:?}, and the parts of its guards, must be in the order of their names"
                ));
            }
        }
        let mut highest = self.initial;
        for (number, state) in self.states.iter().enumerate() {
            let taken = IndexSet::<_>::from_iter(state.transitions.iter().map(|it| &it.input));
            if let Some(input) = taken.difference(&inputs).next() {
                return Err(format!("state {number}: {input:?} is not in `inputs`"));
            } else if let Some(input) = inputs.difference(&taken).next() {
                return Err(format!("state {number} has no transition on {input:?}"));
            }
            highest = state.transitions.iter().map(|it| it.to).fold(highest, StateId::max);
        }
        highest.check_among(self.states.len())
    }

    /// The machine over the inputs of these `names`, which may be fewer than its own or in another order,
    /// or the reason why it is not complete and deterministic. `handle` gives each output its handle.
    pub fn load<A: Algebra<Letter = Letter>>(
        &self,
        names: &[&str],
        inputs: &Inputs<A>,
        mut handle: impl FnMut(&str) -> Output,
    ) -> Result<SymbolicMealy<A::Predicate>, String> {
        let (columns, mut states) = (IndexSet::<_>::from_iter(names.iter().copied()), Vec::new());
        for (number, state) in self.states.iter().enumerate() {
            let mut row = vec![Vec::new(); names.len()];
            for SavedBranch { input, guard, output, to, .. } in &state.transitions {
                let Some(column) = columns.get_index_of(input.as_str()) else { continue };
                let algebra = &inputs.algebras()[column];
                let guard =
                    guard.as_ref().map_or(Ok(algebra.top()), |it| algebra.predicate_from_json(it));
                let guard = guard
                    .map_err(|cause| format!("state {number}: bad guard on {input:?}: {cause}"))?;
                row[column].push(Branch {
                    guard,
                    transition: Transition { to: *to, output: handle(output) },
                });
            }
            states.push(row);
        }
        let machine = SymbolicMealy { initial: self.initial, states };
        machine.check(inputs, |input| format!("{:?}", names[input]))?;
        Ok(machine)
    }
}
