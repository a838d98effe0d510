//! Warnings of data that goes on past all that a model knows, or stops short of what it asks.

use surmise_data::Example;
use surmise_sdk::stl::Tree;
use surmise_text::count;

use crate::model::{Question, Scope, StlModel};

/// Runs differ in length by up to this share.
const SLACK: f64 = 0.25;

/// For a model of whole traces: the samples that it looks at, and the most that a trace like its own has.
fn reach(model: &StlModel) -> Option<(usize, usize)> {
    fn of_tree(tree: &Tree) -> Option<usize> {
        let Tree::Split { formula, holds, fails } = tree else { return Some(0) };
        Some(Question::of(formula)?.last.checked_add(1)?.max(of_tree(holds)?).max(of_tree(fails)?))
    }
    let Scope::Traces { samples: learned } = model.scope else { return None };
    let reach = model.trees.iter().map(of_tree).try_fold(0, |most, own| Some(own?.max(most)))?;
    // Release 1 did not record the length of its traces, of which a tree may use only the start.
    (reach > 0).then(|| (reach, learned.unwrap_or(reach.saturating_mul(2)).max(reach)))
}

fn advice(model: &StlModel, reach: usize, what: &str) -> String {
    let time = |samples| model.reading.signature.time(samples);
    let length = if let Scope::Traces { samples: Some(learned) } = model.scope {
        learned.max(reach)
    } else {
        reach
    };
    format!(
        "the model looks no further than time {}, so it misses anything later in {what}; to slide it along a long \
         recording, give `eval` the flag `--window {}`",
        time(reach - 1),
        time(length),
    )
}

pub(crate) fn of_long_traces(model: &StlModel, examples: &[Example]) -> Option<String> {
    let (reach, limit) = reach(model)?;
    let long = Vec::from_iter(examples.iter().filter(|it| it.trace.samples() > limit));
    let (first, all) = (long.first()?, count(long.len(), "longer trace"));
    let end = model.reading.signature.time(first.trace.samples() - 1);
    Some(advice(model, reach, &format!("{all}: `{}` goes on to {end}", first.name)))
}

pub(super) fn of_window(model: &StlModel, length: usize) -> Option<String> {
    let ((reach, limit), time) = (reach(model)?, |samples| model.reading.signature.time(samples));
    if length < reach {
        return Some(format!(
            "the model looks as far as time {}, which no window reaches, so its labels may be wrong; give `--window` at least {}",
            time(reach - 1),
            time(reach)
        ));
    }
    (length > limit).then(|| advice(model, reach, "each window"))
}

/// The time past which a trace is no longer like the runs that an envelope follows.
pub(crate) fn end_of_runs(model: &StlModel) -> Option<f64> {
    model.longest_run.map(|samples| (1.0 + SLACK) * model.reading.signature.time(samples))
}

pub(crate) fn of_long_run(trace: &str) -> String {
    format!(
        "trace `{trace}` goes on well past the runs that the envelope learned from, and is held to the bounds of \
         their end; make each run a trace of its own"
    )
}
