//! From a graph to its states and transitions, and from those to a Mealy machine.

use indexmap::IndexSet;

use super::label::{self, SPACED_SLASH};
use super::parser::{Edge, Graph, parse};
use super::{Error, Fault, MAX_TRANSITIONS, excerpt, line_of};
use crate::mealy::Transition;
use crate::{Letter, Mealy, NamedMealy, Output, StateId};

/// Reads a complete, deterministic Mealy machine whose edges are labelled `input/output`.
///
/// Inputs, outputs and states are numbered in the order that the file first names them. The initial
/// state is the one that a start edge points at, or else the red one, or else the first.
/// If the machine is incomplete, the states that cannot be reached are left out.
pub fn read_mealy(text: &str) -> Result<NamedMealy, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let read =
        parse(text).and_then(|graph| Reader::new(&graph, text, Edges::InputsAndOutputs).read());
    read.map(|(model, _warnings)| model).map_err(|fault| fault.locate(text))
}

pub(super) struct Reader<'a> {
    pub graph: &'a Graph<'a>,
    text: &'a str,
    edges: Edges,
    is_partial: bool,
    /// Each node's state; none for a node that only marks the start, or that was left out.
    states: Vec<Option<StateId>>,
    /// Each state's node.
    pub nodes: Vec<usize>,
    pub inputs: IndexSet<String>,
    outputs: IndexSet<String>,
}

/// What the label of an edge holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edges {
    InputsAndOutputs,
    /// As in a DFA or a Moore machine. Every transition then has the same output.
    Letters,
}

/// One transition, and where the file gives it.
pub(super) struct Entry {
    pub from: StateId,
    pub input: Letter,
    pub transition: Transition,
    offset: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(graph: &'a Graph<'a>, text: &'a str, edges: Edges) -> Self {
        let mut in_a_transition = vec![false; graph.nodes.len()];
        for edge in &graph.edges {
            in_a_transition[edge.to] = true;
            in_a_transition[edge.from] |= edge.label.is_some_and(|l| graph.label(l).contains('/'));
        }
        let mut nodes = Vec::new();
        let mut states = Vec::new();
        for (index, (name, node)) in graph.nodes.iter().enumerate() {
            let hidden = node.look.shapeless || node.look.invisible || name.is_empty();
            let marker = name.starts_with("__start") || (hidden && !in_a_transition[index]);
            states.push((!marker).then(|| StateId::new(nodes.len())));
            nodes.extend((!marker).then_some(index));
        }
        Self {
            graph,
            text,
            edges,
            is_partial: false,
            states,
            nodes,
            inputs: IndexSet::new(),
            outputs: IndexSet::new(),
        }
    }

    pub(super) fn read(mut self) -> Result<(NamedMealy, Vec<Fault>), Fault> {
        let entries = self.entries()?;
        if entries.is_empty() {
            return Err(Fault::new(0, "the graph has no edge labelled `input/output`"));
        }
        let mut warnings = Vec::new();
        let (initial, table) = self.complete_table(entries, &mut warnings)?;
        warnings.extend(self.dropped_outputs(initial));
        let machine = Mealy::new(self.inputs.len(), initial, table);
        let model = NamedMealy {
            machine: machine.map_err(|cause| Fault::new(0, cause))?,
            inputs: self.inputs.into_iter().collect(),
            outputs: self.outputs.into_iter().collect(),
        };
        Ok((model, warnings))
    }

    /// The same with [unknown](Transition::unknown) transitions where the file has none.
    pub(super) fn read_partial(self) -> Result<(NamedMealy, Vec<Fault>), Fault> {
        Self { is_partial: true, ..self }.read()
    }

    /// The initial state and every transition, of all states or else of those that can be reached.
    pub(super) fn complete_table(
        &mut self,
        entries: Vec<Entry>,
        warnings: &mut Vec<Fault>,
    ) -> Result<(StateId, Vec<Transition>), Fault> {
        let start = self.nodes[self.initial()?.index()];
        let table = self.table(entries).or_else(|fault| {
            warnings.push(self.keep_reachable(start).ok_or(fault)?);
            let entries = self.entries()?;
            self.table(entries)
        })?;
        Ok((self.states[start].expect("the initial state is reachable"), table))
    }

