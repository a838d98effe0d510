//! The subset construction, within limits that keep a refusal quick.

use rustc_hash::FxHashMap;
use surmise_sdk::Result;

use super::classes::Classes;
use super::nfa::{Nfa, Node};
use super::too_big;

/// The most states that a pattern's automaton may have before it is minimised.
const MOST_STATES: usize = 20_000;
/// The most steps that building it may take. Few states can still be large ones.
const MOST_STEPS: usize = 30_000_000;

/// A complete automaton over classes of characters.
pub(super) struct Dfa {
    pub(super) classes: Classes,
    /// For each state, its target on each class.
    pub(super) rows: Vec<Vec<usize>>,
    /// For each state, the first pattern that matches the words that end there.
    pub(super) matched: Vec<Option<usize>>,
}

impl Dfa {
    pub(super) const START: usize = 0;

    pub(super) fn new(nfa: &Nfa) -> Result<Self> {
        let classes = Classes::new(&nfa.sets);
        let classes_in: Vec<_> = nfa.sets.iter().map(|set| classes.within(set)).collect();
        let mut search = Search { nfa, visited_in: vec![0; nfa.nodes.len()], round: 0, steps: 0 };
        let mut dfa = Self { classes, rows: Vec::new(), matched: Vec::new() };
        // The start is kept out of `numbers`: `^` passes in it alone, even if its nodes recur.
        let mut subsets = vec![search.closure(vec![nfa.start], true, false)?];
        let mut numbers = FxHashMap::default();
        while let Some(subset) = subsets.get_mut(dfa.rows.len()).map(std::mem::take) {
            let mut moves = vec![Vec::new(); dfa.classes.count];
            for &node in &subset {
                if let Node::Read { set, next } = nfa.nodes[node] {
                    search.spend(classes_in[set].len())?;
                    classes_in[set].iter().for_each(|&class| moves[class].push(next));
                }
            }
            let at_end = search.closure(subset, dfa.rows.is_empty(), true)?;
            let ended = |&node: &usize| match nfa.nodes[node] {
                Node::Match(pattern) => Some(pattern),
                _ => None,
            };
            dfa.matched.push(at_end.iter().filter_map(ended).min());
            let mut number = |nodes| {
                Ok(*numbers.entry(search.closure(nodes, false, false)?).or_insert_with_key(
                    |subset: &Vec<usize>| {
                        subsets.push(subset.clone());
                        subsets.len() - 1
                    },
                ))
            };
            dfa.rows.push(moves.into_iter().map(&mut number).collect::<Result<_>>()?);
            if subsets.len() > MOST_STATES {
                return Err(too_big(format!(
                    "its automaton passes the limit of {MOST_STATES} states"
                )));
            }
        }
        Ok(dfa)
    }

    pub(super) fn run(&self, from: usize, text: &str) -> usize {
        text.chars().fold(from, |state, letter| self.rows[state][self.classes.of(letter)])
    }
}

struct Search<'a> {
    nfa: &'a Nfa,
    visited_in: Vec<usize>,
    round: usize,
    steps: usize,
}

impl Search<'_> {
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps > MOST_STEPS {
            return Err(too_big(format!(
                "building its states passes the limit of {MOST_STEPS} steps"
            )));
        }
        Ok(())
    }

    /// The nodes that wait for a character or for the end, among those reached without reading.
    fn closure(
        &mut self,
        mut pending: Vec<usize>,
        at_start: bool,
        at_end: bool,
    ) -> Result<Vec<usize>> {
        self.round += 1;
        self.spend(1)?;
        let mut waiting = Vec::new();
        while let Some(node) = pending.pop() {
            self.spend(1)?;
            if std::mem::replace(&mut self.visited_in[node], self.round) == self.round {
                continue;
            }
            match self.nfa.nodes[node] {
                Node::Fork(ref choices) => pending.extend(choices),
                Node::AtStart(next) => pending.extend(at_start.then_some(next)),
                Node::AtEnd(next) if at_end => pending.push(next),
                Node::AtEnd(_) | Node::Read { .. } | Node::Match(_) => waiting.push(node),
            }
        }
        waiting.sort_unstable();
        Ok(waiting)
    }
}
