//! An automaton as every picture of it shows it: one arrow from a state to each of its targets.
//!
//! Invariant: a label's lines hold no control character and are short, so a format need only
//! escape them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::automata::saved::{LabelledState, SavedLabeller, SavedRow, SavedSfa, SavedState};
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
    /// A labeller's background label, cut short if it is long.
    #[serde(skip)]
    pub background: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Node {
    /// In a labeller, whether its label is not the background.
    pub accepting: bool,
    /// The label of a labeller's state. Any other has no lines.
    pub label: Vec<Line>,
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
#[derive(Clone, Default, Serialize)]
pub(super) struct Line {
    pub inputs: String,
    pub output: String,
}

impl Line {
    pub(super) fn text(&self) -> String {
        format!("{}{}", self.inputs, self.output)
    }
}

impl Node {
    /// The lines in the state's own box.
    pub(super) fn text(&self, number: usize) -> Vec<Line> {
        let name = Line { inputs: format!("s{number}"), output: String::new() };
        [name].into_iter().chain(self.label.iter().cloned()).collect()
    }
}

/// The label that plays the part of an acceptor's rejection.
pub(super) fn background(model: &SavedLabeller) -> Option<&str> {
    let position = model.outline().states.iter().position(|state| !state.accepting)?;
    Some(&model.states[position].label)
}

impl Diagram {
    pub(super) fn new(model: &SavedMachine) -> Self {
        match model {
            SavedMachine::Mealy(model) => {
                let arrows = |state| {
                    let is_whole = model.machine.row(state).iter().all(Transition::is_known);
                    (false, mealy_arrows(listed(model, state), is_whole))
                };
                Self::of_states(model.machine.initial(), model.machine.states().map(arrows))
            }
            SavedMachine::Partial(model) => {
                // No state is a sink that a picture could leave out, since no arrow means "unknown".
                let node = |state: &LabelledState| {
                    let mut guards = Groups::default();
                    for edge in &state.transitions {
                        guards.entry(edge.to).or_default().extend(label(&[edge.label()], None));
                    }
                    let label = label(&[visible_name(&state.label)], None);
                    Node {
                        accepting: state.label == "accepted",
                        label,
                        sink: false,
                        arrows: arrows(guards),
                    }
                };
                let nodes = model.captioned().states.iter().map(node).collect();
                Self { initial: model.initial, nodes, background: None }
            }
            SavedMachine::SymbolicMealy(model) => Self::of_states(
                model.initial,
                model.states.iter().map(|state| (false, mealy_arrows(guarded(state), true))),
            ),
            SavedMachine::Sfa(model) => Self::of_acceptor(model),
            SavedMachine::Labeller(model) => {
                let mut diagram = Self::of_acceptor(&model.outline());
                for (node, state) in diagram.nodes.iter_mut().zip(&model.states) {
                    node.label = label(&[visible_name(&state.label)], None);
                }
                Self { background: background(model).map(abridged), ..diagram }
            }
        }
    }

    fn of_acceptor(model: &SavedSfa) -> Self {
        let states = model.states.iter().map(|state| (state.accepting, sfa_arrows(model, state)));
        Self::of_states(model.initial, states)
    }

    fn of_states(initial: StateId, states: impl Iterator<Item = (bool, Vec<Arrow>)>) -> Self {
        let node = |(number, (accepting, arrows)): (usize, (bool, Vec<Arrow>))| {
            // With no arrow, nothing is known of it.
            let stays = !arrows.is_empty() && arrows.iter().all(|arrow| arrow.to.index() == number);
            let sink = stays && !accepting && number != initial.index();
            Node { accepting, label: Vec::new(), sink, arrows }
        };
        Self { initial, nodes: states.enumerate().map(node).collect(), background: None }
    }

    /// What a picture without switches shows, and its caption. By custom, an acceptor's leaves out
    /// the sink, and so does a labeller's. The caption may quote a label.
    pub(super) fn still(model: &SavedMachine, caveats: Caveats) -> (Self, Option<String>) {
        let mut diagram = Self::new(model);
        let hidden: Vec<bool> =
            diagram.nodes.iter().map(|node| node.sink && model.algebra().is_some()).collect();
        for node in &mut diagram.nodes {
            node.arrows.retain(|arrow| !hidden[arrow.to.index()]);
        }
        let caveats = caveats.predicates().map(|predicate| format!("This model {predicate}."));
        let legend = match &diagram.background {
            Some(label) => format!("A letter with no arrow gives the word the label {label}."),
            None => "A letter with no arrow rejects the word.".into(),
        };
        let caption: Vec<String> =
            caveats.chain(hidden.contains(&true).then_some(legend)).collect();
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

/// A transition of a Mealy machine.
struct Step<'a> {
    /// With its guard, if it has one.
    input: String,
    is_guarded: bool,
    output: &'a str,
    to: StateId,
}

fn listed(model: &NamedMealy, state: StateId) -> impl Iterator<Item = Step<'_>> {
    let step = |(&Transition { to, output }, input): (_, &String)| Step {
        input: input.clone(),
        is_guarded: false,
        output: &model.outputs[output.index()],
        to,
    };
    model.machine.row(state).iter().zip(&model.inputs).filter(|it| it.0.is_known()).map(step)
}

fn guarded(state: &SavedRow) -> impl Iterator<Item = Step<'_>> {
    state.transitions.iter().map(|branch| Step {
        input: branch.label(),
        is_guarded: branch.guard.is_some(),
        output: &branch.output,
        to: branch.to,
    })
}

