//! The searches against brute force, with the signals' own evaluator as the judge of formulas.

use proptest::prelude::*;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::stl::host::{Side, Test};
use surmise_sdk::stl::{Formula, Trace};
use surmise_sdk::{Automaton, Letter, Mealy, Output, StateId, Word};

use super::shortcuts::Breach;
use super::*;
use crate::fixtures::{ALPHABETS, mangled, seeded};
use crate::machine::{Labelled, Symbols};
use crate::secrets::Secrets;

const NAMES: [&str; 3] = ["a", "b", "c"];
const DEPTH: usize = 5;

fn symbols() -> Symbols {
    let mut symbols = Symbols::mealy(NAMES.map(String::from).into(), Secrets::default()).unwrap();
    for name in NAMES {
        symbols.intern(name);
    }
    symbols
}

fn machines() -> impl Strategy<Value = Mealy> {
    (1..6usize).prop_flat_map(|states| {
        let output = prop_oneof![4 => Just(0), 2 => Just(1), 1 => Just(2)];
        let step = (0..states, output)
            .prop_map(|(to, it)| Transition { to: StateId::new(to), output: Output::new(it) });
        prop::collection::vec(step, 3 * states)
            .prop_map(|table| Mealy::new(3, StateId::new(0), table).unwrap())
    })
}

fn formulas() -> impl Strategy<Value = String> {
    r#"(in|out)put\(("[abc]"|/\[[ab]c\]/)\)"#.prop_recursive(4, 10, 2, |inner| {
        let window = r"(\[(0,[0-3]|1,[1-3]|2,[24]|[0-3],inf)\])?";
        let prefix =
            prop_oneof!["not|prev|s_prev|rise|fall", ("once|historically", window).prop_map(|(a, b)| a + &b)];
        let infix =
            prop_oneof![2 => "and|or|implies|iff|xor", 1 => window.prop_map(|it| format!("since{it}"))];
        prop_oneof![
            (prefix, inner.clone()).prop_map(|(operator, a)| format!("{operator} ({a})")),
            (inner.clone(), infix, inner)
                .prop_map(|(a, operator, b)| format!("({a}) {operator} ({b})")),
        ]
    })
}

/// Shortest first.
fn words() -> impl Iterator<Item = Word> {
    let spell = |length: u32, number: usize| {
        Vec::from_iter((0..length).map(|at| Letter::new(number / 3usize.pow(at) % 3)))
    };
    (1..=DEPTH as u32)
        .flat_map(move |length| (0..3usize.pow(length)).map(move |it| spell(length, it)))
}

fn judge(text: &str) -> impl Fn(&Mealy, &Word) -> bool + use<> {
    let (formula, atoms) = Formula::parse_over_steps(text).unwrap();
    move |machine, word| {
        let signal = |atom: &surmise_sdk::stl::host::Atom| {
            let (Test::Is(letters) | Test::Matches(letters)) = &atom.test else { unreachable!() };
            let steps = word.iter().zip(machine.run(word));
            let names = steps.map(|(input, output)| {
                NAMES[if atom.side == Side::Input { input.index() } else { output.index() }]
            });
            Vec::from_iter(names.map(|name| f64::from(letters.contains(name))))
        };
        formula
            .holds(&Trace::new(atoms.len(), Vec::from_iter(atoms.iter().flat_map(signal))).unwrap())
    }
}

