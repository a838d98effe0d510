//! The miner: its options, and the way from an algebra's words to listed letters and back.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::{
    Alphabet, Automaton, Context, DynAlgebra, Error, Kind, Letter, Miner, Output, Query, Result,
    Task, Word,
};

use crate::cutting::Cutter;
use crate::guards::Letters;
use crate::sample::{Answers, Log};
use crate::strategy::Strategy;
use crate::tuning::TUNING;

/// States times letters. Each takes about 50 bytes.
const MAX_CELLS: usize = 10_000_000;
/// Of an alphabet that cannot be cut into ranges.
const MAX_LETTERS: usize = 10_000;

/// Merges the states of the log's prefix tree by their evidence, and then searches for a machine that describes
/// the log more briefly.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// How long to search beyond the greedy machine, as a multiple of the usual. With 0 that one is kept.
    #[schemars(range(min = 0, max = 1_000_000))]
    effort: f64,
    /// The least share of answers that are taken to be garbled, and may be outvoted. It is raised to what
    /// the log's contradictions show, so with 0 a log that has none is reproduced exactly. Default: 0, unless the
    /// log hardly repeats itself and scattered errors explain it far better.
    #[schemars(range(min = 0, max = 0.5))]
    noise: Option<f32>,
    /// A log that needs more states than this is refused.
    #[schemars(range(min = 1))]
    max_states: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { effort: 1.0, noise: None, max_states: 2_000 }
    }
}

pub(crate) struct StateMerging {
    options: Options,
    task: Task,
    context: Context,
}

impl Miner for StateMerging {
    fn mine(&mut self, traces: &[Query<'_>]) -> Result<Automaton> {
        match &self.task.alphabet {
            &Alphabet::Inputs(letters) => {
                let log = Log { traces, letters, answers: Answers::EachStep };
                let machine =
                    self.strategy(letters).learn(log)?.ok_or_else(|| self.too_big(letters))?;
                machine.to_mealy().map(Automaton::Mealy)
            }
            Alphabet::Symbolic(algebra) => self.mine_words(algebra, traces),
        }
    }
}

impl StateMerging {
    pub(crate) fn new(options: Options, task: &Task, context: &Context) -> Result<Self> {
        Ok(Self { options, task: task.clone(), context: context.clone() })
    }

    fn most_states(&self, letters: usize) -> usize {
        self.options.max_states.min(MAX_CELLS / (letters + 1))
    }

    fn too_big(&self, letters: usize) -> Error {
        let most = self.most_states(letters);
        let raise =
            if most == self.options.max_states { ", or raise `miner.max_states`" } else { "" };
        Error::invalid(format!("the log needs more than {most} states, which is the limit")).with_help(format!(
            "if its answers hold counts, ids or times, map them to constants with `log.rules`; if some are garbled, or its traces are few and long, set `miner.noise` to get a rougher model{raise}"
        ))
    }

    fn strategy(&self, letters: usize) -> Strategy<'_> {
        let Options { effort, noise, .. } = self.options;
        Strategy { context: &self.context, effort, noise, most_states: self.most_states(letters) }
    }

    /// Tries the letters one by one, and in ranges, and keeps the smaller machine.
    fn mine_words(&self, algebra: &DynAlgebra, traces: &[Query<'_>]) -> Result<Automaton> {
        let letters = Letters::new(algebra, traces);
        let count = letters.all.len();
        let ranks = FxHashMap::from_iter(letters.all.iter().zip((0..).map(Letter)));
        let ranked =
            Vec::from_iter(traces.iter().map(|it| it.word.iter().map(|it| ranks[it]).collect()));
        let answers = Answers::WholeWord { background: self.background(traces) };
        let learn = |words: &[Word], letters| {
            self.strategy(letters).learn(Log {
                traces: &Log::with_words(traces, words),
                letters,
                answers,
            })
        };

        let mut best = None;
        if letters.is_ordered && count > 2 {
            let ranked = Log::with_words(traces, &ranked);
            let classes = Cutter { strategy: self.strategy(TUNING.most_cuts), answers }
                .classes(&ranked, count)?;
            if count > TUNING.most_single_letters || classes.tell_labels_apart() {
                let machine = learn(&classes.words(), classes.ranges().len())?;
                best = machine.map(|it| (it.size + classes.size(), it, classes.ranges()));
            }
        } else if count > MAX_LETTERS {
            return Err(Error::invalid(format!(
                "the log has {count} different letters, and for an algebra without an order the limit is {MAX_LETTERS}"
            )));
        }
        if (!letters.is_ordered || count <= TUNING.most_single_letters)
            && let Some(machine) = learn(&ranked, count)?
            && best.as_ref().is_none_or(|(size, ..)| machine.size < *size)
        {
            best = Some((
                machine.size,
                machine,
                (0..count).map(|letter| letter..letter + 1).collect(),
            ));
        }
        let (_, machine, classes) =
            best.ok_or_else(|| self.too_big(count.min(TUNING.most_single_letters)))?;
        letters.widen(&machine, &classes).map(Automaton::Labeller)
    }

    /// Rejection, or else the commonest label.
    fn background(&self, traces: &[Query<'_>]) -> Output {
        let mut labels = Vec::from_iter(traces.iter().map(|trace| trace.expected[0]));
        labels.sort_unstable();
        let commonest = labels.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        commonest
            .filter(|_| self.task.kind() == Kind::Labeller)
            .map_or(Output::REJECT, |run| run[0])
    }
}
