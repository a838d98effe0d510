//! Boolean and robustness semantics, in time linear in the trace whatever the windows.
//!
//! Both are one evaluation over minima and maxima, in one [`Logic`] or the other.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use crate::logic::{Logic, TOP, Verdict};
use crate::moving::{Moving, percentile};
use crate::sliding::Moment;
use crate::{Formula, Statistic, Term, Trace, Window};

impl Formula {
    /// Whether the formula holds at the trace's first sample.
    pub fn holds(&self, trace: &Trace) -> bool {
        self.at_start(trace, Logic::Truth) > 0.0
    }

    /// By how much the formula holds (positive) or fails (negative) at the trace's first sample.
    /// An empty window gives +∞ for `always` and −∞ for `eventually`.
    pub fn robustness(&self, trace: &Trace) -> f64 {
        // Adding zero turns −0 into 0.
        self.at_start(trace, Logic::Margin) + 0.0
    }

    /// Truth and robustness at the trace's first sample.
    #[doc(hidden)]
    pub fn verdict(&self, trace: &Trace) -> Verdict {
        let margin = self.robustness(trace);
        let is_telling = margin != 0.0 && !self.needs_truth();
        let truth =
            if is_telling { TOP.copysign(margin) } else { self.at_start(trace, Logic::Truth) };
        Verdict::new(truth, margin)
    }

    fn at_start(&self, trace: &Trace, logic: Logic) -> f64 {
        Evaluator { trace, logic, memo: None }.formula(self, 0..1)[0]
    }

    /// As [`Formula::holds`], for one of many formulas on the trace that `memo` belongs to.
    pub(crate) fn holds_with(&self, trace: &Trace, memo: &Memo) -> bool {
        Evaluator { trace, logic: Logic::Truth, memo: Some(memo) }.formula(self, 0..1)[0] > 0.0
    }
}

impl Term {
    /// Its value at each sample: NaN where it is undefined.
    pub fn values(&self, trace: &Trace) -> Vec<f64> {
        Evaluator { trace, logic: Logic::Margin, memo: None }.term(self, &(0..trace.samples()))
    }

    /// The same for equal terms, and seldom for others.
    fn fingerprint(&self) -> usize {
        let mix = |a: usize, b: usize| a.wrapping_mul(1_000_003).wrapping_add(b);
        match self {
            Self::Number(_) | Self::Robustness(_) => 0,
            Self::Signal(signal) => signal + 1,
            Self::Apply(_, inner) => mix(inner.fingerprint(), 0),
            Self::Combine(left, _, right) => mix(left.fingerprint(), right.fingerprint()),
            Self::Moving(_, inner, width) => mix(inner.fingerprint(), *width),
        }
    }
}

/// The statistics that have been computed on one trace, which a forest asks for again and again.
#[derive(Default)]
pub(crate) struct Memo(RefCell<BTreeMap<usize, Vec<Computed>>>);

type Computed = (Term, Vec<f64>);

impl Memo {
    fn values(&self, term: &Term, at: &Range<usize>, all: impl FnOnce() -> Vec<f64>) -> Vec<f64> {
        let key = term.fingerprint();
        let alike = self.0.borrow();
        if let Some((_, all)) = alike.get(&key).and_then(|it| it.iter().find(|it| it.0 == *term)) {
            return all[at.clone()].into();
        }
        drop(alike);
        let all = all();
        let wanted = all[at.clone()].into();
        self.0.borrow_mut().entry(key).or_default().push((term.clone(), all));
        wanted
    }
}

#[derive(Clone, Copy)]
struct Evaluator<'a> {
    trace: &'a Trace,
    logic: Logic,
    memo: Option<&'a Memo>,
}

