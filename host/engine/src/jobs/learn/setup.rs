//! Builds the components of a `learn` pipeline. Nothing here touches the system.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use surmise_sdk::host::argument_names;
use surmise_sdk::{
    Arguments, Automaton, Description, Error, Kind, Learner, Machine, Oracle, Result, Task, Tester,
    WhiteBox,
};

use super::sentry::Sentry;
use super::settings::{self, Limits, Settings};
use super::task::task;
use crate::control::Control;
use crate::jobs::job::Assignment;
use crate::machine::{Labelled, Symbols, adopt, import};
use crate::model::SavedMachine;
use crate::registry::{Builder, Built};
use crate::secrets::Secrets;
use crate::teacher::{Budget, Counts, Journal, Teacher};

pub(super) struct Setup {
    pub settings: Settings,
    pub builder: Builder,
    pub control: Arc<Control>,
    pub counts: Arc<Counts>,
    pub oracle: Built<Arc<dyn Oracle>>,
    pub description: Description,
    pub task: Task,
    pub sentry: Sentry,
    /// A white box's model, once a tester has needed it.
    pub target: Option<Labelled>,
}

impl Setup {
    /// `algebra` is the table to use if neither the pipeline nor its oracle has one.
    pub(super) fn new(
        Assignment { pipeline, registry, cancel, .. }: Assignment<'_>,
        algebra: Option<&Value>,
    ) -> Result<(Self, Symbols)> {
        if pipeline.document["pipeline"] != settings::JOB_NAME {
            let error = Error::invalid("this command needs a `learn` pipeline").at("pipeline");
            return Err(match pipeline.document.get("log") {
                Some(_) => error.with_help("`surmise departures` holds a log to a model"),
                None => error,
            });
        }
        let settings: Settings = pipeline.settings(settings::schema())?;
        let seconds = settings.limits.seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
        let control = Control::start(cancel, seconds);
        let builder = Builder::new(registry, pipeline.folder(), pipeline.seed(), &control)
            .with_arguments(argument_names(&settings.argument_table()));
        let Built { component, kind, label } =
            builder.oracle(&settings.oracle).map_err(|error| error.at("oracle"))?;
        let oracle = Built { component: Arc::<dyn Oracle>::from(component), kind, label };
        let description = oracle.component.describe();
        if let Some(copies) = description.copies.filter(|&copies| copies < settings.workers) {
            return Err(Error::invalid(format!("`workers` is {}, but oracle `{}` has only {copies} of the system", settings.workers, oracle.kind))
                .with_help("workers on one copy would reset each other; give the oracle a copy for each, or a way to start them")
                .at("workers"));
        }
        let mut symbols = match &description.machine {
            Machine::Mealy { .. } if !settings.algebra.is_null() => {
                return Err(Error::invalid(
                    "an algebra is for acceptors, but the oracle is a Mealy system",
                )
                .with_help("remove this table; an input's data goes under `[arguments]`")
                .at("algebra"));
            }
            Machine::Mealy { inputs } => Symbols::mealy(inputs.clone(), pipeline.secrets.clone())
                .map_err(|error| error.at("oracle"))?,
            Machine::Acceptor => {
                let given = Some(&settings.algebra).filter(|config| !config.is_null());
                let config =
                    given.or(description.algebra.as_ref()).or(algebra).unwrap_or(&Value::Null);
                let algebra = builder.algebra(config).map_err(|error| error.at("algebra"))?;
                oracle.component.check_algebra(&algebra).map_err(|error| error.at("oracle"))?;
                match description.has_labels {
                    true => Symbols::labeller(algebra, pipeline.secrets.clone()),
                    false => Symbols::acceptor(algebra),
                }
            }
        };
        symbols.arguments = arguments(&settings, &description, &oracle.label, &symbols, &builder)
            .map_err(|error| error.at("arguments"))?;
        let mut task = task(&settings, pipeline.folder(), &mut symbols)?;
        // Those of `examples.file` come after them, and may be thousands.
        let flows = if symbols.has_labels {
            &[]
        } else {
            &task.examples.words[..settings.examples.words.len()]
        };
        let sentry = Sentry::new(&settings, flows, &symbols)?;
        task.examples.tokens.extend(sentry.tokens(&symbols));
        Ok((
            Self {
                settings,
                builder,
                control,
                counts: Arc::default(),
                oracle,
                description,
                task,
                sentry,
                target: None,
            },
            symbols,
        ))
    }

