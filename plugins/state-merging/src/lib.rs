//! `state-merging`: learns Mealy machines, acceptors and labellers from logs.
//!
//! `red_blue` merges the nodes of a `sample`, by the `evidence` of a `fold` and the `habits` of the transitions so
//! far. `search` has it make its decisions again, and `strategy` chooses among searches. Over an algebra, `classes`
//! of letters go in, and `guards` come out.

mod classes;
mod cutting;
mod evidence;
mod fold;
mod guards;
mod habits;
mod machine;
mod miner;
mod red_blue;
mod sample;
mod search;
mod strategy;
mod tuning;

use surmise_sdk::{Kind, Plugin};

/// The plugin that offers the `state-merging` miner.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .miner("state-merging", miner::StateMerging::new)
        .supporting(&[Kind::Mealy, Kind::Acceptor, Kind::Labeller])
}
