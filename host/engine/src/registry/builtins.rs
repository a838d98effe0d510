//! The one file that names components: the defaults, and what messages suggest.

use serde_json::{Value, json};
use surmise_sdk::Kind;

pub(super) const DEFAULT_ALGEBRA: &str = "intervals";
pub(super) const DEFAULT_CLASSIFIER: &str = "stl-tree";
/// What to suggest for data with one label.
pub(crate) const HEALTHY_CLASSIFIER: &str = "stl-envelope";
pub(super) const DEFAULT_MINER: &str = "state-merging";

/// The table of an algebra of just these letters.
pub(crate) fn listing_algebra(letters: Vec<Value>) -> Value {
    // Left to itself, it would take names such as `0` and `1` for the characters of a text.
    match letters.iter().all(Value::is_string) {
        true => json!({ "kind": "equality", "domain": "string", "values": letters }),
        false => json!({ "kind": "equality", "values": letters }),
    }
}

/// Whether the algebra of this table lists its letters.
pub(crate) fn lists_letters(algebra: &Value) -> bool {
    algebra["values"].is_array()
}

/// The table of an algebra to check components on, if the user names none.
pub(crate) fn sample_algebra() -> Value {
    json!({ "kind": "intervals", "domain": "int", "min": 0, "max": 1000 })
}

/// The table of an algebra of all integers.
pub(crate) fn integer_algebra() -> Value {
    json!({ "kind": "intervals", "domain": "int" })
}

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

/// The option that lets a miner outvote more answers.
pub(crate) fn noise_option(miner: &str) -> Option<&'static str> {
    (miner == DEFAULT_MINER).then_some("noise")
}

/// The table of a white box that accepts the words that a regular expression matches whole.
pub(crate) fn pattern_oracle(pattern: &str) -> Value {
    json!({ "kind": "regex", "pattern": pattern })
}
