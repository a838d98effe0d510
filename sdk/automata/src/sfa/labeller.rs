//! Symbolic automata that give each word one of several labels.
//!
//! Invariant: a state accepts just if its label is not the background.

use indexmap::IndexMap;

use super::{Sfa, State};
use crate::{Algebra, Output, Pick, StateId};

/// An automaton with a label in each state: a Moore machine over an algebra.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labeller<P> {
    sfa: Sfa<P>,
    labels: Vec<Output>,
    background: Output,
}

/// An acceptor is a labeller whose background is [`Output::REJECT`].
impl<P> From<Sfa<P>> for Labeller<P> {
    fn from(sfa: Sfa<P>) -> Self {
        let labels = sfa.states.iter().map(|state| state.accepting.into()).collect();
        Self { sfa, labels, background: Output::REJECT }
    }
}

impl<P> Labeller<P> {
    /// Gives the states of `sfa` these labels, in place of their verdicts.
    pub fn new(sfa: Sfa<P>, labels: Vec<Output>) -> Result<Self, String> {
        if labels.len() != sfa.states.len() || labels.is_empty() {
            return Err(format!("{} labels do not fit {} states", labels.len(), sfa.states.len()));
        }
        let background = background(&sfa, &labels);
        Ok(Self::over(sfa, labels, background))
    }

    fn over(mut sfa: Sfa<P>, labels: Vec<Output>, background: Output) -> Self {
        for (state, &label) in sfa.states.iter_mut().zip(&labels) {
            state.accepting = label != background;
        }
        Self { sfa, labels, background }
    }

    /// Its states and guards, as an acceptor of the words whose label is not the background.
    pub fn sfa(&self) -> &Sfa<P> {
        &self.sfa
    }

    /// The same, without a copy.
    pub fn into_sfa(self) -> Sfa<P> {
        self.sfa
    }

    /// Each state's label.
    pub fn labels(&self) -> &[Output] {
        &self.labels
    }

    /// The label of an arbitrary word, such as a lexer's error: that of the sink that most edges enter, or
    /// else the commonest.
    pub fn background(&self) -> Output {
        self.background
    }

    /// The word's label.
    pub fn label<A: Algebra<Predicate = P>>(&self, algebra: &A, word: &[A::Letter]) -> Output {
        let step = |state, letter| self.sfa.step(algebra, state, letter);
        let end = word.iter().try_fold(self.sfa.initial, step);
        end.map_or(self.background, |state| self.labels[state.index()])
    }

    /// A shortest word that the two label differently. `pick` chooses each letter.
    pub fn shortest_difference<A: Algebra<Predicate = P>>(
        &self,
        other: &Self,
        algebra: &A,
        pick: impl FnMut() -> Pick,
    ) -> Option<Vec<A::Letter>> {
        let differ = |a: StateId, b: StateId| self.labels[a.index()] != other.labels[b.index()];
        self.sfa.shortest_to(&other.sfa, algebra, differ, pick)
    }
}

impl<P: Clone> Labeller<P> {
    /// The acceptor of the words whose label is `wanted`.
    #[doc(hidden)]
    pub fn acceptor(&self, wanted: impl Fn(Output) -> bool) -> Sfa<P> {
        let state = |(state, &label): (&State<P>, &Output)| State {
            accepting: wanted(label),
            edges: state.edges.clone(),
        };
        let states = self.sfa.states.iter().zip(&self.labels).map(state).collect();
        Sfa { initial: self.sfa.initial, states }
    }

    /// The smallest one that gives the same labels, in the form of [`Sfa::minimised`].
    pub fn minimised<A: Algebra<Predicate = P>>(&self, algebra: &A) -> Self {
        let mut groups = IndexMap::<Output, Vec<usize>>::new();
        for (state, &label) in self.labels.iter().enumerate() {
            groups.entry(label).or_default().push(state);
        }
        let (sfa, members) = self.sfa.minimised_within(algebra, groups.into_values());
        let labels = members.into_iter().map(|member| self.labels[member]).collect();
        Self::over(sfa, labels, self.background)
    }
}

fn background<P>(sfa: &Sfa<P>, labels: &[Output]) -> Output {
    let stays = |state: usize| sfa.states[state].edges.iter().all(|edge| edge.to.index() == state);
    let is_sink = Vec::from_iter((0..labels.len()).map(stays));
    // For each label, the edges into its sinks, and its states.
    let mut weights = IndexMap::<Output, (usize, usize)>::new();
    labels.iter().for_each(|&label| weights.entry(label).or_default().1 += 1);
    for edge in sfa.states.iter().flat_map(|state| &state.edges) {
        if is_sink.get(edge.to.index()) == Some(&true) {
            weights[&labels[edge.to.index()]].0 += 1;
        }
    }
    let heaviest = weights.into_iter().rev().max_by_key(|&(_, weight)| weight);
    heaviest.map_or(Output::REJECT, |(label, _)| label)
}
