//! A hypothesis laid out for making tests.
//!
//! The automaton is minimal, so it has at most one *dead* state, from which nothing is accepted.
//! Its words are made of the first notable letters that will do, and so change little between rounds.

use std::cell::RefCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use surmise_sdk::{Algebra, Automaton, Guard, Letter, Output, Pick, Result, Sfa, StateId, Word};

use super::repertoire::Repertoire;
use crate::notable::{distinct, scattered};

/// Guards over many variables can cut the alphabet into exponentially many classes.
const MAX_CLASSES: usize = 256;
/// How many arbitrary members of a guard are tried when the alphabet is too big to list.
const SAMPLES: u64 = 8;

pub(super) struct Chart<'a> {
    pub repertoire: &'a Repertoire,
    /// A labeller accepts the words whose label is not its background.
    pub sfa: Sfa<Guard>,
    labels: Vec<Output>,
    /// One letter of each class of letters that all states treat alike; or, where there are too
    /// many classes, enough letters to take every edge.
    pub classes: Vec<Letter>,
    pub has_every_class: bool,
    /// The states that can reach acceptance.
    pub live: Vec<StateId>,
    access: Vec<Word>,
    finish: Vec<Option<Word>>,
    /// For each letter met so far, where it takes each state.
    columns: RefCell<FxHashMap<Letter, Box<[StateId]>>>,
}

impl<'a> Chart<'a> {
    pub(super) fn new(hypothesis: Automaton, repertoire: &'a Repertoire) -> Result<Self> {
        let minimal = super::labeller(hypothesis)?.minimised(&repertoire.algebra);
        let (labels, sfa) = (minimal.labels().into(), minimal.into_sfa());
        let (classes, has_every_class, live, access, finish, columns) = Default::default();
        let mut chart = Self {
            repertoire,
            sfa,
            labels,
            classes,
            has_every_class,
            live,
            access,
            finish,
            columns,
        };
        (chart.classes, chart.has_every_class) = chart.find_classes();
        chart.access = chart.paths_from(chart.sfa.initial).into_iter().flatten().collect();
        chart.finish = chart.find_finishes();
        chart.live = chart.states().filter(|&state| chart.is_live(state)).collect();
        Ok(chart)
    }

