//! Judges a trace while its samples arrive, at any rising times.
//!
//! A sample takes amortised constant time for each operator, and is remembered only while a window needs it.

mod degree;
mod network;
mod node;
mod pairs;
mod scope;
mod stretch;
mod violations;
mod windows;

use std::collections::VecDeque;

use self::degree::Degree;
use self::network::{Demand, Network};
use self::node::{Arrival, Wire};
use self::pairs::Pairs;
pub use self::violations::{Cause, Event, Seen, Violations};
use crate::host::{Moment, Specification};
use crate::logic::{Logic, TOP, Verdict};

/// Gives a formula's verdicts on one trace, in order, each as soon as it is decided.
pub struct Monitor<'a> {
    network: Network<'a, ()>,
    /// None if the margin's sign tells all.
    truth: Option<Wire>,
    margin: Wire,
    pairs: Pairs<Degree<()>>,
    is_single: bool,
    /// The times of the samples that wait for their verdict.
    times: VecDeque<f64>,
    has_begun: bool,
}

impl<'a> Monitor<'a> {
    /// Judges every sample.
    pub fn of_each_sample(specification: &'a Specification) -> Self {
        Self::new(specification, false)
    }

    /// Judges the first sample, which needs no memory for the windows that start there.
    pub fn of_first_sample(specification: &'a Specification) -> Self {
        Self::new(specification, true)
    }

    fn new(specification: &'a Specification, is_single: bool) -> Self {
        let (formula, mut network) = (&specification.formula, Network::new(specification));
        let mut compile = |logic| network.compile(formula, Demand { logic, is_single });
        let truth = formula.needs_truth().then(|| compile(Logic::Truth));
        let margin = compile(Logic::Margin);
        let (pairs, times) = (Pairs::new(), VecDeque::new());
        Self { network, truth, margin, pairs, is_single, times, has_begun: false }
    }

    /// Takes a sample, with a value for each of the specification's signals. `decided` gets a time and its verdict.
    pub fn push(&mut self, moment: Moment, values: &[f64], decided: impl FnMut(f64, Verdict)) {
        if !(self.is_single && self.has_begun) {
            self.times.push_back(moment.time);
        }
        self.has_begun = true;
        self.run(Some((moment, values)), decided);
    }

    /// Ends the trace, which decides all that is left.
    pub fn finish(mut self, decided: impl FnMut(f64, Verdict)) {
        self.run(None, decided);
    }

    /// About how many samples it remembers, over all its operators.
    pub fn held(&self) -> usize {
        self.network.held()
    }

    fn run(&mut self, arrival: Arrival, mut decided: impl FnMut(f64, Verdict)) {
        if self.times.is_empty() {
            return;
        }
        self.network.run(arrival);
        let mut give = |truth, margin| {
            let time = self.times.pop_front().expect("no verdict comes before its sample");
            decided(time, Verdict::new(truth, margin));
        };
        let margins = self.network.given(self.margin);
        match self.truth.map(|truth| self.network.given(truth)) {
            Some(truths) => self.pairs.zip(truths, margins, |a, b| give(a.value, b.value)),
            None => margins.iter().for_each(|it| give(TOP.copysign(it.value), it.value)),
        }
    }
}
