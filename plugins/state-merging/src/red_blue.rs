//! Evidence-driven state merging in the red-blue framework (Lang, Pearlmutter and Price, "Results of the
//! Abbadingo One DFA learning competition and a new evidence-driven state merging algorithm", 1998).
//!
//! The blue node that most traces reach goes first, since it has the most evidence. It is merged into the red
//! state that has the best, or is promoted if a new state is likelier than any.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use surmise_sdk::{Context, Letter, Output, Result, StateId};

use crate::evidence::Evidence;
use crate::fold::{Cell, Folder, Place, Support};
use crate::habits::{Habits, Origin};
use crate::sample::Sample;
use crate::tuning::{TUNING, Temperament};

/// A few milliseconds.
const WORK_BETWEEN_CHECKS: u64 = 100_000;

/// A machine whose initial state is the first.
#[derive(Clone)]
pub(crate) struct Candidate {
    /// For each state and input. The end of a trace has none, nor has a transition that no trace takes.
    pub targets: Vec<Option<StateId>>,
    /// How many traces take each.
    pub counts: Vec<u32>,
    /// For each state, by how much the most dissent on one of its inputs passes what noise explains.
    pub unrest: Vec<f32>,
    /// The length of its description and the log's, in nats.
    pub cost: f64,
    /// The part of that which no temperament sways: its transitions, and the answers that it outvotes.
    pub size: f64,
    /// With the end of a trace.
    pub inputs: usize,
    /// What its merger had done by then.
    pub work: u64,
}

impl Candidate {
    pub(crate) fn states(&self) -> usize {
        self.targets.len() / self.inputs
    }

    /// The share of its transitions that the log takes.
    pub(crate) fn known_share(&self) -> f64 {
        self.targets.iter().flatten().count() as f64 / (self.targets.len() - self.states()) as f64
    }
}

/// What a transition must do, against the evidence. It is decided first.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub cell: usize,
    /// The state that it must not enter, or `None` if it must enter a new one.
    pub avoided: Option<StateId>,
}

pub(crate) struct RedBlue<'a> {
    sample: &'a Sample,
    evidence: &'a Evidence,
    context: &'a Context,
    folder: Folder<'a>,
    habits: Habits,
    /// Cells, by their counts. One that has grown since is here again.
    blues: BinaryHeap<(u32, Reverse<usize>)>,
    merges: Vec<(f32, StateId)>,
}

impl<'a> RedBlue<'a> {
    pub(crate) fn new(sample: &'a Sample, evidence: &'a Evidence, context: &'a Context) -> Self {
        let (habits, blues, merges) = Default::default();
        Self {
            sample,
            evidence,
            context,
            folder: Folder::new(sample, evidence),
            habits,
            blues,
            merges,
        }
    }

    pub(crate) fn work(&self) -> u64 {
        self.folder.work
    }

    /// Decides each transition that `plan` leaves open. `None` if that takes more than `most_states`.
    pub(crate) fn complete(
        &mut self,
        plan: &[Option<StateId>],
        order: Option<Order>,
        most_states: usize,
    ) -> Result<Option<Candidate>> {
        let (names, inputs) = (self.folder.restart(plan), self.sample.inputs);
        self.habits.clear();
        self.blues.clear();
        for at in 0..self.folder.cells.len() {
            match self.folder.cells[at] {
                Cell { to: Place::Red(to), .. } => self.habits.add(self.origin(at), to),
                cell if cell.is_empty() || at % inputs == inputs - 1 => {}
                cell => self.blues.push((cell.tally.count, Reverse(at))),
            }
        }
        if let Some(Order { cell, avoided }) = order
            && let Some(from) = names[cell / inputs]
            && let cell = from.index() * inputs + cell % inputs
            && let Cell { to: Place::Grey(blue), tally } = self.folder.cells[cell]
            && tally.count > 0
        {
            self.decide(cell, blue, |state| {
                avoided.is_some_and(|it| names[it.index()] != Some(state))
            });
        }
        let mut checked = self.folder.work;
        while let Some((_, Reverse(cell))) = self.blues.pop() {
            let Place::Grey(blue) = self.folder.cells[cell].to else { continue };
            self.decide(cell, blue, |_| true);
            if self.folder.states() > most_states {
                return Ok(None);
            } else if self.folder.work > checked + WORK_BETWEEN_CHECKS {
                checked = self.folder.work;
                self.context.check_cancelled()?;
            }
        }
        Ok(Some(self.candidate()))
    }

