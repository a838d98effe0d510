//! The components that ask nothing: a miner and a classifier.

use abi_stable::rtry;
use abi_stable::std_types::{ROk, ROption, RSlice, RSome, RStr};
use serde_json::json;

use crate::algebra::SharedAlgebra;
use crate::classifier::{Classifier, Trace};
use crate::learning::{Arc, Automaton, Graph, Mealy, Node, Query};
use crate::miner::{Mined, Miner};
use crate::{Json, NONE, Outcome, parsed, refuse, written};

/// Makes one state of all steps, or tells the empty word's label from that of all others.
pub(crate) struct OneStep {
    pub inputs: usize,
    pub algebra: ROption<SharedAlgebra>,
}

impl Miner for OneStep {
    fn mine(&mut self, traces: RSlice<'_, Query<'_>>) -> Outcome<Mined> {
        let RSome(algebra) = &self.algebra else {
            let mut table = vec![[0, NONE]; self.inputs];
            for (&input, &output) in traces.iter().flat_map(|it| it.word.iter().zip(it.expected)) {
                table[input as usize][1] = output;
            }
            let machine = Mealy { inputs: self.inputs, initial: 0, table: table.into() };
            return ROk(Mined::Basic(Automaton::Mealy(machine)));
        };
        let top = rtry!(algebra.top());
        let nodes = [true, false].map(|is_empty| Node {
            label: traces
                .iter()
                .find(|it| it.word.is_empty() == is_empty)
                .map_or(NONE, |it| it.expected[0]),
            arcs: vec![Arc { input: 0, guard: top.clone(), output: NONE, to: 1 }].into(),
        });
        let details = r#"{"kind": "labeller", "inputs": 1}"#.into();
        ROk(Mined::Graph(Graph { details, initial: 0, nodes: nodes.into_iter().collect() }))
    }
}

/// Gives every trace the label that costs most to miss.
pub(crate) struct Dearest;

impl Classifier for Dearest {
    fn train(&mut self, layout: RStr<'_>, traces: RSlice<'_, Trace<'_>>) -> Outcome<Json> {
        let layout = parsed(&layout);
        let costs = layout["costs"].as_array().into_iter().flatten().filter_map(|it| it.as_f64());
        match costs.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((class, _))
                if layout["recordings"].as_array().map(Vec::len) == Some(traces.len()) =>
            {
                written(json!({ "trees": [{ "label": layout["labels"][class] }] }))
            }
            _ => refuse(),
        }
    }
}
