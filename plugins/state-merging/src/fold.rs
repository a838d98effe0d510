//! A machine under construction: red states, with the parts of the prefix tree that still hang from them.
//!
//! Invariant: each grey node has one way in. A fold can be taken back until it is kept.

use surmise_sdk::{Letter, StateId};

use crate::evidence::{Conflicts, Evidence};
use crate::sample::{NONE, Node, Sample, Tally};
use crate::tuning::TUNING;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Red(StateId),
    /// A node of the tree. One that a red state leads to is blue.
    Grey(u32),
}

/// What a red state does on one input.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub tally: Tally,
    pub to: Place,
}

impl Cell {
    pub(crate) const EMPTY: Self = Self { tally: Tally::EMPTY, to: Place::Grey(NONE) };

    pub(crate) fn is_empty(&self) -> bool {
        self.tally.count == 0
    }
}

/// What speaks for a fold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Support {
    pub outputs: f32,
    pub tastes: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Care {
    None,
    Check,
    Weigh,
}

enum Change {
    Cell(u32, Cell),
    Node(u32, Node),
    Onward(StateId, u32),
}

pub(crate) struct Folder<'a> {
    sample: &'a Sample,
    evidence: &'a Evidence,
    /// A row for each red state.
    pub cells: Vec<Cell>,
    /// The weight of each row.
    onward: Vec<u32>,
    /// Only those that hang from a cell are up to date.
    nodes: Vec<Node>,
    changes: Vec<Change>,
    pairs: Vec<(Place, u32)>,
    /// The steps of all folds so far, as a measure of time that is the same on every run.
    pub work: u64,
}

impl<'a> Folder<'a> {
    pub(crate) fn new(sample: &'a Sample, evidence: &'a Evidence) -> Self {
        let (cells, onward, changes, pairs) = Default::default();
        Self {
            sample,
            evidence,
            nodes: sample.nodes.clone(),
            cells,
            onward,
            changes,
            pairs,
            work: 0,
        }
    }

    pub(crate) fn states(&self) -> usize {
        self.onward.len()
    }

    fn add_state(&mut self) -> StateId {
        self.cells.resize(self.cells.len() + self.sample.inputs, Cell::EMPTY);
        self.onward.push(0);
        StateId::new(self.states() - 1)
    }

    /// Starts afresh, and sends the log through the transitions that `plan` has targets for, in rows. What lies
    /// behind any other is left hanging. Returns the new name of each of the plan's states that is reached.
    pub(crate) fn restart(&mut self, plan: &[Option<StateId>]) -> Vec<Option<StateId>> {
        let Sample { nodes, ends, inputs, .. } = self.sample;
        self.cells.clear();
        self.onward.clear();
        let mut names = vec![None; plan.len() / inputs];
        names[0] = Some(self.add_state());
        let mut path = vec![(ends[0], StateId(0), StateId(0))];
        let mut at = 1;
        while let Some(node) = nodes.get(at) {
            while path.pop_if(|top| top.0 as usize <= at).is_some() {}
            let (_, planned, state) = path[path.len() - 1];
            let cell = state.index() * inputs + node.input.index();
            let Cell { tally, to } = self.cells[cell];
            self.onward[state.index()] += node.tally.weight;
            self.cells[cell].tally = tally.and(node.tally);
            if let Some(next) = plan[planned.index() * inputs + node.input.index()] {
                let to = *names[next.index()].get_or_insert_with(|| self.add_state());
                self.cells[cell].to = Place::Red(to);
                path.push((ends[at], next, to));
                at += 1;
                continue;
            }
            let subtree = at..ends[at] as usize;
            self.nodes[subtree.clone()].copy_from_slice(&nodes[subtree.clone()]);
            match tally.count {
                0 => self.cells[cell].to = Place::Grey(at as u32),
                _ if subtree.len() > 1 => self.absorb(to, at as u32),
                _ => {}
            }
            at = subtree.end;
        }
        self.work += (nodes.len() as f64 * TUNING.routing_work) as u64 + 1;
        names
    }

    /// A fold that nothing can refuse.
    fn absorb(&mut self, into: Place, node: u32) {
        self.fold(into, node, Care::None);
        self.changes.clear();
    }

    /// Makes the blue node behind `cell` a red state.
    pub(crate) fn promote(&mut self, cell: usize, blue: u32) -> StateId {
        let state = self.add_state();
        self.cells[cell].to = Place::Red(state);
        self.fold(Place::Red(state), blue, Care::None);
        state
    }

    /// Whether every trace that reaches the node ends there.
    pub(crate) fn is_last(&self, node: u32) -> bool {
        let child = self.nodes[self.nodes[node as usize].first_child as usize];
        child.input == self.sample.end() && child.next_sibling == NONE
    }

    /// The same of a state.
    pub(crate) fn is_last_state(&self, state: StateId) -> bool {
        let row = &self.cells[state.index() * self.sample.inputs..][..self.sample.inputs - 1];
        row.iter().all(Cell::is_empty)
    }

