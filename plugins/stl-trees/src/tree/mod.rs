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
    let plain = finish(&trainer, trainer.grow_all(false)?)?;
    let best = match options.primitives {
        Level::Shapes => better_with_shapes(&trainer, &plain)?.unwrap_or(plain),
        Level::First | Level::Second => plain,
    };
    Ok(vec![best.to_tree()])
}

/// A shape that wins at one node may still make a worse tree, so whole trees are compared.
fn better_with_shapes(trainer: &Trainer, plain: &Node) -> Result<Option<Node>> {
    let has_few = trainer.all.len() < TUNING.few_traces;
    let surcharge = if has_few { TUNING.surcharge_with_few } else { TUNING.surcharge };
    let shapes = |root: &Node| root.probes().into_iter().filter(|&it| !trainer.is_plain(it)).count() as f64;
    let cost = |root: &Node, price: f64| {
        trainer.errors(root, &trainer.all) + price * (root.probes().len() as f64 + surcharge * shapes(root))
    };
    if cost(plain, trainer.least_price) <= trainer.least_price * (1.0 + surcharge) {
        return Ok(None);
    }
    let grown = trainer.grow_all(true)?;
    if shapes(&grown) == 0.0 {
        return Ok(None);
    }
    let rich = finish(trainer, grown)?;
    let price = trainer.price(&rich).min(trainer.price(plain));
    Ok((cost(&rich, price) < cost(plain, price)).then_some(rich))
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
