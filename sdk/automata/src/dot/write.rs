//! The exact forms of models, for tools: one edge a transition, one statement a line.

use std::fmt::Write;

use super::GUARDS_NOTE;
use super::label::{SPACED_SLASH, encode, ends_in_probability};
use crate::saved::{SavedEdge, SavedLabeller, SavedSfa, SavedSymbolicMealy};
use crate::{NamedMealy, StateId};

/// Writes a Mealy machine so that [`read_mealy`](super::read_mealy) gives back every symbol.
pub fn write_mealy(model: &NamedMealy) -> String {
    let machine = &model.machine;
    // The reader takes a pattern that every label shares for the file's dialect.
    let all = |test: fn(&str) -> bool| {
        let mut known = machine.table().iter().filter(|transition| transition.is_known());
        known.all(|transition| test(&model.outputs[transition.output.index()]))
    };
    let mut reserved = Vec::new();
    reserved.extend(all(|output| output.contains(SPACED_SLASH)).then_some('/'));
    reserved.extend(all(ends_in_probability).then_some(':'));
    let inputs: Vec<_> = model.inputs.iter().map(|input| encode(input, &['/'])).collect();
    let outputs: Vec<_> = model.outputs.iter().map(|output| encode(output, &reserved)).collect();

    let mut dot = Writer::new(machine.states().map(|_| ("circle", None)));
    for from in machine.states() {
        for (transition, input) in
            machine.row(from).iter().zip(&inputs).filter(|it| it.0.is_known())
        {
            let output = &outputs[transition.output.index()];
            dot.edge(from, transition.to, format_args!("{input}/{output}"));
        }
    }
    dot.finish(machine.initial())
}

/// Writes a symbolic automaton, with each guard as people write it.
pub fn write_sfa(model: &SavedSfa) -> String {
    let shape = |accepting| if accepting { "doublecircle" } else { "circle" };
    let mut dot = Writer::new(model.states.iter().map(|state| (shape(state.accepting), None)));
    dot.guarded_edges(model.states.iter().map(|state| &state.transitions));
    dot.finish_with_guards(model.initial)
}

/// Writes a labeller as a Moore machine is drawn: each state is a record of its name and its label.
pub fn write_labeller(model: &SavedLabeller) -> String {
    let labels = model.states.iter().map(|state| encode(&state.label, &['|', '{', '}', '<', '>']));
    let mut dot = Writer::new(labels.map(|label| ("record", Some(label))));
    dot.guarded_edges(model.states.iter().map(|state| &state.transitions));
    dot.finish_with_guards(model.initial)
}

/// Writes a machine with arguments, with each guard as people write it.
pub fn write_symbolic_mealy(model: &SavedSymbolicMealy) -> String {
    let mut dot = Writer::new(model.states.iter().map(|_| ("circle", None)));
    for (from, state) in model.states.iter().enumerate() {
        for branch in &state.transitions {
            let (input, output) = (encode(&branch.label(), &['/']), encode(&branch.output, &[]));
            dot.edge(StateId::new(from), branch.to, format_args!("{input}/{output}"));
        }
    }
    dot.finish_with_guards(model.initial)
}

/// Writing to a `String` cannot fail, so its methods drop those results.
struct Writer(String);

impl Writer {
    /// Takes each state's shape, and its label if it has one.
    fn new(states: impl Iterator<Item = (&'static str, Option<String>)>) -> Self {
        let mut text = String::from("digraph model {\n");
        for (state, (shape, label)) in states.enumerate() {
            let label = label.map(|label| format!("|{label}")).unwrap_or_default();
            let _ = writeln!(text, "  s{state} [label=\"s{state}{label}\", shape={shape}];");
        }
        Self(text)
    }

    fn edge(&mut self, from: StateId, to: StateId, label: impl std::fmt::Display) {
        let _ = writeln!(self.0, "  s{} -> s{} [label=\"{label}\"];", from.0, to.0);
    }

    fn guarded_edges<'a>(&mut self, rows: impl Iterator<Item = &'a Vec<SavedEdge>>) {
        for (from, edges) in rows.enumerate() {
            for edge in edges {
                self.edge(StateId::new(from), edge.to, encode(&edge.label(), &[]));
            }
        }
    }

    fn finish_with_guards(self, initial: StateId) -> String {
        self.finish(initial).replacen('\n', &format!("\n  {GUARDS_NOTE}\n"), 1)
    }

    fn finish(self, initial: StateId) -> String {
        let start = "  __start0 [label=\"\", shape=none];\n  __start0 ->";
        format!("{}{start} s{};\n}}\n", self.0, initial.0)
    }
}
