//! The learner and tester roles, and what passes between them.

use serde::{Deserialize, Serialize};
use surmise_automata::symbolic_mealy::Inputs;
use surmise_automata::{Letter, Mealy, Sfa, Word};

use crate::{Automaton, DynAlgebra, Error, Guard, Kind, Result, Teacher};

/// What the system's words are made of.
#[derive(Clone)]
pub enum Alphabet {
    /// A Mealy system with this many inputs, which are the letters `0..n`.
    Inputs(usize),
    /// An acceptor over the letters of this algebra.
    Symbolic(DynAlgebra),
}

/// Words that the user gave in `[examples]`. The host has checked them against the system.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Examples {
    /// Words that an acceptor accepts.
    pub accept: Vec<Word>,
    /// Words that an acceptor rejects.
    pub reject: Vec<Word>,
    /// Input sequences that take a Mealy system somewhere worth seeing, or words for a labeller.
    pub words: Vec<Word>,
    /// Keywords: runs of letters that may occur anywhere in a word. The system has not seen them.
    pub tokens: Vec<Word>,
}

/// What a learner or tester is built to work on.
#[derive(Clone)]
#[non_exhaustive]
pub struct Task {
    /// What words are made of.
    pub alphabet: Alphabet,
    /// The user's example words.
    pub examples: Examples,
    /// Models of earlier versions, over this run's inputs and output handles. Where a model lacks
    /// an input, it loops with [`Output::UNKNOWN`](crate::Output::UNKNOWN).
    pub priors: Vec<Mealy>,
    /// The system's number of states, if the user knows it. The host takes a Mealy conjecture of
    /// that size as final, without calling the tester. With `priors`, it first tries any transition
    /// that the system has not yet taken. An acceptor is tested all the same, for its guards.
    pub known_states: Option<usize>,
    /// The most letters that a word may have. The host puts no longer one to the system, and the
    /// model claims nothing about them.
    pub word_length: Option<usize>,
    /// Whether a word over the algebra gets one of several labels, and not a verdict.
    pub has_labels: bool,
    /// If inputs carry arguments: their algebras, which make the letters of words.
    pub arguments: Option<Inputs<DynAlgebra>>,
}

impl Task {
    /// A task with no examples and no earlier knowledge.
    pub fn new(alphabet: Alphabet) -> Self {
        let (examples, priors, known_states, word_length) = Default::default();
        let (has_labels, arguments) = Default::default();
        Self { alphabet, examples, priors, known_states, word_length, has_labels, arguments }
    }

    /// The kind of machine. A component gets only the kinds that it [supports](crate::Plugin::supporting).
    pub fn kind(&self) -> Kind {
        match (&self.alphabet, &self.arguments) {
            (Alphabet::Inputs(_), None) => Kind::Mealy,
            (Alphabet::Inputs(_), Some(_)) => Kind::SymbolicMealy,
            (Alphabet::Symbolic(_), _) if self.has_labels => Kind::Labeller,
            (Alphabet::Symbolic(_), _) => Kind::Acceptor,
        }
    }

    /// The number of inputs, or the refusal that a component for Mealy systems gives an acceptor.
    pub fn inputs(&self) -> Result<usize> {
        match self.alphabet {
            Alphabet::Inputs(count) => Ok(count),
            Alphabet::Symbolic(_) => Err(wrong_machine("Mealy systems", "an acceptor")),
        }
    }

    /// The algebra, or the refusal that a component for acceptors gives a Mealy system.
    pub fn algebra(&self) -> Result<&DynAlgebra> {
        match &self.alphabet {
            Alphabet::Symbolic(algebra) => Ok(algebra),
            Alphabet::Inputs(_) => Err(wrong_machine("acceptors", "a Mealy system")),
        }
    }
}

fn wrong_machine(wanted: &str, found: &str) -> Error {
    Error::invalid(format!("it works on {wanted}, but the oracle is {found}"))
        .with_help("leave this table out to get the default for the oracle")
        .at("kind")
}

/// A complete, deterministic automaton over a [`Task`]'s alphabet.
#[derive(Clone)]
pub enum Hypothesis {
    /// A Mealy machine whose outputs are the teacher's handles.
    Mealy(Mealy),
    /// An acceptor over the task's algebra.
    Sfa(Sfa<Guard>),
}

impl Hypothesis {
    /// The number of states.
    pub fn state_count(&self) -> usize {
        match self {
            Self::Mealy(machine) => machine.state_count(),
            Self::Sfa(sfa) => sfa.states.len(),
        }
    }
}

