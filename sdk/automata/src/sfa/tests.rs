//! Holds each algorithm to brute force over a three-letter alphabet.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::Value;

use super::{Edge, Sfa, State};
use crate::{Algebra, Pick, StateId};

/// Sets of the letters 0, 1 and 2, as bit masks.
struct Bits;

impl Algebra for Bits {
    type Letter = u8;
    type Predicate = u8;

    fn top(&self) -> u8 {
        0b111
    }
    fn and(&self, a: &u8, b: &u8) -> u8 {
        a & b
    }
    fn or(&self, a: &u8, b: &u8) -> u8 {
        a | b
    }
    fn not(&self, predicate: &u8) -> u8 {
        predicate ^ 0b111
    }
    fn contains(&self, predicate: &u8, letter: &u8) -> bool {
        predicate >> letter & 1 == 1
    }
    fn singleton(&self, letter: &u8) -> u8 {
        1 << letter
    }
    fn witness(&self, predicate: &u8, _: Pick) -> Option<u8> {
        (0..3).find(|letter| self.contains(predicate, letter))
    }
    fn letter_to_json(&self, letter: &u8) -> Value {
        (*letter).into()
    }
    fn letter_from_json(&self, json: &Value) -> Result<u8, String> {
        serde_json::from_value(json.clone()).map_err(|error| error.to_string())
    }
    fn predicate_to_json(&self, predicate: &u8) -> Value {
        self.letter_to_json(predicate)
    }
    fn predicate_from_json(&self, json: &Value) -> Result<u8, String> {
        self.letter_from_json(json)
    }
    fn describe(&self, predicate: &u8) -> String {
        format!("{predicate:03b}")
    }
}

/// Every word of up to `length` letters, shortest and least first.
fn words(length: u32) -> impl Iterator<Item = Vec<u8>> {
    let spell = |length: u32, number: u32| {
        (0..length).rev().map(|place| (number / 3u32.pow(place) % 3) as u8).collect()
    };
    (0..=length)
        .flat_map(move |length| (0..3u32.pow(length)).map(move |number| spell(length, number)))
}

fn automaton(rows: Vec<(bool, Vec<(u8, usize)>)>) -> Sfa<u8> {
    let count = rows.len();
    let edge = |(guard, to): (u8, usize)| Edge { guard, to: StateId::new(to % count) };
    let states = rows.into_iter().map(|(accepting, edges)| State {
        accepting,
        edges: edges.into_iter().map(edge).collect(),
    });
    Sfa { initial: StateId(0), states: states.collect() }
}

fn deterministic(most_states: usize) -> impl Strategy<Value = Sfa<u8>> {
    let edges =
        any::<[usize; 3]>().prop_map(|targets| [4, 1, 2].into_iter().zip(targets).collect());
    vec((any::<bool>(), edges), 1..=most_states).prop_map(automaton)
}

fn nondeterministic() -> impl Strategy<Value = Sfa<u8>> {
    vec((any::<bool>(), vec((0..8u8, any::<usize>()), 0..4)), 1..6).prop_map(automaton)
}

fn some_path_accepts(sfa: &Sfa<u8>, state: StateId, word: &[u8]) -> bool {
    let state = &sfa.states[state.index()];
    let Some((letter, rest)) = word.split_first() else { return state.accepting };
    state
        .edges
        .iter()
        .any(|edge| Bits.contains(&edge.guard, letter) && some_path_accepts(sfa, edge.to, rest))
}

proptest! {
    #[test]
    fn determinising_and_completing_keep_the_language(nfa in nondeterministic()) {
        let (dfa, complete) = (nfa.determinised(&Bits, 64).unwrap(), nfa.completed(&Bits));
        prop_assert_eq!(dfa.check(&Bits), Ok(()));
        prop_assert!(nfa.determinised(&Bits, dfa.states.len() - 1).is_none());
        prop_assert!(complete.states.iter().all(|state| state.edges.iter().fold(0, |all, edge| all | edge.guard) == 0b111));
        for word in words(4) {
            let expected = some_path_accepts(&nfa, nfa.initial, &word);
            prop_assert_eq!(dfa.accepts(&Bits, &word), expected);
            prop_assert_eq!(some_path_accepts(&complete, complete.initial, &word), expected);
        }
    }

    #[test]
    fn product_and_complement_follow_their_truth_tables(a in deterministic(4), b in deterministic(4)) {
        let only_a = a.product(&b.complement(), &Bits, |a, not_b| a && not_b);
        prop_assert_eq!(only_a.check(&Bits), Ok(()));
        for word in words(4) {
            prop_assert_eq!(only_a.accepts(&Bits, &word), a.accepts(&Bits, &word) && !b.accepts(&Bits, &word));
        }
    }

    #[test]
    fn the_difference_is_the_first_that_brute_force_finds(a in deterministic(4), b in deterministic(4)) {
        let first = words(6).find(|word| a.accepts(&Bits, word) != b.accepts(&Bits, word));
        prop_assert_eq!(a.shortest_difference(&b, &Bits, || Pick::Least), first);
        prop_assert_eq!(a.shortest_accepted(&Bits, || Pick::Least), words(3).find(|word| a.accepts(&Bits, word)));
    }

    #[test]
    fn minimising_leaves_one_state_for_each_residual_language(a in deterministic(6), padding in deterministic(5)) {
        let minimal = a.minimised(&Bits);
        prop_assert_eq!(minimal.check(&Bits), Ok(()));
        prop_assert_eq!(minimal.shortest_difference(&a, &Bits, || Pick::Least), None);
        let reach = |word: Vec<u8>| word.iter().fold(a.initial, |state, letter| a.step(&Bits, state, letter).unwrap());
        let residual = |state| words(4).map(|word| some_path_accepts(&a, state, &word)).collect::<Vec<_>>();
        let residuals: BTreeSet<_> = words(5).map(reach).collect::<BTreeSet<_>>().into_iter().map(residual).collect();
        prop_assert_eq!(minimal.states.len(), residuals.len());
        prop_assert_eq!(padding.product(&a, &Bits, |_, a| a).minimised(&Bits), minimal);
    }
}
