//! What learning and verifying share: the components, the teacher and the history of one run.

use std::path::Path;
use std::sync::Arc;

use surmise_sdk::host::catch;
use surmise_sdk::{Error, ErrorKind, Examples, Kind, Query, Result, Teacher as _, Tester, Word};
use tracing::debug;

use super::history::History;
use super::setup::Setup;
use crate::jobs::job::{Gauge, Progress};
use crate::machine::{Symbols, adopt};
use crate::model::SavedMachine;
use crate::registry::Built;
use crate::teacher::{Journal, Phase, Teacher};

pub(super) struct Inquiry {
    // Sessions end before their oracle does.
    pub teacher: Teacher,
    pub setup: Setup,
    pub history: History,
    /// The size of the cache when a hypothesis was last checked against it.
    pub cache_checked_at: usize,
    pub has_warned_of_splinters: bool,
    /// As the user sorted them. What the system said of one may be overturned.
    examples: Examples,
}

impl Inquiry {
    pub(super) fn new(setup: Setup, symbols: Symbols, journal: Option<Journal>) -> Self {
        let (teacher, examples) = (setup.teacher(symbols, journal), setup.task.examples.clone());
        Self {
            teacher,
            setup,
            history: History::default(),
            cache_checked_at: 0,
            has_warned_of_splinters: false,
            examples,
        }
    }

    pub(super) fn gauge(&self) -> Gauge {
        let (control, counts) = (self.setup.control.clone(), self.teacher.counts().clone());
        Arc::new(move || Progress::Questioning {
            is_testing: counts.phase() == Phase::Testing,
            states: control.progress().0,
            queries: counts.total().queries,
        })
    }

    pub(super) fn tester(&mut self) -> Result<Built<Box<dyn Tester>>> {
        self.setup.tester(self.teacher.symbols_mut())
    }

    /// Whenever a vote overturns an answer, the work starts again over the cache.
    pub(super) fn until_unrevised<T>(
        &mut self,
        work: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        loop {
            let outcome = catch("Surmise", || work(self));
            match self.teacher.take_halt().map_or(outcome, Err) {
                Err(error) if error.kind() == ErrorKind::Revised => {
                    debug!("starting again from the repaired cache")
                }
                outcome => return outcome,
            }
        }
    }

    /// Looks for violations of the properties in the system's answer to a word that it has been asked.
    pub(super) fn judge(&mut self, word: &Word) -> Result<()> {
        self.setup.sentry.judge(word, &mut self.teacher, &self.history)
    }

    /// To be called whenever the work starts again.
    pub(super) fn review_violations(&mut self) -> Result<()> {
        self.setup.sentry.review(&mut self.teacher, &self.history)
    }

    /// Lets the oracle doubt or reject its answers as a whole, once a model has passed.
    pub(super) fn review(&self) -> Result<()> {
        let model = self.history.snapshot().best.map(|best| best.hypothesis);
        let outputs = model.map(|model| model.step_outputs()).unwrap_or_default();
        let names = outputs.into_iter().map(|output| self.teacher.symbols().output_name(output));
        let warnings = self.setup.oracle.component.review(&Vec::from_iter(names))?;
        warnings.into_iter().for_each(|warning| self.history.warn(warning));
        Ok(())
    }

    /// Warns if the system's answers contradict a saved model. One of another alphabet says nothing about them.
    pub(super) fn warn_if_refuted(&mut self, path: &Path) {
        let refutation = catch("Surmise", || {
            let (model, caveats) = SavedMachine::read(path)?;
            if model.is_partial() {
                return Ok(None);
            }
            let model = adopt(&model, self.teacher.symbols_mut())?;
            let is_claimed =
                |word: &Word| caveats.word_length.is_none_or(|limit| word.len() <= limit.get());
            let word = self.teacher.contradiction(&model).filter(is_claimed);
            Ok(word.map(|word| self.teacher.symbols().excerpt(&word)))
        });
        if let Ok(Some(word)) = refutation {
            self.history.warn(format!(
                "the system contradicts the earlier model {} on {word}, so do not rely on that model",
                path.display()
            ));
        }
    }

    /// Puts the user's examples to the system, and sorts an acceptor's by what it says of them.
    pub(super) fn ask_examples(&mut self) -> Result<()> {
        self.review_violations()?;
        let examples = &mut self.setup.task.examples;
        examples.clone_from(&self.examples);
        self.history.forget_warnings();
        let words: Vec<Word> = [&examples.accept[..], &examples.reject, &examples.words].concat();
        let answers =
            self.teacher.ask(&words.iter().map(|word| Query::new(word)).collect::<Vec<_>>())?;
        if self.teacher.symbols().kind() == Kind::Acceptor {
            let said_accepted = examples.accept.len();
            let labelled = said_accepted + examples.reject.len();
            (examples.accept, examples.reject, examples.words) = Default::default();
            for (index, (word, answer)) in words.into_iter().zip(answers).enumerate() {
                let (accepted, symbols) = (answer[0] == true.into(), self.teacher.symbols());
                if index < labelled && accepted != (index < said_accepted) {
                    self.history.warn(format!(
                        "the example {} is in fact {} by the system",
                        symbols.word_to_json(&word),
                        symbols.output_name(answer[0])
                    ));
                }
                if accepted { &mut examples.accept } else { &mut examples.reject }.push(word);
            }
            return Ok(());
        }
        words.iter().try_for_each(|word| self.judge(word))
    }

    /// Calls a plugin. The teacher's own error stands whatever the plugin made of it; any other names the plugin.
    pub(super) fn call<T>(
        &mut self,
        label: &str,
        body: impl FnOnce(&mut Teacher) -> Result<T>,
    ) -> Result<T> {
        let result = catch(label, || body(&mut self.teacher));
        if let Some(halt) = self.teacher.take_halt() {
            return Err(halt);
        }
        result.map_err(|error| match error.kind() {
            ErrorKind::Stopped => error,
            // Only the teacher may say this, or the run would start again for ever.
            ErrorKind::Revised => Error::failed(error.message()).context(label),
            _ if error.message().starts_with(label) => error,
            _ => error.context(label),
        })
    }
}
