//! The learner and tester roles, and the teacher that answers them.

use abi_stable::sabi_types::RMut;
use abi_stable::std_types::{RBox, RNone, ROk, ROption, RSlice, RString, RVec};
use abi_stable::{StableAbi, sabi_trait};

use crate::algebra::{Predicate, SharedAlgebra};
use crate::{Json, Outcome};

/// A Mealy machine. Its table holds a target and an output for each state and input.
#[repr(C)]
#[derive(StableAbi)]
pub struct Mealy {
    pub inputs: usize,
    pub initial: u32,
    pub table: RVec<[u32; 2]>,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct SfaEdge {
    pub guard: Predicate,
    pub to: u32,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct SfaState {
    pub accepting: bool,
    pub edges: RVec<SfaEdge>,
}

#[repr(u8)]
#[derive(StableAbi)]
pub enum Automaton {
    Mealy(Mealy),
    Sfa { initial: u32, states: RVec<SfaState> },
}

/// A transition of a [`Graph`].
#[repr(C)]
#[derive(StableAbi)]
pub struct Arc {
    pub input: u32,
    /// A predicate of that input's algebra.
    pub guard: Predicate,
    pub output: u32,
    pub to: u32,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Node {
    pub label: u32,
    pub arcs: RVec<Arc>,
}

/// Since 1.2. A machine of any kind that an [`Automaton`] cannot hold. A label or an output that its kind
/// lacks is `u32::MAX`, and a kind with no named inputs has the one input 0.
#[repr(C)]
#[derive(StableAbi)]
pub struct Graph {
    /// Its `kind`, and the number of its `inputs`.
    pub details: Json,
    pub initial: u32,
    pub nodes: RVec<Node>,
}

/// What a learner or tester is built to work on.
#[repr(C)]
#[derive(StableAbi)]
pub struct Task {
    /// An acceptor's algebra.
    pub algebra: ROption<SharedAlgebra>,
    /// Models of earlier versions.
    pub priors: RVec<Automaton>,
    /// `inputs`, `examples`, `known_states`, `word_length` and `has_labels`.
    pub details: Json,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Query<'a> {
    pub word: RSlice<'a, u32>,
    pub expected: RSlice<'a, u32>,
}

pub type TeacherRef<'a> = Teacher_TO<'a, RMut<'a, ()>>;

#[sabi_trait]
pub trait Teacher {
    fn ask(&mut self, batch: RSlice<'_, Query<'_>>) -> Outcome<RVec<RVec<u32>>>;
    fn test(&mut self, batch: RSlice<'_, Query<'_>>) -> Outcome<ROption<RVec<u32>>>;
    fn recall(&mut self, word: RSlice<'_, u32>) -> Outcome<RVec<u32>>;
    fn confirm(&mut self, words: RSlice<'_, RSlice<'_, u32>>) -> Outcome<()>;
    fn needs_confirmation(&self) -> Outcome<bool>;
    #[sabi(last_prefix_field)]
    fn workers(&self) -> Outcome<usize>;
    /// Since 1.1.
    fn wants_guess(&mut self) -> Outcome<bool> {
        ROk(false)
    }
    /// Since 1.1.
    fn offer_guess(&mut self, _guess: Automaton) -> Outcome<()> {
        ROk(())
    }
    /// Since 1.2.
    fn offer_graph(&mut self, _guess: Graph) -> Outcome<()> {
        ROk(())
    }
}

pub type LearnerBox = Learner_TO<'static, RBox<()>>;

#[sabi_trait]
pub trait Learner: Send {
    fn conjecture(&mut self, teacher: TeacherRef<'_>) -> Outcome<Automaton>;
    fn refine(&mut self, counterexample: RSlice<'_, u32>, teacher: TeacherRef<'_>) -> Outcome<()>;
    #[sabi(last_prefix_field)]
    fn best_guess(&mut self) -> Outcome<ROption<Automaton>>;
    /// Since 1.1.
    fn assumption(&self) -> Outcome<ROption<RString>> {
        ROk(RNone)
    }
    /// Since 1.2, for the kinds that a [`Graph`] holds.
    fn conjecture_graph(&mut self, _teacher: TeacherRef<'_>) -> Outcome<ROption<Graph>> {
        ROk(RNone)
    }
    /// Since 1.2.
    fn best_graph(&mut self) -> Outcome<ROption<Graph>> {
        ROk(RNone)
    }
}

pub type TesterBox = Tester_TO<'static, RBox<()>>;

#[sabi_trait]
pub trait Tester: Send {
    /// Returns a verdict.
    fn test(&mut self, hypothesis: Automaton, teacher: TeacherRef<'_>) -> Outcome<Json>;
    fn needs_model(&self) -> Outcome<bool>;
    #[sabi(last_prefix_field)]
    fn receive_model(&mut self, model: Automaton) -> Outcome<()>;
    /// Since 1.2. Returns a verdict.
    fn test_graph(
        &mut self,
        _hypothesis: Graph,
        _teacher: TeacherRef<'_>,
    ) -> Outcome<ROption<Json>> {
        ROk(RNone)
    }
    /// Since 1.2.
    fn receive_graph(&mut self, _model: Graph) -> Outcome<()> {
        ROk(())
    }
}
