//! RTAMT's specifications, as the plain formulas that they stand for.

use proptest::prelude::*;
use surmise_stl::host::{Moment, Monitor, Specification};
use surmise_stl::{Formula, Signature};

use crate::random::{edited, edits, seeded};

fn signature(names: &str) -> Signature {
    Signature::new(names.split(' ').map(String::from).collect(), 0.5)
}

fn assert_means(names: &str, cases: &[(&str, &str)]) {
    let signature = signature(names);
    for (text, meant) in cases {
        let formula = Formula::parse(text, &signature).unwrap_or_else(|it| panic!("{text}: {it}"));
        assert_eq!(formula.to_text(&signature), *meant);
    }
}

#[test]
fn statements_are_written_out() {
    let file = "/* A tank,\n   with é */\nspecification Tank // its name\n\
        from plant.msg import Level\n input Level p\n output float out\n float twice\n @ topic(p, plant/p)\n\
        const float low = -2\n const int wait = 1_500\n\
        twice = 2 * p\n calm = once[0:wait ms](twice > low);\n out = q -> calm;\n";
    assert_means(
        "p q a//b",
        &[
            (file, "(q > 0) implies (once[0,1.5](2 * p > -2))"),
            ("out = (p >= 3) implies F[0s:5s] q", "(p >= 3) implies eventually[0,5](q > 0)"),
            (
                "G[500:1000ms] p or H[1min, 1h] q",
                "always[0.5,1](p > 0) or (historically[60,3600](q > 0))",
            ),
            ("\"a//b\" > 1 // note", "\"a//b\" > 1"),
            (
                "p xor q iff p -> q <-> p",
                "(p > 0) xor (((q > 0) iff ((p > 0) implies (q > 0))) iff (p > 0))",
            ),
            ("p S q W p U X q", "(p > 0) since ((q > 0) unless ((p > 0) until (next(q > 0))))"),
            ("abs(p - prev p) < max(1, q, 2)", "abs(p - (prev(p > 0))) < max(max(1, q), 2)"),
        ],
    );
}

#[test]
fn a_signal_may_have_the_name_of_any_new_word() {
    assert_means(
        "mean max rise next X W xor input float ms",
        &[
            ("mean(mean, 1) > max(max, 2)", "mean(mean, 1) > max(max, 2)"),
            ("rise(rise) and next - X > ms", "(rise(rise > 0)) and (next - X > ms)"),
            ("next next W W xor xor", "((next(next > 0)) unless (W > 0)) xor (xor > 0)"),
            ("input since float", "(input > 0) since (float > 0)"),
        ],
    );
}

#[test]
fn a_specification_tells_what_it_uses() {
    let text = "a = q > 1; b = once[0,2s] r; always(b)";
    let specification = Specification::parse(text, &signature("p q r").signals, 0.001).unwrap();
    assert_eq!((specification.signals(), specification.unused()), (&[1, 2][..], &["a".into()][..]));
    let on_grid = specification.on_grid(0.5).unwrap().to_text(&signature("p q r"));
    assert_eq!(on_grid, "always(once[0,2000](r > 0))");
}

#[test]
fn names_cannot_blow_a_formula_up() {
    let doubling = String::from_iter((0..60).map(|at| format!("a{} = a{at} or a{at}\n", at + 1)));
    let error = Formula::parse(&format!("a0 = p\n{doubling}"), &signature("p")).unwrap_err();
    assert!(error.message.contains("100,000 parts"), "{error}");
}

const FILES: [&str; 3] = [
    "specification S // é\nfrom a.b import L\ninput L p\nconst int w = 1_500\nt = 2 * p /* c */\nout = q -> once[0:w ms](t > -2);",
    "a = percentile(p, 1min, 90) > change(mean(q, 2), 1s); always[1,inf](a S[0.5,2h] rise(p))",
    "float d\n@ topic(p, a/p)\nd = abs(p - prev q)\n(max(d, 1) < spread(q, 3)) W[0,1e1] X \"p\"",
];

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_mangled_specification_is_refused_with_a_place_or_judges_each_sample(
        file in prop::sample::select(&FILES[..]),
        edits in edits("[](),:;\n\"\\<>=@*/_.e019pqsé -"),
    ) {
        let text = edited(file, edits);
        let specification = match Specification::parse(&text, &signature("p q").signals, 1.0) {
            Ok(specification) => specification,
            Err(error) => {
                prop_assert!(text.get(error.span).is_some());
                return Ok(());
            }
        };
        prop_assert!(specification.on_grid(0.5).err().is_none_or(|error| text.get(error.span).is_some()));
        let (mut monitor, mut decided) = (Monitor::of_each_sample(&specification), Vec::new());
        let times = [0.0, 0.5, 2.0, 70.0];
        for time in times {
            monitor.push(Moment { time, slack: 0.001 }, &[time - 1.0, 1.0], |time, _| decided.push(time));
        }
        monitor.finish(|time, _| decided.push(time));
        prop_assert_eq!(decided, times);
    }
}
