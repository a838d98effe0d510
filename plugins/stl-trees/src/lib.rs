//! `stl-tree` and `stl-forest`: classifiers whose nodes ask Signal Temporal Logic formulas.

mod forest;
mod impurity;
mod primitive;
mod samples;
mod search;
mod threshold;
mod tree;
mod weighted;

use surmise_sdk::stl::Tree;
use surmise_sdk::{Classifier, Context, Plugin, Result, TrainingSet};

/// The plugin that offers the `stl-tree` and `stl-forest` classifiers.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .classifier("stl-tree", |options, context| {
            Ok(Trainer { options, context: context.clone(), train: tree::train })
        })
        .classifier("stl-forest", |options, context| {
            Ok(Trainer { options, context: context.clone(), train: forest::train })
        })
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

/// The commonest class among some traces, and its count. A tie goes to the lowest class.
fn majority(set: &TrainingSet, traces: &[usize]) -> (usize, usize) {
    class_sizes(set, traces)
        .into_iter()
        .enumerate()
        .rev()
        .max_by_key(|&(_, size)| size)
        .unwrap_or_default()
}

fn class_sizes(set: &TrainingSet, traces: &[usize]) -> Vec<usize> {
    let mut sizes = vec![0; set.labels().len()];
    traces.iter().for_each(|&trace| sizes[set.classes()[trace]] += 1);
    sizes
}
