//! What a run has come to so far. The main loop writes it, and any thread may read it.
//!
//! Invariant: the symbols name every output of the model.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::machine::{Labelled, Symbols};
use crate::outcome::learned::Point;
use crate::questions::{Finding, Shortcut};
use crate::teacher::{Cost, Counts, Teacher};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    /// What the learner had between two conjectures.
    Guessed,
    UnderTest,
    Refuted,
}

#[derive(Clone)]
pub(super) struct Candidate {
    pub hypothesis: Arc<Labelled>,
    pub symbols: Arc<Symbols>,
    pub standing: Standing,
    /// What the run had cost when the model took this form.
    born: Cost,
}

impl Candidate {
    /// What has been asked since.
    pub(super) fn age(&self, counts: &Counts) -> Cost {
        counts.asked().since(self.born)
    }

    fn is(&self, other: &Labelled) -> bool {
        self.hypothesis.state_count() == other.state_count()
            && self.hypothesis.shortest_difference(other).is_none()
    }
}

#[derive(Clone, Default)]
pub(super) struct Snapshot {
    pub best: Option<Candidate>,
    /// The most queries that a hypothesis survived and was wrong all the same.
    pub longest_wrong: u64,
    pub equivalence_queries: u64,
    pub curve: Vec<Point>,
    pub warnings: Vec<String>,
    pub properties: Vec<Finding>,
    /// `None` until a model has been searched.
    pub shortcuts: Option<Vec<Shortcut>>,
    /// Hypotheses that were under test when a vote made the learner start again. If it comes back
    /// to one, the model has not changed.
    interrupted: Vec<Candidate>,
    /// The learner's latest guess since `best`. It depends on the clock, so only drafts show it.
    pub offered: Option<Candidate>,
}

#[derive(Clone, Default)]
pub(super) struct History {
    now: Arc<Mutex<Snapshot>>,
    wants_guess: Arc<AtomicBool>,
}

impl History {
    fn lock(&self) -> MutexGuard<'_, Snapshot> {
        self.now.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        self.lock().clone()
    }

    pub(super) fn has_model(&self) -> bool {
        self.lock().best.is_some()
    }

    pub(super) fn is_under_test(&self) -> bool {
        self.lock().best.as_ref().is_some_and(|best| best.standing == Standing::UnderTest)
    }

    pub(super) fn conjectured(&self, hypothesis: Labelled, teacher: &Teacher) -> Arc<Labelled> {
        let mut now = self.lock();
        now.curve.push(Point { cost: teacher.counts().total(), states: hypothesis.state_count() });
        now.replace(hypothesis, Standing::UnderTest, teacher)
    }

    pub(super) fn guessed(&self, hypothesis: Labelled, teacher: &Teacher) {
        self.lock().replace(hypothesis, Standing::Guessed, teacher);
    }

    pub(super) fn wish_for_guess(&self) {
        self.wants_guess.store(true, Relaxed);
    }

    /// While a vote has the learner start again, the hypothesis that was under test is still the best.
    pub(super) fn take_wish_for_guess(&self) -> bool {
        self.wants_guess.swap(false, Relaxed) && !self.is_under_test()
    }

    pub(super) fn offered(&self, guess: Labelled, teacher: &Teacher) {
        let mut now = self.lock();
        now.offered = Some(Candidate {
            hypothesis: Arc::new(guess),
            symbols: now.symbols(teacher),
            standing: Standing::Guessed,
            born: teacher.counts().asked(),
        });
    }

    pub(super) fn refuted(&self, teacher: &Teacher) {
        let now = &mut *self.lock();
        if let Some(best) = &mut now.best {
            best.standing = Standing::Refuted;
            now.longest_wrong = now.longest_wrong.max(best.age(teacher.counts()).queries);
        }
    }

    pub(super) fn tester_called(&self) {
        self.lock().equivalence_queries += 1;
    }

    pub(super) fn found(&self, properties: Vec<Finding>, shortcuts: Option<Vec<Shortcut>>) {
        let now = &mut *self.lock();
        (now.properties, now.shortcuts) = (properties, shortcuts);
    }

    pub(super) fn forget_warnings(&self) {
        self.lock().warnings.clear();
    }

    pub(super) fn warn(&self, warning: String) {
        self.lock().warnings.push(warning);
    }
}

impl Snapshot {
    /// The teacher's symbols, which are copied only when they have grown.
    fn symbols(&self, teacher: &Teacher) -> Arc<Symbols> {
        match &self.best {
            Some(last) if last.symbols.outputs().len() == teacher.symbols().outputs().len() => {
                last.symbols.clone()
            }
            _ => Arc::new(teacher.symbols().clone()),
        }
    }

    fn replace(
        &mut self,
        hypothesis: Labelled,
        standing: Standing,
        teacher: &Teacher,
    ) -> Arc<Labelled> {
        let symbols = self.symbols(teacher);
        self.offered = None;
        self.interrupted.extend(self.best.take_if(|last| last.standing == Standing::UnderTest));
        let born = match self.interrupted.iter().position(|earlier| earlier.is(&hypothesis)) {
            Some(index) => self.interrupted.swap_remove(index).born,
            None => teacher.counts().asked(),
        };
        let hypothesis = Arc::new(hypothesis);
        self.best = Some(Candidate { hypothesis: hypothesis.clone(), symbols, standing, born });
        hypothesis
    }
}
