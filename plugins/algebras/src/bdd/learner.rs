//! Learns an ordered decision diagram as L* learns an automaton, one level a variable.
//!
//! Only variables that are proved to matter get a level, and a level gets a new suffix only when it
//! tells two subfunctions apart. So the work is polynomial in the size of the guard's diagram.

use std::collections::BTreeMap;

use biodivine_lib_bdd::{Bdd, BddValuation, BddVariable};
use indexmap::IndexMap;
use surmise_sdk::automata::guards::{GuardLearner, Interruption, Membership, Mistake};

use super::Bdds;

#[derive(Default)]
pub(super) struct DiagramLearner {
    /// For each variable that matters, letters whose values for the later ones tell apart the
    /// nodes that it leads to.
    suffixes: BTreeMap<BddVariable, Vec<BddValuation>>,
}

/// The nodes that one variable leads to.
struct Level {
    variable: BddVariable,
    /// For each node of the level above, its two children here.
    children: Vec<[usize; 2]>,
    /// For each node here, a letter whose values so far lead to it.
    access: Vec<BddValuation>,
}

impl GuardLearner<Bdds> for DiagramLearner {
    fn refine(
        &mut self,
        algebra: &Bdds,
        mistake: &Mistake<Bdds>,
        holds: &mut Membership<'_, BddValuation>,
    ) -> Result<Bdd, Interruption> {
        let letter = &mistake.letter;
        // Variables without a level are false in every question that builds the diagram.
        let base = BddValuation::all_false(letter.num_vars());
        let truth = holds(letter)?;
        loop {
            let mut projected = base.clone();
            self.suffixes.keys().for_each(|&variable| projected[variable] = letter[variable]);
            if holds(&projected)? != truth {
                let differing: Vec<_> = algebra
                    .variables
                    .variables()
                    .into_iter()
                    .filter(|&v| projected[v] != letter[v])
                    .collect();
                let culprit = last_agreeing(differing.len(), |count| {
                    let mut mixed = letter.clone();
                    differing[..count].iter().for_each(|&variable| mixed.flip_value(variable));
                    Ok(holds(&mixed)? == truth)
                })?;
                self.suffixes.insert(differing[culprit], vec![base.clone()]);
                continue;
            }
            let levels = self.levels(&base, holds)?;
            let guess = diagram(algebra, &base, &levels, holds)?;
            if guess.eval_in(letter) == truth {
                return Ok(guess);
            }
            let wrong = last_agreeing(levels.len(), |depth| {
                let node = levels[..depth].iter().fold(0, |node, level| {
                    level.children[node][usize::from(letter[level.variable])]
                });
                let level = &levels[depth - 1];
                Ok(holds(&splice(&level.access[node], level.variable, &projected))? == truth)
            })?;
            self.suffixes.entry(levels[wrong].variable).or_default().push(projected);
        }
    }
}

impl DiagramLearner {
    fn levels(
        &self,
        base: &BddValuation,
        holds: &mut Membership<'_, BddValuation>,
    ) -> Result<Vec<Level>, Interruption> {
        let mut levels: Vec<Level> = Vec::new();
        for (&variable, suffixes) in &self.suffixes {
            let mut nodes = IndexMap::new();
            let mut children = Vec::new();
            for parent in levels.last().map_or(std::slice::from_ref(base), |level| &level.access) {
                let mut child = |value| {
                    let mut access = parent.clone();
                    access[variable] = value;
                    let row = suffixes
                        .iter()
                        .map(|suffix| holds(&splice(&access, variable, suffix)))
                        .collect::<Result<Vec<_>, _>>()?;
                    let entry = nodes.entry(row);
                    let node = entry.index();
                    entry.or_insert(access);
                    Ok::<_, Interruption>(node)
                };
                children.push([child(false)?, child(true)?]);
            }
            levels.push(Level { variable, children, access: nodes.into_values().collect() });
        }
        Ok(levels)
    }
}

fn diagram(
    algebra: &Bdds,
    base: &BddValuation,
    levels: &[Level],
    holds: &mut Membership<'_, BddValuation>,
) -> Result<Bdd, Interruption> {
    let ends = levels.last().map_or(std::slice::from_ref(base), |level| &level.access);
    let mut nodes = ends
        .iter()
        .map(|end| Ok(algebra.constant(holds(end)?)))
        .collect::<Result<Vec<_>, Interruption>>()?;
    for level in levels.iter().rev() {
        nodes = level
            .children
            .iter()
            .map(|&[low, high]| algebra.decide(level.variable, &nodes[low], &nodes[high]))
            .collect();
    }
    Ok(nodes.swap_remove(0))
}

/// The values of `prefix` up to and including `last`, and those of `suffix` after it.
fn splice(prefix: &BddValuation, last: BddVariable, suffix: &BddValuation) -> BddValuation {
    let cut = last.to_index() + 1;
    BddValuation::new([&prefix.as_vector()[..cut], &suffix.as_vector()[cut..]].concat())
}

/// Given that 0 agrees and `end` does not, a number that agrees while the next does not.
fn last_agreeing(
    end: usize,
    mut agrees: impl FnMut(usize) -> Result<bool, Interruption>,
) -> Result<usize, Interruption> {
    let (mut low, mut high) = (0, end);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if agrees(middle)? { low = middle } else { high = middle }
    }
    Ok(low)
}
