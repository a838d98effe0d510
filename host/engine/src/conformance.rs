//! Runs the SDK's conformance kit on each component of a library.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use surmise_sdk::automata::symbolic_mealy::Inputs;
use surmise_sdk::conformance::{
    check_algebra, check_classifier, check_envelope, check_labeller_learner, check_labeller_tester,
    check_mealy_learner, check_mealy_tester, check_miner, check_oracle,
    check_oracle_with_arguments, check_symbolic_learner, check_symbolic_mealy_learner,
    check_symbolic_mealy_tester, check_symbolic_tester,
};
use surmise_sdk::host::{Role, argument_names, catch};
use surmise_sdk::{
    Alphabet, Arguments, DynAlgebra, Error, ErrorKind, Kind, Machine, Oracle, Result, Task,
};

use crate::config::Pipeline;
use crate::registry::{Builder, Component, Registry, sample_algebra};

/// One table of a component to check it with.
struct Case<'a> {
    config: Value,
    /// The pipeline that the table is from, if any.
    pipeline: Option<&'a Pipeline>,
}

impl Case<'_> {
    /// One of its pipeline's other tables, or `null`.
    fn table(&self, key: &str) -> &Value {
        self.pipeline.map_or(&Value::Null, |pipeline| &pipeline.document[key])
    }
}

enum Finding {
    Passed(String),
    /// It could not be built, for this reason.
    Unchecked(Error),
}

/// How one table of a component fared.
pub struct Checked {
    pub role: Role,
    pub config: Value,
    pub grade: Grade,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Grade {
    Passed,
    Failed,
    /// It needs options, and no pipeline has given any.
    Skipped,
}

/// Checks each of the library's components when the iterator comes to it, with the pipelines' options.
pub fn check_library<'a>(
    library: &Path,
    pipelines: &'a [Pipeline],
    registry: &'a Arc<Registry>,
) -> impl Iterator<Item = Checked> + use<'a> {
    let source = library.canonicalize().ok();
    let graded = move |component: &Component, case: Case<'_>| {
        let folder = case.pipeline.map_or(Path::new("."), Pipeline::folder);
        let builder = Builder::new(registry, folder, 0, &Arc::default())
            .with_arguments(argument_names(case.table("arguments")));
        let (grade, detail) = match catch(&component.label(), || check(component, &case, &builder))
        {
            Ok(Finding::Passed(what)) => (Grade::Passed, what),
            Ok(Finding::Unchecked(cause)) if case.pipeline.is_none() => {
                (Grade::Skipped, cause.to_string())
            }
            Ok(Finding::Unchecked(fault)) | Err(fault) => (Grade::Failed, fault.to_string()),
        };
        Checked { role: component.role, config: case.config, grade, detail }
    };
    registry.components().filter(move |component| component.source == source).flat_map(
        move |component| {
            cases(component, pipelines).into_iter().map(move |case| graded(component, case))
        },
    )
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

fn check(component: &Component, case: &Case<'_>, builder: &Builder) -> Result<Finding> {
    let config = &case.config;
    match component.role {
        Role::Algebra => once_built(builder.algebra(config), |algebra| {
            check_algebra(&algebra)
                .map(|()| "Boolean laws, witnesses, JSON forms, partitions and guard learning")
        }),
        Role::Oracle => {
            once_built(builder.oracle(config), |it| check_system(&it.component, case, builder))
        }
        Role::Learner => on_each_kind(component, |kind| check_learner(kind, case, builder)),
        Role::Tester => on_each_kind(component, |kind| check_tester(kind, case, builder)),
        Role::Classifier if component.is_able_to(surmise_sdk::Ability::BoundHealthyData) => {
            once_built(builder.classifier(config), |_| {
                check_envelope(|| Ok(builder.classifier(config)?.component))
                    .map(|()| "healthy data")
            })
        }
        Role::Classifier => once_built(builder.classifier(config), |_| {
            check_classifier(|| Ok(builder.classifier(config)?.component))
                .map(|()| "separable data")
        }),
        Role::Miner => on_each_kind(component, |kind| check_mining(kind, case, builder)),
        Role::Unknown => Ok(Finding::Unchecked(Error::invalid("its role is from a later release"))),
    }
}

