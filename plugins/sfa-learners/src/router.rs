//! A state's many-way guard: a decision tree of two-way guards that sends each letter to a target.
//!
//! A test's true guard is the set of letters `a` for which the state's access word, then `a`, then
//! the test's suffix, ends in the test's label. No later discovery changes that set, so nothing that is
//! learned about a guard is ever thrown away.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;
use surmise_sdk::automata::guards::GuardLearner;
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::{Algebra, DynAlgebra, Guard, Letter, Output, StateId, Word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TestId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LeafId(usize);

impl LeafId {
    /// The one that a new router has.
    pub(crate) const FIRST: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Branch {
    Test(TestId),
    Leaf(LeafId),
}

/// Letters that are taken to behave like `letter`.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub(crate) letter: Letter,
    pub(crate) target: StateId,
}

pub(crate) struct Test {
    pub(crate) suffix: Word,
    pub(crate) label: Output,
    guard: Guard,
    /// Where the letters outside the guard go, and where those inside it do.
    pub(crate) sides: [Branch; 2],
    /// The test was made for a letter that differed from the rest: this is that letter.
    pub(crate) exception: Letter,
    pub(crate) learner: Option<Box<dyn GuardLearner<DynAlgebra>>>,
    /// How many times the guard may be mended by guessing, before its learner must have a turn.
    pub(crate) guesses_left: usize,
    pub(crate) classes_seen: usize,
}

impl Test {
    pub(crate) fn guard(&self) -> &Guard {
        &self.guard
    }
}

pub(crate) struct Router {
    root: Branch,
    tests: Vec<Test>,
    leaves: Vec<Leaf>,
    /// The tests on the way to each leaf.
    above: Vec<Vec<TestId>>,
    /// Rises whenever a letter's target may have changed.
    version: u32,
    derived: Derived,
}

/// What is worked out from a router, and kept until it changes. Most rounds change only one.
#[derive(Default)]
struct Derived {
    routed: RefCell<FxHashMap<Letter, LeafId>>,
    regions: OnceCell<Vec<(Branch, Guard)>>,
    edges: OnceCell<Vec<Edge<Guard>>>,
}

impl Router {
    /// A router that sends every letter the same way.
    pub(crate) fn new(leaf: Leaf) -> Self {
        Self {
            root: Branch::Leaf(LeafId::FIRST),
            tests: Vec::new(),
            leaves: vec![leaf],
            above: vec![Vec::new()],
            version: 0,
            derived: Derived::default(),
        }
    }

    pub(crate) fn version(&self) -> u32 {
        self.version
    }

    fn note_change(&mut self) {
        self.version += 1;
        self.derived = Derived::default();
    }

    pub(crate) fn root(&self) -> Branch {
        self.root
    }

    pub(crate) fn test(&self, id: TestId) -> &Test {
        &self.tests[id.0]
    }

    pub(crate) fn test_mut(&mut self, id: TestId) -> &mut Test {
        &mut self.tests[id.0]
    }

    pub(crate) fn set_guard(&mut self, id: TestId, guard: Guard) {
        self.tests[id.0].guard = guard;
        self.note_change();
    }

    pub(crate) fn tests(&self) -> impl Iterator<Item = TestId> + use<> {
        (0..self.tests.len()).map(TestId)
    }

    pub(crate) fn leaf(&self, id: LeafId) -> Leaf {
        self.leaves[id.0]
    }

    pub(crate) fn leaf_mut(&mut self, id: LeafId) -> &mut Leaf {
        self.note_change();
        &mut self.leaves[id.0]
    }

    pub(crate) fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    pub(crate) fn leaf_ids(&self) -> impl Iterator<Item = LeafId> + use<> {
        (0..self.leaves.len()).map(LeafId)
    }

    /// Changes the guards above a leaf so that this one letter reaches it.
    pub(crate) fn send_to(&mut self, algebra: &DynAlgebra, letter: Letter, leaf: LeafId) {
        let (way, alone) = (self.above[leaf.0].clone(), algebra.singleton(&letter));
        let onward = way.iter().skip(1).map(|&test| Branch::Test(test)).chain([Branch::Leaf(leaf)]);
        for (&id, next) in way.iter().zip(onward) {
            let Test { guard, sides, .. } = self.test(id);
            let guard = if sides[1] == next {
                algebra.or(guard, &alone)
            } else {
                algebra.and(guard, &algebra.not(&alone))
            };
            self.set_guard(id, guard);
        }
    }

    pub(crate) fn route(&self, algebra: &DynAlgebra, letter: Letter) -> LeafId {
        let mut routed = self.derived.routed.borrow_mut();
        *routed.entry(letter).or_insert_with(|| self.descend(algebra, letter))
    }

    /// Whether the letter is in the test's region.
    pub(crate) fn reaches(&self, algebra: &DynAlgebra, letter: Letter, test: TestId) -> bool {
        self.above[self.route(algebra, letter).0].contains(&test)
    }

    fn descend(&self, algebra: &DynAlgebra, letter: Letter) -> LeafId {
        let mut branch = self.root;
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
    pub(crate) fn split(
        &mut self,
        old: LeafId,
        (suffix, label): (Word, Output),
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
            label,
            guard,
            sides,
            exception: new.letter,
            learner: None,
            guesses_left: FIRST_GUESSES,
            classes_seen: 0,
        });
        self.leaves.push(new);
        self.above[old.0].push(test);
        self.above.push(self.above[old.0].clone());
        self.note_change();
        (test, leaf)
    }

    /// The letters that reach each test and leaf.
    fn regions(&self, algebra: &DynAlgebra) -> &[(Branch, Guard)] {
        self.derived.regions.get_or_init(|| self.find_regions(algebra))
    }

    fn find_regions(&self, algebra: &DynAlgebra) -> Vec<(Branch, Guard)> {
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

    pub(crate) fn region(&self, algebra: &DynAlgebra, of: Branch) -> Guard {
        let found = self.regions(algebra).iter().find(|(branch, _)| *branch == of);
        found.expect("every branch hangs from the root").1.clone()
    }

    /// Each leaf with the letters that reach it.
    pub(crate) fn leaf_regions(&self, algebra: &DynAlgebra) -> impl Iterator<Item = (Leaf, Guard)> {
        self.regions(algebra).iter().filter_map(|(branch, guard)| match *branch {
            Branch::Leaf(leaf) => Some((self.leaf(leaf), guard.clone())),
            Branch::Test(_) => None,
        })
    }

    /// One edge for each target.
    pub(crate) fn edges(&self, algebra: &DynAlgebra) -> &[Edge<Guard>] {
        self.derived.edges.get_or_init(|| {
            let edges =
                self.leaf_regions(algebra).map(|(leaf, guard)| Edge { guard, to: leaf.target });
            State::merged(algebra, false, edges).edges
        })
    }
}

const FIRST_GUESSES: usize = 4;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::Digits;

    #[test]
    fn routes_and_edges_agree_and_follow_every_change() {
        let digits = Digits::new();
        let Digits { algebra, letters } = &digits;
        let leaf = |digit: usize, target| Leaf { letter: letters[digit], target: StateId(target) };
        let check = |router: &Router, targets: [u32; 8]| {
            for (letter, target) in letters.iter().zip(targets.map(StateId)) {
                assert_eq!(router.leaf(router.route(algebra, *letter)).target, target);
                let edges = router.edges(algebra).iter();
                let taken = edges.filter(|edge| algebra.contains(&edge.guard, letter));
                assert_eq!(Vec::from_iter(taken.map(|edge| edge.to)), [target]);
            }
        };
        let mut router = Router::new(leaf(0, 0));
        check(&router, [0; 8]);
        let (outer, inside) =
            router.split(LeafId(0), (vec![], Output::ACCEPT), digits.range(2, 6), true, leaf(2, 1));
        check(&router, [0, 0, 1, 1, 1, 1, 1, 0]);
        let (inner, last) =
            router.split(inside, (vec![], Output::ACCEPT), digits.range(0, 4), false, leaf(5, 2));
        check(&router, [0, 0, 1, 1, 1, 2, 2, 0]);
        assert_eq!(
            [1, 2].map(|digit| router.reaches(algebra, letters[digit], inner)),
            [false, true]
        );
        router.set_guard(outer, digits.range(1, 7));
        check(&router, [0, 1, 1, 1, 1, 2, 2, 2]);
        router.leaf_mut(last).target = StateId(0);
        check(&router, [0, 1, 1, 1, 1, 0, 0, 0]);
    }
}
