//! Hopcroft's partition refinement, in O(kn log n) for k inputs and n states.

use std::ops::Range;

use super::{Mealy, Transition};
use crate::{Letter, StateId};

impl Mealy {
    /// The minimal equivalent machine, with states numbered breadth first.
    pub fn minimised(&self) -> Self {
        let partition = self.equivalent_states();
        let mut numbers = vec![None; partition.blocks.len()];
        numbers[partition.block_of[self.initial.index()]] = Some(StateId(0));
        let mut order = vec![self.initial];
        let mut table = Vec::with_capacity(partition.blocks.len() * self.inputs);
        while let Some(&state) = order.get(table.len() / self.inputs) {
            for &Transition { to, output } in self.row(state) {
                let to = *numbers[partition.block_of[to.index()]].get_or_insert_with(|| {
                    order.push(to);
                    StateId::new(order.len() - 1)
                });
                table.push(Transition { to, output });
            }
        }
        Self { inputs: self.inputs, initial: StateId(0), table }
    }

    fn equivalent_states(&self) -> Partition {
        let mut incoming = vec![Vec::new(); self.state_count()];
        for from in self.states() {
            for (input, transition) in self.inputs().zip(self.row(from)) {
                incoming[transition.to.index()].push((input, from));
            }
        }
        let mut partition = Partition::by_outputs(self);
        let mut sources = vec![Vec::new(); self.inputs];
        let mut used: Vec<Letter> = Vec::new();
        // A split gives the new number to the smaller half, so each block is a splitter just once.
        let mut splitter = 0;
        while let Some(block) = partition.blocks.get(splitter) {
            for state in &partition.members[block.clone()] {
                for &(input, from) in &incoming[state.index()] {
                    used.extend(sources[input.index()].is_empty().then_some(input));
                    sources[input.index()].push(from);
                }
            }
            for input in used.drain(..) {
                partition.split_off(sources[input.index()].drain(..));
            }
            splitter += 1;
        }
        partition
    }
}

/// Invariant: each block is a range of `members`, and `place` is the inverse of `members`.
struct Partition {
    members: Vec<StateId>,
    place: Vec<usize>,
    block_of: Vec<usize>,
    blocks: Vec<Range<usize>>,
    /// How many states at the front of each block are being split off.
    marked: Vec<usize>,
}

impl Partition {
    fn by_outputs(machine: &Mealy) -> Self {
        let outputs = |state: StateId| machine.row(state).iter().map(|t| t.output);
        let mut members: Vec<_> = machine.states().collect();
        members.sort_unstable_by(|&a, &b| outputs(a).cmp(outputs(b)));
        let zeros = vec![0; members.len()];
        let (mut place, mut block_of, mut blocks) = (zeros.clone(), zeros.clone(), Vec::new());
        let mut end = 0;
        for block in members.chunk_by(|&a, &b| outputs(a).eq(outputs(b))) {
            for state in block {
                (place[state.index()], block_of[state.index()]) = (end, blocks.len());
                end += 1;
            }
            blocks.push(end - block.len()..end);
        }
        Self { members, place, block_of, blocks, marked: zeros }
    }

    /// Separates these distinct states from the rest of their blocks.
    fn split_off(&mut self, states: impl Iterator<Item = StateId>) {
        let mut touched = Vec::new();
        for state in states {
            let block = self.block_of[state.index()];
            touched.extend((self.marked[block] == 0).then_some(block));
            let front = self.blocks[block].start + self.marked[block];
            let displaced = self.members[front];
            self.members.swap(front, self.place[state.index()]);
            self.place.swap(state.index(), displaced.index());
            self.marked[block] += 1;
        }
        for block in touched {
            let Range { start, end } = self.blocks[block];
            let middle = start + std::mem::take(&mut self.marked[block]);
            if middle == end {
                continue;
            }
            let mut halves = [start..middle, middle..end];
            halves.sort_by_key(Range::len);
            let [smaller, larger] = halves;
            for state in &self.members[smaller.clone()] {
                self.block_of[state.index()] = self.blocks.len();
            }
            self.blocks[block] = larger;
            self.blocks.push(smaller);
        }
    }
}
