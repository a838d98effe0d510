//! The one file that names components: the plugins that are linked in, and the defaults.

use serde_json::{Value, json};
use surmise_sdk::{Kind, Plugin};

pub(super) fn plugins() -> Vec<Plugin> {
    vec![
        surmise_algebras::module(),
        surmise_lsharp::module(),
        surmise_oracles::module(),
        surmise_sfa_learners::module(),
        surmise_stl_trees::module(),
        surmise_testers::module(),
    ]
}

pub(super) const DEFAULT_ALGEBRA: &str = "intervals";
pub(super) const DEFAULT_CLASSIFIER: &str = "stl-tree";
/// What to suggest for data with one label.
pub(crate) const HEALTHY_CLASSIFIER: &str = "stl-envelope";

pub(super) fn default_learner(kind: Kind) -> &'static str {
    match kind {
        Kind::Mealy => "lsharp",
        Kind::SymbolicMealy => "symbolic-lsharp",
        _ => "shared-guards",
    }
}

/// In order of preference: the first that has every option in the table is taken.
pub(super) fn default_testers(white_box: bool) -> &'static [&'static str] {
    if white_box { &["exact", "explore"] } else { &["explore"] }
}

/// The option that makes a tester do more.
pub(crate) fn thoroughness_option(tester: &str) -> Option<&'static str> {
    match tester {
        "explore" => Some("effort"),
        "random-wp" => Some("tests"),
        "wp" => Some("extra_states"),
        _ => None,
    }
}

/// The option that makes a classifier drop rare classes.
pub(crate) fn pruning_option(classifier: &str) -> Option<&'static str> {
    (classifier == "stl-tree").then_some("prune")
}

/// The table of a white box that accepts the words that a regular expression matches whole.
pub(crate) fn pattern_oracle(pattern: &str) -> Value {
    json!({ "kind": "regex", "pattern": pattern })
}
