//! Graphviz DOT: reading Mealy machines as people publish them, and writing models.

mod entities;
mod label;
mod lexer;
mod parser;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use read::{read_mealy, read_mealy_with_warnings};
pub use write::{write_labeller, write_mealy, write_sfa, write_symbolic_mealy};

const MAX_TRANSITIONS: usize = 20_000_000;

/// Why a DOT file is not a Mealy machine, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct Error {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The cause.
    pub message: String,
}

/// An [`Error`] whose place is still a byte offset, since counting lines is only worth it once.
struct Fault {
    offset: usize,
    message: String,
}

impl Fault {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    fn too_many_transitions(offset: usize) -> Self {
        Self::new(offset, format!("the machine has more than {MAX_TRANSITIONS} transitions"))
    }

    fn locate(self, text: &str) -> Error {
        let before = &text[..self.offset];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Error { line: line_of(text, self.offset), column, message: self.message }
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
