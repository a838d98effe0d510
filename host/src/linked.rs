//! The built-in plugins. The binary links them, and not the engine, so that the two compile side by side.

use surmise_sdk::Plugin;

pub(crate) const PLUGINS: &[fn() -> Plugin] = &[
    surmise_algebras::module,
    surmise_lsharp::module,
    surmise_oracles::module,
    surmise_sfa_learners::module,
    surmise_state_merging::module,
    surmise_stl_trees::module,
    surmise_testers::module,
];
