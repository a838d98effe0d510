//! `explore` for acceptors.
//!
//! Random words are almost never accepted, so every test stays close to a word that is. The generators
//! start again from the top for each hypothesis, and the scheduler skips what has not changed.

mod bounds;
mod generators;
mod specimens;
mod spread;
mod statement;
mod survey;
mod tuning;

use std::cell::Cell;

use surmise_sdk::{Automaton, Result, Rng, Teacher, Tester, Verdict, Word};

use self::spread::Spread;
use self::statement::Evidence;
use self::survey::Survey;
use self::tuning::TUNING;
use super::chart::Chart;
use super::repertoire::Repertoire;
use super::suffixes::Suffixes;
use crate::scheduler::{Allowance, Outcome, Patience, Price, Scheduler};

pub(super) struct Explore {
    repertoire: Repertoire,
    spread: Spread,
    scheduler: Scheduler,
    rng: Rng,
}

impl Explore {
    pub(super) fn new(repertoire: Repertoire, allowance: Allowance, rng: Rng) -> Self {
        let (spread, scheduler) =
            (Spread::new(&repertoire), Scheduler::new(allowance, Price::Word));
        Self { repertoire, spread, scheduler, rng }
    }
}

impl Tester for Explore {
    fn test_any(&mut self, hypothesis: Automaton, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let Self { repertoire, spread, scheduler, rng } = self;
        let chart = Chart::new(hypothesis, repertoire)?;
        let suffixes = Suffixes::new(&chart);
        let (survey, swept) = (Survey::new(&chart, &suffixes), Cell::new(0));
        let generators = generators::all(&survey, spread, &swept, scheduler.effort(), rng);
        let patience = Patience {
            floor: TUNING.patience + TUNING.patience_per_state * chart.live.len() as f64,
            growth: TUNING.patience_growth,
        };
        let expected = |word: &Word| vec![chart.label_of(word)];
        Ok(match scheduler.run(generators, patience, expected, teacher)? {
            Outcome::Refuted(word) => Verdict::Counterexample(word),
            Outcome::Survived(coverage) => {
                let evidence = Evidence { chart: &chart, coverage, spread, swept: swept.get() };
                Verdict::Passed { statement: evidence.statement(), warnings: evidence.warnings() }
            }
        })
    }
}
