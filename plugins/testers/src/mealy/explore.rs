//! `explore` for Mealy machines: it hands the generators to the scheduler, and words the result.

use std::cell::Cell;

use surmise_sdk::{Context, Hypothesis, Result, Rng, Task, Teacher, Tester, Verdict};

use super::chart::Chart;
use super::generators::{self, EXTRA_STATES, Pumps, Sources, Suite};
use super::hints::Hints;
use super::tuning::TUNING;
use super::walk::Walker;
use crate::scheduler::{Allowance, Outcome, Patience, Price, Scheduler};

pub(crate) const STATELESS: &str = "the model has one state: no input ever changed a later output. If the system \
    should remember something, check its replies with `surmise query`, or add `[examples] words`";

pub(crate) struct Explore {
    scheduler: Scheduler,
    hints: Hints,
    known_states: Option<usize>,
    word_length: Option<usize>,
    rng: Rng,
}

impl Explore {
    pub(crate) fn new(allowance: Allowance, task: &Task, context: &Context) -> Self {
        let (examples, tokens) = (task.examples.words.clone(), task.examples.tokens.clone());
        Self {
            scheduler: Scheduler::new(allowance, Price::Steps),
            hints: Hints { examples, tokens, counterexamples: Vec::new() },
            known_states: task.known_states,
            word_length: task.word_length,
            rng: context.rng(),
        }
    }
}

impl Tester for Explore {
    fn test(&mut self, hypothesis: &Hypothesis, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let chart = &Chart::new(hypothesis)?;
        let states = chart.machine.state_count();
        let patience = patience(chart);
        let budget = self.scheduler.budget(patience);
        let walker = &Walker::new(chart, &self.hints);
        let done = &Cell::default();
        let suite = Suite {
            chart,
            budget: budget * TUNING.suite_budget,
            // A first hypothesis may be a specification, of which the system has confirmed nothing.
            trusts_no_reply: self.hints.counterexamples.is_empty(),
            word_length: self.word_length,
            done,
        };
        let sources = Sources {
            walker,
            pumps: &Pumps::new(walker),
            suite,
            budget,
            effort: self.scheduler.effort(),
            is_too_small: self.known_states.is_some_and(|known| states < known),
        };
        let generators = generators::all(sources, &mut self.rng);
        let expected = |word: &_| chart.machine.run(Vec::as_slice(word));
        match self.scheduler.run(generators, patience, expected, teacher)? {
            Outcome::Refuted(word) => {
                self.hints.counterexamples.push(word.clone());
                Ok(Verdict::Counterexample(word))
            }
            Outcome::Survived(coverage) => {
                let guarantee = done.get().guarantee().filter(|_| coverage.is_whole(EXTRA_STATES));
                let tests = coverage.extent("test");
                let statement = match guarantee {
                    Some(guarantee) => format!("{guarantee}, and {tests} in all"),
                    None => tests,
                };
                let stateless = (states == 1).then(|| STATELESS.into());
                let warnings = stateless.into_iter().chain(coverage.warning()).collect();
                Ok(Verdict::Passed { statement, warnings })
            }
        }
    }
}

/// A small hypothesis may hide much, hence the floor. A large one has longer paths as well as more of
/// them, hence the power.
fn patience(chart: &Chart) -> Patience {
    let states = chart.machine.state_count() as f64;
    let transitions = chart.machine.table().len() as f64;
    let factor = (TUNING.size_factor * states).min(TUNING.most_size_factor);
    let floor = TUNING.floor + factor * states * transitions.sqrt();
    Patience { floor, growth: TUNING.growth }
}
