//! The stretches of a trace on which a formula fails, and why.

use std::collections::VecDeque;

use super::degree::{Compared, Degree, Witness};
use super::network::{Demand, Network};
use super::node::{Arrival, Wire};
use super::scope::Scope;
use crate::host::{Moment, Specification};
use crate::logic::{Doubt, Logic};
use crate::{Formula, Term};

/// What [`Violations`] reports.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs)]
pub enum Event {
    /// The formula fails at `start`. That is often known before the robustness is.
    Began { start: f64, cause: Cause },
    /// It failed at each sample from `start` to `end`. `robustness` and `cause` are the worst sample's.
    Ended { start: f64, end: f64, robustness: f64, cause: Cause },
    /// A sample is decided, and has a cause if it fails. Only [`Violations::of_each_sample`] tells of these.
    Sample { time: f64, cause: Option<Cause> },
    /// For the first time, a verdict has this doubt.
    Doubt(Doubt),
}

/// Why a formula fails.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// A comparison went the wrong way.
    Comparison(Seen),
    /// It needs a sample from before the trace's start or after its end.
    Outside,
    /// It is false whatever the signals.
    Constant,
}

/// A comparison at one sample.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seen {
    /// What would have had to hold: the comparison, or its negation.
    pub condition: String,
    /// The sample's time.
    pub time: f64,
    /// The value of its left side, or of its right if the left is a number.
    pub value: f64,
    /// The value of the right side, if neither is a number.
    pub against: Option<f64>,
}

struct Open {
    start: f64,
    end: f64,
    worst: Option<Degree<Witness>>,
}

/// Judges a formula, less a leading `always`, at each sample in that operator's window.
pub struct Violations<'a> {
    network: Network<'a, Witness>,
    truth: Wire,
    margin: Wire,
    /// The margins of `iff` and `xor` do not tell which operand is at fault.
    margins_tell_why: bool,
    scope: Scope,
    truths: VecDeque<Degree<Witness>>,
    margins: VecDeque<Degree<Witness>>,
    /// How many of the next margins are those of samples that hold, and were passed without them.
    late: usize,
    open: Option<Open>,
    doubts: Vec<Doubt>,
    tells_samples: bool,
}

impl<'a> Violations<'a> {
    /// For one trace.
    pub fn new(specification: &'a Specification) -> Self {
        let ((window, formula), mut network) =
            (specification.less_always(), Network::new(specification));
        let mut compile = |logic| network.compile(formula, Demand { logic, is_single: false });
        let margin = compile(Logic::Margin);
        let looks_ahead = formula.contains(|it| {
            it.window_ahead().is_some() || matches!(it, Formula::Next(_) | Formula::StrongNext(_))
        });
        let truth =
            if looks_ahead || formula.needs_truth() { compile(Logic::Truth) } else { margin };
        Self {
            network,
            truth,
            margin,
            margins_tell_why: !formula.has_iff(),
            scope: Scope::new(specification.time(window.start), specification.time(window.end)),
            truths: VecDeque::new(),
            margins: VecDeque::new(),
            late: 0,
            open: None,
            doubts: Vec::new(),
            tells_samples: false,
        }
    }

    /// For one trace, whose samples it reports one by one in place of stretches.
    pub fn of_each_sample(specification: &'a Specification) -> Self {
        Self { tells_samples: true, ..Self::new(specification) }
    }

    /// Takes a sample, with a value for each of the specification's signals.
    pub fn push(&mut self, moment: Moment, values: &[f64], mut report: impl FnMut(Event)) {
        self.scope.push(moment);
        self.run(Some((moment, values)), &mut report);
    }

    /// Ends the trace, and with it any violation.
    pub fn finish(mut self, mut report: impl FnMut(Event)) {
        if self.scope.finish() {
            self.doubt(Doubt::EmptyWindow, &mut report);
        }
        self.run(None, &mut report);
        self.close(&mut report);
    }

    /// About how many samples it remembers, over all its operators.
    pub fn held(&self) -> usize {
        self.network.held()
    }

    fn run(&mut self, arrival: Arrival, report: &mut dyn FnMut(Event)) {
        self.network.run(arrival);
        self.network.given(self.truth).iter().for_each(|&truth| self.truths.push_back(truth));
        for &margin in self.network.given(self.margin) {
            match self.late.checked_sub(1) {
                Some(late) => self.late = late,
                None => self.margins.push_back(margin),
            }
        }
        while let (Some(&truth), Some((time, is_judged))) =
            (self.truths.front(), self.scope.oldest())
        {
            if is_judged
                && self.truth != self.margin
                && let Some(doubt) = Doubt::of(truth.value)
            {
                self.doubt(doubt, report);
            }
            let fails = is_judged && truth.value.is_sign_negative();
            if self.tells_samples {
                report(Event::Sample { time, cause: fails.then(|| self.cause(truth.source)) });
            }
            if fails && !self.tells_samples {
                if self.open.is_none() {
                    report(Event::Began { start: time, cause: self.cause(truth.source) });
                }
                let open = self.open.get_or_insert(Open { start: time, end: time, worst: None });
                let Some(mut margin) = self.margins.pop_front() else { return };
                if !self.margins_tell_why {
                    margin.source = truth.source;
                }
                (open.end, open.worst) =
                    (time, Some(open.worst.map_or(margin, |it| it.min(margin))));
            } else {
                self.close(report);
                self.late += usize::from(self.margins.pop_front().is_none());
            }
            self.truths.pop_front();
            self.scope.pop();
        }
    }

    fn doubt(&mut self, doubt: Doubt, report: &mut dyn FnMut(Event)) {
        if !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
            report(Event::Doubt(doubt));
        }
    }

    fn close(&mut self, report: &mut dyn FnMut(Event)) {
        if let Some(Open { start, end, worst: Some(worst) }) = self.open.take() {
            let (robustness, cause) = (worst.value + 0.0, self.cause(worst.source));
            report(Event::Ended { start, end, robustness, cause });
        }
    }

    fn cause(&self, witness: Witness) -> Cause {
        let Compared { index, time, left, right } = match witness {
            Witness::Constant => return Cause::Constant,
            Witness::Outside => return Cause::Outside,
            Witness::Compared(compared) => compared,
        };
        let comparison = self.network.comparisons[index];
        let Formula::Compare(left_term, relation, right_term) = comparison else {
            unreachable!("only comparisons are listed")
        };
        let signature = &self.network.specification.signature;
        let condition = if relation.holds(left, right) {
            comparison.negated().to_text(signature)
        } else {
            comparison.to_text(signature)
        };
        let (value, against) = match (left_term, right_term) {
            (_, Term::Number(_)) => (left, None),
            (Term::Number(_), _) => (right, None),
            _ => (left, Some(right)),
        };
        Cause::Comparison(Seen { condition, time, value, against })
    }
}
