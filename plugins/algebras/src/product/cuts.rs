//! Chooses the cuts that Λ*'s partition function may make, each in one part of a tuple.
//!
//! A tree that may make any cut can explain each counterexample by a letter seen only there, for ever.
//! These are a greedy cover of the pairs of tuples that must be parted, so there are at most a
//! logarithmic factor more of them than the true guards need.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use surmise_sdk::automata::{Algebra, Letter};
use surmise_sdk::{DynAlgebra, Guard};

use super::Product;
use crate::decision_tree::samples;

/// A part's letters, each with its group unless it is in several.
type Letters = IndexMap<Letter, Option<usize>, FxBuildHasher>;

/// A tuple, as the place of each letter among its part's.
struct Point {
    places: Vec<usize>,
    group: usize,
}

/// A part, and on which side each of its letters lies.
struct Proposal {
    index: usize,
    sides: Vec<bool>,
}

impl Proposal {
    fn side(&self, point: &Point) -> bool {
        self.sides[point.places[self.index]]
    }

    /// How many pairs of points, of different groups but in one cell, it parts.
    fn gain(&self, cells: &[Vec<&Point>], groups: usize) -> usize {
        let mut counts = vec![[0; 2]; groups];
        let parted = |cell: &Vec<&Point>| {
            counts.fill([0; 2]);
            cell.iter().for_each(|point| counts[point.group][usize::from(self.side(point))] += 1);
            let inside: usize = counts.iter().map(|[_, inside]| inside).sum();
            counts.iter().map(|[outside, own]| outside * (inside - own)).sum::<usize>()
        };
        cells.iter().map(parted).sum()
    }
}

/// Guards, each with the index of its part, that between them part any two tuples of different groups.
pub(super) fn few_cuts(
    parts: &[DynAlgebra],
    groups: &[Vec<Vec<Letter>>],
) -> Result<Vec<(usize, Guard)>, String> {
    let mut letters = vec![Letters::default(); parts.len()];
    let point = |(tuple, group): (&Vec<Letter>, usize)| {
        let place = |(&letter, known): (&Letter, &mut Letters)| {
            let sole = known.get(&letter).is_none_or(|&sole| sole == Some(group));
            known.insert_full(letter, sole.then_some(group)).0
        };
        Point { places: tuple.iter().zip(&mut letters).map(place).collect(), group }
    };
    let points: Vec<Point> = samples::<Product>(groups).map(point).collect();
    let mut proposals = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        proposals.extend(
            propose(part, &letters[index])?.into_iter().map(|sides| Proposal { index, sides }),
        );
    }
    // With all the letters on each side in view, the part places the cut better.
    let placed = |Proposal { index, sides }: &Proposal| {
        let mut halves = [Vec::new(), Vec::new()];
        letters[*index]
            .keys()
            .zip(sides)
            .for_each(|(&letter, &side)| halves[usize::from(side)].push(letter));
        Ok((*index, parts[*index].partition(&halves)?.swap_remove(0)))
    };
    cover(&points, &proposals, groups.len()).into_iter().map(placed).collect()
}

fn cover<'a>(points: &[Point], proposals: &'a [Proposal], groups: usize) -> Vec<&'a Proposal> {
    let (mut cells, mut chosen) = (vec![Vec::from_iter(points)], Vec::new());
    // Gains only fall, so one that is still the greatest when worked out again is the best.
    let mut queue: BinaryHeap<_> =
        (0..proposals.len()).map(|number| (usize::MAX, Reverse(number))).collect();
    while let Some((before, Reverse(number))) = queue.pop() {
        let proposal = &proposals[number];
        match proposal.gain(&cells, groups) {
            0 => {}
            gain if gain < before => queue.push((gain, Reverse(number))),
            _ => {
                let halves = cells.iter().flat_map(|cell| {
                    <[Vec<&Point>; 2]>::from(cell.iter().partition(|point| proposal.side(point)))
                });
                cells = halves
                    .filter(|cell| cell.iter().any(|point| point.group != cell[0].group))
                    .collect();
                chosen.push(proposal);
            }
        }
    }
    chosen
}

/// Has the part separate two letters at a time, until no two that may be of different groups lie together.
fn propose(
    part: &DynAlgebra,
    letters: &Letters,
) -> Result<IndexSet<Vec<bool>, FxBuildHasher>, String> {
    let mut proposals = IndexSet::default();
    let mut together = vec![Vec::from_iter(0..letters.len())];
    while let Some(places) = together.pop() {
        let Some((&first, others)) = places.split_first() else { continue };
        let may_differ =
            |&&other: &&usize| letters[first].is_none() || letters[first] != letters[other];
        let Some(&second) = others.iter().find(may_differ) else { continue };
        // Without an order, which letter comes first decides which is set apart from all the rest.
        let [sides, swapped] = [[first, second], [second, first]].map(|pair| {
            let guard = part.partition(&pair.map(|at| vec![letters.keys()[at]]))?.swap_remove(0);
            let side = |letter| part.contains(&guard, letter) == (pair[0] == first);
            Ok::<Vec<bool>, String>(letters.keys().map(side).collect())
        });
        let (sides, swapped) = (sides?, swapped?);
        if sides[first] != sides[second] {
            let mut pieces = [const { Vec::new() }; 4];
            for &at in &places {
                pieces[2 * usize::from(sides[at]) + usize::from(swapped[at])].push(at);
            }
            together.extend(pieces);
        }
        proposals.extend([sides, swapped]);
    }
    Ok(proposals)
}
