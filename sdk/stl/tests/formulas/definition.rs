//! The semantics as a textbook gives it, one sample at a time, for samples at any whole times.

use surmise_stl::{Formula, Function, Operator, Relation, Statistic, Term, Trace, Window};

const INF: f64 = f64::INFINITY;

pub(crate) struct Samples<'a> {
    pub(crate) trace: &'a Trace,
    pub(crate) times: Vec<f64>,
}

fn time(bound: usize) -> f64 {
    if bound == usize::MAX { INF } else { bound as f64 }
}

fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(INF, f64::min)
}

fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(-INF, f64::max)
}

impl<'a> Samples<'a> {
    pub(crate) fn evenly(trace: &'a Trace) -> Self {
        Self { trace, times: (0..trace.samples()).map(|sample| sample as f64).collect() }
    }

    pub(crate) fn holds(&self, formula: &Formula, now: usize) -> bool {
        self.value(formula, now, true) > 0.0
    }

    pub(crate) fn robustness(&self, formula: &Formula, now: usize) -> f64 {
        self.value(formula, now, false) + 0.0
    }

    /// The samples in a window that runs forwards (1) or backwards (−1). If it lies between two, the nearer one.
    fn window(&self, now: usize, window: Window, direction: f64) -> Vec<usize> {
        let distance = |at: usize| (self.times[at] - self.times[now]) * direction;
        let miss = |at| (time(window.start) - distance(at)).max(distance(at) - time(window.end));
        let all = || (0..self.times.len()).filter(|&at| distance(at) >= 0.0);
        let inside = Vec::from_iter(all().filter(|&at| miss(at) <= 0.0));
        if !inside.is_empty() || all().all(|at| distance(at) < time(window.start)) {
            return inside;
        }
        let nearer = |&a: &usize, &b: &usize| {
            miss(a).total_cmp(&miss(b)).then(distance(b).total_cmp(&distance(a)))
        };
        all().min_by(nearer).into_iter().collect()
    }

    fn value(&self, formula: &Formula, now: usize, is_truth: bool) -> f64 {
        let at = |formula: &Formula, sample| self.value(formula, sample, is_truth);
        let ahead = |window: &Window| self.window(now, *window, 1.0).into_iter();
        let back = |window: &Window| self.window(now, *window, -1.0).into_iter();
        let before = |inner, edge| now.checked_sub(1).map_or(edge, |sample| at(inner, sample));
        let after =
            |inner, edge| if now + 1 < self.times.len() { at(inner, now + 1) } else { edge };
        let until = |a, window, b| {
            greatest(ahead(window).map(|to| least((now..to).map(|it| at(a, it))).min(at(b, to))))
        };
        let iff = |a, b| match (at(a, now), at(b, now)) {
            (a, b) if is_truth => a.signum() * b.signum(),
            (a, b) if a == b => 0.0,
            (a, b) => -(a - b).abs(),
        };
        match formula {
            Formula::Constant(value) => [-INF, INF][usize::from(*value)],
            Formula::Compare(a, relation, b) => {
                let (holds, margin) = compare(self.term(a, now), *relation, self.term(b, now));
                if is_truth { f64::from(holds) - 0.5 } else { margin }
            }
            Formula::Not(inner) => -at(inner, now),
            Formula::And(parts) => least(parts.iter().map(|part| at(part, now))),
            Formula::Or(parts) => greatest(parts.iter().map(|part| at(part, now))),
            Formula::Implies(a, b) => at(b, now).max(-at(a, now)),
            Formula::Iff(a, b) => iff(a, b),
            Formula::Xor(a, b) => -iff(a, b),
            Formula::Previous(inner) => before(inner, INF),
            Formula::StrongPrevious(inner) => before(inner, -INF),
            Formula::Next(inner) => after(inner, INF),
            Formula::StrongNext(inner) => after(inner, -INF),
            Formula::Rise(inner) => at(inner, now).min(-before(inner, -INF)),
            Formula::Fall(inner) => before(inner, INF).min(-at(inner, now)),
            Formula::Eventually(window, inner) => greatest(ahead(window).map(|it| at(inner, it))),
            Formula::Always(window, inner) => least(ahead(window).map(|it| at(inner, it))),
            Formula::Once(window, inner) => greatest(back(window).map(|it| at(inner, it))),
            Formula::Historically(window, inner) => least(back(window).map(|it| at(inner, it))),
            Formula::Until(a, window, b) => until(a, window, b),
            Formula::Unless(a, window, b) => {
                let throughout = ahead(&Window { start: 0, ..*window }).map(|it| at(a, it));
                until(a, window, b).max(least(throughout))
            }
            Formula::Since(a, window, b) => greatest(
                back(window)
                    .map(|from| least((from + 1..=now).map(|it| at(a, it))).min(at(b, from))),
            ),
            other => panic!("{other:?} has no definition"),
        }
    }

    fn term(&self, term: &Term, now: usize) -> f64 {
        let own = |term| self.term(term, now);
        match term {
            Term::Number(number) => *number,
            Term::Signal(signal) => self.trace.signal(*signal)[now],
            Term::Robustness(formula) => self.robustness(formula, now),
            Term::Apply(Function::Abs, inner) => own(inner).abs(),
            Term::Apply(Function::Sqrt, inner) => own(inner).sqrt(),
            Term::Apply(_, inner) => own(inner).exp(),
            Term::Combine(a, operator, b) => match (own(a), operator, own(b)) {
                (a, Operator::Add, b) => a + b,
                (a, Operator::Subtract, b) => a - b,
                (a, Operator::Multiply, b) => a * b,
                (a, Operator::Divide, b) => a / b,
                (a, Operator::Power, b) => a.powf(b),
                (a, _, b) if a.is_nan() || b.is_nan() => f64::NAN,
                (a, Operator::Min, b) => a.min(b),
                (a, _, b) => a.max(b),
            },
            Term::Moving(Statistic::Change, _, 0) => 0.0,
            Term::Moving(Statistic::Change, inner, width) => {
                let start = (self.times[now] - time(*width)).max(0.0);
                let miss = |&at: &usize| (self.times[at] - start).abs() as u64;
                own(inner) - self.term(inner, (0..now).rev().min_by_key(miss).unwrap_or(now))
            }
            Term::Moving(statistic, inner, width) => {
                let window = self.window(now, Window { start: 0, end: *width }, -1.0);
                let values = || window.iter().map(|&at| self.term(inner, at));
                match statistic {
                    Statistic::Mean => values().sum::<f64>() / window.len() as f64,
                    Statistic::Percentile(percent) => least(values().filter(|&level| {
                        let within = values().filter(|&value| value <= level).count();
                        100 * within >= usize::from(*percent) * window.len()
                    })),
                    _ => greatest(values()) - least(values()),
                }
            }
            other => panic!("{other:?} has no definition"),
        }
    }
}

fn compare(a: f64, relation: Relation, b: f64) -> (bool, f64) {
    let excess = if a == b { 0.0 } else { a - b };
    match relation {
        _ if excess.is_nan() => (false, -INF),
        Relation::Less => (a < b, -excess),
        Relation::LessOrEqual => (a <= b, -excess),
        Relation::Greater => (a > b, excess),
        Relation::GreaterOrEqual => (a >= b, excess),
        Relation::Equal => (a == b, -excess.abs()),
        Relation::NotEqual => (a != b, excess.abs()),
    }
}
