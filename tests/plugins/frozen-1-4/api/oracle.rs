//! The oracle role. Oracles written in C use `include/surmise.h` instead.

use abi_stable::std_types::{RBox, ROk, ROption, RStr, RString, RVec};
use abi_stable::{StableAbi, sabi_trait};

use crate::algebra::SharedAlgebra;
use crate::learning::Automaton;
use crate::{Json, Outcome};

/// A white box's own model, with the names of a Mealy machine's inputs and outputs.
#[repr(C)]
#[derive(StableAbi)]
pub struct WhiteBox {
    pub automaton: Automaton,
    pub inputs: RVec<RString>,
    pub outputs: RVec<RString>,
}

pub type OracleBox = Oracle_TO<'static, RBox<()>>;

#[sabi_trait]
pub trait Oracle: Send + Sync {
    fn describe(&self) -> Outcome<Json>;
    fn open(&self, worker: usize) -> Outcome<SessionBox>;
    fn check_algebra(&self, algebra: SharedAlgebra) -> Outcome<()>;
    #[sabi(last_prefix_field)]
    fn model(&self, algebra: ROption<SharedAlgebra>) -> Outcome<WhiteBox>;
    /// Since 1.1. Returns warnings.
    fn review(&self, _outputs: RVec<RString>) -> Outcome<RVec<RString>> {
        ROk(RVec::new())
    }
    /// Since 1.2. A white box's model, as the body of a model file.
    fn saved_model(&self, _algebra: ROption<SharedAlgebra>) -> Outcome<ROption<Json>> {
        ROk(ROption::RNone)
    }
}

pub type SessionBox = Session_TO<'static, RBox<()>>;

#[sabi_trait]
pub trait Session: Send {
    fn reset(&mut self) -> Outcome<()>;
    fn step(&mut self, input: RStr<'_>) -> Outcome<RString>;
    /// The word is JSON.
    fn accepts(&mut self, word: RStr<'_>) -> Outcome<bool>;
    #[sabi(last_prefix_field)]
    fn last_exchange(&self) -> Outcome<Json>;
    /// Since 1.1. If it gives nothing, it has done nothing, and `step` is called.
    fn step_by_number(&mut self, _input: u32) -> Outcome<ROption<RStr<'_>>> {
        ROk(ROption::RNone)
    }
    /// Since 1.2. The arguments are a JSON object.
    fn step_with(&mut self, _input: RStr<'_>, _arguments: RStr<'_>) -> Outcome<ROption<RString>> {
        ROk(ROption::RNone)
    }
    /// Since 1.2. The word is JSON.
    fn label(&mut self, _word: RStr<'_>) -> Outcome<ROption<RString>> {
        ROk(ROption::RNone)
    }
    /// Since 1.4. The script is JSON. If it gives nothing, it has done nothing.
    fn play(&mut self, _script: RStr<'_>) -> Outcome<ROption<RVec<RString>>> {
        ROk(ROption::RNone)
    }
}
