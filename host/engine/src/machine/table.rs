//! A machine that answers at each step, as a plain Mealy machine over finitely many of its letters.

use std::borrow::Cow;

use surmise_sdk::automata::guards::classes;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::{Arguments, Error, Guard, Letter, Mealy, Result, StateId, SymbolicMealy, Word};
use surmise_text::grouped;

use super::labelled::{Labelled, View};
use super::readable::Readable;

/// For one input. Guards on several arguments cut across one another, and so multiply.
pub(crate) const MAX_CLASSES: usize = 20_000;

pub(crate) struct Table<'a> {
    /// It has the states and outputs of the machine that it is made from.
    pub machine: Cow<'a, Mealy>,
    /// The letter that each of its inputs stands for.
    pub letters: Vec<Letter>,
}

impl Table<'_> {
    /// One of its words in the letters of the machine that it is made from.
    pub(crate) fn spell(&self, word: &[Letter]) -> Word {
        word.iter().map(|input| self.letters[input.index()]).collect()
    }
}

impl Labelled {
    /// With a letter of each class that neither its own guards nor these, each with its input, tell apart.
    pub(crate) fn table(&self, guards: &[(usize, Guard)]) -> Result<Table<'_>> {
        match self.view() {
            View::Mealy(machine) => {
                Ok(Table { machine: Cow::Borrowed(machine), letters: machine.inputs().collect() })
            }
            View::SymbolicMealy(machine, arguments) => {
                Ok(self.table_over(class_letters(machine, arguments, guards)?))
            }
            View::Acceptor(..) | View::Labeller(..) => Err(Error::failed("it has no steps")),
        }
    }

    /// With just these letters, of which there must be some.
    pub(crate) fn table_over(&self, letters: Vec<Letter>) -> Table<'static> {
        let (mut step, mut rows) = (self.stepper(), Vec::new());
        for state in (0..self.state_count()).map(StateId::new) {
            rows.extend(letters.iter().map(|&letter| {
                let (to, output) = step(state, letter);
                Transition { to, output }
            }));
        }
        let machine = Mealy::new(letters.len(), self.start().0, rows);
        Table { machine: Cow::Owned(machine.expect("the rows are whole")), letters }
    }
}

/// The most readable letter of each class.
fn class_letters(
    machine: &SymbolicMealy<Guard>,
    arguments: &Arguments,
    guards: &[(usize, Guard)],
) -> Result<Vec<Letter>> {
    let (inputs, mut letters) = (arguments.inputs(), Vec::new());
    for (input, algebra) in inputs.algebras().iter().enumerate() {
        let more = guards.iter().filter(|it| it.0 == input).map(|it| &it.1);
        let Some(classes) = classes(algebra, machine.guards(input).chain(more), MAX_CLASSES) else {
            return Err(Error::invalid(format!(
                "the guards on `{}` make more than {} classes of values, which is the limit",
                arguments.names(input).join("`, `"),
                grouped(MAX_CLASSES as u64)
            )));
        };
        let readable = Readable::new(algebra);
        let mut own = Vec::from_iter(classes.iter().filter_map(|class| readable.letter(class)));
        own.sort_by_key(|&(rank, _)| rank);
        letters.extend(own.into_iter().map(|(_, letter)| inputs.letter(input, letter)));
    }
    Ok(letters)
}
