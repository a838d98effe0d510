//! Classifiers across the ABI.

use abi_stable::std_types::{RSlice, RStr};
use serde_json::Value;
use surmise_plugin_api::classifier as abi;
use surmise_plugin_api::{Json, Outcome};

use super::panics::Guarded;
use super::{from_json, from_outcome, to_json};
use crate::{Classifier, Result, TrainingSet};

impl abi::Classifier for Guarded<Box<dyn Classifier>> {
    fn train(&mut self, layout: RStr<'_>, traces: RSlice<'_, abi::Trace<'_>>) -> Outcome<Json> {
        self.call_mut(|classifier| {
            let traces = traces.iter().map(|trace| {
                (trace.signals.iter().map(|samples| samples.to_vec()).collect(), trace.class)
            });
            to_json(
                &classifier.train(&TrainingSet {
                    layout: from_json(&layout)?,
                    traces: traces.collect(),
                })?,
            )
        })
    }
}

pub(super) struct ForeignClassifier(pub abi::ClassifierBox);

impl Classifier for ForeignClassifier {
    fn train(&mut self, set: &TrainingSet) -> Result<Value> {
        let signals: Vec<Vec<RSlice<'_, f64>>> = set
            .traces
            .iter()
            .map(|trace| trace.0.iter().map(|samples| samples.as_slice().into()).collect())
            .collect();
        let traces: Vec<_> = signals
            .iter()
            .zip(&set.traces)
            .map(|(signals, trace)| abi::Trace {
                signals: signals.as_slice().into(),
                class: trace.1,
            })
            .collect();
        from_json(&from_outcome(
            self.0.train(to_json(&set.layout)?.as_rstr(), traces.as_slice().into()),
        )?)
    }
}
