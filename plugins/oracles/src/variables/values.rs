//! One worker's values of the variables.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;
use surmise_sdk::{Error, Result};

use super::conceal::conceal;
use super::{First, Variable, Variables, Watch};
use crate::readable;

const FRESH_LETTERS: &[u8; 36] = b"abcdefghijklmnopqrstuvwxyz0123456789";
/// About 61 bits, and short enough for most user names.
const FRESH_LENGTH: usize = 12;
/// An error may quote a server's log, which reaches back into earlier queries.
const EARLIER_VALUES_KEPT: usize = 256;

pub(crate) struct Values {
    variables: Arc<Variables>,
    /// The declared variables', and then the arguments'.
    current: Vec<Vec<u8>>,
    /// Those of the latest input, as they came.
    arguments: Value,
    /// Each fresh or captured value of this query.
    hidden: Vec<Hidden>,
    earlier: VecDeque<Hidden>,
    /// The variables that the latest reset or step set.
    captured: Vec<Variable>,
}

struct Hidden {
    variable: Variable,
    value: Vec<u8>,
    /// What stands for it.
    placeholder: String,
    /// Whether the latest reset or step brought it.
    is_new: bool,
}

impl Values {
    pub(crate) fn new(variables: &Arc<Variables>) -> Self {
        Self {
            variables: Arc::clone(variables),
            current: vec![Vec::new(); variables.declared.len()],
            arguments: Value::Null,
            hidden: Vec::new(),
            earlier: VecDeque::new(),
            captured: Vec::new(),
        }
    }

    pub(crate) fn variables(&self) -> &Variables {
        &self.variables
    }

    /// Gives each variable its first value, or a new fresh one.
    pub(crate) fn begin_query(&mut self) -> Result<()> {
        self.begin_step();
        self.earlier.extend(self.hidden.drain(..));
        self.earlier.drain(..self.earlier.len().saturating_sub(EARLIER_VALUES_KEPT));
        for (position, (_, first)) in Arc::clone(&self.variables).declared.iter().enumerate() {
            self.current[position] = match first {
                First::Text(text) | First::Table { first: text, .. } => text.clone().into(),
                First::Number(number) => number.to_string().into(),
                First::Fresh { .. } => {
                    let word = fresh_word()?;
                    self.hide(Variable(position), &word);
                    if self.variables.notation.hex_requests {
                        hex::encode(word).into()
                    } else {
                        word
                    }
                }
            };
        }
        Ok(())
    }

    pub(crate) fn begin_step(&mut self) {
        self.captured.clear();
        self.hidden.iter_mut().for_each(|hidden| hidden.is_new = false);
    }

    /// Takes the arguments of the next input.
    pub(crate) fn set_arguments(&mut self, arguments: &Value) {
        self.current.truncate(self.variables.declared.len());
        self.current.extend(self.variables.arguments.texts(arguments).map(Vec::from));
        self.arguments = arguments.clone();
    }

    /// An argument's JSON form.
    pub(crate) fn argument(&self, variable: Variable) -> &Value {
        &self.arguments[self.variables.name(variable)]
    }

    pub(crate) fn get(&self, variable: Variable) -> &[u8] {
        &self.current[variable.0]
    }

    /// Takes in a piece of a reply that is going into a variable, and writes it as requests are written.
    pub(crate) fn admit(&mut self, variable: Variable, found: &[u8]) -> Vec<u8> {
        self.hide(variable, found);
        let notation = self.variables.notation;
        if notation.hex_requests && !notation.hex_replies {
            hex::encode(found).into()
        } else {
            found.into()
        }
    }

    pub(crate) fn hide(&mut self, variable: Variable, found: &[u8]) {
        if !self.variables.is_shown(variable) {
            self.hidden.retain(|known| known.value != found || known.variable != variable);
            let placeholder = self.variables.placeholder(variable, true);
            self.hidden.push(Hidden { variable, value: found.into(), placeholder, is_new: true });
        }
    }

    /// What stands in an output for the very piece of a reply that a variable was set from.
    pub(crate) fn stand_in(&self, variable: Variable, found: &[u8]) -> Option<String> {
        (!self.variables.is_shown(variable)).then(|| {
            self.variables.masking.note(variable, found);
            self.variables.placeholder(variable, true)
        })
    }

    pub(crate) fn set(&mut self, variable: Variable, value: Vec<u8>, watch: Watch) {
        tracing::trace!(
            variable = self.variables.name(variable),
            value = readable::text(&value),
            "captured"
        );
        self.variables.watches.note_match(watch);
        self.current[variable.0] = value;
        for stale in self.hidden.iter_mut().filter(|it| it.variable == variable && !it.is_new) {
            stale.placeholder = self.variables.placeholder(variable, false);
        }
        if !self.captured.contains(&variable) {
            self.captured.push(variable);
        }
    }

    /// A piece of a reply, with placeholders for this query's values. Those of earlier queries must not count,
    /// or the output would depend on them.
    pub(crate) fn conceal_output(&self, text: &[u8]) -> Vec<u8> {
        let (concealed, held) =
            conceal(text, &Vec::from_iter(self.hidden.iter().map(Hidden::pair)));
        for Hidden { variable, value, .. } in
            held.into_iter().map(|position| &self.hidden[position])
        {
            self.variables.masking.note(*variable, value);
        }
        concealed
    }

    pub(crate) fn conceal_message(&self, message: &str) -> String {
        let hidden = Vec::from_iter(self.hidden.iter().chain(&self.earlier).map(Hidden::pair));
        String::from_utf8_lossy(&conceal(message.as_bytes(), &hidden).0).into()
    }

    pub(crate) fn conceal_error(&self, error: Error) -> Error {
        let concealed = Error::new(error.kind(), self.conceal_message(error.message()));
        error.help().into_iter().fold(concealed, Error::with_help)
    }

    /// Lines for `surmise query`: what was just captured, and the other variables.
    pub(crate) fn details(&self) -> impl Iterator<Item = (String, String)> {
        let kept = (0..self.variables.declared.len())
            .map(Variable)
            .filter(|it| !self.captured.contains(it));
        let lines = self.captured.iter().map(|&it| ("captured", it));
        lines.chain(kept.map(|it| ("variable", it))).map(|(label, variable)| {
            let value = readable::text(self.get(variable));
            (label.into(), format!("{} = {value}", self.variables.name(variable)))
        })
    }
}

impl Hidden {
    fn pair(&self) -> (&[u8], &str) {
        (&self.value, &self.placeholder)
    }
}

/// It cannot come from the seed: a second run would meet the first one's keys. It starts with a letter, as
/// many names must.
fn fresh_word() -> Result<Vec<u8>> {
    let mut word = vec![0; FRESH_LENGTH];
    getrandom::fill(&mut word)
        .map_err(|cause| Error::failed(format!("cannot draw a fresh value: {cause}")))?;
    for (position, byte) in word.iter_mut().enumerate() {
        *byte = FRESH_LETTERS[usize::from(*byte) % if position == 0 { 26 } else { 36 }];
    }
    Ok(word)
}
