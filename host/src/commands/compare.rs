//! `surmise verify` and `surmise diff`: a system or a model against what it should be.

use std::path::Path;

use serde_json::json;
use surmise_engine::diff::{self, Listing};
use surmise_engine::jobs::{self, Assignment, Verdict};
use surmise_engine::registry::{Registry, Sources};
use surmise_sdk::{Error, Result};

use super::assign::assign;
use crate::cli::{DiffArgs, PipelineArgs};
use crate::exit::Exit;
use crate::terminal::{print, print_lines, println};
use crate::{printer, progress, signals};

pub(super) fn verify(assignment: Assignment<'_>, model: &Path) -> Result<Exit> {
    let found = jobs::verify(assignment, model)?;
    progress::clear();
    if let Verdict::Agrees { warnings, .. } = &found.verdict {
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    }
    println(printer::verification::of_model(&found))?;
    let agrees = matches!(found.verdict, Verdict::Agrees { .. });
    Ok(Exit::found_unless(agrees && found.properties.iter().all(|it| it.holds)))
}

pub(super) fn replay(
    assignment: Assignment<'_>,
    words: &Path,
    model: Option<&Path>,
) -> Result<Exit> {
    let found = jobs::replay(assignment, words, model)?;
    progress::clear();
    found.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    // With nothing expected, the answers are the result, and can be the next run's file.
    let bare = found.trials.iter().filter(|trial| trial.expected.is_empty());
    let bare =
        Vec::from_iter(bare.map(|trial| json!({ "word": trial.word, "answer": trial.found })));
    let is_recording = bare.len() == found.trials.len();
    print_lines(bare)?;
    if !is_recording {
        println(printer::verification::of_words(&found, words))?;
    }
    let agrees = found.trials.iter().all(|trial| trial.miss().is_none());
    Ok(Exit::found_unless(agrees && found.properties.iter().all(|it| it.holds)))
}

pub(super) fn diff(arguments: &DiffArgs, sources: &Sources) -> Result<Exit> {
    let DiffArgs { a, b, confirm, all, json } = arguments;
    let listing = match all {
        true => Listing::All,
        false if confirm.is_empty() => Listing::First,
        false => Listing::ToConfirm,
    };
    let mut found = diff::compare(a, b, listing, &Registry::load(sources, &[])?)?;
    if let [ours, theirs] = &confirm[..] {
        let (words, cancel) = (found.witnesses(), signals::catch()?);
        let ask = |pipeline: &Path, side: usize| {
            let pipeline =
                PipelineArgs { pipeline: pipeline.into(), overrides: Vec::new(), base: None };
            let algebra = found.algebras[side].as_ref();
            assign(&pipeline, sources, &cancel, |it| jobs::answers(it, algebra, &words))
        };
        let (ours, theirs) = (ask(ours, 0)?, ask(theirs, 1)?);
        found.confirm(&ours, &theirs);
    }
    if !all {
        found.forget_lists();
    }
    if *json {
        println(serde_json::to_string_pretty(&found).map_err(Error::failed)?)?;
    } else {
        print(printer::comparison::describe(&found, a, b))?;
    }
    Ok(Exit::found_unless(found.equivalent))
}
