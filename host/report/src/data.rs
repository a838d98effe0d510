//! An automaton as the page's scripts read it. Letters and words are JSON text, which keeps 64-bit integers.

use serde_json::{Value, json};
use surmise_engine::model::SavedMachine;
use surmise_sdk::NamedMealy;
use surmise_sdk::automata::saved::{SavedBranch, SavedEdge, SavedSfa, SavedSymbolicMealy};

use super::diagram::background;
use super::guards::LetterSet;

pub(super) fn model_data(model: &SavedMachine) -> Value {
    let mut data = match model {
        SavedMachine::Partial(model) => {
            let mut data = sfa_data(&model.outline());
            data["labels"] = model.captioned().states.into_iter().map(|it| it.label).collect();
            data
        }
        SavedMachine::Mealy(model) => mealy_data(model),
        SavedMachine::SymbolicMealy(model) => symbolic_mealy_data(model),
        SavedMachine::Sfa(model) => sfa_data(model),
        SavedMachine::Labeller(model) => {
            let mut data = sfa_data(&model.outline());
            data["labels"] = model.states.iter().map(|state| state.label.as_str()).collect();
            data["background"] = background(model).into();
            data
        }
    };
    data["partial"] = model.is_partial().into();
    data
}

/// A summary's properties or shortcuts.
pub(super) fn findings_data(findings: &Value) -> Value {
    let mut findings = findings.clone();
    let each = findings.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
    for (key, word) in each.flatten() {
        if matches!(key.as_str(), "word" | "flow" | "inputs") && !word.is_null() {
            *word = word.to_string().into();
        }
    }
    findings
}

fn mealy_data(NamedMealy { machine, inputs, outputs }: &NamedMealy) -> Value {
    let (targets, answers): (Vec<_>, Vec<_>) =
        machine.table().iter().map(|transition| (transition.to, transition.output)).unzip();
    json!({ "kind": "mealy", "initial": machine.initial(), "inputs": inputs, "outputs": outputs, "targets": targets, "answers": answers })
}

fn sfa_data(model: &SavedSfa) -> Value {
    let rows = model.states.iter().map(|state| state.transitions.iter().map(|edge| &edge.guard));
    let rows: Vec<Vec<_>> = rows.map(Iterator::collect).collect();
    let alphabet = LetterSet::alphabet(&model.algebra)
        .or_else(|| LetterSet::tiled_by(&rows, model.words_are_strings))
        .filter(|alphabet| alphabet.reads(rows.iter().flatten().copied()));
    let edge = |edge: &SavedEdge| {
        let guard = alphabet.as_ref().and_then(|alphabet| alphabet.guard(&edge.guard));
        let example = edge.example.as_ref().map(Value::to_string);
        json!({ "text": edge.label(), "to": edge.to, "example": example, "guard": guard })
    };
    let states = model.states.iter().map(|state| {
        json!({ "accepting": state.accepting, "edges": Value::from_iter(state.transitions.iter().map(edge)) })
    });
    let characters = model.words_are_strings || alphabet.as_ref().is_some_and(LetterSet::is_text);
    json!({ "kind": "sfa", "initial": model.initial, "characters": characters, "states": Value::from_iter(states) })
}

/// The arguments of one input.
struct Signature<'a> {
    input: &'a str,
    names: Vec<&'a String>,
    /// For each argument, if the page can evaluate its guards.
    alphabets: Vec<Option<LetterSet>>,
    /// Their tuples, if the page can evaluate all of this input's guards.
    tuples: Option<LetterSet>,
}

impl<'a> Signature<'a> {
    fn new(model: &'a SavedSymbolicMealy, input: &'a str) -> Self {
        let arguments = model.arguments[input].as_object().into_iter().flatten();
        let (names, alphabets): (_, Vec<_>) =
            arguments.map(|(name, algebra)| (name, LetterSet::alphabet(algebra))).unzip();
        let tuples = LetterSet::product(alphabets.iter().cloned());
        let mut signature = Self { input, names, alphabets, tuples };
        let branches = model.states.iter().flat_map(|state| &state.transitions);
        if branches.filter(|it| it.input == input).any(|it| signature.guard(it).is_none()) {
            signature.tuples = None;
        }
        signature
    }

    /// A guard on one argument is saved bare, but the page takes every guard as one on tuples.
    fn guard(&self, branch: &SavedBranch) -> Option<LetterSet> {
        let tuples = self.tuples.as_ref()?;
        match &branch.guard {
            None => Some(tuples.clone()),
            Some(guard) if self.names.len() == 1 => tuples.guard(&json!([[guard]])),
            Some(guard) => tuples.guard(guard),
        }
    }

    fn edge(&self, branch: &SavedBranch) -> Value {
        let value = |name: &&String| Some(branch.example.as_ref()?.get(name)?.to_string());
        let example: Option<Vec<_>> = self.names.iter().map(value).collect();
        json!({
            "input": self.input, "text": branch.label(), "output": branch.output, "to": branch.to,
            "example": example, "guard": self.guard(branch), "whole": branch.guard.is_none(),
        })
    }
}

fn symbolic_mealy_data(model: &SavedSymbolicMealy) -> Value {
    let signatures = Vec::from_iter(model.inputs.iter().map(|input| Signature::new(model, input)));
    let edge = |branch: &SavedBranch| {
        Some(signatures.iter().find(|signature| signature.input == branch.input)?.edge(branch))
    };
    let states = model
        .states
        .iter()
        .map(|state| Value::from_iter(state.transitions.iter().filter_map(edge)));
    let spelt = signatures
        .iter()
        .map(|it| json!({ "input": it.input, "names": it.names, "alphabets": it.alphabets }));
    json!({ "kind": "symbolic-mealy", "initial": model.initial, "signatures": Value::from_iter(spelt), "states": Value::from_iter(states) })
}
