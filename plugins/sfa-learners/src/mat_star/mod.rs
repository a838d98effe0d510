//! MAT*, after Argyros and D'Antoni, "The Learnability of Symbolic Automata" (CAV 2018).

mod classification_tree;

use std::collections::BTreeMap;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::automata::guards::{GuardLearner, Mistake};
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::{
    Algebra, Context, DynAlgebra, Guard, Hypothesis, Learner, Letter, Pick, Result, Sfa, StateId,
    Task, Teacher, Word,
};

use self::classification_tree::ClassificationTree;
use crate::{breakpoint, lost_letter};

/// MAT*: tells states apart with a classification tree, and learns the guard between each pair of
/// states with a guard learner of its own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Options {}

pub(crate) struct MatStar {
    algebra: DynAlgebra,
    context: Context,
    tree: ClassificationTree,
    states: Vec<Source>,
    /// Examples and counterexamples. A split restarts guard learners, which may spoil any of them.
    words: Vec<Word>,
}

/// A state, and what is known of the transitions that leave it.
struct Source {
    accepting: bool,
    /// By target. A pair's guard is empty, and needs no learner, until some letter is seen to take it.
    pairs: BTreeMap<StateId, Pair>,
    /// Letters whose targets the guards must get right. They outlive the learners that were shown them.
    evidence: IndexSet<Letter>,
    /// Whether the guards are known to be complete, deterministic and right on the evidence.
    settled: bool,
}

struct Pair {
    guard: Guard,
    learner: Box<dyn GuardLearner<DynAlgebra>>,
}

impl MatStar {
    pub(crate) fn new(_: Options, task: &Task, context: &Context) -> Result<Self> {
        let words = [&task.examples.accept[..], &task.examples.reject].concat();
        Ok(Self {
            algebra: task.algebra()?.clone(),
            context: context.clone(),
            tree: ClassificationTree::new(),
            states: Vec::new(),
            words,
        })
    }

    fn add_state(&mut self, state: StateId, teacher: &mut dyn Teacher) -> Result<()> {
        let accepting = teacher.accepts(self.tree.access(state))?;
        self.states.push(Source {
            accepting,
            pairs: BTreeMap::new(),
            evidence: IndexSet::new(),
            settled: false,
        });
        self.context.progress(self.states.len() as u64, None);
        Ok(())
    }

    /// Corrects every guard of `source` that is wrong on `letter`, and says whether one was.
    fn correct(
        &mut self,
        source: StateId,
        letter: Letter,
        teacher: &mut dyn Teacher,
    ) -> Result<bool> {
        let Self { algebra, tree, states, .. } = self;
        let target = tree.sift(source, letter, teacher)?;
        let Source { pairs, evidence, .. } = &mut states[source.index()];
        evidence.insert(letter);
        pairs
            .entry(target)
            .or_insert_with(|| Pair { guard: algebra.bottom(), learner: algebra.guard_learner() });
        let mut corrected = false;
        for (&to, Pair { guard, learner }) in pairs {
            if algebra.contains(guard, &letter) != (to == target) {
                let mistake = Mistake::new(guard.clone(), letter, algebra.top());
                *guard = learner.refine(algebra, &mistake, &mut |&letter| {
                    Ok(tree.leads_to(source, letter, to, teacher)?)
                })?;
                corrected = true;
            }
        }
        Ok(corrected)
    }

    /// A letter that two guards of `source` hold, or none does.
    fn overlap_or_gap(&self, source: StateId) -> Option<Letter> {
        let mut covered = self.algebra.bottom();
        for Pair { guard, .. } in self.states[source.index()].pairs.values() {
            if let Some(shared) =
                self.algebra.witness(&self.algebra.and(&covered, guard), Pick::Least)
            {
                return Some(shared);
            }
            covered = self.algebra.or(&covered, guard);
        }
        self.algebra.witness(&self.algebra.not(&covered), Pick::Least)
    }

    /// Completing, determinising and replaying evidence can each undo another, so they alternate.
    fn settle(&mut self, source: StateId, teacher: &mut dyn Teacher) -> Result<()> {
        while !self.states[source.index()].settled {
            self.context.check_cancelled()?;
            let mut changed = false;
            for letter in self.states[source.index()].evidence.clone() {
                changed |= self.correct(source, letter, teacher)?;
            }
            while let Some(letter) = self.overlap_or_gap(source) {
                self.context.check_cancelled()?;
                if !self.correct(source, letter, teacher)? {
                    return Err(lost_letter(&self.algebra, letter));
                }
                changed = true;
            }
            self.states[source.index()].settled = !changed;
        }
        Ok(())
    }

    /// The states that the hypothesis passes through on `word`, settling each on the way.
    fn run(&mut self, word: &[Letter], teacher: &mut dyn Teacher) -> Result<Vec<StateId>> {
        let mut path = vec![StateId(0)];
        for (position, letter) in word.iter().enumerate() {
            self.settle(path[position], teacher)?;
            let taken = self.states[path[position].index()]
                .pairs
                .iter()
                .find(|(_, pair)| self.algebra.contains(&pair.guard, letter));
            path.push(*taken.ok_or_else(|| lost_letter(&self.algebra, *letter))?.0);
        }
        Ok(path)
    }

    /// Corrects one guard or splits one state if the hypothesis is wrong on `word`, and says whether it was.
    fn mend(&mut self, word: &[Letter], teacher: &mut dyn Teacher) -> Result<bool> {
        let (verdict, path) = (teacher.accepts(word)?, self.run(word, teacher)?);
        if self.states[path[word.len()].index()].accepting == verdict {
            return Ok(false);
        }
        let agrees = |position: usize| {
            Ok(teacher.accepts(&[self.tree.access(path[position]), &word[position..]].concat())?
                == verdict)
        };
        let position = breakpoint(0, word.len(), agrees)?;
        let (source, letter, target) = (path[position], word[position], path[position + 1]);
        if self.correct(source, letter, teacher)? {
            self.states[source.index()].settled = false;
            return Ok(true);
        }
        let access = [self.tree.access(source), &[letter]].concat();
        let new = self.tree.split(target, access, &word[position + 1..], teacher)?;
        // What leads to the split state is now a different set, so its learners start again.
        for state in &mut self.states {
            state.settled &= state.pairs.remove(&target).is_none();
        }
        self.add_state(new, teacher)?;
        Ok(true)
    }
}

impl Learner for MatStar {
    fn conjecture(&mut self, teacher: &mut dyn Teacher) -> Result<Hypothesis> {
        if self.states.is_empty() {
            self.add_state(StateId(0), teacher)?;
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for word in self.words.clone() {
                while self.mend(&word, teacher)? {
                    changed = true;
                }
            }
        }
        (0..self.states.len()).try_for_each(|state| self.settle(StateId::new(state), teacher))?;
        let state = |source: &Source| {
            let edges =
                source.pairs.iter().map(|(&to, pair)| Edge { guard: pair.guard.clone(), to });
            State::merged(&self.algebra, source.accepting, edges)
        };
        Ok(Hypothesis::Sfa(Sfa {
            initial: StateId(0),
            states: self.states.iter().map(state).collect(),
        }))
    }

    fn refine(&mut self, counterexample: &[Letter], teacher: &mut dyn Teacher) -> Result<()> {
        self.words.push(counterexample.into());
        while self.mend(counterexample, teacher)? {}
        Ok(())
    }
}
