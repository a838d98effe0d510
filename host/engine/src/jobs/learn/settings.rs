//! The keys of a `learn` pipeline.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use surmise_sdk::{AlgebraConfig, Error, Result, Word};
use surmise_text::count;

use crate::config::Table;
use crate::machine::MAX_WORD_LENGTH;

pub(super) const JOB_NAME: &str = "learn";

pub(super) fn schema() -> Value {
    crate::config::schema::of_job::<Settings>(JOB_NAME)
}

/// Questions a system, and returns its automaton.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// The system to learn.
    #[schemars(with = "Table", extend("x-surmise-role" = "oracle"))]
    pub oracle: Value,
    /// The alphabet of an acceptor or a labeller. Default: a saved automaton's own, or else intervals of characters.
    #[serde(default)]
    #[schemars(with = "Table", extend("x-surmise-role" = "algebra", "default" = {}))]
    pub algebra: Value,
    /// For each input that carries data, an algebra for each of its arguments, as in
    /// `WITHDRAW.amount = { kind = "intervals", domain = "int", min = 0 }`.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, BTreeMap<String, AlgebraConfig>>")]
    pub arguments: IndexMap<String, Table>,
    /// Builds hypotheses. Default: L# for a Mealy system, symbolic L# for one with `arguments`, and else shared guards.
    #[serde(default)]
    #[schemars(with = "Table", extend("x-surmise-role" = "learner", "default" = {}))]
    pub learner: Value,
    /// Looks for counterexamples. Default: exact comparison for a white box, or else exploration.
    #[serde(default)]
    #[schemars(with = "Table", extend("x-surmise-role" = "tester", "default" = {}))]
    pub equivalence: Value,
    /// How many copies of the system answer queries at once.
    #[serde(default = "one")]
    #[schemars(range(min = 1, max = 1024))]
    pub workers: usize,
    /// Mealy models of earlier versions of the system. A wrong one costs queries, never correctness.
    #[serde(default)]
    pub prior: Vec<PathBuf>,
    /// The system's number of states. Testing goes on until a hypothesis has that many. It then stops,
    /// unless there are guards to test.
    #[schemars(range(min = 1))]
    pub known_states: Option<usize>,
    /// Words that show a tester where to look.
    #[serde(default)]
    pub examples: Examples,
    /// Formulas by name, such as `always(output("OK") implies once input("LOGIN"))`. If the system violates one,
    /// the run exits with status 3.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    pub properties: IndexMap<String, String>,
    /// Past any of these the run stops, saves its best model and exits with status 4.
    #[serde(default)]
    pub limits: Limits,
}

impl Settings {
    pub(crate) fn argument_table(&self) -> Value {
        self.arguments.clone().into_iter().collect()
    }
}

fn one() -> usize {
    1
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Examples {
    /// Words that an acceptor accepts.
    pub accept: Vec<Value>,
    /// Words that an acceptor rejects.
    pub reject: Vec<Value>,
    /// Lists of inputs that take a Mealy system somewhere worth seeing. Each is searched for shortcuts. For a
    /// labeller, a word of each label.
    pub words: Vec<Value>,
    /// A file of words, one a line, as text or JSON. The system says which are accepted.
    pub file: Option<PathBuf>,
    /// Keywords that may occur in words. For a Mealy system, each is a list of inputs.
    pub tokens: Vec<Value>,
    /// A file of keywords, one a line, or an AFL or libFuzzer dictionary.
    pub tokens_file: Option<PathBuf>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Limits {
    /// The most queries, those that the journal answers included.
    pub queries: Option<u64>,
    /// The most states.
    pub states: Option<u64>,
    /// The longest time.
    #[schemars(range(min = 0))]
    pub seconds: Option<f64>,
    /// The most properties that may be violated. The exit status is then 3.
    #[schemars(range(min = 1))]
    pub violations: Option<usize>,
    /// Longer words are never asked, and the model claims nothing about them. It stops no run.
    #[schemars(range(min = 1))]
    pub word_length: Option<usize>,
}

impl Limits {
    /// Refuses a word of the user's that may not be asked.
    pub(crate) fn admit(&self, word: Word) -> Result<Word> {
        match self.word_length {
            _ if word.len() > MAX_WORD_LENGTH => Err(Error::invalid(format!(
                "a word may have at most {}",
                count(MAX_WORD_LENGTH, "letter")
            ))),
            Some(limit) if word.len() > limit => Err(Error::invalid(format!(
                "this word has {} letters, but `limits.word_length` is {limit}",
                word.len()
            ))
            .with_help("shorten the word, or raise the limit")),
            _ => Ok(word),
        }
    }
}
