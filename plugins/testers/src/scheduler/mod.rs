//! `explore`'s one scheduler. It interleaves named generators of tests, gives more to those that have
//! been finding things, and stops once a hypothesis has survived long enough.
//!
//! Invariant: short of a time limit, what it asks depends only on the seed and the answers. It keeps
//! its own account of cost, so neither the cache nor the votes on a flaky system change its course.

mod generator;
mod ledger;
#[cfg(test)]
mod tests;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use surmise_sdk::{Output, Query, Result, Task, Teacher, Word};

pub(crate) use self::generator::Generator;
use self::ledger::Ledger;
use crate::counted;

/// What the user allows.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub effort: f64,
    /// For each hypothesis.
    pub time: Option<Duration>,
    pub word_length: Option<usize>,
}

impl Allowance {
    /// For a tester that has no options for it.
    pub(crate) fn usual(task: &Task) -> Self {
        Self { effort: 1.0, time: None, word_length: task.word_length }
    }
}

/// What a test costs.
#[derive(Clone, Copy)]
pub(crate) enum Price {
    /// A reset and each input.
    Steps,
    /// One query, however long.
    Word,
}

/// A hypothesis passes once it has survived new tests that cost `floor`, and `growth` times what
/// all earlier testing cost: a system that hid one fault for long may hide another for longer.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    pub floor: f64,
    pub growth: f64,
}

pub(crate) enum Outcome {
    Refuted(Word),
    Survived(Coverage),
}

/// What a hypothesis has survived.
pub(crate) struct Coverage {
    /// Those that no earlier hypothesis was put to.
    pub tests: usize,
    /// The generators whose every test was passed, none being too long to ask.
    finished: Vec<&'static str>,
    /// The generators of which a test was cut or left out.
    abridged: Vec<&'static str>,
    /// If time ran out: the limit, and the share of the usual patience that it left room for.
    cut_short: Option<(Duration, f64)>,
}

impl Coverage {
    pub(crate) fn finished(&self, generator: &str) -> bool {
        self.finished.contains(&generator)
    }

    /// Whether every test that the generator has made so far was passed as it was made.
    pub(crate) fn is_whole(&self, generator: &str) -> bool {
        !self.abridged.contains(&generator)
    }

    /// The tests, as in `5,000 tests` or `80 words in the 60 s allowed`.
    pub(crate) fn extent(&self, noun: &str) -> String {
        let tests = counted(self.tests, noun);
        match self.cut_short {
            Some((time, _)) => format!("{tests} in the {} s allowed", time.as_secs_f64()),
            None => tests,
        }
    }

    /// A warning, if time ran out before half of the testing was done.
    pub(crate) fn warning(&self) -> Option<String> {
        let (_, share) = self.cut_short.filter(|&(_, share)| share < 0.5)?;
        Some(format!(
            "the evidence is thin: `seconds` left time for only {}% of the usual testing. \
             Allow more `seconds` or `workers`, or give `[examples]`",
            (share * 100.0) as u32
        ))
    }
}

/// A test on its way to the teacher.
struct Test {
    generator: usize,
    word: Word,
    expected: Vec<Output>,
    fingerprint: u64,
}

/// The testing of one hypothesis, which goes on if the host asks again after a pass.
struct Spell {
    started: Instant,
    cost: f64,
    tests: usize,
}

pub(crate) struct Scheduler {
    allowance: Allowance,
    price: Price,
    ledger: Ledger,
    /// The fingerprints of words with their answers. A hypothesis that agrees need not be asked again.
    passed: FxHashSet<u64>,
    /// What testing had cost when it last found something.
    cost_of_findings: f64,
    spell: Option<Spell>,
}

impl Scheduler {
    pub(crate) fn new(allowance: Allowance, price: Price) -> Self {
        let (ledger, passed) = Default::default();
        Self { allowance, price, ledger, passed, cost_of_findings: 0.0, spell: None }
    }

    pub(crate) fn effort(&self) -> f64 {
        self.allowance.effort
    }

    /// What the next hypothesis must survive.
    pub(crate) fn budget(&self, patience: Patience) -> f64 {
        self.effort() * (patience.floor + patience.growth * self.cost_of_findings)
    }

