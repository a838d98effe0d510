//! Algebras across the ABI. The exporting side interns letters and wraps predicates.

mod guard_learner;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use abi_stable::sabi_trait::{TD_CanDowncast, TD_Opaque};
use abi_stable::std_types::{RArc, ROption, RSlice, RStr, RString, RVec};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde_json::Value;
use surmise_automata::guards::GuardLearner;
use surmise_automata::{Algebra, Letter, Pick};
use surmise_plugin_api::algebra as abi;
use surmise_plugin_api::{Json, Outcome};

use super::panics::{Guarded, drop_guarded};
use super::{from_json, from_outcome, or_raise, to_json};
use crate::{AlgebraPlugin, Error, ErrorKind, Result};

/// An algebra from any plugin. Its letters are [`Letter`] handles and its predicates are [`Guard`]s.
/// Clones share one instance.
#[derive(Clone)]
pub struct DynAlgebra(pub(crate) abi::SharedAlgebra);

/// A predicate of one [`DynAlgebra`]. It is cheap to clone, and freed with its last clone.
#[derive(Clone)]
pub struct Guard(pub(crate) abi::Predicate);

impl DynAlgebra {
    /// The table that rebuilds this algebra: its `kind` and options, with defaults filled in.
    pub fn config(&self) -> Value {
        parsed(self.0.config())
    }
}

fn parsed(json: Outcome<Json>) -> Value {
    from_json(&or_raise(json)).unwrap_or_else(|error| error.raise())
}

/// A refusal of the value is the caller's to report; a broken algebra is not.
fn read<T>(outcome: Outcome<T>) -> Result<T, String> {
    from_outcome(outcome).map_err(|error| match error.kind() {
        ErrorKind::Invalid => error.message().into(),
        _ => error.raise(),
    })
}

impl Algebra for DynAlgebra {
    type Letter = Letter;
    type Predicate = Guard;

    fn top(&self) -> Guard {
        Guard(or_raise(self.0.top()))
    }

    fn and(&self, a: &Guard, b: &Guard) -> Guard {
        Guard(or_raise(self.0.and(&a.0, &b.0)))
    }

    fn or(&self, a: &Guard, b: &Guard) -> Guard {
        Guard(or_raise(self.0.or(&a.0, &b.0)))
    }

    fn not(&self, predicate: &Guard) -> Guard {
        Guard(or_raise(self.0.not(&predicate.0)))
    }

    fn contains(&self, predicate: &Guard, letter: &Letter) -> bool {
        or_raise(self.0.contains(&predicate.0, letter.0))
    }

    fn singleton(&self, letter: &Letter) -> Guard {
        Guard(or_raise(self.0.singleton(letter.0)))
    }

    fn witness(&self, predicate: &Guard, pick: Pick) -> Option<Letter> {
        let pick = match pick {
            Pick::Least => abi::Pick::Least,
            Pick::Greatest => abi::Pick::Greatest,
            Pick::Random(number) => abi::Pick::Random(number),
        };
        or_raise(self.0.witness(&predicate.0, pick)).into_option().map(Letter)
    }

    fn is_empty(&self, predicate: &Guard) -> bool {
        or_raise(self.0.is_empty(&predicate.0))
    }

    fn letter_to_json(&self, letter: &Letter) -> Value {
        parsed(self.0.letter_to_json(letter.0))
    }

    fn letter_from_json(&self, json: &Value) -> Result<Letter, String> {
        read(self.0.letter_from_json(json.to_string().as_str().into())).map(Letter)
    }

    fn predicate_to_json(&self, predicate: &Guard) -> Value {
        parsed(self.0.predicate_to_json(&predicate.0))
    }

    fn predicate_from_json(&self, json: &Value) -> Result<Guard, String> {
        read(self.0.predicate_from_json(json.to_string().as_str().into())).map(Guard)
    }

    fn describe(&self, predicate: &Guard) -> String {
        or_raise(self.0.describe(&predicate.0)).into()
    }

    fn words_are_strings(&self) -> bool {
        or_raise(self.0.words_are_strings())
    }

    fn between(&self, low: &Letter, high: &Letter) -> Option<Letter> {
        or_raise(self.0.between(low.0, high.0)).into_option().map(Letter)
    }

    fn range(&self, low: &Letter, high: &Letter) -> Option<Guard> {
        or_raise(self.0.range(low.0, high.0)).into_option().map(Guard)
    }

    fn letters(&self, limit: usize) -> Option<Vec<Letter>> {
        or_raise(self.0.letters(limit))
            .into_option()
            .map(|letters| letters.into_iter().map(Letter).collect())
    }

    fn describe_as(&self, guard: &Guard, names: &[&str]) -> String {
        let own =
            or_raise(self.0.describe_as(&guard.0, Value::from(names).to_string().as_str().into()));
        own.into_option()
            .map_or_else(|| format!("{}: {}", names.join(", "), self.describe(guard)), String::from)
    }

