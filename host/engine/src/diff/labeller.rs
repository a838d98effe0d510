//! The differences between two labellers, or acceptors of which one is partial, grouped by the two answers
//! that a word gets.

use indexmap::IndexMap;
use serde_json::Value;
use surmise_sdk::{Algebra, Letter, StateId};

use super::alphabets::Reconciled;
use super::comparison::{Comparison, Difference, MAX_DIFFERENCES, MAX_PAIRS};
use super::reached::Reached;
use crate::machine::Readable;

/// `answers` has one for each state of each automaton, or `null` where that is unknown.
pub(super) fn compare(
    Reconciled { algebra, automata: [a, b], unshared }: Reconciled,
    answers: [Vec<Value>; 2],
    listed: usize,
) -> Comparison {
    let label = |side: usize, state: StateId| &answers[side][state.index()];
    let mut unknown = [None, None];
    let (readable, mut reached) =
        (Readable::new(&algebra), Reached::<_, Letter>::new((a.initial, b.initial), listed));
    let (mut groups, mut at) = (IndexMap::<_, Vec<usize>>::new(), 0);
    while let Some((ours, theirs)) =
        reached.pair(at).filter(|_| reached.len() < MAX_PAIRS && groups.len() < MAX_DIFFERENCES)
    {
        if label(0, ours).is_null() || label(1, theirs).is_null() {
            for (side, state) in [ours, theirs].into_iter().enumerate() {
                unknown[side] = unknown[side].or(label(side, state).is_null().then_some(at));
            }
        } else if label(0, ours) != label(1, theirs) {
            let ends = groups.entry((label(0, ours), label(1, theirs))).or_default();
            let is_shortest =
                ends.first().is_none_or(|&first| reached.depth(first) == reached.depth(at));
            ends.extend(is_shortest.then_some(at));
        }
        let mut steps = Vec::new();
        for edge in &a.states[ours.index()].edges {
            steps.extend(b.states[theirs.index()].edges.iter().filter_map(|other| {
                Some((
                    readable.letter(&algebra.and(&edge.guard, &other.guard))?,
                    (edge.to, other.to),
                ))
            }));
        }
        steps.sort_by_key(|&((rank, _), _)| rank);
        steps.into_iter().for_each(|((_, letter), pair)| reached.add(pair, at, letter));
        at += 1;
    }
    let difference = |((a, b), ends): ((&Value, &Value), Vec<usize>)| {
        let paths = ends.iter().flat_map(|&end| reached.paths(end)).take(listed);
        let words: Vec<Value> = paths.map(|word| algebra.word_to_json(&word)).collect();
        let count = ends.iter().map(|&end| reached.ways(end)).fold(0, u32::saturating_add);
        Difference {
            count,
            words: words.clone(),
            ..Difference::alone(words[0].clone(), a.clone(), b.clone())
        }
    };
    let [only_in_a, only_in_b] = unshared.map(Vec::from_iter);
    let (differences, complete) =
        (groups.into_iter().map(difference).collect(), at == reached.len());
    let [unknown_in_a, unknown_in_b] =
        unknown.map(|at| Some(algebra.word_to_json(&reached.paths(at?).next()?)));
    Comparison {
        unknown_in_a,
        unknown_in_b,
        differences,
        only_in_a,
        only_in_b,
        complete,
        ..Comparison::default()
    }
}
