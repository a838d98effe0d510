//! Pruning on held-out traces.
//!
//! Among thousands of primitives, some fit a few wrong labels by chance. So a node that saves few errors is solved
//! again without a part of its traces, and must then save some on that part.

use std::collections::BTreeMap;

use surmise_sdk::{Result, TrainingSet};

use super::node::{Node, Split};
use super::options::TUNING;
use super::trainer::Trainer;
use crate::group::{Member, weight};

/// From the leaves up, replaces each node that fails by the better of its subtrees.
pub(super) fn without_unproved(
    trainer: &Trainer,
    node: Node,
    traces: &[usize],
    price: f64,
) -> Result<Node> {
    let Node::Split(mut split) = node else { return Ok(node) };
    let ([fails, holds], [failing, holding]) = (split.children, split.question.divide(traces));
    split.children = [
        without_unproved(trainer, fails, &failing, price)?,
        without_unproved(trainer, holds, &holding, price)?,
    ];
    let wishes = trainer.wishes(&split, traces);
    if wishes == split.proved || is_proved(trainer, &split, &wishes, price)? {
        split.proved = wishes;
        return Ok(Node::Split(split));
    }
    let [fails, holds] = split.children;
    Ok(if wanted(&wishes, 0) >= wanted(&wishes, 1) { fails } else { holds })
}

/// Deals the traces' recordings out to the folds in turn, and returns the fold of a trace.
pub(super) fn deal(
    set: &TrainingSet,
    traces: impl Iterator<Item = usize>,
) -> impl Fn(usize) -> usize {
    let (recordings, mut folds) = (set.recordings(), BTreeMap::new());
    for trace in traces {
        let next = folds.len() % TUNING.folds;
        folds.entry(recordings[trace]).or_insert(next);
    }
    move |trace| folds[&recordings[trace]]
}

fn wanted(wishes: &[Member], side: usize) -> f64 {
    weight(wishes.iter().filter(|wish| wish.class == side))
}

fn is_proved(trainer: &Trainer, split: &Split, wishes: &[Member], price: f64) -> Result<bool> {
    let lesser = usize::from(wanted(wishes, 1) < wanted(wishes, 0));
    let (unsplit, helped) = (wanted(wishes, lesser), wishes.iter().filter(|it| it.class == lesser));
    let helped = Vec::from_iter(helped.filter(|it| split.question.side(it.trace) == lesser));
    if helped.is_empty() {
        return Ok(false);
    }
    let heaviest = wishes.iter().map(|it| f64::from(it.weight)).fold(1.0, f64::max);
    let (classes, recordings) = (trainer.set.classes(), trainer.set.recordings());
    let (mut of_class, mut sources) = (BTreeMap::new(), BTreeMap::new());
    for wish in &helped {
        *of_class.entry(classes[wish.trace]).or_insert(0) += 1;
        *sources.entry(recordings[wish.trace]).or_insert(0) += 1;
    }
    // Windows of one recording are one piece of evidence, however many they are.
    let saved =
        (unsplit - split.question.denies(wishes)) * sources.len() as f64 / helped.len() as f64;
    // Without this question a class would hardly be found at all, and a tiny one has nothing to hold out.
    let is_essential = of_class.iter().any(|(&class, &found)| 2 * found >= trainer.sizes[class]);
    let is_thorough =
        saved >= TUNING.thorough * unsplit && unsplit >= TUNING.noise * weight(wishes.iter());
    if is_essential || is_thorough || saved > TUNING.beyond_doubt * price.max(heaviest) {
        return Ok(true);
    }

    // The recordings that gain are dealt out first, so that every fold has some.
    let fold_of = deal(trainer.set, helped.into_iter().chain(wishes).map(|wish| wish.trace));
    let mut denied = 0.0;
    for fold in 0..TUNING.folds {
        let (held_out, kept): (Vec<Member>, Vec<Member>) =
            wishes.iter().partition(|wish| fold_of(wish.trace) == fold);
        denied += match trainer.solve(split.question.probe, &kept, f64::INFINITY)? {
            Some((question, false)) => question.denies(&held_out),
            Some((question, true)) => weight(held_out.iter()) - question.denies(&held_out),
            None => wanted(&held_out, lesser),
        };
        // One error is saved by luck too often.
        if denied + heaviest >= unsplit {
            return Ok(false);
        }
    }
    Ok(true)
}
