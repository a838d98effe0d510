//! The one error type that passes through every layer and across the ABI.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of anything that a component or the host may refuse.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What an [`Error`] means for the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The user's options or files are wrong. Exit status 2.
    Invalid,
    /// The system died or hung up in the middle of a query. The teacher opens a new session and asks again.
    Lost,
    /// A limit or an interrupt ends the run. Pass it on.
    Stopped,
    /// A vote overturned a cached answer, and the host will rebuild learner and tester. Pass it on.
    Revised,
    /// The system, a plugin or the disk failed. Exit status 1.
    #[serde(other)]
    Failed,
}

/// Says what happened, where, and what to do next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Details {
    kind: ErrorKind,
    message: String,
    #[serde(default)]
    help: Option<String>,
    #[serde(default)]
    option: Vec<String>,
    #[serde(default)]
    place: Option<String>,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            help: None,
            option: Vec::new(),
            place: None,
        }))
    }

    /// The user's options or files are wrong.
    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// The system, a plugin or the disk failed.
    pub fn failed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    /// The system went away, and a new session may succeed.
    pub fn lost(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Lost, message)
    }

    /// A limit or an interrupt ends the run.
    pub fn stopped(reason: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Stopped, reason)
    }

    /// Adds what the user can do about it.
    pub fn with_help(mut self, help: impl fmt::Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    /// Blames an option, so that the host points at its line in the pipeline. Calls go from the
    /// inside out: `error.at("pattern").at(2).at("rules")` blames `rules[2].pattern`.
    pub fn at(mut self, key: impl fmt::Display) -> Self {
        self.0.option.insert(0, key.to_string());
        self
    }

    /// Blames a place in a file other than the pipeline, as `file` or `file:line:column`.
    pub fn in_file(mut self, place: impl fmt::Display) -> Self {
        self.0.place = Some(place.to_string());
        self
    }

    /// Puts `context` and a colon before the message.
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// What it means for the run.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What happened.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do next.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The path to the option blamed, outermost key first.
    #[doc(hidden)]
    pub fn option(&self) -> &[String] {
        &self.0.option
    }

    /// The place in a file that is blamed.
    #[doc(hidden)]
    pub fn place(&self) -> Option<&str> {
        self.0.place.as_deref()
    }

    /// Leaves a call that cannot return an error, such as an algebra's `and`, by unwinding.
    /// The SDK turns it back into this error at the plugin's edge.
    pub fn raise(self) -> ! {
        std::panic::resume_unwind(Box::new(self))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place() {
            Some(place) => write!(f, "{place}: {}", self.message()),
            None => f.write_str(self.message()),
        }
    }
}

impl std::error::Error for Error {}
