//! The miner role, since 1.3.

use abi_stable::std_types::{RBox, RSlice};
use abi_stable::{StableAbi, sabi_trait};

use crate::Outcome;
use crate::learning::{Automaton, Graph, Query};

/// An output or a label of `u32::MAX` is unknown.
#[repr(u8)]
#[derive(StableAbi)]
pub enum Mined {
    Basic(Automaton),
    Graph(Graph),
}

pub type MinerBox = Miner_TO<'static, RBox<()>>;

#[sabi_trait]
pub trait Miner: Send {
    /// Each trace is a word, with its whole answer as `expected`.
    #[sabi(last_prefix_field)]
    fn mine(&mut self, traces: RSlice<'_, Query<'_>>) -> Outcome<Mined>;
}