impl Evaluator<'_> {
    /// The formula's value at each sample of `at`, which lies within the trace.
    fn formula(&self, formula: &Formula, at: Range<usize>) -> Vec<f64> {
        if at.is_empty() {
            return Vec::new();
        }
        let part = |part| self.formula(part, at.clone());
        let iff = |left, right| self.logic.iff(left, right);
        let empty = self.logic.empty_window();
        match formula {
            Formula::Constant(value) => vec![if *value { TOP } else { -TOP }; at.len()],
            Formula::Compare(Term::Signal(signal), relation, Term::Number(threshold)) => {
                self.trace.signal(*signal)[at]
                    .iter()
                    .map(|&x| self.logic.compare(x, *relation, *threshold))
                    .collect()
            }
            Formula::Compare(left, relation, right) => {
                zip(self.term(left, &at), self.term(right, &at), |left, right| {
                    self.logic.compare(left, *relation, right)
                })
            }
            Formula::Not(inner) => negate(part(inner)),
            Formula::And(parts) => {
                parts.iter().map(part).fold(vec![TOP; at.len()], |a, b| zip(a, b, f64::min))
            }
            Formula::Or(parts) => {
                parts.iter().map(part).fold(vec![-TOP; at.len()], |a, b| zip(a, b, f64::max))
            }
            Formula::Implies(premise, conclusion) => {
                zip(negate(part(premise)), part(conclusion), f64::max)
            }
            Formula::Iff(left, right) => zip(part(left), part(right), iff),
            Formula::Xor(left, right) => negate(zip(part(left), part(right), iff)),
            Formula::Eventually(window, inner) => {
                let inner = self.formula(inner, self.reach(&at, *window));
                sliding_max(&inner, window.end - window.start, at.len(), empty)
            }
            Formula::Always(window, inner) => {
                let inner = self.formula(inner, self.reach(&at, *window));
                sliding_min(inner, window.end - window.start, at.len(), empty)
            }
            Formula::Until(left, window, right) | Formula::Unless(left, window, right) => {
                let reach = self.reach(&at, *window);
                let left = self.formula(left, at.start..reach.end);
                let throughout = matches!(formula, Formula::Unless(..))
                    .then(|| sliding_min(left.clone(), window.end, at.len(), empty));
                let reached = until(left, *window, self.formula(right, reach), at.len(), empty);
                throughout.into_iter().fold(reached, |a, b| zip(a, b, f64::max))
            }
            Formula::Next(inner) => self.next(inner, TOP, at),
            Formula::StrongNext(inner) => self.next(inner, -TOP, at),
            Formula::Rise(inner) => rise(self.with_previous(inner, &at), at.len()),
            Formula::Fall(inner) => rise(negate(self.with_previous(inner, &at)), at.len()),
            Formula::Previous(inner) => self.previous(inner, TOP, at),
            Formula::StrongPrevious(inner) => self.previous(inner, -TOP, at),
            // With time reversed, each of these is its twin that looks ahead.
            Formula::Once(window, inner) => {
                let inner = self.looking_back(inner, &at, *window);
                reversed(sliding_max(&inner, window.end - window.start, at.len(), -TOP))
            }
            Formula::Historically(window, inner) => {
                let inner = self.looking_back(inner, &at, *window);
                reversed(sliding_min(inner, window.end - window.start, at.len(), -TOP))
            }
            Formula::Since(left, window, right) => {
                let left = self.looking_back(left, &at, Window { start: 0, ..*window });
                let right = self.looking_back(right, &at, *window);
                reversed(until(left, *window, right, at.len(), -TOP))
            }
        }
    }

    fn previous(&self, formula: &Formula, before_the_start: f64, at: Range<usize>) -> Vec<f64> {
        let earlier = self.formula(formula, at.start.saturating_sub(1)..at.end - 1);
        (at.start == 0).then_some(before_the_start).into_iter().chain(earlier).collect()
    }

    fn next(&self, formula: &Formula, after_the_end: f64, at: Range<usize>) -> Vec<f64> {
        let mut later = self.formula(formula, self.reach(&at, Window { start: 1, end: 1 }));
        later.resize(at.len(), after_the_end);
        later
    }

    /// The values at `at`, after that at the sample before them if there is one.
    fn with_previous(&self, formula: &Formula, at: &Range<usize>) -> Vec<f64> {
        self.formula(formula, at.start.saturating_sub(1)..at.end)
    }

    /// The values at the samples that `window` covers backwards from any sample of `at`, latest first.
    fn looking_back(&self, formula: &Formula, at: &Range<usize>, window: Window) -> Vec<f64> {
        let samples = at.start.saturating_sub(window.end)..at.end.saturating_sub(window.start);
        reversed(self.formula(formula, samples))
    }

    /// The samples that `window` covers from any sample of `at`.
    fn reach(&self, at: &Range<usize>, window: Window) -> Range<usize> {
        let shift = |sample: usize, by| sample.saturating_add(by).min(self.trace.samples());
        shift(at.start, window.start)..shift(at.end, window.end)
    }

    /// From the first sample on, so that sums are rounded as a monitor rounds them.
    fn moving(&self, statistic: Statistic, inner: &Term, width: usize, end: usize) -> Vec<f64> {
        let mut moving =
            Moving::new(statistic, if width == usize::MAX { TOP } else { width as f64 });
        let moment = |sample| Moment { time: sample as f64, slack: 0.0 };
        let values = self.term(inner, &(0..end)).into_iter().enumerate();
        values.map(|(at, value)| moving.push(moment(at), value)).collect()
    }

    fn term(&self, term: &Term, at: &Range<usize>) -> Vec<f64> {
        match term {
            Term::Number(value) => vec![*value; at.len()],
            Term::Signal(signal) => self.trace.signal(*signal)[at.clone()].to_vec(),
            Term::Apply(function, inner) => {
                self.term(inner, at).into_iter().map(|value| function.apply(value)).collect()
            }
            Term::Combine(left, operator, right) => {
                zip(self.term(left, at), self.term(right, at), |a, b| operator.apply(a, b))
            }
            Term::Moving(Statistic::Percentile(percent), inner, width) if at.len() == 1 => {
                let window = at.start.saturating_sub(*width)..at.end;
                vec![percentile(self.term(inner, &window), *percent)]
            }
            Term::Moving(statistic, inner, width) => {
                let up_to = |end| self.moving(*statistic, inner, *width, end);
                match self.memo {
                    Some(memo) => memo.values(term, at, || up_to(self.trace.samples())),
                    None => up_to(at.end).split_off(at.start),
                }
            }
            Term::Robustness(formula) => {
                let margins = Self { logic: Logic::Margin, ..*self }.formula(formula, at.clone());
                margins.into_iter().map(|margin| margin + 0.0).collect()
            }
        }
    }
}

