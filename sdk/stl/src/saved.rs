//! Trees as JSON: a leaf is `{"label"}`, and a split is `{"if", "then", "else"}` with its formula as text.

use serde_json::{Value, json};

use crate::{Formula, Signature, Tree};

impl Tree {
    /// The form that model files hold. `labels` names the classes.
    pub fn to_json(&self, signature: &Signature, labels: &[String]) -> Value {
        match self {
            Self::Leaf(class) => json!({ "label": labels[*class] }),
            Self::Split { formula, holds, fails } => Value::from_iter([
                ("if", formula.to_text(signature).into()),
                ("then", holds.to_json(signature, labels)),
                ("else", fails.to_json(signature, labels)),
            ]),
        }
    }

    /// Reads what [`Tree::to_json`] wrote. An error names the node, as in `root.then.else`.
    pub fn from_json(
        json: &Value,
        signature: &Signature,
        labels: &[String],
    ) -> Result<Self, String> {
        read(json, signature, labels, &mut vec!["root"])
    }
}

fn read(
    json: &Value,
    signature: &Signature,
    labels: &[String],
    path: &mut Vec<&str>,
) -> Result<Tree, String> {
    let refuse = |cause: String| format!("at `{}`: {cause}", path.join("."));
    match (json["label"].as_str(), json["if"].as_str()) {
        (Some(label), None) => {
            let class = labels.iter().position(|known| known == label);
            class
                .map(Tree::Leaf)
                .ok_or_else(|| refuse(format!("{label:?} is not one of the labels")))
        }
        (None, Some(_)) if path.len() > Tree::MAX_DEPTH => {
            Err(format!("it is more than {} splits deep", Tree::MAX_DEPTH))
        }
        (None, Some(text)) => {
            let formula = Formula::parse(text, signature).map_err(|error| refuse(error.message))?;
            let mut child = |key| {
                path.push(key);
                read(&json[key], signature, labels, path).inspect(|_| path.truncate(path.len() - 1))
            };
            Ok(Tree::split(formula, child("then")?, child("else")?))
        }
        _ => Err(refuse("a node needs either a `label`, or a formula under `if`".into())),
    }
}
