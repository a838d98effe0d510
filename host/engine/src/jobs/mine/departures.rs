//! The sessions of a log that depart from a model, and where.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use surmise_data::log::{Session, Shape};
use surmise_sdk::{Error, Kind, Letter, Output, Result};

use super::corpus::{departure, letter, logged};
use super::reading::{name, read};
use super::settings::{self, Log, Settings};
use crate::config::Pipeline;
use crate::loaded::Loaded;
use crate::machine::Answers;
use crate::outcome::mined::Departure;

#[derive(Default, Serialize)]
pub struct Departures {
    pub traces: usize,
    /// Those in which the log has another answer than the model.
    pub differing: usize,
    /// Those that agree up to a step that the model does not know.
    pub unknown: usize,
    /// The first of each session that has one, since what follows it says little.
    pub departures: Vec<Departure>,
}

/// A `mine` pipeline says how to read the log.
pub fn departures(model: &Loaded, path: &Path, pipeline: Option<&Pipeline>) -> Result<Departures> {
    let read_as = |pipeline: &Pipeline| {
        if pipeline.document["pipeline"] != settings::JOB_NAME {
            return Err(Error::invalid("this command needs a `mine` pipeline").at("pipeline"));
        }
        read(path, &pipeline.settings::<Settings>(settings::schema())?.log)
    };
    let log = match pipeline {
        Some(pipeline) => read_as(pipeline).map_err(|error| pipeline.locate(error))?,
        None => read(path, &Log::default())?,
    };
    log.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let symbols = &model.symbols;
    if (log.shape == Some(Shape::Words)) != (symbols.answers == Answers::WholeWord) {
        let has = if log.shape == Some(Shape::Words) {
            "one answer for a whole word"
        } else {
            "an output for each input"
        };
        let message = format!("the log has {has}, but the model is {}", symbols.kind().noun());
        return Err(Error::invalid(message).in_file(path.display()));
    }
    let hide = |text: &str| pipeline.map_or_else(|| text.into(), |it| it.secrets.redact(text));
    let mut letters: Vec<Option<Option<Letter>>> = vec![None; log.values.len()];
    let mut first_departure = |session: &Session| {
        let known = session.events.iter().map_while(|event| {
            *letters[event.input as usize].get_or_insert_with(|| match log.value(event.input) {
                called @ Value::Object(_) if symbols.arguments.is_some() => {
                    symbols.word_from_json(&Value::Array(vec![called.clone()])).ok()?.pop()
                }
                Value::String(text) => letter(&hide(text).into(), symbols).ok(),
                other => letter(other, symbols).ok(),
            })
        });
        let word = Vec::from_iter(known.take(model.longest()));
        let is_cut = symbols.answers == Answers::WholeWord && word.len() < session.events.len();
        let answer = if is_cut { Vec::new() } else { model.machine.answer(&word) };
        logged(session).enumerate().find_map(|(at, logged)| {
            let (logged, expected) =
                (log.value(logged), answer.get(at).copied().unwrap_or(Output::UNKNOWN));
            let agrees = match symbols.kind() {
                _ if expected == Output::UNKNOWN => false,
                Kind::Acceptor => *logged == (expected == Output::ACCEPT),
                _ => hide(&name(logged)) == symbols.output_name(expected),
            };
            (!agrees).then(|| departure(&log, session, at, symbols.output_to_json(expected)))
        })
    };
    let departures = Vec::from_iter(log.sessions.iter().filter_map(&mut first_departure));
    let unknown = departures.iter().filter(|it| it.expected.is_null()).count();
    Ok(Departures {
        traces: log.sessions.len(),
        differing: departures.len() - unknown,
        unknown,
        departures,
    })
}
