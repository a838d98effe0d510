//! `stl-tree`, `stl-forest` and `stl-envelope`: classifiers whose nodes ask Signal Temporal Logic formulas.

mod envelope;
mod forest;
mod group;
mod impurity;
mod peaks;
mod pool;
mod primitive;
mod relations;
mod samples;
mod search;
mod shares;
mod threshold;
mod tree;
mod view;
mod weighted;

use surmise_sdk::stl::Tree;
use surmise_sdk::{Ability, Classifier, Context, Plugin, Result, TrainingSet};

/// The plugin that offers the `stl-tree`, `stl-forest` and `stl-envelope` classifiers.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .classifier("stl-tree", |options, context| {
            Ok(Trainer { options, context: context.clone(), train: tree::train })
        })
        .able_to(&[Ability::WeighCosts])
        .classifier("stl-forest", |options, context| {
            Ok(Trainer { options, context: context.clone(), train: forest::train })
        })
        .able_to(&[Ability::WeighCosts])
        .classifier("stl-envelope", |options, context| {
            Ok(Trainer { options, context: context.clone(), train: envelope::train })
        })
        .able_to(&[Ability::BoundHealthyData])
}

struct Trainer<O> {
    options: O,
    context: Context,
    train: fn(&O, &TrainingSet, &Context) -> Result<Vec<Tree>>,
}

impl<O: Send> Classifier for Trainer<O> {
    fn train(&mut self, set: &TrainingSet) -> Result<Vec<Tree>> {
        (self.train)(&self.options, set, &self.context)
    }
}

fn class_sizes(set: &TrainingSet, traces: &[usize]) -> Vec<usize> {
    let mut sizes = vec![0; set.labels().len()];
    traces.iter().for_each(|&trace| sizes[set.classes()[trace]] += 1);
    sizes
}
