//! Runs the hypothesis on every observed word, which each round needs.
//!
//! A step is routed again only if it now leaves another state, or that state's router has changed.

use surmise_sdk::{DynAlgebra, StateId};

use super::State;
use super::observations::{NodeId, Observations};

/// How the hypothesis last entered a node.
#[derive(Clone, Copy)]
struct Step {
    parent: NodeId,
    /// The parent's state, and the version of its router.
    source: Option<(StateId, u32)>,
    target: StateId,
}

/// One step for each node, and so parents before their children.
#[derive(Default)]
pub(super) struct Replay(Vec<Step>);

impl Replay {
    /// The answers that the hypothesis contradicts, shallowest first.
    pub(super) fn conflicts(
        &mut self,
        observations: &Observations,
        states: &[State],
        algebra: &DynAlgebra,
    ) -> Vec<NodeId> {
        let steps = &mut self.0;
        let unrouted =
            |node| Step { parent: observations.parent(node), source: None, target: StateId(0) };
        steps.extend(observations.nodes_from(steps.len()).map(unrouted));
        let versions: Vec<u32> = states.iter().map(|state| state.router.version()).collect();
        for node in observations.nodes_from(1) {
            let state = steps[steps[node.index()].parent.index()].target;
            let (step, source) = (&mut steps[node.index()], Some((state, versions[state.index()])));
            if step.source != source {
                let router = &states[state.index()].router;
                step.target = router.leaf(router.route(algebra, observations.letter(node))).target;
                step.source = source;
            }
        }
        let mut conflicts: Vec<NodeId> = (observations.answers().iter())
            .filter(|(node, answer)| states[steps[node.index()].target.index()].label != *answer)
            .map(|&(node, _)| node)
            .collect();
        conflicts.sort_by_key(|&node| observations.depth(node));
        conflicts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{A, Digits, Thirds};
    use crate::router::{Leaf, Router};

    #[test]
    fn it_follows_new_answers_and_changed_routers() {
        let Digits { algebra, .. } = Digits::new();
        let (mut tree, mut replay) = (Observations::new(None, false), Replay::default());
        let state = |accepting: bool, target| State {
            access: Observations::ROOT,
            label: accepting.into(),
            router: Router::new(Leaf { letter: A, target: StateId(target) }),
        };
        let mut states = [state(true, 1), state(false, 0), state(false, 0)];
        let mut wrong_lengths = |longest, states: &[State]| {
            for length in 0..=longest {
                tree.ask(Observations::ROOT, &vec![A; length], &mut Thirds::default()).unwrap();
            }
            let conflicts = replay.conflicts(&tree, states, &algebra);
            Vec::from_iter(conflicts.into_iter().map(|node| tree.depth(node)))
        };
        assert_eq!(wrong_lengths(2, &states), [2]);
        assert_eq!(wrong_lengths(6, &states), [2, 3, 4]);
        let leaf = states[1].router.route(&algebra, A);
        states[1].router.leaf_mut(leaf).target = StateId(2);
        assert_eq!(wrong_lengths(9, &states), [0; 0]);
    }
}