    /// What the nearest nodes say for merging the blue node behind `cell` into `state`, unless they rule it out.
    pub(crate) fn weigh(&mut self, cell: usize, blue: u32, state: StateId) -> Option<Support> {
        self.redirect(cell, state);
        let support = self.fold(Place::Red(state), blue, Care::Weigh);
        self.take_back();
        support
    }

    /// Merges it, unless any node rules that out.
    pub(crate) fn merge(&mut self, cell: usize, blue: u32, state: StateId) -> bool {
        self.redirect(cell, state);
        let holds = self.fold(Place::Red(state), blue, Care::Check).is_some();
        if !holds {
            self.take_back();
        }
        holds
    }

    fn redirect(&mut self, cell: usize, state: StateId) {
        self.changes.push(Change::Cell(cell as u32, self.cells[cell]));
        self.cells[cell].to = Place::Red(state);
    }

    /// Returns the cells that a merge or a promotion has changed.
    pub(crate) fn keep(&mut self) -> impl Iterator<Item = (usize, Cell)> {
        self.changes.drain(..).filter_map(|change| match change {
            Change::Cell(cell, _) => Some((cell as usize, self.cells[cell as usize])),
            _ => None,
        })
    }

    fn take_back(&mut self) {
        while let Some(change) = self.changes.pop() {
            match change {
                Change::Cell(at, cell) => self.cells[at as usize] = cell,
                Change::Node(at, node) => self.nodes[at as usize] = node,
                Change::Onward(state, weight) => self.onward[state.index()] = weight,
            }
        }
    }

    /// Breadth first, since the nearest nodes have seen the most.
    #[inline(always)]
    fn fold(&mut self, into: Place, node: u32, care: Care) -> Option<Support> {
        let (evidence, mut support, mut conflicts) =
            (self.evidence, Support::default(), Conflicts::default());
        let weighs_taste = care == Care::Weigh && evidence.temperament.taste > 0.0;
        let most = if care == Care::Weigh { TUNING.trial_pairs } else { usize::MAX };
        self.pairs.clear();
        self.pairs.push((into, node));
        let (mut next, mut level_end, mut share) = (0, 1, 1.0);
        while let Some(&(into, node)) = self.pairs.get(next).filter(|_| next < most) {
            if care == Care::Weigh && next == level_end {
                (level_end, share) = (self.pairs.len(), share * self.sample.fading);
            }
            next += 1;
            let Node { first_child: mut child, onward, .. } = self.nodes[node as usize];
            while child != NONE {
                let Node { input, tally: theirs, next_sibling, first_child, .. } =
                    self.nodes[child as usize];
                self.work += 1;
                if let Some(Cell { tally: ours, to }) = self.join(into, input, child) {
                    if care != Care::None {
                        support.outputs -=
                            evidence.conflict(input, [ours, theirs], &mut conflicts)?;
                    }
                    if care == Care::Weigh && ours.step == theirs.step {
                        support.outputs += share * evidence.rarity(ours.step);
                    }
                    if weighs_taste {
                        support.tastes +=
                            share * evidence.shared_taste(input, ours.weight, theirs.weight);
                    }
                    if first_child != NONE {
                        self.pairs.push((to, child));
                    }
                }
                child = next_sibling;
            }
            let before = self.add_weight(into, onward);
            if weighs_taste {
                support.tastes -= share * evidence.expected_taste(before, onward);
            }
        }
        Some(support)
    }

    /// Adds the step into `child` to a place, and returns the one that it had on that input.
    #[inline(always)]
    fn join(&mut self, into: Place, input: Letter, child: u32) -> Option<Cell> {
        let tally = self.nodes[child as usize].tally;
        let parent = match into {
            Place::Red(state) => {
                let at = state.index() * self.sample.inputs + input.index();
                let cell = self.cells[at];
                self.changes.push(Change::Cell(at as u32, cell));
                self.cells[at] = match cell.is_empty() {
                    true => Cell { tally, to: Place::Grey(child) },
                    false => Cell { tally: cell.tally.and(tally), to: cell.to },
                };
                return (!cell.is_empty()).then_some(cell);
            }
            Place::Grey(parent) => parent,
        };
        let first = self.nodes[parent as usize].first_child;
        let mut sibling = first;
        while let Some(&node) = self.nodes.get(sibling as usize) {
            if node.input == input {
                self.edit(sibling).tally = node.tally.and(tally);
                return Some(Cell { tally: node.tally, to: Place::Grey(sibling) });
            }
            sibling = node.next_sibling;
        }
        self.edit(child).next_sibling = first;
        self.edit(parent).first_child = child;
        None
    }

    /// Returns the weight that it had.
    #[inline(always)]
    fn add_weight(&mut self, place: Place, weight: u32) -> u32 {
        let onward = match place {
            Place::Red(state) => {
                self.changes.push(Change::Onward(state, self.onward[state.index()]));
                &mut self.onward[state.index()]
            }
            Place::Grey(node) => &mut self.edit(node).onward,
        };
        std::mem::replace(onward, *onward + weight)
    }

    #[inline]
    fn edit(&mut self, node: u32) -> &mut Node {
        self.changes.push(Change::Node(node, self.nodes[node as usize]));
        &mut self.nodes[node as usize]
    }
}
