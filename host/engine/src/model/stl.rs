//! A learned classifier, with all that is needed to apply it, and its file.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_sdk::files::parse_json;
use surmise_sdk::stl::{Formula, Signature, Trace, Tree, vote};
use surmise_sdk::{Error, Result};

use surmise_data::{Columns, DataFlags, Dataset, Interpolation, MAX_SIGNALS, repeated};

use super::text::model_json;

const KIND: &str = "stl";
/// The most classes in a model.
pub(crate) const MAX_LABELS: usize = 1000;

pub struct StlModel {
    pub signature: Signature,
    pub interpolation: Interpolation,
    pub columns: Columns,
    pub labels: Vec<String>,
    /// The class whose formula is exported, if only one is.
    pub positive: Option<usize>,
    /// At least one.
    pub trees: Vec<Tree>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    signals: Vec<String>,
    step: f64,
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
    /// Reads a model file whose `kind` is not an automaton's.
    pub fn parse(kind: &str, text: &str, path: &Path) -> Result<Self> {
        let refuse = |cause: String| Error::invalid(cause).in_file(path.display());
        if kind != KIND {
            return Err(refuse(format!("the model's kind `{kind}` is unknown"))
                .with_help("it may come from a newer release of Surmise"));
        }
        let Saved {
            signals,
            step,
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
        let signature = Signature::new(signals, step);
        let tree = |(index, json)| {
            Tree::from_json(json, &signature, &labels)
                .map_err(|cause| refuse(format!("in tree {index}, {cause}")))
        };
        let trees = trees.iter().enumerate().map(tree).collect::<Result<_>>()?;
        Ok(Self { signature, interpolation, columns, labels, positive, trees })
    }

    pub fn to_json(&self) -> Result<String> {
        let saved = Saved {
            signals: self.signature.signals.clone(),
            step: self.signature.step,
            interpolation: self.interpolation,
            columns: self.columns.clone(),
            labels: self.labels.clone(),
            positive: self.positive.map(|class| self.labels[class].clone()),
            voting: Voting::Majority,
            trees: self
                .trees
                .iter()
                .map(|tree| tree.to_json(&self.signature, &self.labels))
                .collect(),
        };
        model_json(KIND, Default::default(), &saved)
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

    pub fn predict(&self, trace: &Trace) -> &str {
        &self.labels[vote(&self.trees, trace, self.labels.len()).0]
    }
}

/// Reads data as traces with the signals and step of a model's `signature`.
pub(crate) fn read_like(
    signature: &Signature,
    interpolation: Interpolation,
    path: &Path,
    flags: &DataFlags,
) -> Result<Dataset> {
    let Signature { signals, step, .. } = signature;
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
    flags.interpolation.get_or_insert(interpolation);
    flags.step = Some(*step);
    // A model that was trained on `datetime` or the like names that column.
    flags.purpose.columns.may_count_rows = *step == 1.0;
    surmise_data::read(path, &flags)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const MODEL: &str = r#"{"signals":["x"],"step":0.5,"interpolation":"hold","labels":["a","b"],"positive":"b","voting":"majority",
"trees":[{"if":"eventually[0,1](always[0,0.5](x > 2))","then":{"label":"b"},"else":{"label":"a"}}]}"#;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_damaged_model_is_refused_or_saves_as_it_loads(edits in prop::collection::vec((0..MODEL.len() - 12, 0..3usize, r#"[\n ,:".e0129\[\](){}x-]{0,2}"#), 1..5)) {
            let mut text = MODEL.to_string();
            edits.iter().for_each(|(start, removed, inserted)| text.replace_range(*start..start + removed, inserted));
            let parse = |text: &str| StlModel::parse("stl", text, Path::new("model.json"));
            match parse(&text) {
                Ok(model) => prop_assert_eq!(parse(&model.to_json().unwrap()).unwrap().trees, model.trees),
                Err(error) => prop_assert!(error.place().is_some()),
            }
        }
    }
}
