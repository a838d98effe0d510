//! The `regex` oracle: a regular expression stands in for the system.

mod classes;
mod dfa;
mod nfa;
mod surrogates;
mod symbolic;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use regex_syntax::ast::ErrorKind;
use regex_syntax::ast::parse::Parser;
use regex_syntax::hir::Hir;
use regex_syntax::hir::translate::Translator;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use surmise_sdk::{Context, Description, DynAlgebra, Error, Oracle, Result, Session, WhiteBox};

use self::dfa::Dfa;

/// The longest pattern, in bytes.
const LONGEST_PATTERN: usize = 20_000;

/// Accepts the words that a regular expression matches. It is a white box, so a result can be
/// proved equal to it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("examples" = [{ "pattern": "[+-]?[0-9]+" }]))]
pub(crate) struct Options {
    /// The expression, in the syntax of Rust's `regex` crate, without `\b` or multi-line anchors.
    /// It must match the whole word.
    pattern: String,
}

#[derive(Clone)]
pub(crate) struct Pattern {
    text: String,
    dfa: Arc<Dfa>,
}

pub(crate) fn build(options: Options, _: &Context) -> Result<Pattern> {
    let dfa = parse(&options.pattern)
        .and_then(|hir| Dfa::new(&nfa::Nfa::new(&hir)?))
        .map_err(|error| error.at("pattern"))?;
    Ok(Pattern { text: options.pattern, dfa: Arc::new(dfa) })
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

impl Oracle for Pattern {
    fn describe(&self) -> Description {
        let mut description = Description::acceptor(self.text.as_str());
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
        let algebra = algebra.ok_or_else(|| Error::failed("a pattern's model needs an algebra"))?;
        symbolic::automaton(&self.dfa, algebra).map(WhiteBox::Sfa)
    }
}

impl Session for Pattern {
    fn accepts(&mut self, word: &Value) -> Result<bool> {
        let pieces = word.as_array().map_or(std::slice::from_ref(word), Vec::as_slice);
        let end = pieces
            .iter()
            .try_fold(Dfa::START, |state, piece| Some(self.dfa.run(state, piece.as_str()?)));
        end.map(|state| self.dfa.accepting[state])
            .ok_or_else(|| Error::invalid(format!("a pattern matches text, not {word}")))
    }
}
