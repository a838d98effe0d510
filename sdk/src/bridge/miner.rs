//! Miners across the ABI.

use abi_stable::std_types::RSlice;
use surmise_plugin_api::Outcome;
use surmise_plugin_api::learning;
use surmise_plugin_api::miner as abi;

use super::graph::{Wire, import_graph};
use super::learning::import_hypothesis;
use super::panics::Guarded;
use super::{from_outcome, teacher};
use crate::{Automaton, Miner, Query, Result};

impl abi::Miner for Guarded<Box<dyn Miner>> {
    fn mine(&mut self, traces: RSlice<'_, learning::Query<'_>>) -> Outcome<abi::Mined> {
        self.call_mut(|miner| {
            Ok(match Wire::from(miner.mine(&teacher::import(&traces))?) {
                Wire::Basic(automaton) => abi::Mined::Basic(automaton),
                Wire::Graph(graph) => abi::Mined::Graph(graph),
            })
        })
    }
}

pub(super) struct ForeignMiner(pub abi::MinerBox);

impl Miner for ForeignMiner {
    fn mine(&mut self, traces: &[Query<'_>]) -> Result<Automaton> {
        match from_outcome(self.0.mine(teacher::export(traces).as_slice().into()))? {
            abi::Mined::Basic(automaton) => import_hypothesis(automaton).map(Automaton::from),
            abi::Mined::Graph(graph) => import_graph(graph),
        }
    }
}
