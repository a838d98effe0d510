//! One line of a journal: a run of the system, from its reset on.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_sdk::{Error, Letter, Query, Result};

use crate::machine::{Answers, Symbols};
use crate::teacher::runner::Run;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub word: Value,
    answer: Value,
    /// How many of the outputs are those of an earlier record, whose run this one continued.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub kept: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Record {
    pub(super) fn new(word: &[Letter], run: &Run, symbols: &Symbols) -> Self {
        let answer = match symbols.answers {
            Answers::EachStep => run.names(symbols).into(),
            Answers::WholeWord if symbols.has_labels => run.names(symbols).pop().into(),
            Answers::WholeWord => symbols.answer_to_json(&run.outputs),
        };
        Self {
            word: symbols.word_to_json(symbols.answers.about(word, run.outputs.len())),
            answer,
            kept: run.kept,
        }
    }

    /// Reads a line's JSON, with secrets and names as they are written today.
    pub(super) fn parse(json: Value, symbols: &Symbols) -> Result<Self> {
        let mut record: Self = serde_json::from_value(json).map_err(Error::invalid)?;
        if symbols.secrets.any() {
            record.word = symbols.word_to_json(&symbols.word_from_json(&record.word)?);
            symbols.secrets.redact_json(&mut record.answer);
        }
        let fits = match (symbols.answers, &record.answer) {
            (Answers::WholeWord, answer) => {
                record.kept == 0
                    && if symbols.has_labels { answer.is_string() } else { answer.is_boolean() }
            }
            (Answers::EachStep, Value::Array(outputs)) => {
                outputs.len() == symbols.word_from_json(&record.word)?.len()
                    && outputs.iter().all(Value::is_string)
                    && record.kept <= outputs.len()
            }
            _ => false,
        };
        fits.then_some(record)
            .ok_or_else(|| Error::invalid("the record's answer does not fit its word"))
    }

    /// What was put to the system, and the name of each output. A word that is answered whole is one step.
    pub(super) fn steps<'a>(&'a self, symbols: &'a Symbols) -> Vec<(&'a Value, &'a str)> {
        match (&self.word, &self.answer) {
            (Value::Array(inputs), Value::Array(outputs)) => {
                inputs.iter().zip(outputs.iter().filter_map(Value::as_str)).collect()
            }
            (word, Value::String(label)) => vec![(word, label)],
            (word, verdict) => vec![(word, symbols.output_name((*verdict == true).into()))],
        }
    }

    /// Those of its steps that may be taken again under a limit on the length of words.
    pub(super) fn steps_within<'a>(
        &'a self,
        limit: usize,
        symbols: &'a Symbols,
    ) -> Vec<(&'a Value, &'a str)> {
        let letters = match &self.word {
            Value::String(text) => text.chars().count(),
            word => word.as_array().map_or(0, Vec::len),
        };
        let mut steps = self.steps(symbols);
        steps.truncate(if symbols.answers == Answers::WholeWord && letters > limit {
            0
        } else {
            limit.max(1)
        });
        steps
    }

    /// Whether a run of the query, whose word is `spelt` thus, could have left this record.
    pub(super) fn answers(&self, query: &Query<'_>, spelt: &Value, symbols: &Symbols) -> bool {
        let starts_it = match (symbols.answers, spelt, &self.word) {
            (Answers::EachStep, Value::Array(asked), Value::Array(run)) => asked.starts_with(run),
            (_, asked, run) => asked == run,
        };
        starts_it && {
            let outputs = self.clone().into_run(symbols).outputs;
            let difference = symbols.answers.first_difference(query, &outputs);
            difference.map_or(symbols.answers.length(query.word), |at| at + 1) == outputs.len()
        }
    }

    pub(super) fn into_run(self, symbols: &Symbols) -> Run {
        let mut run =
            Run { kept: self.kept, repeated: self.kept, replayed: true, ..Run::default() };
        for (_, name) in self.steps(symbols) {
            run.push(name, symbols);
        }
        run
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fixtures::{ALPHABETS, mangled, seeded};

    const LINES: [&str; 4] = [
        r#"{"word":["GO",{"input":"SET","arguments":{"n":19}}],"answer":["x","y"],"kept":1}"#,
        r#"{"word":["GO","GO"],"answer":["x","y"],"kept":2}"#,
        r#"{"word":"0x1F","answer":"HEX"}"#,
        r#"{"word":[1,20],"answer":true}"#,
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_mangled_record_is_refused_or_has_an_answer_of_the_right_length(line in mangled(&LINES, "[]{},\"0129-.nx")) {
            let Ok(json) = serde_json::from_str::<Value>(&line) else { return Ok(()) };
            ALPHABETS.with(|alphabets| alphabets.iter().try_for_each(|symbols| {
                if let Ok(record) = Record::parse(json.clone(), symbols)
                    && let Ok(word) = symbols.word_from_json(&record.word)
                {
                    let run = record.into_run(symbols);
                    prop_assert_eq!(run.outputs.len(), symbols.answers.length(&word));
                    prop_assert!(run.kept <= run.outputs.len());
                }
                Ok(())
            }))?;
        }
    }
}
