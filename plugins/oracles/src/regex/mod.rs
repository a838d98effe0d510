//! The `regex` oracle: a regular expression, or several with names, stand in for the system.

mod classes;
mod dfa;
mod nfa;
mod surrogates;
mod symbolic;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use regex_syntax::ast::ErrorKind;
use regex_syntax::ast::parse::Parser;
use regex_syntax::hir::Hir;
use regex_syntax::hir::translate::Translator;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use surmise_sdk::automata::Labeller;
use surmise_sdk::automata::saved::{SavedLabeller, SavedSfa};
use surmise_sdk::{
    Context, Description, DynAlgebra, Error, Oracle, Output, Result, Session, WhiteBox,
};

use self::dfa::Dfa;
use self::nfa::Nfa;

/// The longest pattern, in bytes.
const LONGEST_PATTERN: usize = 20_000;

/// The default label of the words that none of several patterns matches.
const OTHERWISE: &str = "other";

/// Accepts the words that a regular expression matches, or labels each word with the name of the first
/// of several that does. It is a white box, so a result can be proved equal to it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("examples" = [{ "pattern": "[+-]?[0-9]+" }]))]
pub(crate) struct Options {
    /// The expression, in the syntax of Rust's `regex` crate, without `\b` or multi-line anchors.
    /// It must match the whole word. Give this or `patterns`.
    pattern: Option<String>,
    /// Such expressions by name, which make it a labeller. A word's label is the name of the first in
    /// the file that matches it.
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    patterns: Option<IndexMap<String, String>>,
    /// The label of the words that none of `patterns` matches. Default: `other`.
    otherwise: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Patterns {
    identity: Value,
    dfa: Arc<Dfa>,
    /// The name of each pattern, and the label of the other words. Empty for an acceptor.
    labels: Arc<IndexSet<String>>,
    /// The label of the other words, which may be a pattern's name.
    otherwise: Output,
}

pub(crate) fn build(options: Options, _: &Context) -> Result<Patterns> {
    match options {
        Options { pattern: Some(pattern), patterns: None, otherwise: None } => {
            acceptor(&pattern).map_err(|error| error.at("pattern"))
        }
        Options { pattern: None, patterns: Some(patterns), otherwise } => labeller(&patterns, otherwise),
        Options { pattern: Some(_), patterns: Some(_), .. } => {
            Err(Error::invalid("give `pattern` or `patterns`, and not both")
                .with_help("`pattern` makes an acceptor, and `patterns` a labeller")
                .at("patterns"))
        }
        Options { pattern: Some(_), .. } => {
            Err(Error::invalid("`otherwise` is a label, and a single `pattern` accepts or rejects")
                .with_help("remove it, or name the pattern, as in `patterns.INT = \"[0-9]+\"`")
                .at("otherwise"))
        }
        Options { .. } => Err(Error::invalid("oracle `regex` needs `pattern` or `patterns`")
            .with_help("write `pattern = \"[0-9]+\"` for an acceptor, or `patterns.INT = \"[0-9]+\"` for a labeller")),
    }
}

fn acceptor(pattern: &str) -> Result<Patterns> {
    let dfa = Arc::new(Dfa::new(&Nfa::new(&[parse(pattern)?], |_, error| error)?)?);
    Ok(Patterns {
        identity: pattern.into(),
        dfa,
        labels: Arc::default(),
        otherwise: Output::REJECT,
    })
}

fn labeller(patterns: &IndexMap<String, String>, otherwise: Option<String>) -> Result<Patterns> {
    if patterns.is_empty() {
        return Err(Error::invalid("`patterns` names no pattern").at("patterns"));
    } else if otherwise.is_none() && patterns.contains_key(OTHERWISE) {
        let error = Error::invalid(format!(
            "`{OTHERWISE}` is also the label of the words that no pattern matches"
        ))
        .with_help("rename the pattern, or set `otherwise`");
        return Err(error.at(OTHERWISE).at("patterns"));
    }
    let mut labels: IndexSet<String> = patterns.keys().cloned().collect();
    let blame = |index: usize, error: Error| error.at(&labels[index]).at("patterns");
    let tree =
        |(index, pattern): (usize, &String)| parse(pattern).map_err(|error| blame(index, error));
    let trees = patterns.values().enumerate().map(tree).collect::<Result<Vec<_>>>()?;
    let dfa = Dfa::new(&Nfa::new(&trees, blame)?).map_err(|error| error.at("patterns"))?;
    let winners: FxHashSet<usize> = dfa.matched.iter().flatten().copied().collect();
    for (_, name) in labels.iter().enumerate().filter(|(index, _)| !winners.contains(index)) {
        tracing::warn!(
            "no word gets the label `{name}`: its pattern matches none that an earlier one does not"
        );
    }
    let identity = json!({ "patterns": Vec::from_iter(patterns), "otherwise": otherwise });
    let otherwise = Output::new(labels.insert_full(otherwise.unwrap_or(OTHERWISE.into())).0);
    Ok(Patterns { identity, dfa: Arc::new(dfa), labels: Arc::new(labels), otherwise })
}

fn parse(pattern: &str) -> Result<Hir> {
    if pattern.len() > LONGEST_PATTERN {
        return Err(Error::invalid(format!(
            "the pattern is {} bytes long, and the limit is {LONGEST_PATTERN}",
            pattern.len()
        )));
    }
    translate(pattern).map_err(|error| {
        let (cause, span) = match &*error {
            regex_syntax::Error::Parse(error) => (error.kind().to_string(), error.span()),
            regex_syntax::Error::Translate(error) => (error.kind().to_string(), error.span()),
            _ => return Error::invalid(error),
        };
        let position = pattern[..span.start.offset].chars().count() + 1;
        let refusal = Error::invalid(format!("bad pattern at character {position}: {cause}"));
        match &*error {
            regex_syntax::Error::Parse(error)
                if matches!(
                    error.kind(),
                    ErrorKind::UnsupportedLookAround | ErrorKind::UnsupportedBackreference
                ) =>
            {
                refusal.with_help(USE_A_PROGRAM)
            }
            _ => refusal,
        }
    })
}

fn translate(pattern: &str) -> Result<Hir, Box<regex_syntax::Error>> {
    let mut ast = Parser::new().parse(pattern).map_err(|error| Box::new(error.into()))?;
    surrogates::bridge(&mut ast, pattern);
    Translator::new().translate(pattern, &ast).map_err(|error| Box::new(error.into()))
}

const USE_A_PROGRAM: &str =
    "to learn what another engine matches, run it through the `process` or `command` oracle";

fn too_big(what: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the pattern is too big: {what}"))
        .with_help("lower its repetition counts, or learn its alternatives one at a time")
}

impl Patterns {
    /// The state that the word leads to.
    fn run(&self, word: &Value) -> Result<usize> {
        let pieces = word.as_array().map_or(std::slice::from_ref(word), Vec::as_slice);
        let end = pieces
            .iter()
            .try_fold(Dfa::START, |state, piece| Some(self.dfa.run(state, piece.as_str()?)));
        end.ok_or_else(|| Error::invalid(format!("a pattern matches text, not {word}")))
    }

