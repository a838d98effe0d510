//! A learned classifier, with all that is needed to apply it, and its file.

mod decision;
mod derived;
mod health;
mod scope;

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use surmise_sdk::files::parse_json;
use surmise_sdk::stl::host::Specification;
use surmise_sdk::stl::{Formula, Signature, Trace, Tree};
use surmise_sdk::{Error, Result};

use surmise_data::{Columns, DataFlags, Interpolation, MAX_SIGNALS, repeated};

pub use self::decision::{Decision, Question};
pub use self::derived::Derived;
pub(crate) use self::health::NORMAL;
pub use self::health::healthy_label;
use self::scope::MAX_WINDOW;
pub(crate) use self::scope::samples_in;
pub use self::scope::{Scope, Windows};
use super::text::model_json;

/// Release 1 would take the last two for models of whole traces.
const TRACES: &str = "stl";
const WINDOWS: &str = "stl-windows";
const ENVELOPE: &str = "stl-envelope";
/// The most classes in a model.
pub(crate) const MAX_LABELS: usize = 1000;

pub struct StlModel {
    pub reading: Reading,
    pub derived: Derived,
    pub scope: Scope,
    pub labels: Vec<String>,
    /// The class whose formula is exported, if only one is.
    pub positive: Option<usize>,
    /// At least one, over the derived signals too.
    pub trees: Vec<Tree>,
    /// The same, over the measured signals alone.
    written_out: Vec<Tree>,
    /// For an envelope whose bounds follow the time: the samples of the longest run that it learned from.
    pub(crate) longest_run: Option<usize>,
}

/// How the training data was read.
#[derive(Clone)]
pub struct Reading {
    /// The measured signals.
    pub signature: Signature,
    pub interpolation: Interpolation,
    pub columns: Columns,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    signals: Vec<String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    derived: Map<String, Value>,
    step: f64,
    /// Of a window, or of the longest training trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    samples: Option<usize>,
    /// In samples.
    #[serde(skip_serializing_if = "Option::is_none")]
    stride: Option<usize>,
    interpolation: Interpolation,
    #[serde(default)]
    columns: Columns,
    labels: Vec<String>,
    positive: Option<String>,
    voting: Voting,
    trees: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Voting {
    /// Each tree has one vote, and a tie goes to the label listed first.
    Majority,
}

impl StlModel {
    pub(crate) fn new(
        reading: Reading,
        derived: Derived,
        scope: Scope,
        (labels, positive): (Vec<String>, Option<usize>),
        trees: Vec<Tree>,
    ) -> Result<Self> {
        let written_out = trees.iter().map(|tree| derived.written_out_tree(tree));
        let written_out = written_out.collect::<Result<_, _>>().map_err(Error::invalid)?;
        let model = Self {
            reading,
            derived,
            scope,
            labels,
            positive,
            trees,
            written_out,
            longest_run: None,
        };
        if scope == Scope::Samples {
            model.envelope()?;
        }
        Ok(model)
    }

    pub(crate) fn of_runs_up_to(self, samples: Option<usize>) -> Self {
        let has_phases =
            || Question::all_of(&self.trees[0].formula(0)).iter().any(|it| it.last < usize::MAX);
        Self {
            longest_run: samples.filter(|_| self.scope == Scope::Samples && has_phases()),
            ..self
        }
    }

    /// Reads a model file whose `kind` is not an automaton's.
    pub fn parse(kind: &str, text: &str, path: &Path) -> Result<Self> {
        let refuse = |cause: String| Error::invalid(cause).in_file(path.display());
        if ![TRACES, WINDOWS, ENVELOPE].contains(&kind) {
            return Err(refuse(format!("the model's kind `{kind}` is unknown"))
                .with_help("it may come from a newer release of Surmise"));
        }
        let Saved {
            signals,
            derived,
            step,
            samples,
            stride,
            interpolation,
            columns,
            labels,
            positive,
            voting: Voting::Majority,
            trees,
        } = parse_json(text, path)?;
        for (key, names, most) in
            [("signals", &signals, MAX_SIGNALS), ("labels", &labels, MAX_LABELS)]
        {
            if !(1..=most).contains(&names.len()) || repeated(names).is_some() {
                return Err(refuse(format!("`{key}` must list 1 to {most} different names")));
            }
        }
        if !(step.is_normal() && step > 0.0) {
            return Err(refuse("`step` must be a positive number".into()));
        } else if trees.is_empty() {
            return Err(refuse("`trees` is empty".into()));
        }
        let class = |label: String| {
            labels
                .iter()
                .position(|known| *known == label)
                .ok_or_else(|| refuse("`positive` is not one of the labels".into()))
        };
        let positive = positive.map(class).transpose()?;
        let scope = match (kind, samples, stride) {
            (TRACES, ..) => Scope::Traces { samples },
            (ENVELOPE, ..) => Scope::Samples,
            (_, Some(length @ 1..=MAX_WINDOW), Some(stride @ 1..=MAX_WINDOW)) => {
                Scope::Windows(Windows { length, stride })
            }
            _ => return Err(refuse("`samples` and `stride` must be from 1 to 10 million".into())),
        };
        let signature = Signature::new(signals, step);
        let derived =
            Derived::new(&signature, &derived, 1.0).map_err(|it| refuse(it.message().into()))?;
        let tree = |(index, json)| {
            Tree::from_json(json, &derived.vocabulary, &labels)
                .map_err(|cause| refuse(format!("in tree {index}, {cause}")))
        };
        let trees = trees.iter().enumerate().map(tree).collect::<Result<_>>()?;
        Self::new(
            Reading { signature, interpolation, columns },
            derived,
            scope,
            (labels, positive),
            trees,
        )
        .map(|model| model.of_runs_up_to(samples))
        .map_err(|error| error.in_file(path.display()))
    }

