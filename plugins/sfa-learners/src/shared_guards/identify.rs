//! Finds a transition's target with a few pointed questions, or proves that it is a new state.
//!
//! A sift through a classification tree would ask about most of the states, because most suffixes
//! get the rare verdict after only one. The hypothesis says for free which state that is likely to be.

use surmise_sdk::{Algebra, Result, StateId, Teacher, Word};

use super::observations::NodeId;
use super::{SharedGuards, State};
use crate::ledger::Hunch;
use crate::router::{Branch, Leaf, LeafId, Router};

impl SharedGuards {
    /// Points the leaf at a state that its letter is not apart from, making one if there is none.
    pub(super) fn identify(
        &mut self,
        source: StateId,
        leaf: LeafId,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        self.identify_within(u32::MAX, source, leaf, teacher)
    }

    /// The same, among the states whose access words have at most `depth` letters.
    pub(super) fn identify_within(
        &mut self,
        depth: u32,
        source: StateId,
        leaf: LeafId,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let Leaf { letter, target: former } = self.state(source).router.leaf(leaf);
        let node = self.observations.reach(self.state(source).access, &[letter]);
        if let Some(target) = self.find_state(node, depth, teacher)? {
            self.router_mut(source).leaf_mut(leaf).target = target;
            return Ok(());
        }
        let new = self.promote(node, former, teacher)?;
        self.router_mut(source).leaf_mut(leaf).target = new;
        self.inherit_router(former, new, teacher)?;
        self.share_incoming(former, new, teacher)
    }

    fn find_state(
        &mut self,
        node: NodeId,
        depth: u32,
        teacher: &mut dyn Teacher,
    ) -> Result<Option<StateId>> {
        let live = self.observations.has_rare_below(node);
        let mut entering = vec![0usize; self.states.len()];
        self.states
            .iter()
            .flat_map(|state| state.router.leaves())
            .for_each(|leaf| entering[leaf.target.index()] += 1);
        let mut candidates: Vec<_> = self
            .state_ids()
            .filter(|&state| self.observations.depth(self.state(state).access) <= depth)
            .filter(|&state| self.observations.apart(node, self.state(state).access).is_none())
            .collect();
        candidates.sort_by_cached_key(|&state| {
            (
                self.is_live(state) != live,
                self.conflicts(node, state).len(),
                std::cmp::Reverse((entering[state.index()], state)),
            )
        });
        for candidate in candidates {
            if self.withstands_comparison(node, candidate, teacher)? {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    /// Whether the node is still not apart from the state after the questions likeliest to part them.
    fn withstands_comparison(
        &mut self,
        node: NodeId,
        state: StateId,
        teacher: &mut dyn Teacher,
    ) -> Result<bool> {
        let access = self.state(state).access;
        for round in 0..3 {
            if self.observations.apart(node, access).is_some() {
                return Ok(false);
            }
            let suffix: Option<Word> = match round {
                0 => self
                    .conflicts(node, state)
                    .first()
                    .map(|&conflict| self.observations.path(node, conflict)),
                1 => self.observations.shortest_rare(node),
                _ => self.marker(state),
            };
            if let Some(suffix) = suffix {
                let pair = [node, access].map(|prefix| self.observations.reach(prefix, &suffix));
                self.observations.ask_all(&pair, teacher)?;
            }
        }
        Ok(self.observations.apart(node, access).is_none())
    }

    /// Makes a state of a node that is apart from every state. For now it sends every letter where
    /// `former`, which it was taken for, sends most.
    fn promote(
        &mut self,
        node: NodeId,
        former: StateId,
        teacher: &mut dyn Teacher,
    ) -> Result<StateId> {
        let witnesses = self
            .states
            .iter()
            .filter_map(|state| Some((state.access, self.observations.apart(node, state.access)?)));
        let evidence: Vec<Word> = witnesses
            .flat_map(|(access, suffix)| {
                [access, node].map(|prefix| self.observations.word(prefix, &suffix))
            })
            .collect();
        teacher.confirm(&evidence.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        let label = self.observations.ask(node, &[], teacher)?;
        let router = Router::new(self.state(former).router.leaves()[0]);
        self.states.push(State { access: node, label, router });
        self.context.progress(self.states.len() as u64, None);
        Ok(StateId::new(self.states.len() - 1))
    }

    /// Copies those tests of `former` that still set their exception apart in the new state.
    fn inherit_router(
        &mut self,
        former: StateId,
        new: StateId,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let root =
            self.state(new).router.route(&self.algebra, self.state(new).router.leaves()[0].letter);
        let mut pending = vec![(self.state(former).router.root(), root)];
        while let Some((branch, leaf)) = pending.pop() {
            let router = &self.state(former).router;
            let test = match branch {
                Branch::Test(test) => router.test(test),
                Branch::Leaf(original) => {
                    let copy = router.leaf(original);
                    *self.router_mut(new).leaf_mut(leaf) = copy;
                    continue;
                }
            };
            let (suffix, guard, sides, letter) =
                (test.suffix.clone(), test.guard().clone(), test.sides, test.exception);
            let (label, verdict) = (test.label, self.algebra.contains(&guard, &letter));
            pending.push((sides[usize::from(!verdict)], leaf));
            if self.has_room(new, 1 + suffix.len())
                && (self.ask_after(new, letter, &suffix, teacher)? == label) == verdict
            {
                let target = self.step(former, letter);
                let (_, exceptions) = self.router_mut(new).split(
                    leaf,
                    (suffix, label),
                    guard,
                    verdict,
                    Leaf { letter, target },
                );
                pending.push((sides[usize::from(verdict)], exceptions));
            }
        }
        Ok(())
    }

    /// Asks which of the other transitions into `former` belong to the new state.
    fn share_incoming(
        &mut self,
        former: StateId,
        new: StateId,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let accesses = [new, former].map(|state| self.state(state).access);
        let Some(suffix) =
            self.observations.apart(accesses[0], accesses[1]).filter(|_| self.is_live(former))
        else {
            return Ok(());
        };
        let verdict = self.observations.ask(accesses[0], &suffix, teacher)?;
        for source in self.state_ids().collect::<Vec<_>>().into_iter().rev() {
            for Leaf { letter, target } in self.state(source).router.leaves().to_vec() {
                if target == former
                    && self.has_room(source, 1 + suffix.len())
                    && self.ledger.affords(Hunch::SplitTarget)
                {
                    let moved = self.ask_after(source, letter, &suffix, teacher)? == verdict;
                    self.ledger.note(Hunch::SplitTarget, moved);
                }
            }
        }
        Ok(())
    }
}
