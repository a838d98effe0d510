//! Small nondeterministic automata, pruned out of the language's universal automaton.
//!
//! A state of that automaton is a set of the model's states, and stands for the words that they all
//! accept. It has every edge that adds no word, so every minimal NFA is a part of it, and the one
//! behind a pattern that a person wrote usually is. It can be huge, so only the states of two known
//! parts are kept: the residual automaton, and that of the reversed language.

use indexmap::IndexSet;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::dfa::Dfa;
use super::nfa::{Edge, INNER, Nfa, SINK, SOURCE, Verdict, compare};
use super::state_set::StateSet;
use super::tuning::{Budget, TUNING};

pub(super) struct Universal<'a> {
    dfa: &'a Dfa,
    saturated: Nfa,
    /// For each state, how many of the model's it holds. The more, the fewer its words.
    sizes: Vec<usize>,
    /// The states of the residual automaton, and those of the reversed language's.
    families: [Vec<usize>; 2],
}

impl<'a> Universal<'a> {
    /// `None` if it is too big.
    pub(super) fn new(dfa: &'a Dfa, endings: &[StateSet], budget: &Budget) -> Option<Self> {
        let bound = dfa.states().len();
        if bound > TUNING.reversed_states {
            return None;
        }
        let accepted_by = |state| (0..endings.len()).filter(move |&at| endings[at].contains(state));
        let languages: Vec<_> =
            dfa.states().map(|state| StateSet::new(endings.len(), accepted_by(state))).collect();
        let residual = |state| {
            let mut larger = StateSet::new(bound, dfa.states());
            accepted_by(state).for_each(|at| larger.keep(&endings[at]));
            larger
        };
        let mut sets = IndexSet::new();
        let mut number = |set| INNER + sets.insert_full(set).0;
        let families = [
            primes(&languages, endings.len()).map(|state| number(residual(state))).collect(),
            primes(endings, bound).map(|at| number(endings[at].clone())).collect(),
        ];
        let sets = Vec::from_iter(sets);
        budget.spend(sets.len() * dfa.classes.len() * (sets.len() + bound));
        if sets.len() > TUNING.universal_states || budget.is_spent() {
            return None;
        }
        let sizes = [0, bound].into_iter().chain(sets.iter().map(StateSet::len)).collect();
        Some(Self { dfa, saturated: saturate(dfa, &sets), sizes, families })
    }

    /// An automaton of the language from which no edge can be taken. Rounds take turns in their
    /// choice of states and of edges. `None` if the budget runs out.
    pub(super) fn pruned(
        &self,
        round: usize,
        random: &mut ChaCha8Rng,
        budget: &Budget,
    ) -> Option<Nfa> {
        let states = match self.families.get(round % 4) {
            Some(family) => family.clone(),
            None => {
                let mut all: Vec<usize> = (INNER..self.saturated.states).collect();
                all.shuffle(random);
                thin(all, |states| self.compare(self.edges_among(states), budget))?
            }
        };
        let empty_moves_first = (round / 4).is_multiple_of(2);
        let noise = round / 8;
        let mut edges = self.edges_among(&states);
        // An edge from a larger language or into a smaller one says less, so it goes first.
        edges.sort_by_cached_key(|edge| {
            let slack = self.sizes[edge.to] as isize - self.sizes[edge.from] as isize;
            let stage = match (&edge.classes, edge.from == SOURCE || edge.to == SINK) {
                (None, false) if empty_moves_first => 0,
                (None, false) => 2,
                _ => 1,
            };
            (stage, random.random_range(0..=2 * noise) as isize - slack)
        });
        let edges = thin(edges, |edges| self.compare(edges.iter().copied(), budget))?;
        let mut edges: Vec<Edge> = edges.into_iter().cloned().collect();
        edges.sort_by_key(|edge| (edge.from, edge.to, edge.classes.is_some()));
        Some(Nfa { states: self.saturated.states, edges })
    }

    fn edges_among(&self, states: &[usize]) -> Vec<&Edge> {
        let kept =
            StateSet::new(self.saturated.states, states.iter().copied().chain([SOURCE, SINK]));
        let edges = self.saturated.edges.iter();
        edges.filter(|edge| kept.contains(edge.from) && kept.contains(edge.to)).collect()
    }

    fn compare<'e>(&self, edges: impl IntoIterator<Item = &'e Edge>, budget: &Budget) -> Verdict {
        compare(self.saturated.states, edges, self.dfa, budget)
    }
}

/// The places of the sets that are not unions of smaller ones.
fn primes(sets: &[StateSet], bound: usize) -> impl Iterator<Item = usize> {
    (0..sets.len()).filter(move |&at| {
        let mut union = StateSet::new(bound, []);
        for smaller in sets.iter().filter(|&set| set.is_subset(&sets[at]) && *set != sets[at]) {
            union.add(smaller);
        }
        union != sets[at]
    })
}

fn saturate(dfa: &Dfa, sets: &[StateSet]) -> Nfa {
    let mut edges = Vec::new();
    for (from, set) in (INNER..).zip(sets) {
        let members = || dfa.states().filter(|&state| set.contains(state));
        let image = |class: usize| {
            let targets: Option<Vec<usize>> =
                members().map(|state| dfa.next[state][class]).collect();
            Some((class, StateSet::new(dfa.states().len(), targets?)))
        };
        let images: Vec<_> = (0..dfa.classes.len()).filter_map(image).collect();
        edges.extend(set.contains(dfa.initial).then(|| Edge::empty(SOURCE, from)));
        edges.extend(members().all(|state| dfa.accepting[state]).then(|| Edge::empty(from, SINK)));
        for (to, target) in (INNER..).zip(sets) {
            edges.extend((to != from && set.is_subset(target)).then(|| Edge::empty(from, to)));
            let fitting = images.iter().filter(|(_, image)| image.is_subset(target));
            let classes: Vec<usize> = fitting.map(|(class, _)| *class).collect();
            if !classes.is_empty() {
                edges.push(Edge { from, to, classes: Some(classes) });
            }
        }
    }
    Nfa { states: INNER + sets.len(), edges }
}

/// Drops, in order, each item that the language can do without. Most can go, so it tries ever
/// longer runs of them while that succeeds.
fn thin<T: Copy>(mut items: Vec<T>, compare: impl Fn(&[T]) -> Verdict) -> Option<Vec<T>> {
    let (mut needed, mut run) = (0, 1);
    while needed < items.len() {
        run = run.min(items.len() - needed);
        let rest = [&items[..needed], &items[needed + run..]].concat();
        match compare(&rest) {
            Verdict::Same => (items, run) = (rest, 2 * run),
            Verdict::Different if run == 1 => needed += 1,
            Verdict::Different => run /= 2,
            Verdict::Unknown => return None,
        }
    }
    Some(items)
}
