//! From a graph whose edges have letters alone to a DFA or a Moore machine.
//!
//! Either becomes a model over the `equality` algebra, whose `values` are the letters as strings.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::label::{read_letters, read_second_part};
use super::read::Reader;
use super::{Fault, excerpt};
use crate::mealy::Transition;
use crate::saved::{SavedEdge, SavedLabeller, SavedSfa, SavedState};
use crate::{Letter, StateId};

/// The text of the guard that holds every letter.
const ANY: &str = "any";

/// The output of each node that is a state.
type Outputs = FxHashMap<usize, String>;

/// A state's transitions, in the order of their letters.
type Row = Vec<(Letter, StateId)>;

/// The states' outputs, or `None` if the machine is a DFA.
pub(super) fn state_outputs(
    reader: &Reader,
    any_accepts: bool,
    warnings: &mut Vec<Fault>,
) -> Result<Option<Outputs>, Fault> {
    let graph = reader.graph;
    let at = |node: usize, predicate: &str| {
        Fault::new(graph.nodes[node].offset, format!("state {} {predicate}", reader.name(node)))
    };
    let whole = |caption: usize| {
        let (text, html) = &graph.captions[caption];
        read_letters(text, *html).join("\n")
    };
    let output = |&node: &usize| {
        let look = graph.nodes[node].look;
        let caption = look.caption.map(|caption| &graph.captions[caption]);
        let second_part = caption.and_then(|(text, html)| read_second_part(text, *html));
        Some((node, second_part.or_else(|| look.output.map(whole))?))
    };
    let outputs: Outputs = reader.nodes.iter().filter_map(output).collect();
    let (with, without): (Vec<usize>, Vec<usize>) =
        reader.nodes.iter().partition(|node| outputs.contains_key(node));
    match (with.first(), without.first()) {
        (_, None) => return Ok(Some(outputs)),
        (Some(&node), _) if any_accepts => {
            warnings.push(at(node, "seems to have an output, which is dropped: not every state has one, so this is read as a DFA"));
            return Ok(None);
        }
        (Some(_), Some(&node)) => {
            return Err(at(node, "has no output, and other states have one")
                .with_help("label each state of a Moore machine `name|output`"));
        }
        (None, _) if any_accepts => return Ok(None),
        (None, _) => {}
    }

    // AALpy takes a label of one part for the output.
    let caption = |&node: &usize| Some((node, whole(graph.nodes[node].look.caption?)));
    let captions: Outputs = reader.nodes.iter().filter_map(caption).collect();
    let names_it = |(&node, caption): (&usize, &String)| {
        graph.nodes.get_index(node).is_some_and(|(name, _)| is_name(caption, name))
    };
    let first = reader.nodes[0];
    if captions.iter().all(names_it) {
        let message =
            "no state is drawn as accepting, so this is read as a DFA that rejects every word";
        warnings.push(Fault::new(graph.nodes[first].offset, message));
        return Ok(None);
    } else if IndexSet::<_>::from_iter(captions.values()).len() == captions.len() {
        warnings.push(at(
            first,
            "and the others have labels of one part, which are read as a Moore machine's outputs",
        ));
    }
    Ok(Some(captions))
}

/// LearnLib labels the node `s3` as `3`, `q3` or `s3`.
fn is_name(caption: &str, name: &str) -> bool {
    fn number(text: &str) -> Option<u64> {
        text.trim_start_matches(char::is_alphabetic).parse().ok()
    }
    caption == name
        || caption == r"\N"
        || number(name).is_some_and(|it| number(caption) == Some(it))
}

