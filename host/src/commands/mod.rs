//! Sends each command to the code that does it.

mod assign;
mod compare;
mod departures;
mod eval;
mod init;
mod monitor;
mod new_files;
mod plugin_new;
mod plugin_test;
mod questions;
mod run;

use clap::CommandFactory;
use serde_json::{Value, json};
use surmise_engine::Cancel;
use surmise_engine::jobs::{self, job_of};
use surmise_engine::registry::{Component, Registry};
use surmise_sdk::Result;
use surmise_text::plain;

use self::assign::assign;
use crate::cli::{Cli, Command, Global, PluginsCommand};
use crate::concealed::redact;
use crate::exit::Exit;
use crate::terminal::{print, print_file, println};
use crate::{printer, progress, signals};

pub(crate) fn dispatch(command: Command, global: &Global) -> Result<Exit> {
    signals::tame()?;
    let done = |result: Result<()>| result.map(|()| Exit::Done);
    let sources = &global.sources();
    let registry = || Registry::load(sources, &[]);
    match command {
        Command::Run { pipeline, options } => {
            let cancel = signals::catch()?;
            if options.supervised {
                signals::cancel_at_end_of_input(cancel.clone());
                progress::log_instead();
            }
            assign(&pipeline, sources, &cancel, |it| run::run(it, &options))
        }
        Command::Check { pipeline } => assign(&pipeline, sources, &Cancel::default(), |it| {
            let (path, components) =
                (pipeline.pipeline.display(), (job_of(it.pipeline)?.check)(it)?);
            done(println(plain(&redact(&format!("{path} is valid: {components}")))))
        }),
        Command::Query { pipeline, word } => assign(&pipeline, sources, &signals::catch()?, |it| {
            done(jobs::query(it, &word, |exchanged| println(printer::exchange(exchanged))))
        }),
        Command::Verify { pipeline, model, words } => {
            assign(&pipeline, sources, &signals::catch()?, |it| match (&words, &model) {
                (Some(words), model) => compare::replay(it, words, model.as_deref()),
                (None, Some(model)) => compare::verify(it, model),
                (None, None) => unreachable!("the parser requires one of them"),
            })
        }
        Command::Diff(arguments) => compare::diff(&arguments, sources),
        Command::Audit(arguments) => questions::audit(&arguments, sources),
        Command::Find(arguments) => done(questions::find(&arguments, sources)),
        Command::Sample(arguments) => done(questions::sample(&arguments, sources)),
        Command::Eval(arguments) => done(eval::run(&arguments, sources)),
        Command::Departures(arguments) => departures::run(&arguments, sources),
        Command::Export { model, to } => done(print_file(&surmise_report::export(&model, to)?)),
        Command::Monitor(arguments) => monitor::run(&arguments),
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
