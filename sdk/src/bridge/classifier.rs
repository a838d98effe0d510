//! Classifiers across the ABI. Trees cross as text, so the host checks all of what it is given.

use abi_stable::std_types::{RSlice, RStr};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_plugin_api::classifier as abi;
use surmise_plugin_api::{Json, Outcome};

use super::panics::Guarded;
use super::{from_json, from_outcome, to_json};
use crate::stl::{Signature, Trace, Tree};
use crate::{Classifier, Error, Result, TrainingSet};

#[derive(Serialize, Deserialize)]
struct Layout {
    signals: Vec<String>,
    step: f64,
    labels: Vec<String>,
    costs: Option<Vec<f64>>,
    recordings: Option<Vec<usize>>,
}

#[derive(Serialize, Deserialize)]
struct Trained {
    trees: Vec<Value>,
}

impl abi::Classifier for Guarded<Box<dyn Classifier>> {
    fn train(&mut self, layout: RStr<'_>, traces: RSlice<'_, abi::Trace<'_>>) -> Outcome<Json> {
        self.call_mut(|classifier| {
            let Layout { signals, step, labels, costs, recordings } = from_json(&layout)?;
            let example = |trace: &abi::Trace<'_>| {
                Some((Trace::new(signals.len(), trace.values.as_slice())?, trace.class))
            };
            let examples: Option<Vec<_>> = traces.iter().map(example).collect();
            let examples = examples
                .ok_or_else(|| Error::failed("a malformed trace crossed the plugin boundary"))?;
            let set = TrainingSet::new(Signature::new(signals, step), labels, examples)?;
            let set = costs.into_iter().try_fold(set, TrainingSet::with_costs)?;
            let set = recordings.into_iter().try_fold(set, TrainingSet::with_recordings)?;
            let trees = classifier.train(&set)?;
            to_json(&Trained {
                trees: trees
                    .iter()
                    .map(|tree| tree.to_json(set.signature(), set.labels()))
                    .collect(),
            })
        })
    }
}

pub(super) struct ForeignClassifier(pub abi::ClassifierBox);

impl Classifier for ForeignClassifier {
    fn train(&mut self, set: &TrainingSet) -> Result<Vec<Tree>> {
        let (signature, labels) = (set.signature(), set.labels());
        let layout = Layout {
            signals: signature.signals.clone(),
            step: signature.step,
            labels: labels.to_vec(),
            costs: Some(set.costs().into()),
            recordings: Some(set.recordings().into()),
        };
        let traces = set.traces().iter().zip(set.classes());
        let traces: Vec<_> = traces
            .map(|(trace, &class)| abi::Trace { values: trace.values().into(), class })
            .collect();
        let Trained { trees } = from_json(&from_outcome(
            self.0.train(to_json(&layout)?.as_rstr(), traces.as_slice().into()),
        )?)?;
        if trees.is_empty() {
            return Err(Error::failed("it returned no tree"));
        }
        let refuse = |cause| Error::failed(format!("it returned a bad tree: {cause}"));
        trees.iter().map(|tree| Tree::from_json(tree, signature, labels).map_err(refuse)).collect()
    }
}
