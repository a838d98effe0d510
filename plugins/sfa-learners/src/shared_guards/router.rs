//! A state's many-way guard: a decision tree of two-way guards that sends each letter to a target.
//!
//! A test's true guard is the set of letters `a` for which the system accepts the state's access
//! word, then `a`, then the test's suffix. No later discovery changes that set, so nothing that is
//! learned about a guard is ever thrown away.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use surmise_sdk::automata::guards::GuardLearner;
use surmise_sdk::{Algebra, DynAlgebra, Guard, Letter, StateId, Word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TestId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LeafId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Branch {
    Test(TestId),
    Leaf(LeafId),
}

/// Letters that are taken to behave like `letter`.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub(super) letter: Letter,
    pub(super) target: StateId,
}

pub(super) struct Test {
    pub(super) suffix: Word,
    pub(super) guard: Guard,
    /// Where the letters outside the guard go, and where those inside it do.
    pub(super) sides: [Branch; 2],
    /// The test was made for a letter that differed from the rest: this is that letter.
    pub(super) exception: Letter,
    pub(super) learner: Option<Box<dyn GuardLearner<DynAlgebra>>>,
    /// How many times the guard may be mended by guessing, before its learner must have a turn.
    pub(super) guesses_left: usize,
    pub(super) classes_seen: usize,
}

pub(super) struct Router {
    root: Branch,
    tests: Vec<Test>,
    leaves: Vec<Leaf>,
    routed: RefCell<FxHashMap<Letter, LeafId>>,
}

impl Router {
    /// A router that sends every letter the same way.
    pub(super) fn new(leaf: Leaf) -> Self {
        Self {
            root: Branch::Leaf(LeafId(0)),
            tests: Vec::new(),
            leaves: vec![leaf],
            routed: RefCell::default(),
        }
    }

    pub(super) fn root(&self) -> Branch {
        self.root
    }

    pub(super) fn test(&self, id: TestId) -> &Test {
        &self.tests[id.0]
    }

    pub(super) fn test_mut(&mut self, id: TestId) -> &mut Test {
        self.routed.get_mut().clear();
        &mut self.tests[id.0]
    }

    pub(super) fn tests(&self) -> impl Iterator<Item = TestId> + use<> {
        (0..self.tests.len()).map(TestId)
    }

    pub(super) fn leaf(&self, id: LeafId) -> Leaf {
        self.leaves[id.0]
    }

    pub(super) fn leaf_mut(&mut self, id: LeafId) -> &mut Leaf {
        &mut self.leaves[id.0]
    }

    pub(super) fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    pub(super) fn route(&self, algebra: &DynAlgebra, letter: Letter) -> LeafId {
        *self
            .routed
            .borrow_mut()
            .entry(letter)
            .or_insert_with(|| self.route_from(self.root, algebra, letter))
    }

    pub(super) fn route_from(
        &self,
        mut branch: Branch,
        algebra: &DynAlgebra,
        letter: Letter,
    ) -> LeafId {
        loop {
            match branch {
                Branch::Leaf(leaf) => return leaf,
                Branch::Test(id) => {
                    branch = self.test(id).sides
                        [usize::from(algebra.contains(&self.test(id).guard, &letter))]
                }
            }
        }
    }

    /// Puts a test in the place of `old`, with `new` on the side that `verdict` names and `old` on the other.
    pub(super) fn split(
        &mut self,
        old: LeafId,
        suffix: Word,
        guard: Guard,
        verdict: bool,
        new: Leaf,
    ) -> (TestId, LeafId) {
        let (test, leaf) = (TestId(self.tests.len()), LeafId(self.leaves.len()));
        let links = self.tests.iter_mut().flat_map(|test| &mut test.sides).chain([&mut self.root]);
        links
            .filter(|link| **link == Branch::Leaf(old))
            .for_each(|link| *link = Branch::Test(test));
        let sides = if verdict { [old, leaf] } else { [leaf, old] }.map(Branch::Leaf);
        self.tests.push(Test {
            suffix,
            guard,
            sides,
            exception: new.letter,
            learner: None,
            guesses_left: FIRST_GUESSES,
            classes_seen: 0,
        });
        self.leaves.push(new);
        self.routed.get_mut().clear();
        (test, leaf)
    }

    /// The letters that reach each test and leaf.
    pub(super) fn regions(&self, algebra: &DynAlgebra) -> Vec<(Branch, Guard)> {
        let mut regions = vec![(self.root, algebra.top())];
        let mut next = 0;
        while let Some((branch, letters)) = regions.get(next) {
            if let Branch::Test(id) = *branch {
                let Test { guard, sides, .. } = self.test(id);
                let halves =
                    [algebra.and(letters, &algebra.not(guard)), algebra.and(letters, guard)];
                regions.extend(sides.iter().copied().zip(halves));
            }
            next += 1;
        }
        regions
    }

    pub(super) fn region(&self, algebra: &DynAlgebra, of: Branch) -> Guard {
        self.regions(algebra)
            .into_iter()
            .find(|(branch, _)| *branch == of)
            .expect("every branch hangs from the root")
            .1
    }
}

const FIRST_GUESSES: usize = 4;
