//! The `mine` job: from a log to an automaton of what it shows.

mod census;
mod corpus;
mod departures;
mod dissent;
mod estimate;
mod reading;
mod rules;
mod settings;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use surmise_sdk::files::Caveats;
use surmise_sdk::{Error, ErrorKind, Miner, Query, Result};
use surmise_text::{count, grouped};

use self::census::{Census, grounded};
use self::corpus::Corpus;
pub use self::departures::{Departures, departures};
use self::dissent::{Dissent, crowded_inputs};
use self::settings::{JOB_NAME, Settings};
use super::job::{Assignment, Job, Plan, Progress};
use crate::control::Control;
use crate::machine::{Labelled, adopt, spell};
use crate::model::{Model, SavedMachine};
use crate::outcome::mined::{HeldOut, Summary};
use crate::outcome::{self, Outcome};
use crate::registry::{Builder, Built, noise_option};

pub(super) const JOB: Job = Job { name: JOB_NAME, schema: settings::schema, check, run };

struct Setup {
    settings: Settings,
    control: Arc<Control>,
    builder: Builder,
    corpus: Corpus,
    miner: Built<Box<dyn Miner>>,
}

impl Setup {
    fn new(Assignment { pipeline, registry, cancel, observer }: Assignment<'_>) -> Result<Self> {
        let settings: Settings = pipeline.settings(settings::schema())?;
        let control = Control::start(cancel, None);
        let builder = Builder::new(registry, pipeline.folder(), pipeline.seed(), &control);
        let path = pipeline.folder().join(&settings.log.path);
        let path = path.strip_prefix(".").ok().filter(|it| *it != Path::new("")).unwrap_or(&path);
        if let Err(cause) = path.metadata() {
            return Err(Error::invalid(format!("cannot read {}: {cause}", path.display()))
                .at("path")
                .at("log"));
        }
        observer.watch(Arc::new(|| Progress::Reading));
        let log = reading::read(path, &settings.log)?;
        let corpus = Corpus::new(log, &settings.algebra, &builder, &pipeline.secrets)?;
        let miner =
            builder.miner(&settings.miner, &corpus.task()).map_err(|error| error.at("miner"))?;
        Ok(Self { settings, control, builder, corpus, miner })
    }
}

fn check(assignment: Assignment<'_>) -> Result<String> {
    let Setup { corpus, miner, .. } = Setup::new(assignment)?;
    corpus.log.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let (traces, events) =
        (count(corpus.log.sessions.len(), "trace"), count(corpus.events(), "event"));
    Ok(format!(
        "miner `{}`, {traces} of {} with {events}",
        miner.kind,
        corpus.symbols.kind().noun()
    ))
}

