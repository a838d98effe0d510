//! The paper's rules: promotion, extension and separation, and the processing of counterexamples.
//!
//! A transition is identified in the same run that extends the tree with it. Each of the teacher's
//! workers has one run at a time, and the runs advance in step.

use std::collections::VecDeque;

use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::{Context, Hypothesis, Letter, Result, StateId, Task, Teacher};

use crate::Options;
use crate::advice::Advice;
use crate::basis::{Progress, Slot, Status};
use crate::confirmation::Confirmations;
use crate::counterexample::find_wrong_target;
use crate::guessing::{Candidates, Guessing};
use crate::observation_tree::NodeId;
use crate::observations::Observations;
use crate::run::Run;
use crate::separation::{Separation, Separator};

pub(crate) struct Rules {
    pub seen: Observations,
    pub guessing: Guessing,
    pub confirmations: Confirmations,
    /// Each new state with the state that it had passed for.
    pub splits: VecDeque<(StateId, StateId)>,
    pub context: Context,
    advice: Vec<Advice>,
    conjectured_states: usize,
    separator: Separator,
    /// The slots of new states.
    unexplored: VecDeque<Slot>,
    /// Slots that may have lost their target or gained another candidate.
    doubtful: VecDeque<Slot>,
}

impl Rules {
    pub(crate) fn new(options: Options, task: &Task, context: &Context) -> Result<Self> {
        let inputs = task.inputs()?;
        let seen = Observations::new(inputs, task.word_length);
        Ok(Self {
            guessing: Guessing::new(options.identification, task.known_states),
            confirmations: Confirmations::default(),
            splits: VecDeque::new(),
            context: context.clone(),
            advice: task.priors.iter().filter(|it| Advice::suits(it)).map(Advice::new).collect(),
            conjectured_states: 0,
            separator: Separator::new(options.sequences, inputs, context.rng()),
            unexplored: seen.basis.slots(StateId(0)).collect(),
            doubtful: VecDeque::new(),
            seen,
        })
    }

    /// Applies the rules until the basis is complete and every frontier node is identified.
    pub(crate) fn identify_frontier(&mut self, teacher: &mut dyn Teacher) -> Result<()> {
        let mut runs: Vec<Run> = Vec::new();
        loop {
            while runs.len() < teacher.workers().max(1)
                && let Some(slot) = self.next_slot(runs.is_empty())?
            {
                let class = self.seen.basis.progress(slot).class;
                runs.extend(match self.guessing.candidates(&self.seen, slot, class) {
                    Some(candidates) => self.apply_rule(&candidates, teacher)?,
                    None => Some(Run::extension(&self.seen, slot)),
                });
            }
            if runs.is_empty() {
                return Ok(());
            }
            if teacher.wants_guess()
                && let Some(guess) = self.best_guess()
            {
                teacher.offer_guess(guess.into());
            }
            let answers = teacher.ask(&Vec::from_iter(runs.iter().map(Run::query)))?;
            for (mut run, outputs) in std::mem::take(&mut runs).into_iter().zip(answers) {
                run.record(&outputs, &mut self.seen.tree)?;
                if let Some(candidates) = self.guessing.candidates(&self.seen, run.slot, run.class)
                {
                    if let Some(advised) = self.advised(&candidates) {
                        self.identify(&candidates, advised);
                        continue;
                    }
                    runs.extend(
                        match self.separator.go_on(run, &candidates, &self.guessing, &self.seen) {
                            None => self.apply_rule(&candidates, teacher)?,
                            longer => longer,
                        },
                    );
                }
            }
        }
    }

    /// A frontier node with no candidate is isolated, and is promoted. One with a single candidate is
    /// identified. Any other needs a run that separates its candidates.
    fn apply_rule(
        &mut self,
        candidates: &Candidates,
        teacher: &mut dyn Teacher,
    ) -> Result<Option<Run>> {
        match *candidates.states {
            [] => self.promote(candidates.slot, teacher)?,
            [only] => self.identify(candidates, only),
            _ if let Some(advised) = self.advised(candidates) => self.identify(candidates, advised),
            _ => match self.separator.begin(candidates, &self.guessing, &self.seen) {
                Separation::By(run) => return Ok(Some(run)),
                Separation::OutOfReach { favourite } => self.identify(candidates, favourite),
            },
        }
        Ok(None)
    }

