//! Notices an argument whose guards fall into ever more pieces, as they do when no guard can describe it.

use indexmap::IndexSet;
use serde_json::Value;
use surmise_sdk::{Algebra, Arguments, Guard, Pick};

use crate::machine::{Labelled, Symbols, View};

struct Tuning {
    /// An alphabet of up to this many letters can be learned letter by letter.
    small_alphabet: usize,
    /// A counter may well tell many neighbouring values apart. But a remembered value is any, so the guard of the
    /// others gets holes. This many branches with this many holes are seldom anything else.
    many_branches: usize,
    some_holes: usize,
    /// Nor do systems have this many holes in a few guards, or this many outcomes of one input in one state.
    many_holes: usize,
    very_many_branches: usize,
    /// Each further state that remembers a value costs more to find than the one before.
    most_targets: usize,
    /// No protocol has this many replies to one request, or this many limits on one number.
    most_branches: usize,
    most_pieces: usize,
    /// Unicode's largest classes have under a thousand ranges.
    most_pieces_of_characters: usize,
}

const TUNING: Tuning = Tuning {
    small_alphabet: 256,
    many_branches: 10,
    some_holes: 3,
    many_holes: 48,
    very_many_branches: 64,
    most_targets: 24,
    most_pieces: 250,
    most_pieces_of_characters: 2000,
    most_branches: 128,
};

pub(super) struct Splinters {
    pub warning: String,
    /// Whether learning on is of no use.
    pub is_hopeless: bool,
}

/// The input whose guards are in the most pieces, if those are many.
pub(super) fn find(hypothesis: &Labelled, symbols: &Symbols) -> Option<Splinters> {
    let View::SymbolicMealy(machine, arguments) = hypothesis.view() else { return None };
    let algebras = arguments.inputs().algebras().iter().enumerate();
    let large = algebras.filter(|(_, algebra)| algebra.letters(TUNING.small_alphabet).is_none());
    let rows = large.flat_map(|(input, algebra)| {
        machine.states.iter().map(move |row| {
            let size = |guard| pieces(&algebra.predicate_to_json(guard));
            (input, &row[input], row[input].iter().map(|branch| size(&branch.guard)).sum::<usize>())
        })
    });
    let (input, branches, pieces) = rows
        .filter(|&(_, branches, pieces)| {
            is_scattered(branches.len(), pieces)
                || pieces >= branches.len() + TUNING.many_holes
                || branches.len() >= TUNING.very_many_branches
        })
        .max_by_key(|&(_, branches, pieces)| (branches.len(), pieces))?;
    let name = most_varied(arguments, input, branches.iter().map(|branch| &branch.guard));
    let warning = format!(
        "the guards on the argument `{name}` of {:?} have fallen into {pieces} pieces in one state, so perhaps no \
         guard can describe it. If the system remembers or repeats the value, or it must equal an earlier one, send \
         it from the oracle's `variables` and not as an argument. If not, narrow its algebra",
        symbols.inputs()[input]
    );
    let targets = IndexSet::<_>::from_iter(branches.iter().map(|branch| branch.transition.to));
    let is_text = arguments.inputs().algebras()[input].words_are_strings();
    let most_pieces = if is_text { TUNING.most_pieces_of_characters } else { TUNING.most_pieces };
    Some(Splinters {
        warning,
        is_hopeless: targets.len() > TUNING.most_targets && is_scattered(branches.len(), pieces)
            || pieces > most_pieces
            || branches.len() > TUNING.most_branches,
    })
}

fn is_scattered(branches: usize, pieces: usize) -> bool {
    branches >= TUNING.many_branches && pieces >= branches + TUNING.some_holes
}

/// The length of the first list in a guard's JSON form, which is of its ranges, values or blocks. A list of
/// tables is of an automaton's states, which a plain limit on length has many of, so it counts as a few.
fn pieces(guard: &Value) -> usize {
    match guard {
        Value::Array(states) if states.iter().any(Value::is_object) => states.len().min(2),
        Value::Array(pieces) => pieces.len(),
        Value::Object(form) => form.values().map(pieces).max().unwrap_or(1),
        _ => 1,
    }
}

/// The argument that has the most different values at the ends of the guards.
fn most_varied<'a>(
    arguments: &'a Arguments,
    input: usize,
    guards: impl Iterator<Item = &'a Guard>,
) -> &'a str {
    let (inputs, algebra) = (arguments.inputs(), &arguments.inputs().algebras()[input]);
    let ends = guards
        .flat_map(|guard| [Pick::Least, Pick::Greatest].map(|pick| algebra.witness(guard, pick)));
    let ends = Vec::from_iter(
        ends.flatten().filter_map(|end| arguments.to_json(inputs.letter(input, end))),
    );
    let variety =
        |name: &&str| IndexSet::<_>::from_iter(ends.iter().map(|end| end[name].to_string())).len();
    arguments.names(input).into_iter().rev().max_by_key(variety).unwrap_or_default()
}