/// The last `count` of the lesser of each value and the negation of the one before it.
fn rise(values: Vec<f64>, count: usize) -> Vec<f64> {
    let before = [-TOP].into_iter().chain(values.iter().copied());
    let rises = before.zip(&values).map(|(before, now)| now.min(-before));
    rises.skip(values.len() - count).collect()
}

/// `l until[a,b] r` is `l` throughout the first `a` samples, and from there both
/// `eventually[0,b−a] r` and the unbounded `l until r` (Donzé, Ferrère and Maler, CAV 2013).
/// `right` starts `a` samples after `left`.
fn until(
    left: Vec<f64>,
    window: Window,
    mut right: Vec<f64>,
    count: usize,
    empty: f64,
) -> Vec<f64> {
    let eventually = sliding_max(&right, window.end - window.start, count, empty);
    let mut later = -TOP;
    for (right, left) in right.iter_mut().zip(&left[window.start.min(left.len())..]).rev() {
        later = right.max(left.min(later));
        *right = later;
    }
    right.resize(count, empty);
    let from_start = zip(eventually, right, f64::min);
    match window.start.checked_sub(1) {
        Some(lead) => zip(from_start, sliding_min(left, lead, count, empty), f64::min),
        None => from_start,
    }
}

fn reversed(mut values: Vec<f64>) -> Vec<f64> {
    values.reverse();
    values
}

fn negate(values: Vec<f64>) -> Vec<f64> {
    values.into_iter().map(|value| -value).collect()
}

fn zip(left: Vec<f64>, right: Vec<f64>, combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    left.into_iter().zip(right).map(|(left, right)| combine(left, right)).collect()
}

/// Past the end, it is the negation of `empty`.
fn sliding_min(values: Vec<f64>, width: usize, count: usize, empty: f64) -> Vec<f64> {
    negate(sliding_max(&negate(values), width, count, empty))
}

/// The maximum of `values[i..=i + width]`, cut short at the end, for each `i` below `count`
/// (Lemire's monotonic queue). Past the end, it is `empty`.
fn sliding_max(values: &[f64], width: usize, count: usize, empty: f64) -> Vec<f64> {
    if count == 1 && !values.is_empty() {
        return vec![values.iter().take(width.saturating_add(1)).copied().fold(-TOP, f64::max)];
    }
    let mut falling = VecDeque::new();
    let mut next = 0;
    let maximum = |first: usize| {
        while next < values.len() && next <= first.saturating_add(width) {
            while falling.pop_back_if(|last: &mut usize| values[*last] <= values[next]).is_some() {}
            falling.push_back(next);
            next += 1;
        }
        falling.pop_front_if(|oldest| *oldest < first);
        falling.front().map_or(empty, |&highest| values[highest])
    };
    (0..count).map(maximum).collect()
}