    fn origin(&self, cell: usize) -> Origin {
        let step = self.folder.cells[cell].tally.step;
        let from = StateId::new(cell / self.sample.inputs);
        match self.sample.steps[step as usize] {
            // An output that varies is no precedent for another, so the input alone has to be.
            (input, _) if self.evidence.varies(input) => Origin {
                from,
                step: self.sample.steps.len() as u32 + input.0,
                output: Output::UNKNOWN,
            },
            (_, output) => Origin { from, step, output },
        }
    }

    fn decide(&mut self, cell: usize, blue: u32, is_allowed: impl Fn(StateId) -> bool) {
        let (origin, states) = (self.origin(cell), self.folder.states());
        let Temperament { taste, state_cost, guesses_ends, .. } = self.evidence.temperament;
        let promotion = self.habits.cost(origin, None, states) + state_cost;
        // Nothing would contradict any merge, so the machine would claim what the log gives no ground for.
        let needs_precedent =
            !guesses_ends && origin.output != Output::UNKNOWN && self.folder.is_last(blue);
        self.merges.clear();
        for state in (0..states).map(StateId::new).filter(|&state| is_allowed(state)) {
            if needs_precedent
                && !self.habits.has_precedent(origin, state)
                && !self.folder.is_last_state(state)
            {
                continue;
            }
            if let Some(Support { outputs, tastes }) = self.folder.weigh(cell, blue, state) {
                let score = promotion - self.habits.cost(origin, Some(state), states)
                    + outputs
                    + taste * tastes;
                self.merges.extend((score > 0.0).then_some((score, state)));
            }
        }
        self.merges.sort_by(|a, b| b.0.total_cmp(&a.0));
        let merged =
            self.merges.iter().map(|it| it.1).find(|&state| self.folder.merge(cell, blue, state));
        let to = merged.unwrap_or_else(|| self.folder.promote(cell, blue));
        self.habits.add(origin, to);
        let inputs = self.sample.inputs;
        let is_blue = |(at, cell): &(usize, Cell)| {
            matches!(cell.to, Place::Grey(_)) && at % inputs != inputs - 1
        };
        let blues = self.folder.keep().filter(is_blue);
        self.blues.extend(blues.map(|(at, cell)| (cell.tally.count, Reverse(at))));
    }

    /// States are numbered breadth first, so that a machine has one cost however it was found.
    fn candidate(&mut self) -> Candidate {
        let (inputs, states) = (self.sample.inputs, self.folder.states());
        let (mut names, mut order) = (vec![None; states], vec![StateId(0)]);
        names[0] = Some(StateId(0));
        let mut found = Candidate {
            targets: Vec::new(),
            counts: Vec::new(),
            unrest: Vec::new(),
            cost: 0.0,
            size: 0.0,
            inputs,
            work: 0,
        };
        self.habits.clear();
        let mut next = 0;
        while let Some(&state) = order.get(next) {
            next += 1;
            let start = state.index() * inputs;
            let row = &self.folder.cells[start..][..inputs];
            for (at, cell) in (start..).zip(row) {
                found.counts.push(cell.tally.count);
                let Place::Red(to) = cell.to else {
                    found.targets.push(None);
                    continue;
                };
                let (origin, known) = (self.origin(at), names[to.index()].map(|_| to));
                found.size += f64::from(self.habits.cost(origin, known, states));
                self.habits.add(origin, to);
                found.targets.push(Some(*names[to.index()].get_or_insert_with(|| {
                    order.push(to);
                    StateId::new(order.len() - 1)
                })));
            }
            let taken = row.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
            let unrest = taken
                .clone()
                .map(|(input, cell)| self.evidence.unrest(Letter::new(input), cell.tally));
            found.unrest.push(unrest.fold(0.0, f32::max));
            let [outputs, choices] = self
                .evidence
                .costs_of_row(taken.map(|(input, cell)| (Letter::new(input), cell.tally)));
            found.size += outputs;
            found.cost += choices;
        }
        found.cost += found.size + f64::from(self.evidence.temperament.state_cost) * states as f64;
        self.folder.work +=
            found.counts.iter().filter(|&&count| count > 0).count() as u64 * TUNING.pricing_work;
        found.work = self.folder.work;
        found
    }
}