    fn notable_letters(&self) -> Vec<Letter> {
        or_raise(self.0.notable_letters()).into_iter().map(Letter).collect()
    }

    fn partition(&self, groups: &[Vec<Letter>]) -> Result<Vec<Guard>, String> {
        let groups: Vec<RVec<u32>> =
            groups.iter().map(|group| bytemuck::cast_slice(group).into()).collect();
        Ok(read(self.0.partition(groups[..].into()))?.into_iter().map(Guard).collect())
    }

    fn guard_learner(&self) -> Box<dyn GuardLearner<Self>> {
        Box::new(guard_learner::Foreign(or_raise(self.0.guard_learner())))
    }
}

pub(crate) fn export<A: AlgebraPlugin>(algebra: A, config: Value, label: &str) -> DynAlgebra {
    static INSTANCES: AtomicU64 = AtomicU64::new(0);
    let id = INSTANCES.fetch_add(1, Ordering::Relaxed);
    let instance =
        Instance { algebra, config, id, letters: RwLock::default(), label: label.into() };
    DynAlgebra(RArc::new(abi::AlgebraBox::from_value(
        Guarded::new(Arc::new(instance), label),
        TD_Opaque,
    )))
}

/// An author's algebra, with the table behind its letter handles.
struct Instance<A: Algebra> {
    algebra: A,
    config: Value,
    id: u64,
    letters: RwLock<IndexSet<A::Letter, FxBuildHasher>>,
    label: String,
}

struct Owned<P> {
    owner: u64,
    /// `None` only while it is dropped.
    predicate: Option<P>,
}

impl<P: Send + Sync> abi::Opaque for Owned<P> {
    fn owner(&self) -> u64 {
        self.owner
    }
}

impl<P> Drop for Owned<P> {
    fn drop(&mut self) {
        drop_guarded("an algebra's predicate", self.predicate.take());
    }
}

impl<A: Algebra> Instance<A> {
    fn intern(&self, letter: A::Letter) -> u32 {
        self.letters.write().unwrap_or_else(PoisonError::into_inner).insert_full(letter).0 as u32
    }

    /// A copy, so that no lock is held while the algebra works.
    fn letter(&self, handle: u32) -> Result<A::Letter> {
        let letters = self.letters.read().unwrap_or_else(PoisonError::into_inner);
        letters.get_index(handle as usize).cloned().ok_or_else(|| self.foreign("letter"))
    }

    fn wrap(&self, predicate: A::Predicate) -> abi::Predicate {
        RArc::new(abi::Opaque_TO::from_value(
            Owned { owner: self.id, predicate: Some(predicate) },
            TD_CanDowncast,
        ))
    }

    fn unwrap<'a>(&self, predicate: &'a abi::Predicate) -> Result<&'a A::Predicate> {
        let owned = predicate
            .obj
            .downcast_as::<Owned<A::Predicate>>()
            .ok()
            .filter(|owned| owned.owner == self.id);
        owned.and_then(|owned| owned.predicate.as_ref()).ok_or_else(|| self.foreign("guard"))
    }

    fn foreign(&self, what: &str) -> Error {
        Error::failed(format!("{} was handed a {what} that is not its own", self.label))
    }
}

impl<A: AlgebraPlugin> abi::Algebra for Guarded<Arc<Instance<A>>> {
    fn config(&self) -> Outcome<Json> {
        self.call(|it| to_json(&it.config))
    }

    fn top(&self) -> Outcome<abi::Predicate> {
        self.call(|it| Ok(it.wrap(it.algebra.top())))
    }

    fn and(&self, a: &abi::Predicate, b: &abi::Predicate) -> Outcome<abi::Predicate> {
        self.call(|it| Ok(it.wrap(it.algebra.and(it.unwrap(a)?, it.unwrap(b)?))))
    }

    fn or(&self, a: &abi::Predicate, b: &abi::Predicate) -> Outcome<abi::Predicate> {
        self.call(|it| Ok(it.wrap(it.algebra.or(it.unwrap(a)?, it.unwrap(b)?))))
    }

    fn not(&self, predicate: &abi::Predicate) -> Outcome<abi::Predicate> {
        self.call(|it| Ok(it.wrap(it.algebra.not(it.unwrap(predicate)?))))
    }

    fn contains(&self, predicate: &abi::Predicate, letter: u32) -> Outcome<bool> {
        self.call(|it| Ok(it.algebra.contains(it.unwrap(predicate)?, &it.letter(letter)?)))
    }

    fn singleton(&self, letter: u32) -> Outcome<abi::Predicate> {
        self.call(|it| Ok(it.wrap(it.algebra.singleton(&it.letter(letter)?))))
    }

