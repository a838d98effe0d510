//! Graphviz for reading. Unlike the exact form, it cannot be read back as a model.

use surmise_sdk::automata::dot::GUARDS_NOTE;
use surmise_sdk::files::Caveats;

use super::diagram::{Diagram, Line};
use surmise_engine::model::SavedMachine;

/// Graphviz refuses a quoted string of 16 KiB, but joins shorter ones.
const LINES_PER_STRING: usize = 32;

pub(crate) fn compact_dot(model: &SavedMachine, caveats: Caveats) -> String {
    let (diagram, caption) = Diagram::still(model, caveats);
    let mut statements = vec![
        "rankdir=LR".into(),
        "graph [fontname=Helvetica]".into(),
        "node [shape=circle, fontname=Helvetica]".into(),
        "edge [fontname=Helvetica, fontsize=11]".into(),
        "start [shape=point]".into(),
        format!("start -> s{}", diagram.initial.0),
    ];
    statements.extend(caption.map(|caption| format!("label=\"{}\"", escape(&caption))));
    for (from, node) in diagram.shown() {
        statements.push(match (node.label.is_empty(), node.accepting) {
            (true, true) => format!("s{from} [shape=doublecircle]"),
            (true, false) => format!("s{from}"),
            (false, stands_out) => format!(
                "s{from} [shape=box, style=\"rounded{}\", label=\"{}\"]",
                if stands_out { ",bold" } else { "" },
                label(&node.text(from))
            ),
        });
        statements.extend(node.arrows.iter().map(|arrow| {
            format!("s{from} -> s{} [label=\"{}\"]", arrow.to.0, label(&arrow.lines))
        }));
    }
    let note = match model {
        SavedMachine::Mealy(_) => String::new(),
        _ => format!("  {GUARDS_NOTE}\n"),
    };
    format!("digraph model {{\n{note}  {};\n}}\n", statements.join(";\n  "))
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('&', "&amp;").replace('"', "&quot;")
}

fn label(lines: &[Line]) -> String {
    let string =
        |lines: &[Line]| Vec::from_iter(lines.iter().map(|line| escape(&line.text()))).join("\\n");
    lines.chunks(LINES_PER_STRING).map(string).collect::<Vec<_>>().join("\\n\" + \"")
}
