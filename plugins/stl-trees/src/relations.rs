//! Finds signals that move together, and the difference that takes out what they share.

use surmise_sdk::TrainingSet;
use surmise_sdk::stl::{Operator, Term, Trace, shortest_decimal};

/// Every pair is tried, so the work is bounded by these.
const MOST_SIGNALS: usize = 500;
const MOST_ROWS: usize = 2000;
/// Fewer rows show a relation by chance.
const FEWEST_ROWS: usize = 20;

pub(crate) struct Relation {
    /// Such as `x - y` or `x - 2.5 * y`.
    pub(crate) difference: Term,
    /// The share of one signal's variance that the other explains.
    pub(crate) strength: f64,
    signals: [usize; 2],
}

/// The strongest first, and no more than there are signals. A fault may break a relation, so each pair is
/// taken from the class that shows it best.
pub(crate) fn relations(set: &TrainingSet, least_strength: f64) -> Vec<Relation> {
    let signals = set.signature().signals.len();
    let mut found = Vec::new();
    for class in (0..set.labels().len()).filter(|_| (2..=MOST_SIGNALS).contains(&signals)) {
        let members = set.traces().iter().zip(set.classes()).filter(|it| *it.1 == class);
        let rows = (MOST_ROWS / set.labels().len().max(2) * 2).max(FEWEST_ROWS);
        let columns = centred(&Vec::from_iter(members.map(|it| it.0)), signals, rows);
        if columns[0].len() < FEWEST_ROWS {
            continue;
        }
        let product = |a: usize, b: usize| -> f64 {
            columns[a].iter().zip(&columns[b]).map(|(a, b)| a * b).sum()
        };
        let variances = Vec::from_iter((0..signals).map(|signal| product(signal, signal)));
        for (x, y) in (0..signals).flat_map(|x| (x + 1..signals).map(move |y| (x, y))) {
            let pair = relate([x, y], [variances[x], variances[y]], product(x, y));
            found.extend(pair.filter(|it| it.strength >= least_strength));
        }
        found = strongest(found, signals);
    }
    found
}

/// Each signal's readings at evenly spread rows, less their mean.
fn centred(traces: &[&Trace], signals: usize, rows: usize) -> Vec<Vec<f64>> {
    let total: usize = traces.iter().map(|trace| trace.samples()).sum();
    // An even stride would often meet every trace at the same few times.
    let stride = total.div_ceil(rows) | 1;
    let column = |signal| {
        let readings = traces.iter().flat_map(|trace| trace.signal(signal));
        let readings = Vec::from_iter(readings.step_by(stride).copied());
        let mean = readings.iter().sum::<f64>() / readings.len() as f64;
        readings.into_iter().map(|reading| reading - mean).collect()
    };
    (0..signals).map(column).collect()
}

fn relate(signals: [usize; 2], [of_x, of_y]: [f64; 2], covariance: f64) -> Option<Relation> {
    let (slope, strength) = (covariance / of_y, (covariance / of_x) * (covariance / of_y));
    // A slope this far from the best one leaves twice the variance.
    let leeway = (of_x * (1.0 - strength).max(1e-12) / of_y).sqrt();
    if !(slope.is_finite() && strength.is_finite() && leeway.is_finite()) {
        return None;
    }
    let [x, y] = signals.map(Term::Signal);
    let size = slope.abs();
    let scaled = if (size - 1.0).abs() <= leeway {
        y
    } else {
        let leeway = (leeway / 4.0).min(size / 2.0);
        let factor = Term::Number(shortest_decimal(size - leeway, size + leeway));
        Term::Combine(factor.into(), Operator::Multiply, y.into())
    };
    let operator = if slope < 0.0 { Operator::Add } else { Operator::Subtract };
    Some(Relation {
        difference: Term::Combine(x.into(), operator, scaled.into()),
        strength,
        signals,
    })
}

/// Each signal's strongest relation comes before any signal's second.
fn strongest(mut all: Vec<Relation>, signals: usize) -> Vec<Relation> {
    all.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    let (mut pairs, mut is_related) = (std::collections::BTreeSet::new(), vec![false; signals]);
    all.retain(|it| pairs.insert(it.signals));
    let (mut first, rest): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| {
        it.signals.map(|signal| std::mem::replace(&mut is_related[signal], true)) != [true; 2]
    });
    first.extend(rest);
    first.truncate(signals);
    first
}
