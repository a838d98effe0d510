//! Sends each command to the code that does it.

mod eval;
mod export;
mod init;
mod plugin_new;
mod plugin_test;

use std::sync::Arc;

use clap::CommandFactory;
use serde_json::{Value, json};
use surmise_sdk::Result;

use crate::cli::{Cli, Command, Global, PipelineArgs, PluginsCommand};
use crate::config::{Job, Pipeline, reference, schema};
use crate::registry::{Component, Registry};
use crate::terminal::{plain, print, println};
use crate::{Exit, classify, diff, learn};

pub(crate) fn dispatch(command: Command, global: &Global) -> Result<Exit> {
    let done = |result: Result<()>| result.map(|()| Exit::Done);
    let registry = || Registry::load(global, &[]);
    match command {
        Command::Run { pipeline, options } => {
            with_pipeline(&pipeline, global, |pipeline, registry| match pipeline.job()? {
                Job::Learn => learn::run(pipeline, registry, &options),
                Job::Classify => classify::run(pipeline, registry, &options),
            })
        }
        Command::Check { pipeline: arguments } => {
            with_pipeline(&arguments, global, |pipeline, registry| {
                let components = match pipeline.job()? {
                    Job::Learn => learn::check(pipeline, registry)?,
                    Job::Classify => classify::check(pipeline, registry)?,
                };
                done(println(plain(&crate::secrets::redact(&format!(
                    "{} is valid: {components}",
                    arguments.pipeline.display()
                )))))
            })
        }
        Command::Query { pipeline, word } => {
            with_pipeline(&pipeline, global, |pipeline, registry| {
                done(learn::query::run(&learn::Setup::new(pipeline, registry, None)?, &word))
            })
        }
        Command::Verify { pipeline, model } => {
            with_pipeline(&pipeline, global, |pipeline, registry| {
                learn::verify::run(pipeline, registry, &model)
            })
        }
        Command::Diff { a, b, json } => diff::run(&a, &b, json, &registry()?),
        Command::Eval { model, file, data } => {
            done(eval::run(&model, file.as_deref(), &data, global))
        }
        Command::Export { model, to } => done(print(export::text(&model, to)?)),
        Command::Monitor { formula, file, data } => done(classify::monitor(&formula, &file, &data)),
        Command::Init { example: None, .. } => done(init::list()),
        Command::Init { example: Some(example), dir } => done(init::write(&example, &dir)),
        Command::Schema { markdown: true } => done(print(reference::markdown(&*registry()?))),
        Command::Schema { markdown: false } => {
            done(println(format_args!("{:#}", schema::of_pipelines(&*registry()?))))
        }
        Command::Plugins(PluginsCommand::List { json }) => {
            done(list_components(&*registry()?, json))
        }
        Command::Plugins(PluginsCommand::New { role, name, sdk }) => {
            done(plugin_new::run(&role, &name, sdk.as_deref()))
        }
        Command::Plugins(PluginsCommand::Test { library, pipelines }) => {
            plugin_test::run(&library, &pipelines, global)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "surmise", &mut script);
            done(print(String::from_utf8_lossy(&script)))
        }
    }
}

/// Reads the pipeline and loads its plugins. An error of `body` that blames an option gets that option's line.
fn with_pipeline(
    arguments: &PipelineArgs,
    global: &Global,
    body: impl FnOnce(&Pipeline, &Arc<Registry>) -> Result<Exit>,
) -> Result<Exit> {
    let pipeline = Pipeline::read(&arguments.pipeline, &arguments.overrides)?;
    body(&pipeline, &Registry::load(global, &pipeline.plugins())?)
        .map_err(|error| pipeline.locate(error))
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
