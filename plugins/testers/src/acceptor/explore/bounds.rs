//! The edges of what a hypothesis accepts: its least and greatest words, and the letters just outside.
//!
//! Where a guard holds digits, they alone count, since it is numbers that formats put bounds on.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;

use petgraph::graph::DiGraph;
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;
use surmise_sdk::{Algebra, Guard, Letter, Pick, StateId, Word};

use crate::acceptor::chart::Chart;
use crate::notable::distinct;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Least,
    Greatest,
}

pub(super) const SIDES: [Side; 2] = [Side::Greatest, Side::Least];

impl Side {
    fn pick(self) -> Pick {
        match self {
            Self::Least => Pick::Least,
            Self::Greatest => Pick::Greatest,
        }
    }
}

/// A letter, and the live state that it leads to.
type Step = (Letter, StateId);

/// An accepted word in two parts: the way to a state, and a rest that keeps to one side.
pub(super) struct Extreme<'a> {
    pub access: &'a [Letter],
    pub state: StateId,
    pub rest: Word,
    pub side: Side,
}

pub(super) struct Bounds<'a> {
    chart: &'a Chart<'a>,
    digits: Guard,
    steps: Vec<[OnceCell<Vec<Step>>; 2]>,
    access: [OnceCell<Vec<Option<Word>>>; 2],
    /// The first step of each state's furthest ending.
    onward: [OnceCell<Vec<Option<Step>>>; 2],
    neighbours: RefCell<FxHashMap<(Letter, Side), Option<Letter>>>,
}

impl<'a> Bounds<'a> {
    pub(super) fn new(chart: &'a Chart<'a>) -> Self {
        let algebra = &chart.repertoire.algebra;
        let with = |set, digit| algebra.or(&set, &algebra.singleton(&digit));
        let digits = chart.repertoire.letters('0'..='9').into_iter().fold(algebra.bottom(), with);
        let steps = chart.states().map(|_| Default::default()).collect();
        let (access, onward, neighbours) = Default::default();
        Self { chart, digits, steps, access, onward, neighbours }
    }

    /// Each live edge of the state, by its letter furthest to this side. The furthest edge is first.
    fn steps(&self, state: StateId, side: Side) -> &[Step] {
        self.steps[state.index()][side as usize].get_or_init(|| {
            let (chart, algebra) = (self.chart, &self.chart.repertoire.algebra);
            let edges = &chart.sfa.states[state.index()].edges;
            let mut left: Vec<_> = edges.iter().filter(|edge| chart.is_live(edge.to)).collect();
            let furthest = |letters: &Guard| {
                let digit = algebra.witness(&algebra.and(letters, &self.digits), side.pick());
                digit.or_else(|| algebra.witness(letters, side.pick()))
            };
            let next = || {
                let all = left.iter().fold(algebra.bottom(), |all, it| algebra.or(&all, &it.guard));
                let letter = furthest(&all)?;
                let to = chart.step(state, letter);
                left.remove(left.iter().position(|edge| edge.to == to)?);
                Some((letter, to))
            };
            std::iter::from_fn(next).collect()
        })
    }

