//! How mixed a group of traces is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Scores that differ by less than this may be equal but for rounding.
pub(crate) const SLACK: f64 = 1e-7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Impurity {
    #[default]
    Gini,
    Information,
    Misclassification,
}

/// A group's classes, folded into what an impurity needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mix {
    total: f64,
    term: f64,
}

impl Impurity {
    /// The impurity of a group with these class weights, times its total weight. Adding a trace to
    /// a group never lowers it, which is what lets the search bound a split by leaving traces out.
    #[inline]
    pub(crate) fn of(self, weights: impl IntoIterator<Item = f64>) -> f64 {
        self.finish(weights.into_iter().fold(Mix::default(), |mix, weight| self.add(mix, weight)))
    }

    #[inline]
    pub(crate) fn add(self, mix: Mix, weight: f64) -> Mix {
        let term = match self {
            Self::Gini => mix.term + weight * weight,
            Self::Information => mix.term + x_ln_x(weight),
            Self::Misclassification => {
                if weight > mix.term {
                    weight
                } else {
                    mix.term
                }
            }
        };
        Mix { total: mix.total + weight, term }
    }

    #[inline]
    pub(crate) fn finish(self, Mix { total, term }: Mix) -> f64 {
        match self {
            Self::Gini => {
                if total > 0.0 {
                    total - term / total
                } else {
                    0.0
                }
            }
            Self::Information => x_ln_x(total) - term,
            Self::Misclassification => total - term,
        }
    }
}

fn x_ln_x(x: f64) -> f64 {
    if x > 0.0 { x * x.ln() } else { 0.0 }
}