/// A missing transition leads to a new state that rejects every word.
pub(super) fn dfa(mut reader: Reader, warnings: &mut Vec<Fault>) -> Result<SavedSfa, Fault> {
    let mut entries = reader.entries()?;
    entries.sort_by_key(|entry| (entry.from, entry.input));
    let mut rows = vec![Row::new(); reader.nodes.len()];
    for group in entries.chunk_by(|a, b| (a.from, a.input) == (b.from, b.input)) {
        rows[group[0].from.index()].push((group[0].input, reader.agreed(group)?.to));
    }
    let (letters, sink) = (&reader.inputs, StateId::new(rows.len()));
    if let Some(state) = rows.iter().position(|row| row.len() < letters.len()) {
        let mut gap = reader.missing(reader.nodes[state], &letters[first_gap(&rows[state])]);
        if letters.iter().any(|letter| seems_a_complement(letter)) {
            return Err(Fault::guards(gap.offset));
        }
        gap.message += ", so words that take a missing transition are rejected";
        if let Some(list) = letters.iter().find(|letter| letter.len() > 1 && letter.contains(',')) {
            gap.message +=
                &format!("; {} is one letter, as several need a line each", excerpt(list));
        }
        warnings.push(gap);
        rows.push(Row::new());
    }
    let accepts = |state: usize| {
        let look = reader.nodes.get(state).map(|&node| reader.graph.nodes[node].look);
        look.is_some_and(|look| look.accepting || look.outlined)
    };
    let state = |(state, row)| SavedState {
        accepting: accepts(state),
        transitions: edges(row, letters, sink),
    };
    Ok(saved(reader.initial()?, letters, rows.iter().enumerate().map(state).collect()))
}

/// There is no output to give a missing transition, so it is refused.
pub(super) fn moore(
    mut reader: Reader,
    mut outputs: Outputs,
    warnings: &mut Vec<Fault>,
) -> Result<SavedLabeller, Fault> {
    let entries = reader.entries()?;
    let (initial, table) = reader.complete_table(entries, warnings)?;
    let letters = &reader.inputs;
    let state = |row: &[Transition]| {
        let row = row.iter().enumerate().map(|(letter, it)| (Letter::new(letter), it.to)).collect();
        SavedState { accepting: false, transitions: edges(&row, letters, initial) }
    };
    let states = table.chunks(letters.len()).map(state).collect();
    let labels = reader.nodes.iter().map(|node| outputs.remove(node).unwrap_or_default());
    Ok(SavedLabeller::new(saved(initial, letters, states), labels))
}

/// How Surmise writes "all but these". It gives away a drawing of ours that another tool has laid out anew.
fn seems_a_complement(letter: &str) -> bool {
    letter.starts_with("[^") && letter.ends_with(']')
        || ["x != ", "x not in {", "x <= ", "x >= "].iter().any(|start| letter.starts_with(start))
}

/// The number of the first letter that a row lacks.
fn first_gap(row: &Row) -> usize {
    row.iter().enumerate().take_while(|(place, (letter, _))| letter.index() == *place).count()
}

fn saved(initial: StateId, letters: &IndexSet<String>, states: Vec<SavedState>) -> SavedSfa {
    let algebra =
        json!({ "kind": "equality", "domain": "string", "values": Vec::from_iter(letters) });
    SavedSfa { initial, algebra, plugins: Vec::new(), words_are_strings: false, states }
}

/// One edge for each target, and one to `otherwise` if the row lacks any letter.
fn edges(row: &Row, letters: &IndexSet<String>, otherwise: StateId) -> Vec<SavedEdge> {
    let name = |letter: Letter| Value::from(letters[letter.index()].as_str());
    let mut by_target = IndexMap::<StateId, Vec<Value>>::new();
    for &(letter, to) in row {
        by_target.entry(to).or_default().push(name(letter));
    }
    let listed = |(to, held): (StateId, Vec<Value>)| SavedEdge {
        to,
        text: Some(if held.len() == letters.len() {
            ANY.into()
        } else {
            describe(&held, "=", "in")
        }),
        example: held.first().cloned(),
        guard: json!({ "in": held }),
    };
    let mut edges = Vec::from_iter(by_target.into_iter().map(listed));
    if row.len() < letters.len() {
        // Listing what a row lacks would take the square of a sparse file's size.
        let taken = Vec::from_iter(row.iter().map(|&(letter, _)| name(letter)));
        edges.push(SavedEdge {
            to: otherwise,
            text: Some(if taken.is_empty() {
                ANY.into()
            } else {
                describe(&taken, "!=", "not in")
            }),
            example: Some(name(Letter::new(first_gap(row)))),
            guard: json!({ "not_in": taken }),
        });
    }
    edges
}

/// A guard as the `equality` algebra writes it.
fn describe(letters: &[Value], one: &str, many: &str) -> String {
    match letters {
        [letter] => format!("x {one} {letter}"),
        _ => format!(
            "x {many} {{{}}}",
            Vec::from_iter(letters.iter().map(Value::to_string)).join(", ")
        ),
    }
}
