//! The classifier role.

use abi_stable::std_types::{RBox, RSlice, RStr};
use abi_stable::{StableAbi, sabi_trait};

use crate::{Json, Outcome};

/// One labelled trace.
#[repr(C)]
#[derive(StableAbi)]
pub struct Trace<'a> {
    /// All samples of the first signal, then all of the second, and so on.
    pub values: RSlice<'a, f64>,
    /// The position of its label.
    pub class: usize,
}

pub type ClassifierBox = Classifier_TO<'static, RBox<()>>;

#[sabi_trait]
pub trait Classifier: Send {
    /// `layout` is `{"signals", "step", "labels"}`, and perhaps `"costs"` for each label and `"recordings"` for
    /// each trace. Returns `{"trees"}`, each as a model file holds it.
    #[sabi(last_prefix_field)]
    fn train(&mut self, layout: RStr<'_>, traces: RSlice<'_, Trace<'_>>) -> Outcome<Json>;
}
