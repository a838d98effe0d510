//! `surmise plugins test`: runs the SDK's conformance kit on each component of a library.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use surmise_sdk::conformance::{
    check_algebra, check_classifier, check_mealy_learner, check_mealy_tester, check_oracle,
    check_symbolic_learner, check_symbolic_tester,
};
use surmise_sdk::host::{Role, catch};
use surmise_sdk::{Alphabet, Error, ErrorKind, Machine, Result, Task};

use crate::Exit;
use crate::cli::Global;
use crate::config::Pipeline;
use crate::registry::{Builder, Component, Registry};
use crate::secrets::redact;
use crate::terminal::{plain, println};

/// One table of a component to check it with.
struct Case<'a> {
    config: Value,
    /// The pipeline that the table is from, if any.
    pipeline: Option<&'a Pipeline>,
}

enum Finding {
    Passed(String),
    /// It could not be built, for this reason.
    Unchecked(Error),
}

pub(super) fn run(library: &Path, pipelines: &[PathBuf], global: &Global) -> Result<Exit> {
    if library.is_dir() {
        return Err(Error::invalid("this is a folder, where one library is needed")
            .in_file(library.display()));
    }
    let pipelines =
        pipelines.iter().map(|path| Pipeline::read(path, &[])).collect::<Result<Vec<_>>>()?;
    let libraries: Vec<_> =
        pipelines.iter().flat_map(Pipeline::plugins).chain([library.into()]).collect();
    let registry = Registry::load(global, &libraries)?;
    let source = library.canonicalize().ok();
    let (mut passed, mut failed, mut unchecked) = (0, 0, 0);
    for component in registry.components().filter(|component| component.source == source) {
        for case in cases(component, &pipelines) {
            let builder = Builder::new(
                &registry,
                case.pipeline.map_or(Path::new("."), Pipeline::folder),
                0,
                &Arc::default(),
            );
            let (mark, counter, detail) =
                match catch(&component.label(), || check(component.role, &case, &builder)) {
                    Ok(Finding::Passed(what)) => ("ok", &mut passed, what),
                    Ok(Finding::Unchecked(cause)) if case.pipeline.is_none() => (
                        "skipped",
                        &mut unchecked,
                        format!("{cause}; give it options with `--pipeline`"),
                    ),
                    Ok(Finding::Unchecked(fault)) | Err(fault) => {
                        ("FAILED", &mut failed, fault.to_string())
                    }
                };
            *counter += 1;
            let detail: Vec<String> = redact(&detail).lines().map(plain).collect();
            println(format_args!(
                "{mark:<8}{} {}\n        {}",
                component.role,
                plain(&redact(&case.config.to_string())),
                detail.join("\n        ")
            ))?;
        }
    }
    println(format_args!("{passed} ok, {failed} failed, {unchecked} skipped"))?;
    if passed + failed == 0 {
        return Err(Error::invalid("no component could be checked")
            .in_file(library.display())
            .with_help("name a pipeline that uses one with `--pipeline`"));
    }
    Ok(if failed > 0 { Exit::Found } else { Exit::Done })
}

/// The component's tables in the pipelines; else the `examples` of its schema; else its defaults.
fn cases<'a>(component: &Component, pipelines: &'a [Pipeline]) -> Vec<Case<'a>> {
    let key = if component.role == Role::Tester { "equivalence" } else { component.role.name() };
    let naming =
        pipelines.iter().filter(|pipeline| pipeline.document[key]["kind"] == component.kind);
    let given: Vec<Case<'a>> = naming
        .map(|pipeline| Case { config: pipeline.document[key].clone(), pipeline: Some(pipeline) })
        .collect();
    if !given.is_empty() {
        return given;
    }
    let case = |options: &Value| {
        let mut config = json!({ "kind": component.kind });
        options
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| config[key] = value.clone());
        Case { config, pipeline: None }
    };
    component.schema["examples"]
        .as_array()
        .map_or(&[Value::Null][..], Vec::as_slice)
        .iter()
        .map(case)
        .collect()
}

/// Checks what was built. A refusal to build is no fault of the component's.
fn once_built<T>(
    built: Result<T>,
    check: impl FnOnce(T) -> Result<&'static str>,
) -> Result<Finding> {
    match built {
        Err(refusal) if refusal.kind() == ErrorKind::Invalid => Ok(Finding::Unchecked(refusal)),
        built => Ok(Finding::Passed(check(built?)?.into())),
    }
}

fn check(role: Role, case: &Case<'_>, builder: &Builder) -> Result<Finding> {
    let config = &case.config;
    let pipeline_algebra = case
        .pipeline
        .map(|pipeline| &pipeline.document["algebra"])
        .filter(|algebra| !algebra.is_null());
    let algebra = || builder.algebra(pipeline_algebra.unwrap_or(&Value::Null));
    let learner = |task: &Task| Ok(builder.learner(config, task)?.component);
    let tester = |task: &Task| Ok(builder.tester(config, task, false)?.component);
    let mealy = Task::new(Alphabet::Inputs(2));
    let symbolic =
        || algebra().map(|algebra| (Task::new(Alphabet::Symbolic(algebra.clone())), algebra));
    match role {
        Role::Algebra => once_built(builder.algebra(config), |algebra| {
            check_algebra(&algebra)
                .map(|()| "Boolean laws, witnesses, JSON forms, partitions and guard learning")
        }),
        Role::Oracle => once_built(builder.oracle(config), |oracle| {
            let description = oracle.component.describe();
            let table = pipeline_algebra.or(description.algebra.as_ref()).unwrap_or(&Value::Null);
            let algebra = (description.machine == Machine::Acceptor)
                .then(|| builder.algebra(table))
                .transpose()?;
            check_oracle(&oracle.component, algebra.as_ref()).map(|()| "determinism and reset")
        }),
        Role::Learner => Ok(either(
            once_built(learner(&mealy), |_| {
                check_mealy_learner(learner).map(|()| "random Mealy machines")
            })?,
            once_built(
                symbolic().and_then(|(task, algebra)| learner(&task).map(|_| algebra)),
                |algebra| {
                    check_symbolic_learner(&algebra, learner).map(|()| "random symbolic automata")
                },
            )?,
        )),
        Role::Tester => Ok(either(
            once_built(tester(&mealy), |_| {
                check_mealy_tester(tester).map(|()| "known differences of Mealy machines")
            })?,
            once_built(
                symbolic().and_then(|(task, algebra)| tester(&task).map(|_| algebra)),
                |algebra| {
                    check_symbolic_tester(&algebra, tester)
                        .map(|()| "known differences of symbolic automata")
                },
            )?,
        )),
        Role::Classifier => once_built(builder.classifier(config), |_| {
            check_classifier(|| Ok(builder.classifier(config)?.component))
                .map(|()| "separable data")
        }),
        Role::Unknown => Ok(Finding::Unchecked(Error::invalid("its role is from a later release"))),
    }
}

/// A learner or tester need serve only one kind of machine.
fn either(mealy: Finding, symbolic: Finding) -> Finding {
    match (mealy, symbolic) {
        (Finding::Passed(first), Finding::Passed(second)) => {
            Finding::Passed(format!("{first}; {second}"))
        }
        (Finding::Unchecked(_), passed @ Finding::Passed(_)) => passed,
        (first, _) => first,
    }
}