    fn label_of(&self, state: usize) -> Output {
        self.dfa.matched[state].map_or(self.otherwise, Output::new)
    }

    fn name(&self, label: Output) -> Result<String> {
        let name = self.labels.get_index(label.index());
        name.cloned().ok_or_else(|| Error::failed("a single pattern has no labels"))
    }
}

fn needed(algebra: Option<&DynAlgebra>) -> Result<&DynAlgebra> {
    algebra.ok_or_else(|| Error::failed("a pattern's model needs an algebra"))
}

impl Oracle for Patterns {
    fn describe(&self) -> Description {
        let mut description = Description::acceptor(self.identity.clone());
        description.has_labels = !self.labels.is_empty();
        (description.deterministic, description.white_box, description.copies) = (true, true, None);
        description
    }

    fn open(&self, _worker: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(self.clone()))
    }

    fn check_algebra(&self, algebra: &DynAlgebra) -> Result<()> {
        symbolic::Letters::of(algebra).map(drop)
    }

    fn model(&self, algebra: Option<&DynAlgebra>) -> Result<WhiteBox> {
        let algebra = needed(algebra)?;
        Ok(WhiteBox::Sfa(symbolic::automaton(&self.dfa, algebra)?.minimised(algebra)))
    }

    fn saved_model(&self, algebra: Option<&DynAlgebra>) -> Result<Value> {
        let algebra = needed(algebra)?;
        let labels = (0..self.dfa.rows.len()).map(|state| self.label_of(state)).collect();
        let labeller = Labeller::new(symbolic::automaton(&self.dfa, algebra)?, labels);
        let labeller = labeller.map_err(Error::failed)?.minimised(algebra);
        let names = labeller.labels().iter().map(|&label| self.name(label));
        let outline = SavedSfa::new(labeller.sfa(), algebra, algebra.config(), Vec::new());
        Ok(json!(SavedLabeller::new(outline, names.collect::<Result<Vec<_>>>()?)))
    }
}

impl Session for Patterns {
    fn accepts(&mut self, word: &Value) -> Result<bool> {
        Ok(self.dfa.matched[self.run(word)?].is_some())
    }

    fn label(&mut self, word: &Value) -> Result<String> {
        self.name(self.label_of(self.run(word)?))
    }
}
