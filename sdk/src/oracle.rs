//! The oracle role: the edge to the system under learning.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_automata::{Letter, NamedMealy, Sfa};

use crate::{DynAlgebra, Error, Guard, Result};

/// What kind of machine a system is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "machine", rename_all = "kebab-case")]
pub enum Machine {
    /// It answers each input with an output.
    Mealy {
        /// The distinct names of its inputs.
        inputs: Vec<String>,
    },
    /// It accepts or rejects whole words, or [labels](Description::has_labels) them.
    Acceptor,
}

/// What the host must know about a system before it touches it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Description {
    /// The kind of machine.
    #[serde(flatten)]
    pub machine: Machine,
    /// Whatever makes this system this system. A journal is resumed only under the same identity, so
    /// leave out time-outs, ports and the number of copies. The host takes secrets out. Of an
    /// object, give each key always: one that a journal lacks is taken for a later release's.
    pub identity: Value,
    /// Whether the same word always gets the same answer. If not, the teacher votes on conflicts
    /// and confirms the evidence for each state. Default: `false`.
    #[serde(default)]
    pub deterministic: bool,
    /// How many sessions may be open at once; `None` for any number. Default: one, since two workers
    /// on one server would reset each other.
    #[serde(default = "Description::one_copy")]
    pub copies: Option<usize>,
    /// Whether [`Oracle::model`] gives the system's own model. If not, the teacher keeps a journal.
    /// Default: `false`.
    #[serde(default)]
    pub white_box: bool,
    /// The `[algebra]` table to use if the pipeline has none.
    #[serde(default)]
    pub algebra: Option<Value>,
    /// Whether it answers a whole word with [`Session::label`], and not with a verdict.
    #[serde(default)]
    pub has_labels: bool,
    /// Whether it implements [`Session::step_with`], so that a pipeline may give its inputs `[arguments]`.
    /// [`Context::arguments`](crate::Context::arguments) has their names. Default: `false`.
    #[serde(default)]
    pub takes_arguments: bool,
    /// The `[arguments]` table to use if the pipeline has none.
    #[serde(default)]
    pub arguments: Option<Value>,
}

impl Description {
    /// A black box that answers each of these inputs with an output.
    pub fn mealy(
        inputs: impl IntoIterator<Item = impl Into<String>>,
        identity: impl Into<Value>,
    ) -> Self {
        Self::new(
            Machine::Mealy { inputs: inputs.into_iter().map(Into::into).collect() },
            identity.into(),
        )
    }

    /// A black box that accepts or rejects words.
    pub fn acceptor(identity: impl Into<Value>) -> Self {
        Self::new(Machine::Acceptor, identity.into())
    }

    /// A black box that gives each word one of several labels.
    pub fn labeller(identity: impl Into<Value>) -> Self {
        Self { has_labels: true, ..Self::acceptor(identity) }
    }

    fn one_copy() -> Option<usize> {
        Some(1)
    }

    fn new(machine: Machine, identity: Value) -> Self {
        Self {
            machine,
            identity,
            deterministic: false,
            copies: Self::one_copy(),
            white_box: false,
            algebra: None,
            has_labels: false,
            takes_arguments: false,
            arguments: None,
        }
    }
}

/// A white box's own model.
#[derive(Clone)]
pub enum WhiteBox {
    /// A Mealy machine over the described inputs, in their order.
    Mealy(NamedMealy),
    /// A complete, deterministic acceptor over the pipeline's algebra.
    Sfa(Sfa<Guard>),
}

/// A system that can be questioned. Building and describing one touches nothing.
pub trait Oracle: Send + Sync {
    /// Says what the system is.
    fn describe(&self) -> Description;

    /// Connects to copy number `worker`, or starts it. Workers call this from their own short-lived
    /// threads, and call it again after a session is [lost](Error::lost) and dropped.
    fn open(&self, worker: usize) -> Result<Box<dyn Session>>;

    /// Refuses an algebra whose words this acceptor cannot take.
    fn check_algebra(&self, _algebra: &DynAlgebra) -> Result<()> {
        Ok(())
    }

    /// A white box's model. An acceptor is given the algebra to build it in.
    fn model(&self, _algebra: Option<&DynAlgebra>) -> Result<WhiteBox> {
        Err(Error::failed("this oracle is a black box"))
    }

    /// The model of a white box that has labels or arguments: a
    /// [`SavedLabeller`](crate::automata::saved::SavedLabeller) over the algebra that it is given, or a
    /// [`SavedSymbolicMealy`](crate::automata::saved::SavedSymbolicMealy), as JSON.
    fn saved_model(&self, _algebra: Option<&DynAlgebra>) -> Result<Value> {
        Err(Error::failed("this oracle is a black box"))
    }

