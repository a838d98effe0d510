//! The kinds of machine, and a hypothesis of any of them.

use serde::{Deserialize, Serialize};
use surmise_automata::{Labeller, Mealy, Sfa, SymbolicMealy};

use crate::{Error, Guard, Hypothesis, Result};

/// A kind of machine: its letters are listed or symbolic, and it answers each of them or the whole word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// It answers each listed input with an output.
    Mealy,
    /// It accepts or rejects whole words over an algebra.
    Acceptor,
    /// It gives each whole word over an algebra one of several labels.
    Labeller,
    /// It answers each input, which may carry arguments, with an output.
    SymbolicMealy,
    /// A kind from a later release.
    #[doc(hidden)]
    #[serde(other)]
    Unknown,
}

impl Kind {
    /// The kinds that a learner or tester is offered unless it [says otherwise](crate::Plugin::supporting).
    #[doc(hidden)]
    pub const BASIC: [Self; 2] = [Self::Mealy, Self::Acceptor];

    /// Its name in a message, with its article.
    #[doc(hidden)]
    pub fn noun(self) -> &'static str {
        match self {
            Self::Mealy => "a Mealy machine",
            Self::Acceptor => "an acceptor",
            Self::Labeller => "a labeller",
            Self::SymbolicMealy => "a Mealy machine with arguments",
            Self::Unknown => "a machine of a later release",
        }
    }
}

/// A complete, deterministic machine of a [`Task`](crate::Task)'s kind, over its letters and the teacher's
/// handles for outputs and labels.
#[derive(Clone)]
#[non_exhaustive]
#[expect(missing_docs)]
pub enum Automaton {
    Mealy(Mealy),
    Acceptor(Sfa<Guard>),
    Labeller(Labeller<Guard>),
    SymbolicMealy(SymbolicMealy<Guard>),
}

impl Automaton {
    /// Its kind.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Mealy(_) => Kind::Mealy,
            Self::Acceptor(_) => Kind::Acceptor,
            Self::Labeller(_) => Kind::Labeller,
            Self::SymbolicMealy(_) => Kind::SymbolicMealy,
        }
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        match self {
            Self::Mealy(machine) => machine.state_count(),
            Self::Acceptor(sfa) => sfa.states.len(),
            Self::Labeller(labeller) => labeller.labels().len(),
            Self::SymbolicMealy(machine) => machine.states.len(),
        }
    }

    /// The error for a component that was built for another kind.
    pub fn unexpected(&self) -> Error {
        Error::failed(format!("it was not built for {}", self.kind().noun()))
    }
}

impl From<Hypothesis> for Automaton {
    fn from(hypothesis: Hypothesis) -> Self {
        match hypothesis {
            Hypothesis::Mealy(machine) => Self::Mealy(machine),
            Hypothesis::Sfa(sfa) => Self::Acceptor(sfa),
        }
    }
}

impl TryFrom<Automaton> for Hypothesis {
    type Error = Error;

    fn try_from(automaton: Automaton) -> Result<Self> {
        match automaton {
            Automaton::Mealy(machine) => Ok(Self::Mealy(machine)),
            Automaton::Acceptor(sfa) => Ok(Self::Sfa(sfa)),
            other => Err(other.unexpected()),
        }
    }
}
