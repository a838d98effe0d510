//! `explore`: the user's examples, weighted walks, pumped cycles and a complete suite, on one budget.
//!
//! The budget is in resets and inputs, and counts a test whether or not the cache answers it.

use std::iter::{from_fn, repeat_with};

use rand::seq::SliceRandom;
use surmise_sdk::{Context, Hypothesis, Result, Rng, Task, Teacher, Tester, Verdict, Word};

use super::chart::Chart;
use super::pump::Cycle;
use super::walk::{Hints, Walker};
use super::{first_failure, pump, wp};
use crate::counted;

/// The shares of the budget, in the order that they are spent. What is left goes on more walks.
const AROUND_EXAMPLES: f64 = 1.0;
const QUICK_WALKS: f64 = 0.02;
const REPEATS: f64 = 0.02;
const FIRST_WALKS: f64 = 0.26;
const SHORT_PUMPS: f64 = 0.15;
const LONG_PUMPS: f64 = 0.15;
const EXTRA_STATES: f64 = 0.35;

/// The lengths of a pump, in inputs, when the budget allows.
const SHORT_PUMP: usize = 12;
const LONG_PUMP: usize = 300;
const MIN_ROUNDS: usize = 5;
const MAX_EXTRA_STATES: usize = 8;

pub(crate) struct Explore {
    effort: f64,
    hints: Hints,
    rng: Rng,
}

impl Explore {
    pub(crate) fn new(effort: f64, task: &Task, context: &Context) -> Self {
        let hints = Hints { examples: task.examples.words.clone(), counterexamples: Vec::new() };
        Self { effort, hints, rng: context.rng() }
    }

    /// A small hypothesis may hide much, hence the floor. A large one has longer paths as well as
    /// more of them, hence the power.
    fn budget(&self, chart: &Chart) -> f64 {
        let states = chart.machine.state_count() as f64;
        let transitions = chart.machine.table().len() as f64;
        self.effort * (40_000.0 + 130.0 * states * transitions.sqrt())
    }

    fn pump(
        &mut self,
        [mut kinds, mut others]: [Vec<Cycle>; 2],
        walker: &mut Walker<'_>,
        pass: &mut Pass<'_>,
    ) -> Result<()> {
        let (chart, Self { hints, rng, effort }) = (pass.chart, self);
        let reach = walker.reach().to_vec();
        kinds.shuffle(rng);
        others.shuffle(rng);
        // A counter may show only on another input, as when the right PIN is refused after three
        // wrong ones. So a walk follows each pump, and each kind of cycle gets several tries.
        let mut then_walk = |word| walker.walk_on(word, hints, rng);
        let cycles = kinds.iter().chain(&others).chain(kinds.iter().cycle());
        let short = cycles.map(|cycle| then_walk(cycle.pumped(chart, SHORT_PUMP, MIN_ROUNDS)));
        pass.run(short, SHORT_PUMPS)?;

        let longest = (LONG_PUMP as f64 * effort.clamp(1.0, 100.0)) as usize;
        let each = (pass.budget * LONG_PUMPS) as usize / kinds.len().max(1);
        let inputs = each.clamp(2 * SHORT_PUMP, longest);
        // There are too few long ones for luck, so each first tries what a lock-out would refuse.
        let exits = kinds.iter().map(|cycle| (cycle, cycle.exit(&chart.machine, &reach)));
        let tries =
            exits.filter(|(_, exit)| exit.is_some()).chain(kinds.iter().map(|cycle| (cycle, None)));
        let long = tries.map(|(cycle, exit)| {
            then_walk(cycle.pumped(chart, inputs, MIN_ROUNDS).into_iter().chain(exit).collect())
        });
        pass.run(long, 2.0 * LONG_PUMPS)
    }
}