/// Builds hypotheses step by step. The host owns the loop: conjecture, test, refine.
///
/// Report the number of states found through [`Context::progress`](crate::Context::progress) as it
/// grows: the progress line and the limit on states rely on it.
pub trait Learner: Send {
    /// Asks what it needs to, and returns a hypothesis that agrees with every counterexample so far.
    /// Implement this or [`conjecture_any`](Self::conjecture_any).
    fn conjecture(&mut self, _teacher: &mut dyn Teacher) -> Result<Hypothesis> {
        Err(Error::failed("the learner does not implement `conjecture`"))
    }

    /// The same for any kind of machine. It is what the host calls.
    fn conjecture_any(&mut self, teacher: &mut dyn Teacher) -> Result<Automaton> {
        self.conjecture(teacher).map(Automaton::from)
    }

    /// Takes in a word on which the last conjecture is wrong.
    fn refine(&mut self, counterexample: &[Letter], teacher: &mut dyn Teacher) -> Result<()>;

    /// After a call ended with an error: a model that is better than the last conjecture, made
    /// without asking anything. The host saves it as the best so far.
    fn best_guess(&mut self) -> Option<Hypothesis> {
        None
    }

    /// The same for any kind of machine. It is what the host calls.
    fn best_guess_any(&mut self) -> Option<Automaton> {
        self.best_guess().map(Automaton::from)
    }

    /// What the last conjecture takes on trust, if it has `known_states` states and so goes untested.
    /// It is to follow "if", as in `nothing follows a fatal reply`.
    fn assumption(&self) -> Option<String> {
        None
    }
}

/// What a tester found.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// The system and the hypothesis differ on this word.
    Counterexample(Word),
    /// The hypothesis equals the system. Only a tester that [was shown the model](Tester::needs_model) may say so.
    Proved,
    /// No difference was found.
    Passed {
        /// What was established, to follow "tested: ", as in `complete for 1 extra state, and 5000 random tests`.
        statement: String,
        /// Reasons to doubt the hypothesis all the same. The user sees them with the result.
        warnings: Vec<String>,
    },
}

/// Looks for a word on which a hypothesis is wrong.
pub trait Tester: Send {
    /// Tests one hypothesis. While it has fewer than `known_states` states, the host calls again
    /// after a pass, for as long as that asks the system something new.
    /// Implement this or [`test_any`](Self::test_any).
    fn test(&mut self, _hypothesis: &Hypothesis, _teacher: &mut dyn Teacher) -> Result<Verdict> {
        Err(Error::failed("the tester does not implement `test`"))
    }

    /// The same for any kind of machine. It is what the host calls.
    fn test_any(&mut self, hypothesis: Automaton, teacher: &mut dyn Teacher) -> Result<Verdict> {
        self.test(&hypothesis.try_into()?, teacher)
    }

    /// Whether it must see a white box's own model. No other tester is shown it.
    fn needs_model(&self) -> bool {
        false
    }

    /// Takes the white box's model, before the first test, if it [needs it](Self::needs_model).
    fn receive_model(&mut self, _model: Hypothesis) -> Result<()> {
        Ok(())
    }

    /// The same for any kind of machine. It is what the host calls.
    fn receive_any(&mut self, model: Automaton) -> Result<()> {
        self.receive_model(model.try_into()?)
    }
}

impl<T: Learner + ?Sized> Learner for Box<T> {
    fn conjecture(&mut self, teacher: &mut dyn Teacher) -> Result<Hypothesis> {
        (**self).conjecture(teacher)
    }

    fn refine(&mut self, counterexample: &[Letter], teacher: &mut dyn Teacher) -> Result<()> {
        (**self).refine(counterexample, teacher)
    }

    fn best_guess(&mut self) -> Option<Hypothesis> {
        (**self).best_guess()
    }

    fn assumption(&self) -> Option<String> {
        (**self).assumption()
    }

    fn conjecture_any(&mut self, teacher: &mut dyn Teacher) -> Result<Automaton> {
        (**self).conjecture_any(teacher)
    }

    fn best_guess_any(&mut self) -> Option<Automaton> {
        (**self).best_guess_any()
    }
}

impl<T: Tester + ?Sized> Tester for Box<T> {
    fn test(&mut self, hypothesis: &Hypothesis, teacher: &mut dyn Teacher) -> Result<Verdict> {
        (**self).test(hypothesis, teacher)
    }

    fn needs_model(&self) -> bool {
        (**self).needs_model()
    }

    fn receive_model(&mut self, model: Hypothesis) -> Result<()> {
        (**self).receive_model(model)
    }

    fn test_any(&mut self, hypothesis: Automaton, teacher: &mut dyn Teacher) -> Result<Verdict> {
        (**self).test_any(hypothesis, teacher)
    }

    fn receive_any(&mut self, model: Automaton) -> Result<()> {
        (**self).receive_any(model)
    }
}
