//! Looks for missing transitions before an equivalence query, by trying those of related states.
//!
//! One query tries one transition: the source's access word, the letter, and the target's marker.

use indexmap::{IndexMap, IndexSet};
use surmise_sdk::{Letter, Result, StateId, Teacher};

use super::SharedGuards;
use crate::ledger::Hunch;
use crate::router::Branch;

/// A letter and the live state that it leads to.
type Step = (Letter, StateId);

/// The transitions between live states, as they stood when a round of hunches began.
struct Graph {
    leaving: Vec<Vec<Step>>,
    /// Each state's entering transitions: their letters and sources.
    entering: Vec<Vec<Step>>,
    /// How many states have each step.
    popularity: IndexMap<Step, usize>,
}

impl Graph {
    /// The steps that a hunch of this kind suggests for `state`.
    fn suggestions(&self, hunch: Hunch, state: StateId) -> Vec<Step> {
        let after = |state: StateId| self.leaving[state.index()].iter().map(|&(_, target)| target);
        let before =
            |state: StateId| self.entering[state.index()].iter().map(|&(_, source)| source);
        let shared_by = |least: usize| {
            self.popularity
                .iter()
                .filter(|&(_, &count)| count >= least)
                .map(|(&step, _)| step)
                .collect()
        };
        let models: IndexSet<StateId> = match hunch {
            Hunch::OwnEdge => [state].into(),
            Hunch::Predecessor => before(state).collect(),
            Hunch::Successor => after(state).collect(),
            Hunch::SharedTarget => after(state).flat_map(before).collect(),
            Hunch::Sibling => before(state).flat_map(after).collect(),
            Hunch::Loop => {
                return self.entering[state.index()]
                    .iter()
                    .map(|&(letter, _)| (letter, state))
                    .collect();
            }
            Hunch::Popular => return shared_by(2),
            _ => return shared_by(1),
        };
        models.into_iter().flat_map(|model| self.leaving[model.index()].iter().copied()).collect()
    }
}

impl SharedGuards {
    /// Tries what the ledger affords, and says whether the hypothesis changed.
    pub(super) fn follow_hunches(&mut self, teacher: &mut dyn Teacher) -> Result<bool> {
        let mut changed = self.try_new_classes(teacher)?;
        let graph = self.graph();
        for hunch in [
            Hunch::OwnEdge,
            Hunch::Loop,
            Hunch::Predecessor,
            Hunch::Successor,
            Hunch::SharedTarget,
            Hunch::Sibling,
            Hunch::Popular,
            Hunch::Stranger,
        ] {
            if changed {
                break;
            }
            for state in (0..graph.leaving.len()).rev().map(StateId::new) {
                if self.is_live(state) && self.ledger.affords(hunch) {
                    for step in graph.suggestions(hunch, state) {
                        changed |= self.ledger.affords(hunch)
                            && self.try_step(hunch, state, step, teacher)?;
                    }
                }
            }
        }
        Ok(changed || !self.all_conflicts().is_empty())
    }

    fn graph(&self) -> Graph {
        let mut graph = Graph {
            leaving: Vec::new(),
            entering: vec![Vec::new(); self.states.len()],
            popularity: IndexMap::new(),
        };
        for source in self.state_ids() {
            let steps = self
                .state(source)
                .router
                .leaves()
                .iter()
                .map(|leaf| (leaf.letter, self.step(source, leaf.letter)));
            let steps: Vec<Step> = steps.filter(|&(_, target)| self.is_live(target)).collect();
            for &(letter, target) in &steps {
                graph.entering[target.index()].push((letter, source));
                *graph.popularity.entry((letter, target)).or_default() += 1;
            }
            graph.leaving.push(steps);
        }
        graph
    }

    /// Says whether trying the step showed a mistake, which is then mended.
    fn try_step(
        &mut self,
        hunch: Hunch,
        source: StateId,
        (letter, target): Step,
        teacher: &mut dyn Teacher,
    ) -> Result<bool> {
        if !self.tried.insert((source, letter, target)) {
            return Ok(false);
        }
        let word = [vec![letter], self.marker(target).unwrap_or_default()].concat();
        let predicted = self.predicts(source, &word);
        // A state that already has a live transition on the letter seldom has the other one instead.
        let taken = hunch != Hunch::OwnEdge && predicted != self.observations.common;
        let known = self.observations.recall(self.state(source).access, &word).is_some();
        if taken || known || !self.has_room(source, word.len()) {
            return Ok(false);
        }
        let wrong = self.observations.ask(self.state(source).access, &word, teacher)? != predicted;
        self.ledger.note(hunch, wrong);
        self.mend(source, word, teacher)?;
        Ok(wrong)
    }

    /// Tries the classes that have appeared since each test was made.
    fn try_new_classes(&mut self, teacher: &mut dyn Teacher) -> Result<bool> {
        let mut changed = false;
        for source in self.state_ids() {
            for test in self.state(source).router.tests() {
                let version = self.classes.all().len() + self.classes.known_sets().len();
                if self.state(source).router.test(test).classes_seen == version {
                    continue;
                }
                self.router_mut(source).test_mut(test).classes_seen = version;
                let region = self.state(source).router.region(&self.algebra, Branch::Test(test));
                if self.try_classes(source, test, &region, teacher)? {
                    self.share(source, test, &region);
                    changed = true;
                }
            }
        }
        Ok(changed)
    }
}
