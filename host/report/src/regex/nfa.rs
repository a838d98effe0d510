//! Automata with empty moves, and their comparison with the model.
//!
//! Invariant: words run from `SOURCE`, which no edge enters, to `SINK`, which none leaves.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::dfa::Dfa;
use super::expression::{Count, Expr, Kind};
use super::tuning::Budget;

pub(super) const SOURCE: usize = 0;
pub(super) const SINK: usize = 1;
/// The number of the first other state.
pub(super) const INNER: usize = 2;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// The model's classes that it reads. An empty move has `None`.
    pub classes: Option<Vec<usize>>,
}

impl Edge {
    pub(super) fn empty(from: usize, to: usize) -> Self {
        Self { from, to, classes: None }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Nfa {
    pub states: usize,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Same,
    Different,
    /// The budget ran out.
    Unknown,
}

impl Nfa {
    /// From a table of targets, for each state and class.
    pub(super) fn of_table(
        next: &[Vec<Option<usize>>],
        initial: usize,
        accepting: impl Fn(usize) -> bool,
    ) -> Self {
        let mut edges = vec![Edge::empty(SOURCE, INNER + initial)];
        for (state, row) in next.iter().enumerate() {
            let mut targets = BTreeMap::<usize, Vec<usize>>::new();
            for (class, to) in row.iter().enumerate() {
                if let Some(to) = to {
                    targets.entry(INNER + to).or_default().push(class);
                }
            }
            let from = INNER + state;
            edges.extend(targets.into_iter().map(|(to, all)| Edge {
                from,
                to,
                classes: Some(all),
            }));
            edges.extend(accepting(state).then(|| Edge::empty(from, SINK)));
        }
        Self { states: INNER + next.len(), edges }
    }

    /// The automaton of the words spelled backwards.
    pub(super) fn reversed(mut self) -> Self {
        let swapped = |state| match state {
            SOURCE => SINK,
            SINK => SOURCE,
            inner => inner,
        };
        for edge in &mut self.edges {
            (edge.from, edge.to) = (swapped(edge.to), swapped(edge.from));
        }
        self
    }

    /// Thompson's construction. It is left unfinished if the budget runs out.
    fn add(&mut self, expr: &Expr, from: usize, to: usize, dfa: &Dfa, budget: &Budget) {
        budget.spend(10 + dfa.classes.len());
        match &expr.kind {
            _ if budget.is_spent() => {}
            Kind::Class(letters) => {
                self.edges.push(Edge { from, to, classes: Some(dfa.classes_in(letters)) });
            }
            Kind::Choice(branches) => {
                branches.iter().for_each(|branch| self.add(branch, from, to, dfa, budget));
            }
            Kind::Sequence(parts) => {
                let end = parts.iter().fold(from, |at, part| self.then(part, at, dfa, budget));
                self.edges.push(Edge::empty(end, to));
            }
            Kind::Repeat(body, Count { min, max }) => {
                let mut at = from;
                for done in 0..max.unwrap_or(*min.max(&1)) {
                    self.edges.extend((done >= *min).then(|| Edge::empty(at, to)));
                    let start = self.fresh();
                    self.edges.push(Edge::empty(at, start));
                    at = self.then(body, start, dfa, budget);
                    if max.is_none() && done + 1 >= *min {
                        self.edges.push(Edge::empty(at, start));
                    }
                }
                self.edges.push(Edge::empty(at, to));
            }
        }
    }

    fn then(&mut self, expr: &Expr, from: usize, dfa: &Dfa, budget: &Budget) -> usize {
        let to = self.fresh();
        self.add(expr, from, to, dfa, budget);
        to
    }

    fn fresh(&mut self) -> usize {
        self.states += 1;
        self.states - 1
    }
}

/// The expression's classes must be unions of the model's.
pub(super) fn compare_expression(expr: &Expr, dfa: &Dfa, budget: &Budget) -> Verdict {
    let mut nfa = Nfa { states: INNER, edges: Vec::new() };
    nfa.add(expr, SOURCE, SINK, dfa, budget);
    compare(nfa.states, &nfa.edges, dfa, budget)
}

/// Walks the model and the subset construction together, breadth first. Every state of the edges
/// must lead to `SINK`, or else only be reached by words that the model can still accept.
pub(super) fn compare<'a>(
    states: usize,
    edges: impl IntoIterator<Item = &'a Edge>,
    dfa: &Dfa,
    budget: &Budget,
) -> Verdict {
    let mut moves = Moves::new(states, edges, budget);
    let mut pairs = IndexSet::<_, FxBuildHasher>::default();
    pairs.insert((dfa.initial, moves.closure(&mut vec![SOURCE], budget)));
    let mut targets = vec![Vec::new(); dfa.classes.len()];
    let mut done = 0;
    while let Some((state, subset)) = pairs.get_index(done) {
        if budget.is_spent() {
            return Verdict::Unknown;
        }
        if dfa.accepting[*state] != subset.contains(&SINK) {
            return Verdict::Different;
        }
        for &(classes, to) in subset.iter().flat_map(|&member| &moves.reading[member]) {
            budget.spend(classes.len());
            classes.iter().for_each(|&class| targets[class].push(to));
        }
        budget.spend(targets.len());
        for (next, reached) in dfa.next[*state].iter().zip(&mut targets) {
            match (*next, reached.is_empty()) {
                (None, true) => {}
                (Some(next), false) => drop(pairs.insert((next, moves.closure(reached, budget)))),
                _ => return Verdict::Different,
            }
        }
        done += 1;
    }
    Verdict::Same
}

/// Edges by the state that they leave.
struct Moves<'a> {
    reading: Vec<Vec<(&'a [usize], usize)>>,
    empty: Vec<Vec<usize>>,
    /// All false between closures.
    seen: Vec<bool>,
}

impl<'a> Moves<'a> {
    fn new(states: usize, edges: impl IntoIterator<Item = &'a Edge>, budget: &Budget) -> Self {
        let (mut reading, mut empty) = (vec![Vec::new(); states], vec![Vec::new(); states]);
        budget.spend(10 * states);
        for edge in edges {
            budget.spend(2);
            match &edge.classes {
                Some(classes) => reading[edge.from].push((&classes[..], edge.to)),
                None => empty[edge.from].push(edge.to),
            }
        }
        Self { reading, empty, seen: vec![false; states] }
    }

    /// Empties `pending`, and returns what empty moves reach from it, in order.
    fn closure(&mut self, pending: &mut Vec<usize>, budget: &Budget) -> Vec<usize> {
        let mut reached = Vec::new();
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut self.seen[state], true) {
                budget.spend(4 + self.empty[state].len());
                reached.push(state);
                pending.extend(&self.empty[state]);
            }
        }
        budget.spend(10);
        reached.iter().for_each(|&state| self.seen[state] = false);
        reached.retain(|&state| state == SINK || !self.reading[state].is_empty());
        reached.sort_unstable();
        reached
    }
}
