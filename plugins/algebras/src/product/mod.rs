//! The `product` algebra: a letter has one part from each of several algebras.

mod cuts;
mod learner;
mod tuples;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_sdk::automata::guards::GuardLearner;
use surmise_sdk::automata::{Algebra, Letter, Pick};
use surmise_sdk::{AlgebraConfig, AlgebraPlugin, Context, DynAlgebra, Guard, Result};

use self::tuples::Tuples;
use crate::decision_tree::{self, best_cut};
use crate::{ANY, NONE, parts};

/// Records: a letter is a list with one letter from each algebra, such as `["GET", 404]`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("examples" = [{ "of": [
    { "kind": "equality", "values": ["GET", "PUT"] },
    { "kind": "intervals", "domain": "int" },
] }]))]
pub(crate) struct Options {
    /// The algebras, one for each field. Guards are smallest when a field that decides which others
    /// matter comes first.
    of: Vec<AlgebraConfig>,
}

pub(crate) struct Product(Vec<DynAlgebra>);

impl Product {
    pub(crate) fn new(options: Options, context: &Context) -> Result<Self> {
        parts::build(&options.of, context).map(Self)
    }

    /// The set's blocks with each guard written out, in an order that depends on the text alone.
    fn written<T: ToString>(
        &self,
        set: &Tuples,
        write: impl Fn(&DynAlgebra, &Guard) -> T,
    ) -> Vec<Vec<T>> {
        let write = |block: Vec<Guard>| {
            self.0.iter().zip(&block).map(|(part, guard)| write(part, guard)).collect()
        };
        let mut blocks: Vec<Vec<T>> = set.blocks(&self.0).into_iter().map(write).collect();
        blocks.sort_by_cached_key(|block| block.iter().map(T::to_string).collect::<Vec<_>>());
        blocks
    }
}

impl AlgebraPlugin for Product {
    fn resolved_options(&self) -> Option<Value> {
        Some(parts::resolved_options(&self.0))
    }
}

impl Algebra for Product {
    type Letter = Vec<Letter>;
    type Predicate = Tuples;

    fn top(&self) -> Tuples {
        Tuples::All(true)
    }

    fn and(&self, a: &Tuples, b: &Tuples) -> Tuples {
        a.combine(b, &self.0, false)
    }

    fn or(&self, a: &Tuples, b: &Tuples) -> Tuples {
        a.combine(b, &self.0, true)
    }

    fn not(&self, set: &Tuples) -> Tuples {
        set.complement()
    }

    fn contains(&self, set: &Tuples, tuple: &Vec<Letter>) -> bool {
        matches!(
            self.0.iter().zip(tuple).fold(set, |set, (part, letter)| set.after(part, letter)),
            Tuples::All(true)
        )
    }

    fn singleton(&self, tuple: &Vec<Letter>) -> Tuples {
        Tuples::block(
            &self.0,
            &self
                .0
                .iter()
                .zip(tuple)
                .map(|(part, letter)| part.singleton(letter))
                .collect::<Vec<_>>(),
        )
    }

    fn is_empty(&self, set: &Tuples) -> bool {
        matches!(set, Tuples::All(false))
    }

    fn witness(&self, mut set: &Tuples, pick: Pick) -> Option<Vec<Letter>> {
        let mut pick = crate::picks(pick);
        let letter = |part: &DynAlgebra| {
            part.witness(&set.firsts(part), pick()).inspect(|letter| set = set.after(part, letter))
        };
        self.0.iter().map(letter).collect()
    }

    fn letter_to_json(&self, tuple: &Vec<Letter>) -> Value {
        self.0.iter().zip(tuple).map(|(part, letter)| part.letter_to_json(letter)).collect()
    }

    fn letter_from_json(&self, json: &Value) -> Result<Vec<Letter>, String> {
        parts::read_each(&self.0, json, "letter", DynAlgebra::letter_from_json)
    }

    fn predicate_to_json(&self, set: &Tuples) -> Value {
        self.written(set, DynAlgebra::predicate_to_json).into()
    }

    fn predicate_from_json(&self, json: &Value) -> Result<Tuples, String> {
        let blocks = json
            .as_array()
            .ok_or_else(|| format!("expected a list of lists of guards, not {json}"))?;
        blocks.iter().try_fold(Tuples::All(false), |set, block| {
            let guards =
                parts::read_each(&self.0, block, "guard", DynAlgebra::predicate_from_json)?;
            Ok(self.or(&set, &Tuples::block(&self.0, &guards)))
        })
    }

