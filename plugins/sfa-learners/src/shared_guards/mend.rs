//! Turns a counterexample into one wrong transition, and that into a change to one router.

use surmise_sdk::{Algebra, Letter, Output, Pick, Result, StateId, Teacher, Word};

use super::SharedGuards;
use crate::breakpoint;
use crate::router::{Branch, Leaf, LeafId};

impl SharedGuards {
    /// Makes the hypothesis right on the access word of `start`, followed by `word`.
    pub(super) fn mend(
        &mut self,
        start: StateId,
        word: Word,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let verdict = self.observations.ask(self.state(start).access, &word, teacher)?;
        // Each word waits while a simpler one, with the same fault, is dealt with.
        let mut pending = vec![(start, word)];
        while let Some((start, word)) = pending.last().cloned() {
            self.context.check_cancelled()?;
            if self.predicts(start, &word) == verdict {
                pending.pop();
                continue;
            }
            if self.cut_detour(start, &word, teacher)? {
                continue;
            }
            let (source, position) = self.locate_fault(start, &word, verdict, teacher)?;
            let rest = &word[position..];
            let simpler = self.simplified(source, rest, verdict, teacher)?;
            self.mend_transition(source, simpler[0], &simpler[1..], teacher)?;
            if (source, &simpler) != (start, &word) {
                pending.push((source, simpler));
            }
        }
        Ok(())
    }

    /// A state on the word's path, and a position whose letter does not lead where the hypothesis says.
    fn locate_fault(
        &mut self,
        start: StateId,
        word: &[Letter],
        verdict: Output,
        teacher: &mut dyn Teacher,
    ) -> Result<(StateId, usize)> {
        let mut path = vec![start];
        word.iter().for_each(|&letter| path.push(self.step(path[path.len() - 1], letter)));
        let known = |position: usize| {
            self.observations.recall(self.state(path[position]).access, &word[position..])
        };
        let mut high = (1..word.len())
            .find(|&position| known(position).is_some_and(|found| found != verdict))
            .unwrap_or(word.len());
        let mut low = (1..high).rfind(|&position| known(position) == Some(verdict)).unwrap_or(0);
        // A word with the rare verdict most often goes wrong where it enters a sink.
        let sunk = (low + 1..=high).find(|&position| !self.is_live(path[position]));
        let mut agrees = |position: usize| {
            Ok(self.observations.ask(
                self.states[path[position].index()].access,
                &word[position..],
                teacher,
            )? == verdict)
        };
        for position in sunk.into_iter().flat_map(|sunk| [sunk - 1, sunk]) {
            if low < position && position < high {
                if agrees(position)? { low = position } else { high = position }
            }
        }
        let position = breakpoint(low, high, agrees)?;
        Ok((path[position], position))
    }

    /// The word with each letter after the first replaced by its class's representative, if it
    /// shows the same fault. Questions that are made of representatives have often been asked before.
    fn simplified(
        &mut self,
        source: StateId,
        word: &[Letter],
        verdict: Output,
        teacher: &mut dyn Teacher,
    ) -> Result<Word> {
        let representative = |&letter: &Letter| match self.classes.index_of(&self.algebra, letter) {
            0 => letter,
            class => self.classes.all()[class].representative,
        };
        let simpler: Word =
            word[..1].iter().copied().chain(word[1..].iter().map(representative)).collect();
        let target = self.state(self.step(source, word[0])).access;
        let same_fault = self.predicts(source, &simpler) != verdict
            && self.observations.ask(self.state(source).access, &simpler, teacher)? == verdict
            && self.observations.ask(target, &simpler[1..], teacher)? != verdict;
        Ok(if same_fault { simpler } else { word.into() })
    }

    /// Given that `suffix` tells the target of `letter` from where it really leads, mends the first
    /// fault on the letter's way through the router.
    fn mend_transition(
        &mut self,
        source: StateId,
        letter: Letter,
        suffix: &[Letter],
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let mut branch = self.state(source).router.root();
        let leaf = loop {
            let id = match branch {
                Branch::Test(id) => id,
                Branch::Leaf(leaf) => break leaf,
            };
            let test = self.state(source).router.test(id);
            let (sides, guessed) = (test.sides, self.algebra.contains(test.guard(), &letter));
            if self.passes(source, id, letter, teacher)? != guessed {
                return self.mend_guard(source, id, teacher);
            }
            branch = sides[usize::from(guessed)];
        };
        let router = &mut self.states[source.index()].router;
        if router.route(&self.algebra, router.leaf(leaf).letter) != leaf {
            router.leaf_mut(leaf).letter = letter;
        }
        let representative = router.leaf(leaf).letter;
        let verdict = self.ask_after(source, letter, suffix, teacher)?;
        if self.ask_after(source, representative, suffix, teacher)? == verdict {
            self.identify(source, leaf, teacher)
        } else {
            self.split_leaf(source, leaf, letter, suffix, verdict, teacher)
        }
    }

    /// Gives the letters that get `verdict` with `suffix`, as `letter` does, a leaf of their own.
    fn split_leaf(
        &mut self,
        source: StateId,
        old: LeafId,
        letter: Letter,
        suffix: &[Letter],
        verdict: Output,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let label = if self.has_labels { verdict } else { Output::ACCEPT };
        let guard = if verdict == label { self.algebra.bottom() } else { self.algebra.top() };
        let router = self.router_mut(source);
        let (test, new) = router.split(
            old,
            (suffix.into(), label),
            guard,
            verdict == label,
            Leaf { letter, ..router.leaf(old) },
        );
        self.mend_guard(source, test, teacher)?;
        let region = self.state(source).router.region(&self.algebra, Branch::Leaf(new));
        let class = &self.classes.all()[self.classes.index_of(&self.algebra, letter)];
        if let Some(least) =
            self.algebra.witness(&self.algebra.and(&region, &class.letters), Pick::Least)
            && self.ask_after(source, least, suffix, teacher)? == verdict
        {
            self.router_mut(source).leaf_mut(new).letter = least;
        }
        self.identify(source, new, teacher)
    }
}
