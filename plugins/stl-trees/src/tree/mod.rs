//! `stl-tree`: grows one tree greedily, then refits and prunes it.
//!
//! Growth is the algorithm of Bombara, Vasile, Penedo, Yasuoka and Belta (HSCC 2016). A greedy split
//! is chosen before its subtrees exist, so refitting then solves each node again for just the
//! traces whose fate it decides (Carreira-Perpiñán and Tavallali, NeurIPS 2018).

mod node;
mod options;
mod proof;
mod shapes;
mod trainer;

use surmise_sdk::stl::Tree;
use surmise_sdk::{Context, Result, TrainingSet};

use self::node::Node;
use self::options::TUNING;
pub(crate) use self::options::TreeOptions;
use self::trainer::Trainer;
use crate::primitive::Level;
use crate::samples::Samples;
use crate::search::Search;

pub(crate) fn train(
    options: &TreeOptions,
    set: &TrainingSet,
    context: &Context,
) -> Result<Vec<Tree>> {
    let samples = Samples::of(set, options.primitives)?;
    let search =
        Search { samples: &samples, level: options.primitives, budget: options.budget, context };
    let trainer = Trainer::new(options, set, search);
    let grown = trainer.grow_all(options.primitives == Level::Shapes)?;
    let shapes =
        |root: &Node| root.probes().into_iter().filter(|&it| !trainer.is_plain(it)).count();
    let has_shapes = shapes(&grown) > 0;
    let mut best = finish(&trainer, grown)?;
    // A shape that wins at one node may still make a worse tree.
    if has_shapes {
        let plain = finish(&trainer, trainer.grow_all(false)?)?;
        let price = trainer.price(&best).min(trainer.price(&plain));
        let is_sound = proof::is_beyond_doubt(&trainer, &plain, &trainer.all, price);
        let surcharge = TUNING.surcharge[usize::from(is_sound)];
        let splits = |root: &Node| root.probes().len() as f64 + surcharge * shapes(root) as f64;
        let cost = |root: &Node| trainer.errors(root, &trainer.all) + price * splits(root);
        if cost(&plain) <= cost(&best) {
            best = plain;
        }
    }
    Ok(vec![best.to_tree()])
}

/// Refits and prunes until nothing changes.
fn finish(trainer: &Trainer, mut root: Node) -> Result<Node> {
    let mut rounds = 1..TUNING.rounds;
    loop {
        let before = root.to_tree();
        if trainer.options.refit {
            trainer.refit(&mut root, &trainer.all)?;
        }
        let price = trainer.price(&root);
        root = trainer.prune(root, &trainer.all, price)?;
        if root.to_tree() == before || rounds.next().is_none() {
            let splits = root.probes().len();
            if trainer.options.prune.is_none() {
                root = proof::without_unproved(trainer, root, &trainer.all, price)?;
            }
            if root.probes().len() == splits {
                return Ok(root);
            }
        }
    }
}
