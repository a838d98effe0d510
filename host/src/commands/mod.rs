//! Sends each command to the code that does it.

mod eval;
mod init;
mod new_files;
mod plugin_new;
mod plugin_test;
mod run;

use std::path::Path;

use clap::CommandFactory;
use serde_json::{Value, json};
use surmise_engine::jobs::{self, Assignment, Gauge, Observer, Verification, job_of};
use surmise_engine::registry::{Component, Registry, Sources};
use surmise_engine::{Cancel, diff};
use surmise_sdk::{Error, Result};
use surmise_text::plain;

use crate::cli::{Cli, Command, Global, PipelineArgs, PluginsCommand};
use crate::concealed::{read_pipeline, redact};
use crate::exit::Exit;
use crate::terminal::{print, print_file, print_lines, println};
use crate::{printer, progress, signals};

pub(crate) fn dispatch(command: Command, global: &Global) -> Result<Exit> {
    signals::tame()?;
    let done = |result: Result<()>| result.map(|()| Exit::Done);
    let sources = &global.sources();
    let registry = || Registry::load(sources, &[]);
    match command {
        Command::Run { pipeline, options } => {
            assign(&pipeline, sources, &signals::catch()?, |it| run::run(it, &options))
        }
        Command::Check { pipeline } => assign(&pipeline, sources, &Cancel::default(), |it| {
            let (path, components) =
                (pipeline.pipeline.display(), (job_of(it.pipeline)?.check)(it)?);
            done(println(plain(&redact(&format!("{path} is valid: {components}")))))
        }),
        Command::Query { pipeline, word } => assign(&pipeline, sources, &signals::catch()?, |it| {
            done(jobs::query(it, &word, |exchanged| println(printer::exchange(exchanged))))
        }),
        Command::Verify { pipeline, model } => {
            assign(&pipeline, sources, &signals::catch()?, |it| verify(it, &model))
        }
        Command::Diff { a, b, json } => {
            let found = diff::compare(&a, &b, &registry()?)?;
            if json {
                println(serde_json::to_string_pretty(&found).map_err(Error::failed)?)?;
            } else {
                print(printer::comparison::describe(&found, &a, &b))?;
            }
            Ok(if found.equivalent { Exit::Done } else { Exit::Found })
        }
        Command::Eval { model, file, data } => {
            done(eval::run(&model, file.as_deref(), &data, sources))
        }
        Command::Export { model, to } => done(print_file(&surmise_report::export(&model, to)?)),
        Command::Monitor { formula, file, data } => {
            done(print_lines(surmise_engine::signals::monitor(&formula, &file, &data)?))
        }
        Command::Init { example: None, .. } => done(init::list()),
        Command::Init { example: Some(example), dir } => done(init::write(&example, &dir)),
        Command::Schema { markdown: true } => done(print(jobs::reference(&*registry()?))),
        Command::Schema { markdown: false } => {
            done(println(format_args!("{:#}", jobs::schema(&*registry()?))))
        }
        Command::Plugins(PluginsCommand::List { json }) => {
            done(list_components(&*registry()?, json))
        }
        Command::Plugins(PluginsCommand::New { role, name, sdk }) => {
            done(plugin_new::run(&role, &name, sdk.as_deref()))
        }
        Command::Plugins(PluginsCommand::Test { library, pipelines }) => {
            plugin_test::run(&library, &pipelines, sources)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "surmise", &mut script);
            done(print(String::from_utf8_lossy(&script)))
        }
    }
}

struct ProgressLine;

impl Observer for ProgressLine {
    fn watch(&self, gauge: Gauge) {
        progress::show(gauge);
    }
}

/// Reads the pipeline and loads its plugins. An error of `body` that blames an option gets that option's line.
fn assign(
    arguments: &PipelineArgs,
    sources: &Sources,
    cancel: &Cancel,
    body: impl FnOnce(Assignment<'_>) -> Result<Exit>,
) -> Result<Exit> {
    let mut pipeline = read_pipeline(&arguments.pipeline, &arguments.overrides)?;
    let registry = &Registry::load(sources, &pipeline.plugins())?;
    pipeline.read_overrides_as(|| jobs::schema(registry));
    let pipeline = &pipeline;
    let assignment = Assignment { pipeline, registry, cancel, observer: &ProgressLine };
    let result = job_of(pipeline).and_then(|_| body(assignment));
    progress::clear();
    result.map_err(|error| pipeline.locate(error))
}

fn verify(assignment: Assignment<'_>, model: &Path) -> Result<Exit> {
    let (found, cost) = jobs::verify(assignment, model)?;
    progress::clear();
    if let Verification::Agrees { warnings, .. } = &found {
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    }
    println(printer::verification(&found, cost))?;
    Ok(if matches!(found, Verification::Agrees { .. }) { Exit::Done } else { Exit::Found })
}

fn list_components(registry: &Registry, as_json: bool) -> Result<()> {
    let source = |component: &Component| {
        component.source.as_ref().map_or("builtin".into(), |path| path.display().to_string())
    };
    if as_json {
        let entry = |component: &Component| json!({ "role": component.role, "kind": component.kind, "source": source(component) });
        return println(format_args!("{:#}", registry.components().map(entry).collect::<Value>()));
    }
    registry.components().try_for_each(|component| {
        let description =
            component.schema["description"].as_str().unwrap_or_default().replace('\n', " ");
        let first_sentence =
            description.split_inclusive(". ").next().unwrap_or_default().trim_end();
        println(plain(&format!(
            "{:<11}{:<14} {}  {first_sentence}",
            component.role,
            component.kind,
            source(component)
        )))
    })
}
