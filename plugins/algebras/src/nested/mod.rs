//! The `sfa` algebra: a letter is a word over an inner algebra, and a guard is an automaton over it.
//!
//! Every guard is kept minimal and canonical.

mod learner;
mod pattern;

use rand::{RngExt, SeedableRng};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use surmise_sdk::automata::guards::GuardLearner;
use surmise_sdk::automata::saved::{SavedEdge, SavedSfa, SavedState};
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::automata::{Algebra, Pick, Sfa, StateId, Word};
use surmise_sdk::{
    AlgebraConfig, AlgebraPlugin, Alphabet, Context, DynAlgebra, Guard, Learner, LearnerConfig,
    Result, Rng, Task,
};

/// The chance that a random witness takes another random step before it heads for acceptance.
const WALK_ON: f64 = 0.75;

/// Strings as letters: a letter is a word over another algebra, and a guard is a regular language,
/// such as `[a-z]+`. It may be nested in itself.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("examples" = [{ "inner": { "kind": "intervals", "max": 127 } }]))]
pub(crate) struct Options {
    /// The algebra that each letter is a word over.
    inner: AlgebraConfig,
    /// The learner that learns each guard. Default: the default learner for acceptors.
    #[serde(skip_serializing_if = "Option::is_none")]
    learner: Option<LearnerConfig>,
}

pub(crate) struct Nested {
    inner: DynAlgebra,
    learner: Option<LearnerConfig>,
    context: Context,
}

type Language = Sfa<Guard>;

impl Nested {
    pub(crate) fn new(options: Options, context: &Context) -> Result<Self> {
        let inner = context.algebra(&options.inner).map_err(|error| error.at("inner"))?;
        let nested = Self { inner, learner: options.learner, context: context.clone() };
        // A learner that cannot be built should fail the check of the pipeline, not its run.
        if nested.learner.is_some() {
            nested.inner_learner().map_err(|error| error.at("learner"))?;
        }
        Ok(nested)
    }

    fn inner_learner(&self) -> Result<Box<dyn Learner>> {
        self.context
            .learner(self.learner.as_ref(), &Task::new(Alphabet::Symbolic(self.inner.clone())))
    }

    /// The union if `absorbing` is true, and the intersection if it is false.
    fn combine(&self, a: &Language, b: &Language, absorbing: bool) -> Language {
        match (constant(a), constant(b)) {
            (Some(verdict), _) => if verdict == absorbing { a } else { b }.clone(),
            (_, Some(verdict)) => if verdict == absorbing { b } else { a }.clone(),
            _ => a
                .product(b, &self.inner, |a, b| if absorbing { a || b } else { a && b })
                .minimised(&self.inner),
        }
    }

    /// A random walk that stays clear of the sink, and the state where it ends.
    fn wander(&self, language: &Language, rng: &mut Rng) -> Option<(Word, StateId)> {
        let (mut word, mut at) = (Word::new(), language.initial);
        loop {
            let live: Vec<_> = language.states[at.index()]
                .edges
                .iter()
                .filter(|edge| !is_sink(language, edge.to))
                .collect();
            if live.is_empty() || !rng.random_bool(WALK_ON) {
                return Some((word, at));
            }
            let edge = live[rng.random_range(0..live.len())];
            word.push(self.inner.witness(&edge.guard, Pick::Random(rng.random()))?);
            at = edge.to;
        }
    }
}

/// The verdict of a minimal automaton that gives every word the same.
fn constant(language: &Language) -> Option<bool> {
    (language.states.len() == 1).then(|| language.states[0].accepting)
}

/// Whether a minimal automaton accepts nothing from this state.
fn is_sink(language: &Language, id: StateId) -> bool {
    let state = &language.states[id.index()];
    !state.accepting && state.edges.iter().all(|edge| edge.to == id)
}

impl AlgebraPlugin for Nested {
    fn resolved_options(&self) -> Option<Value> {
        Some(json!(Options {
            inner: AlgebraConfig(self.inner.config()),
            learner: self.learner.clone()
        }))
    }
}

impl Algebra for Nested {
    type Letter = Word;
    type Predicate = Language;

    fn top(&self) -> Language {
        Sfa::constant(&self.inner, true)
    }

    fn and(&self, a: &Language, b: &Language) -> Language {
        self.combine(a, b, false)
    }

    fn or(&self, a: &Language, b: &Language) -> Language {
        self.combine(a, b, true)
    }

    fn not(&self, language: &Language) -> Language {
        language.complement()
    }

    fn contains(&self, language: &Language, word: &Word) -> bool {
        language.accepts(&self.inner, word)
    }

    fn singleton(&self, word: &Word) -> Language {
        let step = |(position, letter)| Edge {
            guard: self.inner.singleton(letter),
            to: StateId::new(position + 1),
        };
        let steps = word
            .iter()
            .enumerate()
            .map(|place| State { accepting: false, edges: vec![step(place)] });
        let states = steps.chain([State { accepting: true, edges: Vec::new() }]).collect();
        Sfa { initial: StateId(0), states }.completed(&self.inner).minimised(&self.inner)
    }

    fn is_empty(&self, language: &Language) -> bool {
        constant(language) == Some(false)
    }

    fn witness(&self, language: &Language, pick: Pick) -> Option<Word> {
        let Pick::Random(number) = pick else {
            return language.shortest_accepted(&self.inner, || pick);
        };
        let mut rng = Rng::seed_from_u64(number);
        let (start, initial) = self.wander(language, &mut rng)?;
        let end = Sfa { initial, states: language.states.clone() }
            .shortest_accepted(&self.inner, || Pick::Random(rng.random()))?;
        Some([start, end].concat())
    }

    fn letter_to_json(&self, word: &Word) -> Value {
        self.inner.word_to_json(word)
    }

    fn letter_from_json(&self, json: &Value) -> Result<Word, String> {
        self.inner.word_from_json(json)
    }

    fn predicate_to_json(&self, language: &Language) -> Value {
        let edge = |edge: &Edge<Guard>| SavedEdge {
            guard: self.inner.predicate_to_json(&edge.guard),
            to: edge.to,
            text: None,
            example: None,
        };
        let state = |state: &State<Guard>| SavedState {
            accepting: state.accepting,
            transitions: state.edges.iter().map(edge).collect(),
        };
        json!(SavedLanguage {
            initial: language.initial,
            states: language.states.iter().map(state).collect()
        })
    }

    fn predicate_from_json(&self, json: &Value) -> Result<Language, String> {
        let SavedLanguage { initial, states } = SavedLanguage::deserialize(json)
            .map_err(|cause| format!("expected an automaton: {cause}"))?;
        let saved = SavedSfa {
            initial,
            states,
            algebra: Value::Null,
            plugins: Vec::new(),
            words_are_strings: false,
        };
        Ok(saved.load(&self.inner)?.minimised(&self.inner))
    }

    fn describe(&self, language: &Language) -> String {
        pattern::describe(&self.inner, language)
    }

    fn partition(&self, _: &[Vec<Word>]) -> Result<Vec<Language>, String> {
        Err("the `sfa` algebra has no partition function, because a few sample words do not determine a regular language".into())
    }

    fn guard_learner(&self) -> Box<dyn GuardLearner<Self>> {
        Box::<learner::LanguageLearner>::default()
    }
}

/// A guard's JSON form: the part of a model file that holds the automaton.
#[derive(Serialize, Deserialize)]
struct SavedLanguage {
    initial: StateId,
    states: Vec<SavedState>,
}