    /// Lowers `limits.word_length` to this, if it is higher. Longer examples go unasked.
    pub(super) fn limit_word_length(&mut self, length: usize) {
        let length = self.task.word_length.map_or(length, |own| own.min(length));
        (self.task.word_length, self.settings.limits.word_length) = (Some(length), Some(length));
        let examples = &mut self.task.examples;
        for words in [&mut examples.accept, &mut examples.reject, &mut examples.words] {
            words.retain(|word| word.len() <= length);
        }
    }

    pub(super) fn learner(&self) -> Result<Built<Box<dyn Learner>>> {
        self.builder
            .learner(&self.settings.learner, &self.task)
            .map_err(|error| error.at("learner"))
    }

    /// If it needs a white box's model, that model's outputs join the `symbols`.
    pub(super) fn tester(&mut self, symbols: &mut Symbols) -> Result<Built<Box<dyn Tester>>> {
        // Its own seed, so that it does not retrace the learner's random choices.
        let builder = self.builder.with_seed(!surmise_sdk::host::Host::seed(&self.builder));
        let mut tester = builder
            .tester(&self.settings.equivalence, &self.task, self.description.white_box)
            .map_err(|error| error.at("equivalence"))?;
        if tester.component.needs_model() {
            if !self.description.white_box {
                return Err(Error::invalid(format!(
                    "tester `{}` must see the system's model, but oracle `{}` is a black box",
                    tester.kind, self.oracle.kind
                ))
                .with_help("leave this table out to get the default for a black box")
                .at("kind")
                .at("equivalence"));
            }
            let target = self.target.take().map_or_else(|| self.white_box(symbols), Ok)?;
            tester.component.receive_any(self.target.insert(target).automaton())?;
        }
        Ok(tester)
    }

    fn white_box(&self, symbols: &mut Symbols) -> Result<Labelled> {
        let (oracle, algebra) = (&self.oracle.component, symbols.algebra().cloned());
        let blame = |error: Error| error.at("oracle");
        let checked = if Kind::BASIC.contains(&symbols.kind()) {
            let target = match oracle.model(algebra.as_ref()).map_err(blame)? {
                WhiteBox::Mealy(model) => import(&model, symbols).map(Automaton::Mealy),
                WhiteBox::Sfa(sfa) => Ok(Automaton::Acceptor(sfa)),
            };
            target.and_then(|target| Labelled::new(target, symbols))
        } else {
            let json = oracle.saved_model(algebra.as_ref()).map_err(blame)?;
            let saved = match symbols.has_labels {
                true => serde_json::from_value(json).map(SavedMachine::Labeller),
                false => serde_json::from_value(json).map(SavedMachine::SymbolicMealy),
            };
            // If it does not fit, that is as likely the pipeline's fault.
            return adopt(&saved.map_err(Error::failed)?, symbols).map_err(blame);
        };
        checked.map_err(|error| error.context(format!("{} gave a bad model", self.oracle.label)))
    }

    pub(super) fn teacher(&self, symbols: Symbols, journal: Option<Journal>) -> Teacher {
        let Limits { queries, states, word_length, .. } = self.settings.limits;
        let budget = Budget { workers: self.settings.workers, queries, states, word_length };
        Teacher::new(
            self.oracle.component.clone(),
            symbols,
            journal,
            budget,
            self.counts.clone(),
            &self.control,
        )
    }

    /// The system, as a journal's header records it.
    pub(super) fn identity(&self, secrets: &Secrets) -> Value {
        let mut identity = self.description.identity.clone();
        secrets.redact_identity(&mut identity);
        json!({ "kind": self.oracle.kind, "identity": identity })
    }
}

/// The pipeline's `[arguments]`, or else its oracle's own, if any input has one.
fn arguments(
    settings: &Settings,
    description: &Description,
    oracle: &str,
    symbols: &Symbols,
    builder: &Builder,
) -> Result<Option<Arguments>> {
    let is_given = settings.arguments.values().any(|own| !own.is_empty());
    let given = is_given.then(|| settings.argument_table());
    let Some(table) = given.or(description.arguments.clone()) else { return Ok(None) };
    if symbols.algebra().is_some() {
        return Err(Error::invalid(format!(
            "arguments belong to inputs, and {} has none",
            symbols.kind().noun()
        ))
        .with_help("its letters come from the `[algebra]` table"));
    } else if !description.takes_arguments {
        return Err(Error::invalid(format!("{oracle} takes no arguments")));
    }
    for input in settings.arguments.keys() {
        symbols.named_input(input).map_err(|error| error.at(input))?;
    }
    Arguments::new(&symbols.input_names(), &table, |config| builder.algebra(config)).map(Some)
}
