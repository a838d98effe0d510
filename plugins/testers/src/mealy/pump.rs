//! Cycles of the hypothesis, gone round many times. A system that counts failed logins or unknown
//! commands looks like a cycle until its counter runs out.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use surmise_sdk::{Letter, Mealy, StateId, Word};

use super::chart::Chart;

/// A word that leads from a state back to it.
pub(super) struct Cycle {
    state: StateId,
    word: Word,
}

impl Cycle {
    pub(super) fn is_loop(&self) -> bool {
        self.word.len() == 1
    }

    /// An input that leaves the cycle's state for one from which the most can be reached.
    pub(super) fn exit(&self, machine: &Mealy, reach: &[usize]) -> Option<Letter> {
        let steps = machine.inputs().zip(machine.row(self.state));
        let leaving = steps.filter(|(input, step)| step.to != self.state && *input != self.word[0]);
        // States are numbered breadth first, so a higher one is further in.
        leaving.max_by_key(|(_, step)| (reach[step.to.index()], step.to)).map(|(input, _)| input)
    }

    /// Reaches the cycle and goes round it for about `inputs` inputs, but at least `rounds` times.
    pub(super) fn pumped(&self, chart: &Chart, inputs: usize, rounds: usize) -> Word {
        let rounds = rounds.max(inputs / self.word.len());
        [chart.access(self.state), &self.word.repeat(rounds)].concat()
    }
}

/// A shortest cycle through each transition that lies on one, outside sinks. The first list has one
/// for each pair of an input and an output, and the second has the rest.
pub(super) fn cycles(machine: &Mealy, reach: &[usize]) -> [Vec<Cycle>; 2] {
    let mut incoming = vec![Vec::new(); machine.state_count()];
    for from in machine.states() {
        for (input, step) in machine.inputs().zip(machine.row(from)) {
            // A transition that loses reach can never be undone.
            if step.to != from && reach[step.to.index()] == reach[from.index()] {
                incoming[step.to.index()].push((from, input));
            }
        }
    }
    let mut kinds = FxHashSet::default();
    let mut cycles = [Vec::new(), Vec::new()];
    for state in machine.states().filter(|state| reach[state.index()] > 1 || reach.len() == 1) {
        let ways = ways_back(machine, state, reach, &incoming);
        for (input, step) in machine.inputs().zip(machine.row(state)) {
            let (mut word, mut at) = (vec![input], step.to);
            while let Some(next) = ways[at.index()].filter(|_| at != state) {
                word.push(next);
                at = machine.step(at, next).to;
            }
            if at == state {
                let seen = !kinds.insert((input, step.output));
                cycles[usize::from(seen)].push(Cycle { state, word });
            }
        }
    }
    cycles
}

/// For each state, the first input of a shortest word to `goal`, for as far as `goal`'s successors need.
fn ways_back(
    machine: &Mealy,
    goal: StateId,
    reach: &[usize],
    incoming: &[Vec<(StateId, Letter)>],
) -> Vec<Option<Letter>> {
    let successors = machine.row(goal).iter().map(|step| step.to);
    let mut wanted: FxHashSet<_> =
        successors.filter(|&to| to != goal && reach[to.index()] == reach[goal.index()]).collect();
    let mut ways = vec![None; machine.state_count()];
    let mut queue = VecDeque::from([goal]);
    while let Some(state) = queue.pop_front().filter(|_| !wanted.is_empty()) {
        for &(from, input) in &incoming[state.index()] {
            if ways[from.index()].is_none() {
                ways[from.index()] = Some(input);
                wanted.remove(&from);
                queue.push_back(from);
            }
        }
    }
    ways
}
