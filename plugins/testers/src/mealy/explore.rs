//! `explore`: the user's examples, weighted walks, pumped cycles and a complete suite, on one budget.
//!
//! The budget is in resets and inputs, and counts a test whether or not the cache answers it.

use rand::seq::SliceRandom;
use surmise_sdk::{Context, Hypothesis, Result, Rng, Task, Teacher, Tester, Verdict, Word};

use super::chart::Chart;
use super::walk::{Hints, Walker};
use super::{counted, first_failure, pump, wp};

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

    fn budget(&self, chart: &Chart) -> usize {
        (self.effort
            * (tune!("BASE", 60000) + tune!("PER", 100) * chart.machine.table().len() as f64))
            as usize
    }
}

impl Tester for Explore {
    fn test(&mut self, hypothesis: &Hypothesis, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let chart = Chart::new(hypothesis)?;
        let budget = self.budget(&chart);
        let mut pass = Pass { chart: &chart, teacher, spent: 0, tests: 0, failure: None };
        let mut walker = Walker::new(&chart);
        let Self { hints, rng, effort } = self;

        pass.run(hints.examples.iter().flat_map(|example| around(&chart, example)), usize::MAX)?;
        pass.run(
            std::iter::repeat_with(|| walker.walk(hints, rng)),
            (budget as f64 * tune!("FIRST", 0.1)) as usize,
        )?;
        if pass.failure.is_none() {
            let [mut kinds, mut others] = pump::cycles(&chart.machine, walker.reach());
            kinds.shuffle(rng);
            others.shuffle(rng);
            let short = tune!("SHORT", 12) as usize;
            pass.run(
                kinds.iter().chain(&others).map(|cycle| cycle.pumped(&chart, short)),
                (budget as f64 * tune!("PUMP", 0.08)) as usize,
            )?;
            let long = (tune!("LONG", 130) * *effort) as usize;
            pass.run(
                kinds.iter().map(|cycle| cycle.pumped(&chart, long / cycle.len())),
                (budget as f64 * tune!("PUMPL", 0.08)) as usize,
            )?;
        }
        let before = pass.tests;
        pass.run(wp::layer(&chart, 0), usize::MAX)?;
        let complete = pass.tests - before;
        pass.run(
            std::iter::repeat_with(|| walker.walk(hints, rng)),
            budget.saturating_sub(pass.spent),
        )?;

        Ok(match pass.failure {
            Some(word) => {
                hints.counterexamples.push(word.clone());
                Verdict::Counterexample(word)
            }
            None => Verdict::Passed {
                statement: format!(
                    "{}, and {}",
                    wp::guarantee(0),
                    counted(pass.tests - complete, "more test")
                ),
                warnings: Vec::new(),
            },
        })
    }
}

/// An example itself, and then every input after each of its prefixes.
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
    spent: usize,
    tests: usize,
    failure: Option<Word>,
}

impl Pass<'_> {
    /// Runs tests until they end or have cost `allowance`.
    fn run(&mut self, mut tests: impl Iterator<Item = Word>, allowance: usize) -> Result<()> {
        if self.failure.is_none() {
            let end = self.spent.saturating_add(allowance);
            let affordable = std::iter::from_fn(|| {
                let word = (self.spent < end).then(|| tests.next())??;
                self.spent += word.len() + 1;
                self.tests += 1;
                Some(word)
            });
            self.failure = first_failure(&self.chart.machine, affordable, self.teacher)?;
        }
        Ok(())
    }
}
