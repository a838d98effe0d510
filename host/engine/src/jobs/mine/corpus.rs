//! A log in a run's letters and outputs.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde_json::Value;
use surmise_data::log::{RawLog, Session, Shape, ValueId, lookalikes};
use surmise_sdk::{Algebra, DynAlgebra, Error, Letter, Output, Query, Result, Task, Word};
use surmise_text::grouped;

use super::reading::name;
use crate::machine::Symbols;
use crate::outcome::mined::Departure;
use crate::registry::{Builder, integer_algebra, listing_algebra};
use crate::secrets::Secrets;

/// More than these are ids or times that a rule should have taken out, and would make every table huge.
const MAX_INPUTS: usize = 2_000;

pub(super) struct Corpus {
    pub log: RawLog,
    pub symbols: Symbols,
    /// For each of the log's sessions.
    words: Vec<Word>,
    answers: Vec<Vec<Output>>,
}

impl Corpus {
    /// `algebra` is the pipeline's table, or `null`.
    pub(super) fn new(
        mut log: RawLog,
        algebra: &Value,
        builder: &Builder,
        secrets: &Secrets,
    ) -> Result<Self> {
        let events = log.sessions.iter().flat_map(|session| &session.events);
        let inputs = IndexSet::<_, FxBuildHasher>::from_iter(events.map(|event| event.input));
        let mut symbols = match log.shape {
            Some(Shape::Words) => word_symbols(&log, &inputs, algebra, builder, secrets)?,
            _ if !algebra.is_null() => {
                return Err(Error::invalid(
                    "an algebra is for whole words, but this log has an output for each input",
                )
                .with_help("remove this table")
                .at("algebra"));
            }
            _ => Symbols::mealy(input_names(&log, &inputs)?, secrets.clone())?,
        };
        let (mut letters, mut outputs) =
            (vec![None; log.values.len()], vec![None; log.values.len()]);
        let (mut words, mut answers) = (Vec::new(), Vec::<Vec<Output>>::new());
        for session in &log.sessions {
            let mut word = Word::with_capacity(session.events.len());
            for event in &session.events {
                word.push(match &mut letters[event.input as usize] {
                    Some(known) => *known,
                    slot => *slot.insert(
                        letter(log.value(event.input), &symbols)
                            .map_err(|it| it.in_file(log.place(session, event.line)))?,
                    ),
                });
            }
            let mut output = |id: ValueId| {
                *outputs[id as usize].get_or_insert_with(|| match log.value(id) {
                    Value::Bool(verdict) if symbols.kind() == surmise_sdk::Kind::Acceptor => {
                        (*verdict).into()
                    }
                    value => symbols.intern(&secrets.redact(&name(value))),
                })
            };
            answers.push(logged(session).map(&mut output).collect());
            words.push(word);
        }
        log.warnings.extend(lookalikes("inputs", symbols.inputs().iter().map(String::as_str)));
        log.warnings.extend(lookalikes("answers", symbols.outputs().iter().map(String::as_str)));
        let mut all = answers.iter().flatten();
        if let Some(&only) = all.next().filter(|&first| all.all(|other| other == first)) {
            let only = symbols.output_to_json(only);
            log.warnings.push(format!(
                "every answer is {only}, so the log cannot show which words get another"
            ));
        }
        Ok(Self { log, symbols, words, answers })
    }

    pub(super) fn task(&self) -> Task {
        let mut task = Task::new(self.symbols.alphabet.clone());
        task.has_labels = self.symbols.has_labels;
        task
    }

    pub(super) fn traces(&self) -> Vec<Query<'_>> {
        self.words
            .iter()
            .zip(&self.answers)
            .map(|(word, expected)| Query { word, expected })
            .collect()
    }

    pub(super) fn events(&self) -> usize {
        self.words.iter().map(Vec::len).sum()
    }
}

/// A session's outputs, or its label.
pub(super) fn logged(session: &Session) -> impl Iterator<Item = ValueId> {
    session.events.iter().filter_map(|event| event.output).chain(session.label)
}

/// The departure of a session's answer at this position from what is `expected`.
pub(super) fn departure(log: &RawLog, session: &Session, at: usize, expected: Value) -> Departure {
    let event = session.events.get(at).filter(|_| session.label.is_none());
    let logged = event.and_then(|event| event.output).or(session.label);
    Departure {
        trace: session.name.clone(),
        file: log.files[session.file].clone(),
        line: event.map_or(session.line, |event| event.line),
        step: event.map(|_| at + 1),
        input: event.map(|event| log.value(event.input).clone()).into(),
        logged: logged.map(|id| log.value(id).clone()).into(),
        expected,
        votes: None,
    }
}