fn labelled(machine: &Mealy) -> Labelled {
    Labelled::new(Automaton::Mealy(machine.clone()), &symbols()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: prop::test_runner::RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_violation_is_as_short_as_brute_force_finds(machine in machines(), premise in formulas(), conclusion in formulas()) {
        let text = format!("always(({premise}) implies not ({conclusion}))");
        let (symbols, holds) = (symbols(), judge(&text));
        let mut property = Property::new("p", &text, &symbols).unwrap();
        let found = property.violation(&labelled(&machine), &symbols, DEPTH).unwrap();
        prop_assert_eq!(found.as_ref().map(Vec::len), words().find(|word| !holds(&machine, word)).map(|word| word.len()));
        if let Some(word) = property.violation(&labelled(&machine), &symbols, usize::MAX).unwrap() {
            prop_assert!(!holds(&machine, &word));
            prop_assert_eq!(property.first_failure(&word, &machine.run(&word), &symbols).unwrap(), Some(word.len()));
        }
        let occurs = judge(&format!("eventually({premise})"));
        prop_assert_eq!(property.is_vacuous(&labelled(&machine), &symbols, DEPTH).unwrap(), !words().any(|word| occurs(&machine, &word)));
    }

    #[test]
    fn shortcuts_are_those_of_the_definition(machine in machines(), flow in prop::collection::vec((0..3usize).prop_map(Letter::new), 1..5)) {
        let ending = |word: &Word| (word.last().copied(), machine.run(word).last().copied());
        let first = |word: &Word, input| word.iter().position(|&it| it == input);
        let breaches = |breach: Breach, word: &Word| match breach {
            Breach::Skipped(input) => flow.contains(&input) && !word.contains(&input),
            Breach::Swapped { earlier, later } => {
                let last = word.iter().rposition(|&it| it == later);
                first(&flow, earlier) < first(&flow, later) && last.is_some() && last < first(word, earlier)
            }
        };
        let found = bypasses(&labelled(&machine), &flow, DEPTH).unwrap();
        let pairs = machine.inputs().flat_map(|earlier| machine.inputs().map(move |later| Breach::Swapped { earlier, later }));
        for breach in machine.inputs().map(Breach::Skipped).chain(pairs) {
            let fits = |word: &Word| word.iter().all(|it| flow.contains(it)) && ending(word) == ending(&flow) && breaches(breach, word);
            let ours = found.iter().find(|it| it.breach == breach).map(|it| &it.word);
            prop_assert_eq!(ours.map(Vec::len), words().find(fits).map(|word| word.len()));
            prop_assert!(ours.is_none_or(fits));
        }
    }

    #[test]
    fn a_suite_takes_every_transition_in_reach(machine in machines(), longest in prop_oneof![1..4usize, Just(usize::MAX)]) {
        let taken = |words: Vec<Word>| -> std::collections::HashSet<_> {
            let steps = |word: Word| {
                let states = [machine.initial()].into_iter().chain(machine.walk(machine.initial(), &word).map(|step| step.to));
                Vec::from_iter(states.zip(word.iter().copied()))
            };
            words.into_iter().flat_map(steps).collect()
        };
        let suite = cover::suite(&machine, |_, _| true, longest);
        prop_assert!(suite.iter().all(|word| word.len() <= longest));
        prop_assert_eq!(taken(suite), taken(words().filter(|word| word.len() <= longest).collect()));
    }
}

const PROPERTIES: [&str; 3] = [
    r#"always(output(/^o\/?k$/) implies once[1,20] input("GO ON")) and always(not input(/G./))"#,
    r#"always((10 < n <= 500 since[0,3] input("GO")) -> prev(to != "bob" or n == 7))"#,
    r#"always(n in [[0, 9]] xor rise(historically[2,inf] to in {"in": ["a,b"]}))"#,
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_mangled_property_is_refused_or_judges_a_run(text in mangled(&PROPERTIES, "()[]{}\"/\\<>=!-,.e019 n\né")) {
        let mut symbols = ALPHABETS.with(|alphabets| alphabets[0].clone());
        let word = crate::machine::parse_word("GO SET(7) PAY(n=11, to=bob) GO ON", &symbols).unwrap();
        let answer = [symbols.intern("ok"); 4];
        if let Ok(mut property) = Property::new("p", &text, &symbols) {
            let failure = property.first_failure(&word, &answer, &symbols).unwrap();
            prop_assert!(failure.is_none_or(|length| length <= word.len()));
            prop_assert!(property.telling_letters(&symbols).iter().all(|&letter| symbols.input_of(letter) < 2));
        }
    }
}

#[test]
fn a_delay_longer_than_a_register_is_exact() {
    let machine = Mealy::new(
        3,
        StateId::new(0),
        vec![Transition { to: StateId::new(0), output: Output::new(0) }; 3],
    );
    let (machine, symbols) = (machine.unwrap(), symbols());
    let mut property =
        Property::new("p", r#"always(not once[150,inf] input("b"))"#, &symbols).unwrap();
    assert_eq!(
        property.violation(&labelled(&machine), &symbols, usize::MAX).unwrap().unwrap().len(),
        151
    );
}
