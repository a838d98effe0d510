//! One copy of the system: it runs a word, and starts again if the system dies.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use surmise_sdk::{Error, ErrorKind, Letter, Oracle, Output, Query, Result, Session};

use super::counts::{Cost, Counts};
use super::runner::{Order, Run};
use super::script;
use crate::control::Control;
use crate::machine::{Answers, Symbols};

/// The pause before each new try of a word whose session was lost at the same place. A crash needs
/// none; the later ones outlast a short outage.
const PAUSES_MS: [u64; 5] = [0, 100, 400, 1500, 4000];
const MAX_ATTEMPTS: usize = PAUSES_MS.len() + 1;
const CANCEL_CHECK: Duration = Duration::from_millis(20);

/// What all workers share while a batch runs.
pub(super) struct Bench<'a> {
    pub oracle: &'a dyn Oracle,
    pub symbols: &'a Symbols,
    pub counts: &'a Counts,
    pub control: &'a Control,
    /// Whether the system has answered any query. Until then it is broken, and waiting will not help.
    pub has_answered: &'a AtomicBool,
}

pub(super) struct Worker {
    number: usize,
    session: Option<Box<dyn Session>>,
    /// The most outputs that a finished run has had.
    longest_run: usize,
    /// Whether a word has lost the system and then been answered, so that the word was not the cause.
    has_recovered: bool,
    /// Until its session has declined one.
    plays_scripts: bool,
}

impl Worker {
    pub(super) fn new(number: usize) -> Self {
        Self { number, session: None, longest_run: 0, has_recovered: false, plays_scripts: true }
    }

    /// Runs the order, and tries again while the system is lost. If that keeps happening at one place, the word or an
    /// outage is the cause, and it is an error. If not, the word is just too long to live through.
    pub(super) fn run(&mut self, order: &Order<'_>, bench: &Bench<'_>) -> Result<Run> {
        let (query, mut head_start) = (&order.query, order.head_start());
        let (mut losses, mut furthest) = (FxHashMap::<usize, usize>::default(), Run::default());
        loop {
            bench.control.check()?;
            let (mut run, mut cost) = (Run::default(), Cost::default());
            // Only single steps show where a word loses the system.
            let may_play = losses.is_empty();
            let result = self.attempt(query, head_start, may_play, bench, &mut run, &mut cost);
            bench.counts.add(cost);
            let Err(error) = result else {
                self.longest_run = self.longest_run.max(run.outputs.len());
                self.has_recovered |= !losses.is_empty();
                bench.has_answered.store(true, Relaxed);
                return Ok(run);
            };
            // Whatever stops the run, such as a scheduler's SIGTERM, may have ended the system too.
            bench.control.check()?;
            match error.kind() {
                ErrorKind::Lost => (self.session, head_start) = (None, None),
                ErrorKind::Revised => return Err(Error::failed(error.message())),
                _ => return Err(error),
            }
            let place = run.outputs.len();
            let times = *losses.entry(place).and_modify(|times| *times += 1).or_insert(1);
            if times == MAX_ATTEMPTS {
                let fatal =
                    bench.symbols.answers.about(query.word, (place + 1).min(query.word.len()));
                return Err(blame(&error, &format!("{times} times in a row"), fatal, bench));
            }
            tracing::debug!(worker = self.number, cause = error.message(), "session lost");
            bench.counts.restarts.fetch_add(1, Relaxed);
            bench.counts.mishaps().note_loss(&error);
            if place > furthest.outputs.len() {
                furthest = run;
            }
            // A system that dies after a set number of steps does so at one place too, past all others.
            let wears_out = times > 1 && self.has_recovered && place >= self.longest_run.max(1);
            if wears_out || losses.len() == MAX_ATTEMPTS {
                let lost = blame(&error, "in every try", query.word, bench);
                bench.has_answered.store(true, Relaxed);
                return Ok(Run { lost: Some(lost), ..furthest });
            } else if bench.has_answered.load(Relaxed) {
                pause(Duration::from_millis(PAUSES_MS[times - 1]), bench.control)?;
            }
        }
    }

    fn attempt(
        &mut self,
        query: &Query<'_>,
        head_start: Option<&[Output]>,
        may_play: bool,
        bench: &Bench<'_>,
        run: &mut Run,
        cost: &mut Cost,
    ) -> Result<()> {
        let session = match &mut self.session {
            Some(session) => session,
            closed => closed.insert(bench.oracle.open(self.number)?),
        };
        if bench.symbols.answers == Answers::WholeWord {
            *cost = Cost { queries: 1, symbols: query.word.len() as u64 };
            let name =
                bench.symbols.put(&bench.symbols.word_to_json(query.word), &mut **session)?;
            run.push(&name, bench.symbols);
            return Ok(());
        }
        run.outputs.reserve(query.word.len());
        if let Some(outputs) = head_start {
            run.outputs.extend(outputs);
            (run.kept, run.repeated) = (run.outputs.len(), run.outputs.len());
        } else {
            cost.queries = 1;
        }
        let (first_expected, redacting) =
            (query.word.len() - query.expected.len(), bench.symbols.secrets.any());
        // A session cannot compare its outputs with ones whose secrets are hidden.
        if may_play && self.plays_scripts && !redacting && run.kept < query.word.len() {
            let script = script::of(query, head_start.map(<[_]>::len), bench.symbols);
            self.plays_scripts = script::play(&script, &mut **session, run, bench.symbols)?;
            if self.plays_scripts {
                cost.symbols = (run.outputs.len() - run.kept) as u64;
                return Ok(());
            }
        }
        if head_start.is_none() {
            session.reset()?;
        }
        for (position, &input) in query.word.iter().enumerate().skip(run.kept) {
            cost.symbols += 1;
            let is_plain = bench.symbols.arguments.is_none();
            let name = match if is_plain { session.step_by_number(input)? } else { None } {
                Some(name) => Cow::Borrowed(name),
                None => bench.symbols.send(input, &mut **session)?.into(),
            };
            let name = if redacting { bench.symbols.secrets.redact(&name).into() } else { name };
            let output = run.push(&name, bench.symbols);
            drop(name);
            if let (Output::UNKNOWN, Some(novelty)) = (output, run.novelties.last_mut()) {
                novelty.exchange = session.last_exchange();
            }
            if position >= first_expected
                && (output == Output::UNKNOWN
                    || output != query.expected[position - first_expected])
            {
                break;
            }
        }
        Ok(())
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

fn blame(loss: &Error, how_often: &str, word: &[Letter], bench: &Bench<'_>) -> Error {
    let word = bench.symbols.excerpt(word);
    let failure =
        Error::failed(format!("the system was lost {how_often} on {word}: {}", loss.message()));
    loss.help().into_iter().fold(failure, Error::with_help)
}
