//! One operator of a network. It gives its value for each sample in turn, as soon as its operands allow.

use std::collections::VecDeque;

use super::degree::{Compared, Degree, Source};
use super::pairs::Pairs;
use super::stretch::{Best, Chain};
use super::windows::{Since, Until};
use crate::logic::{Logic, TOP};
use crate::moving::Moving;
use crate::sliding::Moment;
use crate::{Function, Operator, Relation};

/// A node's position. Each node comes after those that it reads.
pub(super) type Wire = usize;

/// A new sample's moment and values, or none at the trace's end.
pub(super) type Arrival<'a> = Option<(Moment, &'a [f64])>;

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub index: usize,
    pub relation: Relation,
    pub logic: Logic,
}

impl Comparison {
    fn of<S: Source>(self, left: f64, right: f64, time: f64) -> Degree<S> {
        let source = S::comparison(Compared { index: self.index, time, left, right });
        Degree { value: self.logic.compare(left, self.relation, right), source }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Join {
    And,
    Or,
    /// `or`, where a failure is laid to the right operand.
    OrElse,
    Iff(Logic),
    Arithmetic(Operator),
}

impl Join {
    fn of<S: Source>(self, left: Degree<S>, right: Degree<S>) -> Degree<S> {
        match self {
            Self::And => left.min(right),
            Self::OrElse if left.value.is_sign_negative() => {
                Degree { source: right.source, ..left.max(right) }
            }
            Self::Or | Self::OrElse => left.max(right),
            Self::Iff(logic) => {
                Degree { value: logic.iff(left.value, right.value), ..right.min(left) }
            }
            Self::Arithmetic(operator) => Degree::plain(operator.apply(left.value, right.value)),
        }
    }

    /// Whether one operand's value is the result, whatever the other's.
    fn is_decided_by(self, value: f64) -> bool {
        matches!((self, value), (Self::And, f64::NEG_INFINITY) | (Self::Or | Self::OrElse, TOP))
    }
}

pub(super) struct Operands<S> {
    left: Wire,
    right: Wire,
    pairs: Pairs<Degree<S>>,
}

impl<S: Source> Operands<S> {
    pub(super) fn new(left: Wire, right: Wire) -> Self {
        Self { left, right, pairs: Pairs::new() }
    }

    #[inline]
    fn each(&mut self, wires: &[Vec<Degree<S>>], pair: impl FnMut(Degree<S>, Degree<S>)) {
        self.pairs.zip(&wires[self.left], &wires[self.right], pair);
    }
}

/// The moments of the samples that a node has not yet given a value for.
#[derive(Default)]
pub(super) struct Moments(VecDeque<Moment>);

impl Moments {
    fn note(&mut self, arrival: Arrival) {
        if let Some((moment, _)) = arrival {
            self.0.push_back(moment);
        }
    }

    fn next(&mut self) -> Moment {
        self.0.pop_front().expect("no value comes before its sample")
    }
}

pub(super) enum Node<S> {
    Number(f64),
    Signal(usize),
    /// A signal compared with a number, which most comparisons are.
    Threshold(usize, Comparison, f64),
    Compare(Operands<S>, Comparison, Moments),
    Not(Wire),
    Apply(Wire, Function),
    /// A formula's margin as a number.
    Robustness(Wire),
    Join(Operands<S>, Join),
    Moving(Wire, Box<Moving>, Moments),
    /// `values` starts with what stands before the first sample, and `owed` counts samples without a value.
    Previous {
        of: Wire,
        values: VecDeque<Degree<S>>,
        owed: usize,
    },
    Next {
        of: Wire,
        after_the_end: f64,
        has_begun: bool,
    },
    /// Gives only the first sample's value.
    First {
        of: Wire,
        is_done: bool,
    },
    Eventually(Wire, Box<Until<Best<S>>>),
    Until(Operands<S>, Box<Until<Chain<S, true>>>),
    Once(Wire, Box<Since<Best<S>>>, Moments),
    Since(Operands<S>, Box<Since<Chain<S, false>>>, Moments),
}

impl<S: Source> Node<S> {
    /// `wires` has the values that the nodes before this one have just given.
    #[inline]
    pub(super) fn run(
        &mut self,
        arrival: Arrival,
        wires: &[Vec<Degree<S>>],
        out: &mut Vec<Degree<S>>,
    ) {
        let numbers = |wire: Wire| wires[wire].iter().map(|degree| degree.value);
        match self {
            Self::Number(number) => out.extend(arrival.map(|_| Degree::plain(*number))),
            Self::Signal(signal) => out.extend(arrival.map(|(_, it)| Degree::plain(it[*signal]))),
            Self::Threshold(signal, comparison, number) => {
                if let Some((moment, values)) = arrival {
                    out.push(comparison.of(values[*signal], *number, moment.time));
                }
            }
            Self::Compare(operands, comparison, moments) => {
                moments.note(arrival);
                operands.each(wires, |left, right| {
                    out.push(comparison.of(left.value, right.value, moments.next().time));
                });
            }
            Self::Not(wire) => wires[*wire].iter().for_each(|&degree| out.push(-degree)),
            Self::Apply(wire, function) => {
                out.extend(numbers(*wire).map(|it| Degree::plain(function.apply(it))));
            }
            Self::Robustness(wire) => out.extend(numbers(*wire).map(|it| Degree::plain(it + 0.0))),
            Self::Join(operands, join) => {
                operands.each(wires, |left, right| out.push(join.of(left, right)));
                while let Some(alone) = operands.pairs.take_alone(|it| join.is_decided_by(it.value))
                {
                    out.push(alone);
                }
            }
            Self::Moving(wire, moving, moments) => {
                moments.note(arrival);
                out.extend(numbers(*wire).map(|it| Degree::plain(moving.push(moments.next(), it))));
            }
            Self::Previous { of, values, owed } => {
                values.extend(&wires[*of]);
                *owed += usize::from(arrival.is_some());
                let ready = values.len().min(*owed);
                out.extend(values.drain(..ready));
                *owed -= ready;
            }
            Self::Next { of, after_the_end, has_begun } => {
                out.extend(wires[*of].iter().skip(usize::from(!*has_begun)));
                *has_begun |= !wires[*of].is_empty();
                out.extend(
                    (arrival.is_none() && *has_begun).then(|| Degree::outside(*after_the_end)),
                );
            }
            Self::First { of, is_done } => {
                out.extend(wires[*of].first().filter(|_| !*is_done));
                *is_done |= !out.is_empty();
            }
            Self::Eventually(wire, until) => {
                arrival.inspect(|&(moment, _)| until.arrive(moment));
                wires[*wire].iter().for_each(|&degree| until.take(Best(degree)));
                until.give(arrival.is_none(), out);
            }
            Self::Until(operands, until) => {
                arrival.inspect(|&(moment, _)| until.arrive(moment));
                operands.each(wires, |held, reached| until.take(Chain { held, reached }));
                until.give(arrival.is_none(), out);
            }
            Self::Once(wire, since, moments) => {
                moments.note(arrival);
                wires[*wire].iter().for_each(|&it| out.push(since.push(moments.next(), Best(it))));
            }
            Self::Since(operands, since, moments) => {
                moments.note(arrival);
                operands.each(wires, |held, reached| {
                    out.push(since.push(moments.next(), Chain { held, reached }));
                });
            }
        }
    }

    /// About how many samples it remembers.
    pub(super) fn held(&self) -> usize {
        match self {
            Self::Compare(operands, ..) | Self::Join(operands, _) => operands.pairs.held(),
            Self::Moving(_, moving, _) => moving.held(),
            Self::Eventually(_, until) => until.held(),
            Self::Until(_, until) => until.held(),
            Self::Once(_, since, _) => since.held(),
            Self::Since(_, since, _) => since.held(),
            _ => 0,
        }
    }
}
