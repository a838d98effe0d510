//! A breadth-first search over pairs of states.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The pairs of states met so far, in breadth-first order, each with the shortest ways to it.
pub(super) struct Reached<Pair, Step> {
    pairs: IndexMap<Pair, Entry<Step>, FxBuildHasher>,
    /// Last steps besides an entry's own: enough for [`Self::paths`] to list this many ways.
    others: FxHashMap<u32, Vec<(u32, Step)>>,
    listed: usize,
}

#[derive(Clone, Copy, Default)]
struct Entry<Step> {
    from: u32,
    step: Step,
    depth: u32,
    /// How many shortest ways there are, or `u32::MAX` for that many or more.
    ways: u32,
}

impl<Pair: Copy + Eq + Hash, Step: Copy + Default> Reached<Pair, Step> {
    pub(super) fn new(initial: Pair, listed: usize) -> Self {
        let pairs = IndexMap::from_iter([(initial, Entry { ways: 1, ..Entry::default() })]);
        Self { pairs, others: FxHashMap::default(), listed }
    }

    pub(super) fn len(&self) -> usize {
        self.pairs.len()
    }

    pub(super) fn pair(&self, position: usize) -> Option<Pair> {
        self.pairs.get_index(position).map(|(&pair, _)| pair)
    }

    pub(super) fn depth(&self, position: usize) -> usize {
        self.pairs[position].depth as usize
    }

    pub(super) fn ways(&self, position: usize) -> u32 {
        self.pairs[position].ways
    }

    pub(super) fn add(&mut self, pair: Pair, from: usize, step: Step) {
        let (Entry { depth, ways, .. }, from) = (self.pairs[from], from as u32);
        let slot = self.pairs.entry(pair);
        let position = slot.index() as u32;
        let entry = slot.or_insert(Entry { from, step, depth: depth + 1, ways: 0 });
        if entry.depth == depth + 1 {
            if (1..self.listed).contains(&(entry.ways as usize)) {
                self.others.entry(position).or_default().push((from, step));
            }
            entry.ways = entry.ways.saturating_add(ways);
        }
    }

    /// Shortest ways to the pair at `position`, the first-found first.
    pub(super) fn paths(&self, position: usize) -> impl Iterator<Item = Vec<Step>> {
        let mut open = vec![(position as u32, Vec::new())];
        let next = move || {
            let (mut at, mut steps) = open.pop()?;
            while at != 0 {
                let others = self.others.get(&at).into_iter().flatten().rev();
                open.extend(others.map(|&(from, step)| (from, [&steps[..], &[step]].concat())));
                let entry = self.pairs[at as usize];
                steps.push(entry.step);
                at = entry.from;
            }
            steps.reverse();
            Some(steps)
        };
        std::iter::from_fn(next).take(self.listed)
    }
}
