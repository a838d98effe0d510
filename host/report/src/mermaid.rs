//! Mermaid, as a flowchart: its state diagrams have no mark for an accepting state.

use surmise_sdk::files::Caveats;

use super::diagram::{Diagram, Line};
use surmise_engine::model::SavedMachine;

/// The default of Mermaid's `maxEdges`, which a diagram cannot raise for itself.
const MAX_EDGES: usize = 500;
/// The same for `maxTextSize`.
const MAX_TEXT: usize = 50_000;

pub(crate) fn mermaid(model: &SavedMachine, caveats: Caveats) -> String {
    let (diagram, caption) = Diagram::still(model, caveats);
    let mut statements = match (caption, &diagram.background) {
        (None, _) => Vec::new(),
        (Some(caption), None) => vec![format!("%% {caption}")],
        // No convention tells the reader this label, and Mermaid obeys directives even in a comment.
        (Some(caption), Some(_)) => vec![
            format!("caption[\"{}\"]", escape(&caption)),
            "style caption fill:none,stroke:none".into(),
        ],
    };
    statements.extend(["start([start])".into(), "style start fill:none,stroke:none".into()]);
    statements.extend(diagram.shown().map(|(id, node)| match (&node.label[..], node.accepting) {
        ([], true) => format!("s{id}(((s{id})))"),
        ([], false) => format!("s{id}((s{id}))"),
        _ => format!("s{id}(\"{}\")", label(&node.text(id))),
    }));
    statements.push(format!("start --> s{}", diagram.initial.0));
    for (from, node) in diagram.shown() {
        for arrow in &node.arrows {
            statements.push(format!("s{from} -->|\"{}\"| s{}", label(&arrow.lines), arrow.to.0));
        }
    }
    let text = format!("flowchart LR\n  {}\n", statements.join("\n  "));
    // The arrow into the initial state counts too.
    let edges = 1 + diagram.shown().map(|(_, node)| node.arrows.len()).sum::<usize>();
    warn_past(edges, "edges", MAX_EDGES, "maxEdges");
    warn_past(text.encode_utf16().count(), "characters", MAX_TEXT, "maxTextSize");
    text
}

fn warn_past(size: usize, unit: &str, limit: usize, setting: &str) {
    if size > limit {
        tracing::warn!(
            "the diagram has {size} {unit}, and Mermaid refuses more than {limit} unless its \
             `{setting}` is raised; `compact-dot` has no such limit"
        );
    }
}

fn label(lines: &[Line]) -> String {
    Vec::from_iter(lines.iter().map(|line| escape(&line.text()))).join("<br>")
}

/// Mermaid looks for HTML, Markdown, formulas, icons and its own directives in a label, so only
/// what is known to be harmless stays as it is.
fn escape(text: &str) -> String {
    if text.is_empty() {
        return "#32;".into();
    }
    let mut escaped = String::new();
    let mut previous = ' ';
    for letter in text.chars() {
        let after_word = previous.is_alphanumeric();
        match letter {
            // `[a](b)` is a link, and `1) a` a list.
            '(' if previous != ']' => escaped.push(letter),
            ')' if !previous.is_ascii_digit() => escaped.push(letter),
            ',' | '/' | '[' | ']' | '^' | '?' => escaped.push(letter),
            '_' | '-' | '+' if after_word => escaped.push(letter),
            // Wherever it stands, `direction TB` is taken for a statement.
            ' ' if previous != ' ' && !escaped.ends_with("direction") => escaped.push(letter),
            _ if letter.is_alphanumeric() => escaped.push(letter),
            _ => escaped += &format!("#{};", u32::from(letter)),
        }
        previous = letter;
    }
    escaped
}
