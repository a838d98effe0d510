//! Turns a word on which the hypothesis is wrong into a change to one router.

use surmise_sdk::automata::guards::Mistake;
use surmise_sdk::automata::tree::NodeId;
use surmise_sdk::{Algebra, Guard, Letter, Pick, Result, StateId, Teacher};

use super::{Place, SymbolicLSharp};
use crate::breakpoint;
use crate::router::{Branch, Leaf, LeafId, TestId};

impl SymbolicLSharp {
    /// Makes the hypothesis right on a word that has been asked.
    pub(super) fn mend(&mut self, word: &[Letter], teacher: &mut dyn Teacher) -> Result<()> {
        loop {
            self.context.check_cancelled()?;
            let (mut path, mut truth) = (vec![StateId(0)], None);
            for edge in self.observations.walk(NodeId::ROOT, word) {
                let step = self.step(path[path.len() - 1], edge.input);
                if step.output != edge.output {
                    truth = Some(edge.output);
                    break;
                }
                path.push(step.to);
            }
            let Some(truth) = truth else { return Ok(()) };
            let word = &word[..path.len()];
            let mut agrees = |at: usize| {
                let end = self.observations.ask(self.access(path[at]), &word[at..], teacher)?;
                Ok(self.observations.output(end) == truth)
            };
            // Most often the last letter is one that its state has not been asked about.
            let last = word.len() - 1;
            let at = if agrees(last)? { last } else { breakpoint(0, last, agrees)? };
            let (input, values) = self.inputs.split(word[at]);
            self.mend_transition(
                Place { state: path[at], input },
                values,
                &word[at + 1..],
                teacher,
            )?;
            self.mends += 1;
            self.identify_frontier(teacher)?;
        }
    }

    /// Given that `suffix` shows these values not to do what their leaf says, mends the first fault on their way.
    fn mend_transition(
        &mut self,
        place: Place,
        values: Letter,
        suffix: &[Letter],
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let mut branch = self.router(place).root();
        while let Branch::Test(id) = branch {
            let test = self.router(place).test(id);
            let guessed = self.algebra(place).contains(test.guard(), &values);
            branch = test.sides[usize::from(guessed)];
            if self.passes(place, id, values, teacher)? != guessed {
                return self.fit(place, id, teacher);
            }
        }
        let leaf = self.router(place).route(self.algebra(place), values);
        let usual = self.router(place).leaf(leaf).letter;
        // A guard is cheapest to search by the input's own output.
        for suffix in [&[], suffix] {
            if self.ask_after(place, values, suffix, teacher)?
                != self.ask_after(place, usual, suffix, teacher)?
            {
                return self.split(place, leaf, values, suffix, teacher);
            }
        }
        self.frontier.push_back((place, leaf));
        Ok(())
    }

    /// Gives the values that end as these do with `suffix` a leaf of their own.
    fn split(
        &mut self,
        place: Place,
        old: LeafId,
        values: Letter,
        suffix: &[Letter],
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let (usual, start) =
            (self.router(place).leaf(old), self.observations.word(self.access(place.state)));
        let evidence = [values, usual.letter]
            .map(|it| [&start, &[self.inputs.letter(place.input, it)][..], suffix].concat());
        teacher.confirm(&[&evidence[0], &evidence[1]])?;
        let (label, none) =
            (self.ask_after(place, values, suffix, teacher)?, self.algebra(place).bottom());
        let (test, new) = self.router_mut(place).split(
            old,
            (suffix.into(), label),
            none,
            true,
            Leaf { letter: values, ..usual },
        );
        self.frontier.push_back((place, new));
        self.fit(place, test, teacher)
    }

    /// Whether the test's true guard holds these values.
    fn passes(
        &mut self,
        place: Place,
        id: TestId,
        values: Letter,
        teacher: &mut dyn Teacher,
    ) -> Result<bool> {
        let test = self.router(place).test(id);
        let (suffix, label) = (test.suffix.clone(), test.label);
        Ok(self.ask_after(place, values, &suffix, teacher)? == label)
    }

    /// The values in the test's region that have been sent with its suffix, and whether each passed.
    fn samples(&self, place: Place, id: TestId) -> Vec<(Letter, bool)> {
        let (router, edges) =
            (self.router(place), self.observations.children(self.access(place.state)));
        let sample = |edge: surmise_sdk::automata::tree::Edge| {
            let ((input, values), test) = (self.inputs.split(edge.input), router.test(id));
            let end =
                self.observations.reach(edge.to, &test.suffix).filter(|_| input == place.input)?;
            router
                .reaches(self.algebra(place), values, id)
                .then(|| (values, self.observations.output(end) == test.label))
        };
        edges.into_iter().filter_map(sample).collect()
    }

