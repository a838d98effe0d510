//! An automaton as every picture of it shows it: one arrow from a state to each of its targets.
//!
//! Invariant: a label's lines hold no control character and are short, so a format need only
//! escape them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use surmise_sdk::automata::saved::{SavedSfa, SavedState};
use surmise_sdk::files::Caveats;
use surmise_sdk::{NamedMealy, StateId};

use surmise_engine::model::SavedMachine;
use surmise_text::plain;

/// Fewer inputs than this say more by name than as "other".
const FEWEST_FOLDED: usize = 3;
/// A line is broken between symbols past this many characters.
const LINE_WIDTH: usize = 36;
/// A symbol longer than this is broken too.
const SYMBOL_WIDTH: usize = 60;

#[derive(Serialize)]
pub(super) struct Diagram {
    pub initial: StateId,
    pub nodes: Vec<Node>,
}

#[derive(Serialize)]
pub(super) struct Node {
    pub accepting: bool,
    /// Nothing leaves it, and it neither accepts nor is the initial state.
    pub sink: bool,
    pub arrows: Vec<Arrow>,
}

#[derive(Serialize)]
pub(super) struct Arrow {
    pub to: StateId,
    pub lines: Vec<Line>,
}

/// A line of a label. An output keeps its leading slash, and is apart so that it can be coloured.
#[derive(Default, Serialize)]
pub(super) struct Line {
    pub inputs: String,
    pub output: String,
}

impl Line {
    pub(super) fn text(&self) -> String {
        format!("{}{}", self.inputs, self.output)
    }
}

impl Diagram {
    pub(super) fn new(model: &SavedMachine) -> Self {
        let (initial, nodes): (_, Vec<_>) = match model {
            SavedMachine::Mealy(model) => (
                model.machine.initial(),
                model.machine.states().map(|state| (false, mealy_arrows(model, state))).collect(),
            ),
            SavedMachine::Labeller(model) => return Self::new(&SavedMachine::Sfa(model.outline())),
            SavedMachine::SymbolicMealy(model) => (model.initial, Vec::new()),
            SavedMachine::Sfa(model) => (
                model.initial,
                model
                    .states
                    .iter()
                    .map(|state| (state.accepting, sfa_arrows(model, state)))
                    .collect(),
            ),
        };
        let node = |(number, (accepting, arrows)): (usize, (bool, Vec<Arrow>))| {
            let stays = arrows.iter().all(|arrow| arrow.to.index() == number);
            Node { accepting, sink: stays && !accepting && number != initial.index(), arrows }
        };
        Self { initial, nodes: nodes.into_iter().enumerate().map(node).collect() }
    }

    /// What a picture without switches shows, and its caption. By custom, an acceptor's leaves out
    /// the sink.
    pub(super) fn still(model: &SavedMachine, caveats: Caveats) -> (Self, Option<String>) {
        let mut diagram = Self::new(model);
        let hidden: Vec<bool> = diagram
            .nodes
            .iter()
            .map(|node| node.sink && matches!(model, SavedMachine::Sfa(_)))
            .collect();
        for node in &mut diagram.nodes {
            node.arrows.retain(|arrow| !hidden[arrow.to.index()]);
        }
        let caveats = caveats.predicates().map(|predicate| format!("This model {predicate}."));
        let legend = "A letter with no arrow rejects the word.";
        let caption: Vec<String> =
            caveats.chain(hidden.contains(&true).then(|| legend.into())).collect();
        (diagram, (!caption.is_empty()).then(|| caption.join(" ")))
    }

    /// The states to draw, with their numbers.
    pub(super) fn shown(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(|(_, node)| !(node.sink && node.arrows.is_empty()))
    }
}

type Groups<K, V> = IndexMap<K, Vec<V>, FxBuildHasher>;

fn arrows(lines: Groups<StateId, Line>) -> Vec<Arrow> {
    lines.into_iter().map(|(to, lines)| Arrow { to, lines }).collect()
}

fn mealy_arrows(model: &NamedMealy, state: StateId) -> Vec<Arrow> {
    let mut edges = Groups::default();
    for (transition, input) in model.machine.row(state).iter().zip(&model.inputs) {
        edges.entry(*transition).or_default().push(input.as_str());
    }
    let commonest = edges.iter().rev().max_by_key(|(_, inputs)| inputs.len());
    let folded =
        commonest.filter(|(_, inputs)| inputs.len() >= FEWEST_FOLDED).map(|(&edge, _)| edge);
    if let Some(edge) = folded {
        edges.shift_remove(&edge);
        edges.insert(edge, vec![if edges.is_empty() { "any" } else { "other" }]);
    }
    let mut lines = Groups::default();
    for (edge, inputs) in edges {
        let names: Vec<String> = inputs
            .into_iter()
            .map(|input| if folded == Some(edge) { input.into() } else { input_name(input) })
            .collect();
        lines
            .entry(edge.to)
            .or_default()
            .extend(label(&names, Some(&model.outputs[edge.output.index()])));
    }
    arrows(lines)
}

/// Quotes an input that could be taken for a folded edge, or for no input at all.
fn input_name(input: &str) -> String {
    if matches!(input.trim(), "any" | "other" | "") { format!("\"{input}\"") } else { input.into() }
}

fn sfa_arrows(model: &SavedSfa, state: &SavedState) -> Vec<Arrow> {
    let is_sink = |id: StateId| {
        let target = &model.states[id.index()];
        !target.accepting && target.transitions.iter().all(|edge| edge.to == id)
    };
    let mut guards = Groups::default();
    for edge in &state.transitions {
        guards.entry(edge.to).or_default().push(edge.label());
    }
    // A saved guard does not say how many letters it holds, but the one into the sink is "the rest".
    let folded = guards
        .keys()
        .copied()
        .find(|&to| is_sink(to) && to != model.initial)
        .filter(|_| guards.len() > 1);
    let arrow = |(to, guards): (StateId, Vec<String>)| Arrow {
        to,
        lines: label(&if folded == Some(to) { vec!["other".into()] } else { guards }, None),
    };
    guards.into_iter().map(arrow).collect()
}

/// Writes `a, b / output` on as many lines as it needs.
fn label(inputs: &[String], output: Option<&str>) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut line = Line::default();
    let mut append = |text: String, is_output: bool| {
        let letters: Vec<char> = text.chars().collect();
        for piece in letters.chunks(SYMBOL_WIDTH) {
            let used = line.inputs.chars().count() + line.output.chars().count();
            if used > 0 && used + 1 + piece.len() > LINE_WIDTH {
                lines.push(std::mem::take(&mut line));
            } else if used > 0 {
                line.inputs.push(' ');
            }
            if is_output { &mut line.output } else { &mut line.inputs }.extend(piece);
        }
    };
    for (position, input) in inputs.iter().enumerate() {
        append(plain(input) + if position + 1 < inputs.len() { "," } else { "" }, false);
    }
    if let Some(output) = output {
        append(format!("/ {}", plain(output)), true);
    }
    lines.push(line);
    lines
}
