//! The names behind letter and output handles: a run's edge to JSON.

use std::borrow::Cow;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};
use surmise_sdk::{
    Algebra, Alphabet, Arguments, DynAlgebra, Error, Kind, Letter, Output, Result, Session, Word,
};

use super::answers::Answers;
use crate::registry::lists_letters;
use crate::secrets::Secrets;
use surmise_text::suggest;

/// The longest word that may be asked.
pub(crate) const MAX_WORD_LENGTH: usize = 1 << 20;

#[derive(Clone)]
pub(crate) struct Symbols {
    pub alphabet: Alphabet,
    pub answers: Answers,
    pub secrets: Secrets,
    /// Set if some inputs have arguments, which are then part of their letters.
    pub arguments: Option<Arguments>,
    /// Whether the answer to a whole word is a label, and not a verdict.
    pub has_labels: bool,
    /// A Mealy system's inputs as the oracle names them, secrets included.
    sent: Vec<String>,
    /// The same inputs as files and messages name them.
    inputs: IndexSet<String, FxBuildHasher>,
    outputs: IndexSet<String, FxBuildHasher>,
    /// The JSON form of each letter that has been put to an acceptor.
    letters: FxHashMap<Letter, Value>,
}

impl Symbols {
    pub(crate) fn mealy(sent: Vec<String>, secrets: Secrets) -> Result<Self> {
        let mut inputs = IndexSet::default();
        if let Some(twice) = sent.iter().find(|input| !inputs.insert(secrets.redact_input(input))) {
            return Err(
                Error::invalid(format!("the oracle has the input {twice:?} twice")).at("inputs")
            );
        } else if sent.is_empty() {
            return Err(Error::invalid("the oracle has no inputs").at("inputs"));
        }
        Ok(Self {
            alphabet: Alphabet::Inputs(sent.len()),
            answers: Answers::EachStep,
            arguments: None,
            has_labels: false,
            secrets,
            sent,
            inputs,
            outputs: IndexSet::default(),
            letters: FxHashMap::default(),
        })
    }

    pub(crate) fn acceptor(algebra: DynAlgebra) -> Self {
        // In the order of `Output::REJECT` and `Output::ACCEPT`.
        let outputs = ["rejected", "accepted"].map(String::from).into_iter().collect();
        Self {
            alphabet: Alphabet::Symbolic(algebra),
            answers: Answers::WholeWord,
            arguments: None,
            has_labels: false,
            secrets: Secrets::default(),
            sent: Vec::new(),
            inputs: IndexSet::default(),
            outputs,
            letters: FxHashMap::default(),
        }
    }

    pub(crate) fn labeller(algebra: DynAlgebra, secrets: Secrets) -> Self {
        Self { has_labels: true, secrets, outputs: IndexSet::default(), ..Self::acceptor(algebra) }
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.answers {
            Answers::EachStep if self.arguments.is_some() => Kind::SymbolicMealy,
            Answers::EachStep => Kind::Mealy,
            Answers::WholeWord if self.has_labels => Kind::Labeller,
            Answers::WholeWord => Kind::Acceptor,
        }
    }

    pub(crate) fn input_names(&self) -> Vec<&str> {
        self.inputs.iter().map(String::as_str).collect()
    }

    pub(crate) fn argument_names(&self, input: usize) -> Vec<&str> {
        self.arguments.as_ref().map(|arguments| arguments.names(input)).unwrap_or_default()
    }

    /// The position of a letter's input.
    #[inline]
    pub(crate) fn input_of(&self, letter: Letter) -> usize {
        self.arguments.as_ref().map_or(letter.index(), |it| it.inputs().split(letter).0)
    }

    /// The algebra of a system that answers whole words.
    pub(crate) fn algebra(&self) -> Option<&DynAlgebra> {
        match &self.alphabet {
            Alphabet::Symbolic(algebra) => Some(algebra),
            Alphabet::Inputs(_) => None,
        }
    }

    pub(crate) fn inputs(&self) -> &IndexSet<String, FxBuildHasher> {
        &self.inputs
    }