    fn describe(&self, set: &Tuples) -> String {
        if let Tuples::All(verdict) = set {
            return if *verdict { ANY } else { NONE }.into();
        }
        let [ours, others] = [set, &set.complement()].map(|set| {
            Vec::from_iter(
                self.written(set, DynAlgebra::describe)
                    .iter()
                    .map(|block| format!("({})", block.join(", "))),
            )
        });
        match &others[..] {
            [block] if ours.len() > 1 => format!("not {block}"),
            _ => ours.join(" | "),
        }
    }

    fn describe_as(&self, set: &Tuples, names: &[&str]) -> String {
        if names.len() != self.0.len() || matches!(set, Tuples::All(_)) {
            return format!("{}: {}", names.join(", "), self.describe(set));
        }
        let conjunction = |block: Vec<Guard>| {
            let parts = self.0.iter().zip(&block).zip(names);
            let telling = parts.filter(|((part, guard), _)| !part.is_empty(&part.not(guard)));
            Vec::from_iter(telling.map(|((part, guard), name)| part.describe_as(guard, &[name])))
        };
        let text = |terms: Vec<String>| {
            let is_loose = |term: &String| terms.len() > 1 && term.contains(" | ");
            let tight =
                |term: &String| if is_loose(term) { format!("({term})") } else { term.clone() };
            Vec::from_iter(terms.iter().map(tight)).join(" & ")
        };
        let [ours, others] = [set, &set.complement()].map(|set| {
            let mut blocks =
                Vec::from_iter(set.blocks(&self.0).into_iter().map(conjunction).map(text));
            blocks.sort();
            blocks
        });
        match &others[..] {
            [block] if ours.len() > 1 => format!("not ({block})"),
            _ => ours.join(" | "),
        }
    }

    fn letters(&self, limit: usize) -> Option<Vec<Vec<Letter>>> {
        self.0.iter().try_fold(vec![Vec::new()], |tuples, part| {
            let letters = part.letters(limit.checked_div(tuples.len())?)?;
            Some(
                tuples
                    .iter()
                    .flat_map(|tuple| {
                        letters.iter().map(move |&letter| [&tuple[..], &[letter]].concat())
                    })
                    .collect(),
            )
        })
    }

    /// Each part's notable letters, beside the first notable letter, or else the least, of the others.
    fn notable_letters(&self) -> Vec<Vec<Letter>> {
        let named: Vec<_> = self.0.iter().map(DynAlgebra::notable_letters).collect();
        let usual = self.0.iter().zip(&named).map(|(part, letters)| {
            letters.first().copied().or_else(|| part.witness(&part.top(), Pick::Least))
        });
        let Some(usual) = usual.collect::<Option<Vec<_>>>() else { return Vec::new() };
        let mut tuples = Vec::new();
        for (index, letters) in named.iter().enumerate() {
            let tuple = |&letter| [&usual[..index], &[letter], &usual[index + 1..]].concat();
            tuples.extend(letters.iter().map(tuple));
        }
        tuples
    }

    fn partition(&self, groups: &[Vec<Vec<Letter>>]) -> Result<Vec<Tuples>, String> {
        // A part that has no partition function must say so at once, even if no cut needs it yet.
        if let Some(tuple) = groups.iter().flatten().next() {
            self.0
                .iter()
                .zip(tuple)
                .try_for_each(|(part, &letter)| part.partition(&[vec![letter]]).map(drop))?;
        }
        let cuts = cuts::few_cuts(&self.0, groups)?;
        decision_tree::partition(self, groups, |samples| {
            let (index, guard) = best_cut(samples, &cuts, |(index, guard), tuple| {
                self.0[*index].contains(guard, &tuple[*index])
            })?;
            let mut guards: Vec<Guard> = self.0.iter().map(DynAlgebra::top).collect();
            guards[*index] = guard.clone();
            Ok(Tuples::block(&self.0, &guards))
        })
    }

    fn guard_learner(&self) -> Box<dyn GuardLearner<Self>> {
        Box::<learner::TupleLearner>::default()
    }
}
