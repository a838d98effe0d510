//! Mends a test's guard: a whole class at a time where that fits, and else with the algebra's learner.

use surmise_sdk::automata::guards::Mistake;
use surmise_sdk::{Algebra, Guard, Letter, Pick, Result, StateId, Teacher};

use super::SharedGuards;
use crate::classes::ClassSet;
use crate::ledger::Hunch;
use crate::router::{Branch, TestId};

/// How many guesses each turn of the algebra's learner earns. Guesses that are bounded so cannot
/// spoil its bound on mistakes by more than this factor.
const GUESSES_PER_TURN: usize = 2;

impl SharedGuards {
    /// Makes the guard right on every letter that has been asked about, and tries other classes.
    pub(super) fn mend_guard(
        &mut self,
        source: StateId,
        test: TestId,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let region = self.state(source).router.region(&self.algebra, Branch::Test(test));
        self.fit_samples(source, test, &region, teacher)?;
        self.try_classes(source, test, &region, teacher)?;
        self.share(source, test, &region);
        Ok(())
    }

    /// Lets the other states know the letters that the test sets apart.
    pub(super) fn share(&mut self, source: StateId, test: TestId, region: &Guard) {
        let test = self.states[source.index()].router.test(test);
        let exceptions = self.side_of(test.guard(), test.exception);
        self.classes.share(&self.algebra, &self.algebra.and(&exceptions, region));
    }

    fn side_of(&self, guard: &Guard, letter: Letter) -> Guard {
        if self.algebra.contains(guard, &letter) { guard.clone() } else { self.algebra.not(guard) }
    }

    /// The letters in the test's region that have been asked about with its suffix, and the answers.
    fn samples(&self, source: StateId, test: TestId) -> Vec<(Letter, bool)> {
        let state = self.state(source);
        let answered = |(letter, node)| {
            let test = state.router.test(test);
            Some((letter, self.observations.recall(node, &test.suffix)? == test.label))
        };
        self.observations
            .children(state.access)
            .filter(|&(letter, _)| state.router.reaches(&self.algebra, letter, test))
            .filter_map(answered)
            .collect()
    }

    fn fit_samples(
        &mut self,
        source: StateId,
        id: TestId,
        region: &Guard,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        loop {
            self.context.check_cancelled()?;
            let samples = self.samples(source, id);
            let test = self.state(source).router.test(id);
            let Some(&(letter, answer)) = samples
                .iter()
                .rfind(|(letter, answer)| self.algebra.contains(test.guard(), letter) != *answer)
            else {
                return Ok(());
            };
            let class = &self.classes.all()[self.classes.index_of(&self.algebra, letter)];
            let suspects = self.algebra.and(
                &self.algebra.and(&class.letters, region),
                &self.side_of(test.guard(), letter),
            );
            let mut uniform = (test.guesses_left > 0 || class.is_singleton)
                && samples.iter().all(|(other, found)| {
                    *found == answer || !self.algebra.contains(&suspects, other)
                });
            let free = class.is_singleton;
            for pick in [Pick::Least, Pick::Greatest] {
                if uniform && let Some(end) = self.algebra.witness(&suspects, pick) {
                    uniform = self.passes(source, id, end, teacher)? == answer;
                }
            }
            if uniform {
                self.router_mut(source).test_mut(id).guesses_left -= usize::from(!free);
                self.assign(source, id, &suspects, answer);
                if self.algebra.contains(self.state(source).router.test(id).guard(), &letter)
                    != answer
                {
                    return Err(crate::lost_letter(&self.algebra, letter));
                }
            } else {
                self.consult_learner(source, id, letter, suspects, teacher)?;
            }
        }
    }

    fn assign(&mut self, source: StateId, test: TestId, letters: &Guard, inside: bool) {
        let guard = self.state(source).router.test(test).guard();
        let guard = if inside {
            self.algebra.or(guard, letters)
        } else {
            self.algebra.and(guard, &self.algebra.not(letters))
        };
        self.router_mut(source).set_guard(test, guard);
    }

    fn consult_learner(
        &mut self,
        source: StateId,
        id: TestId,
        letter: Letter,
        scope: Guard,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let Self { algebra, observations, states, .. } = self;
        let state = &mut states[source.index()];
        let test = state.router.test_mut(id);
        let mistake = Mistake::new(test.guard().clone(), letter, scope);
        let mut holds = |&letter: &Letter| {
            let prefix = observations.reach(state.access, &[letter]);
            Ok(observations.ask(prefix, &test.suffix, teacher)? == test.label)
        };
        let learner = test.learner.get_or_insert_with(|| algebra.guard_learner());
        let guard = learner.refine(algebra, &mistake, &mut holds)?;
        test.guesses_left += GUESSES_PER_TURN;
        state.router.set_guard(id, guard);
        Ok(())
    }

    /// Asks about the classes that the test has no sample of, as far as that pays, and says whether
    /// the guard changed.
    pub(super) fn try_classes(
        &mut self,
        source: StateId,
        id: TestId,
        region: &Guard,
        teacher: &mut dyn Teacher,
    ) -> Result<bool> {
        let router = &self.state(source).router;
        let test = router.test(id);
        let exceptional = self.algebra.contains(test.guard(), &test.exception);
        let own = self.classes.index_of(&self.algebra, test.exception);
        // The classes known to go with the exception, those known not to, and the rest in the region.
        let (mut with, mut against): (ClassSet, ClassSet) = (1 << own, 0);
        for (letter, answer) in self.samples(source, id) {
            let known = if answer == exceptional { &mut with } else { &mut against };
            *known |= 1 << self.classes.index_of(&self.algebra, letter);
        }
        let in_region = self
            .classes
            .all()
            .iter()
            .enumerate()
            .filter(|(_, class)| router.reaches(&self.algebra, class.representative, id));
        let mut open =
            in_region.fold(0, |open: ClassSet, (index, _)| open | 1 << index) & !with & !against;
        let mut changed = false;
        while open != 0 {
            let fitting = self
                .classes
                .known_sets()
                .iter()
                .filter(|&set| with & !against & !set == 0 && against & !with & set == 0);
            let promising = fitting.fold(0, |all, set| all | set) & open;
            let (hunch, choices) =
                match with.count_ones() == 1 && self.classes.all()[own].is_singleton {
                    _ if promising != 0 => (Hunch::KnownSet, promising),
                    true => (Hunch::NarrowGuard, open),
                    false => (Hunch::WideGuard, open),
                };
            if !self.ledger.affords(hunch) {
                break;
            }
            let index = choices.trailing_zeros() as usize;
            open &= !(1 << index);
            let letter = self.classes.all()[index].representative;
            let answer = self.passes(source, id, letter, teacher)?;
            let wrong = self.algebra.contains(self.state(source).router.test(id).guard(), &letter)
                != answer;
            self.ledger.note(hunch, wrong);
            *(if answer == exceptional { &mut with } else { &mut against }) |= 1 << index;
            if wrong {
                self.assign(
                    source,
                    id,
                    &self.algebra.and(&self.classes.all()[index].letters, region),
                    answer,
                );
                changed = true;
            }
        }
        Ok(changed)
    }
}
