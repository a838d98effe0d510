//! Runs a model or a formula on a data file. Each gives one JSON value a trace.

use std::path::Path;
use std::time::Instant;

use serde_json::{Map, Value, json};
use surmise_data::{self as data, DataFlags, Dataset, Example, Purpose};
use surmise_sdk::stl::{Formula, ParseError, names_in, vote};
use surmise_sdk::{Error, Result};
use surmise_text::count;

use crate::model::{self, StlModel};

pub fn eval(model: &StlModel, file: Option<&Path>, flags: &DataFlags) -> Result<Vec<Value>> {
    let file = file.ok_or_else(|| {
        Error::invalid("an STL model runs on a data file").with_help("name one after the model")
    })?;
    let purpose = Purpose { ignores_labels: true, columns: model.columns.clone(), select: None };
    let dataset =
        model::read_like(&model.signature, model.interpolation, file, &flags.for_command(purpose))?;
    warn_of_short_traces(&dataset, model.formulas().iter().map(|(_, formula)| formula));
    each_trace(&dataset, |Example { name, trace, .. }| {
        if let Some(tree) = model.tree() {
            return json!({ "trace": name, "label": model.predict(trace), "robustness": number(tree.robustness(trace)) });
        }
        let (class, votes) = vote(&model.trees, trace, model.labels.len());
        let votes: Map<_, _> =
            model.labels.iter().cloned().zip(votes.into_iter().map(Value::from)).collect();
        json!({ "trace": name, "label": model.labels[class], "votes": votes })
    })
}

pub fn monitor(text: &str, file: &Path, flags: &DataFlags) -> Result<Vec<Value>> {
    let (named, own) = (names_in(text), text.to_string());
    let select = move |names: &[String]| {
        let signature = surmise_sdk::stl::Signature::new(names.into(), 1.0);
        let is_wanted = |name: &String| named.contains(name) || ["F", "G", "U"].contains(&&**name);
        let wanted = Vec::from_iter((0..names.len()).filter(|&at| is_wanted(&names[at])));
        match Formula::parse(&own, &signature) {
            Err(error) if error.to_string().contains("unknown signal") => {
                Err(point_at(&own, &error))
            }
            _ if wanted.is_empty() => Ok((0..names.len()).collect()),
            _ => Ok(wanted),
        }
    };
    let select = Some(std::sync::Arc::new(select) as data::Select);
    let purpose = Purpose { ignores_labels: true, select, ..Purpose::default() };
    let dataset = data::read(file, &flags.for_command(purpose))?;
    let formula =
        Formula::parse(text, &dataset.signature).map_err(|error| point_at(text, &error))?;
    warn_of_short_traces(&dataset, [&formula]);
    each_trace(&dataset, |Example { name, trace, .. }| {
        let robustness = formula.robustness(trace);
        let holds = robustness > 0.0 || (robustness == 0.0 && formula.holds(trace));
        json!({ "trace": name, "holds": holds, "robustness": number(robustness) })
    })
}

/// An empty window decides a formula with infinite robustness, which would read as certainty.
fn warn_of_short_traces<'a>(dataset: &Dataset, formulas: impl IntoIterator<Item = &'a Formula>) {
    let start = formulas.into_iter().map(latest_start).max().unwrap_or(0);
    let mut short = dataset.examples.iter().filter(|example| example.trace.samples() <= start);
    if let Some(first) = short.next() {
        tracing::warn!(
            "a window starts at time {}, after the end of {}, first `{}`; there `always` holds and `eventually` fails",
            dataset.signature.time(start),
            count(short.count() + 1, "trace"),
            first.name
        );
    }
}

/// The sample at which the last of a formula's windows opens.
fn latest_start(formula: &Formula) -> usize {
    match formula {
        Formula::Not(inner) => latest_start(inner),
        Formula::And(parts) | Formula::Or(parts) => {
            parts.iter().map(latest_start).max().unwrap_or(0)
        }
        Formula::Implies(left, right) => latest_start(left).max(latest_start(right)),
        Formula::Eventually(window, inner) | Formula::Always(window, inner) => {
            window.start.saturating_add(latest_start(inner))
        }
        Formula::Until(left, window, right) => {
            latest_start(left).max(window.start.saturating_add(latest_start(right)))
        }
        _ => 0,
    }
}

fn each_trace(dataset: &Dataset, line: impl Fn(&Example) -> Value) -> Result<Vec<Value>> {
    dataset.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let started = Instant::now();
    let lines = dataset.examples.iter().map(line).collect();
    tracing::debug!(seconds = started.elapsed().as_secs_f64(), "evaluated");
    Ok(lines)
}

/// JSON has no infinities.
fn number(value: f64) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().into() }
}

/// The error, with the text around its cause and a mark under that.
pub(crate) fn point_at(text: &str, error: &ParseError) -> Error {
    const CONTEXT: usize = 50;
    let visible =
        |part: &str| part.chars().map(|c| if c.is_control() { ' ' } else { c }).collect::<Vec<_>>();
    let (before, rest) = (visible(&text[..error.span.start]), visible(&text[error.span.start..]));
    let lead = &before[before.len().saturating_sub(CONTEXT)..];
    let excerpt: String = lead.iter().chain(rest.iter().take(CONTEXT)).collect();
    let mark = "^".repeat(text[error.span.clone()].chars().count().clamp(1, CONTEXT));
    Error::invalid(format!("{error}\n{excerpt}\n{}{mark}", " ".repeat(lead.len())))
        .in_file(format!("formula:1:{}", before.len() + 1))
}
