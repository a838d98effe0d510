//! What a partial prior, as mined from a log, has to offer. It lacks the transitions that would separate its
//! states, so it cannot rebuild a basis. But it can stand in for the tester, and it can guess at targets.
//!
//! Invariant: it only suggests. A counterexample counts once the system has given it, and a guess is left to the
//! tester like any other, so wrong advice costs queries and never correctness.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use surmise_sdk::{Letter, Mealy, Output, Query, Result, StateId, Teacher, Word};

use crate::basis::Basis;
use crate::guessing::Candidates;
use crate::observation_tree::NodeId;
use crate::observations::Observations;
use crate::tuning::TUNING;

pub(crate) struct Advice {
    machine: Mealy,
    /// The transitions whose outputs the system has not given.
    refuted: FxHashSet<(StateId, Letter)>,
    hits: usize,
    misses: usize,
}

impl Advice {
    /// Whether some state lacks an input that another has. An earlier version may lack an input altogether.
    pub(crate) fn suits(prior: &Mealy) -> bool {
        prior.inputs().any(|input| {
            let mut known = prior.states().map(|state| prior.step(state, input).is_known());
            known.clone().any(|it| it) && !known.all(|it| it)
        })
    }

    pub(crate) fn new(prior: &Mealy) -> Self {
        Self { machine: prior.clone(), refuted: FxHashSet::default(), hits: 0, misses: 0 }
    }

    fn is_trusted(&self) -> bool {
        self.misses <= TUNING.free_misses + self.hits
    }

    fn step(&self, state: StateId, input: Letter) -> Option<(StateId, Output)> {
        let step = self.machine.step(state, input);
        (step.is_known() && !self.refuted.contains(&(state, input)))
            .then_some((step.to, step.output))
    }

    /// Where a word leads, if the prior has been right about all of it.
    fn end(&self, seen: &Observations, word: &[Letter]) -> Option<StateId> {
        seen.tree.walk(NodeId::ROOT, word).try_fold(self.machine.initial(), |state, edge| {
            self.step(state, edge.input).filter(|step| step.1 == edge.output).map(|step| step.0)
        })
    }

    /// The one candidate that the prior takes for the same state as the frontier node.
    pub(crate) fn guess(&self, candidates: &Candidates, seen: &Observations) -> Option<StateId> {
        let sought =
            self.end(seen, &seen.basis.word(candidates.slot)).filter(|_| self.is_trusted())?;
        let is_it = |state: &&StateId| self.end(seen, seen.basis.access(**state)) == Some(sought);
        let mut alike = candidates.states.iter().filter(is_it);
        alike.next().filter(|_| alike.next().is_none()).copied()
    }

    /// Asks where the prior and the hypothesis differ, until the hypothesis turns out wrong.
    pub(crate) fn counterexample(
        &mut self,
        seen: &mut Observations,
        teacher: &mut dyn Teacher,
    ) -> Result<Option<Word>> {
        while self.is_trusted()
            && let Some(word) = self.difference(&seen.basis).filter(|word| seen.fits(word.len()))
        {
            let size = seen.tree.size();
            seen.tree.ask(Query::new(&word), teacher)?;
            let trace = seen.tree.trace(NodeId::ROOT, &word);
            let mut state = self.machine.initial();
            for &(input, output) in &trace {
                let step = self.machine.step(state, input);
                if step.output != output {
                    self.refuted.insert((state, input));
                    break;
                }
                state = step.to;
            }
            if seen.basis.contradicts(StateId(0), &trace) {
                self.hits += 1;
                return Ok(Some(word));
            }
            self.misses += usize::from(seen.tree.size() > size);
        }
        Ok(None)
    }

    /// A shortest word on which the prior knows that they differ.
    fn difference(&self, basis: &Basis) -> Option<Word> {
        let start = (StateId(0), self.machine.initial());
        let (mut met, mut open) =
            (FxHashSet::from_iter([start]), VecDeque::from([(start, Word::new())]));
        while let Some(((ours, theirs), word)) =
            open.pop_front().filter(|_| met.len() < TUNING.advice_pairs)
        {
            for input in self.machine.inputs() {
                let Some((to, output)) = self.step(theirs, input) else { continue };
                let (own, longer) = (basis.step(ours, input), || [&word[..], &[input]].concat());
                if own.output != output {
                    return Some(longer());
                } else if met.insert((own.to, to)) {
                    open.push_back(((own.to, to), longer()));
                }
            }
        }
        None
    }
}
