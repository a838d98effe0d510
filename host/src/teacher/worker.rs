//! One copy of the system: it runs a word, and starts again if the system dies.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use surmise_sdk::{Error, ErrorKind, Exchange, Letter, Oracle, Output, Query, Result, Session};

use super::counts::{Cost, Counts};
use super::journal::{Journal, Record};
use super::symbols::Symbols;
use crate::control::Control;
use crate::secrets;

/// The pause before each new try of a word whose session was lost. A crash needs none; the later
/// ones outlast a short outage.
const PAUSES_MS: [u64; 5] = [0, 100, 400, 1500, 4000];
const MAX_ATTEMPTS: usize = PAUSES_MS.len() + 1;
const CANCEL_CHECK: Duration = Duration::from_millis(20);

/// What all workers share while a batch runs.
pub(super) struct Bench<'a> {
    pub oracle: &'a dyn Oracle,
    pub symbols: &'a Symbols,
    pub counts: &'a Counts,
    pub control: &'a Control,
    pub journal: Option<&'a Journal>,
    /// Whether the system has answered any query. Until then it is broken, and waiting will not help.
    pub has_answered: &'a AtomicBool,
}

/// The outputs of one run, from its reset on.
#[derive(Default)]
pub(super) struct Run {
    /// `UNKNOWN` stands for each novelty until the teacher has interned it, which it does in batch order.
    pub outputs: Vec<Output>,
    /// How many of them an earlier query had already brought.
    pub kept: usize,
    /// How many of them the cache has had from this same run, and so must not count as a second opinion.
    pub repeated: usize,
    pub novelties: Vec<Novelty>,
}

/// An output that has no handle yet.
pub(super) struct Novelty {
    pub position: usize,
    pub name: String,
    pub exchange: Option<Exchange>,
}

impl Run {
    pub(super) fn push(
        &mut self,
        name: &str,
        symbols: &Symbols,
        exchange: impl FnOnce() -> Option<Exchange>,
    ) -> Output {
        let output = symbols.output(name).unwrap_or_else(|| {
            self.novelties.push(Novelty {
                position: self.outputs.len(),
                name: name.into(),
                exchange: exchange(),
            });
            Output::UNKNOWN
        });
        self.outputs.push(output);
        output
    }

    fn names<'a>(&'a self, symbols: &'a Symbols) -> Vec<&'a str> {
        let mut novelties = self.novelties.iter().map(|novelty| novelty.name.as_str());
        let name = |&output: &Output| {
            if output == Output::UNKNOWN {
                novelties.next().unwrap_or_default()
            } else {
                symbols.output_name(output)
            }
        };
        self.outputs.iter().map(name).collect()
    }
}

/// Where a Mealy system's latest run stands.
#[derive(Default)]
pub(super) struct Place {
    pub word: Vec<Letter>,
    pub outputs: Vec<Output>,
    /// Whether the journal gave the run, so that the session itself stands elsewhere.
    pub replayed: bool,
}

pub(super) struct Worker {
    number: usize,
    session: Option<Box<dyn Session>>,
    /// An empty word means that no run can be continued.
    pub place: Place,
}

impl Worker {
    pub(super) fn new(number: usize) -> Self {
        Self { number, session: None, place: Place::default() }
    }

    /// Whether `word` goes on from where this worker stands.
    pub(super) fn leads_to(&self, word: &[Letter]) -> bool {
        !self.place.word.is_empty()
            && word.len() > self.place.word.len()
            && word.starts_with(&self.place.word)
    }

    /// Runs the query, from this worker's place if `goes_on`, and journals the answer.
    pub(super) fn run(
        &mut self,
        query: &Query<'_>,
        goes_on: bool,
        bench: &Bench<'_>,
    ) -> Result<Run> {
        let mut goes_on = goes_on && !self.place.replayed;
        for attempt in 1.. {
            bench.control.check()?;
            let mut cost = Cost::default();
            let result = self.attempt(query, goes_on, bench, &mut cost);
            bench.counts.add(cost);
            match result {
                Err(error) if error.kind() == ErrorKind::Lost && attempt < MAX_ATTEMPTS => {
                    tracing::debug!(worker = self.number, cause = error.message(), "session lost");
                    bench.counts.restarts.fetch_add(1, Relaxed);
                    (self.session, goes_on) = (None, false);
                    if bench.has_answered.load(Relaxed) {
                        pause(Duration::from_millis(PAUSES_MS[attempt - 1]), bench.control)?;
                    }
                }
                Err(error) => return Err(blame(error, query, bench)),
                Ok(run) => {
                    bench.has_answered.store(true, Relaxed);
                    if let Some(journal) = bench.journal {
                        let word = bench
                            .symbols
                            .algebra()
                            .map_or_else(|| &query.word[..run.outputs.len()], |_| query.word);
                        let answer = bench.symbols.algebra().map_or_else(
                            || run.names(bench.symbols).into(),
                            |_| bench.symbols.answer_to_json(&run.outputs),
                        );
                        let word = bench.symbols.word_to_json(word);
                        journal.append(&Record { word, answer, kept: run.kept })?;
                    }
                    return Ok(run);
                }
            }
        }
        unreachable!("the last attempt returns")
    }

    fn attempt(
        &mut self,
        query: &Query<'_>,
        goes_on: bool,
        bench: &Bench<'_>,
        cost: &mut Cost,
    ) -> Result<Run> {
        let session = match &mut self.session {
            Some(session) => session,
            closed => closed.insert(bench.oracle.open(self.number)?),
        };
        if bench.symbols.algebra().is_some() {
            *cost = Cost { queries: 1, symbols: query.word.len() as u64 };
            let accepted = session.accepts(&bench.symbols.word_to_json(query.word))?;
            return Ok(Run { outputs: vec![accepted.into()], ..Run::default() });
        }
        let mut run = Run { outputs: Vec::with_capacity(query.word.len()), ..Run::default() };
        if goes_on {
            run.outputs.extend(&self.place.outputs);
            (run.kept, run.repeated) = (run.outputs.len(), run.outputs.len());
        } else {
            cost.queries = 1;
            session.reset()?;
        }
        let (first_expected, redacting) = (query.word.len() - query.expected.len(), secrets::any());
        for (position, &input) in query.word.iter().enumerate().skip(run.kept) {
            cost.symbols += 1;
            let name = session.step(bench.symbols.sent(input))?;
            let name = if redacting { secrets::redact(&name) } else { name };
            let output = run.push(&name, bench.symbols, || session.last_exchange());
            if position >= first_expected
                && (output == Output::UNKNOWN
                    || output != query.expected[position - first_expected])
            {
                break;
            }
        }
        Ok(run)
    }
}

fn pause(length: Duration, control: &Control) -> Result<()> {
    let start = Instant::now();
    while start.elapsed() < length {
        std::thread::sleep(CANCEL_CHECK);
        control.check()?;
    }
    Ok(())
}

fn blame(error: Error, query: &Query<'_>, bench: &Bench<'_>) -> Error {
    // Whatever stops the run, such as a scheduler's SIGTERM, may have ended the system too.
    if let Err(stopped) = bench.control.check() {
        return stopped;
    }
    match error.kind() {
        ErrorKind::Lost => {
            let word = bench.symbols.word_to_json(query.word);
            let failure = Error::failed(format!(
                "the system was lost {MAX_ATTEMPTS} times in a row on {word}: {}",
                error.message()
            ));
            error.help().into_iter().fold(failure, Error::with_help)
        }
        ErrorKind::Revised => Error::failed(error.message()),
        _ => error,
    }
}