fn check_system(oracle: &dyn Oracle, case: &Case<'_>, builder: &Builder) -> Result<&'static str> {
    let description = oracle.describe();
    let Machine::Mealy { inputs } = &description.machine else {
        let given = Some(case.table("algebra")).filter(|table| !table.is_null());
        let algebra =
            builder.algebra(given.or(description.algebra.as_ref()).unwrap_or(&Value::Null))?;
        return check_oracle(oracle, Some(&algebra)).map(|()| "determinism and reset");
    };
    let given = Some(case.table("arguments")).filter(|table| !argument_names(table).is_empty());
    let Some(table) = given.or(description.arguments.as_ref()) else {
        return check_oracle(oracle, None).map(|()| match description.takes_arguments {
            true => "determinism and reset, with no arguments; `--pipeline` can give it some",
            false => "determinism and reset",
        });
    };
    let names = Vec::from_iter(inputs.iter().map(String::as_str));
    let arguments = Arguments::new(&names, table, |config| builder.algebra(config))?;
    check_oracle_with_arguments(oracle, &arguments)
        .map(|()| "determinism and reset, with arguments")
}

/// A learner, tester or miner may refuse a kind of machine, but must pass on every one that it takes, and take one.
fn on_each_kind(component: &Component, check: impl Fn(Kind) -> Result<Finding>) -> Result<Finding> {
    let (mut passes, mut refusals) = (Vec::new(), Vec::new());
    for &kind in component.machines() {
        match check(kind)? {
            Finding::Passed(what) => passes.push(what),
            Finding::Unchecked(cause) => refusals.push((kind, cause)),
        }
    }
    if passes.is_empty() {
        let first = refusals.into_iter().next().map(|(_, cause)| cause);
        let none = || Error::invalid("it supports no kind of machine");
        return Ok(Finding::Unchecked(first.unwrap_or_else(none)));
    }
    // One that names no kinds is offered the basic ones, and is expected to refuse what it does not serve.
    if component.machines() != Kind::BASIC {
        let remark = |(kind, cause): &(Kind, Error)| {
            format!("not checked on {}: {}", kind.noun(), cause.message())
        };
        passes.extend(refusals.iter().map(remark));
    }
    Ok(Finding::Passed(passes.join("; ")))
}

/// A small task of one kind, to see whether a component can be built for it.
enum Trial {
    Mealy,
    Acceptor(DynAlgebra),
    Labeller(DynAlgebra),
    /// With the algebra of an argument.
    SymbolicMealy(DynAlgebra),
}

impl Trial {
    fn new(kind: Kind, case: &Case<'_>, builder: &Builder) -> Result<Self> {
        match kind {
            Kind::Mealy => Ok(Self::Mealy),
            Kind::Acceptor => builder.algebra(case.table("algebra")).map(Self::Acceptor),
            Kind::Labeller => builder.algebra(case.table("algebra")).map(Self::Labeller),
            Kind::SymbolicMealy => {
                let inputs = case.table("arguments").as_object().into_iter().flatten();
                let first = inputs.filter_map(|(_, own)| own.as_object()?.values().next()).next();
                builder.algebra(first.unwrap_or(&sample_algebra())).map(Self::SymbolicMealy)
            }
            _ => Err(Error::invalid("this release has no such machines")),
        }
    }

    fn task(&self) -> Task {
        let mut task = Task::new(Alphabet::Inputs(2));
        match self {
            Self::Mealy => {}
            Self::Acceptor(algebra) | Self::Labeller(algebra) => {
                task.alphabet = Alphabet::Symbolic(algebra.clone());
                task.has_labels = matches!(self, Self::Labeller(_));
            }
            Self::SymbolicMealy(algebra) => {
                task.arguments = Some(Inputs::new(vec![DynAlgebra::unit(), algebra.clone()]));
            }
        }
        task
    }
}

fn check_learner(kind: Kind, case: &Case<'_>, builder: &Builder) -> Result<Finding> {
    let new = |task: &Task| Ok(builder.learner(&case.config, task)?.component);
    let built = Trial::new(kind, case, builder).and_then(|trial| new(&trial.task()).map(|_| trial));
    once_built(built, |trial| match trial {
        Trial::Mealy => check_mealy_learner(new).map(|()| "random Mealy machines"),
        Trial::Acceptor(it) => {
            check_symbolic_learner(&it, new).map(|()| "random symbolic automata")
        }
        Trial::Labeller(it) => check_labeller_learner(&it, new).map(|()| "random labellers"),
        Trial::SymbolicMealy(it) => {
            check_symbolic_mealy_learner(&it, new).map(|()| "random Mealy machines with arguments")
        }
    })
}

fn check_tester(kind: Kind, case: &Case<'_>, builder: &Builder) -> Result<Finding> {
    let new = |task: &Task| Ok(builder.tester(&case.config, task, false)?.component);
    let built = Trial::new(kind, case, builder).and_then(|trial| new(&trial.task()).map(|_| trial));
    once_built(built, |trial| match trial {
        Trial::Mealy => check_mealy_tester(new).map(|()| "known differences of Mealy machines"),
        Trial::Acceptor(it) => {
            check_symbolic_tester(&it, new).map(|()| "known differences of symbolic automata")
        }
        Trial::Labeller(it) => {
            check_labeller_tester(&it, new).map(|()| "known differences of labellers")
        }
        Trial::SymbolicMealy(it) => check_symbolic_mealy_tester(&it, new)
            .map(|()| "known differences of Mealy machines with arguments"),
    })
}

fn check_mining(kind: Kind, case: &Case<'_>, builder: &Builder) -> Result<Finding> {
    let built = Trial::new(kind, case, builder).and_then(|trial| {
        let task = trial.task();
        Ok((builder.miner(&case.config, &task)?.component, task))
    });
    once_built(built, |(mut miner, task)| {
        check_miner(&task, &mut *miner).map(|()| match kind {
            Kind::Mealy => "a Mealy machine's log",
            Kind::Acceptor => "an acceptor's log",
            _ => "a labeller's log",
        })
    })
}