impl Tester for Explore {
    fn test(&mut self, hypothesis: &Hypothesis, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let chart = Chart::new(hypothesis)?;
        let budget = self.budget(&chart);
        let mut pass = Pass { chart: &chart, teacher, budget, spent: 0.0, tests: 0, failure: None };
        let mut walker = Walker::new(&chart);

        let examples = || self.hints.examples.iter();
        pass.run(examples().cloned(), f64::INFINITY)?;
        pass.run(examples().flat_map(|word| around(&chart, word)), AROUND_EXAMPLES)?;
        pass.run(repeat_with(|| walker.walk(&self.hints, &mut self.rng)), QUICK_WALKS)?;
        if pass.failure.is_none() {
            let cycles = pump::cycles(&chart.machine, walker.reach());
            // Some commands work only once, and a walk seldom repeats itself.
            pass.run(
                cycles[0]
                    .iter()
                    .filter(|cycle| cycle.is_loop())
                    .map(|cycle| cycle.pumped(&chart, 0, 3)),
                REPEATS,
            )?;
            pass.run(repeat_with(|| walker.walk(&self.hints, &mut self.rng)), FIRST_WALKS)?;
            self.pump(cycles, &mut walker, &mut pass)?;
        }
        let extra_states = pass.run_complete_suite()?;
        pass.run(repeat_with(|| walker.walk(&self.hints, &mut self.rng)), 1.0 - pass.spent)?;

        if let Some(word) = pass.failure {
            self.hints.counterexamples.push(word.clone());
            return Ok(Verdict::Counterexample(word));
        }
        let statement =
            format!("{}, and {} beyond", wp::guarantee(extra_states), counted(pass.tests, "test"));
        let stateless = "the model has one state: no input ever changed a later output. If the system \
            should remember something, check its replies with `surmise query`, or add `[examples] words`";
        let warnings = Vec::from_iter((chart.machine.state_count() == 1).then(|| stateless.into()));
        Ok(Verdict::Passed { statement, warnings })
    }
}

/// The identifiers and every input after each prefix of an example, longest first.
fn around<'a>(chart: &'a Chart, example: &'a Word) -> impl Iterator<Item = Word> {
    let prefixes = (1..=example.len()).rev().map(|length| &example[..length]);
    prefixes.flat_map(|prefix| {
        let steps = chart.machine.inputs().map(move |input| [prefix, &[input]].concat());
        chart.identified(prefix.to_vec()).chain(steps)
    })
}

/// One hypothesis's tests. Once one has failed, no more are run.
struct Pass<'a> {
    chart: &'a Chart,
    teacher: &'a mut dyn Teacher,
    budget: f64,
    /// As a share of the budget.
    spent: f64,
    /// Those outside the complete suite.
    tests: usize,
    failure: Option<Word>,
}

impl Pass<'_> {
    /// Runs tests until they end or have cost this share of the budget.
    fn run(&mut self, mut tests: impl Iterator<Item = Word>, share: f64) -> Result<()> {
        if self.failure.is_none() {
            let end = self.spent + share;
            let affordable = from_fn(|| {
                let word = (self.spent < end).then(|| tests.next())??;
                self.spent += (word.len() + 1) as f64 / self.budget;
                self.tests += 1;
                Some(word)
            });
            self.failure = first_failure(&self.chart.machine, affordable, self.teacher)?;
        }
        Ok(())
    }

    /// Runs Wp for no extra state whatever it costs, since that catches any one changed transition,
    /// and then for as many as the budget allows. Returns their number.
    fn run_complete_suite(&mut self) -> Result<usize> {
        let (chart, tests, start) = (self.chart, self.tests, self.spent);
        let mut extra_states = 0;
        loop {
            let before = self.spent;
            self.run(wp::layer(chart, extra_states), f64::INFINITY)?;
            let next_layer = (self.spent - before) * chart.machine.input_count() as f64;
            let affordable = self.spent - start + next_layer <= EXTRA_STATES;
            if self.failure.is_some() || !affordable || extra_states == MAX_EXTRA_STATES {
                self.tests = tests;
                return Ok(extra_states);
            }
            extra_states += 1;
        }
    }
}
