//! The algebra role: what a Boolean algebra adds to be of use to the host and to learners.

use serde_json::Value;
use surmise_automata::Algebra;

/// Makes an [`Algebra`] a component. Every method has a default.
pub trait AlgebraPlugin: Algebra {
    /// The options that rebuild this algebra, with every default filled in, for a saved model.
    /// `None` means the options as they were parsed.
    fn resolved_options(&self) -> Option<Value> {
        None
    }
}
