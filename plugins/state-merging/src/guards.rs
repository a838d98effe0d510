//! From the letters that a log has to an algebra's guards.

use std::cmp::Ordering;
use std::ops::Range;

use rustc_hash::FxHashSet;
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::{
    Algebra, DynAlgebra, Error, Guard, Labeller, Letter, Output, Pick, Query, Result, Sfa, StateId,
};

use crate::machine::Machine;
use crate::tuning::TUNING;

/// The letters of a log.
pub(crate) struct Letters<'a> {
    algebra: &'a DynAlgebra,
    /// In the algebra's order if it has one, and else in the log's.
    pub all: Vec<Letter>,
    pub is_ordered: bool,
}

impl<'a> Letters<'a> {
    pub(crate) fn new(algebra: &'a DynAlgebra, traces: &[Query<'_>]) -> Self {
        let mut seen = FxHashSet::default();
        let letters = traces.iter().flat_map(|trace| trace.word).copied();
        let mut all = Vec::from_iter(letters.filter(|&letter| seen.insert(letter)));
        let ends = [Pick::Least, Pick::Greatest].map(|pick| algebra.witness(&algebra.top(), pick));
        let is_ordered = matches!(ends, [Some(first), Some(last)]
            if algebra.between(&first, &last).is_some() && algebra.range(&first, &last).is_some());
        if is_ordered {
            all.sort_by(|a, b| match algebra.range(a, b) {
                _ if a == b => Ordering::Equal,
                Some(range) if algebra.is_empty(&range) => Ordering::Greater,
                _ => Ordering::Less,
            });
        }
        Self { algebra, all, is_ordered }
    }

    /// A machine over `classes`, which are ranges of the log's letters, as one over the whole algebra. What
    /// it does not know leads to a last state.
    pub(crate) fn widen(
        &self,
        machine: &Machine,
        classes: &[Range<usize>],
    ) -> Result<Labeller<Guard>> {
        let state = |state| {
            let targets =
                Vec::from_iter((0..classes.len()).map(|it| machine.target(state, Letter::new(it))));
            let edges =
                if self.is_ordered { self.spans(&targets, classes) } else { self.sets(&targets) };
            State::merged(self.algebra, false, edges)
        };
        let sfa = Sfa { initial: StateId(0), states: machine.states().map(state).collect() }
            .completed(self.algebra);
        let mut labels = Vec::from_iter(machine.states().map(|state| machine.label(state)));
        labels.resize(sfa.states.len(), Output::UNKNOWN);
        Labeller::new(sfa, labels).map_err(Error::failed)
    }

    /// A guard spans the gap between neighbours that lead to one state. Where they part, the log does not say
    /// on which side a letter of the gap falls, so that stays unknown, as does all beyond the log's ends.
    fn spans(&self, targets: &[Option<StateId>], classes: &[Range<usize>]) -> Vec<Edge<Guard>> {
        let steps = Vec::from_iter(targets.iter().zip(classes));
        let span = |run: &[(&Option<StateId>, &Range<usize>)]| {
            let (to, first, last) = ((*run[0].0)?, run[0].1.start, run[run.len() - 1].1.end - 1);
            Some(Edge { guard: self.algebra.range(&self.all[first], &self.all[last])?, to })
        };
        steps.chunk_by(|a, b| a.0 == b.0).filter_map(span).collect()
    }

    /// Without an order, the algebra's own partition generalises, if there is an alphabet beyond the log's and a
    /// state has enough letters to go by.
    fn sets(&self, targets: &[Option<StateId>]) -> Vec<Edge<Guard>> {
        let mut steps = Vec::from_iter(
            targets.iter().zip(&self.all).filter_map(|(to, &it)| Some(((*to)?, it))),
        );
        steps.sort_by_key(|step| step.0);
        let runs = || steps.chunk_by(|a, b| a.0 == b.0);
        if steps.len() >= TUNING.fewest_to_widen
            && self.algebra.letters(2 * self.all.len()).is_none()
        {
            let groups =
                Vec::from_iter(runs().map(|run| Vec::from_iter(run.iter().map(|step| step.1))));
            if let Ok(guards) = self.algebra.partition(&groups) {
                return guards
                    .into_iter()
                    .zip(runs())
                    .map(|(guard, run)| Edge { guard, to: run[0].0 })
                    .collect();
            }
        }
        steps
            .iter()
            .map(|&(to, letter)| Edge { guard: self.algebra.singleton(&letter), to })
            .collect()
    }
}
