//! The classifier role.

use serde::{Deserialize, Serialize};

use crate::stl::{Signature, Trace, Tree};
use crate::{Error, Result};

/// What a classifier does besides telling labelled traces apart. See [`Plugin::able_to`](crate::Plugin::able_to).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ability {
    /// It heeds [`TrainingSet::costs`].
    WeighCosts,
    /// It learns from healthy data alone. The labels are `normal` and `anomaly`, and every trace has the first.
    /// It returns one tree, whose formula for `normal` is an `always` or a conjunction of them: a sample where
    /// one fails is an alarm.
    BoundHealthyData,
    /// One from a later release.
    #[doc(hidden)]
    #[serde(other)]
    Unknown,
}

/// Labelled traces: at least one, each with every signal of the signature and a class that has a label.
#[derive(Clone, Debug)]
pub struct TrainingSet {
    signature: Signature,
    labels: Vec<String>,
    traces: Vec<Trace>,
    classes: Vec<usize>,
    costs: Vec<f64>,
    recordings: Vec<usize>,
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
            let (costs, recordings) = (vec![1.0; labels.len()], (0..traces.len()).collect());
            Ok(Self { signature, labels, traces, classes, costs, recordings })
        }
    }

    /// Sets [`TrainingSet::costs`].
    pub fn with_costs(self, costs: Vec<f64>) -> Result<Self> {
        if costs.len() != self.labels.len() || !costs.iter().all(|it| it.is_normal() && *it > 0.0) {
            return Err(Error::invalid("each label needs a positive cost"));
        }
        Ok(Self { costs, ..self })
    }

    /// Sets [`TrainingSet::recordings`].
    pub fn with_recordings(self, recordings: Vec<usize>) -> Result<Self> {
        if recordings.len() != self.traces.len() {
            return Err(Error::invalid("each trace needs a recording"));
        }
        Ok(Self { recordings, ..self })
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

    /// For each class, the cost of giving one of its traces another label. It is 1 unless the user has said otherwise.
    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    /// For each trace, a number that it shares with the windows that were cut from the same recording. Those are
    /// alike, so they must be held out together.
    pub fn recordings(&self) -> &[usize] {
        &self.recordings
    }
}

/// Learns trees whose nodes are formulas. The host computes every prediction and error figure.
pub trait Classifier: Send {
    /// Returns one tree, or several that vote, none deeper than [`Tree::MAX_DEPTH`].
    fn train(&mut self, set: &TrainingSet) -> Result<Vec<Tree>>;
}
