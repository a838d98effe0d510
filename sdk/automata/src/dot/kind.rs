//! Tells which kind of machine a file holds.
//!
//! Invariant: a file that can be read as a Mealy machine is one, unless it has the [`GUARDS_NOTE`].

use super::label::{SPACED_SLASH, read_html};
use super::moore::{dfa, moore, state_outputs};
use super::parser::{Graph, parse};
use super::read::{Edges, Reader};
use super::{Error, Fault, excerpt};
use crate::NamedMealy;
use crate::saved::{SavedLabeller, SavedSfa};

/// The comment, on a line of its own, in a drawing whose labels are guards as people write them.
pub const GUARDS_NOTE: &str = "// surmise: guards";

/// What a DOT file holds.
#[derive(Debug)]
pub enum Model {
    /// Each edge has an input and an output.
    Mealy(NamedMealy),
    /// The same with unknown transitions, and the place of the first.
    PartialMealy(NamedMealy, Error),
    /// A DFA, over the `equality` algebra of the file's letters.
    Dfa(SavedSfa),
    /// A Moore machine, over the same.
    Moore(SavedLabeller),
}

/// Reads a machine of any kind, and says what the file holds that the machine does not.
pub fn read(text: &str) -> Result<(Model, Vec<Error>), Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut warnings = Vec::new();
    let model = any_kind(text, &mut warnings).map_err(|fault| fault.locate(text))?;
    Ok((model, warnings.into_iter().map(|warning| warning.locate(text)).collect()))
}

fn any_kind(text: &str, warnings: &mut Vec<Fault>) -> Result<Model, Fault> {
    if let Some(offset) = find_line(text, |line| line.trim() == GUARDS_NOTE) {
        return Err(Fault::guards(offset));
    }
    let graph = parse(text)?;
    let not_mealy = match Reader::new(&graph, text, Edges::InputsAndOutputs).read() {
        Ok((model, own)) => {
            *warnings = own;
            return Ok(Model::Mealy(model));
        }
        Err(fault) => fault,
    };
    let reader = Reader::new(&graph, text, Edges::Letters);
    let labels = Vec::from_iter(reader.transitions().filter_map(|edge| edge.label));
    let paired = Vec::from_iter(labels.iter().copied().filter(|&label| is_pair(&graph, label)));
    let looks = || reader.nodes.iter().map(|&node| graph.nodes[node].look);
    let any_accepts = looks().any(|look| look.accepting || look.outlined);
    // A Mealy machine with a slip in one label must not pass for a DFA.
    let is_meant_as_mealy = labels.is_empty()
        || 2 * paired.len() > labels.len()
        || !paired.is_empty() && !any_accepts && !looks().all(|look| look.has_output);

    if (any_accepts || !is_meant_as_mealy) && is_from_release_1(text) {
        return Err(Fault::guards(0));
    } else if let Some(&label) = paired.iter().find(|&&label| moves_a_stack(graph.label(label))) {
        let message = "this edge pushes or pops: a pushdown automaton has no finite model";
        return Err(Fault::new(graph.labels[label], message));
    } else if is_meant_as_mealy || paired.iter().any(|&it| graph.label(it).contains(SPACED_SLASH)) {
        if is_compact(text) {
            return Err(not_mealy.with_help("this is a compact drawing, which is only for reading"));
        }
        let (model, own) = Reader::new(&graph, text, Edges::InputsAndOutputs).read_partial()?;
        *warnings = own;
        return Ok(Model::PartialMealy(model, not_mealy.locate(text)));
    } else if !any_accepts && are_probabilities(labels.iter().map(|&label| graph.label(label))) {
        return Err(Fault::stochastic(graph.labels[labels[0]]));
    }
    warnings.extend(paired.first().map(|&label| {
        let message = format!(
            "the label {} is read as one letter, since most edges have no output",
            excerpt(graph.label(label))
        );
        Fault::new(graph.labels[label], message)
    }));

    let has_start_edge = reader.transitions().count() < graph.edges.len();
    let is_marked = any_accepts || looks().any(|look| look.has_output);
    // AALpy and LearnLib write both, even for a DFA that accepts nothing.
    let is_from_a_tool = has_start_edge && looks().all(|look| look.caption.is_some());
    if !is_marked && !is_from_a_tool {
        return Err(not_mealy.with_help(
            "give each edge an output, draw a DFA's accepting states with `shape=doublecircle`, \
             or label a Moore machine's states `name|output`",
        ));
    }
    match state_outputs(&reader, any_accepts, warnings)? {
        Some(outputs) => moore(reader, outputs, warnings).map(Model::Moore),
        None => dfa(reader, warnings).map(Model::Dfa),
    }
}

/// Whether a label could be `input/output`. A lone slash is a letter.
fn is_pair(graph: &Graph, label: usize) -> bool {
    let text = graph.label(label);
    if graph.is_html(label) {
        read_html(text).is_some()
    } else {
        text.contains('/') && text.trim() != "/"
    }
}

/// AALpy's visibly pushdown automata have `( / push(x)`, `) / pop(x)` and `) / ('q0', '(')`.
fn moves_a_stack(label: &str) -> bool {
    [" / push(", " / pop(", " / ('"].iter().any(|sign| label.contains(sign))
}

/// A Markov chain's labels are like `0.5`, and a decision process's like `a:0.5` or `a:1`.
fn are_probabilities<'a>(labels: impl Iterator<Item = &'a str>) -> bool {
    let tails = Vec::from_iter(labels.filter_map(|label| label.rsplit(':').next()));
    let is_probability =
        |tail: &&str| tail.trim().parse().is_ok_and(|p: f64| (0.0..=1.0).contains(&p));
    tails.iter().all(is_probability) && tails.iter().any(|tail| tail.contains('.'))
}

/// Whether the text is laid out as release 1 wrote a model, exact or compact. It left no note of guards.
fn is_from_release_1(text: &str) -> bool {
    let has = |start: &str| find_line(text, |line| line.starts_with(start)).is_some();
    let is_exact =
        has(r#"  s0 [label="s0", shape="#) && has(r#"  __start0 [label="", shape=none];"#);
    text.starts_with("digraph model {") && is_exact || is_compact(text)
}

/// Whether it is laid out as a drawing in which one label stands for several inputs.
fn is_compact(text: &str) -> bool {
    let has = |start: &str| find_line(text, |line| line.starts_with(start)).is_some();
    text.starts_with("digraph model {")
        && has("  graph [fontname=Helvetica];")
        && has("  start [shape=point];")
}

/// The offset of the first line that passes the test.
fn find_line(text: &str, test: impl Fn(&str) -> bool) -> Option<usize> {
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if test(line) {
            return Some(offset);
        }
        offset += line.len();
    }
    None
}
