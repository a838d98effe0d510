//! Ways to the end of a normal flow that skip one of its inputs, or swap two.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;
use surmise_sdk::{Error, Letter, Output, Result, Word};

use super::search::{Move, Watcher, shortest};
use crate::machine::{Labelled, Symbols};

/// A search for each pair of a flow's inputs may take every transition on them. This is a few seconds' worth.
const MAX_STEPS: usize = 1_000_000_000;

/// A word of the flow's own inputs that ends with the same input and output.
#[derive(Clone, PartialEq)]
pub(crate) struct Bypass {
    pub breach: Breach,
    pub word: Word,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Breach {
    Skipped(Letter),
    /// It has both, and the later only ever before the earlier.
    Swapped {
        earlier: Letter,
        later: Letter,
    },
}

/// A bypass, as it is shown and saved.
#[derive(Clone, Serialize)]
pub struct Shortcut {
    /// `skipped` or `swapped`.
    pub kind: &'static str,
    pub inputs: Value,
    pub word: Value,
    pub flow: Value,
}

struct Goal {
    breach: Breach,
    last: (Letter, Output),
}

impl Watcher for Goal {
    /// A swap's state is how many of its two inputs have come.
    fn step(&mut self, state: u32, input: Letter, output: Output) -> Result<Move> {
        let (next, is_breached) = match self.breach {
            Breach::Skipped(skipped) if input == skipped => return Ok(Move::Nowhere),
            Breach::Skipped(_) => (0, true),
            Breach::Swapped { earlier, later } => match state {
                0 if input == earlier => return Ok(Move::Nowhere),
                2 if input == later => return Ok(Move::Nowhere),
                _ if input == later => (1, false),
                _ if input == earlier => (2, true),
                _ => (state, state == 2),
            },
        };
        Ok(if is_breached && (input, output) == self.last { Move::Hit } else { Move::To(next) })
    }
}

/// A shortest word of at most `longest` inputs for each breach that has one. Inputs are ordered by where
/// the flow first has them.
pub(crate) fn bypasses(whole: &Labelled, flow: &[Letter], longest: usize) -> Result<Vec<Bypass>> {
    let Some((last, &output)) = flow.last().zip(whole.answer(flow).last()) else {
        return Ok(Vec::new());
    };
    let letters = IndexSet::<_>::from_iter(flow.iter().copied());
    let last = (Letter::new(letters.get_index_of(last).unwrap_or_default()), output);
    let table = whole.table_over(letters.into_iter().collect());
    let (machine, inputs) = (&*table.machine, Vec::from_iter(table.machine.inputs()));
    if inputs.len().pow(3).saturating_mul(machine.state_count()) > MAX_STEPS {
        let most = (MAX_STEPS as f64 / machine.state_count() as f64).cbrt() as usize;
        return Err(Error::invalid(format!(
            "the flow has {} different inputs, and on a model of this size the limit is {most}",
            inputs.len()
        )));
    }
    let swaps = inputs.iter().enumerate().flat_map(|(at, &earlier)| {
        inputs[at + 1..].iter().map(move |&later| Breach::Swapped { earlier, later })
    });
    let mut found = Vec::new();
    for breach in inputs.iter().copied().map(Breach::Skipped).chain(swaps) {
        let word = shortest(machine, &inputs, &mut Goal { breach, last }, longest)?;
        let letter = |input: Letter| table.letters[input.index()];
        let breach = match breach {
            Breach::Skipped(input) => Breach::Skipped(letter(input)),
            Breach::Swapped { earlier, later } => {
                Breach::Swapped { earlier: letter(earlier), later: letter(later) }
            }
        };
        found.extend(word.map(|word| Bypass { breach, word: table.spell(&word) }));
    }
    Ok(found)
}

impl Bypass {
    pub(crate) fn spell(&self, flow: &[Letter], symbols: &Symbols) -> Shortcut {
        let (kind, inputs) = match self.breach {
            Breach::Skipped(input) => ("skipped", vec![input]),
            Breach::Swapped { earlier, later } => ("swapped", vec![earlier, later]),
        };
        let [inputs, word, flow] =
            [&inputs[..], &self.word, flow].map(|it| symbols.word_to_json(it));
        Shortcut { kind, inputs, word, flow }
    }
}
