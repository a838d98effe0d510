//! State elimination, lightest state first, with a local search over the states' weights.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::dfa::Dfa;
use super::expression::{Count, Expr, Kind};
use super::factoring::Factoring;
use super::limits::{MAX_LENGTH, MAX_NESTING};
use super::nfa::{INNER, Nfa, SINK, SOURCE};
use super::polish::folded;
use super::repeats::{repeat, sequence};
use super::tuning::TUNING;

/// The search for a good order in one automaton.
pub(super) struct Orders {
    graph: Graph,
    /// What each state's weight is multiplied by, in the best order so far.
    biases: Vec<f64>,
    pub best: Option<Expr>,
}

impl Orders {
    pub(super) fn new(nfa: &Nfa, dfa: &Dfa, factoring: &mut Factoring) -> Self {
        let mut graph = Graph {
            leaving: vec![BTreeMap::new(); nfa.states],
            entering: vec![BTreeSet::new(); nfa.states],
        };
        for edge in &nfa.edges {
            let label = match &edge.classes {
                Some(classes) => Expr::new(Kind::Class(dfa.letters(classes))),
                None => Expr::empty_word(),
            };
            graph.connect(edge.from, edge.to, label, factoring);
        }
        let biases = vec![1.0; nfa.states];
        Self { best: graph.clone().reduce(&biases, factoring), graph, biases }
    }

    pub(super) fn try_more(
        &mut self,
        orders: usize,
        random: &mut ChaCha8Rng,
        factoring: &mut Factoring,
    ) {
        let states = self.graph.inner_states();
        for _ in 0..orders {
            if states.is_empty() || factoring.budget.is_spent() {
                return;
            }
            let mut biases = self.biases.clone();
            for _ in 0..TUNING.reweighed_states {
                let state = states[random.random_range(0..states.len())];
                biases[state] = f64::from(1 << random.random_range(0..=8)) / 16.0;
            }
            if let Some(found) = self.graph.clone().reduce(&biases, factoring)
                && self.best.as_ref().is_none_or(|best| found.length <= best.length)
            {
                (self.best, self.biases) = (Some(found), biases);
            }
        }
    }
}

/// An automaton whose edges read expressions.
#[derive(Clone)]
struct Graph {
    leaving: Vec<BTreeMap<usize, Expr>>,
    entering: Vec<BTreeSet<usize>>,
}

impl Graph {
    fn inner_states(&self) -> Vec<usize> {
        (INNER..self.leaving.len()).filter(|&state| !self.leaving[state].is_empty()).collect()
    }

    fn connect(&mut self, from: usize, to: usize, label: Expr, factoring: &mut Factoring) -> &Expr {
        self.entering[to].insert(from);
        let edge = self.leaving[from].entry(to);
        edge.and_modify(|old| *old = factoring.either(old, &label)).or_insert(label)
    }

    /// `None` if an expression outgrows the limits, or the budget runs out.
    fn reduce(mut self, biases: &[f64], factoring: &mut Factoring) -> Option<Expr> {
        let mut left = self.inner_states();
        let weigh = |graph: &Self, state: usize| (1 + graph.weight(state)) as f64 * biases[state];
        let mut weights: Vec<f64> = (0..biases.len()).map(|state| weigh(&self, state)).collect();
        while let Some(at) =
            (0..left.len()).min_by(|&a, &b| weights[left[a]].total_cmp(&weights[left[b]]))
        {
            factoring.budget.spend(left.len() / 16);
            for neighbour in self.eliminate(left.swap_remove(at), factoring)? {
                factoring
                    .budget
                    .spend(self.entering[neighbour].len() + self.leaving[neighbour].len());
                weights[neighbour] = weigh(&self, neighbour);
            }
        }
        Some(folded(&self.leaving[SOURCE].remove(&SINK)?, factoring))
    }

    /// The text that eliminating the state would add, were nothing simplified.
    fn weight(&self, state: usize) -> usize {
        // An empty move is not free, or a state between many of them would go first.
        let size = |label: &Expr| label.length + 1;
        let sources = self.entering[state].iter().filter(|&&from| from != state);
        let (ins, in_size) = sources
            .fold((0, 0), |(n, sum), &from| (n + 1, sum + size(&self.leaving[from][&state])));
        let targets = self.leaving[state].iter().filter(|(to, _)| **to != state);
        let (outs, out_size) =
            targets.fold((0, 0), |(n, sum), (_, label)| (n + 1, sum + size(label)));
        let loop_size = self.leaving[state].get(&state).map_or(0, size);
        let copied = in_size * outs + out_size * ins + loop_size * ins * outs;
        copied.saturating_sub(in_size + out_size + loop_size)
    }

    /// Returns the state's neighbours.
    fn eliminate(&mut self, state: usize, factoring: &mut Factoring) -> Option<BTreeSet<usize>> {
        let mut targets = std::mem::take(&mut self.leaving[state]);
        let mut sources = std::mem::take(&mut self.entering[state]);
        sources.remove(&state);
        let around = repeat(&targets.remove(&state).unwrap_or_else(Expr::empty_word), Count::STAR);
        for &to in targets.keys() {
            self.entering[to].remove(&state);
        }
        for &from in &sources {
            let into = self.leaving[from].remove(&state)?;
            for (&to, onward) in &targets {
                let path = sequence([&into, &around, onward]);
                factoring.budget.spend(2 * TUNING.node_steps + path.parts().len());
                let label = self.connect(from, to, path, factoring);
                if label.length > TUNING.draft_slack * MAX_LENGTH
                    || label.nesting > TUNING.draft_slack * MAX_NESTING
                    || factoring.budget.is_spent()
                {
                    return None;
                }
            }
        }
        sources.extend(targets.keys());
        Some(sources)
    }
}