    /// The candidate that a partial prior names, if the tester will have a say.
    fn advised(&self, candidates: &Candidates) -> Option<StateId> {
        let guess = self.advice.iter().find_map(|advice| advice.guess(candidates, &self.seen));
        guess.filter(|_| self.guessing.takes_advice(&self.seen.basis))
    }

    /// Corrects the hypothesis where a partial prior knows better, and says whether one did.
    pub(crate) fn take_advice(&mut self, teacher: &mut dyn Teacher) -> Result<bool> {
        for at in 0..self.advice.len() {
            if let Some(word) = self.advice[at].counterexample(&mut self.seen, teacher)? {
                return self.process_counterexample(&word, teacher);
            }
        }
        Ok(false)
    }

    /// Corrects the hypothesis until it agrees with an observed word, and says whether it had to.
    pub(crate) fn process_counterexample(
        &mut self,
        word: &[Letter],
        teacher: &mut dyn Teacher,
    ) -> Result<bool> {
        let mut corrected = false;
        let trace = self.seen.tree.trace(NodeId::ROOT, word);
        while self.seen.basis.contradicts(StateId(0), &trace) {
            let slot = find_wrong_target(self, word.to_vec(), teacher)?;
            self.doubtful.push_back(slot);
            self.identify_frontier(teacher)?;
            corrected = true;
        }
        Ok(corrected)
    }

    /// Makes a state of an observed frontier node.
    pub(crate) fn promote(&mut self, slot: Slot, teacher: &mut dyn Teacher) -> Result<()> {
        let Some(edge) = self.seen.edge(slot) else { return Ok(()) };
        self.confirmations.of_isolation(edge.to, &self.seen, teacher)?;
        let basis = &mut self.seen.basis;
        let state = basis.add(edge.to, basis.word(slot));
        self.splits.extend(basis.target(slot).map(|twin| (state, twin)));
        self.unexplored.extend(basis.slots(state));
        self.context.progress(basis.len() as u64, None);
        let progress = Progress { status: Status::Promoted, class: Default::default() };
        self.assign(slot, Transition { to: state, output: edge.output }, progress);
        self.context.check_cancelled()
    }

    fn identify(&mut self, &Candidates { slot, edge, class, .. }: &Candidates, to: StateId) {
        let progress = Progress { status: Status::Identified, class };
        self.assign(slot, Transition { to, output: edge.output }, progress);
    }

    pub(crate) fn assign(&mut self, slot: Slot, transition: Transition, progress: Progress) {
        self.guessing.note(slot, transition, progress.class, &self.seen.basis);
        self.seen.set(slot, transition, progress);
    }

    /// New transitions come first, since they make the new states easier to rule out.
    fn next_slot(&mut self, is_idle: bool) -> Result<Option<Slot>> {
        loop {
            if is_idle && self.unexplored.is_empty() && self.doubtful.is_empty() {
                self.context.check_cancelled()?;
                self.doubtful.extend(self.guessing.review(&self.seen));
            }
            if self.doubtful.len() % 4096 == 4095 {
                self.context.check_cancelled()?;
            }
            match self.unexplored.pop_front().or_else(|| self.doubtful.pop_front()) {
                Some(slot) if self.seen.basis.progress(slot).status == Status::Promoted => {}
                next => return Ok(next),
            }
        }
    }

    /// The hypothesis, once the frontier is identified.
    pub(crate) fn conjecture(&mut self) -> Result<Hypothesis> {
        self.conjectured_states = self.seen.basis.len();
        self.seen.basis.hypothesis().map(Hypothesis::Mealy)
    }

    /// The part of the basis that is finished, if that is more than the last conjecture.
    pub(crate) fn best_guess(&self) -> Option<Hypothesis> {
        let guess = self.seen.basis.finished_part()?;
        (guess.state_count() > self.conjectured_states).then_some(Hypothesis::Mealy(guess))
    }

    /// Whether the host would take a conjecture as final, untested.
    pub(crate) fn may_be_complete(&self) -> bool {
        self.guessing.may_be_complete(&self.seen.basis)
    }
}