    /// Makes the test's guard right on every value that has been asked about, and shares it.
    fn fit(&mut self, place: Place, id: TestId, teacher: &mut dyn Teacher) -> Result<()> {
        let algebra = self.algebra(place).clone();
        let region = self.router(place).region(&algebra, Branch::Test(id));
        // What a search comes across is left to the next mend, or a guard with no end would have none.
        for (values, truth) in self.samples(place, id).into_iter().rev() {
            self.context.check_cancelled()?;
            let guard = self.router(place).test(id).guard().clone();
            if algebra.contains(&guard, &values) == truth {
                continue;
            }
            let suspects =
                algebra.and(&region, &if truth { algebra.not(&guard) } else { guard.clone() });
            let mended = match self.uniform_class(place, id, (values, truth), &suspects, teacher)? {
                Some(class) if truth => algebra.or(&guard, &class),
                Some(class) => algebra.and(&guard, &algebra.not(&class)),
                None => self.search(place, id, (values, truth), suspects, teacher)?,
            };
            if algebra.contains(&mended, &values) != truth {
                return Err(crate::lost_letter(&algebra, values));
            }
            self.router_mut(place).set_guard(id, mended);
        }
        self.anchor_leaves(place, &algebra);
        let found = algebra.and(self.router(place).test(id).guard(), &region);
        self.classes[place.input].share(&algebra, &found);
        Ok(())
    }

    /// A guard learner may give up a letter that it was not asked about this time. A leaf's own letter has passed
    /// or failed each test above it, so those are put right.
    fn anchor_leaves(&mut self, place: Place, algebra: &surmise_sdk::DynAlgebra) {
        for leaf in self.router(place).leaf_ids() {
            let letter = self.router(place).leaf(leaf).letter;
            if self.router(place).route(algebra, letter) != leaf {
                self.router_mut(place).send_to(algebra, letter, leaf);
            }
        }
    }

    /// Those of the suspects that the other states treat like these values, if both ends agree here too.
    fn uniform_class(
        &mut self,
        place: Place,
        id: TestId,
        (values, truth): (Letter, bool),
        suspects: &Guard,
        teacher: &mut dyn Teacher,
    ) -> Result<Option<Guard>> {
        let (algebra, classes) = (self.algebra(place).clone(), &self.classes[place.input]);
        let class =
            algebra.and(&classes.all()[classes.index_of(&algebra, values)].letters, suspects);
        let dissents =
            |(other, found): (Letter, bool)| found != truth && algebra.contains(&class, &other);
        if self.router(place).test(id).guesses_left == 0
            || self.samples(place, id).into_iter().any(dissents)
        {
            return Ok(None);
        }
        for end in [Pick::Least, Pick::Greatest]
            .into_iter()
            .filter_map(|pick| algebra.witness(&class, pick))
        {
            if self.passes(place, id, end, teacher)? != truth {
                return Ok(None);
            }
        }
        self.router_mut(place).test_mut(id).guesses_left -= 1;
        Ok(Some(class))
    }

    /// Has the algebra's own learner mend the guard.
    fn search(
        &mut self,
        place: Place,
        id: TestId,
        (values, truth): (Letter, bool),
        mut scope: Guard,
        teacher: &mut dyn Teacher,
    ) -> Result<Guard> {
        let algebra = self.algebra(place).clone();
        // In an order, a search need not pass a value that is known to differ.
        if algebra.range(&values, &values).is_some() {
            for (wall, _) in
                self.samples(place, id).into_iter().filter(|&(_, found)| found != truth)
            {
                scope = algebra.and(&scope, &algebra.not(&algebra.singleton(&wall)));
            }
        }
        let test = self.router_mut(place).test_mut(id);
        let mistake = Mistake::new(test.guard().clone(), values, scope);
        let mut learner = test.learner.take().unwrap_or_else(|| algebra.guard_learner());
        let mended = learner.refine(&algebra, &mistake, &mut |&values| {
            Ok(self.passes(place, id, values, teacher)?)
        });
        self.router_mut(place).test_mut(id).learner = Some(learner);
        Ok(mended?)
    }
}
