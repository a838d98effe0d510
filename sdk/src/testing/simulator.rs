//! A teacher over a known automaton, which counts as the host's does with one worker.

use rustc_hash::FxHashMap;
use surmise_automata::symbolic_mealy::Inputs;
use surmise_automata::{Labeller, Letter, Mealy, Output, Sfa, SymbolicMealy, Word};

use crate::{DynAlgebra, Error, Guard, Query, Result, Teacher};

enum Target {
    Mealy(Mealy),
    SymbolicMealy(SymbolicMealy<Guard>, Inputs<DynAlgebra>),
    /// An acceptor is one too, whose labels are its verdicts.
    Labeller(Labeller<Guard>, DynAlgebra),
}

impl Target {
    fn answers_words(&self) -> bool {
        matches!(self, Self::Labeller(..))
    }

    fn answer(&self, word: &[Letter]) -> Vec<Output> {
        match self {
            Self::Mealy(machine) => machine.run(word),
            Self::SymbolicMealy(machine, inputs) => machine.run(inputs, word),
            Self::Labeller(labeller, algebra) => vec![labeller.label(algebra, word)],
        }
    }
}

/// A [`Teacher`] that simulates an automaton behind a cache, and counts what a real system would see.
pub struct Simulator {
    target: Target,
    /// The prefix tree of a Mealy system's runs: the child of each node by letter. The root is 0.
    children: FxHashMap<(u32, Letter), u32>,
    verdicts: FxHashMap<Word, Output>,
    /// The word that the system last ran, which the next may extend without a reset.
    place: Option<Word>,
    queries: u64,
    symbols: u64,
    limit: u64,
}

impl Simulator {
    /// Simulates a Mealy machine.
    pub fn mealy(machine: Mealy) -> Self {
        Self::new(Target::Mealy(machine))
    }

    /// Simulates an acceptor.
    pub fn sfa(sfa: Sfa<Guard>, algebra: DynAlgebra) -> Self {
        Self::labeller(sfa.into(), algebra)
    }

    /// Simulates a labeller. A learner's [`Task`](crate::Task) for it has `has_labels` set.
    pub fn labeller(labeller: Labeller<Guard>, algebra: DynAlgebra) -> Self {
        Self::new(Target::Labeller(labeller, algebra))
    }

    /// Simulates a Mealy machine with arguments. A learner's [`Task`](crate::Task) for it has these `inputs`
    /// as its `arguments`.
    pub fn symbolic_mealy(machine: SymbolicMealy<Guard>, inputs: Inputs<DynAlgebra>) -> Self {
        Self::new(Target::SymbolicMealy(machine, inputs))
    }

    fn new(target: Target) -> Self {
        Self {
            target,
            children: FxHashMap::default(),
            verdicts: FxHashMap::default(),
            place: None,
            queries: 0,
            symbols: 0,
            limit: u64::MAX,
        }
    }

    /// Makes it fail with `Stopped` rather than pass this many queries.
    pub fn with_limit(self, queries: u64) -> Self {
        Self { limit: queries, ..self }
    }

    /// The runs that reached the system.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// The letters sent.
    pub fn symbols(&self) -> u64 {
        self.symbols
    }

    fn count_query(&mut self) -> Result<()> {
        if self.queries == self.limit {
            return Err(Error::stopped(format!("the limit of {} queries was reached", self.limit)));
        }
        self.queries += 1;
        Ok(())
    }

    /// The answer, and whether it differs from what was expected.
    fn answer(&mut self, query: &Query<'_>) -> Result<(Vec<Output>, bool)> {
        let mut outputs = self.target.answer(query.word);
        if self.target.answers_words() {
            let verdict = outputs[0];
            if !self.verdicts.contains_key(query.word) {
                self.count_query()?;
                self.symbols += query.word.len() as u64;
                self.verdicts.insert(query.word.into(), verdict);
            }
            return Ok((outputs, query.expected.iter().any(|&expected| expected != verdict)));
        }
        let start = query.word.len() - query.expected.len();
        let difference = outputs[start..]
            .iter()
            .zip(query.expected)
            .position(|(found, expected)| found != expected);
        outputs.truncate(difference.map_or(outputs.len(), |offset| start + offset + 1));
        let word = &query.word[..outputs.len()];
        if self.known_length(word) < word.len() {
            let kept = self.place.as_ref().filter(|place| word.starts_with(place)).map(Vec::len);
            if kept.is_none() {
                self.count_query()?;
            }
            self.symbols += (word.len() - kept.unwrap_or(0)) as u64;
            self.place = Some(word.into());
            word.iter().fold(0, |node, &letter| {
                let fresh = self.children.len() as u32 + 1;
                *self.children.entry((node, letter)).or_insert(fresh)
            });
        }
        Ok((outputs, difference.is_some()))
    }

    fn known_length(&self, word: &[Letter]) -> usize {
        word.iter()
            .scan(0, |node, &letter| {
                self.children.get(&(*node, letter)).map(|&child| *node = child)
            })
            .count()
    }
}

impl Teacher for Simulator {
    fn ask(&mut self, batch: &[Query<'_>]) -> Result<Vec<Vec<Output>>> {
        batch.iter().map(|query| Ok(self.answer(query)?.0)).collect()
    }

    fn test(&mut self, batch: &[Query<'_>]) -> Result<Option<Word>> {
        for query in batch {
            if let (outputs, true) = self.answer(query)? {
                let length =
                    if self.target.answers_words() { query.word.len() } else { outputs.len() };
                return Ok(Some(query.word[..length].into()));
            }
        }
        Ok(None)
    }

    fn recall(&mut self, word: &[Letter]) -> Result<Vec<Output>> {
        Ok(match self.target.answers_words() {
            true => self.verdicts.get(word).copied().into_iter().collect(),
            false => self.target.answer(&word[..self.known_length(word)]),
        })
    }
}
