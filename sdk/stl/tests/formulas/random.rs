//! Random traces and formulas, with every operator.

use proptest::prelude::*;
use surmise_stl::{Formula, Function, Operator, Relation, Statistic, Term, Trace, Window};

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Up to three pieces to cut out of a text, and what to put in their place.
pub(crate) type Edits = Vec<(prop::sample::Index, usize, Vec<char>)>;

pub(crate) fn edits(letters: &str) -> impl Strategy<Value = Edits> + use<> {
    let inserted =
        prop::collection::vec(prop::sample::select(Vec::from_iter(letters.chars())), 0..4);
    prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, inserted), 1..4)
}

pub(crate) fn edited(text: &str, edits: Edits) -> String {
    let mut text = Vec::from_iter(text.chars());
    for (place, removed, inserted) in edits {
        let start = place.index(text.len() + 1);
        text.splice(start..text.len().min(start + removed), inserted);
    }
    String::from_iter(text)
}

pub(crate) fn traces() -> impl Strategy<Value = Trace> {
    let values = |samples| prop::collection::vec((-3..4).prop_map(f64::from), 3 * samples);
    (1..12usize).prop_flat_map(values).prop_map(|values| Trace::new(3, values).unwrap())
}

pub(crate) fn formulas() -> impl Strategy<Value = Formula> {
    use {Operator::*, Relation::*};
    let width = || prop_oneof![4 => 0..6usize, 1 => Just(usize::MAX)];
    let signal = || (0..3usize).prop_map(Term::Signal);
    let number = || (-6..7).prop_map(|half| Term::Number(f64::from(half) / 2.0));
    let term = prop_oneof![signal(), number()].prop_recursive(2, 4, 2, |term| {
        let operator = prop::sample::select(vec![Add, Subtract, Multiply, Divide, Power, Min, Max]);
        let function = prop::sample::select(vec![Function::Abs, Function::Sqrt, Function::Exp]);
        prop_oneof![
            (function, term.clone())
                .prop_map(|(function, inner)| Term::Apply(function, inner.into())),
            (term.clone(), operator, term).prop_map(|(a, operator, b)| Term::Combine(
                a.into(),
                operator,
                b.into()
            )),
        ]
    });
    // Of whole numbers only, whose sums do not depend on their order.
    let statistic = prop_oneof![
        3 => prop::sample::select(vec![Statistic::Mean, Statistic::Spread, Statistic::Change]),
        1 => (1..=100u8).prop_map(Statistic::Percentile),
    ];
    let moving = (statistic, signal(), width())
        .prop_map(|(statistic, inner, width)| Term::Moving(statistic, inner.into(), width));
    let relation =
        || prop::sample::select(vec![Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual]);
    let atom = prop_oneof![
        1 => any::<bool>().prop_map(Formula::Constant),
        8 => (signal(), relation(), number()).prop_map(|(a, relation, b)| Formula::Compare(a, relation, b)),
        2 => (moving, relation(), number()).prop_map(|(a, relation, b)| Formula::Compare(a, relation, b)),
        2 => (term.clone(), relation(), term).prop_map(|(a, relation, b)| Formula::Compare(a, relation, b)),
    ];
    atom.prop_recursive(4, 12, 2, move |inner| {
        let window = || {
            (0..5usize, width())
                .prop_map(|(start, width)| Window { start, end: width.saturating_add(start) })
        };
        let boxed = || inner.clone().prop_map(Box::new);
        prop_oneof![
            boxed().prop_map(Formula::Not),
            prop::collection::vec(inner.clone(), 2..4).prop_map(Formula::And),
            prop::collection::vec(inner.clone(), 2..4).prop_map(Formula::Or),
            (boxed(), boxed()).prop_map(|(a, b)| Formula::Implies(a, b)),
            (window(), boxed()).prop_map(|(window, inner)| Formula::Eventually(window, inner)),
            (window(), boxed()).prop_map(|(window, inner)| Formula::Always(window, inner)),
            (boxed(), window(), boxed()).prop_map(|(a, window, b)| Formula::Until(a, window, b)),
            boxed().prop_map(Formula::Previous),
            boxed().prop_map(Formula::StrongPrevious),
            (window(), boxed()).prop_map(|(window, inner)| Formula::Once(window, inner)),
            (window(), boxed()).prop_map(|(window, inner)| Formula::Historically(window, inner)),
            (boxed(), window(), boxed()).prop_map(|(a, window, b)| Formula::Since(a, window, b)),
            (boxed(), window(), boxed()).prop_map(|(a, window, b)| Formula::Unless(a, window, b)),
            boxed().prop_map(Formula::Next),
            boxed().prop_map(Formula::StrongNext),
            boxed().prop_map(Formula::Rise),
            boxed().prop_map(Formula::Fall),
            (boxed(), boxed()).prop_map(|(a, b)| Formula::Iff(a, b)),
            (boxed(), boxed()).prop_map(|(a, b)| Formula::Xor(a, b)),
            (boxed(), relation(), signal()).prop_map(|(a, relation, b)| Formula::Compare(
                Term::Robustness(a),
                relation,
                b
            )),
        ]
    })
}