pub(super) fn letter(value: &Value, symbols: &Symbols) -> Result<Letter> {
    match symbols.algebra() {
        Some(algebra) => symbolic_letter(value, algebra),
        None => symbols.named_input(&name(value)),
    }
}

/// A table cannot tell the number 5 from the text.
fn symbolic_letter(value: &Value, algebra: &DynAlgebra) -> Result<Letter> {
    algebra.letter_from_json(value).or_else(|cause| {
        let other = match value {
            Value::String(text) => serde_json::from_str(text).unwrap_or_default(),
            other => other.to_string().into(),
        };
        algebra.letter_from_json(&other).map_err(|_| Error::invalid(cause))
    })
}

/// Where the log first has this input.
fn place_of(log: &RawLog, input: ValueId) -> String {
    let mut places = log.sessions.iter().filter_map(|session| {
        Some(log.place(session, session.events.iter().find(|it| it.input == input)?.line))
    });
    places.next().unwrap_or_default()
}

fn refuse_multitude(
    log: &RawLog,
    inputs: &IndexSet<ValueId, FxBuildHasher>,
    help: &str,
) -> Result<()> {
    let Some(&excess) = inputs.get_index(MAX_INPUTS) else { return Ok(()) };
    let (found, limit) = (grouped(inputs.len() as u64), grouped(MAX_INPUTS as u64));
    Err(Error::invalid(format!(
        "the log has {found} different inputs, such as {}, and the limit is {limit}",
        log.value(excess)
    ))
    .in_file(place_of(log, excess))
    .with_help(help))
}

/// In a journal's order, or else in the log's.
fn input_names(log: &RawLog, inputs: &IndexSet<ValueId, FxBuildHasher>) -> Result<Vec<String>> {
    if let Some(&odd) = inputs.iter().find(|&&id| {
        log.value(id).is_object() || log.value(id).is_array() || log.value(id).is_null()
    }) {
        return Err(Error::invalid(format!("an input is a name, not {}", log.value(odd)))
            .in_file(place_of(log, odd))
            .with_help("guards on arguments are not mined; a rule with an `input` can sort them into names"));
    }
    refuse_multitude(
        log,
        inputs,
        "take ids and other data out of them, with `rules` that have an `input`",
    )?;
    let own = IndexSet::<_>::from_iter(inputs.iter().map(|&id| name(log.value(id))));
    let listed = log.alphabet["inputs"].as_array().into_iter().flatten().map(name);
    let all =
        IndexSet::<_>::from_iter(listed.filter(|it| own.contains(it)).chain(own.iter().cloned()));
    Ok(all.into_iter().map(String::from).collect())
}

fn word_symbols(
    log: &RawLog,
    inputs: &IndexSet<ValueId, FxBuildHasher>,
    algebra: &Value,
    builder: &Builder,
    secrets: &Secrets,
) -> Result<Symbols> {
    let letters = || inputs.iter().map(|&id| log.value(id));
    let config = match (algebra, &log.alphabet["algebra"]) {
        (Value::Null, Value::Null) if log.has_strings || inputs.is_empty() => Value::Null,
        (Value::Null, Value::Null) if letters().all(Value::is_i64) => integer_algebra(),
        (Value::Null, Value::Null) => {
            refuse_multitude(
                log,
                inputs,
                "give an `[algebra]` that has them all, such as `intervals`",
            )?;
            let mut letters = Vec::from_iter(letters().cloned());
            letters.sort_by_cached_key(|it| (name(it).parse::<i64>().ok(), it.to_string()));
            letters.dedup();
            listing_algebra(letters)
        }
        (Value::Null, given) | (given, _) => given.clone(),
    };
    let algebra = builder.algebra(&config).map_err(|error| error.at("algebra"))?;
    let is_verdict = |session: &Session| session.label.is_some_and(|id| log.value(id).is_boolean());
    let has_verdicts = is_verdict(&log.sessions[0]);
    if let Some(odd) = log.sessions.iter().find(|session| is_verdict(session) != has_verdicts) {
        return Err(Error::invalid("the log mixes labels with the verdicts `true` and `false`")
            .in_file(log.place(odd, odd.line)));
    }
    Ok(match has_verdicts {
        true => Symbols::acceptor(algebra),
        false => Symbols::labeller(algebra, secrets.clone()),
    })
}
