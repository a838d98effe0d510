//! The pruned search against trying every primitive with the `stl` crate's own semantics.

use rand::{RngExt, SeedableRng};
use surmise_sdk::Rng;
use surmise_sdk::stl::Trace;
use surmise_sdk::testing::TestHost;

use super::*;
use crate::group::Member;

struct Case {
    traces: Vec<Trace>,
    samples: Samples,
    group: Group,
}

fn random_case(rng: &mut Rng, weighted: bool) -> Case {
    let (count, signals, longest) =
        (rng.random_range(2..90), rng.random_range(1..3), rng.random_range(1..12));
    // Few distinct values make ties, and cubes crowd the histogram's bins.
    let (classes, values, shortest) =
        (rng.random_range(2..5), rng.random_range(2..60i32), rng.random_range(1..=longest));
    let mut trace = |_| {
        let cells = signals * rng.random_range(shortest..=longest);
        let cells = (0..cells).map(|_| f64::from(rng.random_range(-values..values).pow(3)));
        Trace::new(signals, cells.collect::<Vec<_>>()).unwrap()
    };
    let traces: Vec<Trace> = (0..count).map(&mut trace).collect();
    let mut class = |trace: &Trace| {
        if rng.random_bool(0.3) {
            rng.random_range(0..classes)
        } else {
            usize::from(trace.values()[trace.samples() / 2] > 0.0)
        }
    };
    let classes = Vec::from_iter(traces.iter().map(&mut class));
    let costs = if rng.random() { [1.0; 4] } else { [1.0, 7.5, 2.0, 1.0] };
    let member = |(trace, &class): (usize, &usize)| Member { class, trace, weight: costs[class] };
    let members = Vec::from_iter(classes.iter().enumerate().map(member));
    let paths: Vec<f32> = (0..count).map(|_| rng.random_range(0.1..2.0)).collect();
    Case {
        samples: Samples::new(&traces, signals, Vec::new()).unwrap(),
        group: Group::new(&members, weighted.then_some(&paths)),
        traces,
    }
}

fn score(group: &Group, impurity: Impurity, peaks: &[f32], below: f32, above: f32) -> f64 {
    let floor =
        peaks.iter().copied().filter(|peak| peak.is_finite()).fold(f32::MAX, f32::min) - 1.0;
    let place = |peak: f32| f64::from(peak.max(floor));
    let distance = |trace: usize| (place(peaks[trace]) - place(below).midpoint(place(above))).abs();
    let weight = |trace: usize| {
        f64::from(group.weights[trace])
            * group.paths.as_ref().map_or(1.0, |paths| distance(trace).min(paths[trace].into()))
    };
    let impurity_of = |side: &dyn Fn(f32) -> bool| {
        impurity.of(group
            .classes
            .iter()
            .map(|class| class.clone().filter(|&trace| side(peaks[trace])).map(weight).sum()))
    };
    let (before, after) = (
        impurity_of(&|_| true),
        impurity_of(&|peak| peak <= below) + impurity_of(&|peak| peak > below),
    );
    match group.paths {
        Some(_) => (after - before) / (0..peaks.len()).map(weight).sum::<f64>(),
        None if after > before - 1e-6 => f64::INFINITY,
        None => after,
    }
}

fn brute_force(
    Case { traces, samples, group }: &Case,
    level: Level,
    impurity: Impurity,
) -> Option<Candidate> {
    let holds: Vec<usize> = (0..if level == Level::First { 1 } else { samples.length }).collect();
    let mut best = None;
    for event in Event::all(&Vec::from_iter((0..samples.signals).map(View::level)), &holds) {
        for window in
            (0..samples.length).flat_map(|end| (0..=end).map(move |start| Window { start, end }))
        {
            let probe = Probe { event, window, percent: None };
            let (formula, scale) = (samples.primitive(probe, 0.0), samples.scale(event));
            let peaks: Vec<f32> = group
                .traces
                .iter()
                .map(|&trace| scale.apply(formula.robustness(&traces[trace])))
                .collect();
            let mut sorted = peaks.clone();
            sorted.sort_by(f32::total_cmp);
            sorted.dedup();
            for &[below, above] in sorted.array_windows() {
                let cut = Cut { score: score(group, impurity, &peaks, below, above), below, above };
                best =
                    better(best, Some(Candidate { cut, probe }).filter(|_| cut.score.is_finite()));
            }
        }
    }
    best
}

fn search(
    case: &Case,
    level: Level,
    impurity: Impurity,
    budget: usize,
    threads: usize,
) -> Option<Candidate> {
    let search =
        Search { samples: &case.samples, level, budget, context: &TestHost::new([]).context() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| search.best(&case.group, &search.plain_views(), impurity, f64::INFINITY))
        .unwrap()
}

const IMPURITIES: [Impurity; 3] =
    [Impurity::Gini, Impurity::Information, Impurity::Misclassification];

#[test]
fn equals_brute_force_at_any_thread_count() {
    for seed in 0..150 {
        let case = random_case(&mut Rng::seed_from_u64(seed as u64), false);
        let (level, impurity) =
            (if seed % 5 == 0 { Level::Second } else { Level::First }, IMPURITIES[seed % 3]);
        let expected = brute_force(&case, level, impurity);
        // The least budget that the option's description calls exact.
        let length = case.samples.length;
        let holds = if level == Level::Second { length } else { 1 };
        let budget =
            holds * case.samples.signals * length * (length + 1) * (case.traces.len() + 64);
        for threads in [1, 3] {
            assert_eq!(search(&case, level, impurity, budget, threads), expected, "seed {seed}");
        }
    }
}

#[test]
fn weighted_gain_equals_brute_force() {
    for seed in 0..30 {
        let (case, impurity) =
            (random_case(&mut Rng::seed_from_u64(seed as u64), true), IMPURITIES[seed % 3]);
        let score = |best: Option<Candidate>| best.map_or(0.0, |best| best.cut.score);
        let found = score(search(&case, Level::First, impurity, usize::MAX, 2));
        assert!(
            (found - score(brute_force(&case, Level::First, impurity))).abs() < 1e-5,
            "seed {seed}"
        );
    }
}

#[test]
fn a_starved_search_does_not_depend_on_threads() {
    for seed in 0..20 {
        let case = random_case(&mut Rng::seed_from_u64(seed), false);
        let [one, four] =
            [1, 4].map(|threads| search(&case, Level::Second, Impurity::Gini, 1, threads));
        assert_eq!(one, four);
    }
}
