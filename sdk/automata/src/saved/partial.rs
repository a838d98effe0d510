//! An acceptor or a labeller that has no answer for some words, as `model.json` stores it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{LabelledState, PluginName, SavedEdge, SavedLabeller, SavedSfa, SavedState};
use crate::{Algebra, Labeller, Output, StateId};

/// Its fields are as in a [`SavedSfa`]. What follows a letter that no guard holds is unknown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct SavedPartial {
    /// Whether it is a labeller, which the file's `kind` says.
    #[serde(skip)]
    pub has_labels: bool,
    pub initial: StateId,
    pub algebra: Value,
    #[serde(default)]
    pub plugins: Vec<PluginName>,
    #[serde(default)]
    pub words_are_strings: bool,
    pub states: Vec<PartialState>,
}

/// A state of a [`SavedPartial`]. Without its kind's answer, that of the words that end here is unknown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct PartialState {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepting: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub transitions: Vec<SavedEdge>,
}

impl SavedPartial {
    fn name<'a>(&self, state: &'a PartialState) -> Option<&'a str> {
        match self.has_labels {
            true => state.label.as_deref(),
            false => state.accepting.map(|accepts| if accepts { "accepted" } else { "rejected" }),
        }
    }

    /// Its states and guards, as an acceptor of the words that are known to be accepted.
    pub fn outline(&self) -> SavedSfa {
        let state = |state: &PartialState| SavedState {
            accepting: state.accepting == Some(true),
            transitions: state.transitions.clone(),
        };
        SavedSfa {
            initial: self.initial,
            algebra: self.algebra.clone(),
            plugins: self.plugins.clone(),
            words_are_strings: self.words_are_strings,
            states: self.states.iter().map(state).collect(),
        }
    }

    /// For drawing: each state has its answer in words as a label.
    pub fn captioned(&self) -> SavedLabeller {
        let state = |state| LabelledState {
            label: self.name(state).unwrap_or("(unknown)").into(),
            transitions: state.transitions.clone(),
        };
        let states = self.states.iter().map(state).collect();
        SavedLabeller { states, ..SavedLabeller::new(self.outline(), []) }
    }

    /// As a labeller with a last state for all that is unknown, if it needs one. `handle` gives each label, or
    /// `accepted` and `rejected`, its handle.
    pub fn load<A: Algebra>(
        &self,
        algebra: &A,
        mut handle: impl FnMut(&str) -> Output,
    ) -> Result<Labeller<A::Predicate>, String> {
        let sfa = self.outline().unchecked(algebra)?.completed(algebra);
        sfa.check(algebra)?;
        let label = |state| self.name(state).map_or(Output::UNKNOWN, &mut handle);
        let mut labels = Vec::from_iter(self.states.iter().map(label));
        labels.resize(sfa.states.len(), Output::UNKNOWN);
        Labeller::new(sfa, labels)
    }
}