    fn witness(&self, predicate: &abi::Predicate, pick: abi::Pick) -> Outcome<ROption<u32>> {
        let pick = match pick {
            abi::Pick::Least => Pick::Least,
            abi::Pick::Greatest => Pick::Greatest,
            abi::Pick::Random(number) => Pick::Random(number),
        };
        self.call(|it| {
            let predicate = it.unwrap(predicate)?;
            match it.algebra.witness(predicate, pick) {
                // Every search for counterexamples trusts witnesses, and would go round in circles.
                Some(letter) if !it.algebra.contains(predicate, &letter) => {
                    Err(Error::failed(format!(
                        "{} gave {} as a witness of {}, which does not contain it",
                        it.label,
                        it.algebra.letter_to_json(&letter),
                        it.algebra.describe(predicate)
                    )))
                }
                witness => Ok(witness.map(|letter| it.intern(letter)).into()),
            }
        })
    }

    fn is_empty(&self, predicate: &abi::Predicate) -> Outcome<bool> {
        self.call(|it| Ok(it.algebra.is_empty(it.unwrap(predicate)?)))
    }

    fn letter_to_json(&self, letter: u32) -> Outcome<Json> {
        self.call(|it| to_json(&it.algebra.letter_to_json(&it.letter(letter)?)))
    }

    fn letter_from_json(&self, json: RStr<'_>) -> Outcome<u32> {
        self.call(|it| {
            Ok(it.intern(it.algebra.letter_from_json(&from_json(&json)?).map_err(Error::invalid)?))
        })
    }

    fn predicate_to_json(&self, predicate: &abi::Predicate) -> Outcome<Json> {
        self.call(|it| to_json(&it.algebra.predicate_to_json(it.unwrap(predicate)?)))
    }

    fn predicate_from_json(&self, json: RStr<'_>) -> Outcome<abi::Predicate> {
        self.call(|it| {
            Ok(it.wrap(it.algebra.predicate_from_json(&from_json(&json)?).map_err(Error::invalid)?))
        })
    }

    fn describe(&self, predicate: &abi::Predicate) -> Outcome<RString> {
        self.call(|it| Ok(it.algebra.describe(it.unwrap(predicate)?).into()))
    }

    fn words_are_strings(&self) -> Outcome<bool> {
        self.call(|it| Ok(it.algebra.words_are_strings()))
    }

    fn between(&self, low: u32, high: u32) -> Outcome<ROption<u32>> {
        self.call(|it| {
            Ok(it
                .algebra
                .between(&it.letter(low)?, &it.letter(high)?)
                .map(|letter| it.intern(letter))
                .into())
        })
    }

    fn range(&self, low: u32, high: u32) -> Outcome<ROption<abi::Predicate>> {
        self.call(|it| {
            Ok(it
                .algebra
                .range(&it.letter(low)?, &it.letter(high)?)
                .map(|range| it.wrap(range))
                .into())
        })
    }

    fn letters(&self, limit: usize) -> Outcome<ROption<RVec<u32>>> {
        self.call(|it| {
            Ok(it
                .algebra
                .letters(limit)
                .map(|all| all.into_iter().map(|letter| it.intern(letter)).collect())
                .into())
        })
    }

    fn partition(&self, groups: RSlice<'_, RVec<u32>>) -> Outcome<RVec<abi::Predicate>> {
        self.call(|it| {
            let letters =
                |group: &RVec<u32>| group.iter().map(|&letter| it.letter(letter)).collect();
            let groups: Vec<Vec<A::Letter>> = groups.iter().map(letters).collect::<Result<_>>()?;
            let parts = it.algebra.partition(&groups).map_err(Error::invalid)?;
            // Λ* would meet the same counterexample for ever.
            let holds = |(part, group): (_, &Vec<_>)| {
                group.iter().all(|letter| it.algebra.contains(part, letter))
            };
            if parts.len() != groups.len() || !parts.iter().zip(&groups).all(holds) {
                return Err(Error::failed(format!(
                    "the partition function of {} left a letter out of its group's predicate",
                    it.label
                )));
            }
            Ok(parts.into_iter().map(|part| it.wrap(part)).collect())
        })
    }

    fn guard_learner(&self) -> Outcome<abi::GuardLearnerBox> {
        self.call(|it| Ok(guard_learner::export(it.clone())))
    }

    fn describe_as(
        &self,
        predicate: &abi::Predicate,
        names: RStr<'_>,
    ) -> Outcome<ROption<RString>> {
        self.call(|it| {
            let names: Vec<String> = from_json(&names)?;
            let names = Vec::from_iter(names.iter().map(String::as_str));
            Ok(Some(it.algebra.describe_as(it.unwrap(predicate)?, &names).into()).into())
        })
    }

    fn notable_letters(&self) -> Outcome<RVec<u32>> {
        self.call(|it| {
            let (letters, top) = (it.algebra.notable_letters(), it.algebra.top());
            // No state has a transition on such a letter.
            match letters.iter().find(|letter| !it.algebra.contains(&top, letter)) {
                Some(stranger) => Err(Error::failed(format!(
                    "{} lists {} in `notable_letters`, but `top` does not contain it",
                    it.label,
                    it.algebra.letter_to_json(stranger)
                ))),
                None => Ok(letters.into_iter().map(|letter| it.intern(letter)).collect()),
            }
        })
    }
}
