//! Which states a frontier node is compared with. The paper takes all of them. Once an output has
//! often led to the same few, this takes only those, and leaves a wrong guess for the tester to find.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::{Output, StateId};

use crate::Identification;
use crate::basis::{Basis, Slot};
use crate::fatal::is_presumed_fatal;
use crate::likelihood::votes;
use crate::observation_tree::Edge;
use crate::observations::Observations;
use crate::sieve::{ClassId, Sieve};
use crate::trust::Record;

/// The states that a slot's frontier node may stand for.
pub(crate) struct Candidates {
    pub slot: Slot,
    pub edge: Edge,
    pub class: ClassId,
    /// In order, and only a sample if there are a great many. With none, the node is apart from the
    /// whole basis.
    pub states: Vec<StateId>,
}

pub(crate) struct Guessing {
    identification: Identification,
    known_states: Option<usize>,
    pub counterexamples: usize,
    records: IndexMap<Output, Record, FxBuildHasher>,
    /// For the nodes that fit none of their output's targets.
    all_states: Sieve,
    /// As of the last review.
    fatal: Vec<Output>,
}

impl Guessing {
    pub(crate) fn new(identification: Identification, known_states: Option<usize>) -> Self {
        let (counterexamples, records, all_states, fatal) = Default::default();
        Self { identification, known_states, counterexamples, records, all_states, fatal }
    }

    /// Whether the host would take a conjecture as final, untested.
    pub(crate) fn may_be_complete(&self, basis: &Basis) -> bool {
        self.known_states.is_some_and(|known| basis.len() >= known)
    }

    /// Whether all guessing is ruled out for now. A counterexample to a strict hypothesis always adds a
    /// state, so turning strict in time keeps conjectures from outnumbering states.
    pub(crate) fn is_strict(&self, basis: &Basis) -> bool {
        self.identification == Identification::Strict || self.counterexamples + 1 >= basis.len()
    }

    /// With `known_states`, a last conjecture goes untested, and a guess from elsewhere would stay in it.
    pub(crate) fn takes_advice(&self, basis: &Basis) -> bool {
        self.known_states.is_none() && !self.is_strict(basis)
    }

    fn is_strict_about(&self, output: Output, basis: &Basis) -> bool {
        self.is_strict(basis) || (self.may_be_complete(basis) && !self.fatal.contains(&output))
    }

    /// Whether a conjecture takes some reply to be fatal without proof.
    pub(crate) fn presumes_fatal(&self, basis: &Basis) -> bool {
        self.fatal.iter().any(|&output| !self.is_strict_about(output, basis))
    }

    /// The record of an output for which candidates have been found.
    pub(crate) fn record(&self, output: Output) -> &Record {
        &self.records[&output]
    }

    /// The candidates of a slot in this class, if its transition has been observed.
    pub(crate) fn candidates(
        &mut self,
        seen: &Observations,
        slot: Slot,
        mut class: ClassId,
    ) -> Option<Candidates> {
        let edge = seen.edge(slot)?;
        let strict = self.is_strict_about(edge.output, &seen.basis);
        let record = self.records.entry(edge.output).or_default();
        let guess = !strict && record.is_trusted();
        let fits = |&state: &StateId| !seen.is_apart(edge.to, state);
        let former = seen.basis.target(slot).filter(fits);
        let mut found = record.candidates(slot.from, edge.to, &mut class, guess, seen);
        if guess && found.states.is_empty() && former.is_none() {
            self.all_states.admit_all(&seen.basis);
            found = self.all_states.sift(&mut ClassId::default(), edge.to, |_| true, seen);
        }
        let mut states = found.states;
        if found.is_sample && former.is_none() {
            let votes = votes(slot, edge.output, &seen.basis).into_iter().map(|(state, _)| state);
            states.extend(votes.chain([slot.from]).filter(fits));
        }
        states.extend(former);
        states.sort_unstable();
        states.dedup();
        Some(Candidates { slot, edge, class, states })
    }

    /// Takes note of what a slot is about to be set to.
    pub(crate) fn note(
        &mut self,
        slot: Slot,
        transition: Transition,
        class: ClassId,
        basis: &Basis,
    ) {
        let record = self.records.entry(transition.output).or_default();
        let former = basis.target(slot);
        if former != Some(transition.to) {
            record.note(slot, former, transition.to);
        }
        if former.is_none() || basis.progress(slot).class != class {
            record.sieve.enrol(class, slot);
        }
    }

    /// The slots that may have gained a candidate since the last review.
    pub(crate) fn review(&mut self, seen: &Observations) -> Vec<Slot> {
        if self.known_states.is_some() {
            let fatal =
                self.records.iter().filter(|(_, record)| is_presumed_fatal(record, &seen.basis));
            self.fatal = fatal.map(|(&output, _)| output).collect();
        }
        let strict: Vec<_> =
            self.records.keys().map(|&output| self.is_strict_about(output, &seen.basis)).collect();
        let records = self.records.values_mut().zip(strict);
        records.flat_map(|(record, strict)| record.review(strict, seen)).collect()
    }
}
