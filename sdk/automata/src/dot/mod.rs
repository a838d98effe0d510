//! Graphviz DOT: reading Mealy machines, DFAs and Moore machines as people publish them, and writing models.

mod entities;
mod kind;
mod label;
mod lexer;
mod moore;
mod parser;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use kind::{GUARDS_NOTE, Model, read};
pub use read::read_mealy;
pub use write::{write_labeller, write_mealy, write_sfa, write_symbolic_mealy};

pub(crate) const MAX_TRANSITIONS: usize = 20_000_000;

/// Why a DOT file is not a model, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct Error {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub help: Option<&'static str>,
}

/// An [`Error`] whose place is still a byte offset, since counting lines is only worth it once.
struct Fault {
    offset: usize,
    message: String,
    help: Option<&'static str>,
}

impl Fault {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), help: None }
    }

    fn with_help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    fn too_many_transitions(offset: usize) -> Self {
        Self::new(offset, format!("the machine has more than {MAX_TRANSITIONS} transitions"))
    }

    fn stochastic(offset: usize) -> Self {
        Self::new(
            offset,
            "edges carry probabilities: this is a stochastic model, not a Mealy machine",
        )
    }

    fn guards(offset: usize) -> Self {
        Self::new(
            offset,
            "this is a drawing of a symbolic model: its labels are guards, not letters",
        )
        .with_help("use the model.json that it was drawn from")
    }

    fn locate(self, text: &str) -> Error {
        let before = &text[..self.offset];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Error { line: line_of(text, self.offset), column, message: self.message, help: self.help }
    }
}

fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].bytes().filter(|&byte| byte == b'\n').count() + 1
}

/// The start of a user's text, safe and short enough for a message.
fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    let more = if text.chars().nth(LENGTH).is_some() { "…" } else { "" };
    format!("{:?}{more}", text.chars().take(LENGTH).collect::<String>())
}