    pub(super) fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.sfa.states.len()).map(StateId::new)
    }

    pub(super) fn is_accepting(&self, state: StateId) -> bool {
        self.sfa.states[state.index()].accepting
    }

    pub(super) fn label(&self, state: StateId) -> Output {
        self.labels[state.index()]
    }

    pub(super) fn label_of(&self, word: &[Letter]) -> Output {
        self.label(self.run(self.sfa.initial, word))
    }

    pub(super) fn is_live(&self, state: StateId) -> bool {
        self.finish[state.index()].is_some()
    }

    /// A shortest word to the state.
    pub(super) fn access(&self, state: StateId) -> &[Letter] {
        &self.access[state.index()]
    }

    /// A shortest word that the state accepts; empty for the dead state.
    pub(super) fn finish(&self, state: StateId) -> &[Letter] {
        self.finish[state.index()].as_deref().unwrap_or_default()
    }

    pub(super) fn guards(&self, state: StateId) -> impl Iterator<Item = &Guard> {
        self.sfa.states[state.index()].edges.iter().map(|edge| &edge.guard)
    }

    /// The letters to try one by one from a state: notable ones, and those on both sides of its guards' bounds.
    pub(super) fn letters_to_try(&self, state: StateId) -> Vec<Letter> {
        let repertoire = self.repertoire;
        let mut letters = [&self.classes[..], &repertoire.notable].concat();
        for guard in self.guards(state).filter(|_| !repertoire.is_listed) {
            let sample = |number| repertoire.algebra.witness(guard, scattered(number));
            letters.extend(repertoire.ends(guard));
            letters.extend((1..=SAMPLES).filter_map(sample));
        }
        distinct(letters)
    }

    /// The live states that one letter leads to.
    pub(super) fn successors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.sfa.states[state.index()]
            .edges
            .iter()
            .map(|edge| edge.to)
            .filter(|&to| self.is_live(to))
    }

    /// Each of those states, with the first class that leads to it.
    pub(super) fn live_steps(&self, state: StateId) -> Vec<(Letter, StateId)> {
        let entering = |to| self.classes.iter().find(|&&letter| self.step(state, letter) == to);
        self.successors(state).filter_map(|to| Some((*entering(to)?, to))).collect()
    }

    pub(super) fn step(&self, state: StateId, letter: Letter) -> StateId {
        const UNKNOWN: StateId = StateId(u32::MAX);
        let mut columns = self.columns.borrow_mut();
        let column =
            columns.entry(letter).or_insert_with(|| vec![UNKNOWN; self.sfa.states.len()].into());
        let target = &mut column[state.index()];
        if *target == UNKNOWN {
            *target = self
                .sfa
                .step(&self.repertoire.algebra, state, &letter)
                .expect("a hypothesis is complete");
        }
        *target
    }

    pub(super) fn run(&self, state: StateId, word: &[Letter]) -> StateId {
        word.iter().fold(state, |state, &letter| self.step(state, letter))
    }

    /// The word that goes to `state`, on through `middle`, and then to acceptance if it can.
    pub(super) fn through(&self, state: StateId, middle: &[Letter]) -> Word {
        [self.access(state), middle, self.finish(self.run(state, middle))].concat()
    }

    /// A shortest word from `start` to each state that it reaches.
    pub(super) fn paths_from(&self, start: StateId) -> Vec<Option<Word>> {
        let mut paths = vec![None; self.sfa.states.len()];
        paths[start.index()] = Some(Word::new());
        let mut queue = VecDeque::from([start]);
        while let Some(state) = queue.pop_front() {
            for &letter in &self.classes {
                let next = self.step(state, letter);
                if paths[next.index()].is_none() {
                    paths[next.index()] =
                        paths[state.index()].as_ref().map(|path| [path, &[letter][..]].concat());
                    queue.push_back(next);
                }
            }
        }
        paths
    }

    fn find_finishes(&self) -> Vec<Option<Word>> {
        let mut finish: Vec<_> =
            self.states().map(|state| self.is_accepting(state).then(Word::new)).collect();
        let mut sources = vec![Vec::new(); finish.len()];
        for (state, edges) in self.states().zip(&self.sfa.states) {
            edges.edges.iter().for_each(|edge| sources[edge.to.index()].push(state));
        }
        let mut queue: VecDeque<_> =
            self.states().filter(|&state| self.is_accepting(state)).collect();
        while let Some(state) = queue.pop_front() {
            for &source in &sources[state.index()] {
                if finish[source.index()].is_none() {
                    let letter =
                        self.classes.iter().find(|&&letter| self.step(source, letter) == state);
                    finish[source.index()] = Some(
                        letter
                            .into_iter()
                            .chain(finish[state.index()].iter().flatten())
                            .copied()
                            .collect(),
                    );
                    queue.push_back(source);
                }
            }
        }
        finish
    }

    /// A letter of each class, and whether none was left out.
    fn find_classes(&self) -> (Vec<Letter>, bool) {
        let Repertoire { algebra, notable, is_listed, .. } = self.repertoire;
        let column =
            |letter| self.states().map(|state| self.step(state, letter)).collect::<Vec<_>>();
        let mut columns = FxHashSet::default();
        let mut classes: Vec<Letter> =
            notable.iter().copied().filter(|&letter| columns.insert(column(letter))).collect();
        if *is_listed {
            return (classes, true);
        }
        let without_class_of = |rest: Guard, letter: &Letter| {
            let guards = self.states().filter_map(|state| {
                self.guards(state).find(|guard| algebra.contains(guard, letter))
            });
            algebra.and(
                &rest,
                &algebra
                    .not(&guards.fold(algebra.top(), |class, guard| algebra.and(&class, guard))),
            )
        };
        let mut rest = classes.iter().fold(algebra.top(), without_class_of);
        while classes.len() < MAX_CLASSES {
            let Some(letter) = algebra.witness(&rest, Pick::Least) else { return (classes, true) };
            rest = without_class_of(rest, &letter);
            classes.push(letter);
        }
        for guard in self.states().flat_map(|state| self.guards(state)) {
            if !classes.iter().any(|letter| algebra.contains(guard, letter)) {
                classes.extend(algebra.witness(guard, Pick::Least));
            }
        }
        (classes, algebra.is_empty(&rest))
    }
}
