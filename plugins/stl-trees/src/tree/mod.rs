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
    let trainer = Trainer::new(options, set, search, (0..set.traces().len()).collect());
    let plain = finish(&trainer, trainer.grow_all(false)?)?;
    let best = match options.primitives {
        Level::Shapes => better_with_shapes(&trainer, &plain)?.unwrap_or(plain),
        Level::First | Level::Second => plain,
    };
    Ok(vec![best.to_tree()])
}

/// A shape that wins at one node may still make a worse tree, so whole trees are compared.
fn better_with_shapes(trainer: &Trainer, plain: &Node) -> Result<Option<Node>> {
    let shapes =
        |root: &Node| root.probes().into_iter().filter(|&it| !trainer.is_plain(it)).count() as f64;
    let cost = |root: &Node, price: f64| {
        trainer.errors(root, &trainer.all) + price * root.probes().len() as f64
    };
    let (traces, least) = (trainer.all.len(), trainer.least_price);
    let is_modest = traces < TUNING.modest;
    let unbeatable = if is_modest { least + 1.0 } else { least * (1.0 + TUNING.surcharge) };
    if traces >= TUNING.tiny && cost(plain, least) <= unbeatable {
        return Ok(None);
    }
    let grown = trainer.grow_all(true)?;
    if shapes(&grown) == 0.0 {
        return Ok(None);
    }
    let rich = finish(trainer, grown)?;
    let price = trainer.price(&rich).min(trainer.price(plain));
    let lead = cost(plain, price) - cost(&rich, price);
    if lead > price * TUNING.surcharge * shapes(&rich) {
        return Ok(Some(rich));
    } else if !is_modest || lead < 0.0 || shapes(&rich) == 0.0 {
        return Ok(None);
    }
    let of_plain = held_out_errors(trainer, false)?;
    let most = (of_plain - TUNING.fewer_errors).min(TUNING.share_of_errors * of_plain);
    Ok((most >= 0.0 && held_out_errors(trainer, true)? <= most).then_some(rich))
}

/// Those of trees that are learned in the same way, each without one fold.
fn held_out_errors(trainer: &Trainer, with_shapes: bool) -> Result<f64> {
    let mut by_class = trainer.all.clone();
    by_class.sort_by_key(|&trace| trainer.set.classes()[trace]);
    let fold_of = proof::deal(trainer.set, by_class.into_iter());
    let errors = |fold: usize| {
        let (held_out, kept): (Vec<_>, _) =
            trainer.all.iter().partition(|&&it| fold_of(it) == fold);
        let own = Trainer::new(trainer.options, trainer.set, trainer.search, kept);
        Ok(own.errors(&finish(&own, own.grow_all(with_shapes)?)?, &held_out))
    };
    (0..TUNING.folds).map(errors).sum()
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
