//! An earlier model as a source of separating words. One changed transition can spoil the shortest
//! separators of many states, so words steer round the transitions that took part in a wrong forecast.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};
use surmise_sdk::automata::mealy::Separators;
use surmise_sdk::{Letter, Mealy, Output, StateId, Word};

use crate::tuning::TUNING;

pub(crate) struct Reference {
    pub machine: Mealy,
    separators: Separators,
    penalties: FxHashMap<(StateId, Letter), usize>,
}

impl Reference {
    pub(crate) fn new(machine: Mealy) -> Self {
        Self { separators: Separators::new(&machine), machine, penalties: FxHashMap::default() }
    }

    /// Compares what the system did with what the model does from `state`.
    pub(crate) fn check(&mut self, mut state: StateId, trace: &[(Letter, Output)]) {
        let mut taken = Vec::new();
        for &(input, output) in trace {
            taken.push((state, input));
            let step = self.machine.step(state, input);
            if step.output != output {
                taken
                    .into_iter()
                    .for_each(|key| *self.penalties.entry(key).or_default() += TUNING.prior_detour);
                return;
            }
            state = step.to;
        }
    }

    /// A word that separates two of the model's states; empty if they are the same.
    pub(crate) fn separator(&self, a: StateId, b: StateId) -> Word {
        let shortest = self.separators.between(a, b);
        let is_suspect = |mut state| {
            shortest.iter().any(|&input| {
                let next = self.machine.step(state, input).to;
                self.penalty(std::mem::replace(&mut state, next), input) > 0
            })
        };
        let detour = (is_suspect(a) || is_suspect(b)).then(|| self.least_suspect(a, b));
        detour.flatten().unwrap_or_else(|| shortest.to_vec())
    }

    fn penalty(&self, state: StateId, input: Letter) -> usize {
        self.penalties.get(&(state, input)).copied().unwrap_or(0)
    }

    /// Dijkstra's search over pairs of states, where no pair means that the outputs have differed.
    fn least_suspect(&self, a: StateId, b: StateId) -> Option<Word> {
        let mut open = BinaryHeap::from([Reverse((0, Some((a, b)), Word::new()))]);
        let mut seen = FxHashSet::default();
        while seen.len() < TUNING.prior_pairs {
            let Reverse((cost, pair, word)) = open.pop()?;
            let Some((a, b)) = pair else { return Some(word) };
            if !seen.insert((a, b)) {
                continue;
            }
            for input in self.machine.inputs() {
                let (x, y) = (self.machine.step(a, input), self.machine.step(b, input));
                let next = (x.output == y.output).then_some((x.to, y.to));
                if next.is_none_or(|pair| pair.0 != pair.1 && !seen.contains(&pair)) {
                    let cost = cost + 1 + self.penalty(a, input) + self.penalty(b, input);
                    open.push(Reverse((cost, next, [&word[..], &[input]].concat())));
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use surmise_sdk::automata::mealy::Transition;

    use super::*;

    #[test]
    fn a_separator_steers_round_a_transition_that_proved_wrong() {
        // Input 0 tells states 0 and 1 apart at once, and input 1 leads them to states that it tells apart.
        let steps = [(0, 0), (2, 0), (1, 1), (3, 0), (2, 0), (2, 0), (3, 0), (3, 1)];
        let table =
            steps.map(|(to, output)| Transition { to: StateId(to), output: Output(output) });
        let mut reference = Reference::new(Mealy::new(2, StateId(0), table.into()).unwrap());
        reference.check(StateId(1), &[(Letter(0), Output(1))]);
        assert_eq!(reference.separator(StateId(0), StateId(1)), [Letter(0)]);
        reference.check(StateId(1), &[(Letter(0), Output(0))]);
        assert_eq!(reference.separator(StateId(0), StateId(1)), [Letter(1), Letter(1)]);
    }
}