    pub fn to_json(&self) -> Result<String> {
        let (kind, samples, stride) = match self.scope {
            Scope::Traces { samples } => (TRACES, samples, None),
            Scope::Windows(Windows { length, stride }) => (WINDOWS, Some(length), Some(stride)),
            Scope::Samples => (ENVELOPE, self.longest_run, None),
        };
        let Reading { signature: Signature { signals, step, .. }, interpolation, columns } =
            self.reading.clone();
        let saved = Saved {
            signals,
            derived: self.derived.to_json(),
            step,
            samples,
            stride,
            interpolation,
            columns,
            labels: self.labels.clone(),
            positive: self.positive.map(|class| self.labels[class].clone()),
            voting: Voting::Majority,
            trees: self
                .trees
                .iter()
                .map(|it| it.to_json(self.vocabulary(), &self.labels))
                .collect(),
        };
        model_json(kind, Default::default(), &saved)
    }

    /// What its formulas are written in.
    pub fn vocabulary(&self) -> &Signature {
        &self.derived.vocabulary
    }

    /// The trees to run on traces as they were measured.
    pub fn written_out(&self) -> &[Tree] {
        &self.written_out
    }

    /// The only tree, unless this is a forest.
    pub fn tree(&self) -> Option<&Tree> {
        self.trees.first().filter(|_| self.trees.len() == 1)
    }

    /// Each label with its formula. A forest has none.
    pub fn formulas(&self) -> Vec<(&str, Formula)> {
        let of_tree = |tree: &Tree| {
            self.labels
                .iter()
                .enumerate()
                .map(|(class, label)| (label.as_str(), tree.formula(class)))
                .collect()
        };
        self.tree().map(of_tree).unwrap_or_default()
    }

    pub fn decide(&self, trace: &Trace) -> Decision {
        Decision::of(&self.written_out, &self.trees, trace, self.labels.len())
    }

    /// How many thresholds an envelope has.
    pub fn bounds(&self) -> usize {
        Question::all_of(&self.trees[0].formula(0)).len()
    }

    /// What must hold at each sample of healthy data.
    pub(crate) fn envelope(&self) -> Result<Specification> {
        let refuse = || {
            Error::invalid(
                "an envelope is one tree with two labels, and the first one's formula is made of `always`",
            )
        };
        let (Some(tree), [_, _]) = (self.tree(), &self.labels[..]) else { return Err(refuse()) };
        let formula = tree.formula(0);
        if !clauses(&formula)
            .iter()
            .all(|it| matches!(it, Formula::Always(..) | Formula::Constant(true)))
        {
            return Err(refuse());
        }
        Specification::parse(
            &self.derived.specification(&formula),
            &self.reading.signature.signals,
            1.0,
        )
        .map_err(|error| Error::invalid(error.message))
    }
}

/// The parts of a conjunction.
pub fn clauses(formula: &Formula) -> &[Formula] {
    if let Formula::And(parts) = formula { parts } else { std::slice::from_ref(formula) }
}

impl Reading {
    /// The flags that read other data in the same way.
    pub(crate) fn flags(&self, flags: &DataFlags) -> Result<DataFlags> {
        let Signature { signals, step, .. } = &self.signature;
        if flags.step.is_some_and(|given| given != *step) {
            return Err(Error::invalid(format!(
                "the model works at a step of {step}, and data is resampled to that"
            ))
            .with_help("leave out `--step`"));
        } else if flags.signals.as_ref().is_some_and(|given| given.len() != signals.len()) {
            return Err(Error::invalid(format!(
                "`--signals` must name a column for each of the model's signals: {}",
                signals.join(", ")
            )));
        }
        let mut flags = flags.clone();
        flags.signals.get_or_insert_with(|| signals.clone());
        flags.interpolation.get_or_insert(self.interpolation);
        flags.purpose.columns = self.columns.clone();
        flags.step = Some(*step);
        // A model that was trained on `datetime` or the like names that column.
        flags.purpose.columns.may_count_rows = *step == 1.0;
        Ok(flags)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fixtures::{mangled, seeded};

    const MODEL: &str = r#"{"signals":["x"],"derived":{"e":"d/2","d":"mean(x,1)"},"step":0.5,"samples":4,"stride":2,"interpolation":"hold","labels":["a","b"],"positive":"b","voting":"majority",
"trees":[{"if":"eventually[0,1](always[0,0.5](e > 2))","then":{"label":"b"},"else":{"label":"a"}}]}"#;
    const BOUNDS: &str = r#"{"signals":["x"],"derived":{"d":"max(x,1)"},"step":0.5,"samples":9,"interpolation":"hold","labels":["a","b"],"positive":"a","voting":"majority",
"trees":[{"if":"always[1,2](spread(d,1) < 2) and always(percentile(x,1,90) > 0)","then":{"label":"a"},"else":{"label":"b"}}]}"#;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_model_is_refused_or_saves_as_it_loads(text in mangled(&[MODEL, BOUNDS], "\n ,:\".e0129[](){}x-")) {
            let kind = if text.contains("stride") { WINDOWS } else { ENVELOPE };
            let parse = |text: &str| StlModel::parse(kind, text, Path::new("model.json"));
            match parse(&text) {
                Ok(model) => prop_assert_eq!(parse(&model.to_json().unwrap()).unwrap().trees, model.trees),
                Err(error) => prop_assert!(error.place().is_some()),
            }
        }
    }
}
