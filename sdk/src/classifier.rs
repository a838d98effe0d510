//! The classifier role.

use serde_json::Value;

use crate::Result;

/// Labelled traces.
pub struct TrainingSet {
    /// Describes the traces.
    pub layout: Value,
    /// The samples of each signal, and the class, of each trace.
    pub traces: Vec<(Vec<Vec<f64>>, u32)>,
}

/// Learns trees whose nodes are formulas.
pub trait Classifier: Send {
    /// Learns from the training traces.
    fn train(&mut self, set: &TrainingSet) -> Result<Value>;
}
