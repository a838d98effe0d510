//! The smallest automaton that agrees with a hypothesis on words of up to a given length, after
//! Câmpeanu, Sântean and Yu's minimal cover automata. No state of it is owed to the limit itself.
//!
//! Each function takes a minimal machine, and returns its states with new targets, yet to be minimised.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::automata::symbolic_mealy::Inputs;
use surmise_sdk::{Algebra, DynAlgebra, Guard, Labeller, Mealy, Sfa, StateId, SymbolicMealy};

type Pair = (StateId, StateId);

pub(super) fn mealy(machine: &Mealy, length: usize) -> Mealy {
    let onward = |(ours, theirs): Pair| {
        let steps = || machine.row(ours).iter().zip(machine.row(theirs));
        let alike = steps().all(|(a, b)| a.output == b.output);
        alike.then(|| steps().map(|(a, b)| (a.to, b.to)).collect())
    };
    // It takes one more input to see a state's outputs.
    let stand_ins = stand_ins(machine.initial(), machine.state_count(), length - 1, onward);
    let redirect = |step: &Transition| Transition { to: stand_ins[step.to.index()], ..*step };
    let table = machine.table().iter().map(redirect).collect();
    let cover = Mealy::new(machine.input_count(), machine.initial(), table);
    cover.expect("only targets have changed")
}

pub(super) fn symbolic_mealy(
    machine: &SymbolicMealy<Guard>,
    inputs: &Inputs<DynAlgebra>,
    length: usize,
) -> SymbolicMealy<Guard> {
    let onward = |pair| {
        let steps = machine.joint_steps(machine, inputs, pair);
        steps.map(|(.., [a, b])| (a.output == b.output).then_some((a.to, b.to))).collect()
    };
    let stand_ins = stand_ins(machine.initial, machine.states.len(), length - 1, onward);
    let mut cover = machine.clone();
    for branch in cover.states.iter_mut().flatten().flatten() {
        branch.transition.to = stand_ins[branch.transition.to.index()];
    }
    cover
}

pub(super) fn labeller(
    labeller: &Labeller<Guard>,
    algebra: &DynAlgebra,
    length: usize,
) -> Sfa<Guard> {
    let (sfa, labels) = (labeller.sfa(), labeller.labels());
    let mut known: FxHashMap<Pair, Vec<Pair>> = FxHashMap::default();
    let onward = |pair: Pair| {
        let (ours, theirs) = (&sfa.states[pair.0.index()], &sfa.states[pair.1.index()]);
        let joint = || {
            let edges = ours.edges.iter().flat_map(|a| theirs.edges.iter().map(move |b| (a, b)));
            let shared = edges.filter(|(a, b)| !algebra.is_empty(&algebra.and(&a.guard, &b.guard)));
            shared.map(|(a, b)| (a.to, b.to)).collect()
        };
        (labels[pair.0.index()] == labels[pair.1.index()])
            .then(|| known.entry(pair).or_insert_with(joint).clone())
    };
    let stand_ins = stand_ins(sfa.initial, sfa.states.len(), length, onward);
    let redirect =
        |edge: &Edge<Guard>| Edge { guard: edge.guard.clone(), to: stand_ins[edge.to.index()] };
    let state = |state: &State<Guard>| {
        State::merged(algebra, state.accepting, state.edges.iter().map(redirect))
    };
    Sfa { initial: sfa.initial, states: sfa.states.iter().map(state).collect() }
}

/// For each state of a minimal automaton: itself, or a state no deeper that it differs from only more
/// than `reach` steps from the start. `onward` gives a pair's successors, or `None` if it differs at once.
fn stand_ins(
    initial: StateId,
    states: usize,
    reach: usize,
    mut onward: impl FnMut(Pair) -> Option<Vec<Pair>>,
) -> Vec<StateId> {
    let mut stand_ins: Vec<StateId> = (0..states).map(StateId::new).collect();
    let mut kept: Vec<StateId> = Vec::new();
    let mut reached = FxHashSet::from_iter([initial]);
    let mut queue = VecDeque::from([(initial, 0)]);
    while let Some((state, depth)) = queue.pop_front() {
        // Any two states differ within fewer steps than there are states.
        let rivals = kept.iter().rev().filter(|_| depth + states > reach);
        let gaps = rivals.map(|&other| (gap((state, other), &mut onward), other));
        // The one that agrees longest is the best guess at what lies past the limit.
        match gaps.max_by_key(|&(gap, _)| gap).filter(|&(gap, _)| depth + gap > reach) {
            Some((_, other)) => stand_ins[state.index()] = other,
            None => kept.push(state),
        }
        let targets = onward((state, state)).into_iter().flatten().map(|(to, _)| to);
        queue.extend(targets.filter(|&to| reached.insert(to)).map(|to| (to, depth + 1)));
    }
    stand_ins
}

/// The fewest steps after which two different states of a minimal automaton differ.
fn gap(start: Pair, onward: &mut impl FnMut(Pair) -> Option<Vec<Pair>>) -> usize {
    let mut seen = FxHashSet::default();
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((pair, steps)) = queue.pop_front() {
        let Some(next) = onward(pair) else { return steps };
        let new = next.into_iter().filter(|&pair| pair.0 != pair.1 && seen.insert(pair));
        queue.extend(new.map(|pair| (pair, steps + 1)));
    }
    0
}