    pub(crate) fn outputs(&self) -> &IndexSet<String, FxBuildHasher> {
        &self.outputs
    }

    /// The input of this name, with or without its secrets, or as release 1 garbled it.
    pub(crate) fn input(&self, name: &str) -> Option<Letter> {
        let is_it = |sent: &String| sent == name || self.secrets.redact_anywhere(sent) == name;
        let disguised = || self.secrets.any().then(|| self.sent.iter().position(is_it))?;
        self.inputs.get_index_of(name).or_else(disguised).map(Letter::new)
    }

    /// Sends a letter, and returns the output with its secrets.
    pub(crate) fn send(&self, letter: Letter, session: &mut dyn Session) -> Result<String> {
        let input = &self.sent[self.input_of(letter)];
        match self.arguments.as_ref().and_then(|arguments| arguments.to_json(letter)) {
            Some(arguments) => session.step_with(input, &arguments),
            None => session.step(input),
        }
    }

    /// Puts a whole word in its JSON form, and returns the name of its label or verdict.
    pub(crate) fn put(&self, word: &Value, session: &mut dyn Session) -> Result<Cow<'_, str>> {
        Ok(match self.has_labels {
            true => self.secrets.redact(&session.label(word)?).into(),
            false => self.output_name(session.accepts(word)?.into()).into(),
        })
    }

    pub(crate) fn intern(&mut self, output: &str) -> Output {
        self.output(output)
            .unwrap_or_else(|| Output::new(self.outputs.insert_full(output.into()).0))
    }

    pub(crate) fn output(&self, name: &str) -> Option<Output> {
        self.outputs.get_index_of(name).map(Output::new)
    }

    pub(crate) fn output_name(&self, output: Output) -> &str {
        &self.outputs[output.index()]
    }

    /// Refuses a letter that is not the alphabet's. After it, workers can spell the word without the algebra.
    pub(crate) fn admit(&mut self, word: &[Letter]) -> Result<()> {
        match &self.alphabet {
            // An algebra refuses a handle that it never gave.
            Alphabet::Inputs(_) if let Some(arguments) = &self.arguments => {
                for (input, letter) in word.iter().map(|&letter| arguments.inputs().split(letter)) {
                    arguments.inputs().algebras()[input].singleton(&letter);
                }
                Ok(())
            }
            Alphabet::Inputs(count) => match word.iter().max() {
                Some(letter) if letter.index() >= *count => Err(Error::failed(format!(
                    "it used input {}, but there are {count} inputs",
                    letter.0
                ))),
                _ => Ok(()),
            },
            Alphabet::Symbolic(algebra) => {
                for letter in word {
                    self.letters.entry(*letter).or_insert_with(|| algebra.letter_to_json(letter));
                }
                Ok(())
            }
        }
    }

    /// A word for a message, which has room for only the two ends of a long one.
    pub(crate) fn excerpt(&self, word: &[Letter]) -> String {
        const END: usize = 12;
        match word.len() {
            length if length <= 3 * END => self.word_to_json(word).to_string(),
            length => format!(
                "a word of {length} letters (from {} to {})",
                self.word_to_json(&word[..END]),
                self.word_to_json(&word[length - END..])
            ),
        }
    }

    /// An input's name, or else its name and its arguments.
    pub(crate) fn letter_to_json(&self, letter: Letter) -> Value {
        let input = &self.inputs[self.input_of(letter)];
        match self.arguments.as_ref().and_then(|arguments| arguments.to_json(letter)) {
            Some(arguments) => json!({ "input": input, "arguments": arguments }),
            None => input.as_str().into(),
        }
    }

    fn letter_from_json(&self, json: &Value) -> Result<Letter> {
        let name = json.get("input").unwrap_or(json);
        let text = name
            .as_str()
            .ok_or_else(|| Error::invalid(format!("an input is a string, not {name}")))?;
        let (input, given) =
            (self.named_input(text)?, json.get("arguments").unwrap_or(&Value::Null));
        let Some(arguments) = &self.arguments else {
            let is_bare = given.is_null() || *given == json!({});
            return is_bare
                .then_some(input)
                .ok_or_else(|| Error::invalid(format!("the input {name} has no arguments")));
        };
        arguments.letter(input.index(), given).map_err(|cause| {
            let slots =
                Vec::from_iter(arguments.names(input.index()).iter().map(|it| format!("{it}=…")));
            let form = if slots.is_empty() {
                text.into()
            } else {
                format!("{text}({})", slots.join(", "))
            };
            Error::invalid(format!("in the input {name}, {cause}"))
                .with_help(format!("type it as `{form}`; in JSON and TOML, it has an `input` and a table of `arguments`"))
        })
    }

    /// The input of this name, as a position.
    pub(crate) fn named_input(&self, name: &str) -> Result<Letter> {
        self.input(name).ok_or_else(|| {
            Error::invalid(format!("unknown input {}", json!(name)))
                .with_help(suggest(name, self.input_names()))
        })
    }

    pub(crate) fn word_to_json(&self, word: &[Letter]) -> Value {
        let Some(algebra) = self.algebra() else {
            return word.iter().map(|&letter| self.letter_to_json(letter)).collect();
        };
        let spelt = || -> Option<Value> {
            let letters = word.iter().map(|letter| self.letters.get(letter));
            if algebra.words_are_strings() {
                letters.map(|letter| letter?.as_str()).collect::<Option<String>>().map(Value::from)
            } else {
                letters.map(Option::<&Value>::cloned).collect()
            }
        };
        spelt().unwrap_or_else(|| algebra.word_to_json(word))
    }

    pub(crate) fn word_from_json(&self, json: &Value) -> Result<Word> {
        if let Some(algebra) = self.algebra() {
            // A listed letter may be the string "0", as in a DFA from DOT, which people type as a number.
            let spelled = || {
                let lists_strings =
                    !algebra.words_are_strings() && lists_letters(&algebra.config());
                let spell = |it: &Value| it.as_str().map_or_else(|| it.to_string(), Into::into);
                let letters = json.as_array().filter(|_| lists_strings)?;
                algebra.word_from_json(&letters.iter().map(spell).collect()).ok()
            };
            return algebra
                .word_from_json(json)
                .or_else(|cause| spelled().ok_or_else(|| Error::invalid(cause)));
        }
        json.as_array()
            .ok_or_else(|| Error::invalid(format!("a word is a list of inputs, not {json}")))?
            .iter()
            .map(|letter| self.letter_from_json(letter))
            .collect()
    }

    /// An output, a label or a verdict, or `null` if it is unknown.
    pub(crate) fn output_to_json(&self, output: Output) -> Value {
        match output {
            Output::UNKNOWN => Value::Null,
            _ if self.kind() == Kind::Acceptor => (output == Output::ACCEPT).into(),
            _ => self.output_name(output).into(),
        }
    }

    /// A Mealy system's list of outputs, a labeller's label, or an acceptor's `true` or `false`.
    pub(crate) fn answer_to_json(&self, answer: &[Output]) -> Value {
        match (self.answers, answer) {
            (Answers::EachStep, _) => answer.iter().map(|&it| self.output_to_json(it)).collect(),
            (Answers::WholeWord, [only, ..]) => self.output_to_json(*only),
            (Answers::WholeWord, []) if self.has_labels => Value::Null,
            (Answers::WholeWord, []) => false.into(),
        }
    }

    /// The alphabet, as a journal's header records it.
    pub(crate) fn describe(&self) -> Value {
        match (self.algebra(), &self.arguments) {
            (None, None) => json!({ "inputs": self.input_names() }),
            (None, Some(it)) => json!({ "inputs": self.input_names(), "arguments": it.table() }),
            (Some(algebra), _) if self.has_labels => {
                json!({ "algebra": algebra.config(), "labels": true })
            }
            (Some(algebra), _) => json!({ "algebra": algebra.config() }),
        }
    }
}
