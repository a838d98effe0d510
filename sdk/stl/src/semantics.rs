//! Boolean and robustness semantics, in time linear in the trace whatever the windows.
//!
//! Both are one evaluation over minima and maxima. They differ only in what a comparison yields:
//! its margin, or ±1. Truth is not read off robustness, because a margin of 0 does not decide it.

use std::collections::VecDeque;
use std::ops::Range;

use crate::{Formula, Function, Operator, Relation, Term, Trace, Window};

const TOP: f64 = f64::INFINITY;

impl Formula {
    /// Whether the formula holds at the trace's first sample.
    pub fn holds(&self, trace: &Trace) -> bool {
        Evaluator { trace, compare: truth }.formula(self, 0..1)[0] > 0.0
    }

    /// By how much the formula holds (positive) or fails (negative) at the trace's first sample.
    /// An empty window gives +∞ for `always` and −∞ for `eventually`.
    pub fn robustness(&self, trace: &Trace) -> f64 {
        // Adding zero turns −0 into 0.
        Evaluator { trace, compare: margin }.formula(self, 0..1)[0] + 0.0
    }
}

fn truth(left: f64, relation: Relation, right: f64) -> f64 {
    let holds = left.partial_cmp(&right).is_some_and(|order| match relation {
        Relation::Less => order.is_lt(),
        Relation::LessOrEqual => order.is_le(),
        Relation::Greater => order.is_gt(),
        Relation::GreaterOrEqual => order.is_ge(),
        Relation::Equal => order.is_eq(),
        Relation::NotEqual => order.is_ne(),
    });
    if holds { 1.0 } else { -1.0 }
}

fn margin(left: f64, relation: Relation, right: f64) -> f64 {
    let excess = if left == right { 0.0 } else { left - right };
    match relation {
        _ if excess.is_nan() => -TOP,
        Relation::Less | Relation::LessOrEqual => -excess,
        Relation::Greater | Relation::GreaterOrEqual => excess,
        Relation::Equal => -excess.abs(),
        Relation::NotEqual => excess.abs(),
    }
}

struct Evaluator<'a, C> {
    trace: &'a Trace,
    compare: C,
}

impl<C: Fn(f64, Relation, f64) -> f64> Evaluator<'_, C> {
    /// The formula's value at each sample of `at`, which lies within the trace.
    fn formula(&self, formula: &Formula, at: Range<usize>) -> Vec<f64> {
        if at.is_empty() {
            return Vec::new();
        }
        let part = |part| self.formula(part, at.clone());
        match formula {
            Formula::Constant(value) => vec![if *value { TOP } else { -TOP }; at.len()],
            Formula::Compare(Term::Signal(signal), relation, Term::Number(threshold)) => {
                self.trace.signal(*signal)[at]
                    .iter()
                    .map(|&x| (self.compare)(x, *relation, *threshold))
                    .collect()
            }
            Formula::Compare(left, relation, right) => {
                zip(self.term(left, &at), self.term(right, &at), |left, right| {
                    (self.compare)(left, *relation, right)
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
            Formula::Eventually(window, inner) => sliding_max(
                &self.formula(inner, self.reach(&at, *window)),
                window.end - window.start,
                at.len(),
            ),
            Formula::Always(window, inner) => sliding_min(
                self.formula(inner, self.reach(&at, *window)),
                window.end - window.start,
                at.len(),
            ),
            Formula::Until(left, window, right) => {
                let reach = self.reach(&at, *window);
                let left = self.formula(left, at.start..reach.end);
                until(left, *window, self.formula(right, reach), at.len())
            }
            Formula::Previous(inner) => self.previous(inner, TOP, at),
            Formula::StrongPrevious(inner) => self.previous(inner, -TOP, at),
            // With time reversed, each of these is its twin that looks ahead.
            Formula::Once(window, inner) => {
                let inner = self.looking_back(inner, &at, *window);
                reversed(sliding_max(&inner, window.end - window.start, at.len()))
            }
            Formula::Historically(window, inner) => {
                let inner = self.looking_back(inner, &at, *window);
                reversed(sliding_min(inner, window.end - window.start, at.len()))
            }
            Formula::Since(left, window, right) => {
                let left = self.looking_back(left, &at, Window { start: 0, ..*window });
                reversed(until(left, *window, self.looking_back(right, &at, *window), at.len()))
            }
        }
    }

    fn previous(&self, formula: &Formula, before_the_start: f64, at: Range<usize>) -> Vec<f64> {
        let earlier = self.formula(formula, at.start.saturating_sub(1)..at.end - 1);
        (at.start == 0).then_some(before_the_start).into_iter().chain(earlier).collect()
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

    fn term(&self, term: &Term, at: &Range<usize>) -> Vec<f64> {
        match term {
            Term::Number(value) => vec![*value; at.len()],
            Term::Signal(signal) => self.trace.signal(*signal)[at.clone()].to_vec(),
            Term::Apply(function, inner) => {
                let apply = |value: f64| match function {
                    Function::Abs => value.abs(),
                    Function::Sqrt => value.sqrt(),
                    Function::Exp => value.exp(),
                };
                self.term(inner, at).into_iter().map(apply).collect()
            }
            Term::Combine(left, operator, right) => {
                zip(self.term(left, at), self.term(right, at), |left, right| match operator {
                    Operator::Add => left + right,
                    Operator::Subtract => left - right,
                    Operator::Multiply => left * right,
                    Operator::Divide => left / right,
                    Operator::Power => left.powf(right),
                })
            }
        }
    }
}

/// `l until[a,b] r` is `l` throughout the first `a` samples, and from there both
/// `eventually[0,b−a] r` and the unbounded `l until r` (Donzé, Ferrère and Maler, CAV 2013).
/// `right` starts `a` samples after `left`.
fn until(left: Vec<f64>, window: Window, mut right: Vec<f64>, count: usize) -> Vec<f64> {
    let eventually = sliding_max(&right, window.end - window.start, count);
    let mut later = -TOP;
    for (right, left) in right.iter_mut().zip(&left[window.start.min(left.len())..]).rev() {
        later = right.max(left.min(later));
        *right = later;
    }
    right.resize(count, -TOP);
    let from_start = zip(eventually, right, f64::min);
    match window.start.checked_sub(1) {
        Some(lead) => zip(from_start, sliding_min(left, lead, count), f64::min),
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

fn sliding_min(values: Vec<f64>, width: usize, count: usize) -> Vec<f64> {
    negate(sliding_max(&negate(values), width, count))
}

/// The maximum of `values[i..=i + width]`, cut short at the end, for each `i` below `count`
/// (Lemire's monotonic queue).
fn sliding_max(values: &[f64], width: usize, count: usize) -> Vec<f64> {
    if count == 1 {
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
        falling.front().map_or(-TOP, |&highest| values[highest])
    };
    (0..count).map(maximum).collect()
}
