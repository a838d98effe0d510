//! A labeller as `model.json` stores it.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{PluginName, SavedEdge, SavedSfa, SavedState};
use crate::sfa::{Edge, Labeller, State};
use crate::{Algebra, Output, Sfa, StateId};

/// The body of a labeller's model file. Its fields are as in a [`SavedSfa`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs)]
#[non_exhaustive]
pub struct SavedLabeller {
    pub initial: StateId,
    pub algebra: Value,
    #[serde(default)]
    pub plugins: Vec<PluginName>,
    #[serde(default)]
    pub words_are_strings: bool,
    pub states: Vec<LabelledState>,
}

/// A state of a [`SavedLabeller`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LabelledState {
    /// The label of the words that end here.
    pub label: String,
    /// The transitions that leave it.
    pub transitions: Vec<SavedEdge>,
}

impl SavedLabeller {
    /// Gives the states of `sfa` these labels, in place of their verdicts.
    pub fn new(sfa: SavedSfa, labels: impl IntoIterator<Item = String>) -> Self {
        let SavedSfa { initial, algebra, plugins, words_are_strings, states } = sfa;
        let state = |(state, label): (SavedState, _)| LabelledState {
            label,
            transitions: state.transitions,
        };
        let states = states.into_iter().zip(labels).map(state).collect();
        Self { initial, algebra, plugins, words_are_strings, states }
    }

    /// The distinct labels, in the order of the states.
    #[doc(hidden)]
    pub fn labels(&self) -> Vec<&str> {
        self.numbered().1.into_iter().collect()
    }

    fn numbered(&self) -> (Vec<Output>, IndexSet<&str>) {
        let mut names = IndexSet::new();
        let number = |state| Output::new(names.insert_full(state).0);
        (self.states.iter().map(|state| state.label.as_str()).map(number).collect(), names)
    }

    /// Its states and guards, as an acceptor of the words whose label is not the
    /// [background](Labeller::background).
    pub fn outline(&self) -> SavedSfa {
        let bare = |state: &LabelledState| {
            let edges = state.transitions.iter().map(|edge| Edge { guard: (), to: edge.to });
            State { accepting: false, edges: edges.collect() }
        };
        let shape = Sfa { initial: self.initial, states: self.states.iter().map(bare).collect() };
        let verdicts = Labeller::new(shape, self.numbered().0).map(|it| it.into_sfa().states);
        let state = |(state, verdict): (&LabelledState, State<()>)| SavedState {
            accepting: verdict.accepting,
            transitions: state.transitions.clone(),
        };
        SavedSfa {
            initial: self.initial,
            algebra: self.algebra.clone(),
            plugins: self.plugins.clone(),
            words_are_strings: self.words_are_strings,
            states: self.states.iter().zip(verdicts.unwrap_or_default()).map(state).collect(),
        }
    }

    /// The labeller over `algebra`, or the reason why it is not complete and deterministic. `handle`
    /// gives each label its handle.
    pub fn load<A: Algebra>(
        &self,
        algebra: &A,
        mut handle: impl FnMut(&str) -> Output,
    ) -> Result<Labeller<A::Predicate>, String> {
        let labels = self.states.iter().map(|state| handle(&state.label)).collect();
        Labeller::new(self.outline().load(algebra)?, labels)
    }
}
