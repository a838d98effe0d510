//! The algebra role. Letters are handles that the algebra interns; predicates are shared objects.

use abi_stable::std_types::{RArc, RBox, ROption, RSlice, RStr, RString, RVec};
use abi_stable::{RMut, StableAbi, sabi_trait};

use crate::{Json, Outcome};

/// A value that only the library that made it can look into.
#[sabi_trait]
pub trait Opaque: Send + Sync {
    /// The algebra instance that the value belongs to.
    #[sabi(last_prefix_field)]
    fn owner(&self) -> u64;
}

/// A set of letters, freed with its last copy.
pub type Predicate = RArc<Opaque_TO<'static, RBox<()>>>;

/// Which member of a predicate to return.
#[repr(u8)]
#[derive(StableAbi, Clone, Copy)]
pub enum Pick {
    Least,
    Greatest,
    Random(u64),
}

pub type AlgebraBox = Algebra_TO<'static, RBox<()>>;
pub type SharedAlgebra = RArc<AlgebraBox>;

#[sabi_trait]
pub trait Algebra: Send + Sync {
    /// The algebra's `kind` and options, with defaults filled in.
    fn config(&self) -> Outcome<Json>;
    fn top(&self) -> Outcome<Predicate>;
    fn and(&self, a: &Predicate, b: &Predicate) -> Outcome<Predicate>;
    fn or(&self, a: &Predicate, b: &Predicate) -> Outcome<Predicate>;
    fn not(&self, predicate: &Predicate) -> Outcome<Predicate>;
    fn contains(&self, predicate: &Predicate, letter: u32) -> Outcome<bool>;
    fn singleton(&self, letter: u32) -> Outcome<Predicate>;
    fn witness(&self, predicate: &Predicate, pick: Pick) -> Outcome<ROption<u32>>;
    fn is_empty(&self, predicate: &Predicate) -> Outcome<bool>;
    fn letter_to_json(&self, letter: u32) -> Outcome<Json>;
    fn letter_from_json(&self, json: RStr<'_>) -> Outcome<u32>;
    fn predicate_to_json(&self, predicate: &Predicate) -> Outcome<Json>;
    fn predicate_from_json(&self, json: RStr<'_>) -> Outcome<Predicate>;
    fn describe(&self, predicate: &Predicate) -> Outcome<RString>;
    fn words_are_strings(&self) -> Outcome<bool>;
    fn between(&self, low: u32, high: u32) -> Outcome<ROption<u32>>;
    fn range(&self, low: u32, high: u32) -> Outcome<ROption<Predicate>>;
    fn letters(&self, limit: usize) -> Outcome<ROption<RVec<u32>>>;
    /// One predicate for each group. An algebra with no partition function gives an `invalid` error.
    fn partition(&self, groups: RSlice<'_, RVec<u32>>) -> Outcome<RVec<Predicate>>;
    #[sabi(last_prefix_field)]
    fn guard_learner(&self) -> Outcome<GuardLearnerBox>;
    /// The letters that systems are likeliest to single out. Since 1.1.0.
    fn notable_letters(&self) -> Outcome<RVec<u32>> {
        Outcome::ROk(RVec::new())
    }
    /// Since 1.2. `names` is a JSON list.
    fn describe_as(&self, _predicate: &Predicate, _names: RStr<'_>) -> Outcome<ROption<RString>> {
        Outcome::ROk(ROption::RNone)
    }
}

pub type MistakeRef<'a> = Mistake_TO<'a, RMut<'a, ()>>;

/// A guess at a guard, a letter on which it is wrong, and a way to ask about other letters.
#[sabi_trait]
pub trait Mistake {
    fn guess(&self) -> Predicate;
    fn letter(&self) -> u32;
    /// The letters that are worth asking about.
    fn scope(&self) -> Predicate;
    /// Whether the guard holds this letter.
    #[sabi(last_prefix_field)]
    fn holds(&mut self, letter: u32) -> Outcome<bool>;
}

pub type GuardLearnerBox = GuardLearner_TO<'static, RBox<()>>;

/// Learns one guard of the algebra that made it.
#[sabi_trait]
pub trait GuardLearner: Send {
    /// Returns a guess that is right on the mistake's letter.
    #[sabi(last_prefix_field)]
    fn refine(&mut self, mistake: MistakeRef<'_>) -> Outcome<Predicate>;
}
