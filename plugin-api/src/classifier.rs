//! The classifier role.

use abi_stable::std_types::{RBox, RSlice, RStr};
use abi_stable::{StableAbi, sabi_trait};

use crate::{Json, Outcome};

/// One labelled trace: the samples of each signal.
#[repr(C)]
#[derive(StableAbi)]
pub struct Trace<'a> {
    pub signals: RSlice<'a, RSlice<'a, f64>>,
    pub class: u32,
}

pub type ClassifierBox = Classifier_TO<'static, RBox<()>>;

#[sabi_trait]
pub trait Classifier: Send {
    /// Takes JSON that describes the traces, and returns trees.
    #[sabi(last_prefix_field)]
    fn train(&mut self, layout: RStr<'_>, traces: RSlice<'_, Trace<'_>>) -> Outcome<Json>;
}