    /// The edges that leave states, and not start markers.
    pub(super) fn transitions(&self) -> impl Iterator<Item = &'a Edge> {
        self.graph.edges.iter().filter(|edge| self.states[edge.from].is_some())
    }

    /// Forgets the states that the node does not lead to, and returns the warning that says so.
    /// `None` if that cannot help: there are none, or no transition would be left.
    fn keep_reachable(&mut self, start: usize) -> Option<Fault> {
        let mut successors = vec![Vec::new(); self.states.len()];
        for edge in &self.graph.edges {
            successors[edge.from].push(edge.to);
        }
        if successors[start].is_empty() {
            return None;
        }
        let mut reached = vec![false; self.states.len()];
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                pending.append(&mut successors[node]);
            }
        }
        let lost: Vec<usize> = self.nodes.extract_if(.., |node| !reached[*node]).collect();
        let first = *lost.first()?;
        self.states.fill(None);
        for (state, &node) in self.nodes.iter().enumerate() {
            self.states[node] = Some(StateId::new(state));
        }
        self.inputs.clear();
        self.outputs.clear();
        let (name, start) = (self.name(first), self.name(start));
        let message = match lost.len() - 1 {
            0 => format!("state {name} is left out, since it cannot be reached from {start}"),
            more => format!(
                "state {name} and {more} more are left out, since they cannot be reached from {start}"
            ),
        };
        Some(Fault::new(self.graph.nodes[first].offset, message))
    }

    fn dropped_outputs(&self, initial: StateId) -> Option<Fault> {
        self.nodes.iter().find_map(|&index| {
            let node = &self.graph.nodes[index];
            // A double circle is also a common way to draw the initial state.
            let accepting = node.look.accepting && self.states[index] != Some(initial);
            let what = match (node.look.has_output, accepting) {
                (true, _) => "seems to have an output of its own",
                (false, true) => "is drawn as accepting",
                (false, false) => return None,
            };
            let message = format!(
                "state {} {what}, which is dropped: a Mealy machine has outputs on its edges alone",
                self.name(index)
            );
            Some(Fault::new(node.offset, message))
        })
    }

    pub(super) fn entries(&mut self) -> Result<Vec<Entry>, Fault> {
        let graph = self.graph;
        let edges: Vec<_> = self.transitions().collect();
        let mut used: Vec<_> = edges.iter().filter_map(|edge| edge.label).collect();
        used.sort_unstable();
        used.dedup();
        let all = |test: fn(&str) -> bool| used.iter().all(|&label| test(graph.label(label)));
        if !used.is_empty() && all(label::ends_in_probability) {
            return Err(Fault::stochastic(graph.labels[used[0]]));
        }
        let separator = if all(|label| label.contains(SPACED_SLASH)) { SPACED_SLASH } else { "/" };

        let mut meanings = vec![None; graph.labels.len()];
        let mut entries = Vec::new();
        for edge in edges {
            let label = edge.label.ok_or_else(|| self.unlabelled(edge.offset))?;
            let pairs = match &mut meanings[label] {
                Some(pairs) => pairs,
                unread => unread.insert(self.meaning(label, separator)?),
            };
            if entries.len() + pairs.len() > MAX_TRANSITIONS {
                return Err(Fault::too_many_transitions(edge.offset));
            }
            let (from, to) = (self.state(edge.from, edge)?, self.state(edge.to, edge)?);
            entries.extend(pairs.iter().map(|&(input, output)| Entry {
                from,
                input,
                transition: Transition { to, output },
                offset: edge.offset,
            }));
        }
        Ok(entries)
    }

    fn unlabelled(&self, offset: usize) -> Fault {
        match self.edges {
            Edges::InputsAndOutputs => Fault::new(offset, "this edge has no `input/output` label"),
            Edges::Letters => Fault::new(offset, "this edge has no letter as its label"),
        }
    }

    /// The inputs and outputs that a label names.
    fn meaning(&mut self, index: usize, separator: &str) -> Result<Vec<(Letter, Output)>, Fault> {
        let text = self.graph.label(index);
        let html = self.graph.is_html(index);
        if self.edges == Edges::Letters {
            let letters = label::read_letters(text, html);
            if letters.is_empty() {
                return Err(self.unlabelled(self.graph.labels[index]));
            }
            let pair = |letter| (Letter::new(self.inputs.insert_full(letter).0), Output(0));
            return Ok(letters.into_iter().map(pair).collect());
        }
        let readings =
            if html { label::read_html(text) } else { label::read_plain(text, separator) };
        let readings = readings.ok_or_else(|| {
            let message = format!(
                "the label {} is not `input/output`: a Mealy machine has an output on each edge, \
                 unlike a Moore machine or an acceptor",
                excerpt(text)
            );
            Fault::new(self.graph.labels[index], message)
        })?;
        let mut pairs = Vec::new();
        for reading in readings {
            let output = Output::new(self.outputs.insert_full(reading.output).0);
            for input in reading.inputs {
                pairs.push((Letter::new(self.inputs.insert_full(input).0), output));
            }
        }
        Ok(pairs)
    }

    fn table(&self, mut entries: Vec<Entry>) -> Result<Vec<Transition>, Fault> {
        entries.sort_by_key(|entry| (entry.from, entry.input));
        if self.is_partial && self.nodes.len() * self.inputs.len() > MAX_TRANSITIONS {
            return Err(Fault::too_many_transitions(0));
        }
        let mut groups = entries.chunk_by(|a, b| (a.from, a.input) == (b.from, b.input)).peekable();
        let mut table = Vec::with_capacity(entries.len());
        for (state, &node) in self.nodes.iter().enumerate() {
            for (letter, input) in self.inputs.iter().enumerate() {
                let wanted = (StateId::new(state), Letter::new(letter));
                table.push(match groups.next_if(|it| (it[0].from, it[0].input) == wanted) {
                    Some(group) => self.agreed(group)?,
                    None if self.is_partial => Transition::unknown(wanted.0),
                    None => return Err(self.missing(node, input)),
                });
            }
        }
        Ok(table)
    }

    pub(super) fn missing(&self, node: usize, input: &str) -> Fault {
        let (name, input) = (self.name(node), excerpt(input));
        let message = format!("state {name} has no transition on input {input}");
        Fault::new(self.graph.nodes[node].offset, message)
    }

    /// The transition of some entries with one state and one input, which must all give the same.
    pub(super) fn agreed(&self, group: &[Entry]) -> Result<Transition, Fault> {
        let first = &group[0];
        let Some(other) = group.iter().find(|entry| entry.transition != first.transition) else {
            return Ok(first.transition);
        };
        let message = format!(
            "state {} already has a different transition on input {}, on line {}",
            self.name(self.nodes[first.from.index()]),
            excerpt(&self.inputs[first.input.index()]),
            line_of(self.text, first.offset)
        );
        Err(Fault::new(other.offset, message))
    }

    pub(super) fn initial(&self) -> Result<StateId, Fault> {
        let mut starts = self.graph.edges.iter().filter(|edge| self.states[edge.from].is_none());
        if let Some(first) = starts.next() {
            if let Some(second) = starts.find(|edge| edge.to != first.to) {
                let (a, b) = (self.name(first.to), self.name(second.to));
                let message = format!("start edges point at both {a} and {b}");
                return Err(Fault::new(second.offset, message));
            }
            return self.state(first.to, first);
        }
        let is_red = |&state: &usize| self.graph.nodes[self.nodes[state]].look.red;
        match (0..self.nodes.len()).filter(is_red).collect::<Vec<_>>()[..] {
            [] => Ok(StateId(0)),
            [only] => Ok(StateId::new(only)),
            [_, second, ..] => Err(Fault::new(
                self.graph.nodes[self.nodes[second]].offset,
                "several states are red: mark the initial one with an edge from `__start0`",
            )),
        }
    }

    fn state(&self, node: usize, edge: &Edge) -> Result<StateId, Fault> {
        self.states[node].ok_or_else(|| {
            Fault::new(edge.offset, format!("an edge enters the start marker {}", self.name(node)))
        })
    }

    pub(super) fn name(&self, node: usize) -> String {
        excerpt(self.graph.nodes.get_index(node).map_or("", |(name, _)| name))
    }
}

impl Graph<'_> {
    pub(super) fn is_html(&self, index: usize) -> bool {
        self.labels.get_index(index).is_some_and(|((_, html), _)| *html)
    }

    pub(super) fn label(&self, index: usize) -> &str {
        self.labels.get_index(index).map_or("", |((text, _), _)| text)
    }
}
