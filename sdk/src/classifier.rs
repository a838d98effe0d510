//! The classifier role.

use crate::stl::{Signature, Trace, Tree};
use crate::{Error, Result};

/// Labelled traces: at least one, each with every signal of the signature and a class that has a label.
#[derive(Clone, Debug)]
pub struct TrainingSet {
    signature: Signature,
    labels: Vec<String>,
    traces: Vec<Trace>,
    classes: Vec<usize>,
}

impl TrainingSet {
    /// Gathers traces, each with the position of its label in `labels`.
    pub fn new(
        signature: Signature,
        labels: Vec<String>,
        examples: impl IntoIterator<Item = (Trace, usize)>,
    ) -> Result<Self> {
        let (traces, classes): (Vec<Trace>, Vec<usize>) = examples.into_iter().unzip();
        if traces.is_empty() {
            Err(Error::invalid("there are no traces to train on"))
        } else if traces
            .iter()
            .any(|trace| trace.values().len() != trace.samples() * signature.signals.len())
        {
            Err(Error::invalid("a trace has other signals than the signature"))
        } else if classes.iter().any(|&class| class >= labels.len()) {
            Err(Error::invalid("a trace's class has no label"))
        } else {
            Ok(Self { signature, labels, traces, classes })
        }
    }

    /// The signals' names and the time between samples.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// The name of each class. A class may have no traces here.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The traces, which may differ in length.
    pub fn traces(&self) -> &[Trace] {
        &self.traces
    }

    /// The class of each trace.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }
}

/// Learns trees whose nodes are formulas. The host computes every prediction and error figure.
pub trait Classifier: Send {
    /// Returns one tree, or several that vote, none deeper than [`Tree::MAX_DEPTH`].
    fn train(&mut self, set: &TrainingSet) -> Result<Vec<Tree>>;
}
