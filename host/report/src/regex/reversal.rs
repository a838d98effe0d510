//! The deterministic automaton that reads words from their end. It is small where the model has to
//! remember what it has seen, as for `.*a.{5}`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::dfa::Dfa;
use super::nfa::Nfa;
use super::state_set::StateSet;
use super::tuning::{Budget, TUNING};

pub(super) struct Reversal {
    /// Its states: for each ending of a word, the model's states that accept it.
    pub endings: Vec<StateSet>,
    /// Turned round again, so that it accepts what the model does.
    pub nfa: Nfa,
}

impl Reversal {
    /// `None` if it is too big.
    pub(super) fn new(dfa: &Dfa, budget: &Budget) -> Option<Self> {
        let bound = dfa.states().len();
        let mut endings = IndexSet::<_, FxBuildHasher>::default();
        endings.insert(StateSet::new(bound, dfa.states().filter(|&state| dfa.accepting[state])));
        let mut next = Vec::new();
        while let Some(ending) = endings.get_index(next.len()).cloned() {
            budget.spend(bound * dfa.classes.len());
            if endings.len() > TUNING.reversed_states || budget.is_spent() {
                return None;
            }
            let longer = |class: usize| {
                let enters =
                    |&from: &usize| dfa.next[from][class].is_some_and(|to| ending.contains(to));
                let sources = StateSet::new(bound, dfa.states().filter(enters));
                (sources.len() > 0).then(|| endings.insert_full(sources).0)
            };
            next.push((0..dfa.classes.len()).map(longer).collect());
        }
        let nfa = Nfa::of_table(&next, 0, |state| endings[state].contains(dfa.initial)).reversed();
        Some(Self { endings: endings.into_iter().collect(), nfa })
    }
}
