//! Monitors against the definition and against the evaluation of whole traces.

use proptest::prelude::*;
use surmise_stl::host::{Cause, Doubt, Event, Moment, Monitor, Specification};
use surmise_stl::host::{Verdict, Violations, routes};
use surmise_stl::{Formula, Signature, Trace};
use surmise_stl::{Tree, Window};

use crate::definition::Samples;
use crate::random::{formulas, seeded, traces};

fn signature() -> Signature {
    Signature::new(["x", "y", "z"].map(String::from).into(), 1.0)
}

fn specification(text: &str) -> Specification {
    Specification::parse(text, &signature().signals, 1.0).unwrap()
}

fn moment(time: f64) -> Moment {
    Moment { time, slack: 0.01 }
}

fn rows(samples: &Samples) -> impl Iterator<Item = (Moment, [f64; 3])> {
    let row = |at: usize| [0, 1, 2].map(|signal| samples.trace.signal(signal)[at]);
    samples.times.iter().enumerate().map(move |(at, &time)| (moment(time), row(at)))
}

fn verdicts(mut monitor: Monitor, samples: &Samples) -> Vec<(f64, Verdict)> {
    let mut found = Vec::new();
    let mut note = |time, verdict| found.push((time, verdict));
    rows(samples).for_each(|(moment, row)| monitor.push(moment, &row, &mut note));
    monitor.finish(note);
    found
}

/// Each event, with how many samples had come by then. The end counts as one.
fn events(specification: &Specification, samples: &Samples) -> Vec<(usize, Event)> {
    let (mut violations, mut found) = (Violations::new(specification), Vec::new());
    for (at, (moment, row)) in rows(samples).enumerate() {
        violations.push(moment, &row, |event| found.push((at + 1, event)));
    }
    violations.finish(|event| found.push((samples.times.len() + 1, event)));
    found
}

fn intervals() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![Just(vec![1; 12]), prop::collection::vec(1..5u8, 12)]
}

fn spaced<'a>(trace: &'a Trace, intervals: &[u8]) -> Samples<'a> {
    let time = |at| f64::from(intervals[..at].iter().sum::<u8>());
    Samples { trace, times: (0..trace.samples()).map(time).collect() }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn each_verdict_follows_the_definition(formula in formulas(), trace in traces(), intervals in intervals()) {
        let (text, samples) = (formula.to_text(&signature()), spaced(&trace, &intervals));
        let specification = specification(&text);
        let found = verdicts(Monitor::of_each_sample(&specification), &samples);
        let expected = (0..trace.samples())
            .map(|at| (samples.times[at], samples.holds(&formula, at), samples.robustness(&formula, at)));
        let brief = found.iter().map(|(time, it)| (*time, it.holds, it.robustness));
        prop_assert_eq!(Vec::from_iter(brief), Vec::from_iter(expected), "{}", text);
        prop_assert_eq!(verdicts(Monitor::of_first_sample(&specification), &samples), &found[..1], "{}", text);
    }

    #[test]
    fn streaming_equals_batch(formula in formulas(), trace in traces()) {
        let specification = specification(&formula.to_text(&signature()));
        for (at, found) in verdicts(Monitor::of_each_sample(&specification), &Samples::evenly(&trace)) {
            let there = Window { start: at as usize, end: at as usize };
            prop_assert_eq!(found, Formula::Always(there, formula.clone().into()).verdict(&trace));
        }
    }

    #[test]
    fn violations_are_the_runs_of_failing_samples(formula in formulas(), trace in traces(), intervals in intervals()) {
        let (text, samples) = (format!("always({})", formula.to_text(&signature())), spaced(&trace, &intervals));
        let all = Vec::from_iter(0..trace.samples());
        let runs = all.split(|&at| samples.holds(&formula, at)).filter(|run| !run.is_empty());
        let expected = runs.flat_map(|run| {
            let (start, end) = (samples.times[run[0]], samples.times[run[run.len() - 1]]);
            let worst = run.iter().map(|&at| samples.robustness(&formula, at)).fold(f64::INFINITY, f64::min);
            [vec![start], vec![start, end, worst]]
        });
        let found = events(&specification(&text), &samples).into_iter().filter_map(|(_, event)| match event {
            Event::Began { start, .. } => Some(vec![start]),
            Event::Ended { start, end, robustness, .. } => Some(vec![start, end, robustness]),
            _ => None,
        });
        prop_assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{}", text);
    }

    #[test]
    fn each_always_of_a_conjunction_binds_its_own_window(
        clauses in prop::collection::vec((0..6usize, prop_oneof![0..6usize, Just(usize::MAX)], formulas()), 2..4),
        trace in traces(),
    ) {
        let window = |start: usize, width: usize| Window { start, end: width.saturating_add(start) };
        let always = clauses.iter().map(|(start, width, it)| Formula::Always(window(*start, *width), it.clone().into()));
        let (text, samples) = (Formula::And(always.collect()).to_text(&signature()), Samples::evenly(&trace));
        let fails = |at: usize| clauses.iter().any(|(start, width, it)| {
            (*start..=window(*start, *width).end).contains(&at) && !samples.holds(it, at)
        });
        let (specification, mut found) = (specification(&text), Vec::new());
        let mut note = |event| if let Event::Sample { cause, .. } = event { found.push(cause.is_some()) };
        let mut violations = Violations::of_each_sample(&specification);
        rows(&samples).for_each(|(moment, row)| violations.push(moment, &row, &mut note));
        violations.finish(note);
        prop_assert_eq!(found, Vec::from_iter((0..trace.samples()).map(fails)), "{}", text);
    }

    #[test]
    fn a_forest_answers_as_its_formulas_do(formulas in prop::collection::vec(formulas(), 8), trace in traces()) {
        let stump = |it: &Formula| Tree::split(it.clone(), Tree::Leaf(1), Tree::Leaf(0));
        let expected = formulas.iter().map(|it| (usize::from(it.holds(&trace)), vec![it.holds(&trace)]));
        prop_assert_eq!(routes(&Vec::from_iter(formulas.iter().map(stump)), &trace), Vec::from_iter(expected));
    }

    #[test]
    fn a_leading_window_has_a_violation_just_if_it_fails(
        formula in formulas(), trace in traces(), intervals in intervals(), start in 0..60u8, width in 0..9u8
    ) {
        let [start, end] = [start, start + width].map(|quarters| f64::from(quarters) / 4.0);
        let text = format!("always[{start},{end}]({})", formula.to_text(&signature()));
        let (specification, samples) = (specification(&text), spaced(&trace, &intervals));
        let [(_, verdict)] = verdicts(Monitor::of_first_sample(&specification), &samples)[..] else { panic!() };
        let events = Vec::from_iter(events(&specification, &samples).into_iter().map(|(_, event)| event));
        prop_assert_eq!(verdict.holds, !events.iter().any(|it| matches!(it, Event::Began { .. })), "{}", text);
        prop_assert!(verdict.doubt.is_none_or(|it| events.contains(&Event::Doubt(it))), "{}", text);
    }
}

