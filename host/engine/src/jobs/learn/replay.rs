//! Puts given words to the system.

use std::path::Path;

use serde_json::Value;
use surmise_sdk::files::read_text;
use surmise_sdk::{Error, Output, Query, Result, Teacher as _, Word};

use super::inquiry::Inquiry;
use super::setup::Setup;
use crate::jobs::job::Assignment;
use crate::machine::{Answers, Line, Symbols, adopt, parse_line};
use crate::model::SavedMachine;
use crate::questions::Finding;
use crate::teacher::Cost;

pub struct Replay {
    pub trials: Vec<Trial>,
    pub properties: Vec<Finding>,
    pub warnings: Vec<String>,
    pub cost: Cost,
}

/// One word of a file, and what became of it.
pub struct Trial {
    pub line: usize,
    pub word: Value,
    /// The line's own answer, and the model's, as far as there are any.
    pub expected: Vec<(&'static str, Value)>,
    pub found: Value,
}

impl Trial {
    /// Who expected something else, and what.
    pub fn miss(&self) -> Option<&(&'static str, Value)> {
        self.expected.iter().find(|(_, expected)| !agrees(expected, &self.found))
    }
}

/// `null` claims nothing.
fn agrees(expected: &Value, found: &Value) -> bool {
    match expected.as_array().zip(found.as_array()) {
        Some((expected, found)) => expected.iter().zip(found).all(|(a, b)| agrees(a, b)),
        None => expected.is_null() || expected == found,
    }
}

/// Runs the words of a file, each with its own answer or else bare, beside a model if there is one.
pub fn replay(assignment: Assignment<'_>, file: &Path, model: Option<&Path>) -> Result<Replay> {
    let saved = model.map(SavedMachine::read).transpose()?;
    let (mut setup, mut symbols) =
        Setup::new(assignment, saved.as_ref().and_then(|it| it.0.algebra()))?;
    let longest = saved.as_ref().and_then(|it| it.1.word_length).map_or(usize::MAX, usize::from);
    let machine = saved.zip(model).map(|((saved, _), path)| {
        adopt(&saved, &mut symbols).map_err(|error| error.in_file(path.display()))
    });
    let machine = machine.transpose()?;
    let (mut trials, mut words) = (Vec::new(), Vec::new());
    for (number, text) in
        (1..).zip(read_text(file)?.lines()).filter(|(_, it)| !it.trim().is_empty())
    {
        let line = read(text, &setup, &symbols);
        let Line { word, answer, .. } =
            line.map_err(|it| it.in_file(format!("{}:{number}", file.display())))?;
        let claimed = machine.as_ref().filter(|_| word.len() <= longest);
        let modelled =
            claimed.map(|machine| ("model", symbols.answer_to_json(&machine.answer(&word))));
        let expected =
            answer.map(|answer| ("expected", answer)).into_iter().chain(modelled).collect();
        trials.push(Trial {
            line: number,
            word: symbols.word_to_json(&word),
            expected,
            found: Value::Null,
        });
        words.push(word);
    }
    if words.is_empty() {
        return Err(Error::invalid("the file holds no word").in_file(file.display()));
    }
    setup.sentry.keep_only_properties();
    let mut inquiry = Inquiry::new(setup, symbols, None);
    assignment.observer.watch(inquiry.gauge());
    let answers = inquiry.until_unrevised(|inquiry| {
        let answers = ask(inquiry, &words)?;
        inquiry.review_violations()?;
        for ((word, answer), trial) in words.iter().zip(&answers).zip(&trials) {
            if !trial.expected.iter().all(|(_, expected)| agrees(expected, answer)) {
                inquiry.teacher.confirm(&[word])?;
            }
            inquiry.judge(word)?;
        }
        Ok(answers)
    })?;
    trials.iter_mut().zip(answers).for_each(|(trial, found)| trial.found = found);
    let (counts, properties) = (inquiry.teacher.counts(), inquiry.history.snapshot().properties);
    Ok(Replay {
        trials,
        properties,
        warnings: inquiry
            .setup
            .sentry
            .doubts_of_runs(inquiry.teacher.symbols())
            .into_iter()
            .chain(counts.flakiness())
            .collect(),
        cost: counts.total(),
    })
}

/// The system's confirmed answer to each word. `algebra` is the table to use if the pipeline has none.
pub fn answers(
    assignment: Assignment<'_>,
    algebra: Option<&Value>,
    words: &[Value],
) -> Result<Vec<Value>> {
    let (setup, symbols) = Setup::new(assignment, algebra)?;
    let words = words.iter().map(|word| setup.settings.limits.admit(symbols.word_from_json(word)?));
    let words = words.collect::<Result<Vec<Word>>>();
    let words = words.map_err(|error| error.context("the pipeline does not fit its model"))?;
    let mut inquiry = Inquiry::new(setup, symbols, None);
    assignment.observer.watch(inquiry.gauge());
    inquiry.until_unrevised(|inquiry| {
        let answers = ask(inquiry, &words)?;
        inquiry.teacher.confirm(&Vec::from_iter(words.iter().map(Vec::as_slice)))?;
        Ok(answers)
    })
}

fn ask(inquiry: &mut Inquiry, words: &[Word]) -> Result<Vec<Value>> {
    let answers =
        inquiry.teacher.ask(&Vec::from_iter(words.iter().map(|word| Query::new(word))))?;
    let spell = |answer: &Vec<Output>| inquiry.teacher.symbols().answer_to_json(answer);
    Ok(answers.iter().map(spell).collect())
}

fn read(text: &str, setup: &Setup, symbols: &Symbols) -> Result<Line> {
    let Line { word, mut answer, stray } = parse_line(text, symbols)?;
    if let Some(key) = stray {
        return Err(Error::invalid(format!(
            "the line has {key:?} but no `answer`, so nothing would be compared"
        ))
        .with_help(r#"name the key `answer`, or add `"answer": null`"#));
    }
    let is_output = |output: &Value| output.is_string() || output.is_null();
    let shape = match (&answer, symbols.answers) {
        (None, _) => None,
        (Some(label), _) if symbols.has_labels => {
            (!label.is_string()).then_some("a label, as a string")
        }
        (Some(Value::Bool(_)), Answers::WholeWord) => None,
        (Some(Value::Array(outputs)), Answers::EachStep)
            if outputs.len() == word.len() && outputs.iter().all(is_output) =>
        {
            None
        }
        (_, Answers::EachStep) => Some("a list with one string for each input"),
        (_, Answers::WholeWord) => Some("`true` or `false`"),
    };
    if let Some(shape) = shape {
        return Err(Error::invalid(format!("`answer` must be {shape}")));
    }
    answer.iter_mut().for_each(|answer| symbols.secrets.redact_json(answer));
    Ok(Line { word: setup.settings.limits.admit(word)?, answer, stray: None })
}
