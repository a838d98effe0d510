//! The testers `exact`, `wp`, `random-wp` and `explore`, each for every kind of machine.

mod acceptor;
mod guarded;
mod mealy;
mod notable;
mod scheduler;
mod suite;
mod unicode;

use std::num::NonZeroU64;
use std::time::Duration;

use rand::RngExt;
use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::{Alphabet, Context, Error, Kind, Pick, Plugin, Result, Rng, Task, Tester};

use self::guarded::Guarded;
use self::scheduler::Allowance;

const KINDS: [Kind; 4] = [Kind::Mealy, Kind::SymbolicMealy, Kind::Acceptor, Kind::Labeller];

/// The plugin that offers the four testers.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .tester("exact", Exact::build)
        .supporting(&KINDS)
        .tester("wp", Wp::build)
        .supporting(&KINDS)
        .tester("random-wp", RandomWp::build)
        .supporting(&KINDS)
        .tester("explore", Explore::build)
        .supporting(&KINDS)
}

/// Compares the hypothesis with a white box's own model, and returns a shortest counterexample.
/// It asks the system nothing, and its pass is a proof.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Exact {
    /// Which letter of each guard a counterexample uses.
    witness: Witness,
}

#[derive(Clone, Copy, Default, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Witness {
    /// The least letter.
    #[default]
    Least,
    /// A letter drawn from the seed.
    Random,
    /// The greatest letter.
    Greatest,
}

impl Witness {
    fn pick(self, rng: &mut Rng) -> Pick {
        match self {
            Self::Least => Pick::Least,
            Self::Random => Pick::Random(rng.random()),
            Self::Greatest => Pick::Greatest,
        }
    }
}

impl Exact {
    fn build(self, task: &Task, context: &Context) -> Result<Box<dyn Tester>> {
        match task.alphabet {
            _ if let Some(inputs) = task.arguments.clone() => Ok(Box::new(guarded::Exact {
                inputs,
                witness: self.witness,
                rng: context.rng(),
                model: None,
            })),
            Alphabet::Inputs(_) => Ok(Box::new(mealy::Exact::default())),
            Alphabet::Symbolic(_) => acceptor::exact(self.witness, task, context),
        }
    }
}

/// Runs the Wp method's complete test suite. A pass shows that the hypothesis is right, unless the
/// system has more than `extra_states` states beyond it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Wp {
    /// How many more states than the hypothesis the system may have. Each one multiplies the number
    /// of tests by the number of inputs.
    #[serde(default = "Wp::default_extra_states")]
    #[schemars(range(max = Wp::MAX_EXTRA_STATES))]
    extra_states: usize,
}

impl Wp {
    const MAX_EXTRA_STATES: usize = 64;

    fn default_extra_states() -> usize {
        2
    }

    fn build(self, task: &Task, context: &Context) -> Result<Box<dyn Tester>> {
        let Self { extra_states } = self;
        if extra_states > Self::MAX_EXTRA_STATES {
            let message = format!("it must be at most {}", Self::MAX_EXTRA_STATES);
            return Err(Error::invalid(message).at("extra_states"));
        }
        match task.alphabet {
            Alphabet::Inputs(_) => Ok(stepwise(Allowance::usual(task), task, context, |_, _| {
                mealy::Wp { extra_states, word_length: task.word_length }
            })),
            Alphabet::Symbolic(_) => acceptor::wp(extra_states, task, context),
        }
    }
}

/// Runs random tests: a word to a random state, 11 random inputs on average, and a word that
/// identifies the state reached.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RandomWp {
    /// How many tests a hypothesis must pass.
    #[serde(default = "RandomWp::default_tests")]
    tests: NonZeroU64,
}

impl RandomWp {
    fn default_tests() -> NonZeroU64 {
        const { NonZeroU64::new(10_000).unwrap() }
    }

    fn build(self, task: &Task, context: &Context) -> Result<Box<dyn Tester>> {
        let tests = usize::try_from(self.tests.get()).unwrap_or(usize::MAX);
        match task.alphabet {
            Alphabet::Inputs(_) => Ok(stepwise(Allowance::usual(task), task, context, |_, _| {
                mealy::RandomWp { tests, rng: context.rng() }
            })),
            Alphabet::Symbolic(_) => acceptor::random_wp(tests, task, context),
        }
    }
}

/// Tests a black box where faults tend to hide: around your `[examples]` and earlier counterexamples,
/// on repeated inputs, on every transition, and on random walks that avoid dead ends.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Explore {
    /// Multiplies the testing that a hypothesis must survive, which grows with its size and with what
    /// earlier faults cost to find. Raise it for more confidence, or lower it for a slow system.
    #[serde(default = "Explore::default_effort")]
    #[schemars(extend("exclusiveMinimum" = 0), range(max = Explore::MAX_EFFORT))]
    effort: f64,
    /// Tests each hypothesis for at most this long, then passes it and says what was covered.
    #[schemars(extend("exclusiveMinimum" = 0))]
    seconds: Option<f64>,
}

impl Explore {
    const MAX_EFFORT: f64 = 1e6;

    fn default_effort() -> f64 {
        1.0
    }

    fn build(self, task: &Task, context: &Context) -> Result<Box<dyn Tester>> {
        let Self { effort, seconds } = self;
        if !(effort > 0.0 && effort <= Self::MAX_EFFORT) {
            let message = format!("it must be above 0 and at most {}", Self::MAX_EFFORT);
            return Err(Error::invalid(message).at("effort"));
        }
        if seconds.is_some_and(|seconds| seconds.is_nan() || seconds <= 0.0) {
            return Err(Error::invalid("it must be above 0").at("seconds"));
        }
        // A time too long to count is no limit.
        let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let allowance = Allowance { effort, time, word_length: task.word_length };
        match task.alphabet {
            Alphabet::Inputs(_) => Ok(stepwise(allowance, task, context, |allowance, task| {
                mealy::Explore::new(allowance, task, context)
            })),
            Alphabet::Symbolic(_) => acceptor::explore(allowance, task, context),
        }
    }
}

/// The tester that `plain` builds, after tests of the guards if inputs have arguments. The two share the time.
fn stepwise<T: Tester + 'static>(
    allowance: Allowance,
    task: &Task,
    context: &Context,
    plain: impl FnOnce(Allowance, &Task) -> T,
) -> Box<dyn Tester> {
    let Some(inputs) = &task.arguments else { return Box::new(plain(allowance, task)) };
    let half = Allowance { time: allowance.time.map(|time| time / 2), ..allowance };
    Box::new(Guarded::new(inputs, half, (task, context), |task| Box::new(plain(half, task))))
}

/// A count with its noun, as in `1 test` and `2 tests`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
