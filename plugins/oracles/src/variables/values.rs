//! One worker's values of the variables.

use std::collections::VecDeque;
use std::sync::Arc;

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
    current: Vec<Vec<u8>>,
    /// Each fresh or captured value of this query.
    hidden: Vec<(Variable, Vec<u8>)>,
    earlier: VecDeque<(Variable, Vec<u8>)>,
    /// The variables that the latest reset or step set.
    captured: Vec<Variable>,
}

impl Values {
    pub(crate) fn new(variables: &Arc<Variables>) -> Self {
        Self {
            variables: Arc::clone(variables),
            current: vec![Vec::new(); variables.declared.len()],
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
        for (position, (_, first)) in self.variables.declared.iter().enumerate() {
            self.current[position] = match first {
                First::Text(text) => text.clone().into(),
                First::Number(number) => number.to_string().into(),
                First::Fresh { .. } => {
                    let word = fresh_word()?;
                    self.hidden.push((Variable(position), word.clone()));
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
        if self.hidden.iter().all(|(_, known)| known != found) {
            self.hidden.push((variable, found.into()));
        }
    }

    pub(crate) fn set(&mut self, variable: Variable, value: Vec<u8>, watch: Watch) {
        tracing::trace!(
            variable = self.variables.name(variable),
            value = readable::text(&value),
            "captured"
        );
        self.variables.watches.note_match(watch);
        self.current[variable.0] = value;
        if !self.captured.contains(&variable) {
            self.captured.push(variable);
        }
    }

    /// A piece of a reply, with placeholders for this query's values. Those of earlier queries must not count,
    /// or the output would depend on them.
    pub(crate) fn conceal_output(&self, text: &[u8]) -> Vec<u8> {
        conceal(text, &self.hidden, &self.variables)
    }

    pub(crate) fn conceal_message(&self, message: &str) -> String {
        let hidden = self.hidden.iter().chain(&self.earlier);
        String::from_utf8_lossy(&conceal(message.as_bytes(), hidden, &self.variables)).into()
    }

    pub(crate) fn conceal_error(&self, error: Error) -> Error {
        let concealed = Error::new(error.kind(), self.conceal_message(error.message()));
        error.help().into_iter().fold(concealed, Error::with_help)
    }

    /// Lines for `surmise query`: what was just captured, and the other variables.
    pub(crate) fn details(&self) -> impl Iterator<Item = (String, String)> {
        let kept = (0..self.current.len()).map(Variable).filter(|it| !self.captured.contains(it));
        let lines = self.captured.iter().map(|&it| ("captured", it));
        lines.chain(kept.map(|it| ("variable", it))).map(|(label, variable)| {
            let value = readable::text(self.get(variable));
            (label.into(), format!("{} = {value}", self.variables.name(variable)))
        })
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
