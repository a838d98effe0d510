//! Labellers and symbolic Mealy machines across the ABI, which has one form for both.

use abi_stable::std_types::RVec;
use serde::Deserialize;
use serde_json::json;
use surmise_automata::mealy::Transition;
use surmise_automata::sfa::{Edge, State};
use surmise_automata::symbolic_mealy::Branch;
use surmise_automata::{Labeller, Output, Sfa, StateId, SymbolicMealy};
use surmise_plugin_api::learning as abi;

use super::from_json;
use super::learning::{export_mealy, export_sfa};
use crate::{Automaton, Error, Guard, Kind, Result};

/// An automaton in the oldest form that can hold it.
pub(super) enum Wire {
    Basic(abi::Automaton),
    Graph(abi::Graph),
}

impl Wire {
    /// For a task whose kind needs a graph.
    pub(super) fn graph(automaton: Automaton) -> Result<abi::Graph> {
        match Self::from(automaton) {
            Self::Graph(graph) => Ok(graph),
            Self::Basic(_) => {
                Err(Error::failed("its automaton is of the wrong kind for the system"))
            }
        }
    }
}

impl From<Automaton> for Wire {
    fn from(automaton: Automaton) -> Self {
        let (kind, none) = (automaton.kind(), Output::UNKNOWN.0);
        let (inputs, initial, nodes): (usize, StateId, RVec<abi::Node>) = match automaton {
            Automaton::Mealy(machine) => return Self::Basic(export_mealy(machine)),
            Automaton::Acceptor(sfa) => return Self::Basic(export_sfa(&sfa)),
            Automaton::Labeller(labeller) => {
                let arc = |edge: &Edge<Guard>| abi::Arc {
                    input: 0,
                    guard: edge.guard.0.clone(),
                    output: none,
                    to: edge.to.0,
                };
                let node = |(state, label): (&State<Guard>, &Output)| abi::Node {
                    label: label.0,
                    arcs: state.edges.iter().map(arc).collect(),
                };
                let sfa = labeller.sfa();
                (1, sfa.initial, sfa.states.iter().zip(labeller.labels()).map(node).collect())
            }
            Automaton::SymbolicMealy(machine) => {
                let mut nodes = RVec::from_iter(
                    machine.states.iter().map(|_| abi::Node { label: none, arcs: RVec::new() }),
                );
                for (state, input, Branch { guard, transition, .. }) in machine.branches() {
                    let (guard, output, to) =
                        (guard.0.clone(), transition.output.0, transition.to.0);
                    nodes[state.index()].arcs.push(abi::Arc {
                        input: input as u32,
                        guard,
                        output,
                        to,
                    });
                }
                (machine.states.iter().map(Vec::len).max().unwrap_or(0), machine.initial, nodes)
            }
        };
        let details = json!({ "kind": kind, "inputs": inputs }).to_string().into();
        Self::Graph(abi::Graph { details, initial: initial.0, nodes })
    }
}

pub(super) fn import_graph(
    abi::Graph { details, initial, nodes }: abi::Graph,
) -> Result<Automaton> {
    #[derive(Deserialize)]
    struct Details {
        kind: Kind,
        inputs: usize,
    }

    let (Details { kind, inputs }, initial) = (from_json(&details)?, StateId(initial));
    match kind {
        Kind::Labeller => {
            let labels = nodes.iter().map(|node| Output(node.label)).collect();
            let edge = |arc: abi::Arc| Edge { guard: Guard(arc.guard), to: StateId(arc.to) };
            let state = |node: abi::Node| State {
                accepting: false,
                edges: node.arcs.into_iter().map(edge).collect(),
            };
            let sfa = Sfa { initial, states: nodes.into_iter().map(state).collect() };
            Labeller::new(sfa, labels).map(Automaton::Labeller).map_err(Error::failed)
        }
        Kind::SymbolicMealy => {
            let mut states = vec![vec![Vec::new(); inputs]; nodes.len()];
            for (row, node) in states.iter_mut().zip(nodes) {
                for abi::Arc { input, guard, output, to } in node.arcs {
                    let transition = Transition { to: StateId(to), output: Output(output) };
                    let branches = row.get_mut(input as usize).ok_or_else(|| {
                        Error::failed(format!("its machine has no input {input}"))
                    })?;
                    branches.push(Branch::new(Guard(guard), transition));
                }
            }
            Ok(Automaton::SymbolicMealy(SymbolicMealy::new(initial, states)))
        }
        _ => Err(Error::failed(format!("{} cannot come as a graph", kind.noun()))),
    }
}
