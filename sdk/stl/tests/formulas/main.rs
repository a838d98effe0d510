//! The semantics against its definition, and the text against the semantics.

mod definition;
mod monitors;
mod random;
mod specifications;

use proptest::prelude::*;
use surmise_stl::{Formula, Signature, Trace, Tree, shortest_decimal};

use self::definition::Samples;
use self::random::{edited, edits, formulas, seeded, traces};

const INF: f64 = f64::INFINITY;

fn signature() -> Signature {
    Signature::new(vec!["x".into(), "oil \"temp\"".into(), "F".into()], 0.3)
}

fn parse(text: &str) -> Formula {
    Formula::parse(text, &signature()).unwrap()
}

fn trees() -> impl Strategy<Value = Tree> {
    (0..3usize).prop_map(Tree::Leaf).prop_recursive(4, 12, 2, |tree| {
        (formulas(), tree.clone(), tree)
            .prop_map(|(formula, holds, fails)| Tree::split(formula, holds, fails))
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn evaluation_follows_the_definition(formula in formulas(), trace in traces()) {
        let (holds, robustness) = (formula.holds(&trace), formula.robustness(&trace));
        let samples = Samples::evenly(&trace);
        prop_assert_eq!((holds, robustness), (samples.holds(&formula, 0), samples.robustness(&formula, 0)));
        prop_assert_eq!((formula.negated().holds(&trace), formula.negated().robustness(&trace)), (!holds, -robustness));
    }

    #[test]
    fn printed_formulas_parse_back(formula in formulas(), trace in traces()) {
        let again = parse(&formula.to_text(&signature()));
        prop_assert_eq!((again.holds(&trace), again.robustness(&trace)), (formula.holds(&trace), formula.robustness(&trace)));
    }

    #[test]
    fn a_class_formula_classifies_as_its_tree_does(tree in trees(), trace in traces()) {
        for class in 0..3 {
            prop_assert_eq!(parse(&tree.formula(class).to_text(&signature())).holds(&trace), tree.predict(&trace) == class);
        }
    }

    #[test]
    fn mutated_text_is_read_or_refused_with_a_place(
        formula in formulas(),
        trace in traces(),
        edits in edits("[](),:\"\\<>=!&|*/+.e0123456789FGUxé -"),
    ) {
        let text = edited(&formula.to_text(&signature()), edits);
        match Formula::parse(&text, &signature()) {
            Ok(formula) => {
                prop_assert!(!formula.to_sentence(&signature()).is_empty());
                prop_assert_eq!(parse(&formula.to_text(&signature())).robustness(&trace), formula.robustness(&trace));
            }
            Err(error) => prop_assert!(text.get(error.span).is_some()),
        }
    }

    #[test]
    fn the_shortest_decimal_is_in_its_range(low in -1e3..1e3f64, scale in -14..3) {
        let high = low + 10f64.powi(scale);
        prop_assert!((low..=high).contains(&shortest_decimal(low, high)));
    }
}

#[test]
fn robustness_at_each_sample() {
    let x = [1.0, 5.0, 2.0, 4.0, 3.0];
    for (text, expected) in [
        ("eventually[0,2](x > 3)", [2.0, 2.0, 1.0, 1.0, 0.0]),
        ("G[1:2] x <= 4", [-1.0, 0.0, 0.0, 1.0, INF]),
        ("eventually[3,9](x > 0)", [4.0, 3.0, -INF, -INF, -INF]),
        ("(x>1.5) until[1,2] (x>3.5)", [-0.5, 0.5, 0.5, -0.5, -INF]),
        ("abs(x - 10 + 7) * 2 < -x + pow(2, 3)", [3.0, -1.0, 4.0, 2.0, 5.0]),
        ("sqrt(2 - x) >= 0", [1.0, -INF, 0.0, -INF, -INF]),
    ] {
        let formula = Formula::parse(text, &Signature::new(vec!["x".into()], 1.0)).unwrap();
        let found =
            [0, 1, 2, 3, 4].map(|from| formula.robustness(&Trace::new(1, &x[from..]).unwrap()));
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn zero_robustness_does_not_decide_truth() {
    let trace = Trace::new(3, [3.0, 0.0, 0.0]).unwrap();
    assert!(parse("x >= 3").holds(&trace) && !parse("x > 3").holds(&trace));
}

#[test]
fn text_is_normalised() {
    for (text, expected) in [
        ("F[0.9,2.2] F > 1", "eventually[0.9,2.1](\"F\" > 1)"),
        (
            "!x>1 & G x<2 | x==3 -> x!=4",
            "((not(x > 1) and always(x < 2)) or (x == 3)) implies (x !== 4)",
        ),
        ("x>1 and x>2 and x>3 U x<1e-9", "(x > 1) and (x > 2) and ((x > 3) until (x < 1e-9))"),
    ] {
        assert_eq!(parse(text).to_text(&signature()), expected);
    }
    assert_eq!(
        [(0.41, 0.62), (-1.0, 3.0), (1234.0, 1391.0)].map(|(a, b)| shortest_decimal(a, b)),
        [0.5, 0.0, 1300.0]
    );
}

#[test]
fn errors_point_at_their_cause() {
    for (text, culprit, message) in [
        ("always(speed > 1)", "speed", "unknown signal `speed`; the signals are x, "),
        ("always(x > 1", "", "expected `)`"),
        ("F[3,1](x > 1)", "[3,1]", "ends before"),
        ("F[0.1,0.2](x > 1)", "[0.1,0.2]", "0.3 apart"),
        ("F[0,3 weeks](x > 1)", "weeks", "time unit"),
        ("1 < x < 2", "1 < x", "join conditions"),
        ("x - prev(x) < 1", "prev(x) < 1", "(prev x)"),
        ("always(2)", "(2)", "not a condition"),
        ("mean(x) > 1", ")", "expected `,`"),
        ("x > 1 x < 2", "x", "expected an operator"),
        ("x > 1 /* or", "/*", "no closing"),
        ("x = F and x > 0", "=", "`==`"),
        ("a = x > 1; a = x > 2; a", "x > 2", "nothing has used"),
        ("const float c x > c", "x", "constant's value"),
        ("x = 1", "=", "`==`"),
    ] {
        let error = Formula::parse(text, &signature()).unwrap_err();
        assert_eq!(&text[error.span], culprit);
        assert!(error.message.contains(message), "{text}: {}", error.message);
    }
}

#[test]
fn depth_is_limited_and_length_is_not() {
    for piece in [
        "(",
        "not ",
        "always ",
        "-",
        "abs(",
        "x + ",
        "x > 1 -> ",
        "x > 1 until ",
        "x > 1 and (",
        "mean(",
        "x iff ",
    ] {
        let error = Formula::parse(&(piece.repeat(1_000_000) + "x > 1"), &signature()).unwrap_err();
        assert!(error.message.contains("200 levels"), "{piece}: {error}");
    }
    let wide = format!("min({}x) > 1", "x, ".repeat(100_000));
    assert!(Formula::parse(&wide, &signature()).unwrap_err().message.contains("200 levels"));
    let trace = Trace::new(3, [2.0, 0.0, 0.0]).unwrap();
    assert!(parse(&("x > 1 and ".repeat(100_000) + "x > 1")).holds(&trace));
    assert!(parse(&("not ".repeat(190) + "x > 1")).holds(&trace));
}

#[test]
fn shapes_read_as_sentences_and_become_variables_for_rtamt() {
    let signature = Signature::new(["x", "y", "mean_x_4"].map(String::from).into(), 1.0);
    let parse = |text: &str| Formula::parse(text, &signature).unwrap();
    let share = parse("F[9,9](percentile(x, 5, 75) > 2)");
    for (formula, sentence) in [
        (share.negated(), "x is at or below 2 in at least 75% of the samples from time 4 to 9"),
        (share, "x is above 2 in more than 25% of the samples from time 4 to 9"),
        (parse("G[1,5](x >= 1 and x <= 2)"), "x stays between 1 and 2 from time 1 to 5"),
        (parse("F[1,1](abs(x - y) > 2)"), "the distance between x and y is above 2 at time 1"),
        (
            parse("F[1,2](change(mean(x, 3), 4) > 2)").negated(),
            "the change in (the mean of x over 3) over 4 stays at or below 2 from time 1 to 2",
        ),
    ] {
        assert_eq!(formula.to_sentence(&signature), sentence);
    }
    let writer = surmise_stl::host::RtamtWriter::new(&signature);
    assert_eq!(
        writer.write(&parse("G[4,inf](mean(x, 4) > x - y) and mean(x, 4) < 3")),
        "always[4,4](always(mean_x_4_ > x - y)) and (mean_x_4_ < 3)"
    );
    let [(name, term)] = &writer.variables()[..] else { panic!() };
    assert_eq!(format!("{name} = {}", term.to_text(&signature)), "mean_x_4_ = mean(x, 4)");
}

#[test]
fn trees_read_as_short_formulas_and_sentences() {
    let inner = Tree::split(parse("F[0,3] G[0,0.6] x < -1"), Tree::Leaf(1), Tree::Leaf(0));
    let tree = Tree::split(parse("F[0.3,0.9] x > 2"), Tree::Leaf(1), inner);
    assert_eq!(
        tree.formula(0).to_text(&signature()),
        "always[0.3,0.9](x <= 2) and always[0,3](eventually[0,0.6](x >= -1))"
    );
    assert_eq!(
        tree.formula(1).to_sentence(&signature()),
        "x is above 2 at some point from time 0.3 to 0.9, or x stays below -1 for a stretch of 0.6 that starts at \
         some point from time 0 to 3"
    );
    assert_eq!(tree.robustness(&Trace::new(3, [0.0, 1.75, 0.0, 0.0, 0.0, 0.0]).unwrap()), 0.25);
}

#[test]
fn rtamt_names_are_legal_and_distinct() {
    let names = ["a b", "a_b", "s", "2nd", "x"].map(String::from).to_vec();
    assert_eq!(Signature::new(names, 1.0).rtamt_names(), ["a_b_", "a_b", "s_", "_2nd", "x"]);
}

#[test]
fn a_signal_may_have_the_name_of_a_past_time_operator() {
    let signature = Signature::new(["once", "S", "prev"].map(String::from).into(), 1.0);
    for (text, meant) in [
        ("once - 1 > S", "once - 1 > S"),
        ("once once > 1", "once(once > 1)"),
        ("S > prev S S > 1 and prev > 0", "((S > prev) since (S > 1)) and (prev > 0)"),
        (
            "H[1,2] Y not S < 1 until prev > 1",
            "(historically[1,2](prev(not(S < 1)))) until (prev > 1)",
        ),
    ] {
        assert_eq!(Formula::parse(text, &signature).unwrap().to_text(&signature), meant);
    }
}

#[test]
fn a_formula_over_steps_has_atoms() {
    use surmise_stl::host::{Side, Test};

    let text = r#"always(output(/a\/)|"/b/ ) implies once input("x y") or s_prev input("x y"))"#;
    let (formula, atoms) = Formula::parse_over_steps(text).unwrap();
    let signature = Signature::new(vec!["o".into(), "i".into()], 1.0);
    assert_eq!(
        formula.to_text(&signature),
        "always((o > 0) implies ((once(i > 0)) or (s_prev(i > 0))))"
    );
    assert_eq!(
        Vec::from_iter(atoms.into_iter().map(|atom| (atom.side, atom.test))),
        [
            (Side::Output, Test::Matches(r#"a\/)|"/b"#.into())),
            (Side::Input, Test::Is("x y".into()))
        ]
    );
    let (_, atoms) = Formula::parse_over_steps("(-9007199254740993 < n <= 5)").unwrap();
    assert_eq!(
        Vec::from_iter(atoms.into_iter().map(|atom| atom.test)),
        [
            Test::Compares(surmise_stl::Relation::Greater, (-9_007_199_254_740_993_i64).into()),
            Test::Compares(surmise_stl::Relation::LessOrEqual, 5.into())
        ]
    );
    for text in ["x >", "x > y", "1 < 2", "input(/a)", "input(1)", "once", r#"input("a") > 0"#] {
        assert!(Formula::parse_over_steps(text).is_err(), "{text}");
    }
}
