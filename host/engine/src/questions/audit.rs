//! Checks properties and flows on a saved model.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use surmise_sdk::{Error, Letter, Output, Result};

use super::property::Property;
use super::shortcuts::{Shortcut, bypasses};
use crate::config::Pipeline;
use crate::loaded::Loaded;
use crate::machine::{Answers, Symbols, parse_word};

#[derive(Default, Serialize)]
pub struct Audit {
    pub properties: Vec<Finding>,
    pub shortcuts: Vec<Shortcut>,
    /// Whether the model is partial, so that it may hide violations and shortcuts.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(skip)]
    pub flows: Vec<Flow>,
}

/// What became of one property.
#[derive(Clone, Serialize)]
pub struct Finding {
    pub name: String,
    pub formula: String,
    pub holds: bool,
    /// Whether it holds only because its premise never occurs.
    pub vacuous: bool,
    /// A shortest word at whose last step it fails.
    pub word: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub outputs: Value,
    /// If it holds only as far as a partial model is known: a shortest word that goes beyond that.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub unknown: Value,
}

/// A flow and the model's answer, with the answer to each of its shortcuts.
pub struct Flow {
    pub word: Value,
    pub outputs: Value,
    pub shortcuts: Vec<(Shortcut, Value)>,
}

impl Finding {
    pub(crate) fn holding(property: &Property, vacuous: bool) -> Self {
        let (name, formula) = (property.name.clone(), property.text.clone());
        let (word, outputs, unknown) = Default::default();
        Self { name, formula, holds: true, vacuous, word, outputs, unknown }
    }

    pub(crate) fn violated(
        property: &Property,
        word: &[Letter],
        answer: &[Output],
        symbols: &Symbols,
    ) -> Self {
        let (word, outputs) = (symbols.word_to_json(word), symbols.answer_to_json(answer));
        Self { holds: false, word, outputs, ..Self::holding(property, false) }
    }
}

impl Audit {
    pub fn is_clean(&self) -> bool {
        self.shortcuts.is_empty() && self.properties.iter().all(|finding| finding.holds)
    }
}

/// A file's `[properties]` table. The rest of it, which may be a pipeline, is not looked at.
pub fn read_properties(path: &Path) -> Result<Pipeline> {
    let file = Pipeline::read_without_secrets(path)?;
    let refusal = match file.document["properties"].as_object() {
        Some(table) if table.is_empty() => Error::invalid("the table lists no property"),
        Some(table) => match table.iter().find(|(_, text)| !text.is_string()) {
            Some((name, _)) => Error::invalid("a property is a formula in quotes").at(name),
            None => return Ok(file),
        },
        None => Error::invalid("there is no `[properties]` table")
            .with_help("under that heading, give each property a line: `name = 'always(…)'`"),
    };
    Err(file.locate(refusal.at("properties")))
}

/// `formulas` are named by their text.
pub fn audit(
    model: &Loaded,
    files: &[Pipeline],
    formulas: &[String],
    flows: &[String],
) -> Result<Audit> {
    let (symbols, longest) = (&model.symbols, model.longest());
    let mut properties = Vec::new();
    for file in files {
        for (name, text) in file.document["properties"].as_object().into_iter().flatten() {
            let property = Property::new(name, text.as_str().unwrap_or_default(), symbols);
            properties
                .push(property.map_err(|error| file.locate(Property::within_table(error, name)))?);
        }
    }
    for text in formulas {
        properties.push(Property::new(text, text, symbols)?);
    }
    let machine = &model.machine;
    if symbols.answers == Answers::WholeWord {
        return Err(Error::invalid(format!(
            "a flow is a list of inputs, and {} has none",
            symbols.kind().noun()
        ))
        .with_help("ask it with `surmise find MODEL REGEX`"));
    }
    model.warn_of_limit();
    let unknown = machine.first_unknown().filter(|word| word.len() <= longest);
    let mut audit = Audit { partial: unknown.is_some(), ..Audit::default() };
    let unknown = Value::from(unknown.map(|word| symbols.word_to_json(&word)));
    for mut property in properties {
        property.doubts(Some(machine), symbols).iter().for_each(|doubt| tracing::warn!("{doubt}"));
        audit.properties.push(match property.violation(machine, symbols, longest)? {
            Some(word) => Finding::violated(&property, &word, &machine.answer(&word), symbols),
            None => {
                let vacuous = property.is_vacuous(machine, symbols, longest)?;
                Finding { unknown: unknown.clone(), ..Finding::holding(&property, vacuous) }
            }
        });
    }
    let answer = |word: &[Letter]| symbols.answer_to_json(&machine.answer(word));
    for text in flows {
        let blame = |error: Error| error.context(format!("in the flow `{text}`"));
        let flow = parse_word(text, symbols).map_err(blame)?;
        if flow.is_empty() || flow.len() > longest {
            let cause = if flow.is_empty() {
                "it has no input"
            } else {
                "it is longer than the model's `word_length`"
            };
            return Err(blame(Error::invalid(cause)));
        }
        if let Some(step) = machine.answer(&flow).iter().position(|&it| it == Output::UNKNOWN) {
            let cause = format!("the model does not know what happens at step {}", step + 1);
            return Err(blame(Error::invalid(cause)));
        }
        let found = bypasses(machine, &flow, longest).map_err(blame)?;
        let shortcuts =
            Vec::from_iter(found.iter().map(|it| (it.spell(&flow, symbols), answer(&it.word))));
        audit.shortcuts.extend(shortcuts.iter().map(|(shortcut, _)| shortcut.clone()));
        audit.flows.push(Flow {
            word: symbols.word_to_json(&flow),
            outputs: answer(&flow),
            shortcuts,
        });
    }
    Ok(audit)
}
