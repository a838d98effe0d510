//! The ways to cut a set of tuples in one part, for Λ*'s partition function.
//!
//! Each part proposes its cuts once, and they are tabulated, so growing the tree asks it little more.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use surmise_sdk::automata::{Algebra, Letter};
use surmise_sdk::{DynAlgebra, Guard};

use super::Product;
use super::tuples::Tuples;
use crate::decision_tree::{self, Sample, best_cut};

/// A part's letters, each with its group unless it is in several.
type Letters = IndexMap<Letter, Option<usize>, FxBuildHasher>;

pub(super) struct Cuts<'a> {
    parts: &'a [DynAlgebra],
    letters: Vec<Letters>,
    /// A part, and on which side each of its letters lies.
    proposals: Vec<(usize, Vec<bool>)>,
}

impl<'a> Cuts<'a> {
    pub(super) fn new(
        parts: &'a [DynAlgebra],
        groups: &[Vec<Vec<Letter>>],
    ) -> Result<Self, String> {
        let mut cuts = Self { parts, letters: Vec::new(), proposals: Vec::new() };
        for (index, part) in parts.iter().enumerate() {
            let mut letters = Letters::default();
            for (tuple, group) in decision_tree::samples::<Product>(groups) {
                let known = letters.entry(tuple[index]).or_insert(Some(group));
                *known = known.filter(|&known| known == group);
            }
            cuts.proposals.extend(propose(part, &letters)?.into_iter().map(|sides| (index, sides)));
            cuts.letters.push(letters);
        }
        Ok(cuts)
    }

    pub(super) fn best(&self, samples: &[Sample<'_, Product>]) -> Result<Tuples, String> {
        let place = |tuple: &[Letter]| -> Vec<usize> {
            tuple
                .iter()
                .zip(&self.letters)
                .filter_map(|(letter, all)| all.get_index_of(letter))
                .collect()
        };
        let places: Vec<_> = samples.iter().map(|(tuple, _)| place(tuple)).collect();
        let placed: Vec<_> =
            places.iter().zip(samples).map(|(at, &(_, group))| (at, group)).collect();
        let &(index, ref sides) =
            best_cut(&placed, &self.proposals, |(index, sides), at| sides[at[*index]])?;
        // With all the letters on each side in view, the part places the cut better.
        let mut halves = [Vec::new(), Vec::new()];
        for at in places.iter().map(|at| at[index]).collect::<IndexSet<_, FxBuildHasher>>() {
            halves[usize::from(!sides[at])].push(self.letters[index].keys()[at]);
        }
        let mut guards: Vec<Guard> = self.parts.iter().map(DynAlgebra::top).collect();
        guards[index] = self.parts[index].partition(&halves)?.swap_remove(0);
        Ok(Tuples::block(self.parts, &guards))
    }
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
        let sides = sides?;
        if sides[first] != sides[second] {
            together
                .extend(<[_; 2]>::from(places.iter().partition::<Vec<usize>, _>(|&&at| sides[at])));
        }
        proposals.extend([sides, swapped?]);
    }
    Ok(proposals)
}