    /// Called once a model has passed its tests, and returns warnings to go with it. An error fails the
    /// run, and says why the answers as a whole are not the system's, as when no request was ever answered.
    /// `outputs` are a Mealy model's, some of which may have come from a journal.
    fn review(&self, _outputs: &[&str]) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

/// What happened on the wire during one call, for `surmise query` and for warnings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Exchange {
    /// What was sent, in readable form. It may have several lines.
    pub sent: String,
    /// What came back, in readable form.
    pub received: String,
    /// The rules that turned it into the output, if any did.
    pub rule: Option<String>,
    /// More lines for `surmise query`, each with a short label. Like `sent` and `received`, they are shown
    /// nowhere else, so they may hold tokens.
    pub details: Vec<(String, String)>,
}

impl Exchange {
    /// Describes one call.
    pub fn new(sent: String, received: String, rule: Option<String>) -> Self {
        Self { sent, received, rule, details: Vec::new() }
    }
}

/// The steps of one query to a Mealy system, for [`Session::play`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Script {
    /// Whether a reset comes first.
    pub reset: bool,
    /// Each is an input's name, or an object with the name as `input`, and its `arguments`.
    pub inputs: Vec<Value>,
    /// The outputs expected for the last inputs; may be empty. The first output that differs ends the script.
    pub expected: Vec<String>,
}

impl Script {
    /// There must be no more `expected` outputs than `inputs`.
    pub fn new(reset: bool, inputs: Vec<Value>, expected: Vec<String>) -> Self {
        Self { reset, inputs, expected }
    }

    /// Whether the input at this position is the last to send, once it has given this output.
    pub fn ends_at(&self, position: usize, output: &str) -> bool {
        let expected = (position + self.expected.len()).checked_sub(self.inputs.len());
        position + 1 >= self.inputs.len() || expected.is_some_and(|at| self.expected[at] != output)
    }
}

/// One open copy of a system. A Mealy system implements `reset` and `step`; an acceptor, `accepts`;
/// a labeller, `label`.
pub trait Session: Send {
    /// Returns the system to its initial state. It is called before the first step too.
    fn reset(&mut self) -> Result<()> {
        Err(Error::failed("the oracle describes a Mealy system but does not implement `reset`"))
    }

    /// Sends the input of this name, and returns the output.
    fn step(&mut self, _input: &str) -> Result<String> {
        Err(Error::failed("the oracle describes a Mealy system but does not implement `step`"))
    }

    /// Sends an input that has arguments. They are an object, with the JSON form of a letter for each name.
    fn step_with(&mut self, _input: &str, _arguments: &Value) -> Result<String> {
        Err(Error::failed(
            "the oracle says that it takes arguments but does not implement `step_with`",
        ))
    }

    /// Does as `step` does, for the input at this place among the described ones. It is for a simulation,
    /// where names cost more than steps. If it gives `None`, it has done nothing, and `step` is called.
    fn step_by_number(&mut self, _input: Letter) -> Result<Option<&str>> {
        Ok(None)
    }

    /// Does the reset and the steps of a whole query, and returns an output for each input that was sent. It is
    /// for a system where a call costs more than a step. If it gives `None`, it has done nothing, and the
    /// worker goes on to call `reset` and `step`, as it also does after a [loss](Error::lost).
    fn play(&mut self, _script: &Script) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    /// Whether the system accepts the word, which is in its JSON form.
    fn accepts(&mut self, _word: &Value) -> Result<bool> {
        Err(Error::failed("the oracle describes an acceptor but does not implement `accepts`"))
    }

    /// The label of the word, which is in its JSON form.
    fn label(&mut self, _word: &Value) -> Result<String> {
        Err(Error::failed("the oracle describes a labeller but does not implement `label`"))
    }

    /// Describes the latest of these calls, even one that failed.
    fn last_exchange(&self) -> Option<Exchange> {
        None
    }
}

impl<T: Oracle + ?Sized> Oracle for Box<T> {
    fn describe(&self) -> Description {
        (**self).describe()
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        (**self).open(worker)
    }

    fn check_algebra(&self, algebra: &DynAlgebra) -> Result<()> {
        (**self).check_algebra(algebra)
    }

    fn model(&self, algebra: Option<&DynAlgebra>) -> Result<WhiteBox> {
        (**self).model(algebra)
    }

    fn review(&self, outputs: &[&str]) -> Result<Vec<String>> {
        (**self).review(outputs)
    }

    fn saved_model(&self, algebra: Option<&DynAlgebra>) -> Result<Value> {
        (**self).saved_model(algebra)
    }
}