/// A guard is never folded into `other`, since its bounds are what the reader has come for. Nor is any
/// input of a state that lacks some, since `other` would claim those too.
fn mealy_arrows<'a>(steps: impl Iterator<Item = Step<'a>>, is_whole: bool) -> Vec<Arrow> {
    let mut edges = Groups::default();
    for step in steps {
        edges.entry((step.to, step.output)).or_default().push(step);
    }
    let foldable = |steps: &[Step<'_>]| steps.iter().filter(|step| !step.is_guarded).count();
    let commonest = edges.iter().rev().max_by_key(|(_, steps)| foldable(steps));
    let folded = commonest
        .filter(|(_, steps)| is_whole && foldable(steps) >= FEWEST_FOLDED)
        .map(|(&edge, _)| edge);
    if let Some((edge, mut steps)) = folded.and_then(|edge| edges.shift_remove_entry(&edge)) {
        steps.retain(|step| step.is_guarded);
        edges.insert(edge, steps);
    }
    let mut lines = Groups::default();
    for (&(to, output), steps) in &edges {
        let mut names = Vec::from_iter(steps.iter().map(|step| input_name(&step.input)));
        if folded == Some((to, output)) {
            names.push(if edges.len() == 1 && names.is_empty() { "any" } else { "other" }.into());
        }
        lines.entry(to).or_default().extend(label(&names, Some(output)));
    }
    arrows(lines)
}

/// Quotes a label that would not show.
fn visible_name(label: &str) -> String {
    if label.trim().is_empty() { format!("\"{label}\"") } else { label.into() }
}

fn abridged(label: &str) -> String {
    let label = plain(&visible_name(label));
    match label.char_indices().nth(SYMBOL_WIDTH) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label,
    }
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
        for piece in pieces(&letters) {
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

/// Breaks a long symbol, after a late space if it has one, so that a guard's numbers stay whole.
fn pieces(mut rest: &[char]) -> impl Iterator<Item = &[char]> {
    std::iter::from_fn(move || {
        let end = match rest.get(LINE_WIDTH..=SYMBOL_WIDTH) {
            Some([late @ .., _]) => {
                let space = late.iter().rposition(|&letter| letter == ' ');
                space.map_or(SYMBOL_WIDTH, |at| LINE_WIDTH + at + 1)
            }
            _ => rest.len(),
        };
        rest.split_off(..end).filter(|piece| !piece.is_empty())
    })
}
