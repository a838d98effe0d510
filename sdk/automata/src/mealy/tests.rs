use std::collections::{HashSet, VecDeque};

use proptest::prelude::*;

use super::{Mealy, Separators, Transition};
use crate::{Output, StateId, Word};

/// Outputs are mostly the same, so that states are often equivalent or differ only late.
fn machine() -> impl Strategy<Value = Mealy> {
    (1..12_u32).prop_flat_map(|states| {
        let transition = (0..states, 0..8)
            .prop_map(|(to, roll)| Transition { to: StateId(to), output: Output::from(roll == 0) });
        (0..states, proptest::collection::vec(transition, 2 * states as usize))
            .prop_map(|(initial, table)| Mealy::new(2, StateId(initial), table).unwrap())
    })
}

fn search_every_pair(a: &Mealy, b: &Mealy, start: (StateId, StateId)) -> Option<Word> {
    let mut seen = HashSet::from([start]);
    let mut queue = VecDeque::from([(start, Word::new())]);
    while let Some(((p, q), word)) = queue.pop_front() {
        for input in a.inputs() {
            let (x, y) = (a.step(p, input), b.step(q, input));
            let word = [&word[..], &[input]].concat();
            if x.output != y.output {
                return Some(word);
            }
            if seen.insert((x.to, y.to)) {
                queue.push_back(((x.to, y.to), word));
            }
        }
    }
    None
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_difference_is_the_first_shortest(a in machine(), b in machine()) {
        let expected = search_every_pair(&a, &b, (a.initial(), b.initial()));
        prop_assert_eq!(a.shortest_difference(&b), expected);
    }

    #[test]
    fn separators_are_shortest_and_harmonised(a in machine()) {
        let separators = Separators::new(&a);
        for p in a.states() {
            for q in a.states() {
                let word = separators.between(p, q);
                let shortest = search_every_pair(&a, &a, (p, q));
                prop_assert_eq!(word.len(), shortest.as_ref().map_or(0, Vec::len));
                let outputs = |state| a.walk(state, word).map(|step| step.output);
                prop_assert_eq!(outputs(p).ne(outputs(q)), shortest.is_some());
                prop_assert_eq!(separators.identifiers(p).any(|w| w == word), shortest.is_some());
            }
        }
    }

    #[test]
    fn minimising_keeps_behaviour_and_leaves_no_equivalent_states(a in machine()) {
        let minimal = a.minimised();
        prop_assert_eq!(search_every_pair(&a, &minimal, (a.initial(), StateId(0))), None);
        for p in minimal.states() {
            for q in minimal.states().take(p.index()) {
                prop_assert!(search_every_pair(&minimal, &minimal, (p, q)).is_some());
            }
        }
        prop_assert_eq!(minimal.minimised(), minimal);
    }
}

#[test]
fn a_long_counter_is_minimal() {
    let states: u32 = 200_000;
    let step = |at| Transition { to: StateId((at + 1) % states), output: Output::from(at == 0) };
    let counter = Mealy::new(1, StateId(0), (0..states).map(step).collect()).unwrap();
    assert!(counter.minimised() == counter);
}
