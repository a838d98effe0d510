//! A model in another format. It needs no plugin.

use std::path::Path;

use serde_json::{Value, json};
use surmise_engine::model::{Model, SavedMachine, StlModel, summary_beside};
use surmise_sdk::automata::saved::SavedLabeller;
use surmise_sdk::files::Caveats;
use surmise_sdk::{Error, ErrorKind, Result};

use crate::automaton::exported_page;
use crate::compact_dot::compact_dot;
use crate::diagram::background;
use crate::formulas::formulas;
use crate::mermaid::mermaid;
use crate::regex::{check_text, regex};
use crate::stl;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Graphviz, with every transition: for tools
    Dot,
    /// Graphviz, with parallel edges merged: for reading
    CompactDot,
    /// The model file
    Json,
    /// A Mermaid diagram
    Mermaid,
    /// The report, as one page that works offline
    Html,
    /// A regular expression, for an acceptor of text, or for each label of a labeller
    Regex,
    /// The formulas of a tree or an envelope
    Stl,
    /// The same in RTAMT's syntax
    Rtamt,
}

pub fn export(path: &Path, format: Format) -> Result<String> {
    let (model, caveats) = Model::read(path)?;
    let model = match model {
        Model::Automaton(model) => model,
        Model::Stl(model) => {
            return export_stl(&model, format, summary_beside(path).as_ref())
                .map_err(|error| error.in_file(path.display()));
        }
    };
    match format {
        Format::Json => model.to_json(caveats),
        Format::Dot => Ok(model.to_dot(caveats)),
        Format::CompactDot => Ok(compact_dot(&model, caveats)),
        Format::Mermaid => Ok(mermaid(&model, caveats)),
        Format::Html => exported_page(&model, caveats, path),
        Format::Regex => {
            export_regex(&model, caveats).map_err(|error| error.in_file(path.display()))
        }
        Format::Stl | Format::Rtamt => Err(Error::invalid("an automaton has no formula")
            .in_file(path.display())
            .with_help("choose from `dot`, `compact-dot`, `json`, `mermaid`, `html` and `regex`")),
    }
}

fn export_regex(model: &SavedMachine, caveats: Caveats) -> Result<String> {
    let text = match model {
        SavedMachine::Sfa(acceptor) => regex(acceptor)? + "\n",
        SavedMachine::Labeller(labeller) => regex_of_each_label(labeller)?,
        SavedMachine::Partial(_) => {
            return Err(Error::invalid(
                "a regex cannot say that a word is unknown, and this model is partial",
            )
            .with_help("choose from `dot`, `compact-dot`, `json`, `mermaid` and `html`"));
        }
        SavedMachine::Mealy(_) | SavedMachine::SymbolicMealy(_) => {
            return Err(Error::invalid(format!(
                "a regex describes an acceptor or a labeller, and this is {}",
                model.kind().noun()
            ))
            .with_help("choose from `dot`, `compact-dot`, `json`, `mermaid` and `html`"));
        }
    };
    // Unlike the other formats, a pattern has no place to record this.
    if let Some(length) = caveats.word_length {
        tracing::warn!(
            "the model claims nothing about words longer than {length}, so neither does the regex"
        );
    }
    Ok(text)
}

/// A line for each label. The background comes last, and is left out if its pattern is too big: it is
/// whatever the others do not match.
fn regex_of_each_label(model: &SavedLabeller) -> Result<String> {
    let (mut acceptor, background) = (model.outline(), background(model));
    check_text(&acceptor)?;
    let mut labels = model.labels();
    labels.sort_by_key(|&label| Some(label) == background);
    let mut text = String::new();
    for label in labels {
        for (state, labelled) in acceptor.states.iter_mut().zip(&model.states) {
            state.accepting = labelled.label == label;
        }
        let (is_rest, label) = (Some(label) == background && !text.is_empty(), json!(label));
        match regex(&acceptor) {
            Ok(pattern) => text += &format!("{label}\t{pattern}\n"),
            Err(error) if is_rest && error.kind() == ErrorKind::Invalid => tracing::warn!(
                "the label {label} has no line, and belongs to every word that no line matches: {}",
                error.message()
            ),
            Err(error) => return Err(error.context(format!("label {label}"))),
        }
    }
    Ok(text)
}

/// `summary` is the `summary.json` beside the model, if there is one.
fn export_stl(model: &StlModel, format: Format, summary: Option<&Value>) -> Result<String> {
    match format {
        Format::Json => model.to_json(),
        Format::Html => Ok(stl::page(model, summary, &<_>::default())),
        Format::Stl | Format::Rtamt => formulas(model, format == Format::Rtamt),
        _ => Err(Error::invalid("that format is for automata")
            .with_help("an STL model exports to `stl`, `rtamt`, `json` and `html`")),
    }
}
