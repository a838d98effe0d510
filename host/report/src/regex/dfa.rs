//! A model as a table, over the classes of characters that no guard tells apart.
//!
//! Invariant: a transition leads only to a state that can still accept.

use indexmap::IndexSet;
use surmise_sdk::automata::saved::{SavedSfa, SavedState};
use surmise_sdk::{Error, Result};

use super::characters::{CharSet, after, before};
use super::guards::Alphabet;
use super::limits::{MAX_CELLS, MAX_STATES, too_big};

pub(super) struct Dfa {
    /// They partition the model's alphabet.
    pub classes: Vec<CharSet>,
    pub initial: usize,
    pub accepting: Vec<bool>,
    /// For each state and class.
    pub next: Vec<Vec<Option<usize>>>,
}

/// A state's guards with their targets.
type Row = Vec<(CharSet, usize)>;

impl Dfa {
    pub(super) fn new(model: &SavedSfa) -> Result<Self> {
        let alphabet = Alphabet::new(&model.algebra)?;
        if model.states.len() > MAX_STATES {
            let states = model.states.len();
            return Err(too_big(format!("it has {states} states, and the limit is {MAX_STATES}")));
        }
        let read = |(number, state)| {
            row(state, &alphabet)
                .map_err(|cause| Error::invalid(format!("state {number}: {cause}")))
        };
        let rows = model.states.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
        let runs = runs(&rows, &alphabet.letters);
        if runs.len() * rows.len() > MAX_CELLS {
            return Err(too_big(format!(
                "it has {} states and {} ranges of characters, and the limit on their product is {MAX_CELLS}",
                rows.len(),
                runs.len()
            )));
        }

        let mut columns = vec![Vec::new(); runs.len()];
        for row in &rows {
            for (guard, to) in row {
                for (low, high) in guard.ranges() {
                    let [first, end] = [
                        runs.partition_point(|r| r.0 < low),
                        runs.partition_point(|r| r.0 <= high),
                    ];
                    columns[first..end].iter_mut().for_each(|column| column.push(*to));
                }
            }
        }
        let mut distinct = IndexSet::new();
        let mut classes: Vec<Vec<(char, char)>> = Vec::new();
        for (column, run) in columns.into_iter().zip(runs) {
            let (class, _) = distinct.insert_full(column);
            classes.resize(distinct.len(), Vec::new());
            classes[class].push(run);
        }

        let accepting: Vec<bool> = model.states.iter().map(|state| state.accepting).collect();
        let live = live_states(&rows, &accepting);
        let targets = |state: usize| {
            distinct.iter().map(|column| Some(column[state]).filter(|&to| live[to])).collect()
        };
        Ok(Self {
            classes: classes.into_iter().map(CharSet::from_iter).collect(),
            initial: model.initial.index(),
            next: (0..rows.len()).map(targets).collect(),
            accepting,
        })
    }

    pub(super) fn states(&self) -> std::ops::Range<usize> {
        0..self.next.len()
    }

    pub(super) fn accepts_nothing(&self) -> bool {
        !self.accepting[self.initial] && self.next[self.initial].iter().all(Option::is_none)
    }

    pub(super) fn letters(&self, classes: &[usize]) -> CharSet {
        classes.iter().flat_map(|&class| self.classes[class].ranges()).collect()
    }

    /// The classes of a set that is a union of them.
    pub(super) fn classes_in(&self, letters: &CharSet) -> Vec<usize> {
        let inside =
            |&class: &usize| self.classes[class].least().is_some_and(|c| letters.contains(c));
        (0..self.classes.len()).filter(inside).collect()
    }
}

/// Reads the guards of a state, which must partition the alphabet.
fn row(state: &SavedState, alphabet: &Alphabet) -> Result<Row, String> {
    let mut row = Row::new();
    for edge in &state.transitions {
        let guard = alphabet.guard(&edge.guard).map_err(|cause| format!("bad guard: {cause}"))?;
        row.push((guard, edge.to.index()));
    }
    let mut ranges: Vec<_> = row.iter().flat_map(|(guard, _)| guard.ranges()).collect();
    ranges.sort_unstable();
    if let Some(pair) = ranges.windows(2).find(|pair| pair[1].0 <= pair[0].1) {
        return Err(format!("two guards hold {:?}", pair[1].0));
    }
    let held = CharSet::from_iter(ranges);
    match (held.without(&alphabet.letters).least(), alphabet.letters.without(&held).least()) {
        (Some(letter), _) => {
            Err(format!("a guard holds {letter:?}, which is outside the alphabet"))
        }
        (_, Some(letter)) => Err(format!("no guard holds {letter:?}")),
        (None, None) => Ok(row),
    }
}

/// The alphabet, cut wherever a guard starts or ends.
fn runs(rows: &[Row], alphabet: &CharSet) -> Vec<(char, char)> {
    let ranges = rows.iter().flatten().flat_map(|(guard, _)| guard.ranges());
    let mut starts: Vec<char> =
        ranges.flat_map(|(low, high)| [Some(low), after(high)]).flatten().collect();
    starts.sort_unstable();
    starts.dedup();
    let ends = starts.iter().skip(1).filter_map(|&next| before(next)).chain([char::MAX]);
    starts.iter().copied().zip(ends).filter(|run| alphabet.contains(run.0)).collect()
}

fn live_states(rows: &[Row], accepting: &[bool]) -> Vec<bool> {
    let mut sources = vec![Vec::new(); rows.len()];
    for (from, row) in rows.iter().enumerate() {
        for (_, to) in row.iter().filter(|(guard, _)| guard.least().is_some()) {
            sources[*to].push(from);
        }
    }
    let mut live = vec![false; rows.len()];
    let mut pending: Vec<usize> = (0..rows.len()).filter(|&state| accepting[state]).collect();
    while let Some(state) = pending.pop() {
        live[state] = true;
        pending.append(&mut sources[state]);
    }
    live
}