/// x is 1 at time 2 only, y is the time, and z is 0.
fn ramp() -> Trace {
    let (x, y) = ((0..10).map(|at| f64::from(at == 2)), (0..10).map(f64::from));
    Trace::new(3, Vec::from_iter(x.chain(y).chain([0.0; 10]))).unwrap()
}

#[test]
fn a_violation_is_announced_once_it_is_certain_with_its_cause() {
    let trace = ramp();
    for (text, samples_needed, expected) in [
        ("always(y < 4)", 5, "4: y < 4 at 4 saw 4"),
        ("always[6,8](4 > y)", 7, "6: 4 > y at 6 saw 6"),
        ("not(y > 3)", 5, "4: y <= 3 at 4 saw 4"),
        ("always(x -> eventually[0,3](z > y))", 6, "2: z > y at 2 saw 0 against 2"),
        ("always(x -> always[0,1000](y < 4))", 5, "2: y < 4 at 4 saw 4"),
        ("always(x -> (y < 5 until z > 0))", 6, "2: y < 5 at 5 saw 5"),
        ("y < 1 and eventually[0,1000](y >= 0)", 2, "1: y < 1 at 1 saw 1"),
        ("always(mean(y, 2) < 3)", 5, "4: mean(y, 2) < 3 at 4 saw 3"),
        ("always(x -> eventually[8,9](z == 0))", 11, "2: Outside"),
    ] {
        let began = |(count, event)| match event {
            Event::Began { start, cause: Cause::Comparison(it) } => {
                let against = it.against.map(|it| format!(" against {it}")).unwrap_or_default();
                Some((
                    count,
                    format!("{start}: {} at {} saw {}{against}", it.condition, it.time, it.value),
                ))
            }
            Event::Began { start, cause } => Some((count, format!("{start}: {cause:?}"))),
            _ => None,
        };
        let found =
            events(&specification(text), &Samples::evenly(&trace)).into_iter().find_map(began);
        assert_eq!(found, Some((samples_needed, expected.into())), "{text}");
    }
}

#[test]
fn a_doubt_is_noted_only_where_it_decides() {
    for (text, doubt) in [
        ("always(x -> eventually[8,9](z == 0))", Some(Doubt::EmptyWindow)),
        ("always(x -> always[8,9](z > 0))", Some(Doubt::EmptyWindow)),
        ("always(x -> eventually[7,9](z == 0))", None),
        ("always(y < 5 and eventually[8,9](z == 0))", None),
        ("always(once[3,4](z == 0))", None),
        ("always(y < 20 and not(y / y > 2))", Some(Doubt::Undefined)),
        ("always(sqrt(y - 1) < 9)", Some(Doubt::Undefined)),
        ("always(y > 0 -> y / y < 2)", None),
    ] {
        let verdict = Formula::parse(text, &signature()).unwrap().verdict(&ramp());
        assert_eq!(verdict.doubt, doubt, "{text}");
    }
}

#[test]
fn memory_is_bounded_by_the_windows() {
    let past =
        "historically(x > 0) and (x > 1 since[3,inf] y < 0) and mean(x, inf) > change(y, inf)";
    let ahead = "(x > 0 unless[2,9] y > 0) or next eventually[0,20](spread(x, 7) > 9)";
    let whole =
        format!("always({past} or {ahead}) and (x > 0 until y > 1) and eventually[5,inf](y > 0)");
    let (each, first) = (specification(&format!("{past} or {ahead}")), specification(&whole));
    let (mut each, mut violations, mut first) =
        (Monitor::of_each_sample(&each), Violations::new(&each), Monitor::of_first_sample(&first));
    for at in 0..20_000 {
        // A monotonic signal is the worst case of a sliding extreme.
        let (moment, row) = (moment(f64::from(at)), [f64::from(at + 2), f64::from(-at), 0.0]);
        each.push(moment, &row, |_, _| {});
        first.push(moment, &row, |_, _| {});
        violations.push(moment, &row, drop);
        assert!(each.held().max(first.held()).max(violations.held()) < 300, "at {at}");
    }
}

#[test]
fn the_mean_of_a_constant_is_that_constant_after_any_spike() {
    let x = [1e300].into_iter().chain([0.1; 9]);
    let trace = Trace::new(3, Vec::from_iter(x.chain([0.0; 20]))).unwrap();
    assert!(Formula::parse("always[3,9](mean(x, 2) == 0.1)", &signature()).unwrap().holds(&trace));
}