fn run(assignment: Assignment<'_>) -> Result<Outcome> {
    let (Assignment { pipeline, observer, .. }, started) = (assignment, Instant::now());
    let Setup { settings, control, builder, corpus, mut miner } = Setup::new(assignment)?;
    let _run = tracing::info_span!(
        "run",
        pipeline = pipeline.name(),
        seed = pipeline.seed(),
        miner = miner.kind
    )
    .entered();
    let inputs =
        [pipeline.named_files(&[]), corpus.log.files.iter().map(Into::into).collect()].concat();
    observer.begin(&Plan { yields_automaton: true, inputs, ..Plan::default() })?;
    let (is_estimating, events) = (Arc::new(AtomicBool::new(false)), corpus.events());
    let (phase, gauge) = (is_estimating.clone(), control.clone());
    observer.watch(Arc::new(move || {
        let (done, total) = gauge.progress();
        let share = total.map_or(0.0, |total| (done as f64 / total as f64).min(1.0));
        Progress::Mining { events: events as u64, is_estimating: phase.load(Relaxed), share }
    }));

    let (traces, mut symbols) = (corpus.traces(), corpus.symbols.clone());
    let mut mine = |traces: &[Query<'_>]| -> Result<Labelled> {
        control.set_progress(0, None);
        let mined = miner.component.mine(traces)?;
        grounded(mined, traces, &corpus.symbols).map_err(|error| error.context(&miner.label))
    };
    // The model comes before the estimate, so that an interrupt leaves it.
    let mined = mine(&traces).inspect_err(|_| {
        // There will be no summary, and these may be the cause.
        let crowded = crowded_inputs(&corpus).into_iter().map(|(_, warning)| warning);
        corpus.log.warnings.iter().cloned().chain(crowded).for_each(|it| tracing::warn!("{it}"));
    })?;
    let model = spell(&mined, &symbols, builder.algebra_plugins())?;
    is_estimating.store(true, Relaxed);
    let (held_out, interruption) =
        match estimate::hold_out(&traces, settings.evaluate.holdout, pipeline.seed(), mine) {
            Err(stop) if stop.kind() == ErrorKind::Stopped => (None, Some(stop)),
            estimate => (estimate?, None),
        };
    let unestimated = match interruption {
        Some(_) => "the estimate was stopped",
        None if settings.evaluate.holdout == 0.0 => "no trace was held out",
        None => "there are too few to hold some out",
    };

    // Counted on the model as it is saved, so that the counts follow its transitions.
    let census = Census::new(&adopt(&model, &mut symbols)?, &traces);
    let mut seen = census.taken[..model.state_count()].to_vec();
    match &model {
        SavedMachine::Partial(saved) => {
            seen.iter_mut()
                .zip(&saved.states)
                .for_each(|(row, state)| row.truncate(state.transitions.len()));
        }
        _ => seen.iter_mut().for_each(|row| row.retain(|&count| count > 0)),
    }
    let dissent = Dissent::new(&census, &corpus);
    let doubt = held_out.filter(|it| it.traces >= 10 && it.error() > 0.5).map(|_| {
        let noise = noise_option(&miner.kind).map(|option| format!(", or `miner.{option}` if some are garbled or its traces are few and long"));
        format!("most held-out traces were not predicted; the model needs a longer log, or `rules` that make fewer inputs and outputs{}", noise.unwrap_or_default())
    });
    let summary = Summary {
        pipeline: JOB_NAME,
        name: pipeline.name(),
        status: "mined",
        statement: held_out.map_or(
            format!("the error on new traces is unknown, since {unestimated}"),
            HeldOut::statement,
        ),
        evidence: evidence(&model, &seen),
        warnings: [&corpus.log.warnings[..], &dissent.warnings, doubt.as_slice()].concat(),
        states: model.state_count(),
        traces: traces.len(),
        events,
        error: held_out.map(HeldOut::error),
        held_out,
        outvoted_steps: census.misses.len(),
        outvoted_traces: dissent.traces,
        outvoted: dissent.listed,
        varying: dissent.varying,
        seconds: started.elapsed().as_secs_f64(),
        seed: pipeline.seed(),
        miner: miner.kind,
        seen,
    };
    let mut caveats = Caveats::default();
    (caveats.mined, caveats.partial) = (true, model.is_partial());
    let (model, summary) = (Some(Model::Automaton(model)), outcome::Summary::Mined(summary));
    Ok(Outcome { interruption, ..Outcome::new(model, caveats, summary, &pipeline.secrets)? })
}

fn evidence(model: &SavedMachine, seen: &[Vec<u64>]) -> String {
    let counts = || seen.iter().flatten();
    let (known, once) = (counts().count(), counts().filter(|&&count| count == 1).count());
    let rest = match model {
        _ if !model.is_partial() => "none is unknown".into(),
        SavedMachine::Mealy(it) => {
            format!("{} unknown", grouped((it.machine.table().len() - known) as u64))
        }
        _ => "all else is unknown".into(),
    };
    format!(
        "the log shows {}, {} of them once; {rest}",
        count(known, "transition"),
        grouped(once as u64)
    )
}