    /// Tests the hypothesis that answers as `expected` does.
    pub(crate) fn run(
        &mut self,
        mut generators: Vec<Generator<'_>>,
        patience: Patience,
        expected: impl Fn(&Word) -> Vec<Output>,
        teacher: &mut dyn Teacher,
    ) -> Result<Outcome> {
        let mut spell = self.spell.take().unwrap_or_else(|| Spell {
            started: Instant::now(),
            cost: 0.0,
            tests: 0,
        });
        let patience = self.budget(patience);
        let start = spell.cost;
        self.ledger.enrol(&mut generators);
        let mut rounds = self.batch_sizes(teacher.workers().max(1));
        loop {
            let size = rounds.next().unwrap_or(1);
            let (mut batch, mut planned) = (Vec::new(), spell.cost);
            while batch.len() < size && self.has_time(&spell, 0.0) {
                let Some(index) = self.ledger.next(&generators, (planned - start) / patience)
                else {
                    break;
                };
                if let Some(test) = self.draw(index, &mut generators[index], &spell, &expected) {
                    planned += self.price_of(&test.word);
                    self.ledger.charge(&generators[index], self.price_of(&test.word));
                    batch.push(test);
                }
            }
            if batch.is_empty() {
                let coverage = self.coverage(&generators, &spell, (spell.cost - start) / patience);
                self.spell = Some(spell);
                return Ok(Outcome::Survived(coverage));
            }
            if let Some((index, word)) = self.put(&batch, &mut spell, teacher)? {
                let generator = generators[index].name;
                tracing::debug!(generator, tests = spell.tests, cost = spell.cost, "found");
                self.ledger.credit(&generators[index], spell.cost);
                self.cost_of_findings += spell.cost;
                return Ok(Outcome::Refuted(word));
            }
        }
    }

    /// Batches start small because most hypotheses fail early, and grow so that workers seldom wait.
    /// Against the clock they stay small, since a batch cannot be stopped.
    fn batch_sizes(&self, workers: usize) -> impl Iterator<Item = usize> + use<> {
        let (first, most) = match self.allowance.time {
            None if workers > 1 => (2 * workers, 128 * workers),
            _ => (workers, workers),
        };
        std::iter::successors(Some(first), move |size| Some(most.min(size * 2)))
    }

    fn price_of(&self, word: &Word) -> f64 {
        match self.price {
            Price::Steps => (word.len() + 1) as f64,
            Price::Word => 1.0,
        }
    }

    /// Whether a test of this price would end in time, at the pace so far.
    fn has_time(&self, spell: &Spell, price: f64) -> bool {
        let pace = if spell.cost > 0.0 { price / spell.cost } else { 0.0 };
        self.allowance.time.is_none_or(|time| spell.started.elapsed().mul_f64(1.0 + pace) < time)
    }

    /// The generator's next test, unless it has none, or that one cannot or need not be asked.
    fn draw(
        &mut self,
        index: usize,
        generator: &mut Generator<'_>,
        spell: &Spell,
        expected: impl Fn(&Word) -> Vec<Output>,
    ) -> Option<Test> {
        let mut word = generator.draw()?;
        if let Some(limit) = self.allowance.word_length.filter(|&limit| word.len() > limit) {
            generator.is_whole = false;
            match self.price {
                Price::Steps => word.truncate(limit),
                Price::Word => return None,
            }
        }
        // The pace of the first few tests says little: they may include starting the system.
        if spell.tests >= 20 && !self.has_time(spell, self.price_of(&word)) {
            generator.is_whole = false;
            return None;
        }
        let expected = expected(&word);
        let mut hasher = DefaultHasher::new();
        (&word, &expected).hash(&mut hasher);
        let fingerprint = hasher.finish();
        self.passed.insert(fingerprint).then(|| {
            generator.drew_a_new_test();
            Test { generator: index, word, expected, fingerprint }
        })
    }

    /// Runs a batch. If a test fails, returns its generator and the counterexample.
    fn put(
        &mut self,
        batch: &[Test],
        spell: &mut Spell,
        teacher: &mut dyn Teacher,
    ) -> Result<Option<(usize, Word)>> {
        let queries: Vec<_> =
            batch.iter().map(|test| Query { word: &test.word, expected: &test.expected }).collect();
        let failure = teacher.test(&queries)?;
        let failed = failure.as_ref().map(|word| {
            let shows = |test: &Test| match self.price {
                Price::Steps => test.word.starts_with(word),
                Price::Word => test.word == *word,
            };
            batch.iter().position(shows).unwrap_or(0)
        });
        let (passed, rest) = batch.split_at(failed.unwrap_or(batch.len()));
        for test in rest {
            self.passed.remove(&test.fingerprint);
        }
        spell.tests += passed.len();
        let words = passed.iter().map(|test| &test.word).chain(&failure);
        spell.cost += words.map(|word| self.price_of(word)).sum::<f64>();
        Ok(rest.first().map(|test| test.generator).zip(failure))
    }

    fn coverage(&self, generators: &[Generator<'_>], spell: &Spell, share: f64) -> Coverage {
        let finished = generators.iter().filter(|it| it.is_spent() && it.is_whole);
        // A raised `effort` is how one asks for all of the time, so falling short of it is no fault.
        let share = share * self.effort().max(1.0);
        let is_late = !self.has_time(spell, spell.cost / 20.0);
        Coverage {
            tests: spell.tests,
            finished: finished.map(|generator| generator.name).collect(),
            abridged: generators.iter().filter(|it| !it.is_whole).map(|it| it.name).collect(),
            cut_short: self.allowance.time.filter(|_| is_late).map(|time| (time, share)),
        }
    }
}