    /// Each live edge by its least and its greatest letter, after the least and the greatest word to it,
    /// with the least and the greatest ending.
    pub(super) fn extremes(&self) -> impl Iterator<Item = Extreme<'_>> {
        let sides = SIDES.into_iter().flat_map(|before| SIDES.map(|after| (before, after)));
        sides.flat_map(move |(before, side)| {
            self.chart.live.iter().flat_map(move |&state| {
                let steps = [side, before].into_iter().flat_map(|side| self.steps(state, side));
                distinct(steps).into_iter().map(move |&(letter, to)| Extreme {
                    access: self.access(state, before),
                    state,
                    rest: [vec![letter], self.ending(to, side)].concat(),
                    side,
                })
            })
        })
    }

    /// Of the shortest words to a live state, the one furthest to this side.
    pub(super) fn access(&self, state: StateId, side: Side) -> &[Letter] {
        let paths = self.access[side as usize].get_or_init(|| {
            let mut paths = vec![None; self.steps.len()];
            let mut queue = VecDeque::from([(self.chart.sfa.initial, Word::new())]);
            while let Some((state, path)) = queue.pop_front() {
                if paths[state.index()].is_none() {
                    let onward = |&(letter, to): &Step| (to, [&path[..], &[letter]].concat());
                    queue.extend(self.steps(state, side).iter().map(onward));
                    paths[state.index()] = Some(path);
                }
            }
            paths
        });
        paths[state.index()].as_deref().unwrap_or_default()
    }

    /// The word furthest to this side that a live state accepts, short of going round a cycle. Words
    /// are ordered as numbers are: by length first.
    pub(super) fn ending(&self, mut state: StateId, side: Side) -> Word {
        let onward = self.onward[side as usize].get_or_init(|| match side {
            Side::Least => self.chart.states().map(|state| self.shortest_step(state)).collect(),
            Side::Greatest => self.longest_steps(),
        });
        let mut word = Word::new();
        while let Some((letter, to)) = onward[state.index()] {
            word.push(letter);
            state = to;
        }
        word.extend(self.chart.finish(state));
        word
    }

    fn shortest_step(&self, state: StateId) -> Option<Step> {
        let is_closer = |to| self.chart.finish(to).len() < self.chart.finish(state).len();
        self.steps(state, Side::Least).iter().copied().find(|&(_, to)| is_closer(to))
    }

    /// A depth-first search finishes a state after all that it leads to, but for those on a cycle with it.
    fn longest_steps(&self) -> Vec<Option<Step>> {
        let steps = |state| self.steps(state, Side::Greatest).iter().copied();
        let edges =
            self.chart.live.iter().flat_map(|&it| steps(it).map(move |(_, to)| (it.0, to.0)));
        let mut graph = DiGraph::<(), ()>::new();
        for _ in self.chart.states() {
            graph.add_node(());
        }
        graph.extend_with_edges(edges);
        let mut onward = vec![None; self.steps.len()];
        let mut lengths: Vec<Option<usize>> = vec![None; self.steps.len()];
        let mut search = DfsPostOrder::new(&graph, self.chart.sfa.initial.0.into());
        while let Some(node) = search.next(&graph) {
            let state = StateId::new(node.index());
            let known = steps(state).filter_map(|step| Some((lengths[step.1.index()]? + 1, step)));
            let best = known.rev().max_by_key(|&(length, _)| length);
            onward[state.index()] = best.map(|(_, step)| step);
            lengths[state.index()] =
                Some(best.map_or(self.chart.finish(state).len(), |(length, _)| length));
        }
        onward
    }

    /// The letter's neighbour on this side, if the state sends it elsewhere. A digit's neighbour is a
    /// digit, and an ASCII letter's is a letter: `:` comes after `9` only by chance.
    pub(super) fn beyond(&self, state: StateId, letter: Letter, side: Side) -> Option<Letter> {
        let mut neighbours = self.neighbours.borrow_mut();
        let neighbour =
            (*neighbours.entry((letter, side)).or_insert_with(|| self.neighbour(letter, side)))?;
        (self.chart.step(state, neighbour) != self.chart.step(state, letter)).then_some(neighbour)
    }

    fn neighbour(&self, letter: Letter, side: Side) -> Option<Letter> {
        let (repertoire, algebra) = (self.chart.repertoire, &self.chart.repertoire.algebra);
        if repertoire.is_text() {
            let code = repertoire.character(letter).filter(char::is_ascii_alphanumeric)? as u8;
            let next = char::from(if side == Side::Least { code - 1 } else { code + 1 });
            return repertoire.letter(next).filter(|_| next.is_ascii_alphanumeric());
        }
        let end = algebra.witness(&algebra.top(), side.pick())?;
        let (onward, nearest) = match side {
            Side::Least => (algebra.range(&end, &letter)?, Pick::Greatest),
            Side::Greatest => (algebra.range(&letter, &end)?, Pick::Least),
        };
        algebra.witness(&algebra.and(&onward, &algebra.not(&algebra.singleton(&letter))), nearest)
    }
}
